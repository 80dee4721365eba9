//! All that the rest of the engine knows of a format.

use std::cmp::Reverse;

use super::parser::Parser;
use crate::{
    play::Backend,
    rules::{Error, Grid, Rules, Shape},
    tape::Steps,
};

pub(crate) struct Descriptor {
    pub(crate) name: &'static str,
    /// It records real games, and so is strict under every command.
    pub(crate) is_recording: bool,
    pub(crate) has_times: bool,
    /// Why one of its steps may be illegal, other than that the game is.
    pub(crate) hint: Option<&'static str>,
    /// How much a text looks like this format, and a parser for it from its top.
    pub(super) open: fn(&Head<'_>) -> (Evidence, Box<dyn Parser>),
    pub(crate) writing: Option<Writing>,
}

/// The start of a text, and how it is to be read.
#[derive(Clone, Copy)]
pub(crate) struct Head<'a> {
    pub(crate) text: &'a [u8],
    /// The text ends with it.
    pub(crate) is_whole: bool,
    pub(crate) backend: Backend,
    /// For scripts.
    pub(crate) rules: Rules,
}

/// From the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    None,
    /// A log may have any amount of text before its first board.
    Text,
    /// It has nothing but a script's comments.
    Comments,
    /// It has one board.
    OneBoard,
    /// A line near the top is a script's board with a mistake in it.
    BadBoard,
    /// It is past a limit of this format, and in no other.
    PastLimit,
    /// A line starts with a recording's header. A title such as `replay: game 1` does too, so what counts first is
    /// how far a game after it is legal.
    Header {
        legal_steps: Option<usize>,
        line_start: Reverse<usize>,
    },
    /// A line near the top starts a script's board.
    Board,
    /// It has one board many times over, as from an agent that is stuck.
    Stuck,
    /// It is a script of games without steps, with mistakes or in a form that is more like a log's.
    LooseStepless,
    /// It is a good script of games without steps. Under lenient rules it stays one.
    Stepless,
    /// It has different boards, of which few or none follow one another.
    Scattered,
    /// It has a script's steps.
    Steps,
    /// It has boards that follow one another.
    Log {
        is_settled: bool,
    },
    /// No other format could have this.
    Certain,
}

impl Evidence {
    /// So many legal steps after a header are no accident.
    pub(super) const ENOUGH_STEPS: usize = 16;

    pub(super) fn is_conclusive(self) -> bool {
        matches!(self, Self::Certain | Self::Header { legal_steps: Some(Self::ENOUGH_STEPS), .. })
    }

    pub(super) fn shows_games(self) -> bool {
        self > Self::PastLimit && !matches!(self, Self::Header { legal_steps: None, .. })
    }
}

/// How a format writes a game. The text is UTF-8.
#[derive(Debug)]
pub(crate) struct Writing {
    pub(crate) header: &'static str,
    /// It can end a game on a slide with no spawn.
    pub(crate) holds_last_slide: bool,
    /// It is given only its own times, since others would lose their precision.
    pub(crate) rounds_times: bool,
    /// Says why the format cannot hold a game that starts so.
    pub(crate) refuse: fn(&Grid) -> Option<Error>,
    pub(crate) start: fn(&Pen, &mut Vec<u8>),
    /// If the format reads the pen's board, this moves it on.
    pub(crate) steps: fn(&mut Pen, Steps<'_>, &mut Vec<u8>),
    pub(crate) finish: fn(&Pen, &mut Vec<u8>),
}

/// The largest tile that a game in text may start with.
pub(super) const MAX_START_TILE: u64 = 1 << 30;

impl Writing {
    pub(super) fn refuse_large_start(format: &str, start: &Grid) -> Option<Error> {
        let reason = || format!("{format} cannot hold a start board with a tile past 2^30");
        (start.max_tile() > MAX_START_TILE).then(|| Error::unsupported(reason()))
    }
}

/// Where a game stands as more of it is written. Any part of a game can be written without the others.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pen {
    /// Counted from 1 over all that is written.
    pub(crate) game: u64,
    pub(crate) board: Grid,
    pub(crate) moves: u64,
    /// That of the good game before, or of the format's header.
    pub(crate) shape_above: Shape,
}

impl Pen {
    /// For a text of one game.
    pub(crate) fn first(start: &Grid) -> Self {
        Self { game: 1, board: *start, moves: 0, shape_above: Shape::CLASSIC }
    }
}
