//! Deals the inputs out as shares: a stretch of one large input, or several small files.

use std::{
    collections::VecDeque,
    fs::File,
    io,
    iter::Peekable,
    sync::{Arc, atomic::AtomicU64},
};

use super::{
    Input,
    input::{Content, Entries, Entry},
    stream::{Document, Ending, Piece, Stream},
};
use crate::Format;

const MAX_SHARE_FILES: usize = 1024;

/// A gzip file up to this size goes to one thread whole, so that several can be inflated at once.
const MAX_WHOLE_GZIP_BYTES: u64 = 4 << 20;
/// About how much gzip shrinks a script.
const GZIP_RATIO: u64 = 8;

pub(super) enum Task<'a> {
    /// The source has put so many bytes in the worker's buffer.
    Buffered(usize, Piece),
    /// The worker is to read so many bytes at this offset.
    Stretch(Arc<File>, u64, usize, Piece),
    Files(Files<'a>),
}

/// Small files, the first of which may have been read in part.
#[derive(Default)]
pub(super) struct Files<'a> {
    pub(super) open: Option<Box<Stream<'a>>>,
    pub(super) waiting: VecDeque<Entry<'a>>,
}

impl Files<'_> {
    pub(super) fn is_empty(&self) -> bool {
        self.open.is_none() && self.waiting.is_empty()
    }
}

enum Large<'a> {
    Seekable { file: Arc<File>, document: Arc<Document>, offset: u64, size: u64 },
    Stream(Stream<'a>),
}

pub(super) struct Source<'a> {
    entries: Peekable<Entries<'a>>,
    current: Option<Large<'a>>,
    format: Option<Format>,
    progress: &'a AtomicU64,
}

impl<'a> Source<'a> {
    pub(super) fn new(inputs: Vec<Input<'a>>, format: Option<Format>, progress: &'a AtomicU64) -> Self {
        let entries: Entries<'a> = Box::new(inputs.into_iter().flat_map(Input::into_entries));
        Self { entries: entries.peekable(), current: None, format, progress }
    }

    pub(super) fn is_empty(&mut self) -> bool {
        self.current.is_none() && self.entries.peek().is_none()
    }

    /// The next share, of about the size of `buffer`.
    pub(super) fn next(&mut self, buffer: &mut [u8]) -> Option<Task<'a>> {
        let mut large = match self.current.take() {
            Some(large) => large,
            None => match self.small_files(buffer.len() as u64) {
                files if files.is_empty() => self.open_large()?,
                files => return Some(Task::Files(files)),
            },
        };
        let task = match &mut large {
            Large::Stream(stream) => {
                let (length, piece) = stream.fill(buffer);
                Task::Buffered(length, piece)
            }
            Large::Seekable { file, document, offset, size } => {
                let (start, length) = (*offset, (*size - *offset).min(buffer.len() as u64));
                *offset += length;
                let ending = (offset == size).then_some(Ending::Complete);
                let piece = Piece { document: Arc::clone(document), is_first: start == 0, ending };
                Task::Stretch(Arc::clone(file), start, length as usize, piece)
            }
        };
        if let Task::Buffered(_, Piece { ending: None, .. }) | Task::Stretch(.., Piece { ending: None, .. }) =
            task
        {
            self.current = Some(large);
        }
        Some(task)
    }

    fn small_files(&mut self, share_bytes: u64) -> Files<'a> {
        let (mut files, mut bytes) = (Files::default(), 0);
        while files.waiting.len() < MAX_SHARE_FILES
            && let Some(size) = self.entries.peek().and_then(|entry| small_size(entry, share_bytes))
            && (files.is_empty() || bytes + size <= share_bytes)
        {
            files.waiting.extend(self.entries.next());
            bytes += size;
        }
        files
    }

    fn open_large(&mut self) -> Option<Large<'a>> {
        let entry = self.entries.next()?;
        let size = if let Content::File(_, size) = entry.content { size } else { None };
        let stream = Stream::open(entry, self.format, self.progress);
        Some(match (&stream.plain_file, size) {
            (Some(file), Some(size)) if cfg!(unix) => {
                Large::Seekable { file: Arc::clone(file), document: stream.document, offset: 0, size }
            }
            _ => Large::Stream(stream),
        })
    }
}

/// About how much text an entry has, if it is one for a single thread. A wrong guess costs only time.
fn small_size(entry: &Entry<'_>, share_bytes: u64) -> Option<u64> {
    match entry.content {
        Content::File(_, size) if entry.name.ends_with(".gz") => {
            size.filter(|&size| size <= MAX_WHOLE_GZIP_BYTES).map(|size| size * GZIP_RATIO)
        }
        Content::File(_, size) => size.filter(|&size| size <= share_bytes),
        Content::Reader(_) => None,
        Content::EmptyFolder | Content::Unreadable(_) => Some(0),
    }
}

#[cfg(unix)]
pub(super) fn read_stretch(file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

/// Elsewhere, large files are read as streams.
#[cfg(not(unix))]
pub(super) fn read_stretch(_: &File, _: u64, _: &mut [u8]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
