//! Plays one step of many live games, as a learning environment needs.
//!
//! # The problem
//!
//! The caller chooses each direction after seeing the board. So, unlike in `lanes`, the boards cannot stay in vectors
//! from step to step, and each spawn must be drawn at random from the cells that the slide leaves free.
//!
//! # The algorithm
//!
//! The boards are transposed so that each game has a lane. They are reflected until each direction points up, slid
//! together and set upright. Each game's random bits choose a *rank* among its free cells, and one pass over the 16 cells counts
//! the rank down at every free cell and places the tile where it is 0. The legal directions are found by comparing
//! neighbours, and the boards are transposed back. A game that was already over then gets a new opening.
//!
//! Without vectors, `step_plainly` gives the same results from the plain rule.
//!
//! # An example
//!
//! If a slide leaves the cells with indices 3, 7 and 12 free, and the random bits stand for the fraction 0.52, then
//! 3 * 0.52 = 1.56. The whole part is the rank, so the tile goes on cell 7. The remainder is not under 0.1, so it is a 2.

use fearless_simd::prelude::*;

use super::{
    Backend,
    bulk::bits,
    dispatch,
    vector_board::{Lanes, MAX_LANES, VectorBoard},
};
use crate::rules::{
    Cell, DIRECTION_SHIFT, Dealer, Direction, Error, FOUR_BIT, Grid, NO_STEP, PackedStep, Shape, Spawn, Step,
};

/// Many live games. Each `Vec` has an entry for each game, and is padded with empty boards to a whole number of
/// vectors.
#[derive(Clone, Debug)]
pub(crate) struct Fleet {
    pub(crate) shape: Shape,
    /// The exponents of each board, in the top left corner of 4x4 cells.
    pub(crate) boards: Vec<[u8; 16]>,
    pub(crate) rewards: Vec<u32>,
    pub(crate) legal: Vec<u8>,
    pub(crate) steps: Vec<PackedStep>,
    /// The random bits for each game's next spawn or opening.
    pub(crate) rolls: Vec<[u8; 4]>,
}

/// Turns random bits into a rank among the free cells, and whether the tile is a 4. No chance is off by more than one
/// in a million.
#[inline(always)]
fn spawn_of(roll: [u8; 4], free_cells: u8) -> (u8, bool) {
    let scaled = (u32::from_le_bytes(roll) >> 5) * u32::from(free_cells);
    ((scaled >> 27) as u8, scaled % (1 << 27) < (1 << 27) / 10)
}

impl Fleet {
    /// The shape, if the kernel can play it: each side must be from 2 to 4.
    pub(crate) fn check(shape: Shape) -> Result<Shape, Error> {
        let (2..=4, 2..=4) = (shape.rows(), shape.cols()) else {
            return Err(Error::unexpected(format_args!("a {shape} board"), "sides of 2 to 4"));
        };
        Ok(shape)
    }

    /// One of `steps`, with its cell counted on the fleet's own shape.
    #[inline]
    pub(crate) fn step_of(&self, packed: PackedStep) -> Step {
        let step = Step::unpack(packed);
        Step { cell: self.shape.extract(step.cell), ..step }
    }

    pub(crate) fn new(shape: Shape, count: usize) -> Self {
        let count = count.next_multiple_of(MAX_LANES);
        Self {
            shape,
            boards: vec![[0; 16]; count],
            rewards: vec![0; count],
            legal: vec![0; count],
            steps: vec![0; count],
            rolls: vec![[0; 4]; count],
        }
    }

    pub(crate) fn grid(&self, game: usize) -> Grid {
        Grid::from_embedded(self.shape, self.boards[game])
    }

    /// Puts an opening in place of a game.
    pub(crate) fn open(&mut self, game: usize) {
        let shape = self.shape;
        let mut board = [0; 16];
        let [first, second] =
            Dealer::opening_tiles(u32::from_le_bytes(self.rolls[game]), shape).map(|(cell, spawn)| {
                board[shape.embed(cell).index()] = spawn.exponent();
                shape.embed(cell)
            });
        let legal = ways_to_move(&board, shape, first) | ways_to_move(&board, shape, second);
        self.boards[game] = board;
        self.legal[game] = legal;
        self.rewards[game] = 0;
        self.steps[game] = NO_STEP;
    }

    /// Replaces a game's board. The new one must have the fleet's shape.
    pub(crate) fn set(&mut self, game: usize, board: &Grid) {
        self.legal[game] = board.legal_directions().map(|direction| 1 << direction as u8).sum();
        self.boards[game] = board.embedded();
    }

    /// Moves a game's board and next roll into the place of another's.
    pub(crate) fn shift(&mut self, from: usize, to: usize) {
        self.boards[to] = self.boards[from];
        self.legal[to] = self.legal[from];
        self.rolls[to] = self.rolls[from];
    }

    /// Plays the first games, one for each direction. Those that have no legal direction get an opening.
    pub(crate) fn step(&mut self, directions: &[Direction], backend: Backend) {
        match backend.vectors() {
            // Passing 4x4 as a constant lets the compiler drop the tests that only smaller boards need.
            Some(level) if self.shape == Shape::CLASSIC => {
                dispatch!(level, simd => self.step_in_lanes(simd, Shape::CLASSIC, directions))
            }
            Some(level) => dispatch!(level, simd => self.step_in_lanes(simd, self.shape, directions)),
            None => directions
                .iter()
                .enumerate()
                .for_each(|(game, &direction)| self.step_plainly(game, direction)),
        }
    }

