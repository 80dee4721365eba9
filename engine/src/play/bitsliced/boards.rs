//! 64 boards of 4x4, stored one bit at a time, and the logic that plays a step on all of them.
//!
//! # The problem
//!
//! A byte lane spends eight bits on a cell that needs four, and eight more on every yes or no. With one bit for each, the
//! same vector holds more games. But there is then no instruction to compare, add or select, only and, or and xor.
//!
//! # The algorithm
//!
//! A *word* is a `u64` with the same bit from each of 64 games. A vector holds four words, one for each column, so 16
//! vectors hold the four bits of all four rows. A step is a fixed circuit, which slides all four columns up at once:
//!
//! 1. Each board is transposed or flipped as needed to make its direction point up.
//! 2. The gaps are closed. A tile below an odd number of gaps moves up one row, and then one below two or three gaps
//!    moves up two.
//! 3. Two tiles merge if no bit of theirs differs. The mark of a merge is the first carry of a ripple adder, which adds
//!    1 to the exponent. A carry out of the last bit means a tile of 65536, which does not fit.
//! 4. The new tile sets the first or the second bit of its cell.
//!
//! # An example
//!
//! One column of one game, as exponents with their low two bits:
//!
//! ```text
//! before    moved by one   moved by two   merged
//! 0  00     1  01          1  01          2  10
//! 1  01     0  00          1  01          0  00
//! 0  00     0  00          0  00          0  00
//! 1  01     1  01          0  00          0  00
//! ```

use std::hint::black_box;

use fearless_simd::{prelude::*, u64x2, u64x4};

use crate::{play::vector_board::exchange, rules::Board};

/// One bit from each of 64 games.
pub(super) type Word = u64;

/// The bits of an exponent.
const BITS: usize = 4;

/// 64 boards. The indices are the bit of the exponent, the row and the column.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Boards([[[Word; 4]; 4]; BITS]);

/// The same in vectors, each of which is a row.
type Planes<S> = [Rows<S>; BITS];
type Rows<S> = [u64x4<S>; 4];

/// What one step does to each board.
#[derive(Clone, Copy, Default)]
pub(super) struct Orders {
    /// The games whose boards are transposed before the slide, and those that are then flipped upside down.
    pub(super) transposes: Word,
    pub(super) flips: Word,
    /// For each row, the games whose new tile goes there.
    pub(super) rows: [Word; 4],
    /// The two bits of the new tile's column, the low one first.
    pub(super) column: [Word; 2],
    pub(super) fours: Word,
}

/// What came of one step.
pub(super) struct Played<S: Simd> {
    /// The games whose board the slide changed.
    pub(super) changed: Word,
    /// For each column, the games whose spawn fell on a tile, or whose slide made 65536. Their boards are wrong from here on.
    pub(super) spoiled: u64x4<S>,
}

/// Takes the bits of `yes` that are set in `chosen`, and the others from `no`.
#[inline(always)]
fn select<S: Simd>(chosen: u64x4<S>, yes: u64x4<S>, no: u64x4<S>) -> u64x4<S> {
    exchange(no, yes, chosen).0
}

/// For each word, its bit in a `Board`.
const BOARD_BITS: Boards = {
    let mut words = [[[0; 4]; 4]; BITS];
    let mut index = 0;
    while index < 16 * BITS {
        words[index % BITS][index / BITS / 4][index / BITS % 4] = 1 << index;
        index += 1;
    }
    Boards(words)
};

/// All ones in each word that has this bit.
#[inline(always)]
fn has<S: Simd>(words: u64x4<S>, bit: u64x4<S>) -> u64x4<S> {
    (words & bit).simd_eq(bit).to_vector().bitcast()
}

impl Boards {
    #[inline(always)]
    pub(super) fn get<S: Simd>(&self, simd: S, lane: usize) -> Board {
        let own = u64x4::splat(simd, 1 << lane);
        let mut bits = u64x4::splat(simd, 0);
        for (&words, &places) in self.0.as_flattened().iter().zip(BOARD_BITS.0.as_flattened()) {
            bits |= has(u64x4::simd_from(simd, words), own) & u64x4::simd_from(simd, places);
        }
        Board::from_bits(any(bits))
    }

