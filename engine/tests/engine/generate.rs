use tilt2048_engine::{Backend, Game, Generator, Rules};

#[test]
fn games_are_legal_finished_long_and_fair() {
    let games: Vec<Game> = (0..30).map(|index| Generator::new(9).game(index)).collect();
    let outcomes: Vec<_> =
        Game::replay_all(&games, Rules::Strict, Backend::PLAIN).into_iter().map(Result::unwrap).collect();
    assert!(outcomes.iter().all(|game| game.from_opening && game.board.is_over()));
    let (moves, fours) =
        outcomes.iter().fold((0, 0), |(moves, fours), game| (moves + game.moves, fours + game.fours));
    assert!(moves / 30 >= 800, "{moves}");
    assert!((95..=105).contains(&(1000 * fours / moves)), "{fours} of {moves}");
    assert_ne!(games[0], Generator::new(10).game(0));
}

#[test]
fn small_tiles_are_reached_from_any_opening() {
    for (seed, tile) in (0..300).flat_map(|seed| [4, 8, 64].map(|tile| (seed, tile))) {
        let outcome = Generator::new(seed).reach(tile).unwrap().replay(Rules::Strict).unwrap();
        assert_eq!((outcome.board.max_tile(), outcome.from_opening), (tile, true));
    }
}

#[test]
fn the_largest_tile_is_reached_and_every_back_end_follows_it_past_four_bits() {
    let games = vec![Generator::new(1).reach(131_072).unwrap(); 4];
    let expected = Game::replay_all(&games, Rules::Strict, Backend::PLAIN);
    assert_eq!(expected[0].as_ref().unwrap().board.max_tile(), 131_072);
    for backend in Backend::available() {
        assert_eq!(Game::replay_all(&games, Rules::Strict, backend), expected, "{backend}");
    }
}

#[test]
fn what_no_game_makes_is_refused() {
    for tile in [0, 2, 6, 262_144, u64::MAX] {
        assert!(Generator::new(0).reach(tile).unwrap_err().message().contains("4 to 131072"));
    }
}
