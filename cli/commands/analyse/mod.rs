mod records;
pub(crate) mod words;

use std::{mem, num::NonZeroUsize};

use tilt2048_engine::{
    Error, Event, Game, Grid, Passage, Place, Report, Rules,
    unstable::{game_of, unsupported},
};
use tilt2048_enumerate::{Analysis, AnalysisError, Measure};

use super::{
    inputs::{self, Inputs},
    searches::{self, Measuring},
};
use crate::output::{
    console::Console,
    page::{Page, Status},
    records::{Form, FormFlags},
};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  $ tilt2048 analyse game.vrs\n  $ tilt2048 analyse --board '2 4 0/0 0 0/0 0 2'"
)]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Give the value of each direction on this board: its tiles, with / between the rows
    #[arg(long, value_name = "ROWS", value_parser = board, conflicts_with_all = ["paths", "game", "format"])]
    board: Option<Grid>,
    /// Give the values on every board, in place of each game's mistakes
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    measuring: Measuring,
    #[command(flatten)]
    form: FormFlags,
}

/// Rows become those of a drawn board, which a grid can be read from. So can 16 tiles.
fn board(text: &str) -> Result<Grid, Error> {
    let drawn = |row: &str| format!("|{}|\n", row.split_whitespace().collect::<Vec<_>>().join("|"));
    let text = text.replace(',', " ");
    if text.contains('/') {
        text.split('/').filter(|row| !row.trim().is_empty()).map(drawn).collect::<String>().parse()
    } else {
        text.parse()
    }
}

/// Which game a record is about.
struct Subject {
    file: String,
    game: u64,
}

/// What a replay says, as far as an analysis needs it.
enum Entry {
    Start(Grid, Place),
    Passage(Passage),
    End(Subject, Option<Error>),
}

/// The games that have been read and not yet printed.
struct Queue<'a> {
    args: &'a Args,
    form: Option<Form>,
    start: Option<(Grid, Place)>,
    passages: Vec<Passage>,
    /// Where each good game starts, or why it is bad.
    subjects: Vec<(Subject, Result<Place, Error>)>,
    /// The good ones.
    games: Vec<Game>,
    /// All small games share one pass, so from the first of them on the games wait for the last.
    waits: bool,
    measured_survival: bool,
}

pub(crate) fn run(args: &Args, threads: Option<NonZeroUsize>, console: &mut Console) {
    let form = args.form.start(records::columns(args.trace || args.board.is_some()), console);
    let (passages, subjects, games) = Default::default();
    let mut queue =
        Queue { args, form, start: None, passages, subjects, games, waits: false, measured_survival: false };
    if let Some(board) = args.board {
        queue.print_board(board, console);
    } else {
        let replayer = args.inputs.replayer(threads).rules(Rules::Strict).passages(true);
        args.inputs.run(&replayer, console, digest, |entries, console| {
            entries.into_iter().for_each(|entry| queue.add(entry));
            if !queue.waits {
                queue.print(console);
            }
        });
        queue.print(console);
    }
    if queue.measured_survival && queue.form.is_none() {
        console
            .remark(format_args!("survival finds the moves that risked the game, and is silent on strategy"));
    }
}

fn digest(report: &Report<'_>, entries: &mut Vec<Entry>, _: &mut Page) {
    let subject = || Subject { file: report.file.into(), game: report.game };
    entries.push(match &report.event {
        Event::Started { board, place, .. } => Entry::Start(*board, *place),
        Event::Passage(passage) => Entry::Passage(passage.clone()),
        Event::Finished(_) => Entry::End(subject(), None),
        Event::Failed(error) => Entry::End(subject(), Some(error.clone())),
        _ => return,
    });
}

impl Queue<'_> {
    fn add(&mut self, entry: Entry) {
        match entry {
            Entry::Start(board, place) => (self.start, self.passages) = (Some((board, place)), Vec::new()),
            Entry::Passage(passage) => self.passages.push(passage),
            Entry::End(subject, Some(error)) => self.subjects.push((subject, Err(error))),
            Entry::End(subject, None) => {
                let (start, place) = self.start.expect("a good game has started");
                let measure = self.args.measuring.analyser().measure(start.rows(), start.cols());
                self.waits |= matches!(measure, Ok(Measure::Score | Measure::Tile { .. }));
                self.games.push(game_of(start, &self.passages));
                self.subjects.push((subject, Ok(place)));
            }
        }
    }

    fn analyse(&mut self, console: &mut Console) -> Vec<Result<Analysis, AnalysisError>> {
        let results = self
            .args
            .measuring
            .analyser()
            .analyse_watched(&mem::take(&mut self.games), searches::watch(console));
        self.measured_survival |=
            results.iter().flatten().any(|analysis| analysis.measure().depth().is_some());
        results
    }

    fn print_board(&mut self, board: Grid, console: &mut Console) {
        self.games.push(game_of(board, []));
        match (self.analyse(console).remove(0), &self.form) {
            (Ok(analysis), Some(form)) => records::print_trace(form, None, &analysis, console),
            (Ok(analysis), None) => words::print_board(&analysis, console),
            (Err(error), _) => console.fail("--board", self.args.measuring.memory.explain(&error)),
        }
    }

    fn print(&mut self, console: &mut Console) {
        let mut results = self.analyse(console).into_iter();
        for (subject, start) in mem::take(&mut self.subjects) {
            let result = start.and_then(|place| {
                results.next().expect("a result for each good game").map_err(|error| {
                    if matches!(error, AnalysisError::OutOfMemory { .. }) {
                        console.status = Status::Failure;
                    }
                    unsupported(self.args.measuring.memory.explain(&error), place)
                })
            });
            match (result, &self.form, self.args.trace) {
                (Ok(analysis), Some(form), true) => {
                    records::print_trace(form, Some(&subject), &analysis, console)
                }
                (Ok(analysis), Some(form), false) => records::print_game(form, &subject, &analysis, console),
                (Ok(analysis), None, is_traced) => words::print_game(&subject, &analysis, is_traced, console),
                (Err(error), form, _) => {
                    form.iter()
                        .for_each(|form| form.print_error(console, &subject.file, subject.game, &error));
                    console.reject(
                        inputs::source(&subject.file, error.place()),
                        inputs::describe(subject.game, &error),
                    );
                }
            }
            console.flush_if_long();
        }
        console.flush();
    }
}
