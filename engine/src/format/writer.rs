use std::fmt::Write;

use super::{Format, script::MAX_TILE, verse};
use crate::{Cell, Direction, Error, ErrorKind, Game, Grid, Rules, Spawn, Step};

/// Writes one game as `script` or `verse` a step at a time, so that a game of any length can be converted.
///
/// It does not play the game. Replay the steps under [`Writer::rules`] before you trust the text, or
/// use [`Game::to_text`], which does.
#[derive(Clone, Debug)]
pub struct Writer {
    format: Format,
    cols: usize,
    cells: usize,
    has_steps: bool,
}

impl Writer {
    /// The rules that a game must keep to be written in this format.
    pub fn rules(format: Format) -> Rules {
        format.rules(Rules::Lenient)
    }

    /// Appends the start of a game to `text`, or says what the format cannot hold.
    pub fn start(format: Format, board: &Grid, text: &mut String) -> Result<Self, Error> {
        let refuse = |reason: String| Err(Error::new(ErrorKind::Unsupported, reason));
        let (rows, cols) = (board.rows(), board.cols());
        match format {
            Format::Script if (rows, cols) != (4, 4) => {
                return refuse(format!("script cannot hold a {rows}x{cols} game, only a 4x4 one"));
            }
            Format::Script if board.max_tile() > MAX_TILE => {
                return refuse("script cannot hold a start board with a tile past 2^30".into());
            }
            Format::Script => text.extend([&board.to_string(), "\n"]),
            Format::Verse if !board.is_opening() => {
                return refuse(
                    "verse cannot hold a mid-game start, only an opening of two tiles, each 2 or 4".into(),
                );
            }
            Format::Verse => {
                verse::write_header(text, board);
                for (value, index) in board.values().zip(0..).filter(|&(value, _)| value != 0) {
                    let (direction, spawn) = (Direction::Up, Spawn::four_if(value == 4));
                    verse::write_record(text, cols, Step { direction, cell: Cell(index), spawn }, None);
                }
            }
            Format::VerseOld | Format::Tcg => return refuse(format!("{format} can be read but not written")),
        }
        Ok(Self { format, cols, cells: rows * cols, has_steps: false })
    }

    /// Appends a step, unless its cell is off the board. Only `verse` keeps the time, rounded down to its
    /// precision.
    pub fn step(&mut self, step: Step, millis: Option<u64>, text: &mut String) -> Result<(), Error> {
        step.cell.check(self.cells)?;
        match self.format {
            Format::Verse => verse::write_record(text, self.cols, step, millis),
            _ => write!(text, "{}{step}", if self.has_steps { " " } else { "" })
                .expect("a String takes any text"),
        }
        self.has_steps = true;
        Ok(())
    }

    /// Appends the end of the game.
    pub fn finish(self, text: &mut String) {
        if self.has_steps || self.format == Format::Verse {
            text.push('\n');
        }
    }
}

impl Game {
    /// The game as `script` or `verse`, with a final line end. What the format cannot hold is refused.
    pub fn to_text(&self, format: Format) -> Result<String, Error> {
        let mut text = String::new();
        let mut writer = Writer::start(format, self.start(), &mut text)?;
        self.replay(Writer::rules(format))?;
        self.steps().try_for_each(|step| writer.step(step, None, &mut text))?;
        writer.finish(&mut text);
        Ok(text)
    }
}
