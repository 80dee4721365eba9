use std::num::NonZeroUsize;

use serde::Serialize;
use tilt2048_engine::{Event, Outcome, Report, Rules};

use crate::{
    console::Console,
    inputs::{self, Inputs},
    json::{self, Object},
    numbers::{Thousands, per_mille},
    page::Page,
};

const BAR_WIDTH: u64 = 40;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  $ tilt2048 generate --seed 1 --games 100 | tilt2048 stats")]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Print one JSON line
    #[arg(long)]
    json: bool,
    /// Play scripts as `replay` does, so that an illegal step is no failure
    #[arg(long)]
    lenient: bool,
}

/// All but `failed` are over the good games.
#[derive(Default)]
struct Totals {
    good: u64,
    failed: u64,
    moves: u64,
    score: u128,
    max_score: Option<u64>,
    /// The games whose largest tile is at least 2, 4, 8 and so on.
    reached: Vec<u64>,
}

#[derive(Serialize)]
struct Record {
    games: u64,
    failed: u64,
    moves: u64,
    mean_score: Option<f64>,
    max_score: Option<u64>,
    reached: Object<u64, u64>,
}

pub(crate) fn run(args: &Args, threads: Option<NonZeroUsize>, console: &mut Console) {
    let rules = if args.lenient { Rules::Lenient } else { Rules::Strict };
    let mut totals = Totals::default();
    let digest = |report: &Report<'_>, totals: &mut Totals, page: &mut Page| match &report.event {
        Event::Finished(outcome) => totals.add(outcome),
        Event::Failed(error) => {
            totals.failed += 1;
            inputs::reject_strictly(report, error, "--lenient accepts this step", page);
        }
        _ => {}
    };
    args.inputs
        .run(&args.inputs.replayer(threads).rules(rules), console, digest, |more, _| totals.merge(more));
    if args.json { json::print(console, &totals.record()) } else { print_table(&totals.record(), console) }
}

impl Totals {
    fn add(&mut self, outcome: &Outcome) {
        self.good += 1;
        self.moves += outcome.moves;
        self.score += u128::from(outcome.score);
        self.max_score = self.max_score.max(Some(outcome.score));
        let tiles = outcome.board.max_tile().checked_ilog2().unwrap_or(0) as usize;
        self.reached.resize(self.reached.len().max(tiles), 0);
        self.reached[..tiles].iter_mut().for_each(|games| *games += 1);
    }

    fn merge(&mut self, other: Self) {
        self.good += other.good;
        self.failed += other.failed;
        self.moves += other.moves;
        self.score += other.score;
        self.max_score = self.max_score.max(other.max_score);
        self.reached.resize(self.reached.len().max(other.reached.len()), 0);
        self.reached.iter_mut().zip(other.reached).for_each(|(games, more)| *games += more);
    }

    fn record(&self) -> Record {
        Record {
            games: self.good + self.failed,
            failed: self.failed,
            moves: self.moves,
            mean_score: (self.good > 0).then(|| self.score as f64 / self.good as f64),
            max_score: self.max_score,
            reached: Object(
                self.reached.iter().zip(1..).map(|(&games, exponent)| (1 << exponent, games)).collect(),
            ),
        }
    }
}

fn print_table(record: &Record, console: &mut Console) {
    for (label, count) in [("games", record.games), ("failed", record.failed), ("moves", record.moves)] {
        writeln!(console, "{label:<10} {:>15}", Thousands(count));
    }
    let (Some(mean), Some(best)) = (record.mean_score, record.max_score) else { return };
    let tenths = (10.0 * mean).round() as u64;
    writeln!(console, "mean score {:>13}.{}", Thousands(tenths / 10), tenths % 10);
    writeln!(console, "best score {:>15}\n\n{:>10} {:>15} {:>7}", Thousands(best), "tile", "games", "share");
    let good = record.games - record.failed;
    // Of the tiles that every game reached, only the largest says anything.
    let first = record.reached.0.iter().rposition(|&(_, games)| games == good).unwrap_or(0);
    for &(tile, games) in &record.reached.0[first..] {
        let (share, bar) = (per_mille(games, good), "█".repeat((games * BAR_WIDTH).div_ceil(good) as usize));
        writeln!(console, "{tile:>10} {:>15} {:>4}.{}%  {bar}", Thousands(games), share / 10, share % 10);
    }
}
