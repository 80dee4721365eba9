//! Every board of a log is checked or named, however the log is written.

use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed},
};
use tilt2048_engine::{
    Direction, Error, ErrorKind, Event, Game, Grid, Input, LiveGame, Outcome, Replayer, Rules,
};

use crate::untidy::{LANED_WAYS, PACKED_WAYS, SCORED_WAYS, Scored, Turns, WAYS, Way, turns};

const SIZES: &[(usize, usize)] =
    &[(4, 4), (4, 4), (4, 4), (3, 3), (3, 4), (4, 3), (5, 4), (2, 4), (2, 2), (8, 8)];

/// Random moves, to the end of the game unless the board is large.
fn game((rows, cols): (usize, usize), seed: u64) -> Game {
    let mut values = vec![0; rows * cols];
    let first = seed as usize % values.len();
    let second = (first + 1 + seed as usize / 64 % (values.len() - 1)) % values.len();
    (values[first], values[second]) = (2, 2 << (seed / 4096).is_multiple_of(5) as u8);
    let mut live = LiveGame::starting_at(Grid::from_values(rows, cols, &values).unwrap(), seed);
    for turn in 0..if rows * cols > 20 { 60 } else { 5000 } {
        live.play(
            Direction::ALL[((seed | 1).wrapping_mul(turn * turn + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
                >> 62) as usize],
        );
    }
    live.record().clone()
}

#[derive(Debug, Default)]
struct Read {
    legal: Vec<Outcome>,
    errors: Vec<Error>,
    warnings: usize,
}

fn read(text: &str) -> Read {
    let mut read = Read::default();
    let Ok(()) = Replayer::new().rules(Rules::Strict).run([Input::reader("", text.as_bytes())], |report| {
        match report.event {
            Event::Finished(outcome) => read.legal.push(outcome),
            Event::Failed(error) => read.errors.push(error),
            Event::Warning { .. } => read.warnings += 1,
            _ => {}
        }
        Ok::<(), std::convert::Infallible>(())
    });
    read
}

impl Read {
    fn has(&self, game: &Game) -> bool {
        let end = game.replay(Rules::Strict).unwrap();
        self.legal
            .iter()
            .any(|found| (found.board, found.moves, found.score) == (end.board, end.moves, end.score))
    }
}

fn scored(game: &Game) -> Scored {
    let rewards = game.positions().zip(game.steps()).map(|(mut board, step)| board.slide(step.direction));
    let scores = [0]
        .into_iter()
        .chain(rewards)
        .scan(0, |score, reward| Some(*score + reward).inspect(|&sum| *score = sum));
    turns(game).into_iter().zip(scores).map(|((board, way), score)| (board, way, score)).collect()
}

fn ways(size: (usize, usize), may_cut: bool) -> impl Iterator<Item = &'static Way> {
    // A few 2x2 games have too few steps to show their lanes.
    let lanes = LANED_WAYS.iter().filter(move |_| size != (2, 2));
    WAYS.iter().chain(lanes).chain(PACKED_WAYS.iter().filter(move |_| size == (4, 4) && !may_cut))
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(2048), failure_persistence: None, max_shrink_iters: 0, ..Config::default() })]

    #[test]
    fn every_way_gives_the_games_with_no_complaint(size in select(SIZES), seeds in prop::collection::vec(any::<u64>(), 3..6)) {
        let games: Vec<Game> = seeds.iter().map(|&seed| game(size, seed)).collect();
        let logged: Vec<Turns> = games.iter().map(turns).collect();
        for (name, write) in ways(size, false) {
            let read = read(&write(&logged));
            prop_assert!(games.iter().all(|game| read.has(game)), "{} on {:?}: {:?}\n{}", name, size, read, write(&logged));
            prop_assert_eq!((read.legal.len(), read.errors.len(), read.warnings), (games.len(), 0, 0), "{} on {:?}\n{}", name, size, write(&logged));
        }
    }

    #[test]
    fn a_changed_or_cut_board_fails_and_costs_no_other_game(
        size in select(&SIZES[..7]),
        seeds in prop::collection::vec(any::<u64>(), 3..6),
        [victim, turn, cell] in any::<[Index; 3]>(),
        edge in select(vec![None, None, Some(0), Some(1), Some(usize::MAX)]),
        change in select(vec![None, Some(3), Some(16384)]),
    ) {
        let games: Vec<Game> = seeds.iter().map(|&seed| game(size, seed)).collect();
        let (mut logged, victim): (Vec<Turns>, _) = (games.iter().map(turns).collect(), victim.index(games.len()));
        let length = logged[victim].len();
        let values = &mut logged[victim][edge.map_or(turn.index(length), |edge| edge.min(length - 1))].0.values;
        match change {
            Some(tile) => *cell.get_mut(values) = tile,
            None => values.truncate(4 + cell.index(values.len() - 4)),
        }
        for (name, write) in ways(size, change.is_none()) {
            // As an exponent, 3 is written as a 2 is.
            let is_exact = change != Some(3) || !(name.contains("key that") || PACKED_WAYS.iter().any(|way| way.0 == *name));
            let read = read(&write(&logged));
            // A board that is cut short under a label of its own may be anything, and gets a warning.
            let is_named = !read.errors.is_empty() || (change.is_none() && read.warnings > 0);
            prop_assert!(is_named || !is_exact, "{} on {:?}: nothing fails\n{}", name, size, write(&logged));
            // The error is at the changed board, or at the next if that is the first not to follow.
            let (text, honest) = (write(&logged), write(&games.iter().map(turns).collect::<Vec<_>>()));
            let changed = text.lines().zip(honest.lines()).take_while(|(a, b)| a == b).count() as u64 + 1;
            if let Some(place) = read.errors.first().and_then(Error::place).filter(|_| is_exact) {
                let reach = if text.lines().count() > 3 * logged.concat().len() { size.0 as u64 + 3 } else { 2 };
                prop_assert!(place.line.abs_diff(changed) <= reach, "{}: {} is not near line {}", name, place, changed);
            }
            for (index, game) in games.iter().enumerate().filter(|&(index, _)| index != victim && is_exact) {
                prop_assert!(read.has(game), "{} on {:?}: game {} is lost with {}\n{}", name, size, index, victim, write(&logged));
            }
        }
    }

    #[test]
    fn a_raised_score_fails_its_step_and_no_other_game(
        seeds in prop::collection::vec(any::<u64>(), 1..4),
        [victim, turn] in any::<[Index; 2]>(),
        edge in select(vec![None, None, Some(0), Some(1), Some(usize::MAX)]),
        later_turns in select(vec![1, usize::MAX]),
    ) {
        let games: Vec<Game> = seeds.iter().map(|&seed| game((4, 4), seed)).collect();
        let honest: Vec<Scored> = games.iter().map(scored).collect();
        let victim = victim.index(games.len());
        let length = honest[victim].len();
        let turn = edge.map_or(turn.index(length), |edge| edge.min(length - 1));
        let mut forged = honest.clone();
        forged[victim].iter_mut().skip(turn).take(later_turns).for_each(|turn| turn.2 += 1001);
        for (name, write) in SCORED_WAYS {
            let found = read(&write(&honest));
            prop_assert_eq!((found.legal.len(), found.errors.len(), found.warnings), (games.len(), 0, 0), "{}", name);
            let found = read(&write(&forged));
            let errors: Vec<_> = found.errors.iter().map(|error| (error.kind(), error.move_number().unwrap_or(0))).collect();
            prop_assert_eq!(errors, [(ErrorKind::Score, turn as u64)], "{}", name);
            prop_assert_eq!(found.legal.len(), games.len() - 1, "{}", name);
        }
    }
}
