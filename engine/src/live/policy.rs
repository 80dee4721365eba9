//! The simple way to judge a player that chooses one move at a time.

use super::{Evaluation, LiveGame};
use crate::{
    play::Outcome,
    rules::{Direction, Error, ErrorKind, Grid, Policy, Shape},
};

/// Has a policy [play out](LiveGame::play_out) the seed's first games, one after another, and returns their outcomes.
///
/// These are the games of an [`Evaluation`](crate::Evaluation) and of Python's `evaluate`, so a policy gets the same
/// results in all three. The `Summary` of `tilt2048-review` turns outcomes into statistics.
///
/// ```
/// use tilt2048_engine::{Grid, Shape, evaluate};
///
/// let first_legal = |board: &Grid| board.legal_directions().next();
/// let outcomes = evaluate(first_legal, Shape::CLASSIC, 100, 7)?;
/// assert!(outcomes.len() == 100 && outcomes.iter().all(|outcome| outcome.is_over()));
/// # Ok::<(), tilt2048_engine::Error>(())
/// ```
///
/// # Errors
///
/// If the board has only one cell.
///
/// If the policy gives a game up, or chooses [`Evaluation::MAX_IDLE_MOVES`] slides in a row that change nothing, since
/// that game's score would spoil a mean. The error is of kind [`Unfinished`](ErrorKind::Unfinished), and has the
/// [`board`](Error::board). To keep such games, call [`LiveGame::play_out`] for each.
pub fn evaluate(mut policy: impl Policy, shape: Shape, games: u64, seed: u64) -> Result<Vec<Outcome>, Error> {
    let play = |index| {
        let mut last_choice = None;
        let outcome = LiveGame::of_size(shape, seed, index)?.play_out(&mut |board: &Grid| {
            last_choice = policy.choose(board);
            last_choice
        });
        if outcome.is_over() { Ok(outcome) } else { Err(unfinished(index + 1, &outcome, last_choice)) }
    };
    (0..games).map(play).collect()
}

fn unfinished(game: u64, &Outcome { board, moves, .. }: &Outcome, last_choice: Option<Direction>) -> Error {
    let message = match last_choice {
        None => format!("the policy gave up game {game} on {board}"),
        Some(_) => format!(
            "the policy is stuck in game {game}: {} slides in a row changed nothing on {board}",
            Evaluation::MAX_IDLE_MOVES
        ),
    };
    Error::new(ErrorKind::Unfinished, message).in_move(moves + 1).on(board)
}
