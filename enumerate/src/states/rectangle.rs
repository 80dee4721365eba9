//! A board of up to 4x4, in the top left corner of a [`Board`].

use fearless_simd::{Level, dispatch};
use tilt2048_engine::{Board, Direction};

/// The lowest bit of every cell.
pub(super) const LOW_BITS: u64 = u64::MAX / 15;

/// The lowest bit of each cell that is 0, on the board or off it.
#[inline(always)]
pub(crate) fn free_cells(board: u64) -> u64 {
    let pairs = board | board >> 2;
    !(pairs | pairs >> 1) & LOW_BITS
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rectangle {
    pub(crate) rows: u32,
    pub(crate) cols: u32,
}

impl Rectangle {
    pub(super) const CLASSIC: Self = Self { rows: 4, cols: 4 };

    /// Runs some work on this shape, compiled for this processor's vectors. For the commonest sizes the shape is a
    /// constant there, so every shift and test of it folds away.
    #[inline(always)]
    pub(crate) fn specialised<T>(self, work: impl FnOnce(Self) -> T) -> T {
        dispatch!(Level::new(), _ => match self {
            Self { rows: 4, cols: 4 } => work(Self::CLASSIC),
            Self { rows: 3, cols: 3 } => work(Self { rows: 3, cols: 3 }),
            _ => work(self),
        })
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

    /// Whether some image of the board, other than the first, is the board itself.
    #[inline(always)]
    pub(super) fn is_symmetric(self, board: u64) -> bool {
        // A board that a quarter turn leaves as it is, a half turn does too.
        let [_, mirror, flip, half_turn, diagonal, _, _, other_diagonal] = self.images(board);
        let is_square = self.rows == self.cols;
        (mirror == board)
            | (flip == board)
            | (half_turn == board)
            | is_square & ((diagonal == board) | (other_diagonal == board))
    }

    /// For each direction, an image of the slid board and whether the slide changed anything.
    ///
    /// Every slide is made as one to the left, on a mirrored or transposed board. Then only a flip can make two
    /// of the results alike, so the image is the lesser of two and not the least of eight.
    #[inline(always)]
    pub(crate) fn slides(self, board: u64) -> [(u64, bool); 4] {
        let mut slides = [(0, false); 4];
        for (direction, view) in self.views(board).into_iter().enumerate() {
            let slid = self.slide_left(view);
            slides[direction] = (self.stored(direction, slid), slid != view);
        }
        slides
    }

    /// The images on which a slide to the left is one to the left, right, up and down.
    #[inline(always)]
    pub(super) fn views(self, board: u64) -> [u64; 4] {
        [board, self.mirror(board), transpose(board), self.transposed().mirror(transpose(board))]
    }

    #[inline(always)]
    pub(super) fn slide_left(self, view: u64) -> u64 {
        // The mask changes nothing, but tells the compiler which rows it need not look up.
        let view = view & u64::MAX >> (64 - 16 * self.rows.max(self.cols));
        // Only a 4x4 board could overflow, and only at a sum that no count will reach.
        Board::from_bits(view).slide(Direction::Left).map_or(view, |(slid, _)| slid.bits())
    }

    /// The image that is kept of the view with this index, once it has slid.
    #[inline(always)]
    pub(super) fn stored(self, direction: usize, slid: u64) -> u64 {
        if direction < 2 || self.rows == self.cols {
            slid.min(self.flip(slid))
        } else {
            transpose(slid.min(self.transposed().flip(slid)))
        }
    }

    #[inline(always)]
    fn transposed(self) -> Self {
        Self { rows: self.cols, cols: self.rows }
    }

    #[inline(always)]
    fn mirror(self, board: u64) -> u64 {
        reversed(board, 0x000f_000f_000f_000f, 4, self.cols)
    }

    #[inline(always)]
    fn flip(self, board: u64) -> u64 {
        reversed(board, 0xffff, 16, self.rows)
    }
}

/// Reverses the order of so many columns or rows. `first` has the bits of the first, and the next is `stride` bits on.
#[inline(always)]
fn reversed(board: u64, first: u64, stride: u32, count: u32) -> u64 {
    let exchange = |board: u64, low: u64, distance: u32| {
        board & !(low | low << distance) | (board & low) << distance | board >> distance & low
    };
    let outer = exchange(board, first, stride * (count - 1));
    if count == 4 { exchange(outer, first << stride, stride) } else { outer }
}

#[inline(always)]
fn transpose(board: u64) -> u64 {
    Board::from_bits(board).transpose().bits()
}
