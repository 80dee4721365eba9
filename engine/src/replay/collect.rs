//! Offers a replay's games as iterators and lists, for callers that do not want a callback.

use std::{
    io, iter,
    str::FromStr,
    sync::{Arc, mpsc},
    thread,
};

use super::{
    batch::Batch,
    event::{Event, Report},
    gather::GameCollector,
    join::Join,
    options::{Options, Plan},
    parallel::Flow,
    replayer::Replayer,
    tasks::Tasks,
    worker::Worker,
};
use crate::{
    input::{self, Input},
    play::{Game, Outcome},
    rules::Error,
};

/// How many batches may wait for the caller of `outcomes`.
const BATCHES_AHEAD: usize = 2;

/// The result for one game, good or bad, or for a file that could not be read.
#[derive(Debug)]
#[non_exhaustive]
pub struct GameResult<T> {
    /// The input's path or name, as it is: escape it before showing it.
    pub file: String,
    /// Counted from 1 in each file.
    pub game: u64,
    /// The outer error is the file's, and the inner one the game's.
    pub result: io::Result<Result<T, Error>>,
}

impl<T> GameResult<T> {
    /// Returns a result if the report ends a game or a file. `good` makes the value for a good game.
    fn in_report(report: Report<'_>, good: impl FnOnce(Outcome) -> T) -> Option<Self> {
        let result = match report.event {
            Event::Finished(outcome) => Ok(Ok(good(outcome))),
            Event::Failed(error) => Ok(Err(error)),
            Event::Unreadable(error) => Err(error),
            _ => return None,
        };
        Some(Self { file: report.file.into(), game: report.game, result })
    }
}

impl Replayer {
    /// The outcome of each game of the inputs. They are replayed ahead on other threads, which stop soon after the
    /// iterator is dropped. Warnings are left out.
    ///
    /// ```
    /// use tilt2048_engine::{Input, Replayer};
    ///
    /// let inputs = [Input::path("no-such-file"), Input::path("examples/games.txt")];
    /// let found: Vec<_> = Replayer::new().outcomes(inputs)?.collect();
    /// assert!(found[0].result.is_err() && matches!(&found[1].result, Ok(Ok(end)) if end.score == 84));
    /// # Ok::<(), std::io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If no thread can be started.
    pub fn outcomes<I>(
        &self,
        inputs: I,
    ) -> io::Result<impl Iterator<Item = GameResult<Outcome>> + Send + use<I>>
    where
        I: IntoIterator<Item = Input<'static>>,
    {
        let replayer = self.clone().passages(false);
        let inputs = Vec::from_iter(inputs);
        let (sender, batches) = mpsc::sync_channel(BATCHES_AHEAD);
        let digest = |batch: Batch| {
            let mut found = Vec::new();
            batch.for_each(|report| found.extend(GameResult::in_report(report, |outcome| outcome)));
            found
        };
        let thread = thread::Builder::new()
            .spawn(move || drop(replayer.run_in_batches(inputs, digest, |found| sender.send(found))))?;
        // A panic there must not pass for the end of the games.
        let end = iter::once_with(|| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        Ok(batches.into_iter().flatten().chain(end.filter_map(|()| None)))
    }

    /// Reads each game of the input into memory, on this thread, whether or not its steps are legal. A [`Game`]
    /// keeps no times or rewards. The rules matter only in telling bare rows of boards from a script.
    ///
    /// ```
    /// use tilt2048_engine::{Input, Replayer};
    ///
    /// let games = Replayer::new().parse(Input::path("examples/games.txt"))?;
    /// assert_eq!(games[0].as_ref().unwrap().steps().len(), 4);
    /// # Ok::<(), std::io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a file cannot be read. A malformed game has its own error in the list.
    pub fn parse(&self, input: Input<'_>) -> io::Result<Vec<Result<Game, Error>>> {
        self.games([input])
            .map(|found| found.result.map_err(|error| input::named(&found.file, &error)))
            .collect()
    }

    /// Like [`parse`](Self::parse), but for any number of inputs, and yielding one game at a time.
    pub fn games<'a, I: IntoIterator<Item = Input<'a>>>(
        &self,
        inputs: I,
    ) -> impl Iterator<Item = GameResult<Game>> + use<'a, I> {
        let worker = Arc::new(Worker::new(Plan::new(&self.0.for_reading_games())));
        let tasks = Tasks::new(Input::entries(inputs), Arc::clone(&worker.plan));
        let own_worker = Arc::clone(&worker);
        let results = tasks.map(move |task| task.map(|task| own_worker.work(task, None)));
        let mut game = GameCollector::default();
        Join::new(worker, results)
            .filter_map(Flow::into_item)
            .flat_map(move |batch| gather_games(batch, &mut game))
    }
}

impl Options {
    /// Keeps every option that says how a text is read, and resets those that say how games are played and reported.
    fn for_reading_games(&self) -> Self {
        let Self { threads, max_moves, timed, inspects, target, .. } = Self::default();
        Self {
            passages: true,
            plays_steps: false,
            threads,
            max_moves,
            timed,
            inspects,
            target,
            ..self.clone()
        }
    }
}

/// Returns the games that end in a batch. `game` holds the unfinished game from one batch to the next.
fn gather_games(batch: Batch, game: &mut GameCollector) -> Vec<GameResult<Game>> {
    let mut found = Vec::new();
    batch.for_each(|report| {
        game.add(&report.event);
        found.extend(GameResult::in_report(report, |_| game.take().expect("a good game has started").0));
    });
    found
}

/// Parses a text that holds exactly one game, in any format.
impl FromStr for Game {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let games =
            Replayer::new().parse(Input::reader("", text.as_bytes())).expect("a slice is always readable");
        match <[Self; 1]>::try_from(games.into_iter().collect::<Result<Vec<_>, _>>()?) {
            Ok([game]) => Ok(game),
            Err(games) => Err(Error::unexpected(format_args!("{} games", games.len()), "one")),
        }
    }
}
