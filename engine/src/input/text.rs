//! An open input, dealt out in chunks.

use std::{
    fs::File,
    io::{self, Seek, SeekFrom},
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use super::{
    chunk::{Bytes, Chunk, Next, read_at},
    decode::{Decoder, Fault, Stop},
    pause,
    walk::{ByteStream, Content},
};

/// A smaller file is read whole and closed, so that a thread with many files has few of them open.
const MIN_SEEKABLE_BYTES: u64 = 512 << 10;

/// A cut is first sought this near the end of a chunk, and then ever further back.
const FIRST_SEARCH_BYTES: usize = 4 << 10;

pub(crate) struct Text<'a> {
    decoder: Decoder<'a>,
    /// A file whose bytes are the text, and what is left of it. Any thread can read any part.
    seekable: Option<(Arc<File>, Range<u64>)>,
    /// A pause, a fault or the end, which must be reported before any more text.
    due: Option<Due>,
    progress: Arc<AtomicU64>,
}

enum Due {
    Pause,
    Fault(Fault),
    End,
}

/// What a text gives next.
pub(crate) enum NextChunk<C> {
    /// A chunk and, if it ends at a cut, the guess at how the next chunk starts.
    Chunk(Chunk, Option<C>),
    /// The next read may wait.
    Pause,
    Fault(Fault),
    End,
}

