//! Finds, for each game, the earlier one that it has most in common with, in time linear in its length.

use std::{
    collections::{HashMap, hash_map::Entry},
    hash::BuildHasher,
    ops::Range,
};

use tilt2048_engine::{Cell, Direction, Grid, Shape, Spawn, Step, Symmetry};

use super::spawns::MAX_CELLS;

/// A step: whether a 4 spawns, the direction in two bits, and the cell in the lowest six.
pub(super) type Symbol = u16;

pub(super) const FOUR_SHIFT: u32 = 8;

#[inline(always)]
pub(super) fn symbol(Step { direction, cell, spawn }: Step) -> Symbol {
    (spawn as Symbol) << FOUR_SHIFT | (direction as Symbol) << 6 | Symbol::from(cell.bits())
}

#[inline(always)]
pub(super) fn step(symbol: Symbol) -> Step {
    let direction = Direction::ALL[usize::from(symbol >> 6 & 3)];
    Step {
        direction,
        cell: Cell::from_bits(symbol as u8 & 63),
        spawn: Spawn::four_if(symbol >> FOUR_SHIFT != 0),
    }
}

/// A game's rows, columns, start and steps, in whichever of the eight orientations sorts first.
///
/// The orientation is chosen so that games that begin alike have transcripts that begin alike.
#[derive(Debug)]
pub(super) struct Transcript {
    /// Where it is in a list that many share.
    symbols: Range<usize>,
    /// The number of symbols before the first step.
    head: usize,
    orientation: Symmetry,
}

impl Transcript {
    /// Appends a game's transcript to the list.
    pub(super) fn new(start: &Grid, steps: &[Symbol], list: &mut Vec<Symbol>) -> Self {
        let shape = start.shape();
        let tiles = start.exponents();
        // Most starts have two tiles, so only those are moved.
        let mut heads = Symmetry::ALL.map(|symmetry| {
            let mut head = [0; 2 + MAX_CELLS];
            head[..2]
                .copy_from_slice(&[symmetry.shape(shape).rows() as u8, symmetry.shape(shape).cols() as u8]);
            head
        });
        let mut taken = tiles.iter().rev().fold(0_u64, |taken, &tile| taken << 1 | u64::from(tile > 0));
        while taken != 0 {
            let cell = Cell::from_bits(taken.trailing_zeros() as u8);
            for (head, symmetry) in heads.iter_mut().zip(Symmetry::ALL) {
                head[2 + symmetry.cell_on(shape, cell).index()] = tiles[cell.index()];
            }
            taken &= taken - 1;
        }
        let turn = move |symmetry, original| symbol(turned_step(symmetry, shape, original));
        let turned = |way: usize| steps.iter().map(move |&step| turn(Symmetry::ALL[way], step));
        let order = |&a: &usize, &b: &usize| heads[a].cmp(&heads[b]).then_with(|| turned(a).cmp(turned(b)));
        let way = (0..heads.len()).min_by(order).unwrap_or(0);
        let least = Symmetry::ALL[way];
        let head = &heads[way][..2 + tiles.len()];
        let first = list.len();
        list.extend(head.iter().copied().map(Symbol::from));

        // Directions and cells turn apart, so two small tables turn a step.
        let directions = [0, 1, 2, 3, 4, 5, 6, 7].map(|high| turn(least, high << 6) & !63);
        let mut cells = [0; MAX_CELLS];
        (0..tiles.len()).for_each(|cell| cells[cell] = turn(least, cell as Symbol) & 63);
        list.extend(
            steps.iter().map(|&step| directions[usize::from(step >> 6 & 7)] | cells[usize::from(step & 63)]),
        );
        Self { symbols: first..list.len(), head: head.len(), orientation: least }
    }

    /// The steps as they were played, on a board of this shape.
    pub(super) fn steps<'a>(
        &self,
        shape: Shape,
        list: &'a [Symbol],
    ) -> impl ExactSizeIterator<Item = Step> + 'a {
        let (back, turned) = (self.orientation.inverse(), self.orientation.shape(shape));
        list[self.symbols.clone()][self.head..].iter().map(move |&symbol| turned_step(back, turned, symbol))
    }
}

#[inline(always)]
fn turned_step(symmetry: Symmetry, shape: Shape, original: Symbol) -> Step {
    let Step { direction, cell, spawn } = step(original);
    Step { direction: symmetry.direction(direction), cell: symmetry.cell_on(shape, cell), spawn }
}

/// What a game has in common with an earlier one of the same start.
pub(super) struct Overlap<T> {
    pub(super) with: T,
    pub(super) steps: usize,
    /// The number of steps in the earlier game.
    pub(super) steps_in_all: usize,
}

/// A radix tree of transcripts, each with a label.
#[derive(Debug)]
pub(super) struct Copies<T> {
    /// Where each game is in `symbols`.
    games: Vec<(Range<usize>, T)>,
    symbols: Vec<Symbol>,
    /// For a hash of a start, the first game that has it.
    roots: HashMap<u64, usize>,
    /// Maps a game, an index in it and a symbol to the first game that differs from it there by that symbol, or by
    /// ending.
    branches: HashMap<(usize, usize, Option<Symbol>), usize>,
}

impl<T: Copy> Copies<T> {
    pub(super) fn new() -> Self {
        Self { games: Vec::new(), symbols: Vec::new(), roots: HashMap::new(), branches: HashMap::new() }
    }

    /// Adds a game. Returns the first of the earlier ones that are the same or, failing that, of those that go
    /// furthest with it, if any has its start.
    pub(super) fn add(&mut self, transcript: &Transcript, list: &[Symbol], label: T) -> Option<Overlap<T>> {
        let (symbols, head) = (&list[transcript.symbols.clone()], transcript.head);
        let new = self.games.len();
        let hash = self.roots.hasher().hash_one(&symbols[..head]);
        let mut game = *self.roots.entry(hash).or_insert(new);
        let mut common = 0;
        let mut overlap = None;
        while let Some((other, with)) = self.games.get(game) {
            let other = &self.symbols[other.clone()];
            common += symbols[common..].iter().zip(&other[common..]).take_while(|(a, b)| a == b).count();
            let found = common.checked_sub(head).map(|steps| Overlap {
                with: *with,
                steps,
                steps_in_all: other.len() - head,
            });
            if common == symbols.len() && common == other.len() {
                return found;
            }
            match self.branches.entry((game, common, symbols.get(common).copied())) {
                Entry::Occupied(branch) => game = *branch.get(),
                Entry::Vacant(branch) => {
                    overlap = found;
                    game = *branch.insert(new);
                }
            }
        }
        self.games.push((self.symbols.len()..self.symbols.len() + symbols.len(), label));
        self.symbols.extend_from_slice(symbols);
        overlap
    }
}
