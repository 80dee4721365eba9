//! Writes CSV with a row for every position.

use crate::{
    format::Appender,
    format::writing::{GameSoFar, Writing, check_start_tiles},
    play::{Scorer, trace},
    rules::{Direction, Error, Grid, Shape},
    tape::Steps,
};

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
        if steps.is_empty() {
            return;
        }
        let number = padded::<24>(itoa::Buffer::new().format(game.number));
        let words = Direction::ALL.map(|way| padded::<8>(way.name()));
        let mut text = Appender::in_bulk(text);
        let mut scorer = Scorer::new(game.board.exponents());
        let mut times = steps.millis.iter();
        let mut moves = game.moves;
        // A row has the board before its step, so each step ends one row and begins the next.
        text.first_of(number.0, number.1).field(moves).tiles::<b','>(game.board.exponents());
        let last = game.moves + steps.len() as u64;
        trace(
            &game.board,
            steps,
            game.waypoints,
            game.backend,
            #[inline(always)]
            |step, board| {
                let word = words[step.direction as usize];
                text.first_of(word.0, word.1).field(scorer.score(step, board));
                if let Some(millis) = times.next().flatten() {
                    text.number(millis);
                }
                text.byte(b'\n');
                moves += 1;
                if moves < last {
                    text.first_of(number.0, number.1).field(moves).tiles::<b','>(board);
                }
            },
        );
    }

    fn finish(&self, game: &GameSoFar, text: &mut Vec<u8>) {
        let mut text = Appender::new(text);
        text.field(game.number).field(game.moves);
        text.tiles::<b','>(game.board.exponents()).first_of(*b",,\n", 3);
    }
}

/// A text and its comma at a fixed size, and their length.
fn padded<const BYTES: usize>(text: &str) -> ([u8; BYTES], usize) {
    let mut bytes = [b','; BYTES];
    bytes[..text.len()].copy_from_slice(text.as_bytes());
    (bytes, text.len() + 1)
}
