//! JSON lines, and the records that `replay` and `verify` share.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use tilt2048_engine::{Error, Grid, Outcome, Report};

use crate::page::{Page, is_unsafe_to_show};

pub(crate) fn print(page: &mut Page, record: &impl Serialize) {
    let out = &mut page.out;
    let serializer = &mut serde_json::Serializer::with_formatter(&mut *out, TerminalSafe);
    record.serialize(serializer).expect("a record has only text for keys, and a Vec takes any bytes");
    out.push(b'\n');
}

/// Compact JSON that also escapes the control characters past ASCII.
struct TerminalSafe;

impl serde_json::ser::Formatter for TerminalSafe {
    #[inline]
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        if text.bytes().all(|byte| byte < 0x7f) {
            return out.write_all(text.as_bytes());
        }
        text.chars().try_for_each(|c| {
            if is_unsafe_to_show(c) { write!(out, "\\u{:04x}", c as u32) } else { write!(out, "{c}") }
        })
    }
}

/// Pairs that become a JSON object in this order.
pub(crate) struct Object<K, V>(pub(crate) Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for Object<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

#[derive(Serialize)]
struct Board<'a> {
    rows: usize,
    cols: usize,
    #[serde(serialize_with = "values")]
    board: &'a Grid,
}

impl<'a> From<&'a Grid> for Board<'a> {
    fn from(board: &'a Grid) -> Self {
        Self { rows: board.rows(), cols: board.cols(), board }
    }
}

fn values<S: Serializer>(board: &Grid, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(board.values())
}

#[derive(Serialize)]
struct GoodGame<'a, More> {
    file: &'a str,
    game: u64,
    #[serde(flatten)]
    board: Board<'a>,
    moves: u64,
    score: u64,
    max_tile: u64,
    over: bool,
    #[serde(flatten)]
    more: More,
}

/// A good game's record, with the fields of `more` at its end.
pub(crate) fn print_outcome(page: &mut Page, report: &Report<'_>, outcome: &Outcome, more: impl Serialize) {
    let Outcome { ref board, moves, score, .. } = *outcome;
    let (max_tile, over) = (board.max_tile(), board.is_over());
    let record = GoodGame {
        file: report.file,
        game: report.game,
        board: board.into(),
        moves,
        score,
        max_tile,
        over,
        more,
    };
    print(page, &record);
}

#[derive(Serialize)]
struct BadGame<'a> {
    file: &'a str,
    game: u64,
    error: Fault<'a>,
}

#[derive(Serialize)]
struct Fault<'a> {
    kind: &'a str,
    #[serde(rename = "move", skip_serializing_if = "Option::is_none")]
    move_number: Option<u64>,
    message: &'a str,
    line: Option<u64>,
    column: Option<u64>,
    #[serde(flatten)]
    board: Option<Board<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_board: Option<Vec<u64>>,
}

pub(crate) fn print_error(page: &mut Page, report: &Report<'_>, error: &Error) {
    let error = Fault {
        kind: error.kind().name(),
        move_number: error.move_number(),
        message: error.message(),
        line: error.place().map(|place| place.line),
        column: error.place().map(|place| place.column),
        board: error.board().map(Board::from),
        next_board: error.next_board().map(|board| board.values().collect()),
    };
    print(page, &BadGame { file: report.file, game: report.game, error });
}
