//! Writes a whole game as text, after checking that the format can hold it.

use std::iter;

use super::{
    list::Format,
    writing::{GameSoFar, Writing},
};
use crate::{
    play::Game,
    rules::{Error, Grid, Rules},
    tape::Steps,
};

impl Format {
    /// How to write a game that starts so, or why it cannot be.
    pub(crate) fn writing_for(self, start: &Grid) -> Result<&'static dyn Writing, Error> {
        let writing = self.descriptor().writing;
        let writing =
            writing.ok_or_else(|| Error::unsupported(format!("{self} can be read but not written")))?;
        writing.check_start(start).map(|()| writing)
    }

    /// Fails if the steps end on a slide that this format cannot hold. The move number counts from their first.
    pub(crate) fn check_last_slide(self, steps: Steps<'_>) -> Result<(), Error> {
        if self.holds_last_slide() || steps.spawning().len() == steps.len() {
            return Ok(());
        }
        Err(Error::unsupported(format!("{self} cannot hold a game that ends on a slide with no spawn"))
            .in_move(steps.len() as u64))
    }
}

impl Game {
    /// Returns the game as `script`, `verse` or `boards`, with any header and a final line end.
    ///
    /// # Errors
    ///
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if the format cannot hold the game, or the error of its first
    /// illegal step. The rules are lenient for `script`, and strict for the other formats.
    pub fn to_text(&self, format: Format) -> Result<String, Error> {
        self.write(format, self.records())
    }

    /// Like [`to_text`](Self::to_text), with the milliseconds that each move took. A time that is `None` or missing
    /// is unknown. `boards` keeps each time, `verse` rounds it to the nearest that it can hold, and `script` has none.
    ///
    /// # Errors
    ///
    /// The same as for [`to_text`](Self::to_text).
    pub fn to_timed_text(
        &self,
        format: Format,
        millis: impl IntoIterator<Item = Option<u64>>,
    ) -> Result<String, Error> {
        let steps = self.records();
        let mut columns = steps.to_columns();
        let times = millis.into_iter().chain(iter::repeat(None));
        times.take(steps.len()).for_each(|time| columns.millis.push(time));
        self.write(format, columns.all(steps.shape))
    }

    fn write(&self, format: Format, steps: Steps<'_>) -> Result<String, Error> {
        let writing = format.writing_for(self.start())?;
        let end = self.replay(format.rules(Rules::Lenient))?;
        format.check_last_slide(steps)?;
        let start = GameSoFar::first(self.start());
        let mut text =
            Vec::from(if start.board.shape() == start.shape_above { writing.header() } else { "" });
        writing.start(&start, &mut text);
        writing.steps(&start, steps, &mut text);
        writing.finish(&GameSoFar { board: end.board, moves: end.moves, ..start }, &mut text);
        Ok(String::from_utf8(text).expect("every format writes UTF-8"))
    }
}
