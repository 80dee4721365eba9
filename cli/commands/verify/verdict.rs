//! The verdict on one game, as text or as a record.

use tilt2048_engine::{Elapsed, Error, ErrorKind, Format, Outcome, Timing};
use tilt2048_review::audit::suspect_fours;

use super::claims::Ruling;
use crate::{
    commands::inputs,
    output::{
        numbers::{Counted, per_mille},
        page::{BAD, GOOD, Page, escaped},
        record::{Form, Record},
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
        form.print(page, |record| {
            record.good_game(Some(file), game, outcome).optional("row", row).field("format", format.name());
            record.field("from_opening", from_opening).field("fours", fours);
            record.field("four_share", (spawns > 0).then(|| fours as f64 / spawns as f64));
            record.field("suspect_spawns", odd_fours.is_some()).field("idle_moves", idle_moves);
            if let Some(timing) = &outcome.timing {
                record.object("time", |record| describe_time(timing, record));
            }
            if let Some(claim) = claim {
                record.object("claim", |record| claim.describe(record));
            }
        });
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

fn describe_time(Timing { total, tiles, .. }: &Timing, record: &mut Record<'_>) {
    record.field("total_ms", total.millis).field("unknown_intervals", total.unknown);
    record.field("complete", total.unknown == 0).list("tiles", tiles, |record, (tile, time)| {
        record.field("tile", tile).field("move", time.moves).field("ms", time.millis);
        record.field("unknown_intervals", time.unknown);
    });
}

/// Reports a malformed or illegal game.
pub(super) fn bad(form: Option<&Form>, subject: Subject<'_>, error: &Error, page: &mut Page) {
    let Subject { file, game, row } = subject;
    match form {
        Some(form) => form.print(page, |record| _ = record.bad_game(file, game, error).optional("row", row)),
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
