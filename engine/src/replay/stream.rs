//! Opens an input, undoes gzip and UTF-16, and tells its format.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Cursor, ErrorKind, Read},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use encoding_rs_io::DecodeReaderBytes;
use flate2::read::MultiGzDecoder;

use super::input::{Content, Entry, Reader};
use crate::{
    Error, Format,
    format::{Dialect, HEAD_BYTES},
};

/// What all the pieces of one input share.
pub(super) struct Document {
    pub(super) name: String,
    pub(super) dialect: Dialect,
}

/// Why an input has no more text.
pub(super) enum Ending {
    Complete,
    /// The data is at fault.
    Damaged(Error),
    Unreadable(io::Error),
}

/// Where some text lies in its input.
pub(super) struct Piece {
    pub(super) document: Arc<Document>,
    pub(super) is_first: bool,
    pub(super) ending: Option<Ending>,
}

pub(super) struct Stream<'a> {
    pub(super) document: Arc<Document>,
    /// The file, if its bytes are the text, so that threads can read it at any offset.
    pub(super) plain_file: Option<Arc<File>>,
    is_first: bool,
    /// The text that was read to tell the format.
    head: Cursor<Vec<u8>>,
    decoder: Decoder<'a>,
}

impl<'a> Stream<'a> {
    /// Cannot fail: a fault is the stream's ending. `progress` counts the bytes as they are stored.
    pub(super) fn open(entry: Entry<'a>, format: Option<Format>, progress: &'a AtomicU64) -> Self {
        let mut file = None;
        let reader: Result<Reader<'a>, Ending> = match entry.content {
            Content::File(path, _) => match File::open(path) {
                Ok(opened) => Ok(Box::new(Arc::clone(file.insert(Arc::new(opened))))),
                Err(error) => Err(Ending::Unreadable(error)),
            },
            Content::Reader(reader) => Ok(reader),
            Content::EmptyFolder => {
                Err(Ending::Damaged(Error::unexpected("a folder with no files", "games")))
            }
            Content::Unreadable(error) => Err(Ending::Unreadable(error)),
        };
        let mut decoder = match reader {
            Ok(reader) => Decoder::new(Box::new(Counted { reader, progress }), None),
            Err(ending) => Decoder::new(Box::new(io::empty()), Some(ending)),
        };
        let mut head = decoder.read_head();
        if head.starts_with(&[0x1f, 0x8b]) {
            head = decoder
                .wrap(head, |gzip| InBlocks(BufReader::with_capacity(32 << 10, MultiGzDecoder::new(gzip))));
            (decoder.is_gzip, file) = (true, None);
        }
        if head.starts_with(&[0xff, 0xfe]) || head.starts_with(&[0xfe, 0xff]) {
            head = decoder.wrap(head, DecodeReaderBytes::new);
            file = None;
        }
        let document = Arc::new(Document { name: entry.name, dialect: Dialect::detect(&head, format) });
        Self { document, plain_file: file, is_first: true, head: Cursor::new(head), decoder }
    }

    /// Fills `buffer` unless the text ends first, and returns how much it filled.
    pub(super) fn fill(&mut self, buffer: &mut [u8]) -> (usize, Piece) {
        let mut filled = self.head.read(buffer).unwrap_or(0);
        while filled < buffer.len() && self.decoder.stop.is_none() {
            match self.decoder.reader.read(&mut buffer[filled..]) {
                Ok(0) => self.decoder.stop = Some(Ok(())),
                Ok(count) => filled += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => self.decoder.stop = Some(Err(error)),
            }
        }
        let is_head_used = self.head.position() == self.head.get_ref().len() as u64;
        let ending = if is_head_used { self.decoder.ending() } else { None };
        let is_first = std::mem::take(&mut self.is_first);
        (filled, Piece { document: Arc::clone(&self.document), is_first, ending })
    }
}

/// A reader under any number of decoders.
struct Decoder<'a> {
    reader: Reader<'a>,
    /// Set once the reader has ended or failed. It is not read again: a terminal would wait for more.
    stop: Option<io::Result<()>>,
    is_gzip: bool,
    /// Why there was nothing to read at all.
    fault: Option<Ending>,
}

impl<'a> Decoder<'a> {
    fn new(reader: Reader<'a>, fault: Option<Ending>) -> Self {
        Self { reader, stop: None, is_gzip: false, fault }
    }

    fn read_head(&mut self) -> Vec<u8> {
        let mut head = Vec::with_capacity(HEAD_BYTES);
        match self.reader.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head) {
            Ok(HEAD_BYTES) => {}
            result => self.stop = Some(result.map(drop)),
        }
        head
    }

    /// Puts `head` back, adds a decoder on top, and reads the new head.
    fn wrap<D: Read + Send + 'a>(&mut self, head: Vec<u8>, decoder: impl FnOnce(Reader<'a>) -> D) -> Vec<u8> {
        let rest = std::mem::replace(&mut self.reader, Box::new(io::empty()));
        let rest = self.stop.take().map_or(rest, |stop| Box::new(Stopped(stop)));
        self.reader = Box::new(decoder(Box::new(Cursor::new(head).chain(rest))));
        self.read_head()
    }

    fn ending(&mut self) -> Option<Ending> {
        let ending = match self.stop.take()? {
            Ok(()) => self.fault.take().unwrap_or(Ending::Complete),
            Err(error)
                if self.is_gzip
                    && matches!(error.kind(), ErrorKind::UnexpectedEof | ErrorKind::InvalidInput) =>
            {
                Ending::Damaged(Error::unexpected(
                    format_args!("damaged gzip data ({error})"),
                    "the rest of the text",
                ))
            }
            Err(error) => Ending::Unreadable(error),
        };
        Some(ending)
    }
}

/// Reads a block at a time however much is asked for. The inflater drops what it has made in a call that
/// fails, and how much text survives damage must not depend on the size of a share.
struct InBlocks<R>(BufReader<R>);

impl<R: Read> Read for InBlocks<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.fill_buf()?.read(buffer)?;
        self.0.consume(count);
        Ok(count)
    }
}

/// Stands in for a reader that has ended or failed, and does the same once more.
struct Stopped(io::Result<()>);

impl Read for Stopped {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        std::mem::replace(&mut self.0, Ok(())).map(|()| 0)
    }
}

struct Counted<'a> {
    reader: Reader<'a>,
    progress: &'a AtomicU64,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.progress.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}