    fn step_plainly(&mut self, game: usize, direction: Direction) {
        if self.legal[game] == 0 {
            return self.open(game);
        }
        let mut board = self.grid(game);
        self.rewards[game] = board.slide(direction) as u32;
        self.steps[game] = NO_STEP;
        if board != self.grid(game) {
            let (rank, is_four) = spawn_of(self.rolls[game], board.free_cells().count() as u8);
            let cell = board.free_cells().nth(rank.into());
            let spawn = Spawn::four_if(is_four);
            let cell = cell.filter(|&cell| board.spawn(cell, spawn)).expect("a slide leaves a free cell");
            self.steps[game] = Step { direction, cell: self.shape.embed(cell), spawn }.pack();
        }
        self.set(game, &board);
    }

    #[inline(always)]
    fn step_in_lanes<S: Simd>(&mut self, simd: S, shape: Shape, directions: &[Direction]) {
        let width = S::u8s::LEN;
        let zero = S::i8s::splat(simd, 0);
        for (index, directions) in directions.chunks(width).enumerate() {
            let games = index * width..(index + 1) * width;
            let mut lanes = Lanes::ZERO;
            lanes.0.iter_mut().zip(directions).for_each(|(lane, &direction)| *lane = direction as u8);
            let direction = lanes.load(simd);
            let ended = S::u8s::from_slice(simd, &self.legal[games.clone()]).simd_eq(0).to_bitmask();

            let mut board = VectorBoard::from_boards(simd, &self.boards[games.clone()]);
            let slide = board.slide(shape, direction);
            let rewards = &mut self.rewards[games.clone()];
            rewards
                .iter_mut()
                .zip(slide.quarter_score.as_slice())
                .for_each(|(reward, &quarter)| *reward = 4 * u32::from(quarter));
            let is_played = |&lane: &usize| lane < directions.len();
            for lane in bits(slide.quarter_score.simd_eq(u8::MAX).to_bitmask()).take_while(is_played) {
                self.rewards[games.start + lane] =
                    self.grid(games.start + lane).slide(directions[lane]) as u32;
            }

            let mut ranks = Lanes::ZERO;
            let mut fours = Lanes::ZERO;
            lanes.store::<S>(board.free_cells(shape));
            for (lane, &roll) in self.rolls[games.clone()].iter().enumerate() {
                let (rank, is_four) = spawn_of(roll, lanes.0[lane]);
                ranks.0[lane] = rank;
                fours.0[lane] = is_four.into();
            }
            let is_idle = slide.changed.simd_eq(0);
            let four = fours.load(simd);
            let cell = board.spawn_on_rank(shape, ranks.load(simd), is_idle.select(zero, four + 1));
            let step = is_idle.select(
                zero + NO_STEP as i8,
                direction << DIRECTION_SHIFT | cell | ((zero - four) & FOUR_BIT as i8),
            );
            step.bitcast::<S::u8s>().store_slice(&mut self.steps[games.clone()]);
            board.legal_directions(shape).bitcast::<S::u8s>().store_slice(&mut self.legal[games.clone()]);
            board.to_boards(&mut self.boards[games.clone()]);
            for lane in bits(ended).take_while(is_played) {
                self.open(games.start + lane);
            }
        }
    }
}

/// A bit for each direction in which this tile has a neighbour that is empty or its equal.
fn ways_to_move(board: &[u8; 16], shape: Shape, cell: Cell) -> u8 {
    let cell = cell.bits();
    let row = cell / 4;
    let col = cell % 4;
    let tile = board[usize::from(cell)];
    let sides =
        [(row > 0, 12), (col + 1 < shape.cols() as u8, 1), (row + 1 < shape.rows() as u8, 4), (col > 0, 15)];
    let yields = |offset: u8| [0, tile].contains(&board[usize::from((cell + offset) % 16)]);
    sides.into_iter().rfold(0, |ways, (is_inside, offset)| ways << 1 | u8::from(is_inside & yields(offset)))
}

impl<S: Simd> VectorBoard<S> {
    #[inline(always)]
    fn free_cells(&self, shape: Shape) -> S::i8s {
        let mut count = S::i8s::splat(self.0[0][0].token(), 0);
        for (index, cell) in (0..).zip(self.0.as_flattened()) {
            if shape.contains(Cell::from_bits(index)) {
                count -= cell.simd_eq(0).to_vector();
            }
        }
        count
    }

    /// Puts a tile of this exponent, unless it is 0, on the free cell of this rank, and returns that cell.
    #[inline(always)]
    fn spawn_on_rank(&mut self, shape: Shape, mut rank: S::i8s, exponent: S::i8s) -> S::i8s {
        let tile = exponent + exponent.min(1);
        let mut passed = S::i8s::splat(rank.token(), 0);
        for (index, cell) in (0..).zip(self.0.as_flattened_mut()) {
            let is_free =
                cell.simd_eq(0) & S::mask8s::splat(rank.token(), shape.contains(Cell::from_bits(index)));
            *cell |= tile & (is_free & rank.simd_eq(0)).to_vector();
            rank += is_free.to_vector();
            passed -= rank.simd_gt(-1).to_vector();
        }
        passed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_merge_in_a_lane_that_is_not_played_does_no_harm() {
        for backend in Backend::available() {
            let mut fleet = Fleet::new(Shape::CLASSIC, 2);
            (0..2).for_each(|game| fleet.set(game, &Grid::from_exponents(4, 4, &[12; 16]).unwrap()));
            fleet.step(&[Direction::Up], backend);
            assert_eq!(fleet.rewards[0], 8 * 8192);
        }
    }
}
