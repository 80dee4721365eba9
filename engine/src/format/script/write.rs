//! Writes a game as two lines: its board, and its steps.

use crate::{
    format::{
        descriptor::{Pen, Writing},
        spelling::{Spelling, Spellings, spell_all},
    },
    rules::{Error, Step},
    tape::Steps,
};

pub(super) const WRITING: Writing = Writing {
    header: "",
    holds_last_slide: false,
    rounds_times: false,
    refuse: |start| match (start.rows(), start.cols()) {
        (4, 4) => Writing::refuse_large_start("script", start),
        (rows, cols) => {
            Some(Error::unsupported(format!("script cannot hold a {rows}x{cols} game, only a 4x4 one")))
        }
    },
    start: |pen, text| text.extend(format!("{}\n", pen.board).bytes()),
    steps,
    finish: |pen, text| text.extend((pen.moves > 0).then_some(b'\n')),
};

/// Each with a space in front.
static SPELLINGS: Spellings = {
    let (mut spellings, mut packed) = ([Spelling::EMPTY; _], 0);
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

fn steps(pen: &mut Pen, steps: Steps<'_>, text: &mut Vec<u8>) {
    let start = text.len();
    spell_all(&SPELLINGS, steps.packed, text);
    if pen.moves == 0 && !steps.is_empty() {
        text.remove(start);
    }
}
