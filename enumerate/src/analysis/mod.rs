//! Exact values of moves: by perfect play on small boards, and by the chance of survival on larger ones.

mod error;
mod game;
mod search_board;
mod solver;
mod survival;
mod watch;

use std::{collections::BTreeMap, ops::ControlFlow};

use tilt2048_engine::{Game, Grid, Rules};

pub use self::{
    error::AnalysisError,
    game::{Analysis, Measure, Position},
    watch::Progress,
};
use self::{game::Values, solver::Solver, watch::Watch};
use crate::States;

/// Perfect play is worked out on boards of up to so many cells.
const MAX_SOLVED_CELLS: usize = 9;
const MAX_SIDE: usize = 4;

/// Says exactly how good each move of a game was, with fair spawns. It runs on the current rayon pool, and no result
/// depends on its size.
///
/// ```
/// use tilt2048_engine::{Direction, Game, Grid};
/// use tilt2048_enumerate::Analyser;
///
/// assert!((Analyser::new().solve(2, 2)? - 66.964149).abs() < 1e-6);
///
/// let game = Game::new(Grid::from_values(2, 2, &[16, 8, 0, 4])?, [])?;
/// let analysis = Analyser::new().analyse(&[game]).remove(0)?;
/// assert_eq!(analysis.positions().next().unwrap().best(), Some(Direction::Left));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Analyser {
    /// The chosen measure. `None` means the score on small boards, and survival on the others.
    measure: Option<Measure>,
    max_memory: u64,
}

impl Default for Analyser {
    fn default() -> Self {
        Self { measure: None, max_memory: States::DEFAULT_MAX_MEMORY }
    }
}

impl Analyser {
    /// The spawns that a search for survival looks ahead, unless told otherwise.
    pub const DEFAULT_DEPTH: u32 = 6;
    /// The greatest depth allowed. Each further spawn makes a search take several times as long.
    pub const MAX_DEPTH: u32 = 12;

    /// Measures the score on boards of up to nine cells, and survival on larger ones.
    pub fn new() -> Self {
        Self::default()
    }

    /// On boards of up to nine cells, measures the chance of making this tile. It replaces a depth.
    ///
    /// # Errors
    ///
    /// Unless the tile is a power of two from 8 to 32768.
    pub fn goal(self, tile: u64) -> Result<Self, AnalysisError> {
        let measure = States::new().below(tile).map(|_| Measure::Tile { goal: tile });
        Ok(Self { measure: Some(measure.map_err(|_| AnalysisError::BadGoal)?), ..self })
    }

    /// On every board, measures the chance of surviving so many spawns. It replaces a goal.
    ///
    /// # Errors
    ///
    /// Unless the depth is from 1 to [`MAX_DEPTH`](Self::MAX_DEPTH).
    pub fn depth(self, depth: u32) -> Result<Self, AnalysisError> {
        let 1..=Self::MAX_DEPTH = depth else { return Err(AnalysisError::BadDepth) };
        Ok(Self { measure: Some(Measure::Survival { depth }), ..self })
    }

    /// Keeps the tables of perfect play within this many bytes.
    pub fn max_memory(self, bytes: u64) -> Self {
        Self { max_memory: bytes, ..self }
    }

    /// What it measures on a board of this size.
    ///
    /// # Errors
    ///
    /// If a side is not from 1 to 4.
    pub fn measure(&self, rows: usize, cols: usize) -> Result<Measure, AnalysisError> {
        let (1..=MAX_SIDE, 1..=MAX_SIDE) = (rows, cols) else {
            return Err(AnalysisError::BadSize { rows, cols });
        };
        Ok(match self.measure {
            Some(survival @ Measure::Survival { .. }) => survival,
            _ if rows * cols > MAX_SOLVED_CELLS => Measure::Survival { depth: Self::DEFAULT_DEPTH },
            measure => measure.unwrap_or(Measure::Score),
        })
    }

