//! Each fast search against a plain recursion on the plain board.

use std::{collections::HashMap, ops::ControlFlow};

use tilt2048_engine::{Direction, Game, Grid, LiveGame, Shape};
use tilt2048_player::{Network, Player};
use tilt2048_review::analysis::{Analyser, Analysis, AnalysisError, Measure, Progress};

/// The value of a slid board.
fn plain(slid: Grid, measure: Measure, spawns_left: u32, known: &mut HashMap<(Grid, u32), f64>) -> f64 {
    let later = match measure {
        Measure::Tile { goal, .. } if slid.max_tile() >= goal => return 1.0,
        Measure::Survival { .. } if slid.free_cells().count() > spawns_left as usize => return 1.0,
        Measure::Survival { .. } => spawns_left - 1,
        _ => 0,
    };
    if let Some(&value) = known.get(&(slid, spawns_left)) {
        return value;
    }
    let best = |(board, chance): (Grid, f64)| {
        chance * plain_values(board, measure, later, known).into_iter().flatten().fold(0.0, f64::max)
    };
    let value = slid.spawns().map(best).sum();
    known.insert((slid, spawns_left), value);
    value
}

fn plain_values(
    board: Grid,
    measure: Measure,
    spawns_left: u32,
    known: &mut HashMap<(Grid, u32), f64>,
) -> [Option<f64>; 4] {
    board.slides().map(|(slid, score)| {
        let gain = if measure == Measure::Score { score as f64 } else { 0.0 };
        (slid != board).then(|| gain + plain(slid, measure, spawns_left, known))
    })
}

/// A careless game to its end, or for 200 moves.
fn game_from(rows: usize, cols: usize, tiles: &[u8], seed: u64) -> Game {
    let exponents: Vec<u8> = tiles.iter().copied().chain([0; 16]).take(rows * cols).collect();
    let mut live = LiveGame::starting_at(Grid::from_exponents(rows, cols, &exponents).unwrap(), seed);
    (0..200_usize).for_each(|turn| _ = live.play(Direction::ALL[turn * turn / 5 % 4]));
    live.record().clone()
}

fn assert_plain(analyser: Analyser, games: &[Game]) {
    let mut known = HashMap::new();
    for analysis in analyser.analyse(games).into_iter().map(Result::unwrap) {
        let depth = if let Measure::Survival { depth, .. } = analysis.measure() { depth } else { 0 };
        assert_eq!(analysis.positions().count() as u64, analysis.moves() + 1);
        for position in analysis.positions() {
            let expected = plain_values(position.board, analysis.measure(), depth, &mut known);
            for (way, expected) in Direction::ALL.into_iter().zip(expected) {
                let is_close = |(found, expected): (f64, f64)| (found - expected).abs() < 1e-9;
                let found = position.value(way);
                assert!(
                    found.zip(expected).map_or(found == expected, is_close),
                    "{position:?} {way}: {expected:?}"
                );
            }
        }
    }
}

#[test]
fn perfect_play_is_that_of_the_plain_recursion() {
    let sizes = [(1, 1), (1, 4), (3, 1), (2, 2), (2, 3), (3, 2)];
    let starts: [&[u8]; 5] = [&[1], &[0, 2, 1], &[6, 0, 0, 6], &[15, 3], &[0]];
    let mut games: Vec<Game> =
        sizes.iter().flat_map(|&(rows, cols)| starts.map(|tiles| game_from(rows, cols, tiles, 1))).collect();
    games.extend([
        game_from(3, 3, &[9, 11, 13, 0, 8, 0, 14, 12, 10], 2),
        game_from(4, 2, &[9, 11, 13, 1, 8, 0, 0, 12], 3),
    ]);
    for analyser in [Analyser::new(), Analyser::new().goal(32).unwrap()] {
        assert_plain(analyser, &games);
    }
}

