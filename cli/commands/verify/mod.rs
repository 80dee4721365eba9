mod claims;

use std::num::NonZeroUsize;

use serde::Serialize;
use tilt2048_engine::{
    Elapsed, Error, ErrorKind, Event, Outcome, Report, Rules, Timing, unstable::draw_grid,
};

use self::claims::{Claims, Ruling};
use super::inputs::{self, Inputs};
use crate::output::{
    console::Console,
    numbers::{Counted, Thousands, per_mille},
    page::{BAD, GOOD, Page, escaped},
    records::{Form, FormFlags},
};

const COLUMNS: &str = "format from_opening fours four_share suspect_spawns \
    time.total_ms time.unknown_intervals time.complete time.tiles \
    claim.score claim.tile claim.finished claim.from_opening claim.holds";

/// They come last, so that the columns before them keep their places.
const LATER_COLUMNS: &str = "idle_moves claim.size";

#[derive(clap::Args)]
#[command(after_help = "Example:\n  $ tilt2048 verify record.vrs --score 11976 --from-opening")]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    form: FormFlags,
    #[command(flatten)]
    claims: Claims,
}

#[derive(Default)]
struct Totals {
    legal: u64,
    illegal: u64,
    malformed: u64,
    /// Among the legal games.
    false_claims: u64,
}

pub(crate) fn run(args: &Args, threads: Option<NonZeroUsize>, console: &mut Console) {
    let replayer = args.inputs.replayer(threads).rules(Rules::Strict).timed(true);
    let form = args.form.start_games([COLUMNS, LATER_COLUMNS], console);
    let digest = |report: &Report<'_>, totals: &mut Totals, page: &mut Page| match &report.event {
        Event::Finished(outcome) => {
            let ruling = args.claims.rule_on(outcome);
            totals.legal += 1;
            totals.false_claims += u64::from(ruling.is_some_and(|ruling| !ruling.holds));
            legal(form.as_ref(), report, outcome, ruling, page);
        }
        Event::Failed(error) => {
            *(if error.kind() == ErrorKind::Syntax { &mut totals.malformed } else { &mut totals.illegal }) +=
                1;
            match &form {
                Some(form) => form.print_error(page, report.file, report.game, error),
                None => print_fault(report, error, page),
            }
            page.reject_again(
                inputs::source(report.file, error.place()),
                inputs::describe(report.game, error),
            );
        }
        _ => {}
    };
    let mut totals = Totals::default();
    args.inputs.run(&replayer, console, digest, |more, _| totals.merge(&more));
    totals.print(args.claims.is_any(), console);
}

impl Totals {
    fn merge(&mut self, more: &Self) {
        self.legal += more.legal;
        self.illegal += more.illegal;
        self.malformed += more.malformed;
        self.false_claims += more.false_claims;
    }

    fn print(&self, has_claims: bool, page: &mut Page) {
        let games = self.legal + self.illegal + self.malformed;
        if games > 1 {
            let [games, legal, illegal, malformed, false_claims] =
                [games, self.legal, self.illegal, self.malformed, self.false_claims].map(Thousands);
            let claims =
                if has_claims { format!("; {false_claims} with a false claim") } else { String::new() };
            page.remark(format_args!(
                "{games} games: {legal} legal, {illegal} illegal, {malformed} malformed{claims}"
            ));
        }
    }
}

/// What a verdict adds to a game's record.
#[derive(Serialize)]
struct Verdict {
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
            complete: total.gaps() == 0,
            tiles: tiles.iter().map(tile_time).collect(),
        }
    }
}

