//! A short strict game for each reachable mask, from one breadth-first search over real boards.

use once_cell::sync::Lazy;
use tilt2048_engine::{Board, Cell, Direction, Game, Mask, Spawn, Step};

use crate::{Class, is_reachable};

/// The boards kept for each mask. One is too few: where a board can go depends on its tiles as well.
const BOARDS_PER_MASK: u8 = 8;

static SEARCH: Lazy<Search> = Lazy::new(Search::run);

/// Why no game shows a mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoWitness {
    /// Its class is [`Class::Other`].
    #[error("it is not legal: it is no opening, and is not packed against an edge with or without one tile")]
    NotLegal,
    /// It is legal, but cannot follow a slide that changed the board.
    #[error(
        "it is legal but unreachable: a slide that changes the board leaves a line of one to three tiles, \
         and wherever this mask is packed against an edge, with or without one tile, every line is full or empty"
    )]
    Unreachable,
}

/// A short strict game from an opening whose final board has this mask; always the same one.
///
/// No final board has a single tile, so such a mask shows between the last slide and the last spawn.
/// The first call searches for all the masks.
pub fn witness(mask: Mask) -> Result<Game, NoWitness> {
    if !is_reachable(mask) {
        return Err(if Class::of(mask) == Class::Other {
            NoWitness::NotLegal
        } else {
            NoWitness::Unreachable
        });
    }
    Ok(SEARCH.game(mask))
}

/// Searches again, and counts the masks found.
pub(crate) fn search_afresh() -> usize {
    Search::run().first.iter().flatten().count()
}

#[derive(Clone, Copy)]
struct Node {
    board: Board,
    /// The node and the step that led here, unless this is an opening.
    origin: Option<(u32, Step)>,
}

struct Search {
    nodes: Vec<Node>,
    /// By the mask's bits: the first node that shows it.
    first: Vec<Option<Node>>,
    /// By the mask's bits: the boards kept.
    kept: Vec<([Board; BOARDS_PER_MASK as usize], u8)>,
}

impl Search {
    fn run() -> Self {
        let mut search =
            Self { nodes: Vec::new(), first: vec![None; 1 << 16], kept: vec![Default::default(); 1 << 16] };
        for board in openings() {
            search.offer(board.mask(), Node { board, origin: None });
        }
        let mut next = 0;
        while let Some(&Node { board, .. }) = search.nodes.get(next) {
            for direction in Direction::ALL {
                if let Some((slid, _)) = board.slide(direction).ok().filter(|&(slid, _)| slid != board) {
                    search.offer_spawns(next as u32, direction, slid);
                }
            }
            next += 1;
        }
        search
    }

    fn offer_spawns(&mut self, parent: u32, direction: Direction, slid: Board) {
        let mask = slid.mask();
        for (cell, spawn, board) in spawns(slid) {
            let node = Node { board, origin: Some((parent, Step { direction, cell, spawn })) };
            if mask.tiles() == 1 {
                self.first[usize::from(mask.bits())].get_or_insert(node);
            }
            self.offer(mask.with(cell), node);
        }
    }

    #[inline]
    fn offer(&mut self, mask: Mask, node: Node) {
        let (boards, count) = &mut self.kept[usize::from(mask.bits())];
        if *count < BOARDS_PER_MASK && !boards.contains(&node.board) {
            boards[usize::from(*count)] = node.board;
            *count += 1;
            self.nodes.push(node);
            self.first[usize::from(mask.bits())].get_or_insert(node);
        }
    }

    fn game(&self, mask: Mask) -> Game {
        let mut node =
            self.first[usize::from(mask.bits())].expect("a test finds a witness for every reachable mask");
        let mut steps = Vec::new();
        while let Some((parent, step)) = node.origin {
            steps.push(step);
            node = self.nodes[parent as usize];
        }
        Game::new(node.board, steps.into_iter().rev()).expect("the cells are a board's own")
    }
}

/// Every spawn on a board, and the board with it.
#[inline]
fn spawns(board: Board) -> impl Iterator<Item = (Cell, Spawn, Board)> {
    let pairs = board.free_cells().flat_map(|cell| Spawn::ALL.map(|spawn| (cell, spawn)));
    pairs.filter_map(move |(cell, spawn)| Some((cell, spawn, board.spawn(cell, spawn)?)))
}

/// Every opening, twice.
pub(crate) fn openings() -> impl Iterator<Item = Board> {
    spawns(Board::EMPTY).flat_map(|(.., first)| spawns(first)).map(|(.., board)| board)
}
