//! One thread's share of a layer: from slid boards to the classes that they spawn, and on to those slid again.

use std::ops::Add;

use super::{
    board_set::hash,
    rectangle::{Rectangle, free_cells},
    slid::skeleton,
};

#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub(super) boards: u64,
    pub(super) classes: u64,
    pub(super) dead_classes: u64,
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            boards: self.boards + other.boards,
            classes: self.classes + other.classes,
            dead_classes: self.dead_classes + other.dead_classes,
        }
    }
}

/// Memory that a thread uses again for each share.
#[derive(Default)]
pub(super) struct Scratch {
    /// An open-addressed set, in which 0 is a free slot.
    seen: Vec<u64>,
    classes: Vec<u64>,
    slid: Vec<u64>,
}

impl Scratch {
    /// Spawns a 2 on the boards of the first list, and a 4 on those of the second. Counts the classes, and
    /// returns their slides too, with repeats.
    pub(super) fn expand(&mut self, shape: Rectangle, share: [&[u64]; 2]) -> (Counts, &[u64]) {
        shape.as_constant(
            #[inline(always)]
            |shape| self.expand_on(shape, share),
        )
    }

    #[inline(always)]
    fn expand_on(&mut self, shape: Rectangle, share: [&[u64]; 2]) -> (Counts, &[u64]) {
        let (classes, boards) = self.spawn(shape, share);
        grow(&mut self.slid, 4 * classes);
        let mut slides = 0;
        let mut dead_classes = 0;
        for &board in &self.classes[..classes] {
            let before = slides;
            for (slid, is_change) in shape.slides(board) {
                self.slid[slides] = slid;
                slides += usize::from(is_change);
            }
            dead_classes += u64::from(slides == before);
        }
        (Counts { boards, classes: classes as u64, dead_classes }, &self.slid[..slides])
    }

    /// Lists a board of each class. Returns how many classes there are, and how many boards they have.
    #[inline(always)]
    fn spawn(&mut self, shape: Rectangle, share: [&[u64]; 2]) -> (usize, u64) {
        let free_cells = |board: u64| free_cells(board) & shape.cells();
        let spawns: usize =
            share.iter().copied().flatten().map(|&board| free_cells(board).count_ones() as usize).sum();
        self.seen.clear();
        self.seen.resize((2 * spawns).next_power_of_two().max(2), 0);
        grow(&mut self.classes, spawns);
        let mut classes = 0;
        let mut boards = 0;
        for (slid, exponent) in share.into_iter().zip([1, 2]) {
            for kin in slid.chunk_by(|&a, &b| skeleton(a) == skeleton(b)) {
                let skeletons = shape.images(skeleton(kin[0]));
                // Most skeletons have no symmetry, and then a spawn already stands for its class.
                let is_symmetric = skeletons[1..shape.symmetries()].contains(&skeletons[0]);
                for &board in kin {
                    let mut free = free_cells(board);
                    while free != 0 {
                        let spawned = board | exponent << free.trailing_zeros();
                        free &= free - 1;
                        let (class, size) = if is_symmetric {
                            class_of(shape, spawned)
                        } else {
                            (spawned, shape.symmetries() as u64)
                        };
                        let is_new = insert(&mut self.seen, class);
                        self.classes[classes] = class;
                        classes += usize::from(is_new);
                        boards += u64::from(is_new) * size;
                    }
                }
            }
        }
        (classes, boards)
    }
}

/// The least image of a board, and how many different ones it has.
#[inline(always)]
fn class_of(shape: Rectangle, board: u64) -> (u64, u64) {
    let images = shape.images(board);
    let unchanged = images.iter().filter(|&&image| image == board).count();
    (images.into_iter().fold(board, u64::min), 8 >> unchanged.trailing_zeros())
}

/// Returns whether the board is new. The slots are a power of two, and never all taken.
#[inline(always)]
fn insert(slots: &mut [u64], board: u64) -> bool {
    let mut index = (hash(board) >> 32) as usize;
    loop {
        let slot = &mut slots[index & (slots.len() - 1)];
        // One test for "free or the same", since no processor predicts which.
        if (*slot).min(*slot ^ board) == 0 {
            return std::mem::replace(slot, board) == 0;
        }
        index += 1;
    }
}

fn grow(list: &mut Vec<u64>, length: usize) {
    list.resize(list.len().max(length), 0);
}
