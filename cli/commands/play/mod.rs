//! `play`: whole games on seeded spawns, by the player or by someone else's bot.

mod bot;

use std::{ffi::OsString, io, ops::ControlFlow, path::PathBuf, time::Duration};

use tilt2048_engine::{Game, LiveGame, RecordFile, Rules, Shape};
use tilt2048_review::stats::Summary;

use self::bot::{Bot, Forfeit};
use super::{
    playing::{self, Weights},
    stats,
};
use crate::{
    child,
    output::{
        console::Console,
        page::escaped,
        record::{Form, FormFlags},
        signals,
    },
};

const COLUMNS: &str =
    "game rows cols board moves score max_tile over error.kind error.move error.message seed";

/// A drawn seed is below this, so that a program which reads JSON numbers as floats gets it exactly.
const SEED_LIMIT: u64 = 1 << 53;

/// The run stops when a bot has lost so many games in a row without one legal move.
const MAX_FALSE_STARTS: u32 = 3;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  $ tilt2048 play --games 10 --record games.txt
  $ tilt2048 play --seed 7 -- python3 bot.py")]
pub(crate) struct Args {
    /// A bot and its arguments. For each move it gets a line of 16 tiles and the legal directions, and prints one
    #[arg(last = true, conflicts_with_all = ["ply", "weights"])]
    command: Vec<OsString>,
    /// Play N games, each to its end
    #[arg(long, value_name = "N", default_value_t = 100)]
    games: u64,
    /// The same seed gives the same games [default: drawn at random, and given at the end]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Look N of the player's own moves ahead, from 1 to 6
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = playing::ply)]
    ply: usize,
    #[command(flatten)]
    weights: Weights,
    /// Give a bot so long for each move
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = child::seconds)]
    #[arg(allow_negative_numbers = true, requires = "command")]
    timeout: Duration,
    /// Append the games to FILE as scripts, in gzip if its name ends in .gz
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    form: FormFlags,
}

/// Records and prints the games as they end.
struct Results {
    games: u64,
    seed: u64,
    file: Option<RecordFile>,
    form: Option<Form>,
    summary: Summary,
    forfeits: u64,
}

pub(crate) fn run(args: &Args, console: &mut Console) {
    if let Some(program) = args.command.first() {
        let name = program.to_string_lossy();
        if let Err(error) = referee(args, &escaped(&name), console) {
            console.fail(escaped(&name), format_args!("cannot run it: {error}"));
        }
    } else if let Some(player) = args.weights.player(args.ply, console)
        && let Some(mut results) = Results::start(args, console)
    {
        player.play(args.games, results.seed, |opening, steps| {
            results.add(&Game::new(opening, steps).expect("every cell is on the board"), None, console)
        });
        results.finish(console);
    }
}

/// Has a bot play the games, one after another.
fn referee(args: &Args, name: &str, console: &mut Console) -> io::Result<()> {
    let mut bot = Bot::start(&args.command, args.timeout)?;
    let Some(mut results) = Results::start(args, console) else { return Ok(()) };
    let mut false_starts = 0;
    let mut play_all = || {
        for index in 0..args.games {
            let mut game =
                LiveGame::of_size(Shape::CLASSIC, results.seed, index).expect("4x4 has room for an opening");
            let forfeit = bot.play(&mut game, console)?;
            let moves = game.record().steps().len();
            if let Some(Forfeit { message, .. }) = &forfeit {
                console.reject(name, format_args!("game {}, move {}: {message}", index + 1, moves + 1));
            }
            if results.add(game.record(), forfeit.as_ref(), console).is_break() {
                break;
            }
            false_starts = if moves == 0 { false_starts + 1 } else { 0 };
            if false_starts == MAX_FALSE_STARTS && index + 1 < args.games {
                let reason =
                    format!("stopped, as the bot lost {false_starts} games in a row without a legal move");
                console.reject(name, reason);
                break;
            }
        }
        io::Result::Ok(())
    };
    let played = play_all().and_then(|()| bot.finish(console));
    results.finish(console);
    played
}

impl Results {
    /// `None` means that a failure has been reported: no seed could be drawn, or the record's file is unfit.
    fn start(args: &Args, console: &mut Console) -> Option<Self> {
        let seed = args.seed.map_or_else(|| getrandom::u64().map(|bits| bits % SEED_LIMIT), Ok);
        let seed = seed
            .map_err(|error| {
                console.fail("tilt2048", format_args!("cannot draw a seed ({error}); give one with `--seed`"))
            })
            .ok()?;
        let open = |path: &PathBuf| {
            RecordFile::open(path, Shape::CLASSIC)
                .map_err(|error| console.fail(escaped(&path.to_string_lossy()), error))
        };
        let file = args.record.as_ref().map(open).transpose().ok()?;
        if args.seed.is_none() {
            signals::LAST_WORDS.get_or_init(|| {
                format!("the seed was drawn at random; `--seed {seed}` deals these games again")
            });
            child::watch_signals();
        }
        let form = args.form.start(&[COLUMNS], console);
        Some(Self { games: args.games, seed, file, form, summary: Summary::default(), forfeits: 0 })
    }

    fn add(&mut self, game: &Game, forfeit: Option<&Forfeit>, console: &mut Console) -> ControlFlow<()> {
        if let Some(file) = &mut self.file
            && let Err(error) = file.append([game])
        {
            console.fail(escaped(&file.path().to_string_lossy()), error);
            return ControlFlow::Break(());
        }
        let outcome = game.replay(Rules::Strict).expect("only legal moves are played");
        self.summary.add(&outcome);
        self.forfeits += u64::from(forfeit.is_some());
        if let Some(form) = &self.form {
            form.print(console, |record| {
                record.good_game(None::<&str>, self.summary.games(), &outcome);
                if let Some(Forfeit { kind, message }) = forfeit {
                    record.object("error", |record| {
                        record.field("kind", kind).field("move", outcome.moves + 1).field("message", message);
                    });
                }
                record.field("seed", self.seed);
            });
        }
        console.flush();
        if let Some(bar) =
            console.bar(|| (Some(self.games), "{wide_bar} {human_pos} of {human_len} games, {eta} left"))
        {
            bar.set_position(self.summary.games());
        }
        ControlFlow::Continue(())
    }

    fn finish(self, console: &mut Console) {
        if self.form.is_none() {
            stats::print_table(self.summary, self.forfeits, console);
        }
        if let Some(words) = signals::LAST_WORDS.get() {
            console.remark(format_args!("{words}"));
        }
    }
}
