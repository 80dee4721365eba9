//! Reads paths and streams as chunks of text. This layer does not know the formats or the rules of the game.

mod chunk;
mod decode;
mod gzip;
mod name;
mod pause;
mod text;
mod walk;

pub(crate) use chunk::{Buffer, Chunk, Next};
pub(crate) use decode::Fault;
pub use name::escaped;
pub(crate) use name::named;
pub(crate) use text::{NextChunk, Text};
pub use walk::Input;
pub(crate) use walk::{Content, InputFile};
