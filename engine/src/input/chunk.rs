use std::{
    alloc::{Layout, handle_alloc_error},
    fs::File,
    io,
    sync::Arc,
};

use memmap2::MmapMut;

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
    /// The text, overlap included.
    pub(crate) fn text<'a>(&'a self, buffer: &'a mut Buffer) -> io::Result<&'a [u8]> {
        match &self.bytes {
            Bytes::Held(text) => Ok(text),
            Bytes::InFile { file, offset, length } => {
                let text = buffer.first(*length);
                read_at(file, *offset, text).map(|()| &*text)
            }
        }
    }
}

/// Memory to read chunks into, in huge pages where the system offers them. Touching a few megabytes of small
/// pages for the first time costs as much as replaying them.
#[derive(Default)]
pub(crate) struct Buffer(Option<MmapMut>);

impl Buffer {
    fn first(&mut self, bytes: usize) -> &mut [u8] {
        self.0.take_if(|memory| memory.len() < bytes);
        let memory = self.0.get_or_insert_with(|| {
            let bytes = bytes.next_multiple_of(4 << 20).max(1);
            let layout = Layout::array::<u8>(bytes).expect("a chunk is a few megabytes");
            let memory = MmapMut::map_anon(bytes).unwrap_or_else(|_| handle_alloc_error(layout));
            // Only advice: small pages will do.
            #[cfg(target_os = "linux")]
            let _ = memory.advise(memmap2::Advice::HugePage);
            memory
        });
        &mut memory[..bytes]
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
