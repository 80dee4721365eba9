//! `train`: a network from self-play.

mod output;

use std::{
    io,
    path::{Path, PathBuf},
    time::Instant,
};

use indicatif::HumanCount;
use same_file::is_same_file;
use tilt2048_player::{Pattern, Recipe};

use self::output::{Output, checkpoint};
use super::playing::Weights;
use crate::{
    output::{
        console::Console,
        numbers::Counted,
        page::escaped,
        record::{Form, FormFlags},
        signals::watch_interrupts,
    },
    training::{LARGE_TILES, Progress, Start, Training},
};

/// More files than this are taken for a slip in a number.
const MAX_CHECKPOINTS: u64 = 10_000;

/// The mean score and the speed are reported so many times.
const REPORTS: u64 = 50;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  $ tilt2048 train --moves 100M --output mine.w\n  $ tilt2048 play --weights mine.w"
)]
pub(crate) struct Args {
    /// Save the network to FILE, in gzip if its name ends in .gz. With --pack, a name in .dense gives a denser format
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Replace a file at --output; without this, only the one in --weights is replaced, and never by --pack
    #[arg(long)]
    force: bool,
    /// Names such as 4x5, 4x6 or 8x6patt, or patterns of cells in hex such as 0123, with commas between them
    #[arg(long, value_name = "NAME", default_value = "4x5", value_parser = Pattern::list, conflicts_with = "weights")]
    network: ::std::vec::Vec<Pattern>,
    /// Learn from N moves, such as 500M or 2G; 0 only writes the network
    #[arg(long, value_name = "N", default_value = "500M", value_parser = count)]
    moves: u64,
    /// On one thread, the same seed gives the same file
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    weights: Weights,
    /// The share of an error that one update removes [default: 1, or 0.1 with --no-coherence]
    #[arg(long, value_parser = share, help_heading = "Recipe")]
    rate: Option<f32>,
    /// How much a board's target rests on later moves and not on the next board's value
    #[arg(long, default_value_t = Recipe::default().lambda, value_parser = share, help_heading = "Recipe")]
    lambda: f32,
    /// The value that an untrained network gives every board
    #[arg(
        long,
        value_name = "POINTS",
        default_value_t = 0,
        conflicts_with = "weights",
        help_heading = "Recipe"
    )]
    first_value: u32,
    /// Keep every weight at one rate; this needs a third of the memory
    #[arg(long, help_heading = "Recipe")]
    no_coherence: bool,
    /// Start every game from an opening, and never from a late board of an earlier game
    #[arg(long, help_heading = "Recipe")]
    no_restarts: bool,
    /// At the end, round the weights so that the file, in gzip, has at most SIZE bytes, such as 4M
    #[arg(long, value_name = "SIZE", value_parser = positive)]
    pack: Option<u64>,
    /// Save after every so many seconds, as well as at the end and on Ctrl-C; not with --checkpoint-every
    #[arg(long, value_name = "SECONDS", default_value_t = 300, conflicts_with = "checkpoint_every")]
    save_every: u64,
    /// Keep a file after every so many moves, with the moves so far in place of {} in --output
    #[arg(long, value_name = "MOVES", value_parser = positive)]
    checkpoint_every: Option<u64>,
    #[command(flatten)]
    form: FormFlags,
}

fn count(text: &str) -> Result<u64, &'static str> {
    // `2B` would be read as two bytes.
    let count = parse_size::parse_size(text).ok().filter(|_| !text.ends_with(['b', 'B']));
    count.ok_or("expected a number such as 20000, 500M or 2G")
}

fn positive(text: &str) -> Result<u64, &'static str> {
    count(text).ok().filter(|&count| count > 0).ok_or("expected a number above 0, such as 20000, 500M or 2G")
}

fn share(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("expected a number from 0 to 1")
}

pub(crate) fn run(args: &Args, console: &mut Console) {
    let Some(mut outputs) = args.outputs(console) else { return };
    let Some(mut training) = args.training(console) else { return };
    let rates = String::from_iter(LARGE_TILES.map(|tile| format!("reach_rate.{tile} ")));
    let columns = ["moves games mean_score moves_per_second mean_score_low mean_score_high", &rates];
    let form = args.form.start(&columns, console);
    let is_trained = watch_interrupts(|is_interrupted| {
        let mut run = Run { args, training: &mut training, is_interrupted, form: form.as_ref(), console };
        let is_trained = outputs.iter_mut().all(|(last_move, output)| run.train_to(*last_move, output));
        console.finish();
        is_trained
    });
    if let (true, Some(max_bytes), Some((_, output))) = (is_trained, args.pack, outputs.last()) {
        console.spin(|| "packing".into());
        if let Err(error) = output.pack(&training, max_bytes, console) {
            console.fail(output.name(), format_args!("{error}, so it is saved unpacked"));
        }
    }
}

