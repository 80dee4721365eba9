use std::num::NonZeroUsize;

use serde::Serialize;
use tilt2048_engine::{Event, Move, Outcome, Report};

use super::inputs::{self, Inputs};
use crate::output::{
    console::Console,
    page::{Page, escaped},
    records::{BAD_COLUMNS, Form, FormFlags, GOOD_COLUMNS},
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
    #[command(flatten)]
    form: FormFlags,
    /// Draw each board
    #[arg(long, conflicts_with = "form")]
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
    let replayer = args.inputs.replayer(threads).passages(args.trace).stop_after(args.at.unwrap_or(u64::MAX));
    let form =
        args.form.start_groups(&[GOOD_COLUMNS, if args.trace { "step" } else { "" }, BAD_COLUMNS], console);
    let form = form.as_ref();
    args.inputs.print(&replayer, console, |report, page| match &report.event {
        Event::Passage(passage) if form.is_none() && !args.grid => {
            passage.write_boards(&mut page.out);
        }
        Event::Passage(passage) => {
            passage.moves().for_each(|played| args.show(form, report, &played.outcome, Some(&played), page));
        }
        Event::Finished(outcome) => {
            if !args.trace || outcome.moves == 0 {
                args.show(form, report, outcome, None, page);
            }
            if let Some(at) = args.at.filter(|&at| outcome.moves < at) {
                let message = format_args!(
                    "game {} ends after {} of the {at} steps asked for",
                    report.game, outcome.moves
                );
                page.warn(escaped(&report.file), message);
            }
        }
        Event::Failed(error) => {
            if let Some(form) = form {
                form.print_error(page, &report.file, report.game, error);
            }
            inputs::reject(report, error, page);
        }
        _ => {}
    });
}

impl Args {
    #[inline(always)]
    fn show(
        &self,
        form: Option<&Form>,
        report: &Report,
        outcome: &Outcome,
        played: Option<&Move>,
        page: &mut Page,
    ) {
        let step = played.map(|played| {
            played.step.map_or_else(|| played.direction.letter().into(), |step| step.to_string())
        });
        if let Some(form) = form {
            form.print_outcome(page, report, outcome, Traced { step });
        } else if self.grid {
            let Outcome { board, moves, score, .. } = outcome;
            let step = step.map_or_else(String::new, |step| format!(" ({step})"));
            writeln!(
                page,
                "{} game {}, move {moves}{step}, score {score}\n{board:#}\n",
                escaped(&report.file),
                report.game
            );
        } else {
            tilt2048_engine::write_board(&outcome.board, &mut page.out);
        }
    }
}
