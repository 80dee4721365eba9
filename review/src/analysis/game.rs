//! What an analysis says of one game.

use std::fmt;

use tilt2048_engine::{Direction, Game, Grid};

use super::{Rollouts, Values};

/// The most mistakes that are listed for a game.
pub(super) const MISTAKES: usize = 5;

/// What a move's value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Measure {
    /// The points still to come under perfect play, that move's included.
    Score,
    /// The chance of making a tile under perfect play.
    #[non_exhaustive]
    Tile {
        /// The tile to be made.
        goal: u64,
    },
    /// The chance that the game is not over after any of the next spawns, under the safest play. It finds the moves
    /// that risked the game, and is silent on strategy.
    #[non_exhaustive]
    Survival {
        /// How many spawns the search looks ahead.
        depth: u32,
    },
    /// The points that a strong player expects still to come, that move's included. It is the only measure that is
    /// not exact.
    #[non_exhaustive]
    Estimate {
        /// How many of its own moves the player looks ahead.
        ply: usize,
    },
}

impl Measure {
    /// `score`, `tile`, `survival` or `estimate`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Score => "score",
            Self::Tile { .. } => "tile",
            Self::Survival { .. } => "survival",
            Self::Estimate { .. } => "estimate",
        }
    }

    /// The tile, if the measure is the chance of making one.
    pub const fn goal(self) -> Option<u64> {
        if let Self::Tile { goal } = self { Some(goal) } else { None }
    }

    /// The number of spawns, if the measure is survival.
    pub const fn depth(self) -> Option<u32> {
        if let Self::Survival { depth } = self { Some(depth) } else { None }
    }

    /// The player's plies, if the measure is its estimate.
    pub const fn ply(self) -> Option<usize> {
        if let Self::Estimate { ply } = self { Some(ply) } else { None }
    }

    /// Whether the values come from a complete search, and not from a trained network.
    pub const fn is_exact(self) -> bool {
        self.ply().is_none()
    }

    /// Whether the values are chances from 0 to 1, and not points.
    pub const fn is_chance(self) -> bool {
        matches!(self, Self::Tile { .. } | Self::Survival { .. })
    }

    fn tolerance(self, values: &Values) -> f64 {
        match self {
            Self::Score => 1e-7,
            Self::Tile { .. } | Self::Survival { .. } => 1e-13,
            // The player adds in single precision.
            Self::Estimate { .. } => {
                2e-6 * values.iter().fold(1.0, |largest, value| value.abs().max(largest))
            }
        }
    }
}

/// In words, such as `the chance of making 512`.
impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Score => f.write_str("the points still to come"),
            Self::Estimate { .. } => f.write_str("the computer's estimate of the points still to come"),
            Self::Tile { goal } => write!(f, "the chance of making {goal}"),
            Self::Survival { depth: 1 } => f.write_str("the chance of surviving the next spawn"),
            Self::Survival { depth } => write!(f, "the chance of surviving {depth} spawns"),
        }
    }
}

/// The value of each direction on each board of a game.
#[derive(Clone, Debug)]
pub struct Analysis {
    game: Game,
    measure: Measure,
    values: Vec<Values>,
    /// For each board, whether its estimate is downgraded. It is empty under an exact measure.
    pub(super) downgraded: Vec<bool>,
    pub(super) mistakes: Vec<Position>,
}

/// One board of a game, and what could be done on it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Position {
    /// The move to be made, counted from 1.
    pub move_number: u64,
    /// The board before it.
    pub board: Grid,
    /// The direction that was played, or `None` on the last board.
    pub played: Option<Direction>,
    /// For one of the [`mistakes`](Analysis::mistakes) of an estimate, the rollouts that confirmed it.
    pub rollouts: Option<Rollouts>,
    /// Whether the estimate is that of a board with smaller tiles; see [`tilt2048_player::Player::downgrades`].
    pub is_downgraded: bool,
    values: Values,
    tolerance: f64,
}

impl Analysis {
    pub(super) fn new(game: &Game, measure: Measure) -> Self {
        Self { game: game.clone(), measure, values: Vec::new(), downgraded: Vec::new(), mistakes: Vec::new() }
    }

    pub(super) fn take_values(&mut self, values: &mut impl Iterator<Item = Values>) {
        self.values = values.take(self.moves() as usize + 1).collect();
    }

