//! Every board of a log is checked or named, however the log is written.

use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed},
};
use tilt2048_engine::{
    Direction, Error, ErrorKind, Event, Game, Grid, Input, LiveGame, Outcome, Place, Replayer, Rules,
};

use crate::untidy::{
    BOARD_CELLS, LANED_WAYS, PACKED_WAYS, SCORED_WAYS, STYLES, Scored, Turns, WAYS, Way, turns,
};

const SIZES: &[(usize, usize)] =
    &[(4, 4), (4, 4), (4, 4), (3, 3), (3, 4), (4, 3), (5, 4), (2, 4), (2, 2), (8, 8)];

/// Random moves, to the end of the game unless the board is large.
fn game((rows, cols): (usize, usize), seed: u64) -> Game {
    let mut values = vec![0; rows * cols];
    let first = seed as usize % values.len();
    let second = (first + 1 + seed as usize / 64 % (values.len() - 1)) % values.len();
    values[first] = 2;
    values[second] = 2 << (seed / 4096).is_multiple_of(5) as u8;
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
    let input = Input::reader("", std::io::Cursor::new(text.to_owned()));
    for report in Replayer::new().rules(Rules::Strict).reports([input]).unwrap() {
        match report.event {
            Event::Finished(outcome) => read.legal.push(outcome),
            Event::Failed(error) => read.errors.push(error),
            Event::Warning { .. } => read.warnings += 1,
            _ => {}
        }
    }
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

/// Returns the place that an error about a board must name. If the way writes each board twice, `is_last_copy`
/// chooses between them.
fn place_of((name, write): &Way, logged: &[Turns], game: usize, turn: usize, is_last_copy: bool) -> Place {
    let text = write(logged);
    // The board's first tile is where the text changes when that tile does. At least one of two values changes it.
    let others = [4, 8].map(|tile| {
        let mut changed = logged.to_vec();
        changed[game][turn].0.values[0] = tile;
        write(&changed)
    });
    let is_same = |(a, b): &(u8, u8)| a == b;
    let prefix = |other: &String| text.bytes().zip(other.bytes()).take_while(is_same).count();
    let suffix = |other: &String| text.bytes().rev().zip(other.bytes().rev()).take_while(is_same).count();
    let tile = match is_last_copy {
        true => text.len() - others.iter().map(suffix).min().unwrap(),
        false => others.iter().map(prefix).min().unwrap(),
    };

    let before = &text[..tile];
    let line_start = before.rfind('\n').map_or(0, |end| end + 1);
    let offset = match *name {
        // In a table, the place is the start of the run of numbers that holds the board.
        "a table" | "transitions" | "interleaved rows" => line_start,
        "a delimiter and a column that change" if before.ends_with(";7;") => tile - 2,
        // An array starts at its outer bracket.
        "numbered arrays" | "printed by NumPy" => before.rfind("[[").unwrap(),
        "Python's printing" => before.rfind("(np.").unwrap(),
        _ if before.trim_end_matches(char::is_numeric).ends_with("[[") => before.rfind("[[").unwrap(),
        // A blank cell has no character of its own, so its place is the bar that ends it.
        "boxes in colour" if text[tile..].starts_with(' ') => tile + text[tile..].find('│').unwrap(),
        _ if PACKED_WAYS.iter().any(|way| way.0 == *name) => {
            before.trim_end_matches(char::is_alphanumeric).len()
        }
        _ => tile,
    };
    Place {
        line: before.matches('\n').count() as u64 + 1,
        column: text[line_start..offset].chars().count() as u64 + 1,
    }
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
        let mut logged: Vec<Turns> = games.iter().map(turns).collect();
        let victim = victim.index(games.len());
        let length = logged[victim].len();
        let turn = edge.map_or(turn.index(length), |edge| edge.min(length - 1));
        let values = &mut logged[victim][turn].0.values;
        match change {
            Some(tile) => *cell.get_mut(values) = tile,
            None => values.truncate(4 + cell.index(values.len() - 4)),
        }
        for way @ (name, write) in ways(size, change.is_none()) {
            // As an exponent, 3 is written as a 2 is.
            let is_exact = change != Some(3) || !(name.contains("key that") || PACKED_WAYS.iter().any(|way| way.0 == *name));
            let read = read(&write(&logged));
            // A board that is cut short under a label of its own may be anything, and gets a warning.
            let is_named = !read.errors.is_empty() || (change.is_none() && read.warnings > 0);
            prop_assert!(is_named || !is_exact, "{} on {:?}: nothing fails\n{}", name, size, write(&logged));
            if let Some(error) = read.errors.first().filter(|_| is_exact) {
                let is_mismatch = error.kind() == ErrorKind::Mismatch;
                // A lane's first board may be any, and a cut board may be skipped with a warning. The error is
                // then at the next board, which is the first not to follow. Otherwise it is at the changed one.
                let lanes = if LANED_WAYS.iter().any(|laned| laned.0 == *name) { 2 } else { 1 };
                let is_at_next = is_mismatch && (change.is_none() || (turn == 0 && victim < lanes));
                let is_last_copy = *name == "columns" || (name.starts_with("two copies") && change == Some(3) && !is_mismatch);
                let expected = place_of(way, &logged, victim, turn + usize::from(is_at_next), is_last_copy);
                prop_assert_eq!(error.place(), Some(expected), "{} on {:?}: {}", name, size, error);
            }
            for (index, game) in games.iter().enumerate().filter(|&(index, _)| index != victim && is_exact) {
                prop_assert!(read.has(game), "{} on {:?}: game {} is lost with {}\n{}", name, size, index, victim, write(&logged));
            }
        }
    }

    #[test]
    fn a_blank_or_a_word_on_the_first_or_the_last_row_hides_no_forgery(
        seed in any::<u64>(),
        order in Just(vec!["step", "action", "score", "board"]).prop_shuffle(),
        nothing in select(vec!["", "none", "-", "--", "start"]),
        is_first in any::<bool>(),
    ) {
        let game = game((4, 4), seed);
        let turns = scored(&game);
        let edge = if is_first { 0 } else { turns.len() - 1 };
        let mut forged = turns.clone();
        forged[edge].0.values = vec![2048, 1024, 512, 256, 16, 32, 64, 128, 8, 4, 2, 8, 2, 8, 4, 2];
        for ((style, write), (form, board_cells)) in STYLES.iter().flat_map(|style| BOARD_CELLS.iter().map(move |form| (style, form))) {
            let cells = |turns: &Scored, index: usize| -> Vec<(String, String)> {
                let way = index.checked_sub(is_first.into()).and_then(|index| turns[index].1);
                let cell = |&name: &&str| match name {
                    "step" => vec![(name.into(), index.to_string())],
                    "action" => vec![(name.into(), way.map_or(nothing.into(), |way| way.to_string()))],
                    "score" => vec![(name.into(), turns[index].2.to_string())],
                    _ => board_cells(&turns[index].0),
                };
                order.iter().flat_map(cell).collect()
            };
            let header: Vec<String> = cells(&turns, 0).into_iter().map(|(name, _)| name).collect();
            let rows = |turns: &Scored| -> Vec<Vec<String>> {
                (0..turns.len()).map(|index| cells(turns, index).into_iter().map(|(_, cell)| cell).collect()).collect()
            };
            let mut worded = rows(&turns);
            worded[edge][header.iter().position(|name| name == "board" || name == "c7").unwrap()] = "oops".into();
            let [honest, forged, worded] = [rows(&turns), rows(&forged), worded].map(|rows| write(&header, &rows));
            // Sorted columns need a header, and one that shows where a cell is missing.
            if *form == "sorted columns" && (*style == "no header" || (*style == "spaces" && ["", "--"].contains(&nothing))) {
                continue;
            }
            let found = read(&honest);
            prop_assert!(found.has(&game) && (found.legal.len(), found.errors.len(), found.warnings) == (1, 0, 0), "{} as {}: {:?}\n{}", form, style, found, honest);
            prop_assert!(!read(&forged).errors.is_empty(), "{} as {}: nothing fails\n{}", form, style, forged);
            // Between spaces, a word in place of a board may be prose.
            prop_assert!(*style == "spaces" || !read(&worded).errors.is_empty(), "{} as {}: nothing fails\n{}", form, style, worded);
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
