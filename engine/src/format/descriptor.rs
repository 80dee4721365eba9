//! All that the rest of the engine knows of a format.

use super::{likeness::Likeness, list::Format, parser::Parser, writing::Writing};
use crate::{play::Backend, rules::Rules};

pub(crate) struct Descriptor {
    pub(crate) name: &'static str,
    /// Whether the format records real games, and so is replayed under strict rules by every command.
    pub(crate) is_recording: bool,
    pub(crate) has_times: bool,
    /// Whether a chunk is read a small piece at a time, which suits a parser that is fast enough to wait for memory.
    pub(crate) is_read_in_pieces: bool,
    /// A hint for the error of an illegal step, if something other than cheating is a likely cause.
    pub(crate) hint: Option<&'static str>,
    /// How much a text looks like this format, and a parser for it from its top.
    pub(super) open: fn(&Head<'_>) -> (Likeness, Box<dyn Parser>),
    pub(crate) writing: Option<&'static dyn Writing>,
}

/// The start of a text, and how it is to be read.
#[derive(Clone, Copy)]
pub(crate) struct Head<'a> {
    pub(crate) text: &'a [u8],
    /// Whether `text` is the whole document.
    pub(crate) is_whole: bool,
    pub(crate) backend: Backend,
    /// The rules under which scripts are played.
    pub(crate) rules: Rules,
    /// The key or the first column that holds the boards of a log, if the caller has named it.
    pub(crate) boards_field: Option<&'a str>,
    /// The format that the games are to be written in.
    pub(crate) target: Option<Format>,
}

/// The largest tile that a game in text may start with.
pub(super) const MAX_START_TILE: u64 = 1 << 30;