    #[inline(always)]
    pub(super) fn set<S: Simd>(&mut self, simd: S, lane: usize, board: Board) {
        let own = u64x4::splat(simd, 1 << lane);
        for (words, &places) in self.0.as_flattened_mut().iter_mut().zip(BOARD_BITS.0.as_flattened()) {
            let new = has(u64x4::splat(simd, board.bits()), u64x4::simd_from(simd, places));
            *words = select(own, new, u64x4::simd_from(simd, *words)).into();
        }
    }

    /// Plays a step on every board, and writes the new boards to `after`.
    #[inline(always)]
    pub(super) fn step<S: Simd>(&self, simd: S, orders: &Orders, after: &mut Self) -> Played<S> {
        // Loading half a vector is cheaper than moving it between registers. The compiler would do the latter if it knew
        // that these are the same boards.
        let sides = [black_box(self), black_box(self)];
        // The four bits are written out, because the compiler would not unroll a loop over them.
        let mut planes = [
            self.turned(simd, 0, orders, sides),
            self.turned(simd, 1, orders, sides),
            self.turned(simd, 2, orders, sides),
            self.turned(simd, 3, orders, sides),
        ];
        let mut tiles = [u64x4::splat(simd, 0); 4];
        for plane in &planes {
            tiles = [tiles[0] | plane[0], tiles[1] | plane[1], tiles[2] | plane[2], tiles[3] | plane[3]];
        }
        let moved = (tiles[1] & !tiles[0]) | (tiles[2] & !tiles[1]) | (tiles[3] & !tiles[2]);
        let tiles = close_gaps(&mut planes, tiles);
        let merges = Merges::find(&planes, tiles);
        let overflows = merges.make(&mut planes);
        let collisions = spawn(&mut planes, merges.tiles_left(tiles), orders);
        for (words, &row) in after.0.as_flattened_mut().iter_mut().zip(planes.as_flattened()) {
            *words = row.into();
        }
        Played { changed: any(moved | merges.any), spoiled: collisions | overflows }
    }

    /// One bit of the boards, with their directions pointing up. Both `sides` are these same boards.
    #[inline(always)]
    fn turned<S: Simd>(&self, simd: S, bit: usize, orders: &Orders, sides: [&Self; 2]) -> Rows<S> {
        let [a, b] = sides[0].two_columns(simd, bit, 0);
        let [c, d] = sides[1].two_columns(simd, bit, 2);
        let mut rows = [a, b, c, d];
        for (row, &words) in rows.iter_mut().zip(&self.0[bit]) {
            *row = select(u64x4::splat(simd, orders.transposes), *row, u64x4::simd_from(simd, words));
        }
        let (a, d) = exchange(rows[0], rows[3], u64x4::splat(simd, orders.flips));
        let (b, c) = exchange(rows[1], rows[2], u64x4::splat(simd, orders.flips));
        [a, b, c, d]
    }

    /// One bit of a column and of the next, each as a vector.
    #[inline(always)]
    fn two_columns<S: Simd>(&self, simd: S, bit: usize, first: usize) -> [u64x4<S>; 2] {
        let [a, b, c, d] = &self.0[bit];
        let even =
            u64x2::from_slice(simd, &a[first..][..2]).combine(u64x2::from_slice(simd, &c[first..][..2]));
        let odd =
            u64x2::from_slice(simd, &b[first..][..2]).combine(u64x2::from_slice(simd, &d[first..][..2]));
        [
            u64x4::simd_from(simd, [even[0], odd[0], even[2], odd[2]]),
            u64x4::simd_from(simd, [even[1], odd[1], even[3], odd[3]]),
        ]
    }
}

/// The bits that are set in any column.
#[inline(always)]
pub(super) fn any<S: Simd>(columns: u64x4<S>) -> Word {
    columns[0] | columns[1] | columns[2] | columns[3]
}

