//! Decides whether a document that stops early is a bad game or an I/O error.

use std::io::{self, ErrorKind};

use crate::{input, rules::Error};

/// Why a document stops before its end.
pub(super) enum DocumentFault {
    /// The data itself is damaged, which counts as a bad game.
    Damaged(Error),
    Unreadable(io::Error),
}

impl From<input::Fault> for DocumentFault {
    fn from(fault: input::Fault) -> Self {
        match fault {
            input::Fault::EmptyFolder => Self::Damaged(Error::unexpected("a folder with no files", "games")),
            input::Fault::DamagedGzip(error) => Self::Damaged(damaged_gzip(&error)),
            input::Fault::Unreadable(error) => Self::Unreadable(error),
        }
    }
}

fn damaged_gzip(error: &io::Error) -> Error {
    // Only the checksum at its end vouches for a member's text.
    let proviso =
        if error.kind() == ErrorKind::UnexpectedEof { "unless it was only cut short, " } else { "" };
    Error::unexpected(format_args!("damaged gzip data ({error})"), "the rest of the text")
        .with_hint(&format!("{proviso}the earlier results from this file may be wrong"))
}
