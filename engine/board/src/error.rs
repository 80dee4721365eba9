use std::fmt;

/// Why some values or some text are not the board, shape, step or mask that was asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BoardError {
    /// The input is malformed. This says what was found and what was expected, and is safe to print.
    Malformed(String),
    /// A [`Grid`](crate::Grid) has another shape or a larger tile than a [`Board`](crate::Board) holds.
    DoesNotFit,
}

impl BoardError {
    #[cold]
    pub(crate) fn unexpected(found: impl fmt::Display, expected: impl fmt::Display) -> Self {
        Self::Malformed(format!("found {found}, expected {expected}"))
    }

    pub(crate) fn unexpected_text(found: &str, expected: &str) -> Self {
        Self::unexpected(format_args!("`{}`", found.escape_debug()), expected)
    }
}

impl fmt::Display for BoardError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Malformed(message) => message,
            Self::DoesNotFit => "a Board is 4x4 and holds tiles up to 32768",
        })
    }
}

impl std::error::Error for BoardError {}
