//! Perfect play, the search for survival, and the review of a 4x4 game.

use criterion::{Criterion, Throughput};
use tilt2048_engine::{Game, Generator, Shape};
use tilt2048_review::analysis::Analyser;

use crate::workload::{Group, games_on};

pub(crate) fn run(criterion: &mut Criterion) {
    // `cargo test` runs each benchmark once, and 3x3 would take most of its time.
    let sizes = [(2, 4, "2641.8730"), (3, 3, "5468.4868")];
    let mut group = Group::new(criterion, "solve", Throughput::Elements(1));
    for (rows, cols, value) in sizes.into_iter().take(if cfg!(debug_assertions) { 1 } else { 2 }) {
        group.check(&format!("{rows}x{cols}"), value.into(), || {
            format!("{:.4}", Analyser::new().solve(Shape::new(rows, cols).unwrap()).unwrap())
        });
    }
    drop(group);

    let long = |game: &Game| game.steps().len() >= 2000;
    let game = [(0..).map(|index| Generator::new(0).game(index)).find(long).unwrap()];
    let mut group = Group::new(criterion, "survival", Throughput::Elements(game[0].steps().len() as u64));
    for depth in if cfg!(debug_assertions) { [4, 6] } else { [6, 8] } {
        let analyser = Analyser::new().depth(depth).unwrap();
        // The last move of a game that is over was not safe.
        group.check(&format!("depth {depth}"), true, || {
            let analysis = analyser.analyse(&game).remove(0).unwrap();
            analysis.positions().filter_map(|position| position.value(position.played?)).last() < Some(1.0)
        });
    }
    drop(group);

    // The time goes to the rollouts of the nominees, so a careless player's short game can take as long.
    let longest =
        (0..).map(|index| Generator::new(0).game(index)).find(|game| game.steps().len() >= 4000).unwrap();
    let careless = games_on(4, 4).swap_remove(0);
    let mut group = Group::new(criterion, "review", Throughput::Elements(1));
    for (name, game) in [("4,000 moves", longest), ("a careless game", careless)] {
        let game = [game];
        group.check(name, true, || !Analyser::new().analyse(&game).remove(0).unwrap().mistakes().is_empty());
    }
}
