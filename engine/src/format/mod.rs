//! The formats: from a chunk of text to a tape, and from steps to text. Nothing here does any I/O.

mod alphabet;
mod boards;
mod charset;
mod cursor;
mod descriptor;
mod detect;
mod foreign;
mod lines;
mod list;
mod parser;
mod script;
mod spelling;
mod tcg;
mod verse;
mod verse_old;
mod writer;

pub(crate) use cursor::LOOKAHEAD;
pub(crate) use descriptor::{Head, Pen};
pub(crate) use detect::{Detected, HEAD_BYTES, LONG_HEAD_BYTES, detect};
pub use list::Format;
pub(crate) use parser::{Parser, Reader};
pub use writer::Writer;
