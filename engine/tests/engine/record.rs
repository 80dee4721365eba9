//! What a `RecordFile` writes is read back as the same games.

use tilt2048_engine::{Dealer, Format, Game, Generator, Grid, Input, RecordFile, Replayer, Rules, Shape};

fn unplayed(board: Grid) -> Game {
    Game::new(board, []).unwrap()
}

fn openings(rows: usize, cols: usize, count: u64) -> Vec<Game> {
    (0..count)
        .map(|index| unplayed(Dealer::new(1, index).grid_opening(Shape::new(rows, cols).unwrap()).unwrap()))
        .collect()
}

/// Two openings, of which the second is also one step from the first.
fn openings_that_follow() -> Vec<Game> {
    ["2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0", "4 0 0 2 0 0 0 0 0 0 0 0 0 0 0 0"]
        .map(|tiles| unplayed(tiles.parse().unwrap()))
        .into()
}

fn assert_holds<'a>(input: impl Fn() -> Input<'a>, games: &[Game]) {
    for rules in [Rules::Strict, Rules::Lenient] {
        let found = Replayer::new().rules(rules).replay(input()).unwrap();
        let is_same = found.iter().cloned().eq(games.iter().map(|game| game.replay(rules)));
        assert!(is_same, "{} games, {rules:?}: {:?}", games.len(), found.first());
    }
}

#[test]
fn games_without_a_move_are_read_back_and_added_to() {
    let long_before_a_move = [openings(4, 4, 5000), vec![Generator::new(1).game(0)]].concat();
    let sizes = [(2, 2), (2, 3), (3, 3), (4, 3), (4, 4), (8, 8)];
    let few =
        sizes.into_iter().flat_map(|(rows, cols)| [1, 2, 3, 300].map(|count| openings(rows, cols, count)));
    for games in few.chain([openings_that_follow(), long_before_a_move]) {
        let folder = tempfile::tempdir().unwrap();
        let start = games[0].start();
        for path in ["games", "games.gz"].map(|name| folder.path().join(name)) {
            for runs in 1..=2 {
                RecordFile::open(&path, start.shape()).unwrap().append(&games).unwrap();
                assert_holds(|| Input::path(&path), &vec![games.clone(); runs].concat());
            }
        }
    }
}

#[test]
fn bare_openings_are_games_unless_they_are_a_log() {
    let text =
        |games: &[Game]| games.iter().map(|game| game.to_text(Format::Script).unwrap()).collect::<String>();
    for games in
        [openings(4, 4, 2), openings(4, 4, 5000), [openings_that_follow(), openings(4, 4, 1)].concat()]
    {
        let text = text(&games);
        assert_holds(|| Input::reader("", text.as_bytes()), &games);
    }
    let log: Game = text(&openings_that_follow()).parse().unwrap();
    assert_eq!(log.steps().len(), 1);
}
