//! The values of moves: by perfect play on small boards, by the player's estimate on 4x4, or by the chance of survival.

mod estimate;
mod game;
mod rollouts;

use std::{
    collections::{BTreeMap, btree_map::Entry},
    ops::ControlFlow,
    sync::{Arc, Mutex, PoisonError},
};

use once_cell::sync::Lazy;
use tilt2048_engine::{Game, Rules, Shape};
pub use tilt2048_enumerate::exact::{AnalysisError, Progress};
use tilt2048_enumerate::{
    States,
    exact::{self, PerfectPlayer, Solver, Values, Watch},
};
use tilt2048_player::{Network, Player};

use self::game::MISTAKES;
pub use self::{
    game::{Analysis, Measure, Position},
    rollouts::Rollouts,
};

/// Says how good each move of a game was, with fair spawns. It runs on the current rayon pool, and no result
/// depends on its size.
///
/// ```
/// use tilt2048_engine::{Direction, Game, Grid};
/// use tilt2048_review::analysis::Analyser;
///
/// assert!((Analyser::new().solve("2x2".parse().unwrap())? - 66.964149).abs() < 1e-6);
///
/// let game = Game::new(Grid::from_values(2, 2, &[16, 8, 0, 4])?, [])?;
/// let analysis = Analyser::new().analyse(&[game]).remove(0)?;
/// assert_eq!(analysis.positions().next().unwrap().best(), Some(Direction::Left));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Analyser {
    /// The chosen measure. `None` leaves it to the board's size.
    measure: Option<Measure>,
    /// `None` is the built-in player, which is unpacked only if a game needs it.
    player: Option<Player>,
    has_rollouts: bool,
    max_memory: u64,
    /// A perfect player for each small size so far, if the analyser remembers.
    solved: Option<Arc<Mutex<BTreeMap<Shape, PerfectPlayer>>>>,
}

impl Default for Analyser {
    fn default() -> Self {
        Self {
            measure: None,
            player: None,
            has_rollouts: true,
            max_memory: States::DEFAULT_MAX_MEMORY,
            solved: None,
        }
    }
}

impl Analyser {
    /// The spawns that a search for survival looks ahead, unless told otherwise.
    pub const DEFAULT_DEPTH: u32 = 6;
    /// The greatest depth allowed. Each further spawn makes a search take several times as long.
    pub const MAX_DEPTH: u32 = exact::MAX_DEPTH;
    /// The moves that the player looks ahead for an estimate, unless another [`player`](Self::player) is given.
    pub const DEFAULT_PLY: usize = 2;

    /// Measures the score on boards of up to nine cells, the built-in player's estimate on 4x4, and survival on the rest.
    pub fn new() -> Self {
        Self::default()
    }

    /// Measures the chance of making this tile, and so refuses boards of over nine cells. It replaces a depth.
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

    /// Takes the estimates of 4x4 boards from this player. The rollouts use its network, at plies of their own.
    pub fn player(self, player: Player) -> Self {
        Self { player: Some(player), ..self }
    }

    /// Whether to confirm the mistakes of an estimate by rollouts, as is the default. They take most of the time, and
    /// without them an estimate has values but no mistakes.
    pub fn rollouts(self, has_rollouts: bool) -> Self {
        Self { has_rollouts, ..self }
    }

    /// Keeps the tables of perfect play within this many bytes.
    pub fn max_memory(self, bytes: u64) -> Self {
        Self { max_memory: bytes, ..self }
    }

    /// Keeps the scores of perfect play from one call to the next, so that each small size is solved once. That takes
    /// twice the memory. Clones share what is kept.
    pub fn remembering(self) -> Self {
        Self { solved: Some(Arc::default()), ..self }
    }

    /// What it measures on a board of this size.
    ///
    /// # Errors
    ///
    /// If a side is not from 1 to 4, or there is a goal and the board has more than nine cells.
    pub fn measure(&self, shape: Shape) -> Result<Measure, AnalysisError> {
        if !shape.is_small() {
            return Err(AnalysisError::BadSize(shape));
        }
        Ok(match self.measure {
            Some(survival @ Measure::Survival { .. }) => survival,
            measure if shape.cells() <= Solver::MAX_CELLS => measure.unwrap_or(Measure::Score),
            Some(_) => return Err(AnalysisError::TooLargeForGoal(shape)),
            None if shape == Shape::CLASSIC => {
                Measure::Estimate { ply: self.player.as_ref().map_or(Self::DEFAULT_PLY, Player::ply) }
            }
            None => Measure::Survival { depth: Self::DEFAULT_DEPTH },
        })
    }

