use std::io;

use crate::{Error, Format, Grid, Outcome, Place, Step};

/// An [`Event`] and where it comes from.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report<'a> {
    /// The input's path or name, as it is: escape it before showing it.
    pub file: &'a str,
    /// The format in which the input is read.
    pub format: Format,
    /// The present game, counted from 1 in each file.
    pub game: u64,
    /// What happened.
    pub event: Event,
}

/// What happens in a replay. Every game ends in one `Finished` or one `Failed`.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// A game starts. Only when [traced](crate::Replayer::traced).
    #[non_exhaustive]
    Started {
        /// The board before the first step.
        board: Grid,
        /// Where the game starts.
        place: Place,
    },
    /// A step was played. Only when [traced](crate::Replayer::traced).
    #[non_exhaustive]
    Stepped {
        /// The step as it was recorded.
        step: Step,
        /// How long it took, if that is known.
        millis: Option<u64>,
        /// The game after it.
        outcome: Outcome,
    },
    /// A game was good to its end.
    Finished(Outcome),
    /// A game is malformed or illegal. An input with no game counts as one malformed game.
    Failed(Error),
    /// Something was skipped, and cost no game.
    #[non_exhaustive]
    Warning {
        /// What was skipped.
        message: String,
        /// Where.
        place: Place,
    },
    /// The input could not be read, or not to its end. A game that this cuts short is not reported.
    Unreadable(io::Error),
    /// About so many bytes of all the inputs have been read.
    Progress(u64),
}
