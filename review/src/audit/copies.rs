//! Finds, for each game, the earlier one that it has most in common with, in time linear in its length.

use std::{
    collections::{HashMap, hash_map::Entry},
    hash::BuildHasher,
};

use tilt2048_engine::{Cell, Direction, Grid, Spawn, Step, Symmetry};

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
    symbols: Box<[Symbol]>,
    /// The number of symbols before the first step.
    head: usize,
}

impl Transcript {
    pub(super) fn new(start: &Grid, steps: &[Symbol]) -> Self {
        let shape = start.shape();
        let tiles = start.exponents();
        // Most starts have two tiles, so only those are moved.
        let heads = Symmetry::ALL.map(|symmetry| {
            let [rows, cols] = [symmetry.shape(shape).rows() as u8, symmetry.shape(shape).cols() as u8];
            let mut head = [0; 2 + MAX_CELLS];
            head[0] = rows;
            head[1] = cols;
            for (cell, &tile) in (0..).zip(tiles).filter(|&(_, &tile)| tile > 0) {
                head[2 + symmetry.cell_on(shape, Cell::from_bits(cell)).index()] = tile;
            }
            head
        });
        let turn = move |symmetry: Symmetry, original: Symbol| {
            let Step { direction, cell, spawn } = step(original);
            symbol(Step {
                direction: symmetry.direction(direction),
                cell: symmetry.cell_on(shape, cell),
                spawn,
            })
        };
        let turned = |way: usize| steps.iter().map(move |&step| turn(Symmetry::ALL[way], step));
        let order = |&a: &usize, &b: &usize| heads[a].cmp(&heads[b]).then_with(|| turned(a).cmp(turned(b)));
        let way = (0..heads.len()).min_by(order).unwrap_or(0);
        let least = Symmetry::ALL[way];
        let head = &heads[way][..2 + tiles.len()];

        // One lookup turns a step. Directions and cells turn apart, which makes the table quick to fill.
        let directions = [0, 1, 2, 3].map(|direction| turn(least, direction << 6) & 3 << 6);
        let mut table = [[0; 64]; 8];
        for cell in 0..tiles.len() {
            let turned = turn(least, cell as Symbol) & 63;
            for (index, row) in table.iter_mut().enumerate() {
                row[cell] = (index as Symbol / 4) << FOUR_SHIFT | directions[index % 4] | turned;
            }
        }
        let table = table.as_flattened();
        let mut symbols = Vec::with_capacity(head.len() + steps.len());
        symbols.extend(head.iter().copied().map(Symbol::from));
        symbols.extend(steps.iter().map(|&step| table[usize::from(step) % table.len()]));
        Self { symbols: symbols.into(), head: head.len() }
    }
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
    games: Vec<(Box<[Symbol]>, T)>,
    /// For a hash of a start, the first game that has it.
    roots: HashMap<u64, usize>,
    /// Maps a game, an index in it and a symbol to the first game that differs from it there by that symbol, or by
    /// ending.
    branches: HashMap<(usize, usize, Option<Symbol>), usize>,
}

impl<T: Copy> Copies<T> {
    pub(super) fn new() -> Self {
        Self { games: Vec::new(), roots: HashMap::new(), branches: HashMap::new() }
    }

    /// Adds a game. Returns the first of the earlier ones that are the same or, failing that, of those that go
    /// furthest with it, if any has its start.
    pub(super) fn add(&mut self, Transcript { symbols, head }: Transcript, label: T) -> Option<Overlap<T>> {
        let new = self.games.len();
        let hash = self.roots.hasher().hash_one(&symbols[..head]);
        let mut game = *self.roots.entry(hash).or_insert(new);
        let mut common = 0;
        let mut overlap = None;
        while let Some((other, with)) = self.games.get(game) {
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
        self.games.push((symbols, label));
        overlap
    }
}
