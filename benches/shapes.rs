//! Every kind of input that the program has a path for, and its near relatives, so that no cliff can hide.

use std::fmt::Write;

use tilt2048_engine::{Cell, Direction, Format, Game, Grid, LiveGame, Rules, Spawn, Step};

use crate::{
    logs::LOGS,
    recordings,
    workload::{GAMES, SHORT_GAMES, games_on, numbers, play_on},
};

/// How a shape's text is stored.
#[derive(Clone, Copy)]
pub(crate) enum Store {
    File,
    /// One game: the text's first line, then its second again and again.
    OneGame,
    Gzip,
    /// A file for each game of two lines.
    Folder,
}

pub(crate) struct Shape {
    pub(crate) name: &'static str,
    pub(crate) command: &'static str,
    /// Repeated to the size of the file.
    pub(crate) text: fn() -> String,
    pub(crate) store: Store,
}

const fn file(name: &'static str, command: &'static str, text: fn() -> String) -> Shape {
    Shape { name, command, text, store: Store::File }
}

pub(crate) const SHAPES: &[Shape] = &[
    file("long games", "replay --threads 1", long_games),
    file("short games, CRLF", "replay", || SHORT_GAMES.text(Format::Script).replace('\n', "\r\n")),
    file("probing spawns", "replay", || {
        scripts(SHORT_GAMES.games.iter().zip(0..).map(|(game, seed)| random(*game.start(), seed, 100)))
    }),
    file("illegal games", "verify", || scripts(SHORT_GAMES.games.iter().map(ending_illegally))),
    file("commas", "replay", || long_games().replace(' ', ", ")),
    file("no-break spaces", "replay", || long_games().replace(' ', "\u{a0}")),
    file("brackets", "replay", || styled(|way, cell, spawn| format!("[{},{cell},{spawn}], ", way.letter()))),
    file("leading zeros", "replay", || {
        styled(|way, cell, spawn| format!("{} {cell:02} {spawn} ", way.letter()))
    }),
    file("a step a line", "replay", || {
        styled(|way, cell, spawn| format!("{} {cell} {spawn}\r\n", way.letter()))
    }),
    file("a comment a step", "replay", || {
        styled(|way, cell, spawn| format!("{} {cell} {spawn} # note\n", way.letter()))
    }),
    file("whole words", "replay", || styled(|way, cell, spawn| format!("{way} {cell} {spawn} "))),
    file("full-width text", "replay", || long_games().chars().map(full_width).collect()),
    file("tiles past 32768", "replay", large_tiles),
    file("tiles past 32768", "replay --trace", large_tiles),
    file("verse", "verify", || GAMES.text(Format::Verse)),
    file("verse, 3x3", "verify", || verse_on(3, 3)),
    file("verse, 3x4", "verify", || verse_on(3, 4)),
    file("verse, 4x4", "verify", || verse_on(4, 4)),
    file("verse, 5x5", "verify", || verse_on(5, 5)),
    file("verse-old", "verify", || GAMES.games.iter().map(recordings::verse_old).collect()),
    file("CSV, bare rows", "verify", || log("bare rows")),
    file("CSV, floats", "verify", || log("bare rows").replace(',', ".0,").replace('\n', ".0\n")),
    file("CSV, empty cells", "verify", || log("a spreadsheet")),
    file("CSV, transitions", "verify", || log("transitions with directions")),
    file("JSON lines", "verify", || log("JSON lines with directions").replace("null", "0")),
    file("JSON lines, null for empty", "verify", || log("JSON lines with directions").replace("\\\"", "")),
    file("JSON lines, null and escapes", "verify", || log("JSON lines with directions")),
    file("drawn grids", "verify", || log("drawn grids with directions")),
    file("printed arrays", "verify", || log("printed arrays")),
    file("tcg", "verify", || GAMES.games.iter().map(recordings::tcg).collect()),
    Shape {
        store: Store::OneGame,
        ..file("one script", "replay", || scripts([random(*GAMES.games[0].start(), 0, 100_000)]))
    },
    Shape {
        store: Store::OneGame,
        ..file("one script, stuck", "replay", || "2 4 8 16 ".repeat(4) + "\na 1 2 d 16 4\n")
    },
    Shape { store: Store::Gzip, ..file("gzip", "replay", long_games) },
    Shape { store: Store::Folder, ..file("a file a game", "replay", long_games) },
];

fn long_games() -> String {
    GAMES.text(Format::Script)
}

/// A script of at most so many moves, with fair spawns, by a player that likes the top right corner.
pub(crate) fn fair_game(seed: u64, moves: usize) -> String {
    let mut live = LiveGame::new(seed);
    (0..moves).all(|_| Direction::ALL.into_iter().any(|way| live.play(way).is_some()));
    live.record().to_text(Format::Script).unwrap()
}

fn log(name: &str) -> String {
    (LOGS.iter().find(|log| log.name == name).unwrap().write)(&GAMES.games[..20])
}

fn scripts(games: impl IntoIterator<Item = Game>) -> String {
    games.into_iter().map(|game| game.to_text(Format::Script).unwrap()).collect()
}

fn styled(style: fn(Direction, usize, u64) -> String) -> String {
    let mut text = String::new();
    for game in &GAMES.games {
        writeln!(text, "\n{}", game.start()).unwrap();
        text.extend(game.steps().map(|step| style(step.direction, step.cell.number(), step.spawn.value())));
    }
    text
}

fn full_width(character: char) -> char {
    if character.is_ascii_graphic() { char::from_u32(character as u32 + 0xfee0).unwrap() } else { character }
}

fn random(start: Grid, seed: u64, moves: usize) -> Game {
    let step = |number: usize| Step {
        direction: Direction::ALL[number % 4],
        cell: Cell::from_number(1 + number / 4 % 16).unwrap(),
        spawn: Spawn::ALL[usize::from((number / 64).is_multiple_of(10))],
    };
    Game::new(start, numbers(seed).map(step).take(moves)).unwrap()
}

fn ending_illegally(game: &Game) -> Game {
    let with = |cell| {
        let last =
            Step { direction: Direction::Left, cell: Cell::from_number(cell).unwrap(), spawn: Spawn::Two };
        Game::new(*game.start(), game.steps().chain([last])).unwrap()
    };
    (1..=16).map(with).find(|game| game.replay(Rules::Strict).is_err()).unwrap()
}

/// Live games around a tile that four bits cannot hold.
fn large_tiles() -> String {
    let start: Grid = "65536 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0".parse().unwrap();
    scripts((0..2000).map(|seed| play_on(start, seed)))
}

fn verse_on(rows: usize, cols: usize) -> String {
    games_on(rows, cols).iter().map(|game| game.to_text(Format::Verse).unwrap()).collect()
}
