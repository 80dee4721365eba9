//! Writes CSV with a row for every position.

use super::{Error, Grid, Shape};
use crate::format::{Appender, writing::GameSoFar, writing::Writing, writing::check_start_tiles};
use crate::{play::Scorer, play::trace, tape::Steps};

/// The header for 4x4 games.
const HEADER: &str = "game,move,c1,c2,c3,c4,c5,c6,c7,c8,c9,c10,c11,c12,c13,c14,c15,c16,direction,reward,ms\n";

pub(super) fn columns(shape: Shape) -> impl Iterator<Item = String> {
    let cell = move |index: usize| match shape.cols() {
        _ if shape == Shape::CLASSIC => format!("c{}", index + 1),
        cols => format!("r{}c{}", index / cols + 1, index % cols + 1),
    };
    let before = ["game", "move"].map(String::from).into_iter();
    before.chain((0..shape.cells()).map(cell)).chain(["direction", "reward", "ms"].map(String::from))
}

pub(super) struct CsvWriting;

impl Writing for CsvWriting {
    fn header(&self) -> &'static str {
        HEADER
    }

    fn holds_last_slide(&self) -> bool {
        true
    }

    fn check_start(&self, start: &Grid) -> Result<(), Error> {
        check_start_tiles("boards", start)
    }

    fn start(&self, game: &GameSoFar, text: &mut Vec<u8>) {
        if game.board.shape() != game.shape_above {
            text.extend((columns(game.board.shape()).collect::<Vec<_>>().join(",") + "\n").bytes());
        }
    }

    fn steps(&self, game: &GameSoFar, steps: Steps<'_>, text: &mut Vec<u8>) {
        let (mut rest, mut now) = (steps, *game);
        let mut write = |boards: &[u8]| write_leg(&mut now, &mut rest, boards, text);
        trace(&game.board, steps, game.waypoints, game.backend, &mut write);
    }

    fn finish(&self, game: &GameSoFar, text: &mut Vec<u8>) {
        let mut text = Appender::new(text);
        text.field(game.number).field(game.moves);
        text.tiles::<b','>(game.board.exponents()).first_of(*b",,\n", 3);
    }
}

#[inline(never)]
fn write_leg(game: &mut GameSoFar, rest: &mut Steps<'_>, boards: &[u8], text: &mut Vec<u8>) {
    // With the commonest size as a constant, the loops over its tiles go.
    match rest.shape {
        Shape::CLASSIC => write_rows(game, rest.take(boards.len() / 16), boards, 16, text),
        shape => write_rows(game, rest.take(boards.len() / shape.cells()), boards, shape.cells(), text),
    }
}

/// Writes a row for each step, given the boards after them, and moves the game on. A row has the board before its step.
#[inline(always)]
fn write_rows(game: &mut GameSoFar, steps: Steps<'_>, boards: &[u8], cells: usize, text: &mut Vec<u8>) {
    const WORDS: [&[u8; 8]; 4] = [b"up,,,,,\x03", b"right,,\x06", b"down,,,\x05", b"left,,,\x05"];
    let mut text = Appender::in_bulk(text, 2 * steps.len());
    let mut before = &game.board.exponents()[..cells];
    let mut scorer = Scorer::new(before);
    let (untimed, number) = (steps.untimed().without_rewards(), game.number);
    for ((index, after), millis) in boards.chunks_exact(cells).enumerate().zip(steps.millis.iter()) {
        let step = untimed.get(index);
        // A word's last byte is its length, with its comma.
        let word = *WORDS[step.direction as usize];
        text.field(number).field(game.moves).tiles::<b','>(before);
        text.first_of(word, word[7].into()).field(scorer.score(step, after));
        millis.into_iter().for_each(|millis| _ = text.number(millis));
        text.byte(b'\n');
        (game.moves, before) = (game.moves + 1, after);
    }
    let mut last = [0; _];
    last[..cells].copy_from_slice(before);
    game.board = Grid::from_padded(steps.shape, last);
}
