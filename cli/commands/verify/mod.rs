mod claims;
mod leaderboard;
mod sheet;
mod verdict;

use std::{num::NonZeroUsize, path::PathBuf};

use indicatif::HumanCount;
use tilt2048_engine::{Error, ErrorKind, Event, Report, Rules};

pub(crate) use self::verdict::verdict;
use self::{
    claims::{Claims, Ruling},
    verdict::Subject,
};
use super::inputs::Inputs;
use crate::output::{
    console::Console,
    numbers::Counted,
    page::Page,
    records::{BAD_COLUMNS, FormFlags, GOOD_COLUMNS},
};

/// The columns of `--csv`, in order.
const COLUMNS: &[&str] = &[
    GOOD_COLUMNS,
    "format from_opening fours four_share suspect_spawns",
    "time.total_ms time.unknown_intervals time.complete time.tiles",
    "claim.score claim.tile claim.finished claim.from_opening claim.holds",
    BAD_COLUMNS,
    "idle_moves claim.size",
];

#[derive(clap::Args)]
#[command(after_help = "Examples:
  $ tilt2048 verify record.vrs --score 11976 --from-opening
  $ tilt2048 verify --claims leaderboard.csv --size 4x4 --from-opening")]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    form: FormFlags,
    #[command(flatten)]
    claims: Claims,
    /// Check each row of a CSV with the columns `file` and any of `game`, `score` and `tile`
    #[arg(long = "claims", value_name = "SHEET", conflicts_with_all = ["paths", "game", "score"])]
    sheet: Option<PathBuf>,
}

#[derive(Default)]
struct Totals {
    legal: u64,
    illegal: u64,
    malformed: u64,
    /// Files that hold no game.
    without_game: u64,
    /// The number of legal games of which a claim is false.
    false_claims: u64,
}

pub(crate) fn run(args: &Args, threads: Option<NonZeroUsize>, console: &mut Console) {
    let replayer = args.inputs.replayer(threads).rules(Rules::Strict).timed(true);
    if let Some(sheet) = &args.sheet {
        return leaderboard::run(sheet, args, &replayer, console);
    }
    let form = args.form.start_groups(COLUMNS, console);
    let digest = |report: &Report<'_>, totals: &mut Totals, page: &mut Page| {
        let subject = Subject { file: report.file, game: report.game, row: None };
        match &report.event {
            Event::Finished(outcome) => {
                let ruling = args.claims.rule_on(outcome);
                totals.add_legal(ruling);
                verdict::legal(form.as_ref(), subject, report.format, outcome, ruling, page);
            }
            Event::Failed(error) => {
                totals.add_bad(error);
                verdict::bad(form.as_ref(), subject, error, page);
            }
            _ => {}
        }
    };
    let mut totals = Totals::default();
    args.inputs.run(&replayer, console, digest, |more, _| totals.merge(&more));
    if totals.games() > 0 && totals.games() + totals.without_game > 1 {
        console.remark(format_args!(
            "{}: {}",
            Counted(totals.games(), "game"),
            totals.describe(args.claims.is_any())
        ));
    }
}

impl Totals {
    fn add_legal(&mut self, ruling: Option<Ruling>) {
        self.legal += 1;
        self.false_claims += u64::from(ruling.is_some_and(|ruling| !ruling.holds));
    }

    fn add_bad(&mut self, error: &Error) {
        match error.kind() {
            ErrorKind::Syntax => self.malformed += 1,
            ErrorKind::NoGame => self.without_game += 1,
            _ => self.illegal += 1,
        }
    }

    fn merge(&mut self, more: &Self) {
        self.legal += more.legal;
        self.illegal += more.illegal;
        self.malformed += more.malformed;
        self.without_game += more.without_game;
        self.false_claims += more.false_claims;
    }

    fn games(&self) -> u64 {
        self.legal + self.illegal + self.malformed
    }

    fn describe(&self, has_claims: bool) -> String {
        let [legal, illegal, malformed, false_claims] =
            [self.legal, self.illegal, self.malformed, self.false_claims].map(HumanCount);
        let claims = if has_claims { format!("; {false_claims} with a false claim") } else { String::new() };
        let files = Counted(self.without_game, "file");
        let empty = if self.without_game > 0 { format!("; no game in {files}") } else { String::new() };
        format!("{legal} legal, {illegal} illegal, {malformed} malformed{claims}{empty}")
    }
}
