//! All I/O: from paths and readers to chunks of text. Nothing here knows of 2048.

mod chunk;
mod decode;
mod gzip;
mod name;
mod pause;
mod text;
mod walk;

pub(crate) use chunk::{Buffer, Chunk, Next};
pub(crate) use decode::Fault;
pub(crate) use name::named;
pub use name::{escaped, is_unsafe_to_show};
pub(crate) use text::{NextChunk, Text};
pub use walk::Input;
pub(crate) use walk::{Content, InputFile};
