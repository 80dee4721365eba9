//! Layers against published figures, and against a naive count on the plain board.

use std::collections::{BTreeMap, HashSet};

use tilt2048_engine::{Cell, Direction, Grid, Shape, Spawn};
use tilt2048_enumerate::{Layer, States, StatesError};

fn layers(states: States) -> Vec<Layer> {
    states.layers().map(Result::unwrap).collect()
}

/// John Lees-Miller, "The Mathematics of 2048: Counting States by Exhaustive Enumeration".
#[test]
fn the_published_live_classes() {
    let live = |states| layers(states).into_iter().map(|layer| layer.classes - layer.dead_classes);
    assert!(
        live(States::new().max_sum(25)).eq([21, 68, 170, 386, 838, 1659, 3163, 5693, 9985, 16_978, 28_143])
    );
    assert_eq!(live(States::new().below(8).unwrap()).sum::<u64>(), 84_659);
}

/// From notes in the GitHub repository `shoover/demos`, and from Yamashita, Kaneko and Nakayashiki.
#[test]
fn the_published_totals_of_small_boards() {
    let totals = |rows, cols| {
        let add = |[a, b, c]: [u64; 3], layer: &Layer| {
            [a + layer.classes, b + layer.boards, c + layer.dead_classes]
        };
        layers(States::new().size(Shape::new(rows, cols).unwrap()).unwrap()).iter().fold([0; 3], add)
    };
    assert_eq!(totals(2, 2)[..2], [110, 662]);
    assert_eq!(totals(2, 3)[..2], [21_752, 85_844]);
    assert_eq!(totals(4, 2)[..2], [4_980_767, 19_920_382]);
    assert_eq!(totals(3, 3), [48_713_519, 388_921_077, 7_388_502]);
}

fn spawns(grid: Grid) -> impl Iterator<Item = Grid> {
    let pairs = (0..16).filter_map(Cell::from_index).flat_map(|cell| Spawn::ALL.map(|spawn| (cell, spawn)));
    pairs.filter_map(move |(cell, spawn)| {
        let mut next = grid;
        next.spawn(cell, spawn).then_some(next)
    })
}

/// Whether no way of turning or mirroring the board within its rectangle gives a lesser one.
fn is_least(grid: &Grid) -> bool {
    let rows = grid.rows();
    let cols = grid.cols();
    let tiles = grid.exponents();
    (0..if rows == cols { 8 } else { 4 }).all(|way| {
        let tile = |cell: usize| {
            let (row, col) = if way < 4 { (cell / cols, cell % cols) } else { (cell % cols, cell / cols) };
            &tiles[[row, rows - 1 - row][way % 2] * cols + [col, cols - 1 - col][way / 2 % 2]]
        };
        (0..tiles.len()).map(tile).ge(tiles)
    })
}

#[test]
fn a_naive_count_agrees() {
    const NONE: u64 = 32768;
    for (rows, cols, max_sum, below) in [
        (4, 4, 20, 16),
        (4, 4, 99, 8),
        (2, 2, NONE, NONE),
        (2, 3, NONE, NONE),
        (3, 2, NONE, NONE),
        (2, 4, NONE, 32),
        (3, 3, 40, NONE),
        (3, 4, 24, NONE),
        (4, 3, 25, NONE),
    ] {
        let empty = Grid::from_values(rows, cols, &vec![0; rows * cols]).unwrap();
        let mut waiting: Vec<Grid> = spawns(empty).flat_map(spawns).collect();
        let mut seen = HashSet::new();
        let mut counts = BTreeMap::new();
        while let Some(grid) = waiting.pop() {
            let sum = grid.values().sum::<u64>();
            if sum > max_sum || !seen.insert(grid) {
                continue;
            }
            let (boards, classes, dead) = counts.entry(sum).or_insert((0, 0, 0));
            *boards += 1;
            *classes += u64::from(is_least(&grid));
            *dead += u64::from(grid.is_over() && is_least(&grid));
            for direction in Direction::ALL {
                let mut slid = grid;
                slid.slide(direction);
                if slid != grid && slid.max_tile() < below {
                    waiting.extend(spawns(slid));
                }
            }
        }
        let found = layers(
            States::new()
                .size(Shape::new(rows, cols).unwrap())
                .unwrap()
                .max_sum(max_sum)
                .below(below)
                .unwrap(),
        );
        let found = found.iter().map(|layer| (layer.sum, (layer.boards, layer.classes, layer.dead_classes)));
        assert!(found.eq(counts), "{rows}x{cols}");
    }
}

#[test]
fn too_little_memory_ends_after_the_finished_layers() {
    let all = layers(States::new().max_sum(40));
    for bytes in [0, 100, 10_000, 1 << 20] {
        let mut found: Vec<_> = States::new().max_memory(bytes).layers().collect();
        let last = found.pop().unwrap();
        assert!(
            matches!(last, Err(StatesError::OutOfMemory { sum, .. }) if sum == all[found.len()].sum),
            "{last:?}"
        );
        assert!(found.into_iter().zip(&all).all(|(found, expected)| found == Ok(*expected)));
    }
}
