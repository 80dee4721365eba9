//! A kernel that gave up on every game would still give right results, so check that each does the work.

use std::io::{self, Write};

use super::{
    Backend, Elapsed, Game, GameState, Job, Outcome, Scorer, Timing, bitsliced, lines, play_in_lanes, rows,
    trace,
};
use crate::{
    live::{Generator, LiveGame},
    rules::{Board, Cell, Direction, Grid, Rules, Step},
    tape::{Numbers, NumbersRef, Short, Steps},
};

fn fair_game(index: u64, moves: usize) -> Game {
    let game = Generator::new(3).game(index);
    game.prefix(moves)
}

/// The back ends with vectors that pass the filter. If this processor has none, it says what the test skips.
fn vector_backends(kernel: &str, is_wanted: fn(&Backend) -> bool) -> Vec<Backend> {
    let mut backends = Backend::available();
    backends.retain(|backend| backend.vectors().is_some() && is_wanted(backend));
    if backends.is_empty() {
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        // The test harness hides what `eprintln` writes.
        _ = writeln!(io::stderr(), "skipped in {test}: this processor cannot run {kernel}");
    }
    backends
}

fn bit_lane_backends() -> Vec<Backend> {
    vector_backends("the bit lanes, which need AVX2", |backend| backend.name() == "avx2")
}

fn assert_lanes_do_the_work(game: &Game, rewards: &[u8], rules: Rules) {
    let expected = Game::replay_all(std::slice::from_ref(game), rules, Backend::PLAIN).remove(0).unwrap();
    let steps = Steps { rewards: NumbersRef { short: rewards, large: &[] }, ..game.records() };
    assert_lanes_finish(
        |backend| Job::new(GameState::new(game.start(), rules, backend), steps),
        &expected,
        &[],
    );
}

fn assert_lanes_finish<'a>(job: impl Fn(Backend) -> Job<'a>, expected: &Outcome, tile_moves: &[u64]) {
    let backends = vector_backends("the lanes", |_| true).into_iter();
    // 32 games are too few for the bit lanes.
    for (backend, games) in backends.flat_map(|backend| [(backend, 32), (backend, 64)]) {
        let mut jobs: Vec<_> = (0..games).map(|_| job(backend)).collect();
        super::lanes::REPLAYED_ROUNDS.set(0);
        play_in_lanes(&mut jobs, backend);
        assert_eq!(super::lanes::REPLAYED_ROUNDS.get(), 0, "{backend}");
        assert!(
            jobs.into_iter().all(|job| job.steps.is_empty()
                && (&job.state.outcome(), job.state.tile_moves()) == (expected, tile_moves)),
            "{backend}"
        );
    }
}

#[test]
fn the_tables_play_a_legal_game_to_its_end() {
    let game = fair_game(0, 500);
    let played = rows::play(Board::try_from(*game.start()).unwrap(), game.records(), Rules::Strict, None);
    assert_eq!((played.moves, played.board.into()), (500, game.replay(Rules::Strict).unwrap().board));
}

#[test]
fn the_lanes_play_legal_games_and_check_their_rewards() {
    let game = fair_game(1, 300);
    let mut state = GameState::new(game.start(), Rules::Strict, Backend::PLAIN);
    let rewards: Vec<u8> = game.records().iter().map(|record| Short::of(state.step(record).ok())).collect();
    assert_lanes_do_the_work(&game, &[], Rules::Lenient);
    assert_lanes_do_the_work(&game, &[], Rules::Strict);
    assert_lanes_do_the_work(&game, &rewards, Rules::Strict);
}

#[test]
fn the_lanes_time_each_tile() {
    for game in (0..8).map(|index| fair_game(index, 1500)) {
        let millis: Vec<_> = (0..game.steps().len() as u64)
            .map(|step| (step % 9 > 0).then_some(step * step % 70_000))
            .collect();
        let mut times = Numbers::default();
        millis.iter().for_each(|&millis| times.push(millis));
        let job = |backend| {
            Job::new(GameState::new(game.start(), Rules::Strict, backend).timed(true), game.records())
        };
        let mut plain = job(Backend::PLAIN);
        plain.finish().unwrap();
        assert_lanes_finish(job, &plain.state.outcome(), plain.state.tile_moves());

        let elapsed = |moves: usize| {
            let known = millis[..moves].iter().flatten();
            let unknown = millis[1..moves].iter().filter(|millis| millis.is_none()).count() as u64;
            Elapsed { moves: moves as u64, millis: known.clone().sum(), known: known.count() as u64, unknown }
        };
        let first_with =
            |tile| Some((tile, elapsed(game.positions().position(|board| board.max_tile() == tile)?)));
        let tiles: Vec<_> = (9..).map_while(|exponent| first_with(1 << exponent)).collect();
        assert!(!tiles.is_empty());
        assert_eq!(
            Timing::default().up_to(&plain.state, times.all()),
            Timing { total: elapsed(millis.len()), tiles }
        );
    }
}

