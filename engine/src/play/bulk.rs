//! Slides an array of boards, or finds their legal directions, with one board in each lane of a vector.

use fearless_simd::prelude::*;

use super::{
    Backend, Cells, Fleet, dispatch,
    score::merged_from_twos,
    vector_board::{Facing, Lanes, MAX_LANES, Slide, VectorBoard, walls},
};
use crate::rules::{Cell, Direction, Grid, Shape, tables};

impl Backend {
    /// Slides each board in its direction, and writes what that scores. `boards` holds their
    /// [exponents](Grid::exponents), one board after another.
    ///
    /// ```
    /// use tilt2048_engine::{Backend, Direction, Shape};
    ///
    /// let (mut boards, mut rewards) = ([1, 1, 0, 0, 1, 1, 0, 0], [0; 2]);
    /// Backend::default().slide_all(Shape::new(2, 2)?, &mut boards, &[Direction::Left, Direction::Down], &mut rewards);
    /// assert_eq!((boards, rewards), ([2, 0, 0, 0, 0, 0, 1, 1], [4, 0]));
    /// # Ok::<(), tilt2048_engine::BoardError>(())
    /// ```
    ///
    /// # Panics
    ///
    /// Unless there are a direction and a reward for each board. It may if an exponent is past 48.
    pub fn slide_all(self, shape: Shape, boards: &mut [u8], directions: &[Direction], rewards: &mut [u64]) {
        assert!(boards.len() == shape.cells() * directions.len() && rewards.len() == directions.len());
        let Some(level) = self.vectors().filter(|_| Fleet::check(shape).is_ok()) else {
            for ((board, &direction), reward) in boards.chunks_mut(shape.cells()).zip(directions).zip(rewards)
            {
                let mut slid = grid(shape, board);
                *reward = tables::slide_grid(&mut slid, direction);
                board.copy_from_slice(slid.exponents());
            }
            return;
        };
        dispatch!(level, simd => slide_in_lanes(simd, shape, boards, directions, rewards));
    }

    /// For each board, writes a byte in which bit `i` is set if a slide toward `Direction::ALL[i]` changes it. The boards are
    /// as for [`slide_all`](Self::slide_all).
    ///
    /// # Panics
    ///
    /// Unless there is a byte for each board.
    pub fn legal_in_all(self, shape: Shape, boards: &[u8], legal: &mut [u8]) {
        assert_eq!(boards.len(), shape.cells() * legal.len());
        let Some(level) = self.vectors().filter(|_| shape.is_small()) else {
            for (board, legal) in boards.chunks(shape.cells()).zip(legal) {
                *legal = grid(shape, board).legal_directions().map(|direction| 1 << direction as u8).sum();
            }
            return;
        };
        dispatch!(level, simd => find_legal_in_lanes(simd, shape, boards, legal));
    }
}

fn grid(shape: Shape, board: &[u8]) -> Grid {
    let mut exponents = [0; _];
    exponents[..board.len()].copy_from_slice(board);
    Grid::from_padded(shape, exponents)
}

/// Puts each board in the top left corner of 4x4 cells.
#[inline(always)]
fn embed(shape: Shape, boards: &[u8], block: &mut [Cells; MAX_LANES]) {
    if shape == Shape::CLASSIC {
        return block.as_flattened_mut()[..boards.len()].copy_from_slice(boards);
    }
    block
        .iter_mut()
        .zip(boards.chunks(shape.cells()))
        .for_each(|(cells, board)| *cells = grid(shape, board).embedded());
}

#[inline(always)]
fn slide_in_lanes<S: Simd>(
    simd: S,
    shape: Shape,
    boards: &mut [u8],
    directions: &[Direction],
    rewards: &mut [u64],
) {
    let width = S::u8s::LEN;
    let (mut before, mut after, mut lanes) = ([[0; 16]; MAX_LANES], [[0; 16]; MAX_LANES], Lanes::ZERO);
    let blocks = boards.chunks_mut(width * shape.cells()).zip(directions.chunks(width));
    for ((boards, directions), rewards) in blocks.zip(rewards.chunks_mut(width)) {
        embed(shape, boards, &mut before);
        lanes.0.iter_mut().zip(directions).for_each(|(lane, &direction)| *lane = direction as u8);
        let mut board = VectorBoard::from_boards(simd, &before[..width]);
        let quarters = board.slide(shape, lanes.load(simd)).quarter_score;
        board.to_boards(&mut after[..width]);
        rewards
            .iter_mut()
            .zip(quarters.as_slice())
            .for_each(|(reward, &quarter)| *reward = 4 * u64::from(quarter));
        for lane in bits(quarters.simd_eq(u8::MAX).to_bitmask()).take_while(|&lane| lane < directions.len()) {
            rewards[lane] = merged_from_twos(&after[lane]) - merged_from_twos(&before[lane]);
        }
        if shape == Shape::CLASSIC {
            boards.copy_from_slice(&after.as_flattened()[..boards.len()]);
        } else {
            for (board, &cells) in boards.chunks_mut(shape.cells()).zip(&after) {
                board.copy_from_slice(Grid::from_embedded(shape, cells).exponents());
            }
        }
    }
}

