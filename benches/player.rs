//! The value of a board, the search and the trainer.

use std::{num::NonZeroUsize, ops::ControlFlow};

use criterion::{Criterion, Throughput};
use tilt2048_engine::{Board, Game, Grid};
use tilt2048_player::{Network, Pattern, Player, Recipe, Trainer};

use crate::workload::Group;

pub(crate) fn run(criterion: &mut Criterion) {
    let network = Network::built_in();
    let player = |ply| Player::new(Network::built_in(), ply).unwrap();
    let mut grids: Vec<Grid> = Vec::new();
    player(1).play(1, 0, |opening, steps| {
        let game = Game::new(opening, steps).unwrap();
        grids.extend(game.positions().take(game.steps().len()));
        ControlFlow::Continue(())
    });

    let boards: Vec<Board> = grids.iter().map(|&grid| grid.try_into().unwrap()).collect();
    Group::new(criterion, "network", Throughput::Elements(boards.len() as u64))
        .check("value", true, || boards.iter().map(|&board| network.value(board)).sum::<f32>() > 0.0);

    // Boards in a row share their weights in the cache, as those of a game do.
    for (ply, count) in [(1, 1000), (2, 300), (3, 30)] {
        let boards = &grids[grids.len() / 2..][..count.min(grids.len() / 2)];
        let player = player(ply);
        Group::new(criterion, "search", Throughput::Elements(boards.len() as u64)).check(
            &format!("{ply} ply"),
            true,
            || player.values_of_all(boards).unwrap().iter().all(|values| values.best().is_some()),
        );
    }

    const MOVES: u64 = 100_000;
    let mut group = Group::new(criterion, "train", Throughput::Elements(MOVES));
    for (name, recipe) in [("4x5", Recipe::default()), ("4x5 without coherence", Recipe::without_coherence())]
    {
        let network = Network::new(&Pattern::list("4x5").unwrap(), 0.0).unwrap();
        let mut trainer = Trainer::new(network, recipe, 0, NonZeroUsize::MIN).unwrap();
        group.check(name, true, || trainer.train(MOVES).mean() > Some(1000.0));
    }
}
