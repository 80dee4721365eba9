//! A game to a given tile: a beam search that keeps the tiles in falling order along a snake.

use std::cmp::Reverse;

use crate::{
    play::Game,
    rules::{Cell, Direction, Error, Grid, Spawn, Step, tile_value},
};

const LARGEST_TILE: u64 = 1 << 17;

const SNAKE: [usize; 16] = [0, 1, 2, 3, 7, 6, 5, 4, 8, 9, 10, 11, 15, 14, 13, 12];

/// Of two ways to one board the search keeps the first, so the game that a seed gives depends on this order.
const SEARCH_ORDER: [Direction; 4] = [Direction::Left, Direction::Up, Direction::Right, Direction::Down];

/// How many boards are kept for each tile sum, until the search meets a dead end.
const WIDTH: usize = 4;
/// A board is dropped if its tiles that are out of order add up to more than this. It would live on for thousands of
/// moves, and hide the wrong turn.
const MAX_STRAY_SUM: u64 = 32;
/// How many tile sums lie between two points that the search can go back to.
const STAGE_SUMS: usize = 32;

/// The index in the trail of the board before, and the step from it.
type Origin = (usize, Step);

/// The boards with the present tile sum, with 2 more and with 4 more. They are kept apart, because a board with a
/// larger sum would always look better.
type Beam = [Vec<Node>; 3];

#[derive(Clone, Copy)]
struct Node {
    /// The exponents in snake order.
    snake: [u8; 16],
    origin: Option<Origin>,
}

impl Node {
    fn new(board: &Grid) -> Self {
        Self { snake: SNAKE.map(|cell| board.exponents()[cell]), origin: None }
    }

    /// A board ranks higher the larger the tiles at the snake's head are.
    fn rank(&self) -> u128 {
        u128::from_be_bytes(self.snake)
    }

    /// The sum of the tiles from where the snake stops falling.
    fn stray_sum(&self) -> u64 {
        let in_order = 1 + self.snake.windows(2).take_while(|pair| pair[0] >= pair[1]).count();
        self.snake[in_order..].iter().copied().map(tile_value).sum()
    }

    fn board(&self) -> Grid {
        // The snake is its own inverse.
        Grid::from_4x4(SNAKE.map(|cell| self.snake[cell]))
    }
}

pub(super) fn search(tile: u64, start: Grid) -> Result<Game, Error> {
    if !tile.is_power_of_two() || !(4..=LARGEST_TILE).contains(&tile) {
        return Err(Error::unexpected(tile, "a tile that a game can make: a power of two from 4 to 131072"));
    }
    let mut trail = Vec::new();
    // The beam at the start of each stage so far, with the length of the trail.
    let mut stages = vec![([vec![Node::new(&start)], Vec::new(), Vec::new()], 0)];
    let mut setbacks = 0;
    let mut furthest = 0;
    loop {
        let (mut beam, trail_length) = stages[stages.len() - 1].clone();
        trail.truncate(trail_length);
        if let Some(last) =
            (0..STAGE_SUMS).find_map(|_| advance(&mut beam, WIDTH << setbacks, tile, &mut trail))
        {
            return Ok(retrace(start, last, &trail));
        }
        furthest = furthest.max(stages.len());
        if beam.iter().all(Vec::is_empty) {
            // Each dead end at one spot goes back twice as far, with twice the width.
            setbacks += 1;
            stages.truncate(stages.len().saturating_sub(1 << setbacks).max(1));
        } else {
            stages.push((beam, trail.len()));
            setbacks = if stages.len() > furthest { 0 } else { setbacks };
        }
    }
}

/// Plays on from the best boards of the least tile sum. Returns the step that makes `tile`, if one does.
fn advance(beam: &mut Beam, width: usize, tile: u64, trail: &mut Vec<Option<Origin>>) -> Option<Origin> {
    for node in std::mem::take(&mut beam[0]) {
        trail.push(node.origin);
        let board = node.board();
        for direction in SEARCH_ORDER {
            let mut slid = board;
            let score = slid.slide(direction);
            // An opening may hold two 4s, whose merge would pass a goal of 4.
            if slid == board || slid.max_tile() > tile {
                continue;
            }
            let snake = Node::new(&slid).snake;
            for (place, spawn) in (0..16)
                .filter(|&place| snake[place] == 0)
                .flat_map(|place| Spawn::ALL.map(|spawn| (place, spawn)))
            {
                let origin =
                    (trail.len() - 1, Step { direction, cell: Cell::from_bits(SNAKE[place] as u8), spawn });
                if score >= tile && slid.max_tile() == tile {
                    return Some(origin);
                }
                let mut next = Node { snake, origin: Some(origin) };
                next.snake[place] = spawn.exponent();
                offer(&mut beam[usize::from(spawn.exponent())], next, width);
            }
        }
    }
    beam.rotate_left(1);
    None
}

/// Keeps the best `width` boards, best first.
fn offer(nodes: &mut Vec<Node>, node: Node, width: usize) {
    if let Err(index) = nodes.binary_search_by_key(&Reverse(node.rank()), |kept| Reverse(kept.rank()))
        && index < width
        && node.stray_sum() <= MAX_STRAY_SUM
    {
        nodes.insert(index, node);
        nodes.truncate(width);
    }
}

fn retrace(start: Grid, last: Origin, trail: &[Option<Origin>]) -> Game {
    let origins: Vec<Origin> = std::iter::successors(Some(last), |&(parent, _)| trail[parent]).collect();
    let mut game = Game::starting_at(start);
    for &(_, step) in origins.iter().rev() {
        game.push(step);
    }
    game
}
