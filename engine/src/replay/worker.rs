//! One thread's work on a share: read it, and play the games that lie wholly within it.

use std::{
    ops::Range,
    sync::atomic::{AtomicU64, Ordering},
};

use memmap2::MmapMut;

use super::{
    Event, Replayer,
    batch::{Batch, MAX_EVENTS},
    buffer,
    source::{Files, Task, read_stretch},
    stream::{Ending, Piece, Stream},
};
use crate::{
    Place,
    format::{Cut, Parser, Sink},
};

/// Shares are sized to hold about this many games, so that short games stay in the cache.
const GAMES_PER_SHARE: usize = MAX_EVENTS / 4;
const MIN_SHARE_BYTES: usize = 32 << 10;

/// A worker stops opening files once it has this much text to pass on unread.
const MAX_UNREAD_BYTES: usize = 512 << 10;

/// What a worker made of a share.
#[derive(Default)]
pub(super) struct Share<'a> {
    pub(super) parts: Vec<Part>,
    /// The events of all the parts' bodies, in order.
    pub(super) events: Vec<Event>,
    /// The files for which there was no room.
    pub(super) leftover: Files<'a>,
}

/// A piece of one input: `head`, then the games that the worker played, then `body.tail`.
pub(super) struct Part {
    pub(super) piece: Piece,
    /// The text up to the first cut, or all of it if there is no body.
    pub(super) head: Vec<u8>,
    pub(super) body: Option<Body>,
}

/// Lines count from 1 at the cut.
pub(super) struct Body {
    /// How many line ends `head` has after the cut.
    pub(super) overlap_lines: u64,
    pub(super) events: usize,
    /// The text from the last game on, unless the input ended with it.
    pub(super) tail: Option<(Place, Vec<u8>)>,
}

impl Part {
    fn unread_bytes(&self) -> usize {
        self.head.len()
            + self.body.as_ref().and_then(|body| body.tail.as_ref()).map_or(0, |(_, text)| text.len())
    }
}

pub(super) struct Worker<'a> {
    settings: &'a Replayer,
    progress: &'a AtomicU64,
    buffer: MmapMut,
    share_bytes: usize,
    batch: Batch<'a>,
    /// The bytes parsed for the present share.
    parsed: usize,
}

impl<'a> Worker<'a> {
    pub(super) fn new(settings: &'a Replayer, share_bytes: usize, progress: &'a AtomicU64) -> Self {
        Self {
            settings,
            progress,
            buffer: buffer::allocate(share_bytes),
            share_bytes,
            batch: Batch::new(settings),
            parsed: 0,
        }
    }

    pub(super) fn buffer(&mut self) -> &mut [u8] {
        &mut self.buffer[..self.share_bytes]
    }

    pub(super) fn work(&mut self, task: Task<'a>) -> Share<'a> {
        let mut share = Share::default();
        match task {
            Task::Buffered(length, piece) => share.parts.push(self.parse(0..length, piece)),
            Task::Stretch(file, offset, mut length, mut piece) => {
                if let Err(error) = read_stretch(&file, offset, &mut self.buffer[..length]) {
                    (length, piece.ending) = (0, Some(Ending::Unreadable(error)));
                }
                self.progress.fetch_add(length as u64, Ordering::Relaxed);
                share.parts.push(self.parse(0..length, piece));
            }
            Task::Files(files) => {
                share.leftover = files;
                self.read_files(&mut share);
            }
        }
        self.batch.play(&self.buffer);
        share.events = self.batch.take_events();
        if let Some(bytes_per_game) = std::mem::take(&mut self.parsed).checked_div(share.events.len()) {
            self.share_bytes = (bytes_per_game * GAMES_PER_SHARE).max(MIN_SHARE_BYTES).min(self.buffer.len());
        }
        share
    }

    /// Reads `share.leftover`, for as long as the results stay small.
    fn read_files(&mut self, share: &mut Share<'a>) {
        let files = &mut share.leftover;
        let (mut used, mut unread) = (0, 0);
        while unread < MAX_UNREAD_BYTES && !self.batch.is_full() {
            let open = |entry| Box::new(Stream::open(entry, self.settings.format, self.progress));
            let Some(mut stream) = files.open.take().or_else(|| files.waiting.pop_front().map(open)) else {
                break;
            };
            if used == self.buffer.len() {
                self.batch.play(&self.buffer);
                used = 0;
            }
            let (length, piece) = stream.fill(&mut self.buffer[used..]);
            files.open = piece.ending.is_none().then_some(stream);
            let part = self.parse(used..used + length, piece);
            used += length;
            unread += part.unread_bytes();
            share.parts.push(part);
        }
    }

    fn parse(&mut self, range: Range<usize>, piece: Piece) -> Part {
        let format = piece.document.dialect.format;
        let cut = match (self.settings.traced, piece.is_first) {
            (true, _) => None,
            (false, true) => Some(Cut { start: 0, settled: 0, lines: 0 }),
            (false, false) => Cut::find(&self.buffer[range.clone()], format),
        };
        let body = cut.and_then(|cut| self.parse_body(range.start + cut.start..range.end, &piece, cut.lines));
        let head_length = cut.filter(|_| body.is_some()).map_or(range.len(), |cut| cut.settled);
        Part { piece, head: self.buffer[range][..head_length].to_vec(), body }
    }

    fn parse_body(&mut self, range: Range<usize>, piece: &Piece, overlap_lines: u64) -> Option<Body> {
        let (text, dialect) = (&self.buffer[range.clone()], piece.document.dialect);
        let mut parser =
            Parser::new(dialect, self.settings.backend, (!piece.is_first).then_some(Place::START));
        let events_before = self.batch.event_count();
        self.batch.open(dialect, range);
        let is_last = matches!(piece.ending, Some(Ending::Complete));
        let used = parser.feed(text, is_last, &mut self.batch);
        self.parsed += used;
        let tail = if is_last && used == text.len() {
            parser.finish(&mut self.batch);
            None
        } else {
            let mark = self.batch.rewind()?;
            Some((mark.place, text[mark.offset..].to_vec()))
        };
        Some(Body { overlap_lines, events: self.batch.event_count() - events_before, tail })
    }
}
