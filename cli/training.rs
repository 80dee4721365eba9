//! What `train` shares with the `Trainer` of the Python package: setting up, reporting and saving.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, BufWriter, Write},
    num::NonZeroUsize,
    path::Path,
    time::Instant,
};

use flate2::{Compression, bufread::GzDecoder, write::GzEncoder};
use indicatif::{BinaryBytes, HumanCount};
use serde::Serialize;
use sysinfo::{MemoryRefreshKind, Pid, ProcessRefreshKind, ProcessesToUpdate, RefreshKind, System};
use tilt2048_player::{FileError, Network, Pattern, Recipe, Scores, Trainer};
use tilt2048_review::stats::Estimate;

use crate::output::save::save_whole;

/// The name that stands for the built-in network in place of a weight file.
pub(crate) const BUILT_IN: &str = "built-in";

/// A caller can be interrupted after each round of so many moves for each thread.
const ROUND_MOVES: u64 = 200_000;

/// The tiles whose shares a [`Progress`] gives.
pub(crate) const LARGE_TILES: [u64; 5] = [2048, 4096, 8192, 16384, 32768];

/// The network in a weight file, or a copy of the built-in one.
///
/// # Errors
///
/// As for [`Network::open`], or for [`Network::open_with_twins`] if it `allows_twins`.
pub fn open_network(path: &Path, allows_twins: bool) -> Result<Network, FileError> {
    match allows_twins {
        _ if path.as_os_str() == BUILT_IN => Network::unpack_built_in(),
        true => Network::open_with_twins(path),
        false => Network::open(path),
    }
}

/// The network that training starts from.
pub enum Start {
    /// An untrained one with these patterns, which gives every board this value.
    Untrained(Vec<Pattern>, f32),
    /// One that has been read.
    Network(Network),
}

/// A trainer that works on rayon's current pool, and tallies its games.
pub struct Training {
    /// The trainer itself.
    pub trainer: Trainer,
    moves: u64,
    /// The moves, games and seconds since the last report.
    unreported: (u64, Scores, f64),
}

/// How training has gone since the report before. Only games from an opening count.
#[derive(Serialize)]
pub struct Progress {
    /// All the moves so far.
    pub(crate) moves: u64,
    pub(crate) games: u64,
    pub(crate) mean_score: Option<f64>,
    pub(crate) moves_per_second: u64,
    pub(crate) mean_score_low: Option<f64>,
    pub(crate) mean_score_high: Option<f64>,
    /// The share of the games that reached each of [`LARGE_TILES`].
    pub(crate) reach_rate: BTreeMap<u64, Option<f64>>,
}

impl Training {
    /// `will_pack` reserves the memory for the copy that packing takes.
    ///
    /// # Errors
    ///
    /// If the memory does not suffice.
    pub fn new(start: Start, recipe: Recipe, seed: u64, will_pack: bool) -> io::Result<Self> {
        let (patterns, is_read) = match &start {
            Start::Untrained(patterns, _) => (patterns.clone(), false),
            Start::Network(network) => (network.patterns(), true),
        };
        let weights = patterns.iter().map(|pattern| size_of::<f32>() as u64 * pattern.weights()).sum::<u64>();
        let needed = recipe.memory(&patterns) + weights * u64::from(will_pack);
        let available = available_memory().saturating_add(weights * u64::from(is_read));
        if needed > available {
            let [needed, available] = [needed, available].map(BinaryBytes);
            let message = format!("this network needs {needed} to train, and {available} is free");
            return Err(io::Error::new(io::ErrorKind::OutOfMemory, message));
        }
        let network = match start {
            Start::Untrained(patterns, value) => Network::new(&patterns, value)?,
            Start::Network(network) => network,
        };
        let learners = NonZeroUsize::new(rayon::current_num_threads()).unwrap_or(NonZeroUsize::MIN);
        Ok(Self {
            trainer: Trainer::new(network, recipe, seed, learners)?,
            moves: 0,
            unreported: Default::default(),
        })
    }

    /// All the moves so far.
    pub fn moves(&self) -> u64 {
        self.moves
    }

    /// The most moves of a [`round`](Self::round).
    pub(crate) fn round_moves() -> u64 {
        ROUND_MOVES * rayon::current_num_threads() as u64
    }

    /// Trains for a fraction of a second, but not past so many moves in all.
    ///
    /// # Errors
    ///
    /// As for [`network`](Self::network).
    pub fn round(&mut self, last_move: u64) -> io::Result<()> {
        let moves = Self::round_moves().min(last_move.saturating_sub(self.moves));
        let started = Instant::now();
        let (more_moves, scores, seconds) = &mut self.unreported;
        *scores = scores.and(self.trainer.train(moves));
        *seconds += started.elapsed().as_secs_f64();
        *more_moves += moves;
        self.moves += moves;
        self.network().map(drop)
    }

    /// The network as it is now.
    ///
    /// # Errors
    ///
    /// If its weights have diverged.
    pub fn network(&self) -> io::Result<&Network> {
        if !self.trainer.has_diverged() {
            return Ok(self.trainer.network());
        }
        Err(io::Error::other(format!(
            "the weights diverged within {} moves, so they are not saved, and any earlier save stands; lower the rate",
            HumanCount(self.moves)
        )))
    }

    /// Starts the next report's tally.
    pub fn report(&mut self) -> Progress {
        let (moves, scores, seconds) = std::mem::take(&mut self.unreported);
        let games = scores.games as f64;
        let interval = scores.mean().zip(scores.variance());
        let interval =
            interval.map(|(mean, variance)| Estimate::student(mean, variance / games, games - 1.0));
        let share = |tile| (tile, (games > 0.0).then(|| scores.reached(tile) as f64 / games));
        Progress {
            moves: self.moves,
            games: scores.games,
            mean_score: scores.mean(),
            moves_per_second: (moves as f64 / seconds) as u64,
            mean_score_low: interval.map(|interval| interval.low),
            mean_score_high: interval.map(|interval| interval.high),
            reach_rate: LARGE_TILES.map(share).into(),
        }
    }

    /// Replaces a file with the network, whole or not at all.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, or the weights have diverged.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        let network = self.network()?;
        save_whole(path, &|file| {
            if is_compressed(path) {
                let mut gzip = GzEncoder::new(file, Compression::fast());
                network.write(&mut gzip).and_then(|()| gzip.try_finish())
            } else {
                let mut file = BufWriter::new(file);
                network.write(&mut file).and_then(|()| file.flush())
            }
        })
    }

    /// Rounds the weights until they take at most so many bytes, and returns the work that saves them at this path.
    ///
    /// # Errors
    ///
    /// If they cannot be made so small, or have diverged.
    pub fn pack(&self, path: &Path, max_bytes: u64) -> io::Result<impl FnOnce() -> io::Result<()>> {
        self.network()?;
        let pack = if has_extension(path, DENSE) { Trainer::pack_densely } else { Trainer::pack };
        let gzip = pack(&self.trainer, max_bytes)?;
        let write = move |file: &mut File| match is_compressed(path) {
            true => file.write_all(&gzip),
            false => io::copy(&mut GzDecoder::new(&gzip[..]), file).map(drop),
        };
        Ok(move || save_whole(path, &write))
    }
}

/// The extension that asks for the dense format.
const DENSE: &str = "dense";

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

pub(crate) fn is_compressed(path: &Path) -> bool {
    has_extension(path, "gz") || has_extension(path, DENSE)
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