#[test]
fn the_bit_lanes_play_every_line_in_every_direction_up_to_the_first_unusual_step() {
    // Each row is a line of these tiles, and the steps are legal until the one that the game's number picks.
    let games: Vec<Game> = (0..4096_usize)
        .map(|code| {
            let tiles: [u8; 16] = std::array::from_fn(|cell| {
                [0, 0, 1, 3, 7, 8, 14, 15][(code * (1 + cell / 4 * 6)) >> (3 * (cell % 4)) & 7]
            });
            let mut live = LiveGame::starting_at(Grid::from_exponents(4, 4, &tiles).unwrap(), code as u64);
            for turn in 0..code % 80 {
                live.play(Direction::ALL[(code + turn * turn / 3) % 4]);
            }
            let steps = live.record().steps().chain([Step::unpack((code % 127) as u8)]);
            Game::new(*live.record().start(), steps).unwrap()
        })
        .collect();
    // Without the bit lanes this says so, and the games still try the other kernels.
    bit_lane_backends();
    for rules in [Rules::Strict, Rules::Lenient] {
        let plain = Game::replay_all(&games, rules, Backend::PLAIN);
        // In groups, since the kernel gives up on games of which too many are unusual.
        for backend in Backend::available() {
            let found: Vec<_> =
                games.chunks(64).flat_map(|games| Game::replay_all(games, rules, backend)).collect();
            assert!(found == plain, "{backend}");
        }
    }
}

#[test]
fn the_bit_lanes_leave_only_the_illegal_step() {
    let game = fair_game(4, 70);
    let illegal =
        (0..128).map(Step::unpack).map(|step| Game::new(*game.start(), game.steps().chain([step])).unwrap());
    let illegal: Vec<Game> = illegal.filter(|game| game.replay(Rules::Strict).is_err()).collect();
    for backend in bit_lane_backends() {
        let state = GameState::new(game.start(), Rules::Strict, backend);
        let mut jobs: Vec<_> =
            illegal.iter().cycle().take(128).map(|game| Job::new(state.clone(), game.records())).collect();
        assert!(
            bitsliced::play(backend.vectors().unwrap(), Rules::Strict, jobs.iter_mut().collect()).is_empty()
        );
        assert!(jobs.iter().all(|job| job.steps.len() == 1 && job.state.outcome() == game.replay(Rules::Strict).unwrap()));
    }
}

#[test]
fn the_lanes_probe() {
    let game = fair_game(2, 400);
    let steps = game
        .steps()
        .zip(0..)
        .map(|(step, index)| Step { cell: Cell::from_bits((index * 7 % 16) as u8), ..step });
    assert_lanes_do_the_work(&Game::new(*game.start(), steps).unwrap(), &[], Rules::Lenient);
}

#[test]
fn the_lanes_and_the_tables_play_small_boards() {
    for (rows, cols) in [(2, 2), (2, 4), (3, 4), (3, 3), (4, 3), (3, 2)] {
        let mut board = Grid::empty(crate::rules::Shape::new(rows, cols).unwrap());
        assert!(board.spawn(Cell::from_bits(1), crate::rules::Spawn::Two));
        let start = board;
        let steps = fair_game(3, 200).steps().collect::<Vec<_>>().into_iter().filter_map(|step| {
            let before = board;
            board.slide(step.direction);
            let cell = (board != before).then(|| {
                board.probe(Cell::from_bits(step.cell.bits() % (rows * cols) as u8), step.spawn)
            })??;
            Some(Step { cell, ..step })
        });
        let game = Game::new(start, steps).unwrap();
        assert_lanes_do_the_work(&game, &[], Rules::Strict);
        let played =
            rows::play(Board::from_exponents(start.embedded()).unwrap(), game.records(), Rules::Strict, None);
        assert_eq!((played.moves, played.board.exponents()), (game.steps().len(), board.embedded()));
        assert_traced_plainly(&game);
    }
}

fn assert_traced_plainly(game: &Game) {
    let plain: Vec<u8> = game.positions().flat_map(|board| board.exponents().to_vec()).collect();
    let scores: Vec<u64> =
        game.positions().zip(game.steps()).map(|(mut board, step)| board.slide(step.direction)).collect();
    // So many copies meet the bit lanes, the byte lanes and the tables, each of which leaves waypoints.
    let copies = if game.steps().len() > 32 { &[1, 8, 64][..] } else { &[1] };
    for (backend, &copies) in
        Backend::available().into_iter().flat_map(|one| copies.iter().map(move |count| (one, count)))
    {
        let rules = if game.replay(Rules::Strict).is_ok() { Rules::Strict } else { Rules::Lenient };
        let job = |_| Job {
            waypoints: Some(Vec::new()),
            ..Job::new(GameState::new(game.start(), rules, backend), game.records())
        };
        let mut jobs: Vec<_> = (0..copies).map(job).collect();
        play_in_lanes(&mut jobs, backend);
        jobs[0].finish().unwrap();
        let waypoints = jobs[0].waypoints.take().unwrap();
        assert!(waypoints.len() + 2 > game.steps().len() / 64);
        let mut boards = game.start().exponents().to_vec();
        let mut scorer = Scorer::new(game.start().exponents());
        trace(game.start(), game.records(), &waypoints, backend, &mut |leg| boards.extend_from_slice(leg));
        let after = boards.chunks(game.start().exponents().len()).skip(1);
        let found = game.records().iter().zip(after).map(|(step, board)| scorer.score(step, board));
        assert!(boards == plain && found.eq(scores.iter().copied()), "{backend}: {:?}", game.start());
    }
}

