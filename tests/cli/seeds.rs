//! The seeds that `play` draws, and `verify --seed`.

use serde_json::{Value, json};
use tilt2048_engine::{Direction, Format, Game, Grid, LiveGame, Shape, Spawn};

use crate::{finish, program, review::folder, run, snapshot};

const SEED: u64 = 7;

/// A game of the seed, of at most so many moves, by a player that tries each direction in turn.
fn dealt(rows: usize, cols: usize, index: u64, moves: usize) -> Game {
    let mut live = LiveGame::of_size(Shape::new(rows, cols).unwrap(), SEED, index).unwrap();
    let mut turns = 0..moves;
    live.play_out(&mut |board: &Grid| {
        let turn = turns.next()?;
        board.legal_directions().min_by_key(|&way: &Direction| (way as usize + turn) % 4)
    });
    live.record().clone()
}

/// The game with the other tile for its last spawn.
fn with_last_spawn_changed(game: &Game) -> Game {
    let mut steps: Vec<_> = game.steps().collect();
    let last = steps.last_mut().unwrap();
    last.spawn = if last.spawn == Spawn::Two { Spawn::Four } else { Spawn::Two };
    Game::new(*game.start(), steps).unwrap()
}

fn text(games: &[Game], format: Format) -> String {
    games.iter().map(|game| game.to_text(format).unwrap()).collect()
}

fn claims(records: &[Value]) -> Vec<Value> {
    records
        .iter()
        .map(|record| json!([record["claim"]["holds"], record["claim"]["seed_differs_at"]]))
        .collect()
}

#[test]
fn a_chosen_spawn_and_a_dropped_game_are_named() {
    let games = [dealt(4, 4, 0, 20), with_last_spawn_changed(&dealt(4, 4, 1, 10)), dealt(4, 4, 3, 20)];
    let script = text(&games, Format::Script);
    snapshot("verify_seed", &["verify --seed 7", "verify --seed 7 --csv --game 2"], &script);

    let folder = folder(&[("games.txt", &script), ("sheet.csv", "file,game\ngames.txt,2\ngames.txt,1\n")]);
    let rows = finish(program("verify --json --seed 7 --claims sheet.csv").current_dir(&folder)).records();
    assert_eq!(claims(&rows), [json!([false, 10]), json!([true, null])]);
}

#[test]
fn a_misdeal_is_found_in_any_batch_of_a_long_game() {
    const MOVES: usize = 150_000;
    let long = |index| dealt(8, 8, index, MOVES);
    // This game goes on for long after its changed fifth spawn.
    let mut early = LiveGame::of_size(Shape::new(8, 8).unwrap(), SEED, 1).unwrap();
    with_last_spawn_changed(&dealt(8, 8, 1, 5)).steps().for_each(|step| _ = early.apply(step).unwrap());
    (0..MOVES).for_each(|turn| _ = early.play(Direction::ALL[turn % 4]));
    let games = [long(0), early.record().clone(), with_last_spawn_changed(&long(2)), dealt(3, 3, 3, 30)];
    let records = run("verify --json --seed 7", text(&games, Format::Verse)).records();
    assert_eq!(
        claims(&records),
        [json!([true, null]), json!([false, 5]), json!([false, MOVES]), json!([true, null])]
    );
}

#[test]
fn a_log_without_directions_holds_if_any_direction_fits() {
    let games: Vec<_> = (0..300).map(|index| dealt(4, 4, index, 12)).collect();
    let rows = games.iter().enumerate().flat_map(|(episode, game)| {
        game.positions().map(move |board| {
            format!("{}\n", json!({"episode": episode, "board": board.values().collect::<Vec<_>>()}))
        })
    });
    let result = run("verify --json --seed 7", rows.collect::<String>());
    assert_eq!((result.status, result.records().len()), (0, games.len()));
}

#[test]
fn play_draws_a_seed_and_gives_it_in_each_record_and_at_the_end() {
    let folder = folder(&[]);
    let run = |words: &str| finish(program(words).current_dir(&folder));
    let play = "play --games 2 --ply 1";
    let drawn = run(&format!("{play} --json --record games.txt"));
    let seed = drawn.records()[0]["seed"].as_u64().unwrap();
    assert!(seed < 1 << 53 && drawn.records()[1]["seed"] == seed);
    assert_eq!(drawn.err, format!("the seed was drawn at random; `--seed {seed}` deals these games again\n"));
    assert_eq!(run(&format!("verify --seed {seed} games.txt")).status, 0);

    let again = run(&format!("{play} --json --seed {seed}"));
    assert_eq!((again.out, again.err), (drawn.out, String::new()));
    let other = run(play);
    assert!(other.err.contains("`--seed ") && other.err != drawn.err, "{other:?}");
    assert!(run(&format!("{play} --csv --seed 5")).out.ends_with(",5\n"));
}

#[test]
fn the_seed_confirms_the_games_that_generate_makes_from_it() {
    let games = run("generate --seed 7 --games 3", "").out;
    let checked = |seed| claims(&run(&format!("verify --json --seed {seed}"), &games).records());
    assert_eq!(checked(7), vec![json!([true, null]); 3]);
    assert!(checked(8).iter().map(|claim| &claim[0]).eq([false; 3].iter()));
}
