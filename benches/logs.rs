//! Logs of boards as other programs write them. The tests use them too.

use std::fmt::Write;

use serde_json::json;
use tilt2048_engine::{Direction, Game};

type Cells = Vec<u64>;

pub(crate) struct Log {
    pub(crate) name: &'static str,
    pub(crate) write: fn(&[Game]) -> String,
}

/// Those whose name ends in `directions` have every one.
pub(crate) const LOGS: &[Log] = &[
    Log { name: "bare rows", write: |games| each_board(games, |_, board| join(board, ",") + "\n") },
    Log { name: "transitions with directions", write: transitions },
    Log { name: "JSON lines with directions", write: json_lines },
    Log { name: "one JSON document", write: json_document },
    Log { name: "drawn grids with directions", write: drawn },
    Log {
        name: "exponents",
        write: |games| {
            each_board(games, |index, board| format!("{index}\t{}\r\n", join(&exponents(board), "\t")))
        },
    },
    Log {
        name: "floats",
        write: |games| {
            each_board(games, |_, board| {
                board.iter().map(|&tile| format!("{:.18e} ", tile as f64)).collect::<String>() + "\n"
            })
        },
    },
    Log {
        name: "a spreadsheet",
        write: |games| {
            let row = |_, board: &Cells| {
                format!("x;{};\r\n", join(board, ";").replace(";0", ";").trim_start_matches('0'))
            };
            "\u{feff}My run;;;\r\n".to_owned() + &each_board(games, row)
        },
    },
    Log {
        name: "lists in cells with directions",
        write: |games| {
            let row = |(before, way, after): &(Cells, Direction, Cells)| {
                format!(
                    "\"{}\",{},\"{after:?}\"\n",
                    format!("{:?}", rows(before)).replace("], ", "]\n "),
                    way.letter()
                )
            };
            "state,move,next\n".to_owned()
                + &games.iter().flat_map(turns).map(|turn| row(&turn)).collect::<String>()
        },
    },
    Log {
        name: "a JSON line a game with directions",
        write: |games| {
            let actions =
                |game: &Game| game.steps().map(|step| step.direction.to_string()).collect::<Vec<_>>();
            games
                .iter()
                .map(|game| format!("{}\n", json!({"actions": actions(game), "boards": positions(game)})))
                .collect()
        },
    },
    Log {
        name: "printed arrays",
        write: |games| {
            each_board(games, |_, board| format!("array({:?})\n", rows(board)).replace("], ", "],\n       "))
        },
    },
];

fn positions(game: &Game) -> Vec<Cells> {
    game.positions().map(|board| board.values().collect()).collect()
}

fn turns(game: &Game) -> Vec<(Cells, Direction, Cells)> {
    let turn =
        |(pair, step): (&[Cells], tilt2048_engine::Step)| (pair[0].clone(), step.direction, pair[1].clone());
    positions(game).windows(2).zip(game.steps()).map(turn).collect()
}

fn each_board(games: &[Game], write: impl Fn(usize, &Cells) -> String) -> String {
    games.iter().flat_map(positions).enumerate().map(|(index, board)| write(index, &board)).collect()
}

fn join(board: &[u64], separator: &str) -> String {
    board.iter().map(u64::to_string).collect::<Vec<_>>().join(separator)
}

fn rows(board: &Cells) -> Vec<&[u64]> {
    board.chunks(4).collect()
}

fn exponents(board: &Cells) -> Cells {
    board.iter().map(|tile| tile.checked_ilog2().unwrap_or(0).into()).collect()
}

fn transitions(games: &[Game]) -> String {
    let mut text = format!("t,{0},action,{0},done\n", join(&(0..16).collect::<Cells>(), ","));
    for (index, (before, direction, after)) in games.iter().flat_map(turns).enumerate() {
        writeln!(
            text,
            "{index},{},{},{},0",
            join(&before, ","),
            (direction as usize + 1) % 4,
            join(&after, ",")
        )
        .unwrap();
    }
    text
}

/// Each direction stands with the board that it led to.
fn json_lines(games: &[Game]) -> String {
    let lines = games.iter().flat_map(|game| {
        let actions = [None].into_iter().chain(game.steps().map(|step| Some(3 - step.direction as u8)));
        positions(game).into_iter().zip(actions).map(|(board, action)| {
            let cells: Vec<_> = board.iter().map(|&tile| (tile > 0).then_some(tile)).collect();
            format!("{}\n", json!({"did": action, "note": "a \"quote\" [", "obs": {"grid": cells}}))
        })
    });
    lines.collect()
}

fn json_document(games: &[Game]) -> String {
    let games: Vec<Vec<Cells>> = games.iter().map(positions).collect();
    json!({"games": games.iter().map(|boards| boards.iter().map(rows).collect()).collect::<Vec<Vec<_>>>()})
        .to_string()
}

fn drawn(games: &[Game]) -> String {
    let draw = |board: &Cells| format!("{:#}", tilt2048_engine::Grid::from_values(4, 4, board).unwrap());
    let mut text = String::new();
    for game in games {
        writeln!(text, "New game\n{}", draw(&positions(game)[0])).unwrap();
        turns(game).iter().for_each(|(_, direction, after)| {
            writeln!(text, "Move: {direction}\n{}\n", draw(after)).unwrap()
        });
    }
    text
}
