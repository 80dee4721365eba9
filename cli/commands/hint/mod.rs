//! `hint`: the best move on a board.

use std::{
    cell::LazyCell,
    io::{self, BufRead, BufReader, Read},
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use tilt2048_board::text::{Fault, Reader};
use tilt2048_engine::{Direction, Game, Grid, Place, Shape};
use tilt2048_player::Player;
use tilt2048_review::analysis::{Analyser, Measure};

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
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = playing::ply)]
    ply: usize,
    #[command(flatten)]
    weights: Weights,
    /// Print records as JSON lines
    #[arg(long)]
    json: bool,
}

/// The player answers for 4x4, and the exact analysis for any other size.
struct Advisers {
    player: LazyCell<Player, Box<dyn FnOnce() -> Player>>,
    analyser: Analyser,
}

/// The values of the four directions on one board.
struct Hint {
    board: Grid,
    values: [Option<f64>; 4],
    /// The values as they are printed.
    figures: [String; 4],
    best: Option<Direction>,
    /// `None` for the player's estimate.
    measure: Option<Measure>,
    is_downgraded: bool,
}

pub(crate) fn run(args: &Args, console: &mut Console) {
    let Some(player) = args.weights.lazy_player(args.ply, console) else { return };
    let player: LazyCell<_, Box<dyn FnOnce() -> _>> = LazyCell::new(Box::new(player));
    if !args.board.is_empty() {
        return answer(
            Reader::whole(&args.board.join(" ")),
            &Advisers { player, analyser: Analyser::new() },
            args,
            console,
        );
    }
    let advisers = Advisers { player, analyser: Analyser::new().remembering() };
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
    match typed.map(|board| Hint::of(board, advisers, console)) {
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
    fn of(
        board: Grid,
        Advisers { player, analyser }: &Advisers,
        console: &mut Console,
    ) -> Result<Self, String> {
        if board.shape() == Shape::CLASSIC
            && let Ok(found) = player.values(&board)
        {
            let values = Direction::ALL.map(|direction| found.get(direction).map(f64::from));
            let figures = values
                .map(|value| value.map_or(words::NO_MOVE.into(), |points| words::with_commas(points, 0)));
            let is_downgraded = player.downgrades(&board);
            return Ok(Self { board, values, figures, best: found.best(), measure: None, is_downgraded });
        }
        let game = Game::new(board, []).expect("no step is off the board");
        let analysis = analyser.analyse_watched(&[game], searches::watch("", console)).remove(0);
        let analysis = analysis.map_err(|error| error.to_string())?;
        let position = analysis.positions().next().expect("a game has its start");
        let values = Direction::ALL.map(|direction| position.value(direction));
        let figures = words::figures(&position, analysis.measure());
        Ok(Self {
            board,
            values,
            figures,
            best: position.best(),
            measure: Some(analysis.measure()),
            is_downgraded: false,
        })
    }

    fn describe(&self, record: &mut Record<'_>) {
        record.board(&self.board).field("measure", self.measure.map_or("estimate", Measure::name));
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
