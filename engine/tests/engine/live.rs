//! What bot authors use.

use tilt2048_engine::{
    Backend, Board, Cell, Dealer, Direction, ErrorKind, Evaluation, Event, Game, Grid, Input, LiveGame,
    LiveGames, Outcome, Replayer, Report, Rules, Shape, Spawn, Step, Symmetry,
};

fn grid(exponents: &[u8; 16]) -> Grid {
    Grid::from_exponents(4, 4, exponents).unwrap()
}

#[test]
fn every_back_end_steps_the_same_games_by_the_plain_rule() {
    const COUNT: usize = 70;
    let mut all: Vec<LiveGames> =
        Backend::available().into_iter().map(|backend| LiveGames::new(COUNT, 3).backend(backend)).collect();
    let mut openings = 0;
    let mut largest_reward = 0;
    for round in 0..1500 {
        let before = all[0].boards().to_vec();
        // The first games are played well enough to make large tiles.
        let choose = |(game, board): (usize, &[u8; 16])| match Board::from_exponents(*board) {
            Some(board) if game < 20 => greedy(board),
            _ => Direction::ALL[(game * round / 7 + round) % 4],
        };
        let directions: Vec<Direction> = before.iter().enumerate().map(choose).collect();
        all.iter_mut().for_each(|games| games.step(&directions));
        let state = |games: &LiveGames| {
            (
                games.boards().to_vec(),
                games.rewards().to_vec(),
                games.legal_directions().to_vec(),
                games.last_steps().collect::<Vec<_>>(),
            )
        };
        assert!(all.iter().all(|games| state(games) == state(&all[0])), "round {round}");

        let (boards, rewards, legal, steps) = state(&all[0]);
        for game in 0..COUNT {
            let mut expected = grid(&before[game]);
            let found = grid(&boards[game]);
            if expected.is_over() {
                assert!(found.is_opening() && rewards[game] == 0 && steps[game].is_none());
                openings += 1;
                continue;
            }
            assert_eq!(expected.slide(directions[game]), u64::from(rewards[game]));
            assert_eq!(steps[game].is_some(), expected != grid(&before[game]));
            assert!(
                steps[game].is_none_or(|step| expected.spawn(step.cell, step.spawn)) && expected == found
            );
            assert_eq!(
                legal[game],
                Board::try_from(found).unwrap().legal_directions().map(|way| 1 << way as u8).sum::<u8>()
            );
            largest_reward = largest_reward.max(rewards[game]);
        }
    }
    assert!(openings > 100 && largest_reward >= 1024, "{openings} {largest_reward}");
}

/// Looks one spawn ahead for a board that falls along a snake.
fn greedy(board: Board) -> Direction {
    let snake = [15, 14, 13, 12, 8, 9, 10, 11, 7, 6, 5, 4, 0, 1, 2, 3];
    let order =
        |board: Board| board.values().into_iter().zip(snake).map(|(tile, place)| tile << place).sum::<u64>();
    let best = |board: Board| {
        board.legal_directions().map(|way| order(board.slide(way).unwrap().0)).max().unwrap_or(0)
    };
    let worth = |&way: &Direction| {
        board.slide(way).unwrap().0.spawns().map(|(next, chance)| chance * best(next) as f64).sum::<f64>()
            as u64
    };
    board.legal_directions().max_by_key(worth).unwrap_or(Direction::Left)
}

#[test]
fn spawns_and_openings_are_fair() {
    let mut games = LiveGames::new(200_000, 1);
    let tiles =
        |cell: usize, exponent: u8| games.boards().iter().filter(|board| board[cell] == exponent).count();
    assert!((0..16).all(|cell| tiles(cell, 1).abs_diff(22_500) < 700 && tiles(cell, 2).abs_diff(2500) < 250));

    let before = games.boards().to_vec();
    games.step(&vec![Direction::Left; before.len()]);
    let mut ranks = [0_usize; 14];
    let mut fours = 0_usize;
    for (step, board) in
        games.last_steps().zip(games.boards()).filter_map(|(step, board)| Some((step?, board)))
    {
        if board.iter().filter(|&&tile| tile == 0).count() == 13 {
            ranks[board[..step.cell.index()].iter().filter(|&&tile| tile == 0).count()] += 1;
            fours += usize::from(step.spawn == Spawn::Four);
        }
    }
    let total: usize = ranks.iter().sum();
    assert!(
        ranks.iter().all(|count| count.abs_diff(total / 14) < 550) && fours.abs_diff(total / 10) < 600,
        "{ranks:?} {fours}"
    );
}

