//! The cost of a move in `play -- COMMAND`, with a bot that does next to nothing.

use std::{env, io, process::Command};

use criterion::{Criterion, Throughput};
use tilt2048_engine::{Grid, Shape, evaluate};

use crate::workload::Group;

/// With this as its only argument, the benchmark program is the bot.
pub(crate) const FLAG: &str = "--be-a-bot";

const GAMES: u64 = if cfg!(debug_assertions) { 2 } else { 100 };

pub(crate) fn answer_with_first_legal_moves() {
    for line in io::stdin().lines() {
        println!("{}", line.unwrap().split(' ').nth(16).unwrap());
    }
}

pub(crate) fn run(criterion: &mut Criterion) {
    let outcomes =
        evaluate(|board: &Grid| board.legal_directions().next(), Shape::CLASSIC, GAMES, 0).unwrap();
    let moves = outcomes.iter().map(|outcome| outcome.moves).sum();
    let mut play = Command::new(env!("CARGO_BIN_EXE_tilt2048"));
    play.args(["play", "--json", "--seed", "0", "--games", &GAMES.to_string(), "--"])
        .arg(env::current_exe().unwrap())
        .arg(FLAG);
    Group::new(criterion, "bot", Throughput::Elements(moves)).check("moves", moves, || {
        let records = play.output().unwrap().stdout;
        let records = serde_json::Deserializer::from_slice(&records).into_iter::<serde_json::Value>();
        records.map(|record| record.unwrap()["moves"].as_u64().unwrap()).sum()
    });
}
