//! `play`: whole games on seeded spawns, by the player or by someone else's bot.

mod bot;
mod contest;
mod ranking;
mod results;

use std::{ffi::OsString, io, ops::ControlFlow, path::PathBuf, time::Duration};

use tilt2048_engine::{Game, Grid, Shape};
use tilt2048_enumerate::{
    States,
    exact::{AnalysisError, PerfectPlayer, Watch},
};

use self::{
    bot::{Bot, Forfeit},
    results::Results,
};
use super::{
    dealing::{self, Start},
    playing::{self, Weights},
    searches, stats, submissions,
};
use crate::{
    child,
    output::{console::Console, page::escaped, record::FormFlags},
};

const DEFAULT_PLY: usize = 2;

/// The run stops when a bot has lost so many games in a row without one legal move.
const MAX_FALSE_STARTS: u32 = 3;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  $ tilt2048 play --games 10 --record games.txt
  $ tilt2048 play --size 3x3
  $ tilt2048 play --from '0 0 0 0/2 0 0 0/8 4 2 0/1024 512 256 128'
  $ tilt2048 play --seed 7 -- python3 bot.py
  $ tilt2048 play --each bots/*.py --record games/{}.txt -- python3 {}")]
pub(crate) struct Args {
    /// A bot and its arguments. For each move it gets a line of the tiles and the legal directions, and prints one
    #[arg(last = true, conflicts_with_all = ["ply", "weights"])]
    command: Vec<OsString>,
    /// Hold a contest of these bots, each with its path in place of {} in the command and in --record, and rank them
    #[arg(long, value_name = "BOT", num_args = 1.., requires = "command")]
    each: Vec<PathBuf>,
    /// Play N games, each to its end
    #[arg(long, value_name = "N", default_value_t = 100)]
    games: u64,
    /// The same seed gives the same games [default: drawn at random, and given at the end]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Play on this board. On up to nine cells the player is perfect, and any other size but 4x4 needs a bot [default: 4x4]
    #[arg(long, value_name = "ROWSxCOLS")]
    size: Option<Shape>,
    /// Start every game from this board, typed as for `hint`
    #[arg(long, value_name = "BOARD")]
    from: Option<Grid>,
    /// On 4x4, look N of the player's own moves ahead, from 1 to 6 [default: 2]
    #[arg(long, value_name = "N", value_parser = playing::ply)]
    ply: Option<usize>,
    #[command(flatten)]
    weights: Weights,
    /// Give a bot so long for each move
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = child::seconds)]
    #[arg(allow_negative_numbers = true, requires = "command")]
    timeout: Duration,
    /// Append the games to FILE, as scripts on 4x4 and otherwise as verse, in gzip if its name ends in .gz
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    form: FormFlags,
}

pub(crate) fn run(args: &Args, console: &mut Console) {
    if let Some(fault) = args.fault() {
        console.fail("tilt2048", fault);
    } else if !args.each.is_empty() {
        contest::run(args, console);
    } else if let Some(program) = args.command.first() {
        let name = program.to_string_lossy();
        let name = escaped(&name);
        if let Some(mut bot) = start_bot(args, &args.command, &name, "bot", console) {
            args.with_results(console, |results, console| {
                _ = referee(args, &mut bot, &name, results, console)
            });
        }
    } else if args.start().shape() != Shape::CLASSIC {
        if let Err(error) = play_perfectly(args, console) {
            console.fail("tilt2048", error);
        }
    } else if let Some(player) = args.weights.player(args.ply.unwrap_or(DEFAULT_PLY), console) {
        args.with_results(console, |results, console| {
            let played = player.play_from(args.from.as_ref(), args.games, results.seed, |start, steps| {
                results.add(&Game::new(start, steps).expect("every cell is on the board"), None, console)
            });
            played.expect("the board is 4x4");
        });
    }
}

impl Args {
    fn start(&self) -> Start {
        Start { size: self.size, board: self.from }
    }

    /// Why no game can be played with these options.
    fn fault(&self) -> Option<String> {
        let shape = self.start().shape();
        let has_network = self.ply.is_some() || self.weights.file.is_some();
        let is_contest = !self.each.is_empty();
        Some(match &self.record {
            _ if let Some(fault) = self.start().fault(self.record.is_some()) => fault,
            _ if is_contest && let Some(fault) = submissions::fault(&self.command) => fault.into(),
            Some(path) if is_contest && !submissions::has_placeholder(path.as_os_str()) => {
                "--record needs a {} to give each entrant its own file, as in `--record games/{}.txt`".into()
            }
            _ if shape == Shape::CLASSIC || !self.command.is_empty() => return None,
            _ if has_network => format!("--ply and --weights are for 4x4, and the board is {shape}"),
            _ if PerfectPlayer::new(shape, 0).is_err() => {
                format!(
                    "no built-in player plays {shape}: there is one for 4x4, and one for up to nine cells"
                )
            }
            _ => return None,
        })
    }

    /// `None` means that a failure has been reported.
    fn seed(&self, console: &mut Console) -> Option<u64> {
        if self.seed.is_none() {
            child::watch_signals();
        }
        dealing::seed(self.seed, "these games", console)
    }

    /// Has `play` add one player's games to the results, and prints them. It is not called if the record's file is unfit.
    fn with_results(&self, console: &mut Console, play: impl FnOnce(&mut Results, &mut Console)) {
        let file = self.record.as_ref().map(|path| self.start().open_record(path, console));
        let Ok(file) = file.transpose() else { return };
        let Some(seed) = self.seed(console) else { return };
        let mut results = Results::new(self.games, seed, file);
        results.form = self.form.start(&[results::COLUMNS], console);
        play(&mut results, console);
        if results.form.is_none() {
            stats::print_table(results.summary, console);
        }
    }
}

fn play_perfectly(args: &Args, console: &mut Console) -> Result<(), AnalysisError> {
    let mut player = PerfectPlayer::new(args.start().shape(), States::DEFAULT_MAX_MEMORY)?;
    args.from.map(|board| player.check(&board)).transpose()?;
    args.with_results(console, |results, console| {
        for index in 0..args.games {
            let mut game = args.start().game(results.seed, index);
            let solved = player.values(&game.board(), &Watch::new(&searches::watch("", console)));
            if let Err(error) = solved {
                return console.fail("tilt2048", error);
            }
            game.play_out(&mut player);
            if results.add(game.record(), None, console).is_break() {
                break;
            }
        }
    });
    Ok(())
}

/// `None` means that the bot cannot be run, which has been reported under its `name`.
fn start_bot<'a>(
    args: &Args,
    words: &'a [OsString],
    name: &str,
    label: &'a str,
    console: &mut Console,
) -> Option<Bot<'a>> {
    Bot::start(words, label, args.timeout).map_err(|error| report_unrunnable(name, &error, console)).ok()
}

fn report_unrunnable(name: &str, error: &io::Error, console: &mut Console) {
    console.fail(name, format_args!("cannot run it: {error}"));
}

/// Has a bot play the games, one after another. It breaks if one could not be recorded.
fn referee(
    args: &Args,
    bot: &mut Bot<'_>,
    name: &str,
    results: &mut Results,
    console: &mut Console,
) -> ControlFlow<()> {
    let mut false_starts = 0;
    for index in 0..args.games {
        let mut game = args.start().game(results.seed, index);
        let Ok(forfeit) =
            bot.play(&mut game, console).map_err(|error| report_unrunnable(name, &error, console))
        else {
            break;
        };
        let moves = game.record().steps().len();
        if let Some(Forfeit { message, .. }) = &forfeit {
            console.reject(name, format_args!("game {}, move {}: {message}", index + 1, moves + 1));
        }
        results.add(game.record(), forfeit.as_ref(), console)?;
        false_starts = if moves == 0 { false_starts + 1 } else { 0 };
        if false_starts == MAX_FALSE_STARTS && index + 1 < args.games {
            let reason =
                format!("stopped, as the bot lost {false_starts} games in a row without a legal move");
            console.reject(name, reason);
            break;
        }
    }
    if let Err(error) = bot.finish(console) {
        report_unrunnable(name, &error, console);
    }
    ControlFlow::Continue(())
}