#[test]
fn a_live_game_of_any_size_records_what_it_played() {
    for mut live in [
        LiveGame::new(5),
        LiveGame::starting_at(Grid::from_exponents(2, 3, &[20, 20, 0, 0, 0, 1]).unwrap(), 5),
    ] {
        let mut positions = vec![live.board()];
        while Direction::ALL.into_iter().any(|direction| live.play(direction).is_some()) {
            positions.push(live.board());
        }
        let outcome = live.record().replay(Rules::Strict).unwrap();
        assert!(outcome.board.is_over() && (outcome.board, outcome.score) == (live.board(), live.score()));
        assert!(live.record().positions().eq(positions));
    }
    assert_eq!(LiveGame::new(5).board(), Dealer::new(5, 0).opening().into());
}

#[test]
fn an_illegal_step_leaves_a_live_game_as_it_was() {
    let mut live = LiveGame::starting_at(Board::from_bits(0x11), 0);
    let step =
        |direction, index| Step { direction, cell: Cell::from_index(index).unwrap(), spawn: Spawn::Four };
    let kinds = [step(Direction::Up, 5), step(Direction::Left, 0), step(Direction::Left, 16)]
        .map(|step| live.apply(step).unwrap_err().kind());
    assert_eq!(kinds, [ErrorKind::NoChange, ErrorKind::Occupied, ErrorKind::Syntax]);
    assert_eq!((live.apply(step(Direction::Left, 1)), live.board()), (Ok(4), Board::from_bits(0x22).into()));
    assert_eq!(live.record().steps().len(), 1);
}

#[test]
fn the_small_accessors() {
    let board = Board::from_bits(0x0123_4567_89ab_cd0f);
    assert_eq!(Board::from_exponents(board.exponents()), Some(board));
    assert_eq!([0, 1, 2, 16].map(|index| board.tile(Cell::from_index(index).unwrap())), [32768, 0, 8192, 0]);
    let spawns: Vec<_> = board.spawns().map(|(next, chance)| (next.bits() ^ board.bits(), chance)).collect();
    assert_eq!(spawns, [(0x10, 0.45), (0x20, 0.05), (1 << 60, 0.45), (2 << 60, 0.05)]);
    assert!(
        Symmetry::ALL
            .into_iter()
            .all(|symmetry| board.transform(symmetry).transform(symmetry.inverse()) == board)
    );
    assert_eq!(
        Direction::ALL.map(Direction::opposite),
        [Direction::Down, Direction::Left, Direction::Up, Direction::Right]
    );
    assert!(Cell::from_index(64).is_none() && Grid::from_exponents(1, 1, &[49]).is_err());
}

#[test]
fn a_drawn_grid_of_any_shape_reads_back() {
    for (rows, cols) in (1..=8).flat_map(|rows| (1..=8).map(move |cols| (rows, cols))) {
        let exponents: Vec<u8> = (0..rows * cols).map(|cell| (cell * 5 % 49) as u8).collect();
        let grid = Grid::from_exponents(rows, cols, &exponents).unwrap();
        assert_eq!(format!("{grid:#}").parse(), Ok(grid));
    }
    assert!("| 2 | 4 |\n| 2 |".parse::<Grid>().is_err());
}

#[test]
fn an_unreadable_file_is_an_item_and_not_the_end() {
    let inputs =
        [Input::reader("a", &b"2 2\n"[..]), Input::path("no-such-file"), Input::path("examples/games.txt")];
    let describe = |report: Report| {
        let end = match report.event {
            Event::Finished(_) => "good",
            Event::Failed(_) => "bad",
            Event::Unreadable(_) => "unreadable",
            _ => return None,
        };
        Some(format!("{} {} {end}", report.file, report.game))
    };
    let ends: Vec<_> = Replayer::new().reports(inputs).unwrap().filter_map(describe).collect();
    assert_eq!(ends[..3], ["a 1 bad", "no-such-file 1 unreadable", "examples/games.txt 1 good"]);
    assert!(ends[4].starts_with("examples/games.txt 3 "));
}

fn sizes() -> impl Iterator<Item = (usize, usize)> {
    (2..=4).flat_map(|rows| (2..=4).map(move |cols| (rows, cols)))
}

