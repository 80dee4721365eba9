//! Defines passages, in which a replay reports a game's steps in bulk.

use std::{ops::Range, sync::Arc};

use crate::{
    play::{Backend, GameState, Outcome, Scorer, Waypoint, trace},
    rules::{Direction, Grid, Step},
    tape::{Columns, Offsets, Record, Steps},
};

/// Consecutive legal steps of one game. They are all of its steps, unless the game is long or crosses into another
/// chunk of the input.
///
/// It holds the position before them, so passages can be worked on apart and in any order.
///
/// ```
/// use tilt2048_engine::{Event, Input, Replayer};
///
/// let mut rewards = Vec::new();
/// for report in Replayer::new().passages(true).reports([Input::path("examples/games.txt")])? {
///     if let Event::Passage(passage) = report.event {
///         rewards.extend(passage.trace().rewards);
///     }
/// }
/// assert_eq!(rewards[..4].iter().sum::<u64>(), 84);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Passage {
    pub(super) before: GameState,
    /// The steps of all the games that were read with this one, so that a short game needs no memory of its own.
    pub(super) tape: Arc<(Columns, Backend)>,
    pub(super) steps: Range<Offsets>,
    /// The waypoints and the guesses, if it has any.
    pub(super) marks: Option<Box<(Vec<Waypoint>, Vec<usize>)>>,
}

/// One move of a game, and where it led.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move {
    /// Which way the tiles slid.
    pub direction: Direction,
    /// The step as it was recorded. A game's last slide may have no spawn, and so be no step.
    pub step: Option<Step>,
    /// What the slide scored.
    pub reward: u64,
    /// How long it took, if that is known.
    pub millis: Option<u64>,
    /// The game after it.
    pub outcome: Outcome,
}

/// Every board, direction and reward of a [`Passage`], as columns.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trace {
    /// The cells of one board.
    pub cells: usize,
    /// The [exponents](crate::Grid::exponents) of the board before each move, and then of that after the last.
    pub boards: Vec<u8>,
    /// Which way each move slid.
    pub directions: Vec<Direction>,
    /// The score of each move.
    pub rewards: Vec<u64>,
}

impl Passage {
    /// Whether its last move is a slide with no spawn, as some logs end a game.
    pub fn ends_on_slide(&self) -> bool {
        self.steps().spawning().len() < self.steps().len()
    }

    /// The game before the first move.
    pub fn before(&self) -> Outcome {
        self.before.outcome()
    }

    /// How many moves it has, which is at least one.
    #[expect(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.steps().len()
    }

    /// The indices, ascending, of the moves whose direction is a guess. A log of boards may give no direction for a
    /// move, and now and then more than one leads to the next board. Other formats have no guesses.
    pub fn guesses(&self) -> &[usize] {
        self.marks.as_ref().map_or(&[], |marks| &marks.1)
    }

    /// The moves, each played as it is asked for.
    #[inline]
    pub fn moves(&self) -> impl ExactSizeIterator<Item = Move> + '_ {
        let mut state = self.before.clone();
        let mut steps = self.steps();
        (0..steps.len()).map(move |_| {
            let record = steps.take(1).get(0);
            let reward = state.step(record).expect("a passage has been played before");
            let direction = record.direction;
            let millis = record.millis;
            Move { direction, step: record.step(), reward, millis, outcome: state.outcome() }
        })
    }

    /// Returns all the moves as columns, which is faster than [`moves`](Self::moves).
    pub fn trace(&self) -> Trace {
        let steps = self.steps();
        let cells = steps.shape.cells();
        let start = self.start();
        let mut scorer = Scorer::new(start.exponents());
        let mut boards = Vec::with_capacity(cells * (steps.len() + 1));
        let mut rewards = Vec::with_capacity(steps.len());
        boards.extend_from_slice(start.exponents());
        self.play(
            #[inline(always)]
            |step, board| {
                boards.extend_from_slice(board);
                rewards.push(scorer.score(step, board));
            },
        );
        let directions =
            steps.packed.iter().step_by(steps.packed_bytes(1)).map(|&step| Step::unpack(step).direction);
        Trace { cells, boards, directions: directions.collect(), rewards }
    }

    /// Calls `visit` with each step and the [exponents](Grid::exponents) of the board after it. A last slide with no
    /// spawn is left out. This is the fastest way to see every board, if `visit` is marked `#[inline(always)]`.
    #[inline]
    pub fn for_each_step(&self, mut visit: impl FnMut(Step, &[u8])) {
        self.play(
            #[inline(always)]
            |record, board| {
                if let Some(step) = record.step() {
                    visit(step, board);
                }
            },
        );
    }

    /// How long each move took, if that is known.
    #[inline]
    pub fn millis(&self) -> impl Iterator<Item = Option<u64>> + '_ {
        self.steps().millis.iter().take(self.len())
    }

    /// The board before the first move.
    #[inline]
    pub fn start(&self) -> Grid {
        self.before.board()
    }

    /// Calls `visit` with each move, without its time, and the exponents after it.
    #[inline(always)]
    pub(super) fn play(&self, visit: impl FnMut(Record, &[u8])) {
        trace(&self.start(), self.steps(), self.waypoints(), self.tape.1, visit);
    }

    #[inline]
    pub(super) fn waypoints(&self) -> &[Waypoint] {
        self.marks.as_ref().map_or(&[], |marks| &marks.0)
    }

    #[inline]
    pub(super) fn steps(&self) -> Steps<'_> {
        self.tape.0.between(self.before.shape(), self.steps.clone()).without_rewards()
    }
}
