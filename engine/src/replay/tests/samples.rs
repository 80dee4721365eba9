//! Texts in every format, whole and damaged.

use once_cell::sync::Lazy;
use proptest::{
    prelude::*,
    sample::{Index, select},
};

use crate::{
    format::Format,
    live::Generator,
    play::Game,
    rules::{Direction, Step},
};

pub(super) static GAMES: Lazy<Vec<Game>> =
    Lazy::new(|| (0..8).map(|index| Generator::new(1).game(index)).collect());

pub(super) fn text(game: usize, moves: usize, format: Format) -> String {
    GAMES[game].prefix(moves).to_text(format).unwrap()
}

/// A game with its tokens set apart in one of many styles.
pub(super) fn script() -> impl Strategy<Value = String> {
    let separators = vec![
        " ",
        " ",
        " ",
        " ",
        " ",
        "\n",
        "\r\n",
        "\r",
        ", ",
        "\t",
        " # a 1 2\n",
        "\u{3000}",
        "][",
        " 0",
        " 00",
        "\u{a0}",
    ];
    let style = prop::collection::vec(select(separators), 1..8);
    (0..GAMES.len(), select(vec![0, 1, 3, 30, 90]), prop::option::of(style)).prop_map(
        |(game, moves, style)| {
            let text = text(game, moves, Format::Script);
            let Some(style) = style else { return text };
            let text = if style.len() % 3 == 0 {
                text.replace('d', "Right").replace('w', "up").replace('a', "LEFT").replace('s', "down")
            } else {
                text
            };
            let is_joined = |token: &str| style.len() % 2 == 0 && token.starts_with(char::is_alphabetic);
            text.split_whitespace()
                .zip(style.iter().cycle())
                .flat_map(|(token, gap)| [token, if is_joined(token) { gap.trim_start() } else { gap }])
                .chain(["\n"])
                .collect()
        },
    )
}

pub(super) fn verse() -> impl Strategy<Value = String> {
    (0..GAMES.len(), 0..700_usize).prop_map(|(game, moves)| text(game, moves, Format::Verse))
}

/// Each in one line, with times on some steps.
pub(super) fn tcg() -> impl Strategy<Value = String> {
    (0..GAMES.len(), 0..700_usize, select(vec![1, 9, 999]))
        .prop_map(|(game, moves, gap)| as_tcg(game, moves, gap))
}

pub(super) fn as_tcg(game: usize, moves: usize, gap: usize) -> String {
    let game = &GAMES[game];
    let place = |cell: usize, value: u64| format!("{cell:X}{}", value / 2);
    let mut board = *game.start();
    let mut text: String = board
        .values()
        .enumerate()
        .filter(|tile| tile.1 > 0)
        .map(|(cell, value)| place(cell, value))
        .collect();
    for (index, Step { direction, cell, spawn }) in game.steps().take(moves).enumerate() {
        let reward = board.slide(direction);
        assert!(board.spawn(cell, spawn));
        text += ["#U", "#R", "#D", "#L"][direction as usize];
        text.extend((reward > 0).then(|| format!("[{reward}]")));
        let time = if index % gap == 0 { format!("({})", index.pow(4)) } else { String::new() };
        text.extend([time.clone(), place(cell.index(), spawn.value()), time]);
    }
    format!("a@1|{text}|a@2\n")
}

pub(super) fn verse_old() -> impl Strategy<Value = String> {
    (0..GAMES.len(), 0..400_usize).prop_map(|(game, moves)| as_verse_old(game, moves))
}

pub(super) fn as_verse_old(game: usize, moves: usize) -> String {
    let alphabet: Vec<char> = (' '..='~').chain("ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒá".chars()).collect();
    let record = |direction: Direction, cell: usize, value: u64| {
        alphabet[(direction as usize) << 5 | (value as usize / 4) << 4 | (cell % 4) << 2 | (cell / 4)]
    };
    let tiles = GAMES[game].start().values().enumerate().filter(|tile| tile.1 > 0);
    let opening = tiles.map(|(cell, value)| record(Direction::Up, cell, value));
    let steps = GAMES[game]
        .steps()
        .take(moves)
        .map(|step| record(step.direction, step.cell.index(), step.spawn.value()));
    format!("replay_{}\n", opening.chain(steps).collect::<String>())
}

/// A table, JSON or printed grids, with directions.
pub(super) fn boards(form: usize) -> impl Strategy<Value = String> {
    (0..GAMES.len(), 0..30_usize).prop_map(move |(game, moves)| {
        let rows = text(game, moves, Format::Boards);
        let rows = rows.lines().skip(1).map(|row| row.split(',').collect::<Vec<_>>());
        let write = |row: Vec<&str>| match (form, row[2..18].join(","), row[18]) {
            (0, ..) => row.join(",") + "\n",
            (1, tiles, way) => format!("\"a\nb\";\"[{tiles}]\";{way}\r\n"),
            (2, tiles, way) => format!("{{\"way\": \"{way}\", \"board\": [{tiles}]}}\n"),
            (3, _, way) => {
                format!("{way} 7 {:?}\n", row[2..18].chunks(4).collect::<Vec<_>>()).replace('"', "")
            }
            (_, _, way) => row[2..18]
                .chunks(4)
                .map(|row| row.join(" | ") + "\n")
                .chain([way.to_owned() + "\n"])
                .collect(),
        };
        rows.map(write).collect()
    })
}

/// Games joined, with some bytes cut out and some put in.
pub(super) fn damaged(game: impl Strategy<Value = String>) -> impl Strategy<Value = Vec<u8>> {
    let scraps = "|\n|\r|\r\n| |#|0|1|2|4|7|16|a|W|up|x|-|\u{feff}|\u{ff12}|\0|\n2\n|\nA title\n|a 5\n|4x4-1_|00|right|\u{a0}|é|ƒ|[|[8]|(5)|\"|{";
    let edit = (any::<Index>(), 0..4_usize, select(scraps.split('|').collect::<Vec<_>>()));
    (prop::collection::vec(game, 1..24), prop::collection::vec(edit, 0..12)).prop_map(|(games, edits)| {
        let mut text = games.concat().into_bytes();
        for (place, cut, scrap) in edits {
            let start = place.index(text.len());
            text.splice(start..text.len().min(start + cut), scrap.bytes());
        }
        text
    })
}
