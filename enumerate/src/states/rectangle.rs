//! A board of up to 4x4, in the top left corner of a [`Board`].

use tilt2048_engine::{Board, Direction, Symmetry};

/// The lowest bit of every cell.
pub(super) const LOW_BITS: u64 = u64::MAX / 15;

/// The lowest bit of each cell that is 0, on the board or off it.
#[inline(always)]
pub(crate) fn free_cells(board: u64) -> u64 {
    let pairs = board | board >> 2;
    !(pairs | pairs >> 1) & LOW_BITS
}

const MIRROR: Symmetry = Symmetry::ALL[1];
const FLIP: Symmetry = Symmetry::ALL[2];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rectangle {
    pub(crate) rows: u32,
    pub(crate) cols: u32,
}

impl Rectangle {
    pub(super) const CLASSIC: Self = Self { rows: 4, cols: 4 };

    /// Runs some work on this shape. For the commonest sizes it is a constant there, so every shift and test of it folds away.
    #[inline(always)]
    pub(super) fn as_constant<T>(self, work: impl FnOnce(Self) -> T) -> T {
        match self {
            Self { rows: 4, cols: 4 } => work(Self::CLASSIC),
            Self { rows: 3, cols: 3 } => work(Self { rows: 3, cols: 3 }),
            _ => work(self),
        }
    }

    /// The lowest bit of each of its cells.
    #[inline(always)]
    pub(crate) fn cells(self) -> u64 {
        ((0x1111 >> (16 - 4 * self.cols)) * 0x0001_0001_0001_0001) >> (64 - 16 * self.rows)
    }

    /// How many of the `images` are boards of this shape.
    #[inline(always)]
    pub(super) fn symmetries(self) -> usize {
        if self.rows == self.cols { 8 } else { 4 }
    }

    /// The board turned and mirrored in every way, itself first. An oblong has four, which are given twice.
    #[inline(always)]
    pub(super) fn images(self, board: u64) -> [u64; 8] {
        let four = |board| [board, self.mirror(board), self.flip(board), self.flip(self.mirror(board))];
        let [a, b, c, d] = four(board);
        let [e, f, g, h] = four(if self.rows == self.cols { transpose(board) } else { board });
        [a, b, c, d, e, f, g, h]
    }

    /// For each direction, an image of the slid board and whether the slide changed anything.
    ///
    /// Every slide is made as one to the left, on a mirrored or transposed board. Then only a flip can make two
    /// of the results alike, so the image is the lesser of two and not the least of eight.
    #[inline(always)]
    pub(crate) fn slides(self, board: u64) -> [(u64, bool); 4] {
        let [left, right] = self.both_ways(board);
        let [up, down] = Self { rows: self.cols, cols: self.rows }.both_ways(transpose(board));
        let upright =
            |(slid, is_change)| (if self.rows == self.cols { slid } else { transpose(slid) }, is_change);
        [left, right, upright(up), upright(down)]
    }

    #[inline(always)]
    fn both_ways(self, board: u64) -> [(u64, bool); 2] {
        [self.slide_left(board), self.slide_left(self.mirror(board))]
    }

    #[inline(always)]
    fn slide_left(self, board: u64) -> (u64, bool) {
        // Only a 4x4 board could overflow, and only at a sum that no count will reach.
        let slid = Board::from_bits(board).slide(Direction::Left).map_or(board, |(slid, _)| slid.bits());
        (slid.min(self.flip(slid)), slid != board)
    }

    #[inline(always)]
    fn mirror(self, board: u64) -> u64 {
        Board::from_bits(board).transform(MIRROR).bits() >> (16 - 4 * self.cols)
    }

    #[inline(always)]
    fn flip(self, board: u64) -> u64 {
        Board::from_bits(board).transform(FLIP).bits() >> (64 - 16 * self.rows)
    }
}

#[inline(always)]
fn transpose(board: u64) -> u64 {
    Board::from_bits(board).transpose().bits()
}
