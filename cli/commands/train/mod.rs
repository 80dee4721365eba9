//! `train`: a network from self-play.

mod output;

use std::{
    io,
    num::NonZeroUsize,
    path::PathBuf,
    time::{Duration, Instant},
};

use indicatif::{BinaryBytes, HumanCount};
use same_file::is_same_file;
use sysinfo::{MemoryRefreshKind, Pid, ProcessRefreshKind, ProcessesToUpdate, RefreshKind, System};
use tilt2048_player::{Network, Pattern, Recipe, Scores, Trainer};

use self::output::Output;
use super::playing::Weights;
use crate::output::{
    console::Console,
    page::escaped,
    record::{Form, FormFlags},
    signals::{defer_interrupts, watch_interrupts},
};

/// Interrupts are answered after each round of so many moves for each thread.
const ROUND_MOVES: u64 = 200_000;

/// The mean score and the speed are reported so many times.
const REPORTS: u64 = 50;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  $ tilt2048 train --moves 100M --output mine.w\n  $ tilt2048 play --weights mine.w"
)]
pub(crate) struct Args {
    /// Save the network to FILE, in gzip if its name ends in .gz
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Replace a file at --output; without this, only the one in --weights is replaced, and never by --pack
    #[arg(long)]
    force: bool,
    /// 4x5, 6x5, 4x6, 8x6, or patterns of cells in hex with commas between them, such as 0123,4567
    #[arg(long, value_name = "NAME", default_value = "4x5", value_parser = Pattern::list, conflicts_with = "weights")]
    network: ::std::vec::Vec<Pattern>,
    /// Learn from N moves, such as 500M or 2G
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
    /// Never start a finished game again from its middle
    #[arg(long, help_heading = "Recipe")]
    no_restarts: bool,
    /// At the end, round the weights so that the file, in gzip, has at most SIZE bytes, such as 4M
    #[arg(long, value_name = "SIZE", value_parser = count)]
    pack: Option<u64>,
    /// Save after every so many seconds, as well as at the end and on Ctrl-C
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    save_every: u64,
    #[command(flatten)]
    form: FormFlags,
}

fn count(text: &str) -> Result<u64, &'static str> {
    // `2B` would be read as two bytes.
    let count = parse_size::parse_size(text).ok().filter(|&count| count > 0 && !text.ends_with(['b', 'B']));
    count.ok_or("expected a number above 0, such as 20000, 500M or 2G")
}

fn share(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("expected a number from 0 to 1")
}

/// How training has gone since the report before.
struct Report {
    moves: u64,
    games: u64,
    mean_score: Option<f64>,
    moves_per_second: u64,
}

pub(crate) fn run(args: &Args, console: &mut Console) {
    let mut output = match args.output() {
        Ok(output) => output,
        Err(error) => return console.fail(escaped(&args.output.to_string_lossy()), error),
    };
    let Ok(start) = args.weights.open(console) else { return };
    let mut trainer = match args.trainer(start) {
        Ok(trainer) => trainer,
        Err(error) => return console.fail("tilt2048", error),
    };
    let form = args.form.start(&["moves games mean_score moves_per_second"], console);
    let trained = watch_interrupts(|is_interrupted| {
        let result = args.train(&mut trainer, &mut output, is_interrupted, form.as_ref(), console);
        if let Err(error) = &result {
            console.fail(output.name(), error);
        } else if is_interrupted() || console.is_broken() {
            let form = if args.pack.is_some() { ", not packed" } else { "" };
            console.remark(format_args!("saved {}{form}; `--weights` goes on from it", output.name()));
        }
        console.finish();
        result.is_ok()
    });
    let Some(max_bytes) = args.pack.filter(|_| trained) else { return };
    console.spin(|| "packing".into());
    let save = |gzip: Vec<u8>| defer_interrupts(|| output.save_packed(&gzip, console));
    if let Err(error) = trainer.pack(max_bytes).and_then(save) {
        console.fail(output.name(), format_args!("{error}, so it is saved unpacked"));
    }
}

impl Args {
    fn output(&self) -> io::Result<Output> {
        let is_source =
            self.weights.file.as_ref().is_some_and(|file| is_same_file(file, &self.output).unwrap_or(false));
        if is_source && self.pack.is_some() && !self.force {
            return Err(io::Error::other(
                "--pack would round the only copy of this network; name another file, or give --force",
            ));
        }
        Output::new(&self.output, self.force || is_source)
    }