#[test]
fn a_trace_has_the_plain_boards_for_every_line_any_tile_and_any_cell() {
    for code in 0..4096_usize {
        // The first row takes every line of these tiles, and the others are made of its digits too.
        let tiles: [u8; 16] = std::array::from_fn(|cell| {
            [0, 0, 1, 2, 15, 16, 16, 40][(code * (1 + cell / 4 * 6)) >> (3 * (cell % 4)) & 7]
        });
        let steps = (0..12).map(|turn| Step::unpack((code / (1 + turn) + 37 * turn) as u8 % 128));
        assert_traced_plainly(&Game::new(Grid::from_exponents(4, 4, &tiles).unwrap(), steps).unwrap());
    }
}

#[test]
fn a_long_trace_has_the_plain_boards_between_its_waypoints() {
    for length in [33, 64, 65, 128, 129, 700] {
        let game = fair_game(5, length);
        assert_traced_plainly(&game);
        let shifted =
            game.steps().zip(0..).map(|(step, turn)| Step::unpack(step.pack() ^ u8::from(turn % 90 == 45)));
        assert_traced_plainly(&Game::new(*game.start(), shifted).unwrap());
    }
}

#[test]
fn the_lines_play_every_size_as_the_plain_rule_does() {
    for (rows, cols) in (1..=8).flat_map(|rows| (1..=8).map(move |cols| (rows, cols))) {
        let mut exponents = vec![0; rows * cols];
        exponents[rows * cols / 2..].iter_mut().take(2).for_each(|tile| *tile = 40);
        let mut live = LiveGame::starting_at(Grid::from_exponents(rows, cols, &exponents).unwrap(), 1);
        for turn in 0..600_usize {
            live.play(Direction::ALL[(turn * turn / 7) % 4]);
        }
        let game = live.record();
        let plainly = |game: &Game| {
            Game::replay_all(std::slice::from_ref(game), Rules::Strict, Backend::PLAIN).remove(0)
        };
        let end = plainly(game).unwrap();
        assert_eq!(
            lines::play(game.start(), game.records(), None),
            (end.board, end.moves as usize, end.fours)
        );
        for wrong in [7, 50, 51, 52, 200] {
            let changed = |(index, step): (usize, Step)| match index == wrong {
                true => Step {
                    cell: Cell::from_bits((wrong % (rows * cols)) as u8),
                    direction: Direction::ALL[wrong % 4],
                    ..step
                },
                false => step,
            };
            let game = Game::new(*game.start(), game.steps().enumerate().map(changed)).unwrap();
            assert_eq!(game.replay(Rules::Strict), plainly(&game), "{rows}x{cols}");
        }
    }
}

#[test]
fn arrays_of_boards_slide_as_by_the_plain_rule() {
    for (rows, cols) in [(4, 4), (2, 2), (3, 4), (4, 2), (1, 4), (3, 1), (2, 5), (8, 8)] {
        let tile = |index: u32| {
            [0, 0, 1, 1, 2, 9, 15, 48][(index.wrapping_mul(index).wrapping_mul(0x9e37_79b9) >> 29) as usize]
        };
        let boards: Vec<u8> = (0..333 * (rows * cols) as u32).map(tile).collect();
        let grids = boards.chunks(rows * cols).map(|board| Grid::from_exponents(rows, cols, board).unwrap());
        let directions: Vec<_> = (0..333).map(|index| Direction::ALL[index * index / 3 % 4]).collect();
        let expected: Vec<_> =
            grids.clone().zip(&directions).map(|(grid, &way)| grid.slides()[way as usize]).collect();
        let shape = expected[0].0.shape();
        for backend in Backend::available() {
            let (mut slid, mut rewards, mut legal) = (boards.clone(), [1; 333], [16; 333]);
            backend.slide_all(shape, &mut slid, &directions, &mut rewards);
            backend.legal_in_all(shape, &boards, &mut legal);
            let plain = expected.iter().map(|(grid, reward)| (grid.exponents(), *reward));
            assert!(slid.chunks(rows * cols).zip(rewards).eq(plain), "{shape} on {backend}");
            let bits = |grid: Grid| grid.legal_directions().map(|way| 1 << way as u8).sum::<u8>();
            assert!(grids.clone().map(bits).eq(legal), "{shape} on {backend}");
        }
    }
}