/// Moves all tiles to the top. It takes the cells that have a tile, and returns those that have one afterwards.
#[inline(always)]
fn close_gaps<S: Simd>(planes: &mut Planes<S>, [has_a, has_b, has_c, has_d]: Rows<S>) -> Rows<S> {
    let any_above = has_a | has_b;
    let both_above = has_a & has_b;
    for plane in planes {
        let [a, b, c, d] = *plane;
        let rising = [b & !has_a, c & (has_a ^ has_b), d & !(has_a ^ has_b ^ has_c)];
        let [a, b, c, d] =
            [a | rising[0], b ^ rising[0] | rising[1], c ^ rising[1] | rising[2], d ^ rising[2]];
        let rising = [c & !any_above, d & !(both_above & has_c)];
        *plane = [a | rising[0], b | rising[1], c ^ rising[0], d ^ rising[1]];
    }
    let any_below = has_c | has_d;
    let both_below = has_c & has_d;
    [
        any_above | any_below,
        both_above | both_below | (any_above & any_below),
        (both_above & any_below) | (any_above & both_below),
        both_above & both_below,
    ]
}

/// Which tiles merge in columns that have no gaps. The rows are `a` to `d`, from the top.
#[derive(Clone, Copy)]
struct Merges<S: Simd> {
    ab: u64x4<S>,
    bc: u64x4<S>,
    cd: u64x4<S>,
    /// `ab` or `bc`, either of which pulls `d` up.
    early: u64x4<S>,
    /// `ab` and `cd`.
    twice: u64x4<S>,
    any: u64x4<S>,
}

impl<S: Simd> Merges<S> {
    #[inline(always)]
    fn find(planes: &Planes<S>, tiles: Rows<S>) -> Self {
        let mut differs = [u64x4::splat(tiles[0].token(), 0); 3];
        for &[a, b, c, d] in planes {
            differs = [differs[0] | a ^ b, differs[1] | b ^ c, differs[2] | c ^ d];
        }
        let ab = tiles[1] & !differs[0];
        let bc = tiles[2] & !differs[1] & !ab;
        let cd = tiles[3] & !differs[2] & !bc;
        Self { ab, bc, cd, early: ab | bc, twice: ab & cd, any: ab | bc | cd }
    }

    /// Closes up the columns and doubles the merged tiles. Returns the columns in which one is too large.
    #[inline(always)]
    fn make(self, planes: &mut Planes<S>) -> u64x4<S> {
        let mut carries = [self.ab, self.bc | self.twice, self.cd ^ self.twice];
        for plane in planes {
            let [a, b, c, d] = *plane;
            *plane = [a, select(self.ab, c, b), select(self.early, d, c) & !self.twice, d & !self.any];
            for (bit, carry) in plane.iter_mut().zip(&mut carries) {
                (*bit, *carry) = (*bit ^ *carry, *bit & *carry);
            }
        }
        carries[0] | carries[1] | carries[2]
    }

    /// The cells that have a tile after the merges, from those that had one before.
    #[inline(always)]
    fn tiles_left(self, [a, b, c, d]: Rows<S>) -> Rows<S> {
        [a, b & (c | !self.ab), c & (d | !self.early) & !self.twice, d & !self.any]
    }
}

/// Places the new tiles. Returns the columns in which one falls on a taken cell.
#[inline(always)]
fn spawn<S: Simd>(planes: &mut Planes<S>, tiles: Rows<S>, orders: &Orders) -> u64x4<S> {
    const ALL: Word = Word::MAX;
    let simd = tiles[0].token();
    let column = (u64x4::simd_from(simd, [ALL, 0, ALL, 0]) ^ orders.column[0])
        & (u64x4::simd_from(simd, [ALL, ALL, 0, 0]) ^ orders.column[1]);
    let fours = column & orders.fours;
    let twos = column ^ fours;
    let mut taken = u64x4::splat(simd, 0);
    for (row, &games) in orders.rows.iter().enumerate() {
        taken |= tiles[row] & games;
        planes[0][row] |= twos & games;
        planes[1][row] |= fours & games;
    }
    taken & column
}
