//! Layers against published figures, and against a naive count on the plain board.

use std::collections::{BTreeMap, HashSet};

use tilt2048_engine::{Board, Direction, Grid, Spawn};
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

fn spawns(grid: Grid) -> impl Iterator<Item = Grid> {
    let pairs = Board::EMPTY.free_cells().flat_map(|cell| Spawn::ALL.map(|spawn| (cell, spawn)));
    pairs.filter_map(move |(cell, spawn)| {
        let mut next = grid;
        next.spawn(cell, spawn).then_some(next)
    })
}

#[test]
fn a_naive_count_agrees() {
    for (max_sum, below) in [(20, 16), (99, 8)] {
        let mut waiting: Vec<Grid> = spawns(Board::EMPTY.into()).flat_map(spawns).collect();
        let (mut seen, mut counts) = (HashSet::new(), BTreeMap::new());
        while let Some(grid) = waiting.pop() {
            let (sum, board) = (grid.values().sum::<u64>(), Board::try_from(grid).unwrap());
            if sum > max_sum || !seen.insert(board) {
                continue;
            }
            let (boards, classes, dead) = counts.entry(sum).or_insert((0, 0, 0));
            *boards += 1;
            *classes += u64::from(board == board.canonical());
            *dead += u64::from(board == board.canonical() && grid.is_over());
            for direction in Direction::ALL {
                let mut slid = grid;
                slid.slide(direction);
                if slid != grid && slid.max_tile() < below {
                    waiting.extend(spawns(slid));
                }
            }
        }
        let found = layers(States::new().max_sum(max_sum).below(below).unwrap());
        assert!(
            found
                .iter()
                .map(|layer| (layer.sum, (layer.boards, layer.classes, layer.dead_classes)))
                .eq(counts)
        );
    }
}

#[test]
fn too_little_memory_ends_after_the_finished_layers() {
    let all = layers(States::new().max_sum(30));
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
