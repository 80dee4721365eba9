//! The games that the benchmarks share, and the way each is timed.

use std::{fmt::Debug, hint::black_box};

use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput, measurement::WallTime};
use once_cell::sync::Lazy;
use rayon::prelude::*;
use tilt2048_engine::{Backend, Format, Game, Generator, Outcome, Rules};

const SEED: u64 = 2048;
const SHORT_GAME_MOVES: usize = 150;

/// Live games: random steps would soon kill a board, and a dead board measures nothing.
pub(crate) struct Workload {
    pub(crate) games: Vec<Game>,
    /// From the plain board.
    pub(crate) outcomes: Vec<Outcome>,
}

/// About a million moves.
pub(crate) static GAMES: Lazy<Workload> = Lazy::new(|| {
    Workload::new((0..512).into_par_iter().map(|index| Generator::new(SEED).game(index)).collect())
});

/// The starts of those games, of 100 to 200 moves.
pub(crate) static SHORT_GAMES: Lazy<Workload> = Lazy::new(|| {
    let shorten = |(game, index): (&Game, usize)| {
        Game::new(*game.start(), game.steps().take(SHORT_GAME_MOVES - 50 + index * 37 % 101)).unwrap()
    };
    Workload::new(GAMES.games.iter().zip(0..).map(shorten).collect())
});

/// A long game that stays within four bits a tile, as `tfe` must.
pub(crate) static LONG_GAME: Lazy<Workload> =
    Lazy::new(|| Workload::new(vec![Generator::new(SEED).reach(32768).unwrap()]));

impl Workload {
    fn new(games: Vec<Game>) -> Self {
        let outcomes =
            Game::replay_all(&games, Rules::Strict, Backend::PLAIN).into_iter().map(Result::unwrap).collect();
        Self { games, outcomes }
    }

    pub(crate) fn moves(&self) -> u64 {
        self.outcomes.iter().map(|outcome| outcome.moves).sum()
    }

    pub(crate) fn score(&self) -> u64 {
        self.outcomes.iter().map(|outcome| outcome.score).sum()
    }

    pub(crate) fn text(&self, format: Format) -> String {
        self.games.iter().map(|game| game.to_text(format).unwrap()).collect()
    }
}

pub(crate) struct Group<'a>(BenchmarkGroup<'a, WallTime>);

impl<'a> Group<'a> {
    pub(crate) fn new(criterion: &'a mut Criterion, name: &str, throughput: Throughput) -> Self {
        let mut group = criterion.benchmark_group(name);
        group.throughput(throughput).sampling_mode(SamplingMode::Flat);
        Self(group)
    }

    /// Times `work`, after checking once what it returns.
    pub(crate) fn check<T: PartialEq + Debug>(
        &mut self,
        name: &str,
        expected: T,
        mut work: impl FnMut() -> T,
    ) {
        let mut expected = Some(expected);
        self.0.bench_function(name, |bencher| {
            if let Some(expected) = expected.take() {
                assert_eq!(work(), expected, "{name}");
            }
            bencher.iter(|| black_box(work()));
        });
    }
}
