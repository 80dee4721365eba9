//! What a bot or a learning environment does for each move.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use tilt2048_engine::{Backend, Board, Direction, LiveGames, Spawn};

use crate::workload::{GAMES, Group, numbers};

const COUNT: usize = 4096;
const ROUNDS: usize = 300;

pub(crate) fn run(criterion: &mut Criterion) {
    all_slides(criterion);

    let directions: Vec<Direction> =
        numbers(0).map(|number| Direction::ALL[number % 4]).take(COUNT * ROUNDS).collect();
    let mut group = Group::new(criterion, "live games", Throughput::Elements(directions.len() as u64));
    // Random play scores about 7.5 a step, idle ones included.
    let is_usual = |score: u64| (6..9).contains(&(score / directions.len() as u64));
    group.check("a loop on Board", true, || is_usual(on_boards(&directions)));
    for backend in Backend::available().into_iter().skip(2) {
        group.check(backend.name(), true, || {
            let mut games = LiveGames::new(COUNT, 1).backend(backend);
            let step = |directions| {
                games.step(directions);
                u64::from(games.rewards().iter().sum::<u32>())
            };
            is_usual(directions.chunks(COUNT).map(step).sum())
        });
    }
}

fn all_slides(criterion: &mut Criterion) {
    let boards: Vec<Board> = GAMES.games[..4]
        .iter()
        .flat_map(|game| game.positions())
        .map(|grid| grid.try_into().unwrap())
        .collect();
    let sum = |of_board: &dyn Fn(Board) -> u64| {
        boards.iter().fold(0, |sum: u64, &board| sum.wrapping_add(of_board(black_box(board))))
    };
    let one_by_one = |board: Board| {
        let slides = board.legal_directions().flat_map(|direction| board.slide(direction));
        slides.fold(0, |sum: u64, (slid, score)| sum.wrapping_add(slid.bits() ^ score))
    };
    let at_once = |board: Board| {
        let slides = board.slides().into_iter().flatten();
        slides.fold(0, |sum: u64, (slid, score)| {
            sum.wrapping_add(u64::from(slid != board) * (slid.bits() ^ score))
        })
    };
    let mut group = Group::new(criterion, "all four slides", Throughput::Elements(boards.len() as u64));
    let expected = sum(&one_by_one);
    group.check("legal_directions, then slide", expected, || sum(&one_by_one));
    group.check("slides", expected, || sum(&at_once));
    let by_moves = |board: Board| {
        board.moves().fold(0, |sum: u64, (_, slid, score)| sum.wrapping_add(slid.bits() ^ score))
    };
    group.check("moves", expected, || sum(&by_moves));
}

/// What `LiveGames` does, with a generator of random numbers that costs next to nothing.
fn on_boards(directions: &[Direction]) -> u64 {
    let mut dice = numbers(1);
    let mut spawn = |board: Board| {
        let roll = dice.next().unwrap();
        let cell =
            board.free_cells().nth(((roll & 0xffff) * (16 - board.mask().tiles() as usize)) >> 16).unwrap();
        board.spawn(cell, Spawn::ALL[usize::from((roll >> 16).is_multiple_of(10))]).unwrap()
    };
    let mut games = vec![(Board::EMPTY, 0_u8); COUNT];
    let mut score = 0;
    for directions in directions.chunks(COUNT) {
        for ((board, legal), &direction) in games.iter_mut().zip(directions) {
            let (slid, reward) = board.slide(direction).unwrap();
            if *legal == 0 {
                let first = spawn(Board::EMPTY);
                *board = spawn(first);
            } else if slid != *board {
                *board = spawn(slid);
                score += reward;
            }
            *legal =
                board.slides().iter().rfold(0, |bits, slide| bits << 1 | u8::from(*slide != Ok((*board, 0))));
        }
    }
    score
}
