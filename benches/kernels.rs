//! Parsed games on one core: each back end, the plain board and the `tfe` crate, on the same games.
//!
//! `plain`, `tables` and `tfe` play one game at a time in both groups.

use criterion::{Criterion, Throughput};
use tilt2048_engine::{Backend, Board, Direction, Game, Outcome, Rules};

use crate::workload::{GAMES, Group, LONG_GAME, Workload, games_on};

pub(crate) fn run(criterion: &mut Criterion) {
    compare(criterion, "one long game", &LONG_GAME, &[Backend::PLAIN, Backend::TABLES]);
    compare(criterion, "many games", &GAMES, &Backend::available());
    for (rows, cols) in [(3, 3), (3, 4), (4, 4)] {
        let workload = Workload::new(games_on(rows, cols));
        let mut group =
            Group::new(criterion, &format!("{rows}x{cols} games"), Throughput::Elements(workload.moves()));
        check_backends(&mut group, &workload, &Backend::available());
    }
}

fn compare(criterion: &mut Criterion, name: &str, workload: &Workload, backends: &[Backend]) {
    let mut group = Group::new(criterion, name, Throughput::Elements(workload.moves()));
    let games: Vec<TfeGame> = workload.games.iter().map(TfeGame::new).collect();
    let boards = workload.outcomes.iter().map(|outcome| Board::try_from(outcome.board).unwrap().bits());
    group.check("tfe", boards.collect(), || games.iter().map(TfeGame::play).collect::<Vec<u64>>());
    check_backends(&mut group, workload, backends);
}

fn check_backends(group: &mut Group<'_>, workload: &Workload, backends: &[Backend]) {
    for &backend in backends {
        let play =
            || Game::replay_all(&workload.games, Rules::Strict, backend).into_iter().map(Result::unwrap);
        group.check(backend.name(), workload.outcomes.clone(), || play().collect::<Vec<Outcome>>());
    }
}

/// A game as it suits `tfe` best. It is asked for the final board only: no score, and no check of any step.
struct TfeGame {
    start: u64,
    /// The direction, and the shift and the exponent of the spawn.
    steps: Vec<(tfe::Direction, u8, u8)>,
}

impl TfeGame {
    fn new(game: &Game) -> Self {
        // `tfe` has the top left cell in the highest nibble, so to it our bits are a board turned half round.
        let opposite = |direction| match direction {
            Direction::Left => tfe::Direction::Right,
            Direction::Up => tfe::Direction::Down,
            Direction::Right => tfe::Direction::Left,
            Direction::Down => tfe::Direction::Up,
        };
        let steps = game.steps().map(|step| {
            (opposite(step.direction), 4 * step.cell.index() as u8, step.spawn.value().ilog2() as u8)
        });
        Self { start: Board::try_from(*game.start()).unwrap().bits(), steps: steps.collect() }
    }

    fn play(&self) -> u64 {
        self.steps.iter().fold(self.start, |board, (direction, shift, exponent)| {
            tfe::Game::execute(board, direction) | u64::from(*exponent) << shift
        })
    }
}