    fn trainer(&self, start: Option<Network>) -> io::Result<Trainer> {
        let mut recipe = Recipe::default();
        recipe.has_coherence = !self.no_coherence;
        recipe.rate = self.rate.unwrap_or(if self.no_coherence { Recipe::PLAIN_RATE } else { recipe.rate });
        recipe.lambda = self.lambda;
        recipe.restarts = !self.no_restarts;
        let patterns = start.as_ref().map_or_else(|| self.network.clone(), Network::patterns);
        if !self.weights.shared_symmetries {
            Pattern::check_twins(&patterns).map_err(io::Error::other)?;
        }
        // A network that has been read has its memory already, and packing takes a copy.
        let weights = patterns.iter().map(|pattern| size_of::<f32>() as u64 * pattern.weights()).sum::<u64>();
        let needed = recipe.memory(&patterns) + weights * u64::from(self.pack.is_some());
        let available = available_memory().saturating_add(weights * u64::from(start.is_some()));
        if needed > available {
            let [needed, available] = [needed, available].map(BinaryBytes);
            return Err(io::Error::other(format!(
                "this network needs {needed} to train, and {available} is free"
            )));
        }
        let network = start.map_or_else(|| Network::new(&patterns, self.first_value as f32), Ok)?;
        let learners = NonZeroUsize::new(rayon::current_num_threads()).unwrap_or(NonZeroUsize::MIN);
        Trainer::new(network, recipe, self.seed, learners)
    }

    fn train(
        &self,
        trainer: &mut Trainer,
        output: &mut Output,
        is_interrupted: &dyn Fn() -> bool,
        form: Option<&Form>,
        console: &mut Console,
    ) -> io::Result<()> {
        let round = ROUND_MOVES * rayon::current_num_threads() as u64;
        let mut saved = Instant::now();
        let mut done = 0;
        while done < self.moves && !is_interrupted() && !console.is_broken() {
            let first = done;
            let end = self.moves.min(first.saturating_add(round.max(self.moves.div_ceil(REPORTS))));
            let mut scores = Scores::default();
            let mut time = Duration::ZERO;
            while done < end && !is_interrupted() {
                if saved.elapsed().as_secs() >= self.save_every {
                    output.save(trainer.network(), console)?;
                    saved = Instant::now();
                }
                let moves = round.min(end - done);
                let started = Instant::now();
                scores = scores.and(trainer.train(moves));
                time += started.elapsed();
                done += moves;
                if trainer.has_diverged() {
                    return Err(io::Error::other(format!(
                        "the weights diverged within {} moves, so they are not saved, and any earlier save stands; \
                         lower --rate",
                        HumanCount(done)
                    )));
                }
                if let Some(bar) = console.bar(|| (Some(self.moves), "{wide_bar} {percent}%, {eta} left")) {
                    bar.set_position(done);
                }
            }
            let moves_per_second = ((done - first) as f64 / time.as_secs_f64()) as u64;
            Report { moves: done, games: scores.games, mean_score: scores.mean(), moves_per_second }
                .print(form, console);
        }
        output.save(trainer.network(), console)
    }
}

impl Report {
    fn print(&self, form: Option<&Form>, console: &mut Console) {
        if let Some(form) = form {
            form.print(console, |record| {
                record
                    .field("moves", self.moves)
                    .field("games", self.games)
                    .field("mean_score", self.mean_score);
                record.field("moves_per_second", self.moves_per_second);
            });
        } else {
            let mean = self.mean_score.map_or("-".into(), |mean| HumanCount(mean as u64).to_string());
            let [moves, games, speed] = [self.moves, self.games, self.moves_per_second].map(HumanCount);
            let noun = if self.games == 1 { "game" } else { "games" };
            writeln!(console, "{moves} moves: mean score {mean} in {games} {noun}, {speed} moves a second");
        }
        console.try_flush();
    }
}

/// The bytes that this process may still take, within any limit of its own control group, such as Slurm, systemd or a
/// container sets.
fn available_memory() -> u64 {
    let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let Ok(mut system) = System::new_with_specifics(memory) else { return u64::MAX };
    let pid = Pid::from_u32(std::process::id());
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
    // The group's free memory would leave out its cache of files, which the system gives back on demand.
    let limits = system.process(pid).and_then(|process| process.cgroup_limits());
    let limit = limits.map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    Some(system.available_memory()).filter(|&bytes| bytes > 0).unwrap_or(u64::MAX).min(limit)
}
