//! Each back end, called directly, against the plain rule.

use proptest::{prelude::*, sample::select};
use tilt2048_engine::{Backend, Cell, Direction, Game, Generator, Grid, Rules, Spawn, Step};

fn assert_all_agree(games: &[Game]) {
    for rules in [Rules::Lenient, Rules::Strict] {
        let expected = Game::replay_all(games, rules, Backend::PLAIN);
        for backend in Backend::available() {
            for ((game, found), expected) in
                games.iter().zip(Game::replay_all(games, rules, backend)).zip(&expected)
            {
                assert_eq!(&found, expected, "{backend}, {rules:?}: {game:?}");
            }
        }
    }
}

#[test]
fn this_processor_offers_its_vectors() {
    let names: Vec<_> = Backend::available().into_iter().map(Backend::name).collect();
    assert_eq!(names[..2], ["plain", "tables"]);
    assert_eq!(Backend::default().name(), names[names.len() - 1]);
    #[cfg(target_arch = "x86_64")]
    assert_eq!(names.contains(&"avx2"), is_x86_feature_detected!("avx2"));
    #[cfg(target_arch = "aarch64")]
    assert!(names.contains(&"neon"));
}

#[test]
fn every_row_in_every_direction() {
    for direction in Direction::ALL {
        let vertical = matches!(direction, Direction::Up | Direction::Down);
        let cell = |line: usize, place: usize| if vertical { 4 * place + line } else { 4 * line + place };
        let game = |row: usize| {
            // The line varies with the row, and the spawn goes to another, so that no lane gives up.
            let line = row % 7 % 4;
            let mut values = [0; 16];
            (0..4).for_each(|place| values[cell(line, place)] = (1 << (row >> (4 * place) & 15)) & !1);
            let spawn_cell = Cell::from_number(1 + cell((line + 1 + row % 3) % 4, row % 5 % 4)).unwrap();
            let step = Step { direction, cell: spawn_cell, spawn: Spawn::ALL[row % 11 % 2] };
            Game::new(Grid::from_values(4, 4, &values).unwrap(), [step]).unwrap()
        };
        assert_all_agree(&(0..1 << 16).map(game).collect::<Vec<_>>());
    }
}

#[test]
fn live_games_of_every_length_with_a_bad_step_anywhere() {
    let source = Generator::new(5).game(0);
    let games = (0..400).map(|moves| {
        let mut steps: Vec<Step> = source.steps().take(moves).collect();
        if let Some(step) = steps.get_mut(moves * 7 / 8).filter(|_| moves % 3 == 1) {
            step.direction = Direction::ALL[moves % 4];
            step.cell = Cell::from_number(1 + moves % 16).unwrap();
        }
        Game::new(*source.start(), steps).unwrap()
    });
    assert_all_agree(&games.chain([source.clone()]).collect::<Vec<_>>());
}

fn wild_game() -> impl Strategy<Value = Game> {
    let sizes =
        select(vec![(4, 4), (4, 4), (4, 4), (4, 4), (3, 3), (3, 4), (4, 2), (2, 8), (1, 2), (4, 1), (8, 8)]);
    (sizes, select(vec![1, 1, 12, 14, 27, 45])).prop_flat_map(|((rows, cols), low)| {
        let tile = prop_oneof![Just(0), (low..low + 4).prop_map(|exponent| 1_u64 << exponent)];
        let step = (select(&Direction::ALL), 1..=rows * cols, select(&Spawn::ALL)).prop_map(
            |(direction, cell, spawn)| Step { direction, cell: Cell::from_number(cell).unwrap(), spawn },
        );
        let steps =
            prop_oneof![prop::collection::vec(step.clone(), 0..4), prop::collection::vec(step, 0..200)];
        (prop::collection::vec(tile, rows * cols), steps).prop_map(move |(values, steps)| {
            Game::new(Grid::from_values(rows, cols, &values).unwrap(), steps).unwrap()
        })
    })
}

proptest! {
    #![proptest_config(crate::seeded(60))]

    #[test]
    fn wild_games(games in prop::collection::vec(wild_game(), 0..150)) {
        assert_all_agree(&games);
    }
}
