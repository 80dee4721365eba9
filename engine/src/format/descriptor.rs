//! All that the rest of the engine knows of a format.

use std::cmp::Reverse;

use super::parser::Parser;
use crate::{Backend, Error, Grid, Rules, columns::Steps};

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
    pub(crate) backend: Backend,
    #[expect(dead_code)]
    pub(crate) rules: Rules,
}

/// From the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    None,
    /// A line starts with a recording's header. The earliest counts, and then whether a game follows it: a
    /// title such as `replay: game 1` has a header too.
    Header {
        line_start: Reverse<usize>,
        has_game: bool,
    },
    /// No other format could have this.
    Certain,
}

/// How a format writes a game. The text is UTF-8.
#[derive(Debug)]
pub(crate) struct Writing {
    /// Says why the format cannot hold a game that starts so.
    pub(crate) refuse: fn(&Grid) -> Option<Error>,
    pub(crate) start: fn(&Pen, &mut Vec<u8>),
    pub(crate) steps: fn(&Pen, Steps<'_>, &mut Vec<u8>),
    pub(crate) finish: fn(&Pen, &mut Vec<u8>),
}

/// Where a game stands as more of it is written. Any part of a game can be written without the others.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pen {
    pub(crate) board: Grid,
    pub(crate) moves: u64,
}
