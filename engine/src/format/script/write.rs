//! Writes a game as two lines: its board, and its steps.

use crate::{
    format::{
        Appender,
        spelling::{Spelling, Spellings, spell_all},
        writing::{GameSoFar, Writing, check_start_tiles},
    },
    rules::{Error, Grid, Step},
    tape::Steps,
};

pub(super) struct ScriptWriting;

impl Writing for ScriptWriting {
    fn check_start(&self, start: &Grid) -> Result<(), Error> {
        match (start.rows(), start.cols()) {
            (4, 4) => check_start_tiles("script", start),
            (rows, cols) => {
                Err(Error::unsupported(format!("script cannot hold a {rows}x{cols} game, only a 4x4 one")))
            }
        }
    }

    fn start(&self, game: &GameSoFar, text: &mut Vec<u8>) {
        Appender::new(text).tiles::<b' '>(game.board.exponents()).end_line();
    }

    fn steps(&self, game: &GameSoFar, steps: Steps<'_>, text: &mut Vec<u8>) {
        let (first, later) = steps.packed.split_at(usize::from(game.moves == 0).min(steps.len()));
        first.iter().for_each(|&step| SPELLINGS[usize::from(step % 128)].without_first().push_to(text));
        spell_all(&SPELLINGS, later, text);
    }

    fn finish(&self, game: &GameSoFar, text: &mut Vec<u8>) {
        if game.moves > 0 {
            text.push(b'\n');
        }
    }
}

/// The text of each packed step, with a space in front.
static SPELLINGS: Spellings = {
    let mut spellings = [Spelling::EMPTY; _];
    let mut packed = 0;
    while packed < spellings.len() {
        let Step { direction, cell, spawn } = Step::unpack(packed as u8);
        let mut spelling = Spelling::EMPTY.with(b' ').with(direction.letter() as u8).with(b' ');
        if cell.number() >= 10 {
            spelling = spelling.with(b'1');
        }
        spellings[packed] =
            spelling.with(b'0' + cell.number() as u8 % 10).with(b' ').with(b'0' + spawn.value() as u8);
        packed += 1;
    }
    spellings
};
