//! Writes CSV with a row for every position.

use once_cell::sync::Lazy;

use crate::{
    format::spelling::Spelling,
    format::writing::{GameSoFar, Writing, check_start_tiles},
    play::{Backend, Player},
    rules::{Direction, Error, Grid, Rules, Shape, push_number, push_tiles},
    tape::Steps,
};

/// That of 4x4 games.
const HEADER: &str = "game,move,c1,c2,c3,c4,c5,c6,c7,c8,c9,c10,c11,c12,c13,c14,c15,c16,direction,reward,ms\n";

pub(super) fn columns(shape: Shape) -> impl Iterator<Item = String> {
    let cell = move |index: usize| match usize::from(shape.cols) {
        _ if shape == Shape::CLASSIC => format!("c{}", index + 1),
        cols => format!("r{}c{}", index / cols + 1, index % cols + 1),
    };
    let (before, after) =
        (["game", "move"].map(String::from), ["direction", "reward", "ms"].map(String::from));
    before.into_iter().chain((0..shape.cells()).map(cell)).chain(after)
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

    fn steps(&self, game: &mut GameSoFar, steps: Steps<'_>, text: &mut Vec<u8>) {
        let cells = steps.shape.cells();
        let (mut boards, mut rewards) = (vec![0; cells * (steps.len() + 1)], vec![0; steps.len()]);
        let mut player = Player::new(&game.board, Rules::Lenient, Backend::TABLES);
        player.trace(steps, &mut boards, &mut rewards);
        let number: Vec<_> =
            format!("{},", game.number).as_bytes().chunks(Spelling::MAX_BYTES).map(Spelling::of).collect();
        let words = Direction::ALL.map(|way| Spelling::of(way.name().as_bytes()).with(b','));
        for (index, (board, reward)) in boards.chunks_exact(cells).zip(rewards).enumerate() {
            number.iter().for_each(|part| part.push_to(text));
            field(game.moves + index as u64, text);
            push_tiles::<b','>(board, text);
            words[steps.direction(index) as usize].push_to(text);
            field(reward, text);
            if let Some(millis) = steps.millis.get(index) {
                push_number(millis, text);
            }
            text.push(b'\n');
        }
        game.board = player.board();
    }

    fn finish(&self, game: &GameSoFar, text: &mut Vec<u8>) {
        field(game.number, text);
        field(game.moves, text);
        push_tiles::<b','>(game.board.exponents(), text);
        text.extend_from_slice(b",,\n");
    }
}

#[inline(always)]
fn field(number: u64, text: &mut Vec<u8>) {
    /// Most moves and rewards are small.
    static SMALL: Lazy<Vec<Spelling>> =
        Lazy::new(|| (0..4096).map(|number| Spelling::of(format!("{number},").as_bytes())).collect());
    match usize::try_from(number).ok().and_then(|number| SMALL.get(number)) {
        Some(spelling) => spelling.push_to(text),
        None => {
            push_number(number, text);
            text.push(b',');
        }
    }
}