#[test]
fn survival_is_that_of_the_plain_recursion() {
    let past_32768 = [15, 15, 16, 3, 20, 4, 40, 40, 1, 7];
    let unshrinkable = [17, 16, 15, 14, 10, 11, 12, 13, 9, 8, 7, 6, 5, 5];
    let mut games = vec![game_from(4, 4, &past_32768, 1), game_from(4, 4, &unshrinkable, 1)];
    games.extend(
        [(4, 4), (3, 4), (4, 3), (3, 3), (2, 4), (1, 3)]
            .map(|(rows, cols)| game_from(rows, cols, &[1, 0, 1], 4)),
    );
    for depth in [1, 2, 4] {
        assert_plain(Analyser::new().depth(depth).unwrap(), &games);
    }
    assert_plain(Analyser::new().depth(9).unwrap(), &[game_from(2, 3, &[1], 5)]);
}

#[test]
fn the_known_values_of_an_opening() {
    let solve = |analyser: Analyser, rows, cols| {
        format!("{:.6}", analyser.solve(Shape::new(rows, cols).unwrap()).unwrap())
    };
    assert_eq!(
        [(2, 2), (3, 2)].map(|(rows, cols)| solve(Analyser::new(), rows, cols)),
        ["66.964149", "480.258272"]
    );
    assert_eq!(solve(Analyser::new().goal(32).unwrap(), 2, 2), "0.082887");
}

#[test]
fn no_value_depends_on_the_threads_or_on_the_other_games() {
    let games = [
        game_from(4, 4, &[1], 7),
        game_from(3, 4, &[1], 7),
        game_from(2, 3, &[1], 7),
        game_from(3, 4, &[1], 8),
        game_from(2, 3, &[5], 8),
    ];
    let text = |analysis: &Result<Analysis, _>| format!("{analysis:?}");
    let on = |threads, games: &[Game]| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Analyser::new().analyse(games)).iter().map(text).collect::<Vec<_>>()
    };
    assert_eq!(on(3, &games), games.chunks(1).flat_map(|game| on(1, game)).collect::<Vec<_>>());
}

#[test]
fn mistakes_are_the_largest_losses_and_the_rest_are_best_moves() {
    let analysis = Analyser::new().analyse(&[game_from(2, 3, &[1], 7)]).remove(0).unwrap();
    let mut losses: Vec<f64> =
        analysis.positions().filter_map(|position| position.loss()).filter(|&loss| loss > 0.0).collect();
    assert_eq!(analysis.best_moves(), analysis.decisions() - losses.len() as u64);
    assert_eq!(analysis.total_loss(), losses.iter().sum());
    losses.sort_by(|a, b| b.total_cmp(a));
    assert!(
        analysis.mistakes().iter().filter_map(|position| position.loss()).eq(losses[..5].iter().copied())
    );
}

#[test]
fn what_cannot_be_served_is_refused_and_costs_no_other_game() {
    let illegal = "2 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 a 2 2".parse().unwrap();
    let games = [
        illegal,
        game_from(2, 5, &[1], 1),
        game_from(2, 2, &[16], 1),
        game_from(2, 4, &[1], 1),
        game_from(2, 2, &[1], 1),
    ];
    let results = Analyser::new().max_memory(100_000).analyse(&games);
    use AnalysisError::{BadSize, Illegal, LargeTiles, OutOfMemory, Stopped, TooLargeToSolve};
    assert!(matches!(
        results[..],
        [Err(Illegal(_)), Err(BadSize(_)), Err(LargeTiles), Err(OutOfMemory { .. }), Ok(_)]
    ));
    assert!(matches!(Analyser::new().solve(Shape::new(3, 4).unwrap()), Err(TooLargeToSolve(_))));
    assert!(
        [0, 13].iter().all(|&depth| Analyser::new().depth(depth).is_err())
            && Analyser::new().goal(4).is_err()
    );
    let deep = Analyser::new()
        .depth(12)
        .unwrap()
        .analyse_watched(&[game_from(4, 4, &[1], 1)], |_| ControlFlow::Break(()));
    assert!(matches!(deep[..], [Err(Stopped)]));
}