impl Args {
    /// Each file to write, after the moves at which it is due. `None` means that a failure has been reported.
    fn outputs(&self, console: &mut Console) -> Option<Vec<(u64, Output)>> {
        let mut paths = vec![(self.moves, self.output.clone())];
        if let Some(every) = self.checkpoint_every {
            let count = self.moves.div_ceil(every).max(1);
            if !self.output.file_name().is_some_and(|name| name.to_string_lossy().contains("{}")) {
                console.fail(
                    "tilt2048",
                    "--checkpoint-every needs {} in the file name of --output, as in net-{}.w",
                );
                return None;
            } else if count > MAX_CHECKPOINTS {
                let [count, most] = [count, MAX_CHECKPOINTS].map(HumanCount);
                console.fail(
                    "tilt2048",
                    format_args!("--checkpoint-every would make {count} files; the most is {most}"),
                );
                return None;
            }
            let due = (1..=count).map(|number| self.moves.min(number.saturating_mul(every)));
            paths = due.map(|moves| (moves, checkpoint(&self.output, moves))).collect();
        }
        let open = |(moves, path): (u64, PathBuf)| match self.output(&path) {
            Ok(output) => Some((moves, output)),
            Err(error) => {
                console.fail(escaped(&path.to_string_lossy()), error);
                None
            }
        };
        paths.into_iter().map(open).collect()
    }

    fn output(&self, path: &Path) -> io::Result<Output> {
        // A checkpoint stands for its own count of moves, so a new series never replaces one unasked.
        let is_source = self.checkpoint_every.is_none()
            && self.weights.path().is_some_and(|file| is_same_file(file, path).unwrap_or(false));
        if is_source && self.pack.is_some() && !self.force {
            return Err(io::Error::other(
                "--pack would round the only copy of this network; name another file, or give --force",
            ));
        }
        Output::new(path, self.force || is_source)
    }

    /// `None` means that a failure has been reported.
    fn training(&self, console: &mut Console) -> Option<Training> {
        let mut recipe = if self.no_coherence { Recipe::without_coherence() } else { Recipe::default() };
        recipe.rate = self.rate.unwrap_or(recipe.rate);
        recipe.lambda = self.lambda;
        recipe.restarts = !self.no_restarts;
        let start = match self.weights.open(console).ok()? {
            Some(network) => Start::Network(network),
            None => Start::Untrained(self.network.clone(), self.first_value as f32),
        };
        if !self.weights.shared_symmetries {
            Pattern::check_twins(&self.network).map_err(|twins| console.fail("tilt2048", twins)).ok()?;
        }
        Training::new(start, recipe, self.seed, self.pack.is_some())
            .map_err(|error| console.fail("tilt2048", error))
            .ok()
    }
}

struct Run<'a> {
    args: &'a Args,
    training: &'a mut Training,
    is_interrupted: &'a dyn Fn() -> bool,
    form: Option<&'a Form>,
    console: &'a mut Console,
}

impl Run<'_> {
    /// Trains up to so many moves in all, and saves. Returns whether to go on.
    fn train_to(&mut self, last_move: u64, output: &mut Output) -> bool {
        let mut result = self.train(last_move, output);
        if result.is_ok() && self.training.moves() < last_move && self.args.checkpoint_every.is_some() {
            // The file of a run that is cut short is named for the moves that it has had.
            let path = checkpoint(&self.args.output, self.training.moves());
            *output = Output::beside_any(path);
        }
        result = result.and_then(|()| output.save(self.training, self.console));
        if let Err(error) = &result {
            self.console.fail(output.name(), error);
        } else if self.is_stopped() {
            let form = if self.args.pack.is_some() { ", not packed" } else { "" };
            self.console.remark(format_args!("saved {}{form}; `--weights` goes on from it", output.name()));
        }
        result.is_ok() && !self.is_stopped()
    }

    fn is_stopped(&self) -> bool {
        (self.is_interrupted)() || self.console.is_broken()
    }

    fn train(&mut self, last_move: u64, output: &mut Output) -> io::Result<()> {
        let stretch = Training::round_moves().max(self.args.moves.div_ceil(REPORTS));
        let mut saved = Instant::now();
        while self.training.moves() < last_move && !self.is_stopped() {
            let end = last_move.min((self.training.moves() / stretch + 1).saturating_mul(stretch));
            while self.training.moves() < end && !(self.is_interrupted)() {
                if self.args.checkpoint_every.is_none() && saved.elapsed().as_secs() >= self.args.save_every {
                    output.save(self.training, self.console)?;
                    saved = Instant::now();
                }
                self.training.round(end)?;
                if let Some(bar) =
                    self.console.bar(|| (Some(self.args.moves), "{wide_bar} {percent}%, {eta} left"))
                {
                    bar.set_position(self.training.moves());
                }
            }
            print(&self.training.report(), self.form, self.console);
        }
        Ok(())
    }
}

fn print(progress: &Progress, form: Option<&Form>, console: &mut Console) {
    if let Some(form) = form {
        form.print(console, |record| record.fields_of(progress));
    } else {
        let whole = |score: f64| HumanCount(score as u64).to_string();
        let mean = progress.mean_score.map_or("-".into(), whole);
        write!(console, "{:#}: mean score {mean}", Counted(progress.moves, "move"));
        if let Some((low, high)) = progress.mean_score_low.zip(progress.mean_score_high) {
            write!(console, " ({} to {})", whole(low), whole(high));
        }
        write!(console, " in {:#}", Counted(progress.games, "game"));
        let reached = progress
            .reach_rate
            .iter()
            .filter_map(|(tile, &rate)| Some((tile, rate.filter(|&rate| rate > 0.0)?)));
        for (tile, rate) in reached.rev().take(2) {
            write!(console, ", {tile} in {:.1}%", 100.0 * rate);
        }
        writeln!(console, ", {} moves a second", HumanCount(progress.moves_per_second));
    }
    console.try_flush();
}
