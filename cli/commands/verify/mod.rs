mod claims;
mod leaderboard;
mod sheet;
mod verdict;

use std::{num::NonZeroUsize, path::PathBuf};

use indicatif::HumanCount;
use tilt2048_engine::{Error, ErrorKind, Event, Format, Outcome, Report, Rules};
use tilt2048_review::claims::Misdeal;

pub(crate) use self::verdict::verdict;
use self::{
    claims::{Claims, Ruling},
    verdict::Subject,
};
use super::inputs::Inputs;
use crate::output::{
    console::Console,
    games::{BAD_COLUMNS, GOOD_COLUMNS},
    numbers::Counted,
    page::Page,
    record::FormFlags,
};

/// The columns of `--csv`, in order.
const COLUMNS: &[&str] = &[
    GOOD_COLUMNS,
    "format from_opening fours four_share suspect_spawns",
    "time.total_ms time.unknown_intervals time.complete time.tiles",
    "claim.score claim.tile claim.finished claim.from_opening claim.holds",
    BAD_COLUMNS,
    "idle_moves claim.size claim.seed claim.seed_differs_at",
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

/// What one batch of reports comes to.
#[derive(Default)]
struct Digest {
    totals: Totals,
    /// Whether a game has started or ended in the batch. Until then its reports belong to an earlier batch's game.
    has_boundary: bool,
    /// The first misdeal in what the batch holds of the game in progress.
    misdeal: Option<Misdeal>,
    /// A legal game that began in an earlier batch. The claim of a seed must wait for what that batch found.
    waiting: Option<Waiting>,
}

struct Waiting {
    file: String,
    game: u64,
    format: Format,
    outcome: Outcome,
    misdeal: Option<Misdeal>,
}

pub(crate) fn run(args: &Args, threads: Option<NonZeroUsize>, console: &mut Console) {
    let replayer =
        args.inputs.replayer(threads).rules(Rules::Strict).timed(true).passages(args.claims.need_steps());
    if let Some(sheet) = &args.sheet {
        return leaderboard::run(sheet, args, &replayer, console);
    }
    let form = args.form.start(COLUMNS, console);
    let print_legal =
        |subject: Subject<'_>, format, outcome: &Outcome, misdeal, totals: &mut Totals, page: &mut Page| {
            let ruling = args.claims.rule_on(outcome, misdeal);
            totals.add_legal(ruling);
            verdict::legal(form.as_ref(), subject, format, outcome, ruling, page);
        };
    let digest = |report: &Report, digest: &mut Digest, page: &mut Page| {
        let Report { ref file, game, format, .. } = *report;
        let subject = Subject { file, game, row: None };
        match &report.event {
            Event::Started { .. } => digest.misdeal = args.claims.misdeal_in(report),
            Event::Passage(_) => {
                return digest.misdeal = digest.misdeal.or_else(|| args.claims.misdeal_in(report));
            }
            Event::Finished(outcome) if args.claims.need_steps() && !digest.has_boundary => {
                let misdeal = digest.misdeal;
                digest.waiting =
                    Some(Waiting { file: file.to_string(), game, format, outcome: outcome.clone(), misdeal });
            }
            Event::Finished(outcome) => {
                print_legal(subject, format, outcome, digest.misdeal, &mut digest.totals, page)
            }
            Event::Failed(error) => {
                digest.totals.add_bad(error);
                verdict::bad(form.as_ref(), subject, error, page);
            }
            _ => return,
        }
        digest.has_boundary = true;
    };
    let mut totals = Totals::default();
    // The first misdeal of the game that is in progress between two batches.
    let mut carried = None;
    args.inputs.run(&replayer, console, digest, |digest, console| {
        if let Some(Waiting { file, game, format, outcome, misdeal }) = &digest.waiting {
            let subject = Subject { file, game: *game, row: None };
            print_legal(subject, *format, outcome, carried.or(*misdeal), &mut totals, console);
        }
        carried = carried.filter(|_| !digest.has_boundary).or(digest.misdeal);
        totals.merge(&digest.totals);
    });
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
