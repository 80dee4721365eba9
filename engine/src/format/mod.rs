//! The formats: from bytes to a start board and steps. Nothing here knows what is legal, or does any I/O.

mod cursor;
mod detect;
mod lines;
mod parser;
mod script;
mod sink;
mod tcg;
mod verse;
mod verse_old;
mod writer;

use std::{fmt, str::FromStr};

pub(crate) use cursor::Mark;
pub(crate) use detect::{Dialect, HEAD_BYTES};
pub(crate) use parser::{Cut, Parser};
pub(crate) use sink::Sink;
pub use writer::Writer;

use crate::{Error, Rules, error::Quoted};

/// A way of writing games down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// 16 tiles, then steps such as `d 5 2`.
    Script,
    /// Replays from 2048verse.com, on boards up to 8x8, with times.
    Verse,
    /// Older replays from 2048verse and 2048league.
    VerseOld,
    /// Episode logs of the NYCU Theory of Computer Games course, with rewards and times.
    Tcg,
}

const KNOWN_FORMATS: &str = "the known formats are script, verse, verse-old and tcg";

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[Self::Script, Self::Verse, Self::VerseOld, Self::Tcg];

    /// Its name, which [`str::parse`] reads back.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Script => "script",
            Self::Verse => "verse",
            Self::VerseOld => "verse-old",
            Self::Tcg => "tcg",
        }
    }

    pub(crate) fn has_times(self) -> bool {
        matches!(self, Self::Verse | Self::Tcg)
    }

    pub(crate) fn has_rewards(self) -> bool {
        self == Self::Tcg
    }

    /// A recording is of a real game, so it is strict whatever is asked.
    pub(crate) fn rules(self, asked: Rules) -> Rules {
        if self == Self::Script { asked } else { Rules::Strict }
    }

    /// Adds what the format knows about why a step may be illegal.
    pub(crate) fn explain(self, illegal: Error) -> Error {
        if self == Self::Tcg { illegal.with_hint(tcg::OTHER_GAMES) } else { illegal }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let format = Self::ALL.iter().copied().find(|format| format.name() == name);
        format.ok_or_else(|| Error::unexpected(Quoted(name.as_bytes()), "a format").with_hint(KNOWN_FORMATS))
    }
}

/// The error for a text that ends without a game, good or bad.
fn no_game() -> Error {
    Error::unexpected("no game", "at least one").with_hint(KNOWN_FORMATS).at(crate::Place::START)
}
