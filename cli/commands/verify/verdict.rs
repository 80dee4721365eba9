//! The verdict on one game, as text or as a record.

use serde::Serialize;
use tilt2048_engine::{Elapsed, Error, ErrorKind, Format, Outcome, Timing};
use tilt2048_review::audit::suspect_fours;

use super::claims::Ruling;
use crate::{
    commands::inputs,
    output::{
        numbers::{Counted, per_mille},
        page::{BAD, GOOD, Page, escaped},
        records::{Form, bad_game, good_game},
    },
};

/// The game that a verdict is about.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub(super) file: &'a str,
    pub(super) game: u64,
    /// The row of a sheet of claims that names the game.
    pub(super) row: Option<u64>,
}

/// What a verdict adds to a game's record.
#[derive(Serialize)]
struct Verdict {
    #[serde(skip_serializing_if = "Option::is_none")]
    row: Option<u64>,
    format: &'static str,
    from_opening: bool,
    fours: u64,
    four_share: Option<f64>,
    suspect_spawns: bool,
    idle_moves: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    claim: Option<Ruling>,
}

#[derive(Serialize)]
struct Time {
    total_ms: u64,
    unknown_intervals: u64,
    complete: bool,
    tiles: Vec<TileTime>,
}

#[derive(Serialize)]
struct TileTime {
    tile: u64,
    #[serde(rename = "move")]
    move_number: u64,
    ms: u64,
    unknown_intervals: u64,
}

impl From<&Timing> for Time {
    fn from(Timing { total, tiles, .. }: &Timing) -> Self {
        let tile_time = |&(tile, Elapsed { moves, millis, unknown, .. }): &(u64, Elapsed)| TileTime {
            tile,
            move_number: moves,
            ms: millis,
            unknown_intervals: unknown,
        };
        Self {
            total_ms: total.millis,
            unknown_intervals: total.unknown,
            complete: total.unknown == 0,
            tiles: tiles.iter().map(tile_time).collect(),
        }
    }
}

pub(super) fn legal(
    form: Option<&Form>,
    subject: Subject<'_>,
    format: Format,
    outcome: &Outcome,
    claim: Option<Ruling>,
    page: &mut Page,
) {
    let Subject { file, game, row } = subject;
    let &Outcome { fours, from_opening, idle_moves, .. } = outcome;
    let spawns = outcome.spawns();
    let odd_fours = suspect_fours(outcome);
    if let Some(form) = form {
        let time = outcome.timing.as_deref().map(Time::from);
        let four_share = (spawns > 0).then(|| fours as f64 / spawns as f64);
        let verdict = Verdict {
            row,
            format: format.name(),
            from_opening,
            fours,
            four_share,
            suspect_spawns: odd_fours.is_some(),
            idle_moves,
            time,
            claim,
        };
        form.print(page, &good_game(Some(file), game, outcome, verdict));
    } else {
        print_legal(subject, outcome, claim, page);
    }
    if let Some(fact) = odd_fours {
        page.warn(escaped(file), format_args!("game {game}: {fact}"));
    }
    if let Some(claim) = claim {
        claim.complain(subject, outcome, page);
    }
}

/// A bad game's record, with the row that names it.
#[derive(Serialize)]
struct InRow<Record> {
    #[serde(flatten)]
    record: Record,
    #[serde(skip_serializing_if = "Option::is_none")]
    row: Option<u64>,
}

/// Reports a malformed or illegal game.
pub(super) fn bad(form: Option<&Form>, subject: Subject<'_>, error: &Error, page: &mut Page) {
    let Subject { file, game, row } = subject;
    match form {
        Some(form) => form.print(page, &InRow { record: bad_game(file, game, error), row }),
        None => print_fault(subject, error, page),
    }
    page.reject_again(inputs::source(file, error.place()), inputs::describe(game, error));
}

fn print_subject<'a>(subject: Subject<'_>, page: &'a mut Page) -> &'a mut Page {
    if let Some(row) = subject.row {
        page.text("row ").number(row).text(": ");
    }
    page.text(&escaped(subject.file)).text(" game ").number(subject.game).text(": ")
}

fn print_legal(subject: Subject<'_>, outcome: &Outcome, claim: Option<Ruling>, page: &mut Page) {
    let Outcome { board, moves, score, fours, .. } = outcome;
    print_subject(subject, page).styled(GOOD, "legal");
    if (board.rows(), board.cols()) != (4, 4) {
        page.text(" on ").number(board.rows() as u64).text("x").number(board.cols() as u64);
    }
    page.text(", ").number(*moves).text(if *moves == 1 { " move" } else { " moves" });
    if outcome.idle_moves > 0 {
        page.text(" and ").number(outcome.idle_moves).text(" idle");
    }
    page.text(", score ").number(*score);
    page.text(", largest tile ").number(board.max_tile());
    page.text(if outcome.is_over() { ", over" } else { ", not over" });
    page.text(if outcome.from_opening { ", from an opening" } else { ", not from an opening" });
    if outcome.spawns() > 0 {
        let tenths = per_mille(*fours, outcome.spawns());
        page.text(", ").number(tenths / 10).text(".").number(tenths % 10).text("% 4s");
    }
    if let Some(claim) = claim {
        claim.print(outcome, page);
    }
    page.text("\n");
    if let Some(timing) = outcome.timing.as_ref().filter(|timing| timing.total.known > 0) {
        print_time(timing.total, page.text("  time "));
        for &(tile, elapsed) in &timing.tiles {
            print_time(
                elapsed,
                page.text("  ").number(tile).text(" at move ").number(elapsed.moves).text(", time "),
            );
        }
    }
}

pub(crate) fn verdict(error: &Error) -> &'static str {
    match error.kind() {
        ErrorKind::Syntax => "malformed",
        ErrorKind::NoGame => "not found",
        _ => "illegal",
    }
}

fn print_fault(subject: Subject<'_>, error: &Error, page: &mut Page) {
    print_subject(subject, page).styled(BAD, verdict(error)).text(" (").text(error.kind().name()).text(")");
    if let Some(number) = error.move_number() {
        page.text(" at move ").number(number);
    }
    page.text("\n  ").text(&escaped(subject.file));
    if let Some(place) = error.place() {
        page.text(":").number(place.line).text(":").number(place.column);
    }
    page.text(": ").text(error.message()).text("\n");
    for (title, board) in
        [("  the board before it:\n", error.board()), ("  the board after it:\n", error.next_board())]
    {
        let Some(board) = board else { continue };
        board.draw(2, &mut page.text(title).out);
    }
}

/// `H:MM:SS.mmm`, the intervals that it leaves out, and a line end.
fn print_time(elapsed: Elapsed, page: &mut Page) {
    let Elapsed { millis, known, unknown, .. } = elapsed;
    let intervals = Counted(unknown, "unknown interval");
    if unknown > 0 && known == 0 {
        return writeln!(page, "unknown ({intervals})");
    }
    let seconds = millis / 1000;
    page.number(seconds / 3600).text(":").padded::<2>(seconds / 60 % 60).text(":").padded::<2>(seconds % 60);
    page.text(".").padded::<3>(millis);
    if unknown > 0 {
        write!(page, " and {intervals}");
    }
    page.text("\n");
}
