//! Readers that give notice before they wait, so that finished games need not wait with them.
//!
//! The notice is an error of kind `WouldBlock`, which decoders pass on without losing their place.

use std::{
    io::{self, BufRead, Cursor, ErrorKind, Read},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use super::walk::ByteStream;

/// The size of one read. It is more than a pipe holds and not a round number, so a read that fills it is unlikely to
/// have emptied its source.
const BLOCK_BYTES: usize = 250_007;
const BLOCKS_AHEAD: usize = 16;

/// The longest that text from a pipe is held back in the hope of more.
const PATIENCE: Duration = Duration::from_millis(50);

#[derive(Debug, thiserror::Error)]
#[error("the next read may wait")]
struct Pause;

pub(super) fn pause() -> io::Error {
    io::Error::new(ErrorKind::WouldBlock, Pause)
}

pub(super) fn is_pause(error: &io::Error) -> bool {
    error.get_ref().is_some_and(|cause| cause.is::<Pause>())
}

/// Reads on the caller's thread. A borrowed reader needs this, because a thread that was blocked in it could not be
/// abandoned.
pub(super) fn on_this_thread(reader: ByteStream<'_>) -> ByteStream<'_> {
    Box::new(AfterShortReads { reader: io::BufReader::with_capacity(BLOCK_BYTES, reader), was_short: false })
}

struct AfterShortReads<'a> {
    reader: io::BufReader<ByteStream<'a>>,
    was_short: bool,
}

impl Read for AfterShortReads<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.reader.buffer().is_empty() {
            if std::mem::take(&mut self.was_short) {
                return Err(pause());
            }
            self.was_short = (1..BLOCK_BYTES).contains(&self.reader.fill_buf()?.len());
        }
        let count = self.reader.buffer().read(buffer)?;
        self.reader.consume(count);
        Ok(count)
    }
}

/// Reads a pipe or a terminal ahead on another thread, so that a pause is observed and need not be guessed.
pub(super) fn on_its_own_thread(reader: ByteStream<'static>) -> ByteStream<'static> {
    let (hand_over, handed) = mpsc::channel::<ByteStream<'static>>();
    let (sender, blocks) = mpsc::sync_channel(BLOCKS_AHEAD);
    let read_ahead = move || {
        let Ok(mut reader) = handed.recv() else { return };
        let mut block = vec![0; BLOCK_BYTES];
        loop {
            let result = match reader.read(&mut block) {
                Ok(0) => return,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                result => result.map(|count| block[..count].to_vec()),
            };
            let has_failed = result.is_err();
            if sender.send(result).is_err() || has_failed {
                return;
            }
        }
    };
    // If the thread cannot start, its end of the channel is gone, and the reader comes back.
    let _ = thread::Builder::new().spawn(read_ahead);
    match hand_over.send(reader) {
        Ok(()) => Box::new(ReadAhead { blocks, block: Cursor::default(), deadline: None }),
        Err(returned) => on_this_thread(returned.0),
    }
}

struct ReadAhead {
    blocks: Receiver<io::Result<Vec<u8>>>,
    block: Cursor<Vec<u8>>,
    /// The time by which a pause must be announced, for the text that has arrived since the last pause.
    deadline: Option<Instant>,
}

impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.block.fill_buf()?.is_empty() {
            let block = match self.deadline {
                Some(deadline) => {
                    self.blocks.recv_timeout(deadline.saturating_duration_since(Instant::now()))
                }
                None => self.blocks.recv().map_err(RecvTimeoutError::from),
            };
            match block {
                Ok(block) => self.block = Cursor::new(block?),
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
                Err(RecvTimeoutError::Timeout) => {
                    self.deadline = None;
                    return Err(pause());
                }
            }
            self.deadline.get_or_insert_with(|| Instant::now() + PATIENCE);
        }
        self.block.read(buffer)
    }
}
