//! Holds the caller's options, and derives from them the sizes that keep a replay under 128 MiB.

use std::{
    num::NonZeroUsize,
    sync::{
        Arc,
        atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
    thread,
};

use crate::{
    format::{Format, Head},
    play::Backend,
    rules::{Rules, Shape},
    tape::MAX_ENTRIES,
};

#[derive(Clone, Debug)]
pub(super) struct Options {
    pub(super) rules: Rules,
    /// Whether steps are played. If not, games are only parsed, and a passage's steps are valid but its boards are not.
    pub(super) plays_steps: bool,
    pub(super) format: Option<Format>,
    pub(super) boards_field: Option<String>,
    pub(super) backend: Backend,
    pub(super) threads: Option<NonZeroUsize>,
    pub(super) max_moves: u64,
    /// The one game of each document to report.
    pub(super) only_game: Option<u64>,
    pub(super) timed: bool,
    pub(super) passages: bool,
    pub(super) inspects: bool,
    /// The format that the games are being converted to. A game that it cannot hold fails.
    pub(super) target: Option<Format>,
    /// A limit on chunks that tests set, so that a short text meets every kind of cut.
    pub(super) max_chunk_bytes: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            rules: Rules::Lenient,
            plays_steps: true,
            format: None,
            boards_field: None,
            backend: Backend::default(),
            threads: None,
            max_moves: u64::MAX,
            only_game: None,
            timed: false,
            passages: false,
            inspects: false,
            target: None,
            max_chunk_bytes: usize::MAX,
        }
    }
}

impl Options {
    pub(super) fn head<'a>(&'a self, text: &'a [u8], is_whole: bool) -> Head<'a> {
        let Self { backend, rules, target, .. } = *self;
        Head { text, is_whole, backend, rules, boards_field: self.boards_field.as_deref(), target }
    }
}

const MAX_THREADS: usize = 8;

/// Chunks are sized to hold about this many games, so that short games stay in the cache.
const GAMES_PER_CHUNK: usize = MAX_ENTRIES / 4;
const MIN_CHUNK_BYTES: usize = 16 << 10;

/// This fits in the second-level cache of any processor, beside the tape.
const PIECE_BYTES: usize = 128 << 10;

/// What all the threads of one replay share.
pub(super) struct Plan {
    pub(super) options: Options,
    pub(super) threads: usize,
    /// The bytes read so far, as they are stored.
    pub(super) progress: Arc<AtomicU64>,
    /// The mean length in bytes of the latest games.
    bytes_per_game: AtomicUsize,
}

impl Plan {
    pub(super) fn new(options: &Options) -> Self {
        let threads = options.threads.or_else(|| thread::available_parallelism().ok());
        Self {
            options: options.clone(),
            threads: threads.map_or(1, NonZeroUsize::get).min(MAX_THREADS),
            progress: Arc::default(),
            bytes_per_game: AtomicUsize::new(usize::MAX),
        }
    }

    /// How many tasks, or batches, may be under way at once.
    pub(super) fn window(&self) -> usize {
        if self.threads == 1 { 1 } else { self.threads + 2 }
    }

    /// The most text for one tape. 4 MB keeps 64 lanes busy with games of a few thousand moves.
    pub(super) fn tape_bytes(&self) -> usize {
        let bytes = (4_000_000 >> u8::from(self.threads > 4)) >> u8::from(self.options.passages);
        self.options.max_chunk_bytes.min(bytes)
    }

    pub(super) fn chunk_bytes(&self, format: Format) -> usize {
        let for_games =
            self.bytes_per_game.load(Relaxed).saturating_mul(GAMES_PER_CHUNK).max(MIN_CHUNK_BYTES);
        // Times take more room on the tape than in the text.
        for_games.min((self.tape_bytes() >> u8::from(format.descriptor().has_times)).max(1))
    }

    /// How much of a chunk is read and parsed at a time.
    pub(super) fn piece_bytes(&self, format: Format) -> usize {
        let bytes = if format.descriptor().is_read_in_pieces { PIECE_BYTES } else { usize::MAX };
        bytes.min(self.options.max_chunk_bytes.div_ceil(2))
    }

    pub(super) fn note_games(&self, games: usize, bytes: usize) {
        self.bytes_per_game.store(bytes.checked_div(games).unwrap_or(usize::MAX), Relaxed);
    }

    /// The most text that a caller might make of one batch.
    pub(super) fn max_batch_weight(&self) -> usize {
        (24 << 20) / self.threads.max(2)
    }

    /// The most text that a caller might make of one board: drawn, or in JSON with the file's name.
    pub(super) fn board_weight(file: &str, shape: Shape) -> usize {
        128 + 2 * file.len() + 20 * shape.cells()
    }
}