#[test]
fn every_size_steps_as_by_the_plain_rule() {
    for ((rows, cols), backend) in
        sizes().flat_map(|size| Backend::available().into_iter().map(move |one| (size, one)))
    {
        let mut fast = LiveGames::of_size(Shape::new(rows, cols).unwrap(), 70, 5).unwrap().backend(backend);
        let mut plain = fast.clone().backend(Backend::PLAIN);
        for turn in 0..150 {
            for game in 0..70 {
                let legal = fast.board(game).legal_directions().map(|way| 1 << way as u8).sum::<u8>();
                assert_eq!(fast.legal_directions()[game], legal, "{:?}", fast.board(game));
            }
            let directions: Vec<_> =
                (0..70).map(|game| Direction::ALL[(turn * game / 3 + turn) % 4]).collect();
            for games in [&mut fast, &mut plain] {
                games.abandon(turn % 70);
                games.step(&directions);
            }
            assert!(fast.board(turn % 70).is_opening() && fast.last_steps().eq(plain.last_steps()));
            assert_eq!(
                (fast.boards(), fast.rewards()),
                (plain.boards(), plain.rewards()),
                "{rows}x{cols} {backend}"
            );
        }
    }
}

/// By a player that is sometimes idle, and on some boards stuck.
fn evaluate(evaluation: Evaluation) -> Vec<(Outcome, Game)> {
    let mut evaluation = evaluation.recorded(true);
    let mut results = Vec::new();
    while !evaluation.boards().is_empty() {
        let choose = |(board, &legal): (&[u8; 16], &u8)| {
            let ways = (0..4).map(|turn| (turn + board.iter().sum::<u8>()) % 4);
            Direction::ALL
                [usize::from(ways.clone().find(|way| legal >> way & 1 != 0 || board[0] == 5).unwrap())]
        };
        let directions: Vec<_> =
            evaluation.boards().iter().zip(evaluation.legal_directions()).map(choose).collect();
        evaluation.step(&directions);
        results.extend(evaluation.results().map(|(outcome, game)| (outcome, game.unwrap())));
    }
    results
}

#[test]
fn an_evaluation_is_of_legal_games_that_do_not_depend_on_the_batch() {
    let mut stuck = 0;
    for (rows, cols) in sizes() {
        let results = evaluate(Evaluation::new(Shape::new(rows, cols).unwrap(), 400, 9).unwrap());
        assert_eq!(results.len(), 400);
        assert_eq!(
            evaluate(
                Evaluation::new(Shape::new(rows, cols).unwrap(), 90, 9)
                    .unwrap()
                    .batch_size(7.try_into().unwrap())
            ),
            results[..90]
        );
        for (outcome, game) in &results {
            let mut replayed = game.replay(Rules::Strict).unwrap();
            replayed.idle_moves = if replayed.board.is_over() { 0 } else { 100 };
            assert_eq!(*outcome, replayed);
            stuck += u32::from(!replayed.board.is_over());
        }
    }
    assert!(stuck > 100, "{stuck}");
}

#[test]
fn sizes_and_boards_that_live_games_cannot_have_are_refused() {
    assert!(
        LiveGames::of_size(Shape::new(1, 4).unwrap(), 1, 0).is_err()
            && Evaluation::new(Shape::new(4, 5).unwrap(), 1, 0).is_err()
    );
    let mut games = LiveGames::of_size(Shape::new(2, 2).unwrap(), 1, 0).unwrap();
    assert!(games.set_board(0, &Grid::empty(Shape::new(3, 3).unwrap())).is_err());
    assert!(games.set_board(0, &Grid::from_exponents(2, 2, &[17, 17, 0, 0]).unwrap()).is_err());
    games.set_board(0, &Grid::from_exponents(2, 2, &[16, 16, 0, 0]).unwrap()).unwrap();
    games.step(&[Direction::Right]);
    assert_eq!((games.rewards(), games.board(0).max_tile()), (&[131_072][..], 131_072));
}

#[test]
fn a_dealer_deals_the_games_of_an_evaluation() {
    for (rows, cols) in sizes() {
        for (index, (_, game)) in
            (0..).zip(evaluate(Evaluation::new(Shape::new(rows, cols).unwrap(), 60, 9).unwrap()))
        {
            let mut dealer = Dealer::new(9, index);
            let mut board = dealer.grid_opening(Shape::new(rows, cols).unwrap()).unwrap();
            assert_eq!(board, *game.start());
            for step in game.steps() {
                board.slide(step.direction);
                assert_eq!(dealer.spawn_on_grid(&mut board), Some((step.cell, step.spawn)));
            }
        }
    }
}

