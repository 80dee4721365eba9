//! `play`: whole games on seeded spawns, by the player or by someone else's bot.

mod bot;

use std::{ffi::OsString, io, ops::ControlFlow, path::PathBuf, time::Duration};

use tilt2048_engine::{Dealer, Game, Grid, LiveGame, RecordFile, Rules, Shape};
use tilt2048_enumerate::{
    States,
    exact::{AnalysisError, PerfectPlayer, Watch},
};
use tilt2048_review::stats::Summary;

use self::bot::{Bot, Forfeit};
use super::{
    playing::{self, Weights},
    searches, stats,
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

const DEFAULT_PLY: usize = 2;

/// The run stops when a bot has lost so many games in a row without one legal move.
const MAX_FALSE_STARTS: u32 = 3;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  $ tilt2048 play --games 10 --record games.txt
  $ tilt2048 play --size 3x3
  $ tilt2048 play --from '0 0 0 0/2 0 0 0/8 4 2 0/1024 512 256 128'
  $ tilt2048 play --seed 7 -- python3 bot.py")]
pub(crate) struct Args {
    /// A bot and its arguments. For each move it gets a line of the tiles and the legal directions, and prints one
    #[arg(last = true, conflicts_with_all = ["ply", "weights"])]
    command: Vec<OsString>,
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
    if let Some(fault) = args.fault() {
        console.fail("tilt2048", fault);
    } else if let Some(program) = args.command.first() {
        let name = program.to_string_lossy();
        if let Err(error) = referee(args, &escaped(&name), console) {
            console.fail(escaped(&name), format_args!("cannot run it: {error}"));
        }
    } else if args.shape() != Shape::CLASSIC {
        if let Err(error) = play_perfectly(args, console) {
            console.fail("tilt2048", error);
        }
    } else if let Some(player) = args.weights.player(args.ply.unwrap_or(DEFAULT_PLY), console)
        && let Some(mut results) = Results::start(args, console)
    {
        let played = player.play_from(args.from.as_ref(), args.games, results.seed, |start, steps| {
            results.add(&Game::new(start, steps).expect("every cell is on the board"), None, console)
        });
        played.expect("the board is 4x4");
        results.finish(console);
    }
}

impl Args {
    fn shape(&self) -> Shape {
        self.from.map(|board| board.shape()).or(self.size).unwrap_or(Shape::CLASSIC)
    }

    /// Why no game can be played with these options.
    fn fault(&self) -> Option<String> {
        let shape = self.shape();
        let has_network = self.ply.is_some() || self.weights.file.is_some();
        Some(match (self.size, self.from) {
            (Some(size), _) if size != shape => {
                format!("--size is {size}, but the board of --from is {shape}")
            }
            (_, Some(board)) if board.legal_directions().next().is_none() => {
                "no slide changes the board of --from, so there is nothing to play".into()
            }
            (_, Some(board))
                if self.record.is_some()
                    && let Err(error) = RecordFile::check_start(&board) =>
            {
                format!("--record cannot hold games from this board: {}", error.message())
            }
            _ if shape.rows().min(shape.cols()) < 2 => {
                format!("the board is {shape}, expected sides of at least 2")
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

    /// The seed's game with this index, before its first move.
    fn game(&self, seed: u64, index: u64) -> LiveGame {
        let dealer = Dealer::new(seed, index);
        let opening = || dealer.grid_opening(self.shape()).expect("the board has room for an opening");
        LiveGame::dealt(self.from.unwrap_or_else(opening), dealer)
    }
}

fn play_perfectly(args: &Args, console: &mut Console) -> Result<(), AnalysisError> {
    let mut player = PerfectPlayer::new(args.shape(), States::DEFAULT_MAX_MEMORY)?;
    args.from.map(|board| player.check(&board)).transpose()?;
    let Some(mut results) = Results::start(args, console) else { return Ok(()) };
    for index in 0..args.games {
        let mut game = args.game(results.seed, index);
        player.values(&game.board(), &Watch::new(&searches::watch("", console)))?;
        game.play_out(&mut player);
        if results.add(game.record(), None, console).is_break() {
            break;
        }
    }
    results.finish(console);
    Ok(())
}

/// Has a bot play the games, one after another.
fn referee(args: &Args, name: &str, console: &mut Console) -> io::Result<()> {
    let mut bot = Bot::start(&args.command, args.timeout)?;
    let Some(mut results) = Results::start(args, console) else { return Ok(()) };
    let mut false_starts = 0;
    let mut play_all = || {
        for index in 0..args.games {
            let mut game = args.game(results.seed, index);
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
            RecordFile::open(path, args.shape())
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
