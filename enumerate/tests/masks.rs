//! The classes against a cell-by-cell definition, and the proof of which masks occur.

use std::collections::BTreeSet;

use tilt2048_engine::{Board, Direction, Grid, Mask, Rules, Symmetry};
use tilt2048_enumerate::{Census, Class, Explanation, Group, NoWitness, is_reachable, witness};

fn all_masks() -> impl Iterator<Item = Mask> {
    (0..=u16::MAX).map(Mask::from_bits)
}

/// The four lines, each from the edge inward.
fn lines(mask: Mask, edge: Direction) -> [[bool; 4]; 4] {
    let filled = |row: usize, col: usize| mask.bits() >> (15 - 4 * row - col) & 1 == 1;
    [0, 1, 2, 3].map(|line| {
        [0, 1, 2, 3].map(|depth| match edge {
            Direction::Left => filled(line, depth),
            Direction::Right => filled(line, 3 - depth),
            Direction::Up => filled(depth, line),
            Direction::Down => filled(3 - depth, line),
        })
    })
}

fn edges(mask: Mask) -> Vec<Direction> {
    let is_packed = |&edge: &Direction| lines(mask, edge).iter().all(|line| line.is_sorted_by(|a, b| a >= b));
    [Direction::Left, Direction::Up, Direction::Right, Direction::Down]
        .into_iter()
        .filter(is_packed)
        .filter(|_| mask.bits() != 0)
        .collect()
}

#[test]
fn classes_and_reasons_follow_the_definition() {
    for mask in all_masks() {
        let odd_tiles = mask.cells().map(|cell| (cell, edges(mask.without(cell))));
        let odd_tiles: Vec<_> =
            odd_tiles.filter(|(_, rest)| edges(mask).is_empty() && !rest.is_empty()).collect();
        let class = match (edges(mask).len(), odd_tiles.len(), mask.bits().count_ones()) {
            (1.., _, _) => Class::EdgeAligned,
            (_, 1.., _) => Class::OneOff,
            (_, _, 2) => Class::OpeningOnly,
            _ => Class::Other,
        };
        let found = Explanation::of(mask);
        assert_eq!((found.class, found.edges), (class, edges(mask)), "{mask}");
        assert!(found.odd_tiles.into_iter().map(|odd| (odd.cell, odd.edges)).eq(odd_tiles), "{mask}");
    }
}

#[test]
fn symmetry_keeps_the_class() {
    for (mask, symmetry) in all_masks().flat_map(|mask| Symmetry::ALL.map(|symmetry| (mask, symmetry))) {
        let turned = mask.transform(symmetry);
        assert_eq!(
            (Class::of(turned), is_reachable(turned)),
            (Class::of(mask), is_reachable(mask)),
            "{mask}"
        );
    }
}

#[test]
fn the_counts() {
    let census = Census::take();
    let counts: Vec<usize> = Group::ALL.iter().map(|&group| census.masks(group).count()).collect();
    assert_eq!(counts, [2205, 9550, 6, 53_775, 11_761, 11_697, 64]);
    assert_eq!(census.canonical_masks(Group::Legal).count(), 1521);
}

#[test]
fn every_reachable_mask_has_a_short_game_that_shows_it() {
    for mask in Census::take().masks(Group::Reachable) {
        let game = witness(mask).unwrap();
        let outcome = game.replay(Rules::Strict).unwrap();
        let mut shown = Board::try_from(outcome.board).unwrap().mask();
        if mask.tiles() == 1 {
            shown = shown.without(game.steps().next_back().unwrap().cell);
        }
        assert!(outcome.from_opening && shown == mask && outcome.moves <= 20, "{mask}: {game:?}");
    }
}

#[test]
fn the_other_legal_masks_cannot_follow_a_slide() {
    // A line that a slide changes is left with one to three tiles. Four kinds of tile give every case.
    for digits in 0..5_u32.pow(4) {
        let before = [0, 1, 2, 3].map(|place| (1 << (digits / 5_u32.pow(place) % 5)) & !1);
        let mut line = Grid::from_values(1, 4, &before).unwrap();
        line.slide(Direction::Left);
        assert!(
            line.values().eq(before) || (1..=3).contains(&line.values().filter(|&tile| tile != 0).count())
        );
    }

    let has_such_a_line =
        |mask, edge| lines(mask, edge).iter().any(|line| line.contains(&true) && line.contains(&false));
    let (slid, stuck): (Vec<Mask>, Vec<Mask>) = all_masks()
        .filter(|&mask| !edges(mask).is_empty())
        .partition(|&mask| edges(mask).into_iter().any(|edge| has_such_a_line(mask, edge)));
    assert_eq!(stuck.len(), 17);

    let spawned = slid.iter().flat_map(|mask| Board::EMPTY.free_cells().map(|cell| mask.with(cell)));
    let possible: BTreeSet<Mask> = spawned.chain(all_masks().filter(|mask| mask.tiles() == 2)).collect();
    let census = Census::take();
    assert!(census.masks(Group::Reachable).eq(possible));
    assert!(census.masks(Group::Unreachable).all(|mask| witness(mask) == Err(NoWitness::Unreachable)));
    assert!(census.masks(Group::Class(Class::Other)).all(|mask| witness(mask) == Err(NoWitness::NotLegal)));
}
