//! A short strict game for each reachable mask, from one breadth-first search over real boards.

use once_cell::sync::Lazy;
use tilt2048_engine::{Board, Cell, Direction, Game, Mask, Spawn, Step, Symmetry};

use crate::{Class, is_reachable};

/// The boards kept for each family of symmetric masks. Where a board can go depends on its tiles too, so
/// one is too few.
const BOARDS_PER_FAMILY: usize = 32;

/// The search keeps the first game that it finds for a mask, so each witness depends on this order.
const SEARCH_ORDER: [Direction; 4] = [Direction::Left, Direction::Up, Direction::Right, Direction::Down];

static SEARCH: Lazy<WitnessSearch> = Lazy::new(WitnessSearch::run);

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
///
/// # Errors
///
/// If no strict game shows the mask.
pub fn witness(mask: Mask) -> Result<Game, NoWitness> {
    if !is_reachable(mask) {
        return Err(if Class::of(mask) == Class::Other {
            NoWitness::NotLegal
        } else {
            NoWitness::Unreachable
        });
    }
    Ok(SEARCH.game(mask).expect("a test finds a witness for every reachable mask"))
}

/// Searches again, and counts the masks found.
pub(crate) fn search_afresh() -> usize {
    let search = WitnessSearch::run();
    search.family_of.iter().filter(|&&family| search.families[usize::from(family)].first.is_some()).count()
}

#[derive(Clone, Copy)]
struct Node {
    board: Board,
    /// The node and the step that led here, unless this is an opening.
    origin: Option<(u32, Step)>,
}

/// What the search has found for a mask and its symmetries.
#[derive(Clone, Default)]
struct Family {
    /// The first node that shows one of them, and which.
    first: Option<(Mask, Node)>,
    /// The boards that the search has kept for this family, in canonical form.
    boards: Vec<Board>,
}

struct WitnessSearch {
    nodes: Vec<Node>,
    /// For each mask, indexed by its bits, the index of its family in `families`.
    family_of: Vec<u16>,
    families: Vec<Family>,
}

impl WitnessSearch {
    fn run() -> Self {
        let mut search =
            Self { nodes: Vec::new(), family_of: vec![0; 1 << 16], families: vec![Family::default()] };
        for mask in (1..=u16::MAX).map(Mask::from_bits) {
            if search.family_of[usize::from(mask.bits())] == 0 {
                for symmetry in Symmetry::ALL {
                    search.family_of[usize::from(mask.transform(symmetry).bits())] =
                        search.families.len() as u16;
                }
                search.families.push(Family::default());
            }
        }
        for board in openings() {
            search.offer(board.mask(), Node { board, origin: None });
        }
        let mut next = 0;
        while let Some(&Node { board, .. }) = search.nodes.get(next) {
            for direction in SEARCH_ORDER {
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
                self.family(mask).first.get_or_insert((mask, node));
            }
            self.offer(mask.with(cell), node);
        }
    }

    fn family(&mut self, mask: Mask) -> &mut Family {
        &mut self.families[usize::from(self.family_of[usize::from(mask.bits())])]
    }

    #[inline]
    fn offer(&mut self, mask: Mask, node: Node) {
        let family = self.family(mask);
        if family.boards.len() < BOARDS_PER_FAMILY && !family.boards.contains(&node.board.canonical()) {
            family.boards.push(node.board.canonical());
            family.first.get_or_insert((mask, node));
            self.nodes.push(node);
        }
    }

    /// The family's game, turned to show this mask.
    fn game(&self, mask: Mask) -> Option<Game> {
        let (shown, mut node) = self.families[usize::from(self.family_of[usize::from(mask.bits())])].first?;
        let turn = Symmetry::ALL.into_iter().find(|&turn| shown.transform(turn) == mask)?;
        let mut steps = Vec::new();
        while let Some((parent, Step { direction, cell, spawn })) = node.origin {
            steps.push(Step { direction: turn.direction(direction), cell: turn.cell(cell), spawn });
            node = self.nodes[parent as usize];
        }
        Game::new(node.board.transform(turn), steps.into_iter().rev()).ok()
    }
}

/// Every spawn on a board, and the board with it.
#[inline]
fn spawns(board: Board) -> impl Iterator<Item = (Cell, Spawn, Board)> {
    let pairs = board.free_cells().flat_map(|cell| Spawn::ALL.map(|spawn| (cell, spawn)));
    pairs.filter_map(move |(cell, spawn)| Some((cell, spawn, board.spawn(cell, spawn)?)))
}

/// Every opening, twice.
fn openings() -> impl Iterator<Item = Board> {
    spawns(Board::EMPTY).flat_map(|(.., first)| spawns(first)).map(|(.., board)| board)
}
