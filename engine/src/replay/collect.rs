//! Collects the games of one input into a list.

use std::{io, num::NonZeroUsize, str::FromStr};

use super::{batch::Batch, event::Event, gather::GameCollector, options::Options, replayer::Replayer};
use crate::{
    input::{self, Input},
    play::{Game, Outcome},
    rules::Error,
};

impl Replayer {
    /// The outcome or the error of each game in the input.
    ///
    /// # Errors
    ///
    /// If a file cannot be read. A bad game has its own error in the list.
    pub fn replay(&self, input: Input<'_>) -> io::Result<Vec<Result<Outcome, Error>>> {
        self.list(input, |event| if let Event::Finished(outcome) = event { Some(outcome) } else { None })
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
        let mut collector = GameCollector::default();
        Self(self.0.for_reading_games()).list(input, |event| {
            collector.add(&event);
            if let Event::Finished(_) = event { collector.take().map(|(game, _)| game) } else { None }
        })
    }

    /// Lists the errors of bad games, and whatever `good` makes of the other events.
    fn list<T>(
        &self,
        input: Input<'_>,
        mut good: impl FnMut(Event) -> Option<T>,
    ) -> io::Result<Vec<Result<T, Error>>> {
        let mut games = Vec::new();
        let add = |batch: Batch| {
            let mut unreadable = None;
            batch.lend(|report| match report.take_event() {
                Event::Failed(error) => games.push(Err(error)),
                Event::Unreadable(error) => _ = unreadable.get_or_insert(input::named(&report.file, &error)),
                event => games.extend(good(event).map(Ok)),
            });
            unreadable.map_or(Ok(()), Err)
        };
        self.run_in_batches([input], |batch| batch, add)?;
        Ok(games)
    }
}

impl Options {
    /// Keeps every option that says how a text is read, and resets those that say how games are played and reported.
    fn for_reading_games(&self) -> Self {
        let Self { max_moves, timed, inspects, target, .. } = Self::default();
        Self {
            passages: true,
            plays_steps: false,
            threads: Some(NonZeroUsize::MIN),
            max_moves,
            timed,
            inspects,
            target,
            ..self.clone()
        }
    }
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