fn legal(
    form: Option<&Form>,
    report: &Report<'_>,
    outcome: &Outcome,
    claim: Option<Ruling>,
    page: &mut Page,
) {
    let (&Outcome { fours, from_opening, idle_moves, .. }, spawns) = (outcome, outcome.spawns());
    let suspect_spawns = outcome.has_suspect_spawns();
    if let Some(form) = form {
        let (format, time) = (report.format.name(), outcome.timing.as_deref().map(Time::from));
        let four_share = (spawns > 0).then(|| fours as f64 / spawns as f64);
        let verdict =
            Verdict { format, from_opening, fours, four_share, suspect_spawns, idle_moves, time, claim };
        form.print_outcome(page, report, outcome, verdict);
    } else {
        print_legal(report, outcome, claim, page);
    }
    let game = report.game;
    if suspect_spawns {
        let odds = "in a fixed number of fair spawns (10%), so extreme a share has a chance of under one in a million";
        page.warn(
            escaped(report.file),
            format_args!("game {game}: {fours} of {spawns} spawns are 4s; {odds}"),
        );
    }
    if let Some(claim) = claim {
        claim.complain(report, outcome, page);
    }
}

fn print_subject<'a>(report: &Report<'_>, page: &'a mut Page) -> &'a mut Page {
    page.text(&escaped(report.file)).text(" game ").number(report.game).text(": ")
}

fn print_legal(report: &Report<'_>, outcome: &Outcome, claim: Option<Ruling>, page: &mut Page) {
    let Outcome { board, moves, score, fours, .. } = outcome;
    print_subject(report, page).styled(GOOD, "legal");
    if (board.rows(), board.cols()) != (4, 4) {
        page.text(" on ").number(board.rows() as u64).text("x").number(board.cols() as u64);
    }
    page.text(", ").number(*moves).text(if *moves == 1 { " move" } else { " moves" });
    if outcome.idle_moves > 0 {
        page.text(" and ").number(outcome.idle_moves).text(" idle");
    }
    page.text(", score ").number(*score);
    page.text(", largest tile ").number(board.max_tile());
    page.text(if board.is_over() { ", over" } else { ", not over" });
    page.text(if outcome.from_opening { ", from an opening" } else { ", not from an opening" });
    if outcome.spawns() > 0 {
        let tenths = per_mille(*fours, outcome.spawns());
        page.text(", ").number(tenths / 10).text(".").number(tenths % 10).text("% 4s");
    }
    if let Some(claim) = claim {
        claim.print(outcome, page);
    }
    page.text("\n");
    if let Some(timing) = outcome.timing.as_ref().filter(|timing| timing.total.unknown < timing.total.moves) {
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
    if error.kind() == ErrorKind::Syntax { "malformed" } else { "illegal" }
}

fn print_fault(report: &Report<'_>, error: &Error, page: &mut Page) {
    print_subject(report, page).styled(BAD, verdict(error)).text(" (").text(error.kind().name()).text(")");
    if let Some(number) = error.move_number() {
        page.text(" at move ").number(number);
    }
    page.text("\n  ").text(&escaped(report.file));
    if let Some(place) = error.place() {
        page.text(":").number(place.line).text(":").number(place.column);
    }
    page.text(": ").text(error.message()).text("\n");
    for (title, board) in
        [("  the board before it:\n", error.board()), ("  the board after it:\n", error.next_board())]
    {
        let Some(board) = board else { continue };
        draw_grid(board, 2, &mut page.text(title).out);
    }
}

/// `H:MM:SS.mmm`, the intervals that it leaves out, and a line end.
fn print_time(elapsed: Elapsed, page: &mut Page) {
    let Elapsed { moves, millis, unknown, .. } = elapsed;
    let intervals = Counted(elapsed.gaps(), "unknown interval");
    if elapsed.gaps() > 0 && unknown == moves {
        return writeln!(page, "unknown ({intervals})");
    }
    let seconds = millis / 1000;
    page.number(seconds / 3600).text(":").padded::<2>(seconds / 60 % 60).text(":").padded::<2>(seconds % 60);
    page.text(".").padded::<3>(millis);
    if elapsed.gaps() > 0 {
        write!(page, " and {intervals}");
    }
    page.text("\n");
}
