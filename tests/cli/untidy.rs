//! The ways in which people log boards.

use std::{fmt::Display, iter};

use tilt2048_engine::{Direction, Game};

/// A board's numbers, of which a damaged one may have too few.
#[derive(Clone, Debug)]
pub(crate) struct Tiles {
    pub(crate) values: Vec<u64>,
    cols: usize,
}

/// A game's boards, each with the direction that was played on it.
pub(crate) type Turns = Vec<(Tiles, Option<Direction>)>;

pub(crate) fn turns(game: &Game) -> Turns {
    let tiles = game.positions().map(|board| Tiles { values: board.values().collect(), cols: board.cols() });
    tiles.zip(game.steps().map(|step| Some(step.direction)).chain([None])).collect()
}

fn join(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

impl Tiles {
    fn flat(&self, separator: &str) -> String {
        join(&self.values, separator)
    }

    fn nested(&self) -> String {
        format!("{:?}", self.values.chunks(self.cols).collect::<Vec<_>>())
    }

    fn exponents(&self) -> Self {
        Self {
            values: self.values.iter().map(|tile| tile.checked_ilog2().unwrap_or(0).into()).collect(),
            ..*self
        }
    }

    fn grid(&self, [left, between, right]: [&str; 3], empty: &str) -> String {
        let cell = |&tile: &u64| format!("{:>6}", if tile == 0 { empty.into() } else { tile.to_string() });
        join(
            self.values
                .chunks(self.cols)
                .map(|row| format!("{left}{}{right}\n", join(row.iter().map(cell), between))),
            "",
        )
    }

    fn bits(&self) -> u64 {
        self.exponents().values.iter().rfold(0, |bits, exponent| bits << 4 | exponent)
    }
}

fn word(direction: Option<Direction>) -> String {
    direction.map_or("end".into(), |direction| direction.to_string())
}

fn each_turn(games: &[Turns], write: impl Fn(usize, &Tiles, String) -> String) -> String {
    games.iter().flatten().enumerate().map(|(index, (board, way))| write(index, board, word(*way))).collect()
}

fn with_labels(games: &[Turns], write: fn(&Tiles) -> String) -> String {
    let line = |(index, (board, way)): (usize, &(Tiles, Option<Direction>))| match (index, way) {
        (0, _) => format!("start: {}\n", write(board)),
        (_, None) => format!("final: {}\n", write(board)),
        _ => format!("{index}: {}\n", write(board)),
    };
    games.iter().flat_map(|game| game.iter().enumerate().map(line)).collect()
}

fn steps(games: &[Turns]) -> impl Iterator<Item = (&Tiles, Direction, &Tiles)> {
    games
        .iter()
        .flat_map(|game| game.array_windows().map(|[(state, way), (next, _)]| (state, way.unwrap(), next)))
}

fn list(game: &[(Tiles, Option<Direction>)]) -> String {
    format!("[{}]", join(game.iter().map(|(board, _)| board.nested()), ", "))
}

/// A board of each of two environments. One that has no game left has an empty board.
fn ticks(games: &[Turns]) -> Vec<[Tiles; 2]> {
    let lanes = [0, 1]
        .map(|lane| games.iter().skip(lane).step_by(2).flatten().map(|(board, _)| board).collect::<Vec<_>>());
    let length = lanes[0].len().max(lanes[1].len());
    let cells = lanes[0].iter().map(|board| board.values.len()).max().unwrap();
    let empty = Tiles { values: vec![0; cells], ..*lanes[0][0] };
    (0..length)
        .map(|tick| lanes.each_ref().map(|lane| lane.get(tick).copied().unwrap_or(&empty).clone()))
        .collect()
}

pub(crate) type Way = (&'static str, fn(&[Turns]) -> String);

/// These hold 4x4 boards only, and no board can be cut short.
pub(crate) const PACKED_WAYS: &[Way] = &[
    ("hex", |games| each_turn(games, |_, board, way| format!("{:#018x} {way}\n", board.bits()))),
    ("bare hex", |games| each_turn(games, |_, board, _| format!("{:016x}\n", board.bits()))),
    ("hex under labels", |games| with_labels(games, |board| format!("{:#018x}", board.bits()))),
    ("decimal", |games| {
        each_turn(games, |_, board, way| format!("{{\"b\": {}, \"way\": \"{way}\"}}\n", board.bits()))
    }),
];

pub(crate) const WAYS: &[Way] = &[
    ("a table", |games| {
        each_turn(games, |index, board, way| format!("{index},{},{way}\r\n", board.flat(",")))
    }),
    ("decimal commas", |games| each_turn(games, |_, board, _| format!("x;{},0\n", board.flat(",0;")))),
    ("a delimiter and a column that change", |games| {
        each_turn(games, |index, board, _| match index {
            ..150 => format!("#{index} {}\n", board.flat("\t")),
            _ => format!("0.5;a note;7;{}\n", board.flat(";")),
        })
    }),
    ("transitions", |games| {
        steps(games)
            .map(|(state, way, next)| format!("{},{},0.5,{}\n", state.flat(","), way as u8, next.flat(",")))
            .collect()
    }),
    ("sorted keys", |games| {
        let record = |(state, way, next): (&Tiles, _, &Tiles)| {
            format!("{{\"action\": \"{way}\", \"next\": {}, \"state\": {}}}\n", next.nested(), state.nested())
        };
        steps(games).map(record).collect()
    }),
    ("columns", |games| {
        let [states, nexts] =
            [0, 1].map(|side| join(steps(games).map(|(state, _, next)| [state, next][side].nested()), ","));
        format!(
            "{{\"obs\": [{states}], \"act\": [{}], \"obs2\": [{nexts}]}}",
            join(steps(games).map(|step| step.1 as u8), ",")
        )
    }),
    ("a key that changes", |games| {
        each_turn(games, |index, board, _| {
            format!("{{\"{}\": {}}}\n", ["board", "grid"][index / 150 % 2], board.exponents().nested())
        })
    }),
    ("games under ids", |games| {
        format!(
            "{{{}}}",
            join(games.iter().zip('a'..).map(|(game, id)| format!("\"{id}{id}\":\n {}", list(game))), ",\n")
        )
    }),
    ("a first and a last board apart", |games| {
        let record = |game: &Turns| {
            let [(first, _), middle @ .., (last, _)] = &game[..] else { unreachable!() };
            format!(
                "[INFO] saved\n{{\"start\": {}, \"boards\": {}, \"end\": {}}}\n",
                first.nested(),
                list(middle),
                last.nested()
            )
        };
        games.iter().map(record).collect()
    }),
    ("Python's printing", |games| {
        each_turn(games, |_, board, way| {
            format!("{{'board': (np.int64({})), 'move': '{way}', 'ok': True}}\n", board.flat("), np.int64("))
        })
    }),
    ("named cells", |games| {
        each_turn(games, |_, board, _| {
            format!(
                "{{{}}}\n",
                join(board.values.iter().zip(1..).map(|(tile, cell)| format!("c{cell}: {tile}")), ", ")
            )
        })
    }),
    ("a game in a cell", |games| {
        games.iter().map(|game| format!("\"it's, \"\"good\"\"\",\"{}\"\n", list(game))).collect()
    }),
    ("a board in a prompt", |games| {
        each_turn(games, |index, board, _| {
            format!(
                "{{\"prompt\": {:?}}}\n",
                format!("Turn {index} is:\n{}Go on.", board.grid(["", "", ""], "0"))
            )
        })
    }),
    ("labelled grids", |games| {
        each_turn(games, |_, board, way| {
            format!("State:\t{}Best: 4\n== {way} ==\n", board.grid(["", "", ""], "."))
        })
    }),
    ("boxes in colour", |games| {
        each_turn(games, |index, board, _| {
            format!(
                "Turn {index}\n┌──────┐\n{}└──────┘\n",
                board.grid(["│\x1b[1m", "\x1b[0m│\x1b[31m", "│"], "")
            )
        })
    }),
    ("headings", |games| {
        each_turn(games, |index, board, _| {
            format!("=== Move {index} ===\n{}\n", board.grid(["", "", ""], "0"))
        })
    }),
    ("a clock", |games| {
        "t,tiles\n".to_owned()
            + &each_turn(games, |index, board, _| {
                format!("9:{:02}:{:02},{}\n", index / 60, index % 60, board.flat(","))
            })
    }),
    ("Python's logging", |games| {
        each_turn(games, |index, board, _| {
            board
                .grid([&format!("2026-01-05 09:30:{:02},{:03} ", index % 60, index * 37 % 1000), "", ""], ".")
                + "\n"
        })
    }),
    ("a tab after a label", |games| {
        each_turn(games, |index, board, _| {
            format!("Iter: {index}\nState:{}", board.grid(["\t", "", ""], "0"))
        })
    }),
    ("numbered arrays", |games| {
        each_turn(games, |index, board, _| {
            format!("#{index} [{}]\n", board.grid([" [", "", "]"], "0").trim())
        })
    }),
    ("two copies in an array of records", |games| {
        let record = |(board, _): &(Tiles, _)| {
            format!(
                "{{\"seen\": {{\"board\": {}, \"shown\": {}}}}}",
                board.exponents().nested(),
                board.nested()
            )
        };
        format!("[{}]", join(games.iter().flatten().map(record), ", "))
    }),
    ("records under ids", |games| {
        let id = |index: usize| (index as u128 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835);
        format!(
            "{{{}}}",
            each_turn(games, |index, board, _| format!("\"{:x}\": {},", id(index), board.nested()))
        )
    }),
    ("a first and a last board under labels", |games| with_labels(games, Tiles::nested)),
    ("printed by NumPy", |games| {
        each_turn(games, |_, board, _| format!("[{}]\n", board.grid([" [", "", "]"], "0.").trim()))
    }),
];

pub(crate) const LANED_WAYS: &[Way] = &[
    ("a vector environment", |games| {
        ticks(games).iter().map(|[a, b]| format!("{{\"obs\": [{}, {}]}}\n", a.nested(), b.nested())).collect()
    }),
    ("interleaved rows", |games| {
        ticks(games)
            .iter()
            .flatten()
            .zip(iter::repeat([0, 1]).flatten())
            .map(|(board, lane)| format!("{lane},{}\n", board.flat(",")))
            .collect()
    }),
];

/// A game's turns, each with the score so far.
pub(crate) type Scored = Vec<(Tiles, Option<Direction>, u64)>;

fn each_score(games: &[Scored], write: impl Fn(&Tiles, String, u64) -> String) -> String {
    games.iter().flatten().map(|(board, way, score)| write(board, word(*way), *score)).collect()
}

fn header(separator: &str, last: &str) -> String {
    join((1..=16).map(|cell| format!("c{cell}")).chain([format!("{last}\n")]), separator)
}

pub(crate) type ScoredWay = (&'static str, fn(&[Scored]) -> String);

pub(crate) const SCORED_WAYS: &[ScoredWay] = &[
    ("a table", |games| {
        let row = |board: &Tiles, way: String, score| {
            format!("{};{};{score}\n", board.flat(";"), way.replace("end", ""))
        };
        header(";", "Move;Total Score") + &each_score(games, row)
    }),
    ("a table with spaces", |games| {
        header(" ", "score") + &each_score(games, |board, _, score| format!("{} {score}\n", board.flat(" ")))
    }),
    ("JSON", |games| {
        each_score(games, |board, _, score| {
            format!(
                "{{\"grid\": {}, \"info\": {{\"score\": {score}, \"best_score\": 900}}}}\n",
                board.nested()
            )
        })
    }),
    ("above grids", |games| {
        each_score(games, |board, _, score| format!("Score: {score}\n{}\n", board.grid(["", "", ""], "0")))
    }),
    ("below grids, with commas between thousands", |games| {
        each_score(games, |board, way, score| {
            let score = if score < 1000 {
                score.to_string()
            } else {
                format!("{},{:03}", score / 1000, score % 1000)
            };
            format!("{}Score: {score}\nMove: {way}\n", board.grid(["", "", ""], "0"))
        })
    }),
    ("columns", |games| {
        let record = |game: &Scored| {
            let boards = join(game.iter().map(|turn| turn.0.nested()), ", ");
            format!(
                "{{\"boards\": [{boards}], \"scores\": [{}]}}\n",
                join(game.iter().map(|turn| turn.2), ", ")
            )
        };
        games.iter().map(record).collect()
    }),
];

/// A way to write a table or records from a header and the cells of each row.
pub(crate) type Style = (&'static str, fn(&[String], &[Vec<String>]) -> String);

fn lines(header: &[String], rows: &[Vec<String>], [left, between, right]: [&str; 3]) -> String {
    iter::once(header)
        .chain(rows.iter().map(|row| &row[..]))
        .map(|row| format!("{left}{}{right}\n", row.join(between)))
        .collect()
}

pub(crate) const STYLES: &[Style] = &[
    ("commas", |header, rows| lines(header, rows, ["", ",", ""])),
    ("no header", |_, rows| lines(&rows[0], &rows[1..], ["", ";", ""])),
    ("no last separator", |header, rows| lines(header, rows, ["", "\t", ""]).replace("\t\n", "\n")),
    ("bars", |header, rows| lines(header, rows, ["| ", " | ", " |"])),
    ("spaces", |header, rows| lines(header, rows, ["", " ", ""])),
    ("JSON", |header, rows| {
        let member = |(key, cell): (&String, &String)| match cell.parse::<u64>() {
            Ok(_) => format!("{key:?}: {cell}"),
            Err(_) if cell.starts_with("\"[") => format!("{key:?}: {}", cell.trim_matches('"')),
            Err(_) => format!("{key:?}: {cell:?}"),
        };
        rows.iter().map(|row| format!("{{{}}}\n", join(header.iter().zip(row).map(member), ", "))).collect()
    }),
];

/// A way to write a board as the cells of some columns, with the names of those.
pub(crate) type BoardCells = (&'static str, fn(&Tiles) -> Vec<(String, String)>);

pub(crate) const BOARD_CELLS: &[BoardCells] = &[
    ("a column a tile", |board| {
        (1..).zip(&board.values).map(|(cell, tile)| (format!("c{cell}"), tile.to_string())).collect()
    }),
    ("sorted columns", |board| {
        let mut cells = (BOARD_CELLS[0].1)(board);
        cells.sort();
        cells
    }),
    ("hex", |board| vec![("board".into(), format!("{:#018x}", board.bits()))]),
    ("decimal", |board| vec![("board".into(), board.bits().to_string())]),
    ("a list", |board| vec![("board".into(), format!("\"{}\"", board.nested()))]),
];
