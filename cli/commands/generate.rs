use clap::ArgGroup;
use rayon::prelude::*;
use tilt2048_engine::{Format, Game, Generator};

use crate::output::console::Console;

/// The games that are played in parallel before any is printed.
const ROUND_GAMES: u64 = 128;

#[derive(clap::Args)]
#[command(group = ArgGroup::new("kind").required(true))]
#[command(after_help = "Example:\n  $ tilt2048 generate --seed 1 --games 1000 > games.txt")]
pub(crate) struct Args {
    /// The same seed gives the same games
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Write N finished games from a simple player, with fair spawns
    #[arg(long, value_name = "N", group = "kind")]
    games: Option<u64>,
    /// Write one game that makes TILE (4 to 131072), with spawns chosen to help
    #[arg(long, value_name = "TILE", group = "kind")]
    reach: Option<u64>,
}

pub(crate) fn run(args: &Args, console: &mut Console) {
    let generator = Generator::new(args.seed);
    match args.reach.map(|tile| generator.reach(tile)) {
        Some(Ok(game)) => write!(console, "{}", script(&game)),
        Some(Err(error)) => console.fail("--reach", error),
        None => play(generator, args.games.unwrap_or(0), console),
    }
}

fn play(generator: Generator, games: u64, console: &mut Console) {
    for first in (0..games).step_by(ROUND_GAMES as usize) {
        let round = first..first + ROUND_GAMES.min(games - first);
        let scripts: Vec<String> =
            round.clone().into_par_iter().map(|index| script(&generator.game(index))).collect();
        scripts.iter().for_each(|script| write!(console, "{script}"));
        console.flush();
        if let Some(bar) =
            console.bar(|| (Some(games), "{wide_bar} {human_pos} of {human_len} games, {eta} left"))
        {
            bar.set_position(round.end);
        }
    }
}

/// The text of a game that the libraries made.
pub(crate) fn script(game: &Game) -> String {
    game.to_text(Format::Script).expect("a script holds any 4x4 game of whole steps")
}
