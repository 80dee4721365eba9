//! A kernel that gave up on every game would still give right results, so check that each does the work.

use super::{Job, Leg, lanes, rows};
use crate::{Backend, Board, Game, Generator, Rules, Step};

#[test]
fn each_kernel_plays_legal_games_to_their_end() {
    let shorten = |game: Game| Game::new(*game.start(), game.steps().take(500)).unwrap();
    let games: Vec<Game> = (0..8).map(|index| shorten(Generator::new(3).game(index))).collect();
    let steps: Vec<Vec<u8>> = games.iter().map(|game| game.steps().map(Step::pack).collect()).collect();
    let job = |(game, steps): (&Game, _)| Job {
        start: game.start().as_4x4().unwrap(),
        steps,
        rules: Rules::Strict,
    };
    let jobs: Vec<Job<'_>> =
        games.iter().zip(steps.iter().map(Vec::as_slice)).map(job).cycle().take(192).collect();

    let plain = Game::replay_all(&games, Rules::Strict, Backend::PLAIN).into_iter().map(Result::unwrap);
    let leg = |end: crate::Outcome| Some(Leg { board: end.board.as_4x4()?, moves: 500, fours: end.fours });
    let expected: Vec<Option<Leg>> = plain.map(leg).cycle().take(jobs.len()).collect();

    let on_tables = |job: &Job<'_>| Some(rows::play(Board::from_exponents(job.start)?, job.steps, job.rules));
    assert_eq!(jobs.iter().map(on_tables).collect::<Vec<_>>(), expected);
    for level in Backend::available().into_iter().filter_map(Backend::vectors) {
        assert_eq!(lanes::play(level, &jobs), expected, "{level:?}");
    }
}
