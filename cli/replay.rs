use std::num::NonZeroUsize;

use once_cell::sync::Lazy;
use serde::Serialize;
use tilt2048_engine::{Event, Grid, Outcome, Report, Step};

use crate::{
    console::{Console, escaped},
    inputs::{self, Inputs},
    json,
};

const EXAMPLE: &str = "\
A script is 16 tiles, then steps: a direction (w a s d), a cell (1 to 16) and a spawn (2 or 4).

Example:
  $ echo '0 0 0 0 0 0 4 4 2 4 8 16 4 8 16 32 d 5 2 s 4 4 a 8 4 w 9 2' | tilt2048 replay
  4 16 32 4 16 0 0 32 4 2 0 0 0 0 0 0";

#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Print a JSON line for each game, good or bad
    #[arg(long, conflicts_with = "grid")]
    json: bool,
    /// Draw each board
    #[arg(long)]
    grid: bool,
    /// Show each game after every step
    #[arg(long)]
    trace: bool,
    /// Show each game after N steps; 0 is the start
    #[arg(long, value_name = "N")]
    at: Option<u64>,
}

#[derive(Serialize)]
struct Traced {
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<String>,
}

pub(crate) fn run(args: &Args, threads: Option<NonZeroUsize>, console: &mut Console) {
    let replayer = args.inputs.replayer(threads).traced(args.trace).stop_after(args.at.unwrap_or(u64::MAX));
    args.inputs.run(&replayer, console, |report, console| match &report.event {
        Event::Stepped { step, outcome, .. } => args.show(report, outcome, Some(*step), console),
        Event::Finished(outcome) => {
            if !args.trace || outcome.moves == 0 {
                args.show(report, outcome, None, console);
            }
            if let Some(at) = args.at.filter(|&at| outcome.moves < at) {
                let message = format_args!(
                    "game {} ends after {} of the {at} steps asked for",
                    report.game, outcome.moves
                );
                console.warn(escaped(report.file), message);
            }
        }
        Event::Failed(error) => {
            if args.json {
                json::print_error(console, report, error);
            }
            inputs::reject(report, error, console);
        }
        _ => {}
    });
}

impl Args {
    #[inline]
    fn show(&self, report: &Report<'_>, outcome: &Outcome, step: Option<Step>, console: &mut Console) {
        if self.json {
            json::print_outcome(console, report, outcome, Traced { step: step.map(|step| step.to_string()) });
        } else if self.grid {
            let Outcome { board, moves, score, .. } = outcome;
            let step = step.map_or_else(String::new, |step| format!(" ({step})"));
            writeln!(
                console,
                "{} game {}, move {moves}{step}, score {score}\n{board:#}\n",
                escaped(report.file),
                report.game
            );
        } else {
            push_line(console.out(), &outcome.board);
        }
    }
}

/// Each tile's digits and a space, then padding, and their length; by exponent, with 0 for the empty cell.
static TILE_TEXTS: Lazy<[([u8; 24], usize); 64]> = Lazy::new(|| {
    std::array::from_fn(|exponent| {
        let (text, mut padded) = (format!("{} ", (1_u64 << exponent) & !1), [0; _]);
        padded[..text.len()].copy_from_slice(text.as_bytes());
        (padded, text.len())
    })
});

/// The same as displaying the board, which would take longer than playing a short game.
fn push_line(out: &mut Vec<u8>, board: &Grid) {
    let texts = &*TILE_TEXTS;
    for value in board.values() {
        let (padded, length) = &texts[value.trailing_zeros() as usize % 64];
        let end = out.len() + length;
        out.extend_from_slice(padded);
        out.truncate(end);
    }
    out.pop();
    out.push(b'\n');
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pushed_line_is_the_displayed_board() {
        let values: Vec<u64> = (0..64).map(|cell| (1 << (cell % 49)) & !1).collect();
        for (rows, cols) in [(8, 8), (4, 4), (2, 3), (1, 1)] {
            let board = Grid::from_values(rows, cols, &values[..rows * cols]).unwrap();
            let mut out = b"before ".to_vec();
            push_line(&mut out, &board);
            assert_eq!(String::from_utf8(out).unwrap(), format!("before {board}\n"));
        }
    }
}
