//! Works out from the options where a game starts: an opening, a typed board, or a game in a file.

use std::{num::NonZeroUsize, path::Path};

use tilt2048_engine::{Game, Rules};

use super::Args;
use crate::{
    child::excerpt,
    commands::{
        dealing::Start,
        inputs::{self, Inputs},
        whole_games::{self, WholeGame},
    },
    output::{
        console::Console,
        numbers::Counted,
        page::{Status, escaped},
    },
};

/// Returns the start, and the steps so far if they are from a file. `None` means that a failure has been reported.
pub(super) fn read(
    args: &Args,
    threads: Option<NonZeroUsize>,
    console: &mut Console,
) -> Option<(Start, Option<Game>)> {
    let (board, earlier) = match args.from.as_deref().map(Path::new) {
        None => (None, None),
        Some(path) if path.exists() => {
            let game = game_in(path, args, threads, console)?;
            (Some(*game.start()), Some(game))
        }
        Some(typed) => {
            let text = typed.to_string_lossy();
            let reason = match text.parse() {
                Ok(_) if args.at.is_some() || args.reading.game.is_some() => {
                    Err("--game and --at need a file of games, and this is a board".into())
                }
                parsed => {
                    parsed.map_err(|error| format!("there is no such file, and it is not a board: {error}"))
                }
            };
            (Some(reason.map_err(|reason| console.fail(excerpt(&text), reason)).ok()?), None)
        }
    };
    let start = Start { size: args.size, board };
    match start.fault(args.record.is_some()) {
        Some(fault) => console.fail("tilt2048", fault),
        None => return Some((start, earlier)),
    }
    None
}

/// The chosen game of a file, up to the chosen step. What comes after that step may be bad.
fn game_in(path: &Path, args: &Args, threads: Option<NonZeroUsize>, console: &mut Console) -> Option<Game> {
    let name = path.to_string_lossy();
    if path.is_dir() {
        console.fail(escaped(&name), inputs::IS_A_FOLDER);
        return None;
    }
    let inputs = Inputs::one(path, &args.reading);
    let mut last = None;
    whole_games::read(&inputs, inputs.replayer(threads).rules(Rules::Strict), console, |mut games, _| {
        last = games.pop().or(last.take())
    });
    let WholeGame { origin, game, error } = last.filter(|_| console.status == Status::Fine)?;
    let game = game.map(|(game, _)| game);
    let good_steps = game.as_ref().map(|game| game.steps().len());
    match (args.at.zip(good_steps), error) {
        (Some((at, good_steps)), _) if at <= good_steps => return game.map(|game| game.prefix(at)),
        (_, Some(error)) => {
            let remark = good_steps.map(|steps| format!("; `--at {steps}` goes on from the last good board"));
            origin.reject(&error, remark.unwrap_or_default(), console);
        }
        (Some((at, steps)), None) => {
            let steps = Counted(steps as u64, "step");
            console.fail(
                escaped(&name),
                format_args!("--at is {at}, but game {} has only {steps}", origin.number),
            );
        }
        (None, None) => return game,
    }
    None
}
