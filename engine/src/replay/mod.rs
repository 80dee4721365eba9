//! From inputs to events, in input order and bounded memory.
//!
//! The `source` deals the inputs out as shares of text. A `worker` reads the games that lie wholly within
//! its share into a `batch` and plays them together. The `stitcher` puts the shares back in order, and
//! plays the games that straddle them. The `pipeline` runs all this on threads.

#[cfg(any(test, fuzzing))]
mod agreement;
mod batch;
mod buffer;
mod collect;
mod event;
mod input;
mod judge;
mod pipeline;
mod source;
mod stitcher;
mod stream;
#[cfg(test)]
mod tests;
mod worker;

use std::{io, num::NonZeroUsize};

pub use event::{Event, Report};
pub use input::Input;

use crate::{Backend, Error, Format, Outcome, Rules};

/// Replays any number of games from files, folders and streams, in any [`Format`].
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
#[derive(Clone, Debug)]
#[must_use]
pub struct Replayer {
    rules: Rules,
    format: Option<Format>,
    backend: Backend,
    threads: Option<NonZeroUsize>,
    max_moves: u64,
    timed: bool,
    traced: bool,
    max_share_bytes: usize,
}

impl Default for Replayer {
    fn default() -> Self {
        Self {
            rules: Rules::Lenient,
            format: None,
            backend: Backend::default(),
            threads: None,
            max_moves: u64::MAX,
            timed: false,
            traced: false,
            max_share_bytes: usize::MAX,
        }
    }
}

impl Replayer {
    /// Lenient rules, the format told from the content, the fastest back end, and a thread for each core.
    pub fn new() -> Self {
        Self::default()
    }

    /// The rules for scripts. Recordings are always replayed under strict rules.
    pub fn rules(self, rules: Rules) -> Self {
        Self { rules, ..self }
    }

    /// Reads every input in this format.
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Reads and plays on this back end.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Uses at most this many threads, the caller's included.
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Plays only the first steps of each game. The rest must still be well formed, but need not be legal.
    pub fn stop_after(self, moves: u64) -> Self {
        Self { max_moves: moves, ..self }
    }

    /// Fills in [`Outcome::timing`] where the format has times. Such games are played one by one.
    pub fn timed(self, timed: bool) -> Self {
        Self { timed, ..self }
    }

    /// Also reports [`Event::Started`] and [`Event::Stepped`]. All games are then played one by one.
    pub fn traced(self, traced: bool) -> Self {
        Self { traced, ..self }
    }

    /// Calls `report` on this thread with everything that happens, until it returns an error.
    pub fn run<'a, E>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        mut report: impl FnMut(Report<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut result = Ok(());
        pipeline::run(self, inputs.into_iter().collect(), &mut |event| {
            report(event).map_err(|error| result = Err(error)).map_err(|()| stitcher::Stopped)
        });
        result
    }

    /// The outcome or the error of each game in the input.
    pub fn replay(&self, input: Input<'_>) -> io::Result<Vec<Result<Outcome, Error>>> {
        let mut games = Vec::new();
        self.run([input], |report| {
            match report.event {
                Event::Finished(outcome) => games.push(Ok(outcome)),
                Event::Failed(error) => games.push(Err(error)),
                Event::Unreadable(error) => return Err(input::named(report.file, &error)),
                _ => {}
            }
            Ok(())
        })?;
        Ok(games)
    }
}
