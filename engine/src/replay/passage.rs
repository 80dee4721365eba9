//! Defines passages, in which a replay reports a game's steps in bulk.

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use crate::{
    play::{Backend, GameState, Outcome, Scorer, Waypoint, trace},
    rules::{Direction, Grid, Shape, Step},
    tape::{Columns, Offsets, Steps},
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
    shared: Arc<Shared>,
    steps: Range<Offsets>,
    waypoints: Range<u32>,
    guesses: Range<u32>,
}

/// What the passages of one tape have in common. With memory of its own, a short game would take twice as long.
#[derive(Debug)]
struct Shared {
    columns: Columns,
    backend: Backend,
    marks: OnceLock<Marks>,
}

#[derive(Debug, Default)]
struct Marks {
    waypoints: Vec<Waypoint>,
    guesses: Vec<usize>,
}

/// Makes the passages of one tape.
pub(super) struct Passages(Arc<Shared>, Marks);

impl Passages {
    pub(super) fn of(columns: &Columns, backend: Backend) -> Self {
        Self(Arc::new(Shared { columns: columns.clone(), backend, marks: OnceLock::new() }), Marks::default())
    }

    /// The steps must be legal from the position of `before`.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        before: GameState,
        steps: Range<Offsets>,
        waypoints: impl Iterator<Item = Waypoint>,
        guesses: impl Iterator<Item = usize>,
    ) -> Passage {
        fn append<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) -> Range<u32> {
            let start = list.len() as u32;
            list.extend(items);
            start..list.len() as u32
        }
        let (waypoints, guesses) =
            (append(&mut self.1.waypoints, waypoints), append(&mut self.1.guesses, guesses));
        Passage { before, shared: Arc::clone(&self.0), steps, waypoints, guesses }
    }

    /// No passage may be read before this is called.
    pub(super) fn finish(self) {
        self.0.marks.get_or_init(|| self.1);
    }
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
        &self.marks().guesses[self.guesses.start as usize..self.guesses.end as usize]
    }

    /// The moves, each played as it is asked for.
    #[inline]
    pub fn moves(&self) -> impl ExactSizeIterator<Item = Move> + '_ {
        let mut state = self.before.clone();
        let mut steps = self.steps();
        (0..steps.len()).map(
            #[inline(always)]
            move |_| {
                let record = steps.take(1).get(0);
                let reward = state.step(record).expect("a passage has been played before");
                let direction = record.direction;
                let millis = record.millis;
                Move { direction, step: record.step(), reward, millis, outcome: state.outcome() }
            },
        )
    }

    /// Returns all the moves as columns, which is faster than [`moves`](Self::moves).
    pub fn trace(&self) -> Trace {
        let steps = self.steps();
        let cells = steps.shape.cells();
        let start = self.start();
        let mut scorer = Scorer::new(start.exponents());
        let mut boards = Vec::with_capacity(cells * (steps.len() + 1));
        boards.extend_from_slice(start.exponents());
        self.for_each_leg(|leg| boards.extend_from_slice(leg));
        let after = steps.iter().zip(boards[cells..].chunks_exact(cells));
        // With the commonest size as a constant, the compiler unrolls the sums.
        let score = |(step, board): (_, &[u8])| match <&[u8; 16]>::try_from(board) {
            Ok(board) => scorer.score(step, board),
            Err(_) => scorer.score(step, board),
        };
        let rewards = after.map(score).collect();
        let directions =
            steps.packed.iter().step_by(steps.packed_bytes(1)).map(|&step| Step::unpack(step).direction);
        Trace { cells, boards, directions: directions.collect(), rewards }
    }

    /// Calls `visit` with the [exponents](Grid::exponents) of the board after each move: one board after another, and up
    /// to 64 at a time. This is the fastest way to see every board.
    pub fn for_each_leg(&self, mut visit: impl FnMut(&[u8])) {
        trace(&self.start(), self.steps(), self.waypoints(), self.backend(), &mut visit);
    }

    /// The moves that have a spawn, without playing them.
    #[inline]
    pub fn spawning_steps(&self) -> impl Iterator<Item = Step> + '_ {
        let mut steps = self.steps().spawning();
        // The steps of the commonest size get a loop of their own, which the compiler can vectorise.
        let classic = steps.take(if steps.shape == Shape::CLASSIC { usize::MAX } else { 0 });
        let others = steps.iter().map(|record| record.step().expect("only a last slide has no spawn"));
        classic.packed.iter().map(|&packed| Step::unpack(packed)).chain(others)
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

    #[inline]
    pub(super) fn waypoints(&self) -> &[Waypoint] {
        &self.marks().waypoints[self.waypoints.start as usize..self.waypoints.end as usize]
    }

    #[inline]
    fn marks(&self) -> &Marks {
        self.shared.marks.get().expect("the tape has been played")
    }

    pub(super) fn backend(&self) -> Backend {
        self.shared.backend
    }

    #[inline(always)]
    pub(super) fn steps(&self) -> Steps<'_> {
        self.shared.columns.between(self.before.shape(), self.steps.clone()).without_rewards()
    }
}
