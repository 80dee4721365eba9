//! Defines `Replayer`, which holds a replay's options and starts it.

use std::{
    io,
    num::{NonZeroU64, NonZeroUsize},
    sync::Arc,
};

use super::{
    batch::Batch,
    join::Join,
    options::{Options, Plan},
    parallel::{Flow, Stage, with_pool},
    stream::Replay,
    tasks::Tasks,
    worker::Worker,
};
use crate::{format::Format, input::Input, play::Backend, rules::Rules};

/// A lone file of this size is replayed sooner than the system can say how many threads there may be.
const TINY_FILE_BYTES: u64 = 4096;

/// Replays any number of games from files, folders and streams, in any [`Format`].
///
/// [`reports`](Self::reports) is an iterator of all that happens. [`replay`](Self::replay) and [`parse`](Self::parse)
/// make lists of one input's games.
///
/// Results come in input order, and are the same for any number of threads and any [`Backend`]. Memory
/// use does not grow with the input.
///
/// ```
/// use tilt2048_engine::{Input, Replayer};
///
/// let script = "0 0 0 0 0 0 4 4 2 4 8 16 4 8 16 32\nd 5 2 s 4 4 a 8 4 w 9 2\n";
/// let games = Replayer::new().replay(Input::reader("sample", script.as_bytes()))?;
/// assert_eq!(games[0].as_ref().unwrap().score, 84);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Replayer(pub(super) Options);

impl Replayer {
    /// Returns a replayer with lenient rules, automatic detection of the format, the fastest back end, and a thread for
    /// each core up to eight.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the rules for scripts. Recordings are always replayed under strict rules.
    pub fn rules(self, rules: Rules) -> Self {
        Self(Options { rules, ..self.0 })
    }

    /// Reads every input in this format.
    pub fn format(self, format: Format) -> Self {
        Self(Options { format: Some(format), ..self.0 })
    }

    /// Reads every input as a log of boards, and only the boards under this key or from this column on.
    pub fn boards_field(self, name: impl Into<String>) -> Self {
        Self(Options { format: Some(Format::Boards), boards_field: Some(name.into()), ..self.0 })
    }

    /// Reads and plays on this back end.
    pub fn backend(self, backend: Backend) -> Self {
        Self(Options { backend, ..self.0 })
    }

    /// Uses at most this many threads, the caller's included. One more may wait on a pipe.
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self(Options { threads: Some(threads), ..self.0 })
    }

    /// Plays only the first steps of each game. The rest must still be well formed, but need not be legal.
    pub fn stop_after(self, moves: u64) -> Self {
        Self(Options { max_moves: moves, ..self.0 })
    }

    /// Reports only the game with this number in each file. It fails if the file has fewer games, or proves to be
    /// damaged.
    pub fn only_game(self, number: NonZeroU64) -> Self {
        Self(Options { only_game: Some(number.get()), ..self.0 })
    }

    /// Fills in [`Outcome::timing`](crate::Outcome::timing) where the format has times.
    pub fn timed(self, timed: bool) -> Self {
        Self(Options { timed, ..self.0 })
    }

    /// Also reports [`Event::Started`](crate::Event::Started), and each game's steps in bulk as [`Event::Passage`](crate::Event::Passage).
    pub fn passages(self, passages: bool) -> Self {
        Self(Options { passages, ..self.0 })
    }

    /// Also reports [`Event::Inspected`](crate::Event::Inspected) at the end of each file.
    pub fn inspecting(self, inspects: bool) -> Self {
        Self(Options { inspects, ..self.0 })
    }

    /// Sets what [`Report::write`](crate::Report::write) needs: passages, and the rules of this format. A game that it cannot hold
    /// fails as [`Unsupported`](crate::ErrorKind::Unsupported).
    pub fn converting_to(self, format: Format) -> Self {
        Self(Options { target: Some(format), rules: format.rules(Rules::Lenient), passages: true, ..self.0 })
    }

    /// Starts a replay on threads of its own, and returns everything that happens in it. Bad games and unreadable files
    /// are [events](crate::Event) like any other.
    ///
    /// ```
    /// use tilt2048_engine::{Event, Input, Replayer};
    ///
    /// let mut lines = Vec::new();
    /// for report in Replayer::new().reports([Input::path("no-such-file"), Input::path("examples/games.txt")])? {
    ///     match report.event {
    ///         Event::Finished(outcome) => lines.push(format!("game {}: {}", report.game, outcome.score)),
    ///         Event::Failed(error) => lines.push(format!("game {}: {error}", report.game)),
    ///         Event::Unreadable(_) => lines.push(format!("cannot read {}", report.file)),
    ///         _ => {}
    ///     }
    /// }
    /// assert_eq!(lines[..2], ["cannot read no-such-file", "game 1: 84"]);
    /// # Ok::<(), std::io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If no thread can be started.
    pub fn reports(&self, inputs: impl IntoIterator<Item = Input<'static>>) -> io::Result<Replay> {
        Replay::start(self, inputs, |batch| batch.filter(|_| true))
    }

    /// Calls `digest` with each batch of reports on any thread, and then `deliver` with each result in order on this
    /// thread, until it returns an error. Use it to spread your own work on the reports over the threads, or if the inputs
    /// or the work borrow something.
    ///
    /// ```
    /// use tilt2048_engine::{Batch, Event, Input, Replayer};
    ///
    /// let best_slide = |batch: Batch| {
    ///     let mut best = 0;
    ///     batch.for_each(|report| {
    ///         if let Event::Passage(passage) = &report.event {
    ///             best = passage.moves().map(|played| played.reward).fold(best, u64::max);
    ///         }
    ///     });
    ///     best
    /// };
    /// let replayer = Replayer::new().passages(true);
    /// let mut best = 0;
    /// replayer.run_in_batches([Input::path("examples/games.txt")], best_slide, |found| {
    ///     best = best.max(found);
    ///     Ok::<(), std::io::Error>(())
    /// })?;
    /// assert_eq!(best, 65536);
    /// # Ok::<(), std::io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Only with the error of `deliver`.
    pub fn run_in_batches<'a, T: Send, E>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        digest: impl Fn(Batch) -> T + Sync,
        deliver: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut entries = Input::entries(inputs).peekable();
        let tiny = entries.next_if(|entry| entry.size().is_some_and(|bytes| bytes <= TINY_FILE_BYTES));
        let is_tiny = tiny.is_some() && entries.peek().is_none();
        let threads = if is_tiny { Some(NonZeroUsize::MIN) } else { self.0.threads };
        let worker = &Arc::new(Worker::new(Plan::new(&Options { threads, ..self.0.clone() })));
        let plan = &worker.plan;
        let work = |task| worker.work(task, None);
        with_pool(plan.threads, |pool| {
            let tasks = Tasks::new(tiny.into_iter().chain(entries), Arc::clone(plan));
            let batches = Join::new(Arc::clone(worker), pool.map(Stage::Parse, tasks, plan.window(), &work));
            pool.map(Stage::Digest, batches, plan.window(), &digest)
                .filter_map(Flow::into_item)
                .try_for_each(deliver)
        })
    }
}
