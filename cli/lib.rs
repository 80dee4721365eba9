//! The `tilt2048` command as one function, [`run`]. The libraries behind it start at [`tilt2048_engine`].
#![cfg_attr(doctest, doc = include_str!("../README.md"))]

mod child;
mod commands;
mod output;
#[doc(hidden)]
pub mod training;

use std::{ffi::OsString, num::NonZeroUsize, thread};

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::{
    commands::{
        analyse, audit, bench, convert, game, generate, grade, hint, inspect, masks, play, replay, solve,
        states, stats, train, verify, view,
    },
    output::{console::Console, signals},
};

const AFTER_HELP: &str = "\
Example:
  $ echo '0 0 0 0 0 0 4 4 2 4 8 16 4 8 16 32 d 5 2 s 4 4 a 8 4 w 9 2' | tilt2048 replay
  4 16 32 4 16 0 0 32 4 2 0 0 0 0 0 0

Exit status: 0 all is well; 1 a game was malformed or illegal, a claim was false, an audit
found something, or a bot or a graded program failed; 2 wrong usage or an I/O failure.";

/// Replay, verify, compare, audit, analyse, view and play 2048 games
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP)]
struct Args {
    #[command(subcommand)]
    command: Command,
    /// Use at most N threads; only the output of `train` depends on N [default: the number of cores]
    #[arg(long, global = true, value_name = "N", value_parser = threads, display_order = 100)]
    threads: Option<NonZeroUsize>,
}

fn threads(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "expected a whole number of threads, at least 1")
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Print the final board of each game
    Replay(replay::Args),
    /// Check each game under strict rules
    Verify(verify::Args),
    /// Sum up many games, or compare groups of them
    Stats(stats::Args),
    /// Look for rigged spawns, undo, copied games and inhuman pace
    Audit(audit::Args),
    /// Say how good each move was, and where a game went wrong
    #[command(alias = "analyze")]
    Analyse(analyse::Args),
    /// Write a web page that plays one game
    View(view::Args),
    /// Play a game yourself, in the terminal
    Game(game::Args),
    /// Give the best move on a board
    Hint(hint::Args),
    /// Have the built-in player, another network or a bot play whole games, or rank many bots
    Play(play::Args),
    /// Train a network for the player by self-play
    Train(train::Args),
    /// Say how each file is read
    Inspect(inspect::Args),
    /// Write games in another format
    Convert(convert::Args),
    /// Write seeded, legal games
    Generate(generate::Args),
    /// Class the 65,536 patterns of occupied cells
    Masks(masks::Args),
    /// Count the reachable boards of each tile sum
    States(states::Args),
    /// Work out what perfect play gets on a small board
    Solve(solve::Args),
    /// Test other 2048 engines, and show the simplest case that each gets wrong
    Grade(grade::Args),
    /// Time each back end on this machine
    Bench(bench::Args),
    /// Print a script that makes a shell complete commands and options
    #[command(after_help = "Example:\n  $ source <(tilt2048 completions bash)")]
    Completions {
        /// The shell
        shell: Shell,
    },
}

/// The process's arguments, for [`run`]. On Windows, patterns such as `*.vrs` are expanded, as a shell does elsewhere.
pub fn arguments() -> impl Iterator<Item = OsString> {
    cfg_select! {
        windows => { wild::args_os() }
        _ => { std::env::args_os() }
    }
}

/// Runs the command on the process's own streams, and returns its exit status. The first argument is the program's name.
///
/// Call it once, in place of a `main`: it may handle signals, and it ends the process if stdout fails.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let Args { command, threads } = match Args::try_parse_from(arguments) {
        Ok(args) => args,
        Err(error) => {
            // There is nowhere to report that the help or the error cannot be printed.
            let _ = error.print();
            return error.exit_code() as u8;
        }
    };
    // Once glibc has seen so large a block freed, it keeps smaller ones and need not fault their pages in again.
    // Without this, `replay` takes 6% longer on short games, and about 10% longer on games of four steps.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(8 << 20)));
    signals::heed_interrupts();
    let console = &mut Console::new();
    match command {
        Command::Replay(args) => replay::run(&args, threads, console),
        Command::Verify(args) => verify::run(&args, threads, console),
        Command::Stats(args) => stats::run(&args, threads, console),
        Command::Audit(args) => audit::run(&args, threads, console),
        Command::Analyse(args) => on_pool(threads, console, |console| analyse::run(&args, threads, console)),
        Command::View(args) if args.analyse => {
            on_pool(threads, console, |console| view::run(&args, threads, console))
        }
        Command::View(args) => view::run(&args, threads, console),
        Command::Game(args) => game::run(&args, threads, console),
        Command::Hint(args) => on_pool(threads, console, |console| hint::run(&args, console)),
        Command::Play(args) => on_pool(threads, console, |console| play::run(&args, console)),
        Command::Train(args) => on_pool(threads, console, |console| train::run(&args, console)),
        Command::Inspect(args) => inspect::run(&args, threads, console),
        Command::Convert(args) => convert::run(&args, threads, console),
        Command::Generate(args) => on_pool(threads, console, |console| generate::run(&args, console)),
        Command::Masks(args) => on_pool(threads, console, |console| masks::run(&args, console)),
        Command::States(args) => on_pool(threads, console, |console| states::run(&args, console)),
        Command::Solve(args) => on_pool(threads, console, |console| solve::run(&args, console)),
        Command::Grade(args) => on_pool(threads, console, |console| grade::run(&args, threads, console)),
        Command::Bench(args) => on_pool(threads, console, |console| bench::run(&args, console)),
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Args::command(), "tilt2048", &mut console.out)
        }
    }
    console.finish()
}

/// Runs a command on a rayon pool.
fn on_pool(threads: Option<NonZeroUsize>, console: &mut Console, command: impl FnOnce(&mut Console) + Send) {
    match pool(threads) {
        Ok(pool) => pool.install(|| command(console)),
        Err(error) => console.fail("tilt2048", format_args!("cannot set up a pool of one thread: {error}")),
    }
}

/// A pool of the threads that `--threads` allows, or of this thread alone if the system will start no other.
fn pool(threads: Option<NonZeroUsize>) -> Result<ThreadPool, ThreadPoolBuildError> {
    const MAX_THREADS_PER_CORE: usize = 4;
    let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let threads = threads.map_or(cores, NonZeroUsize::get).min(MAX_THREADS_PER_CORE * cores);
    let others = (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).build().ok()).flatten();
    others.map_or_else(|| ThreadPoolBuilder::new().num_threads(1).use_current_thread().build(), Ok)
}