const EDGE: &str = "0 0 0 0  2 0 0 0  8 4 2 0  1024 512 256 128";

fn analysed(analyser: &Analyser, script: &str) -> Result<Analysis, AnalysisError> {
    analyser.analyse(&[script.parse().unwrap()]).remove(0)
}

#[test]
fn an_estimate_has_the_values_of_its_player() {
    let game = [game_from(4, 4, &[1], 3)];
    let player = |ply| Player::new(Network::built_in(), ply).unwrap();
    for (analyser, ply) in [(Analyser::new(), 2), (Analyser::new().player(player(1)), 1)] {
        let analysis = analyser.rollouts(false).analyse(&game).remove(0).unwrap();
        assert!(analysis.measure().ply() == Some(ply) && analysis.mistakes().is_empty());
        let player = player(ply);
        for position in analysis.positions() {
            let values = player.values(&position.board).unwrap();
            assert!(Direction::ALL.iter().all(|&way| position.value(way) == values.get(way).map(f64::from)));
        }
        assert!(2 * analysis.best_moves() < analysis.decisions());
    }
    let goal = Analyser::new().goal(2048).unwrap().analyse(&game);
    assert!(matches!(goal[..], [Err(AnalysisError::TooLargeForGoal(_))]));
}

#[test]
fn only_a_choice_between_different_values_is_a_decision() {
    let decisions = |analyser, script: &str| analysed(&analyser, script).unwrap().decisions();
    let blunder = format!("{EDGE} w 13 2");
    assert_eq!(decisions(Analyser::new().rollouts(false), &blunder), 1);
    assert_eq!(decisions(Analyser::new().depth(2).unwrap(), &blunder), 0);
    // The two legal slides make mirror images of one board.
    assert_eq!(decisions(Analyser::new(), "512 64 8 0  64 4 2 0  8 2 0 0  0 0 0 0 d 1 2"), 0);
}

#[test]
fn rollouts_grade_a_mistake_and_can_be_stopped() {
    let mistakes = |script: &str| analysed(&Analyser::new(), script).unwrap().mistakes();
    assert!(mistakes(&format!("{EDGE} d 1 2")).is_empty());
    let [mistake] = mistakes(&format!("{EDGE} w 13 2"))[..] else { panic!("expected one mistake") };
    assert_eq!((mistake.best(), mistake.rollouts.unwrap().grade()), (Some(Direction::Right), "mistake"));

    // Left leaves one free cell, and no tile on it can merge. Up and down merge the 8s.
    let fatal = "32 64 32 64  64 32 64 16  16 8 128 64  0 8 16 32 a 16 2";
    let rollouts = mistakes(fatal)[0].rollouts.unwrap();
    assert_eq!((rollouts.share(), rollouts.grade(), rollouts.survived_played), (1.0, "blunder", 0.0));
    assert!(rollouts.survived_best > 0.0);

    let watch = |progress| match progress {
        Progress::Confirming(..) => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    let stopped = Analyser::new().analyse_watched(&[fatal.parse().unwrap()], watch);
    assert!(matches!(stopped[..], [Err(AnalysisError::Stopped)]));
}

#[test]
fn a_certain_end_is_never_the_best_move() {
    // Up and down make the same merge, but after up every spawn ends the game.
    let board: Grid = "2 4 8 2  8 64 128 256  8 512 2048 4096  32 1024 8192 16384".parse().unwrap();
    let lives = |direction| board.moves().any(|(way, slid, _)| way == direction && slid.survival() > 0.0);
    assert_eq!([Direction::Up, Direction::Down].map(lives), [false, true]);
    for analyser in [Analyser::new(), Analyser::new().depth(8).unwrap()] {
        let analysis = analyser.analyse(&[Game::new(board, []).unwrap()]).remove(0).unwrap();
        assert_eq!(analysis.positions().next().unwrap().best(), Some(Direction::Down));
    }
}