#[inline(always)]
fn find_legal_in_lanes<S: Simd>(simd: S, shape: Shape, boards: &[u8], legal: &mut [u8]) {
    let (width, mut block) = (S::u8s::LEN, [[0; 16]; MAX_LANES]);
    for (boards, legal) in boards.chunks(width * shape.cells()).zip(legal.chunks_mut(width)) {
        embed(shape, boards, &mut block);
        let found: S::u8s = VectorBoard::from_boards(simd, &block[..width]).legal_directions(shape).bitcast();
        legal.copy_from_slice(&found.as_slice()[..legal.len()]);
    }
}

/// The indices of the bits that are set.
#[inline(always)]
pub(super) fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}

impl<S: Simd> VectorBoard<S> {
    /// Loads one board into each lane. Separating the even bytes from the odd ones four times gives each cell its own
    /// vector.
    #[inline(always)]
    pub(super) fn from_boards(simd: S, boards: &[[u8; 16]]) -> Self {
        let mut rows = [[S::i8s::splat(simd, 0); 4]; 4];
        for (cell, bytes) in
            rows.as_flattened_mut().iter_mut().zip(boards.as_flattened().chunks_exact(S::u8s::LEN))
        {
            let exponents: S::i8s = S::u8s::from_slice(simd, bytes).bitcast();
            *cell = exponents + exponents.min(1);
        }
        for _ in 0..4 {
            let before = rows;
            let cells = rows.as_flattened_mut();
            for (pair, [even, odd]) in before.as_flattened().as_chunks().0.iter().enumerate() {
                (cells[pair], cells[pair + 8]) = even.deinterleave(*odd);
            }
        }
        Self(rows)
    }

    #[inline(always)]
    pub(super) fn to_boards(mut self, boards: &mut [[u8; 16]]) {
        for _ in 0..4 {
            let before = self.0;
            let cells = self.0.as_flattened_mut();
            for pair in 0..8 {
                (cells[2 * pair], cells[2 * pair + 1]) =
                    before.as_flattened()[pair].interleave(before.as_flattened()[pair + 8]);
            }
        }
        for (&cell, bytes) in
            self.0.as_flattened().iter().zip(boards.as_flattened_mut().chunks_exact_mut(S::u8s::LEN))
        {
            (cell - cell.min(1)).bitcast::<S::u8s>().store_slice(bytes);
        }
    }

    /// Slides each lane's board in its own direction, and leaves it upright.
    #[inline(always)]
    pub(super) fn slide(&mut self, shape: Shape, directions: S::i8s) -> Slide<S> {
        let simd = directions.token();
        let (mut facing, mut slide) = (Facing::upright(simd), Slide::<S>::new(S::mask8s::splat(simd, false)));
        let turn = facing.face(directions);
        let [cols, rows] = [shape.cols(), shape.rows()].map(|side| S::i8s::splat(simd, 4 - side as i8));
        let walls = walls::<S>(directions, cols, rows);
        for index in 0..4 {
            let column = self.turned_column(index, turn);
            let slid = if shape == Shape::CLASSIC {
                slide.column(column)
            } else {
                slide.walled_column(column, walls)
            };
            self.set_column(index, slid);
        }
        self.set_upright(facing);
        slide
    }

    /// In each lane, bit `i` is set if a slide toward `Direction::ALL[i]` changes the board.
    #[inline(always)]
    pub(super) fn legal_directions(&self, shape: Shape) -> S::i8s {
        let simd = self.0[0][0].token();
        let cells = self.0.as_flattened();
        let mut legal = [S::mask8s::splat(simd, false); 4];
        for line in 0..4 {
            for place in 0..3 {
                for (axis, first, stride) in [(0, 4 * line + place, 1), (1, 4 * place + line, 4)] {
                    if !shape.contains(Cell::from_bits((first + stride) as u8)) {
                        continue;
                    }
                    // A tile moves onto a neighbour that is empty or its equal.
                    let near = cells[first];
                    let far = cells[first + stride];
                    legal[axis] |= !far.simd_eq(0) & (near.simd_eq(0) | near.simd_eq(far));
                    legal[axis + 2] |= !near.simd_eq(0) & (far.simd_eq(0) | near.simd_eq(far));
                }
            }
        }
        let [left, up, right, down] = legal;
        (up.to_vector() & 1) | (right.to_vector() & 2) | (down.to_vector() & 4) | (left.to_vector() & 8)
    }
}
