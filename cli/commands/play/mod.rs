//! `play`: the player's own games.

use std::{ops::ControlFlow, path::PathBuf};

use serde::Serialize;
use tilt2048_engine::{Game, RecordFile, Rules, Summary};

use super::{
    playing::{self, Weights},
    stats,
};
use crate::output::{
    console::Console,
    page::escaped,
    records::{BoardFields, FormFlags},
};

const COLUMNS: &str = "game rows cols board moves score max_tile over";

#[derive(clap::Args)]
#[command(after_help = "Example:\n  $ tilt2048 play --games 10 --record games.txt")]
pub(crate) struct Args {
    /// Play N games, each to its end
    #[arg(long, value_name = "N", default_value_t = 100)]
    games: u64,
    /// The same seed gives the same games
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Look N of the player's own moves ahead, from 1 to 6
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = playing::ply)]
    ply: usize,
    #[command(flatten)]
    weights: Weights,
    /// Append the games to FILE as scripts, in gzip if its name ends in .gz
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    form: FormFlags,
}

#[derive(Serialize)]
struct Record<'a> {
    game: u64,
    #[serde(flatten)]
    board: BoardFields<'a>,
    moves: u64,
    score: u64,
    max_tile: u64,
    over: bool,
}

pub(crate) fn run(args: &Args, console: &mut Console) {
    let Some(player) = args.weights.player(args.ply, console) else { return };
    let name = args.record.as_deref().map(|path| path.to_string_lossy()).unwrap_or_default();
    let mut file = match args.record.as_ref().map(|path| RecordFile::open(path, 4, 4)).transpose() {
        Ok(file) => file,
        Err(error) => return console.fail(escaped(&name), error),
    };
    let form = args.form.start(COLUMNS.split_whitespace(), console);
    let mut summary = Summary::default();
    player.play(args.games, args.seed, |game: Game| {
        if let Some(Err(error)) = file.as_mut().map(|file| file.append([&game])) {
            console.fail(escaped(&name), error);
            return ControlFlow::Break(());
        }
        let outcome = game.replay(Rules::Strict).expect("the player makes only legal moves");
        summary.add(&outcome);
        if let Some(form) = &form {
            let record = Record {
                game: summary.games(),
                board: (&outcome.board).into(),
                moves: outcome.moves,
                score: outcome.score,
                max_tile: outcome.board.max_tile(),
                over: outcome.is_over(),
            };
            form.print(console, &record);
            console.flush();
        }
        if let Some(bar) =
            console.bar(|| (Some(args.games), "{wide_bar} {human_pos} of {human_len} games, {eta} left"))
        {
            bar.set_position(summary.games());
        }
        ControlFlow::Continue(())
    });
    if form.is_none() {
        stats::print_table(summary, console);
    }
}
