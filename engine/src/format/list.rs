//! The one list of formats.

use std::{fmt, str::FromStr};

use super::{
    boards,
    descriptor::Descriptor,
    recording::{tcg, verse, verse_old},
    script,
};
use crate::rules::{Error, Quoted, Rules};

macro_rules! formats {
    ($($(#[$doc:meta])* $variant:ident in $module:path,)*) => {
        /// A way of writing games down.
        ///
        /// ```
        /// use tilt2048_engine::{Format, Generator};
        ///
        /// let game = Generator::new(7).game(0);
        /// let text = game.to_text("verse".parse::<Format>()?)?;
        /// assert_eq!(text.parse(), Ok(game));
        /// # Ok::<(), tilt2048_engine::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Format {
            $($(#[$doc])* $variant,)*
        }

        impl Format {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            #[inline]
            pub(crate) const fn descriptor(self) -> &'static Descriptor {
                match self {
                    $(Self::$variant => &$module,)*
                }
            }
        }
    };
}

formats! {
    /// 16 tiles, then steps such as `d 5 2`.
    Script in script::DESCRIPTOR,
    /// Replays from 2048verse.com, on boards up to 8x8, with times.
    Verse in verse::DESCRIPTOR,
    /// Older replays from 2048verse and 2048league.
    VerseOld in verse_old::DESCRIPTOR,
    /// Episode logs of the NYCU Theory of Computer Games course, with rewards and times.
    Tcg in tcg::DESCRIPTOR,
    /// Logs of boards from 2x2 to 8x8, in a table, in JSON or printed.
    Boards in boards::DESCRIPTOR,
}

impl Format {
    /// Its name, which [`str::parse`] reads back.
    pub const fn name(self) -> &'static str {
        self.descriptor().name
    }

    /// What a file in this format starts with, before its first game. Only `boards` has anything.
    /// It names the cells of a 4x4 board; a game of another size than the one before it brings its own header.
    pub fn header(self) -> &'static str {
        self.descriptor().writing.map_or("", |writing| writing.header())
    }

    /// Whether a game that is written in it can end on a slide with no spawn.
    pub(crate) fn holds_last_slide(self) -> bool {
        self.descriptor().writing.is_some_and(|writing| writing.holds_last_slide())
    }

    /// Returns the rules to replay this format under. A recording is of a real game, so it is always strict.
    #[inline]
    pub(crate) fn rules(self, asked: Rules) -> Rules {
        if self.descriptor().is_recording { Rules::Strict } else { asked }
    }

    /// The error with the names of all formats after it.
    pub(crate) fn list_after(error: Error) -> Error {
        let names: Vec<&str> = Self::ALL.iter().map(|format| format.name()).collect();
        let (others, last) = names.split_at(names.len() - 1);
        error.with_hint(&format!("the known formats are {} and {}", others.join(", "), last[0]))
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
        format.ok_or_else(|| Self::list_after(Error::unexpected(Quoted(name.as_bytes()), "a format")))
    }
}
