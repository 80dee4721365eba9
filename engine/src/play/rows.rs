//! One game on the row tables.
//!
//! Each step waits for the one before, so only the length of that chain counts. The board stays transposed
//! until the axis changes, spawns are transposed to suit, and every check is off the chain.

use super::Leg;
use crate::{
    Board, Rules, Step,
    step::{FOUR_BIT, PackedStep},
    tables::{SLIDES, slide_rows},
};

/// For each packed step, its tile and that tile's whole cell, on the board as that step's slide sees it.
static SPAWNS: [(u64, u64); 256] = {
    let mut spawns = [(0, 0); 256];
    let mut packed = 0;
    while packed < spawns.len() {
        let Step { direction, cell, spawn } = Step::unpack(packed as u8);
        let cell = Board::from_bits(1 << (4 * cell.index())).transpose_if(direction.is_vertical()).bits();
        spawns[packed] = (cell * spawn.exponent() as u64, cell * 0xf);
        packed += 1;
    }
    spawns
};

/// Plays up to the first step that is illegal or might overflow.
pub(super) fn play(start: Board, steps: &[PackedStep], rules: Rules) -> Leg {
    let (tables, strict) = (&**SLIDES, rules == Rules::Strict);
    let (mut board, mut transposed) = (start, false);
    let (mut moves, mut fours) = (0, 0);
    for &packed in steps {
        let step = Step::unpack(packed);
        let vertical = step.direction.is_vertical();
        board = board.transpose_if(vertical != transposed);
        transposed = vertical;
        let slid = slide_rows(&tables[usize::from(step.direction.is_ascending())], board.bits());
        if board.may_overflow() || (strict && slid == board.bits()) {
            break;
        }
        let (tile, cell) = SPAWNS[usize::from(packed)];
        if slid & cell == 0 {
            board = Board::from_bits(slid | tile);
            fours += u64::from(packed & FOUR_BIT != 0);
        } else if strict {
            break;
        } else {
            let upright = Board::from_bits(slid).transpose_if(transposed);
            let spawned = upright.free_cell_from(step.cell).and_then(|free| upright.spawn(free, step.spawn));
            (board, transposed) = (spawned.unwrap_or(upright), false);
            fours += u64::from(spawned.is_some() && packed & FOUR_BIT != 0);
        }
        moves += 1;
    }
    Leg { board: board.transpose_if(transposed).exponents(), moves, fours }
}