    /// The value of a fair opening under perfect play: the mean score, or the chance of making the goal.
    ///
    /// # Errors
    ///
    /// If the board has more than nine cells or a side that is not from 2 to 4, or the memory does not suffice.
    pub fn solve(&self, rows: usize, cols: usize) -> Result<f64, AnalysisError> {
        self.solve_watched(rows, cols, |_| ControlFlow::Continue(()))
    }

    /// Like [`solve`](Self::solve), with a `watch` function that any thread calls many times a second, and that
    /// can stop the work.
    ///
    /// # Errors
    ///
    /// As [`solve`](Self::solve), and if it is stopped.
    pub fn solve_watched(
        &self,
        rows: usize,
        cols: usize,
        watch: impl Fn(Progress) -> ControlFlow<()> + Sync,
    ) -> Result<f64, AnalysisError> {
        if States::new().size(rows, cols).is_err() || rows * cols > MAX_SOLVED_CELLS {
            return Err(AnalysisError::TooLargeToSolve { rows, cols });
        }
        self.solver(rows, cols).opening_value(&Watch::new(&watch))
    }

    /// The values of each game's moves, or why it has none. All games of one small size share one pass, so give
    /// them together.
    pub fn analyse(&self, games: &[Game]) -> Vec<Result<Analysis, AnalysisError>> {
        self.analyse_watched(games, |_| ControlFlow::Continue(()))
    }

    /// Like [`analyse`](Self::analyse), with a `watch` function that any thread calls many times a second, and that
    /// can stop the work.
    pub fn analyse_watched(
        &self,
        games: &[Game],
        watch: impl Fn(Progress) -> ControlFlow<()> + Sync,
    ) -> Vec<Result<Analysis, AnalysisError>> {
        let watch = &Watch::new(&watch);
        let mut by_size = BTreeMap::<_, Vec<usize>>::new();
        let mut results: Vec<_> =
            games.iter().map(|game| Ok(Analysis::new(game, self.check(game)?))).collect();
        for (index, game) in games.iter().enumerate().filter(|&(index, _)| results[index].is_ok()) {
            by_size.entry((game.start().rows(), game.start().cols())).or_default().push(index);
        }
        for ((rows, cols), indexes) in by_size {
            let boards = indexes.iter().flat_map(|&index| games[index].positions());
            let starts = indexes.iter().map(|&index| *games[index].start());
            let mut values = self.values(rows, cols, starts, boards, watch).map(Vec::into_iter);
            for index in indexes {
                match (&mut values, &mut results[index]) {
                    (Ok(values), Ok(analysis)) => analysis.take_values(values),
                    (Err(error), result) => *result = Err(error.clone()),
                    (Ok(_), Err(_)) => {}
                }
            }
        }
        results
    }

    fn check(&self, game: &Game) -> Result<Measure, AnalysisError> {
        let measure = self.measure(game.start().rows(), game.start().cols())?;
        game.replay(Rules::Strict).map_err(AnalysisError::Illegal)?;
        match measure {
            Measure::Survival { .. } => Ok(measure),
            _ => solver::check_tiles(game.start()).map(|()| measure),
        }
    }

    /// The values of the slides on each board. Every board must be reachable from one of the starts.
    fn values(
        &self,
        rows: usize,
        cols: usize,
        starts: impl Iterator<Item = Grid>,
        boards: impl Iterator<Item = Grid>,
        watch: &Watch<'_>,
    ) -> Result<Vec<Values>, AnalysisError> {
        match self.measure(rows, cols)? {
            Measure::Survival { depth } => survival::values(&boards.collect::<Vec<_>>(), depth, watch),
            _ => self.solver(rows, cols).values(starts, boards, watch),
        }
    }

    fn solver(&self, rows: usize, cols: usize) -> Solver {
        Solver::new(rows, cols, self.measure.and_then(Measure::goal), self.max_memory)
    }
}