impl<'a> Text<'a> {
    /// Opens a text. A failure is reported by the first `read`. `progress` counts the bytes before any decoding.
    pub(crate) fn open(content: Content<'a>, head_bytes: usize, progress: &Arc<AtomicU64>) -> Self {
        let mut seekable = None;
        let mut due = None;
        let mut first_read = head_bytes;
        let reader = match content {
            Content::File(path, Some(size)) => File::open(path).map(|file| -> ByteStream<'a> {
                first_read = head_bytes.min(size as usize + 1);
                Box::new(Arc::clone(&seekable.insert((Arc::new(file), 0..size)).0))
            }),
            Content::File(path, None) => {
                File::open(path).map(|pipe| pause::on_its_own_thread(Box::new(pipe)))
            }
            Content::Stdin => Ok(match redirected_stdin() {
                Some(file) => Box::new(Arc::clone(&seekable.insert(file).0)),
                None => pause::on_its_own_thread(Box::new(io::stdin())),
            }),
            Content::Reader(reader) => Ok(pause::on_this_thread(reader)),
            Content::Array { .. } => Ok(Box::new(io::empty()) as ByteStream<'a>),
            Content::EmptyFolder => {
                due = Some(Due::Fault(Fault::EmptyFolder));
                Ok(Box::new(io::empty()) as ByteStream<'a>)
            }
            Content::Unreadable(error) => Err(error),
        };
        let reader = reader.unwrap_or_else(|error| {
            due = Some(Due::Fault(Fault::Unreadable(error)));
            Box::new(io::empty())
        });
        let decoder =
            Decoder::new(Box::new(CountingReader { reader, progress: Arc::clone(progress) }), first_read);
        let is_worth_seeking = |range: &Range<u64>| range.end - range.start >= MIN_SEEKABLE_BYTES;
        let seekable =
            seekable.filter(|(_, range)| cfg!(unix) && decoder.is_plain && is_worth_seeking(range));
        Self { decoder, seekable, due, progress: Arc::clone(progress) }
    }

    /// Returns the first `bytes` of the text, and whether they are all of it. If a stream pauses earlier, it returns
    /// the whole lines so far, provided that `enough` accepts them.
    pub(crate) fn head(&mut self, bytes: usize, mut enough: impl FnMut(&[u8]) -> bool) -> (&[u8], bool) {
        let mut offered = 0;
        loop {
            self.decoder.fill(bytes);
            let text = &self.decoder.text;
            if text.len() >= bytes || !matches!(self.decoder.stop, Some(Stop::Paused)) {
                return (&self.decoder.text[..text.len().min(bytes)], text.len() < bytes);
            }
            let lines = whole_lines(text);
            if lines > offered && enough(&text[..lines]) {
                return (&self.decoder.text[..lines], false);
            }
            offered = lines;
            self.decoder.resume();
        }
    }

    /// Stops reading and returns true, unless the text has a fault of its own, which is then the better thing to
    /// report.
    pub(crate) fn abandon(&mut self) -> bool {
        let is_sound = self.due.is_none() && !matches!(self.decoder.stop, Some(Stop::Failed(_)));
        if is_sound {
            self.due = Some(Due::End);
        }
        is_sound
    }

    /// The next chunk has at most `bytes`, and after them `overlap` more unless it ends with a line or the
    /// text. It ends at a cut if `find_cut` sees one in a piece of its second half.
    pub(crate) fn read<C>(
        &mut self,
        bytes: usize,
        overlap: usize,
        find_cut: impl Fn(&[u8]) -> Option<(usize, C)>,
    ) -> NextChunk<C> {
        match self.due.take() {
            Some(Due::Pause) => return NextChunk::Pause,
            Some(Due::Fault(fault)) => {
                self.due = Some(Due::End);
                return NextChunk::Fault(fault);
            }
            Some(Due::End) => return NextChunk::End,
            None => {}
        }
        let (chunk, cut) = match self.seekable {
            Some(_) => self.next_in_file(bytes, overlap, find_cut),
            None => self.next_in_stream(bytes, overlap, find_cut),
        };
        NextChunk::Chunk(chunk, cut)
    }

    fn next_in_file<C>(
        &mut self,
        bytes: usize,
        overlap: usize,
        find_cut: impl Fn(&[u8]) -> Option<(usize, C)>,
    ) -> (Chunk, Option<C>) {
        let (file, rest) = self.seekable.as_mut().expect("the caller saw the file");
        let offset = rest.start;
        let left = rest.end - rest.start;
        let (length, cut, next) = if left <= (bytes + overlap) as u64 {
            // Leaves a redirected stdin where reading it through would.
            let _ = (&**file).seek(SeekFrom::Start(rest.end));
            self.due = Some(Due::End);
            (left as usize, None, Next::End)
        } else {
            let (length, cut) = search(bytes, |window| {
                let mut text = vec![0; window.len()];
                read_at(file, offset + window.start as u64, &mut text).ok()?;
                find_cut(&text)
            });
            (length, cut, Next::Chunk)
        };
        rest.start += length as u64;
        // The head was counted as it was read.
        let counted = std::mem::take(&mut self.decoder.text).len();
        self.progress.fetch_add(length.saturating_sub(counted) as u64, Ordering::Relaxed);
        let with_overlap = left.min((length + overlap) as u64) as usize;
        let bytes = Bytes::InFile { file: Arc::clone(file), offset, length: with_overlap };
        (Chunk { bytes, length, next }, cut)
    }

    fn next_in_stream<C>(
        &mut self,
        bytes: usize,
        overlap: usize,
        find_cut: impl Fn(&[u8]) -> Option<(usize, C)>,
    ) -> (Chunk, Option<C>) {
        self.decoder.fill(bytes + overlap + 1);
        let text = &self.decoder.text;
        let (length, cut, next) = if text.len() > bytes + overlap {
            let (length, cut) = search(bytes, |window| find_cut(&text[window]));
            (length, cut, Next::Chunk)
        } else {
            let (length, next, due) = match self.decoder.stop.take() {
                Some(Stop::Paused) => {
                    (whole_lines(text).max(text.len().saturating_sub(overlap)), Next::Chunk, Due::Pause)
                }
                Some(Stop::Failed(error)) => (text.len(), Next::Fault, Due::Fault(self.decoder.blame(error))),
                Some(Stop::Ended) | None => (text.len(), Next::End, Due::End),
            };
            self.due = Some(due);
            (length, None, next)
        };
        let rest = self.decoder.text[length..].to_vec();
        let mut text = std::mem::replace(&mut self.decoder.text, rest);
        text.truncate(length + overlap);
        (Chunk { bytes: Bytes::Held(text), length, next }, cut)
    }
}

/// The length of a chunk of at most `bytes`, and its cut if it has one. `look` searches a window of the chunk.
fn search<C>(bytes: usize, look: impl Fn(Range<usize>) -> Option<(usize, C)>) -> (usize, Option<C>) {
    let mut width = FIRST_SEARCH_BYTES;
    loop {
        let start = bytes - width.min(bytes / 2);
        match look(start..bytes) {
            Some((offset, cut)) => return (start + offset, Some(cut)),
            None if width >= bytes / 2 => return (bytes, None),
            None => width *= 8,
        }
    }
}

/// The length of the lines that have surely ended. A CR at the very end may be half of a CRLF.
fn whole_lines(text: &[u8]) -> usize {
    memchr::memrchr2(b'\n', b'\r', text.strip_suffix(b"\r").unwrap_or(text)).map_or(0, |end| end + 1)
}

/// The regular file behind stdin, and what is left of it.
#[cfg(unix)]
fn redirected_stdin() -> Option<(Arc<File>, Range<u64>)> {
    let mut file = File::from(std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned().ok()?);
    let size = file.metadata().ok().filter(|metadata| metadata.is_file())?.len();
    let start = file.stream_position().ok()?.min(size);
    Some((Arc::new(file), start..size))
}

#[cfg(not(unix))]
fn redirected_stdin() -> Option<(Arc<File>, Range<u64>)> {
    None
}

struct CountingReader<'a> {
    reader: ByteStream<'a>,
    progress: Arc<AtomicU64>,
}

impl io::Read for CountingReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.progress.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}