    /// The value of a fair opening under perfect play: the mean score, or the chance of making the goal.
    ///
    /// # Errors
    ///
    /// If the board has more than nine cells or a side that is not from 2 to 4, or the memory does not suffice.
    pub fn solve(&self, shape: Shape) -> Result<f64, AnalysisError> {
        self.solve_watched(shape, |_| ControlFlow::Continue(()))
    }

    /// Like [`solve`](Self::solve), with a `watch` function that any thread calls many times a second, and that
    /// can stop the work.
    ///
    /// # Errors
    ///
    /// As [`solve`](Self::solve), and if it is stopped.
    pub fn solve_watched(
        &self,
        shape: Shape,
        watch: impl Fn(Progress) -> ControlFlow<()> + Sync,
    ) -> Result<f64, AnalysisError> {
        self.solver(shape)?.opening_value(&Watch::new(&watch))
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
            by_size.entry(game.start().shape()).or_default().push(index);
        }
        for (shape, indexes) in by_size {
            let alike: Vec<&Game> = indexes.iter().map(|&index| &games[index]).collect();
            let mut values = self.values(shape, &alike, watch).map(Vec::into_iter);
            for index in indexes {
                match (&mut values, &mut results[index]) {
                    (Ok(values), Ok(analysis)) => analysis.take_values(values),
                    (Err(error), result) => *result = Err(error.clone()),
                    (Ok(_), Err(_)) => {}
                }
            }
        }
        results.into_iter().map(|result| self.with_mistakes(result?, watch)).collect()
    }

    fn with_mistakes(&self, mut analysis: Analysis, watch: &Watch<'_>) -> Result<Analysis, AnalysisError> {
        if analysis.measure().is_exact() {
            analysis.mistakes = analysis.largest_losses(MISTAKES);
            return Ok(analysis);
        }
        analysis.downgraded =
            analysis.game().positions().map(|board| self.estimator().downgrades(&board)).collect();
        if self.has_rollouts {
            let nominees = analysis.largest_losses(rollouts::NOMINEES);
            analysis.mistakes = rollouts::confirm(&nominees, self.estimator(), watch)?;
        }
        Ok(analysis)
    }

    fn estimator(&self) -> &Player {
        static BUILT_IN: Lazy<Player> = Lazy::new(|| {
            Player::new(Network::built_in(), Analyser::DEFAULT_PLY).expect("the default ply is in range")
        });
        self.player.as_ref().unwrap_or_else(|| &BUILT_IN)
    }

    fn check(&self, game: &Game) -> Result<Measure, AnalysisError> {
        let shape = game.start().shape();
        let measure = self.measure(shape)?;
        match measure {
            Measure::Score | Measure::Tile { .. } => self.solver(shape)?.check(game)?,
            _ => _ = game.replay(Rules::Strict).map_err(AnalysisError::Illegal)?,
        }
        Ok(measure)
    }

    /// The values of the slides on each board of these games, which all have this size.
    fn values(&self, shape: Shape, games: &[&Game], watch: &Watch<'_>) -> Result<Vec<Values>, AnalysisError> {
        let boards = || games.iter().flat_map(|game| game.positions()).collect::<Vec<_>>();
        match self.measure(shape)? {
            Measure::Survival { depth } => exact::survival(&boards(), depth, watch),
            Measure::Estimate { .. } => estimate::values(&boards(), self.estimator(), watch),
            Measure::Score if let Some(solved) = &self.solved => {
                let mut solved = solved.lock().unwrap_or_else(PoisonError::into_inner);
                let player = match solved.entry(shape) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => entry.insert(PerfectPlayer::new(shape, self.max_memory)?),
                };
                boards().iter().map(|board| player.values(board, watch)).collect()
            }
            _ => self.solver(shape)?.values(games, watch),
        }
    }

    fn solver(&self, shape: Shape) -> Result<Solver, AnalysisError> {
        Solver::new(shape, self.measure.and_then(Measure::goal), self.max_memory)
    }
}
