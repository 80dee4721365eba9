use super::{
    list::Format,
    writing::{GameSoFar, Writing},
};
use crate::{
    play::Game,
    rules::{Error, Grid, Rules, Step},
    tape::{Columns, Steps},
};

/// Writes one game as `script`, `verse` or `boards` a step at a time, so that a game of any length can be converted.
///
/// It writes no [header](Format::header) unless the board needs one of its own, and does not check the game. Replay
/// the steps under [`Writer::rules`] before you trust the text, or use [`Game::to_text`], which does.
///
/// ```
/// use tilt2048_engine::{Format, Writer};
///
/// let (start, mut text) = ("2 2 0 0  0 0 0 0  0 0 0 0  0 0 0 0".parse()?, String::new());
/// let mut writer = Writer::start(Format::Script, &start, &mut text)?;
/// writer.step("a 16 4".parse()?, None, &mut text)?;
/// writer.finish(&mut text);
/// assert_eq!(text, "2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0\na 16 4\n");
/// # Ok::<(), tilt2048_engine::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Writer {
    format: Format,
    game: GameSoFar,
    /// Holds one step at a time.
    columns: Columns,
}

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

fn append(text: &mut String, write: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = Vec::new();
    write(&mut bytes);
    text.push_str(&String::from_utf8_lossy(&bytes));
}

impl Writer {
    /// The rules that a game must keep to be written in this format.
    pub fn rules(format: Format) -> Rules {
        format.rules(Rules::Lenient)
    }

    /// Appends the start of a game to `text`.
    ///
    /// # Errors
    ///
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if the format cannot be written, or cannot hold that board.
    pub fn start(format: Format, board: &Grid, text: &mut String) -> Result<Self, Error> {
        let (writing, game) = (format.writing_for(board)?, GameSoFar::first(board));
        append(text, |text| writing.start(&game, text));
        Ok(Self { format, game, columns: Columns::default() })
    }

    /// Appends a step. `boards` keeps the time, and `verse` rounds it to the nearest that it can hold.
    ///
    /// # Errors
    ///
    /// If the step's cell is off the board. Nothing is then appended.
    pub fn step(&mut self, step: Step, millis: Option<u64>, text: &mut String) -> Result<(), Error> {
        let shape = self.game.board.shape();
        step.cell.check(shape.cells())?;
        self.columns.clear();
        self.columns.push(shape, step.into());
        self.columns.millis.push(millis);
        let writing = self.writing();
        append(text, |text| writing.steps(&mut self.game, self.columns.all(shape), text));
        self.game.moves += 1;
        Ok(())
    }

    /// Appends the end of the game.
    pub fn finish(self, text: &mut String) {
        append(text, |text| self.writing().finish(&self.game, text));
    }

    fn writing(&self) -> &'static dyn Writing {
        self.format.descriptor().writing.expect("a game has been started in this format")
    }
}

impl Game {
    /// The game as `script`, `verse` or `boards`, with any header and a final line end.
    ///
    /// # Errors
    ///
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if the format cannot hold the game, or the error of its first
    /// step that is illegal under [`Writer::rules`].
    pub fn to_text(&self, format: Format) -> Result<String, Error> {
        let (writing, start) = (format.writing_for(self.start())?, GameSoFar::first(self.start()));
        let end = self.replay(Writer::rules(format))?;
        format.check_last_slide(self.records())?;
        let mut text =
            String::from(if start.board.shape() == start.shape_above { writing.header() } else { "" });
        append(&mut text, |text| {
            writing.start(&start, text);
            writing.steps(&mut { start }, self.records(), text);
            writing.finish(&GameSoFar { board: end.board, moves: end.moves, ..start }, text);
        });
        Ok(text)
    }
}
