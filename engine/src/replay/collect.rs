//! Reads games into memory without playing them.

use std::{io, str::FromStr, sync::atomic::AtomicU64};

use super::{
    Input, Replayer, input,
    stream::{Ending, Stream},
};
use crate::{
    Error, Game, Grid, Place,
    format::{Mark, Parser, Sink},
    outcome::Record,
    step::PackedStep,
};

const BUFFER_BYTES: usize = 128 << 10;

impl Replayer {
    /// Reads each game of the input into memory, on this thread, without playing it. A [`Game`] keeps no
    /// times or rewards. Of the settings, only the format and the back end apply.
    pub fn parse(&self, input: Input<'_>) -> io::Result<Vec<Result<Game, Error>>> {
        let (mut collector, progress) = (Collector::default(), AtomicU64::new(0));
        let mut buffer = vec![0; BUFFER_BYTES];
        for entry in input.into_entries() {
            let mut stream = Stream::open(entry, self.format, &progress);
            let mut parser = Parser::new(stream.document.dialect, self.backend, None);
            let mut kept = 0;
            let ending = loop {
                let (length, piece) = stream.fill(&mut buffer[kept..]);
                let end = kept + length;
                let used = parser.feed(&buffer[..end], piece.ending.is_some(), &mut collector);
                buffer.copy_within(used..end, 0);
                kept = end - used;
                if let Some(ending) = piece.ending {
                    break ending;
                }
            };
            match ending {
                Ending::Complete => parser.finish(&mut collector),
                Ending::Damaged(error) => collector.fail(error.at(parser.place())),
                Ending::Unreadable(error) => return Err(input::named(&stream.document.name, &error)),
            }
        }
        Ok(collector.games)
    }
}

/// A text that holds exactly one game, in any format.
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

#[derive(Default)]
struct Collector {
    games: Vec<Result<Game, Error>>,
    present: Option<Game>,
}

impl Sink for Collector {
    fn begin(&mut self, start: &Grid, _: Mark) {
        self.present = Some(Game::starting_at(*start));
    }

    #[inline]
    fn step(&mut self, record: Record, _: Place) {
        if let Some(game) = &mut self.present {
            game.push(record.step);
        }
    }

    fn run(&mut self, steps: &[PackedStep]) -> usize {
        self.present.as_mut().map_or(0, |game| game.push_packed(steps))
    }

    fn end(&mut self) {
        self.games.extend(self.present.take().map(Ok));
    }

    fn fail(&mut self, error: Error) {
        self.present = None;
        self.games.push(Err(error));
    }

    fn warn(&mut self, _: String, _: Place) {}

    fn is_full(&self) -> bool {
        false
    }
}
