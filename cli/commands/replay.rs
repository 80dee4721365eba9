use std::num::NonZeroUsize;

use tilt2048_engine::{Event, Move, Outcome, Report, write_board};

use super::inputs::{self, Inputs};
use crate::output::{
    console::Console,
    games::{BAD_COLUMNS, GOOD_COLUMNS},
    page::{Page, escaped},
    record::{Form, FormFlags},
    value::{Value, Written},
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

pub(crate) fn run(args: &Args, threads: Option<NonZeroUsize>, console: &mut Console) {
    let replayer = args.inputs.replayer(threads).passages(args.trace).stop_after(args.at.unwrap_or(u64::MAX));
    let form = args.form.start(&[GOOD_COLUMNS, if args.trace { "step" } else { "" }, BAD_COLUMNS], console);
    let form = form.as_ref();
    args.inputs.print(&replayer, console, |report, page| match &report.event {
        Event::Passage(passage) if form.is_none() && !args.grid => {
            passage.write_boards(&mut page.out);
        }
        Event::Passage(passage) => {
            let file = Written::new(&*report.file, form.is_some_and(Form::has_columns));
            for played in passage.moves() {
                args.show(form, &file, report, &played.outcome, Some(&played), page);
            }
        }
        Event::Finished(outcome) => {
            if !args.trace || outcome.moves == 0 {
                args.show(form, &*report.file, report, outcome, None, page);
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
                form.print(page, |record| _ = record.bad_game(&report.file, report.game, error));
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
        file: impl Value,
        report: &Report,
        outcome: &Outcome,
        played: Option<&Move>,
        page: &mut Page,
    ) {
        let Outcome { ref board, moves, score, .. } = *outcome;
        if let Some(form) = form {
            form.print(
                page,
                #[inline(always)]
                |record| {
                    record.good_game(Some(file), report.game, outcome).optional("step", played.map(Played));
                },
            );
        } else if self.grid {
            page.text(&escaped(&report.file))
                .text(" game ")
                .number(report.game)
                .text(", move ")
                .number(moves);
            if let Some(played) = played {
                Played(played).write(true, &mut page.text(" (").out);
                page.text(")");
            }
            board.draw(0, &mut page.text(", score ").number(score).text("\n").out);
            page.text("\n");
        } else {
            write_board::<b' '>(board, &mut page.out);
        }
    }
}

/// A move as a script has it. A last slide has only its direction.
struct Played<'a>(&'a Move);

impl Value for Played<'_> {
    #[inline(always)]
    fn write(&self, is_cell: bool, out: &mut Vec<u8>) {
        match self.0.step {
            Some(step) => step.write(is_cell, out),
            None => self.0.direction.letter().to_string().write(is_cell, out),
        }
    }
}
