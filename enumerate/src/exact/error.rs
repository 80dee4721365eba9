use tilt2048_engine::{Error, Shape};

/// Why an analysis failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AnalysisError {
    /// The goal is not a tile that only a slide can make.
    #[error("expected a goal that is a power of two from 8 to 32768, such as 512")]
    BadGoal,
    /// The depth is 0, or so large that no search would finish.
    #[error("expected a depth from 1 to 12, as each further spawn takes several times as long")]
    BadDepth,
    /// The board is too large for any measure.
    #[error("the board is {0}, and only sides of up to 4 can be analysed")]
    BadSize(Shape),
    /// The boards of one search differ in size.
    #[error("the boards of one search must have one size")]
    MixedSizes,
    /// A goal was set, and the board is too large for perfect play.
    #[error("the board is {0}, and the chance of making a tile is known only on up to nine cells")]
    TooLargeForGoal(Shape),
    /// Perfect play is out of reach on this board.
    #[error(
        "{0} cannot be solved: that needs sides from 2 to 4 and at most nine cells, as 3x4 already has a trillion boards"
    )]
    TooLargeToSolve(Shape),
    /// A small board has tiles so large that perfect play might pass 32768.
    #[error(
        "the tiles might pass 32768, which the tables of perfect play cannot hold; survival can be measured"
    )]
    LargeTiles,
    /// The tables of perfect play do not fit in the memory allowed, or in what the system has.
    #[error("perfect play needs more memory for the boards of sum {sum}")]
    #[non_exhaustive]
    OutOfMemory {
        /// The first layer that did not fit.
        sum: u64,
    },
    /// The game is illegal under strict rules.
    #[error(transparent)]
    Illegal(Error),
    /// The caller's `watch` function asked for a stop.
    #[error("the analysis was stopped")]
    Stopped,
}
