//! Undoes gzip and UTF-16.

use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytes;

use super::{
    gzip::{self, Gunzip},
    pause::{is_pause, pause},
    walk::ByteStream,
};

/// Why a text stops before its end.
#[derive(Debug)]
pub(crate) enum Fault {
    EmptyFolder,
    DamagedGzip(io::Error),
    Unreadable(io::Error),
}

/// Why the decoder can give no more text for now.
#[derive(Debug)]
pub(super) enum Stop {
    Paused,
    Ended,
    Failed(io::Error),
}

/// A reader under any number of decoders.
pub(super) struct Decoder<'a> {
    reader: ByteStream<'a>,
    /// The text that has been decoded and not yet taken.
    pub(super) text: Vec<u8>,
    /// Why reading has stopped. Nothing is read while this is set, since a terminal would wait for more input after its
    /// end.
    pub(super) stop: Option<Stop>,
    /// Whether the text is the reader's own bytes.
    pub(super) is_plain: bool,
    is_gzip: bool,
}

impl<'a> Decoder<'a> {
    /// `first_read` is how much to read at once, if no decoder turns out to be needed.
    pub(super) fn new(reader: ByteStream<'a>, first_read: usize) -> Self {
        let mut decoder = Self { reader, text: Vec::new(), stop: None, is_plain: true, is_gzip: false };
        decoder.fill(first_read);
        if decoder.starts_with([0x1f, 0x8b]) {
            decoder.wrap(Gunzip::new);
            decoder.is_gzip = true;
        }
        if decoder.starts_with([0xff, 0xfe]) || decoder.starts_with([0xfe, 0xff]) {
            // The decoder would take a pause within its first three bytes for a failure.
            decoder.wait_for(3);
            decoder.wrap(DecodeReaderBytes::new);
        }
        decoder
    }

    /// Reads until the text has so many bytes, or stops.
    pub(super) fn fill(&mut self, bytes: usize) {
        let wanted = bytes.saturating_sub(self.text.len());
        if self.stop.is_none() && wanted > 0 {
            self.text.reserve(wanted);
            self.stop = match self.reader.by_ref().take(wanted as u64).read_to_end(&mut self.text) {
                Ok(count) => (count < wanted).then_some(Stop::Ended),
                Err(error) if is_pause(&error) => Some(Stop::Paused),
                Err(error) => Some(Stop::Failed(error)),
            };
        }
    }

    /// Lets the next `fill` wait, and says whether there was a pause.
    pub(super) fn resume(&mut self) -> bool {
        self.stop.take_if(|stop| matches!(stop, Stop::Paused)).is_some()
    }

    fn wait_for(&mut self, bytes: usize) {
        self.fill(bytes);
        while self.text.len() < bytes && self.resume() {
            self.fill(bytes);
        }
    }

    fn starts_with(&mut self, magic: [u8; 2]) -> bool {
        self.wait_for(magic.len());
        self.text.starts_with(&magic)
    }

    /// Puts the text back, and a decoder on top.
    fn wrap<D: Read + Send + 'a>(&mut self, decoder: impl FnOnce(ByteStream<'a>) -> D) {
        let rest = std::mem::replace(&mut self.reader, Box::new(io::empty()));
        let rest = Stopping { stop: self.stop.take(), rest };
        self.reader = Box::new(decoder(Box::new(Cursor::new(std::mem::take(&mut self.text)).chain(rest))));
        self.is_plain = false;
    }

    pub(super) fn blame(&self, error: io::Error) -> Fault {
        if self.is_gzip && gzip::is_damage(&error) {
            Fault::DamagedGzip(error)
        } else {
            Fault::Unreadable(error)
        }
    }
}

/// A reader that has stopped, and does so once more for the decoder above it.
struct Stopping<'a> {
    stop: Option<Stop>,
    rest: ByteStream<'a>,
}

impl Read for Stopping<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let result = match self.stop.take() {
            None => return self.rest.read(buffer),
            Some(Stop::Paused) => return Err(pause()),
            Some(Stop::Ended) => Ok(0),
            Some(Stop::Failed(error)) => Err(error),
        };
        self.stop = Some(Stop::Ended);
        result
    }
}
