use crate::{
    Direction, Outcome, Step,
    columns::{Columns, Steps},
    play::Player,
    shape::Shape,
};

/// Some good steps in a row of one game: all of them, unless the game is long or the input is cut there.
///
/// It holds the position before them, so passages can be worked on apart and in any order.
#[derive(Clone, Debug)]
pub struct Passage(Box<Contents>);

#[derive(Clone, Debug)]
struct Contents {
    before: Player,
    shape: Shape,
    steps: Columns,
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

impl Passage {
    /// The steps must be legal for this player.
    pub(super) fn new(before: Player, steps: Steps<'_>) -> Self {
        let unchecked = Steps { rewards: &[], odd_rewards: &[], ..steps };
        Self(Box::new(Contents { before, shape: steps.shape, steps: unchecked.to_columns() }))
    }

    /// The game before the first move.
    pub fn before(&self) -> Outcome {
        self.0.before.outcome()
    }

    /// The moves, each played as it is asked for.
    #[inline]
    pub fn moves(&self) -> impl ExactSizeIterator<Item = Move> + '_ {
        let (mut player, steps) = (self.0.before.clone(), self.steps());
        (0..steps.len()).map(
            #[inline(always)]
            move |index| {
                let record = steps.get(index);
                let reward = player.step(record).expect("a passage has been played before");
                let (direction, millis) = (record.direction, record.millis);
                Move { direction, step: record.step(), reward, millis, outcome: player.outcome() }
            },
        )
    }

    pub(super) fn steps(&self) -> Steps<'_> {
        self.0.steps.all(self.0.shape)
    }
}
