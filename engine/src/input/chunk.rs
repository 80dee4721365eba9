use std::{fs::File, io, ops::Range, sync::Arc};

/// A stretch of one text, and a little of what follows it.
pub(crate) struct Chunk {
    pub(super) bytes: Bytes,
    /// The length of the chunk without the overlap. The next chunk starts there.
    pub(crate) length: usize,
    pub(crate) next: Next,
}

pub(super) enum Bytes {
    Held(Vec<u8>),
    /// A range of a file. The thread that needs the bytes reads them, each time it needs them.
    InFile {
        file: Arc<File>,
        offset: u64,
        length: usize,
    },
}

/// What comes after a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Next {
    Chunk,
    End,
    Fault,
}

impl Chunk {
    /// As much of this range as the text has, overlap included.
    pub(crate) fn text<'a>(&'a self, range: Range<usize>, buffer: &'a mut Buffer) -> io::Result<&'a [u8]> {
        match &self.bytes {
            Bytes::Held(text) => Ok(&text[range.start.min(text.len())..range.end.min(text.len())]),
            Bytes::InFile { file, offset, length } => {
                let text = buffer.first(range.end.min(*length).saturating_sub(range.start));
                read_at(file, offset + range.start as u64, text).map(|()| &*text)
            }
        }
    }
}

/// Memory to read the pieces of chunks into.
#[derive(Default)]
pub(crate) struct Buffer(Vec<u8>);

impl Buffer {
    fn first(&mut self, bytes: usize) -> &mut [u8] {
        if self.0.len() < bytes {
            self.0.resize(bytes, 0);
        }
        &mut self.0[..bytes]
    }
}

#[cfg(unix)]
pub(super) fn read_at(file: &File, offset: u64, text: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, text, offset).map_err(|error| match error.kind() {
        kind @ io::ErrorKind::UnexpectedEof => {
            io::Error::new(kind, "the file shrank while it was being read")
        }
        _ => error,
    })
}

/// Other systems read every file as a stream, and never call this.
#[cfg(not(unix))]
pub(super) fn read_at(_: &File, _: u64, _: &mut [u8]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