    /// The positions with so many of the largest losses, the largest first. Each has lost something.
    pub(super) fn largest_losses(&self, count: usize) -> Vec<Position> {
        let mut worst: Vec<Position> = Vec::new();
        for position in self.positions().filter(|position| position.loss() > Some(0.0)) {
            worst.insert(worst.partition_point(|other| other.loss() >= position.loss()), position);
            worst.truncate(count);
        }
        worst
    }

    /// The game.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// What the values measure.
    pub fn measure(&self) -> Measure {
        self.measure
    }

    /// The game's moves, a last slide included.
    pub fn moves(&self) -> u64 {
        self.game.steps().len() as u64 + u64::from(self.game.last_slide().is_some())
    }

    /// The start, and the board after each move.
    pub fn positions(&self) -> impl Iterator<Item = Position> + '_ {
        let mut directions = self.game.steps().map(|step| step.direction).chain(self.game.last_slide());
        (1..).zip(self.game.positions().zip(&self.values)).map(move |(move_number, (board, &values))| {
            Position {
                move_number,
                board,
                played: directions.next(),
                rollouts: None,
                is_downgraded: self.downgraded.get(move_number as usize - 1) == Some(&true),
                values,
                tolerance: self.measure.tolerance(&values),
            }
        })
    }

    /// The moves that were played on a [decision](Position::is_decision).
    pub fn decisions(&self) -> u64 {
        self.positions().filter(|position| position.is_decision() && position.played.is_some()).count() as u64
    }

    /// The decisions that lost nothing.
    pub fn best_moves(&self) -> u64 {
        self.positions().filter(|position| position.is_decision() && position.loss() == Some(0.0)).count()
            as u64
    }

    /// How many of the boards have a [downgraded](Position::is_downgraded) estimate.
    pub fn downgraded_boards(&self) -> u64 {
        self.downgraded.iter().filter(|&&is_downgraded| is_downgraded).count() as u64
    }

    /// The sum of all losses. Under an estimate it is no measure of skill.
    pub fn total_loss(&self) -> f64 {
        self.positions().filter_map(|position| position.loss()).fold(0.0, |sum, loss| sum + loss)
    }

    /// Up to five of the worst moves, the worst first.
    ///
    /// Under an exact measure they are the largest losses. Under an estimate they are those that their
    /// [`rollouts`](Position::rollouts) confirmed, by the share that they lost.
    pub fn mistakes(&self) -> Vec<Position> {
        self.mistakes.clone()
    }
}

impl Position {
    /// The value of a slide in this direction, or `None` if it changes nothing.
    pub fn value(&self, direction: Direction) -> Option<f64> {
        Some(self.values[direction as usize]).filter(|value| !value.is_nan())
    }

    /// How far a direction's value is below the best, or `None` if the slide changes nothing.
    pub fn loss_of(&self, direction: Direction) -> Option<f64> {
        let loss = self.values.into_iter().fold(f64::NAN, f64::max) - self.value(direction)?;
        Some(if loss < self.tolerance { 0.0 } else { loss })
    }

    /// Two values that differ by less than this are equal, and were only summed in different orders.
    pub fn tolerance(&self) -> f64 {
        self.tolerance
    }

    /// Whether the choice matters: the legal moves do not all have the same value.
    pub fn is_decision(&self) -> bool {
        Direction::ALL.into_iter().any(|direction| self.loss_of(direction) > Some(0.0))
    }

    /// The loss of the move that was played, or `None` on the last board. Under an estimate this is the search's figure,
    /// and that of the [`rollouts`](Self::rollouts) is the better one.
    pub fn loss(&self) -> Option<f64> {
        self.loss_of(self.played?)
    }

    /// The loss that is reported for a [mistake](Analysis::mistakes): that of its rollouts if it has any, and otherwise
    /// its [`loss`](Self::loss).
    pub fn reported_loss(&self) -> Option<f64> {
        self.rollouts.map(|rollouts| rollouts.loss).or(self.loss())
    }

    /// A direction that loses nothing: the one played if it is, and otherwise the first of up, right, down and left,
    /// with those that are certain to end the game last.
    pub fn best(&self) -> Option<Direction> {
        let loses_nothing = |direction: &Direction| self.loss_of(*direction) == Some(0.0);
        self.played.filter(loses_nothing).or_else(|| {
            let moves = self.board.moves().filter(|(direction, ..)| loses_nothing(direction));
            moves.min_by_key(|(_, slid, _)| slid.survival() == 0.0).map(|(direction, ..)| direction)
        })
    }
}
