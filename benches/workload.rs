//! The games that the benchmarks share, and the way each is timed.

use std::{fmt::Debug, hint::black_box};

use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput, measurement::WallTime};
use once_cell::sync::Lazy;
use rayon::prelude::*;
use tilt2048_engine::{Backend, Cell, Direction, Format, Game, Generator, Grid, Outcome, Rules, Spawn, Step};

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
    let shorten = |(game, index): (&Game, usize)| game.prefix(SHORT_GAME_MOVES - 50 + index * 37 % 101);
    Workload::new(GAMES.games.iter().zip(0..).map(shorten).collect())
});

/// A long game that stays within four bits a tile, as `tfe` must.
pub(crate) static LONG_GAME: Lazy<Workload> =
    Lazy::new(|| Workload::new(vec![Generator::new(SEED).reach(32768).unwrap()]));

/// Numbers that look random enough.
pub(crate) fn numbers(seed: u64) -> impl Iterator<Item = usize> {
    let next = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(SEED + 1));
    std::iter::successors(next(&!seed), next).skip(2).map(|state| (state >> 33) as usize)
}

/// A legal game of up to 1,000 moves on any board, by a player that likes the top left corner.
pub(crate) fn play_on(start: Grid, seed: u64) -> Game {
    let mut board = start;
    let steps = numbers(seed).take(1000).map_while(|number| {
        let before = board;
        let mut ways = [Direction::Left, Direction::Up, Direction::Right, Direction::Down];
        ways.swap(0, number % 2);
        let direction = ways.into_iter().find(|&way| (board.slide(way), board).1 != before)?;
        let free: Vec<usize> =
            (1..).zip(board.values()).filter(|cell| cell.1 == 0).map(|cell| cell.0).collect();
        let cell = Cell::from_number(free[number / 32 % free.len()])?;
        let spawn = Spawn::ALL[usize::from((number >> 16).is_multiple_of(10))];
        board.spawn(cell, spawn).then_some(Step { direction, cell, spawn })
    });
    Game::new(start, steps).unwrap()
}

/// Such games from an opening on a board of this size.
pub(crate) fn games_on(rows: usize, cols: usize) -> Vec<Game> {
    let values: Vec<u64> = (0..rows * cols).map(|cell| if cell < 2 { 2 } else { 0 }).collect();
    let start = Grid::from_values(rows, cols, &values).unwrap();
    (0..500).map(|seed| play_on(start, seed)).collect()
}

impl Workload {
    pub(crate) fn new(games: Vec<Game>) -> Self {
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