#[test]
fn a_dealer_deals_alike_on_a_board_and_on_a_grid() {
    for mask in 0..=u16::MAX {
        let exponents = std::array::from_fn(|cell| (mask >> cell & 1) as u8 * (1 + cell as u8 % 15));
        let mut board = Board::from_exponents(exponents).unwrap();
        let mut plain_board = grid(&exponents);
        let mut dealer = Dealer::new(3, mask.into());
        let mut plain_dealer = dealer;
        assert_eq!(dealer.grid_opening(Shape::CLASSIC), Ok(dealer.opening().into()));
        assert_eq!(dealer.spawn(&mut board), plain_dealer.spawn_on_grid(&mut plain_board));
        assert_eq!((Grid::from(board), dealer), (plain_board, plain_dealer));
    }
}

#[test]
fn a_dealer_fills_the_largest_board_and_refuses_the_smallest() {
    let mut dealer = Dealer::new(1, 2);
    let mut board = dealer.grid_opening(Shape::new(8, 8).unwrap()).unwrap();
    assert_eq!(std::iter::from_fn(|| dealer.spawn_on_grid(&mut board)).count(), 62);
    assert!(
        dealer.grid_opening(Shape::new(1, 1).unwrap()).is_err()
            && dealer.grid_opening(Shape::new(1, 2).unwrap()).unwrap().is_opening()
    );
}

#[test]
fn a_policy_gets_the_results_of_an_evaluation() {
    // The player of `evaluate` above, on one board at a time.
    let policy = |board: &Grid| {
        let sum: u8 = board.exponents().iter().sum();
        let mut ways = (0..4).map(|turn| Direction::ALL[usize::from((turn + sum) % 4)]);
        ways.find(|&way| board.exponents()[0] == 5 || board.legal_directions().any(|legal| legal == way))
    };
    for (rows, cols) in sizes() {
        let expected = evaluate(Evaluation::new(Shape::new(rows, cols).unwrap(), 40, 9).unwrap());
        let expected: Vec<_> = expected.into_iter().map(|(outcome, _)| outcome).collect();
        let play_out = |index| {
            LiveGame::of_size(Shape::new(rows, cols).unwrap(), 9, index).unwrap().play_out(&mut { policy })
        };
        assert_eq!((0..40).map(play_out).collect::<Vec<_>>(), expected, "{rows}x{cols}");
        let finished = expected.iter().take_while(|outcome| outcome.is_over()).count();
        let outcomes =
            tilt2048_engine::evaluate(policy, Shape::new(rows, cols).unwrap(), finished as u64, 9).unwrap();
        assert_eq!(outcomes, expected[..finished], "{rows}x{cols}");
    }
}

#[test]
fn a_policy_that_is_stuck_or_gives_up_gets_no_results() {
    let check = |mut policy: fn(&Grid) -> Option<Direction>, words: &str| {
        let error = tilt2048_engine::evaluate(policy, Shape::CLASSIC, 3, 9).unwrap_err();
        let end = LiveGame::new(9).play_out(&mut policy);
        assert_eq!(
            (error.kind(), error.board(), error.move_number()),
            (ErrorKind::Unfinished, Some(&end.board), Some(end.moves + 1))
        );
        assert!(error.message().contains(words), "{error}");
    };
    check(|_| Some(Direction::Up), "is stuck in game 1: 100 slides in a row");
    check(|board| board.legal_directions().find(|_| board.max_tile() < 16), "gave up game 1");
}

#[test]
fn each_slot_plays_its_games_of_the_seed_up_to_the_limits() {
    const COUNT: u64 = 5;
    let mut games = LiveGames::of_size(Shape::new(2, 3).unwrap(), COUNT as usize, 4)
        .unwrap()
        .max_steps(25)
        .recorded(true);
    let start = |index| (index, 0, LiveGame::of_size(Shape::new(2, 3).unwrap(), 4, index).unwrap());
    let mut expected: Vec<_> = (0..COUNT).map(start).collect();
    for direction in Direction::ALL.repeat(50) {
        games.step(&[direction; COUNT as usize]);
        for (slot, entry) in expected.iter_mut().enumerate() {
            let (index, steps, live) = entry;
            if *steps == 25 || live.board().is_over() {
                *entry = start(*index + COUNT);
            } else {
                live.play(direction);
                *steps += 1;
            }
            let (index, steps, live) = entry;
            assert_eq!(games.record(slot), Some(live.record()));
            assert_eq!(games.progress(slot).game_index, *index);
            assert_eq!(u64::from(games.scores()[slot]), live.score());
            assert_eq!(games.truncated()[slot], *steps == 25);
        }
    }
}
