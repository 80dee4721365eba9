//! `hint`: the best move on a board.

pub(super) mod advice;

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use tilt2048_board::text::{Fault, Reader};
use tilt2048_engine::{Direction, Grid, Place};
use tilt2048_review::analysis::Analyser;

use self::advice::{Advisers, DEFAULT_PLY, Hint};
use super::{
    analyse::words,
    inputs::{self, STDIN},
    playing::{self, Weights},
    searches,
};
use crate::output::{
    console::Console,
    numbers::Counted,
    page::GOOD,
    record::{Form, Record},
};

/// No board takes nearly so much.
const MAX_LINE_BYTES: u64 = 64 << 10;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  $ tilt2048 hint '0 0 0 0/2 0 0 0/8 4 2 0/1024 512 256 128'")]
pub(crate) struct Args {
    /// The tiles, row by row, with 0 or . for an empty cell, or their exponents as 16 hex digits [default: answer each board on stdin with a direction]
    #[arg(value_name = "BOARD")]
    board: Vec<String>,
    /// Look N of the player's own moves ahead, from 1 to 6
    #[arg(long, value_name = "N", default_value_t = DEFAULT_PLY, value_parser = playing::ply)]
    ply: usize,
    #[command(flatten)]
    weights: Weights,
    /// Print records as JSON lines
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args, console: &mut Console) {
    let Some(player) = args.weights.lazy_player(args.ply, console) else { return };
    if !args.board.is_empty() {
        return answer(
            Reader::whole(&args.board.join(" ")),
            &Advisers::new(player, Analyser::new()),
            args,
            console,
        );
    }
    let advisers = Advisers::new(player, Analyser::new().remembering());
    let mut input = BufReader::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(io::stdin()));
    let mut reader = Reader::default();
    let mut line = Vec::new();
    for number in 1.. {
        line.clear();
        match input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line) {
            Ok(0) => break,
            Ok(length) if length as u64 == MAX_LINE_BYTES => {
                return console
                    .reject(format_args!("{STDIN}:{number}:1"), "found a line of 64 KiB, expected a board");
            }
            Ok(_) => {}
            Err(error) => return console.fail(STDIN, error),
        }
        for text in String::from_utf8_lossy(&line).trim_end_matches(['\n', '\r']).split('\r') {
            reader.line(text, number).for_each(|typed| answer(typed, &advisers, args, console));
        }
    }
    reader.finish().into_iter().for_each(|typed| answer(typed, &advisers, args, console));
}

fn answer(typed: Result<Grid, Fault>, advisers: &Advisers, args: &Args, console: &mut Console) {
    let source = if args.board.is_empty() { STDIN } else { "BOARD" };
    match typed.map(|board| advisers.hint(board, searches::watch("", console))) {
        Ok(Ok(hint)) if args.json => Form::JSON.print(console, |record| hint.describe(record)),
        Ok(Ok(hint)) => {
            writeln!(console, "{}", hint.best.map_or("over", Direction::name));
            if !args.board.is_empty() {
                hint.draw(args.ply, console);
            }
        }
        Ok(Err(message)) => console.reject(source, message),
        Err(Fault { error, place: (line, column) }) => {
            let message = error.to_string();
            if args.json {
                Form::JSON.print(console, |record| {
                    record.object("error", |record| {
                        record
                            .field("column", column)
                            .field("kind", "syntax")
                            .field("line", line)
                            .field("message", &message);
                    });
                });
            }
            console.reject(inputs::source(source, Some(Place { line, column })), message);
        }
    }
    console.flush();
}

impl Hint {
    fn describe(&self, record: &mut Record<'_>) {
        record.board(&self.board).field("measure", self.measure_name());
        record.field("best", self.best.map(Direction::name)).values(|way| self.values[way as usize]);
        record.field("downgraded", self.is_downgraded);
    }

    fn draw(&self, ply: usize, console: &mut Console) {
        writeln!(console, "{:#}", self.board);
        match self.measure {
            Some(measure) => writeln!(console, "by {}:", words::title(measure)),
            None => writeln!(console, "points to come, as estimated {} ahead:", Counted(ply as u64, "move")),
        }
        for (direction, figure) in Direction::ALL.into_iter().zip(&self.figures) {
            write!(console, "  {direction:<5} {figure:>10}");
            if self.best == Some(direction) {
                console.text("  ").styled(GOOD, "best");
            }
            console.text("\n");
        }
        if self.is_downgraded {
            writeln!(console, "{}", words::DOWNGRADED);
        }
    }
}
