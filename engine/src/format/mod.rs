//! The formats: from a chunk of text to a tape, and from steps to text. Nothing here does any I/O.

mod appender;
mod boards;
mod charset;
mod cursor;
mod descriptor;
mod detect;
mod digits;
mod foreign;
mod likeness;
mod list;
mod parser;
mod recording;
mod script;
mod sift;
mod spelling;
mod writer;
mod writing;

pub(crate) use appender::Appender;
pub(crate) use boards::array_parser;
pub(crate) use cursor::LOOKAHEAD;
pub(crate) use descriptor::Head;
pub(crate) use detect::{Detected, HEAD_BYTES, LONG_HEAD_BYTES, detect};
pub use list::Format;
pub(crate) use parser::{ChunkParser, Parser};
#[cfg(test)]
pub(crate) use recording::FAST_STEPS;
pub(crate) use script::NO_MOVE;
pub(crate) use writing::GameSoFar;
