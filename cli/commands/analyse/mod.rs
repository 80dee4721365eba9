mod records;
pub(crate) mod words;

use std::{mem, num::NonZeroUsize};

use tilt2048_engine::{Error, Game, Grid, Place, Rules};
use tilt2048_review::analysis::{Analyser, Analysis, AnalysisError, Measure};

use super::{
    inputs::Inputs,
    searches::{self, Measuring},
    whole_games::{self, Origin, WholeGame},
};
use crate::output::{
    console::Console,
    page::{Status, escaped},
    record::{Form, FormFlags},
};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  $ tilt2048 analyse game.vrs\n  $ tilt2048 analyse --board '2 4 0/0 0 0/0 0 2'"
)]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Give the value of each direction on this board: its tiles, with / between the rows
    #[arg(long, value_name = "ROWS", conflicts_with_all = ["paths", "game", "format"])]
    board: Option<Grid>,
    /// Give the values on every board, in place of each game's mistakes
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    measuring: Measuring,
    #[command(flatten)]
    form: FormFlags,
}

/// The games that have been read and not yet printed.
struct Queue<'a> {
    args: &'a Args,
    analyser: Analyser,
    form: Option<Form>,
    /// Where each good game starts, or why it is bad.
    subjects: Vec<(Origin, Result<Place, Error>)>,
    /// The good games among them.
    games: Vec<Game>,
    /// Whether the queue is held until the input ends. All games on small boards are analysed in one pass, so the first
    /// of them starts the wait.
    waits: bool,
    measured_survival: bool,
}

pub(crate) fn run(args: &Args, threads: Option<NonZeroUsize>, console: &mut Console) {
    let Some(analyser) = args.measuring.analyser(console) else { return };
    let is_traced = args.trace || args.board.is_some();
    let mut queue = Queue {
        args,
        analyser: analyser.rollouts(!is_traced),
        form: args
            .form
            .start(if is_traced { &records::TRACE_COLUMNS } else { &records::GAME_COLUMNS }, console),
        subjects: Vec::new(),
        games: Vec::new(),
        waits: false,
        measured_survival: false,
    };
    if let Some(board) = args.board {
        queue.print_board(board, console);
    } else {
        let replayer = args.inputs.replayer(threads).rules(Rules::Strict);
        whole_games::read(&args.inputs, replayer, console, |games, console| queue.add(games, console));
        queue.print(console);
    }
    if queue.measured_survival && queue.form.is_none() {
        console
            .remark(format_args!("survival finds the moves that risked the game, and is silent on strategy"));
    }
}

impl Queue<'_> {
    fn add(&mut self, games: Vec<WholeGame>, console: &mut Console) {
        for WholeGame { origin, game, error } in games {
            let start =
                error.map_or_else(|| Ok(self.add_good_game(game.expect("a good game has started"))), Err);
            self.subjects.push((origin, start));
            // Rollouts take long enough for each game to be worth printing at once.
            let has_rollouts = self
                .games
                .last()
                .is_some_and(|game| self.measure(game).is_some_and(|measure| !measure.is_exact()));
            if has_rollouts && !self.waits {
                self.print(console);
            }
        }
        if !self.waits {
            self.print(console);
        }
    }

    fn measure(&self, game: &Game) -> Option<Measure> {
        self.analyser.measure(game.start().shape()).ok()
    }

    fn add_good_game(&mut self, (game, place): (Game, Place)) -> Place {
        self.waits |= matches!(self.measure(&game), Some(Measure::Score | Measure::Tile { .. }));
        self.games.push(game);
        place
    }

    fn analyse(&mut self, console: &mut Console) -> Vec<Result<Analysis, AnalysisError>> {
        let label = match &self.subjects[..] {
            [(subject, _)] => format!("{} game {}: ", escaped(&subject.file), subject.number),
            _ => String::new(),
        };
        let results =
            self.analyser.analyse_watched(&mem::take(&mut self.games), searches::watch(&label, console));
        self.measured_survival |=
            results.iter().flatten().any(|analysis| analysis.measure().depth().is_some());
        results
    }

    fn print_board(&mut self, board: Grid, console: &mut Console) {
        self.games.push(Game::new(board, []).expect("no step is off the board"));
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
                    Error::unsupported(self.args.measuring.memory.explain(&error)).at(place)
                })
            });
            match (result, &self.form, self.args.trace) {
                (Ok(analysis), Some(form), true) => {
                    records::print_trace(form, Some(&subject), &analysis, console)
                }
                (Ok(analysis), Some(form), false) => records::print_game(form, &subject, &analysis, console),
                (Ok(analysis), None, is_traced) => words::print_game(&subject, &analysis, is_traced, console),
                (Err(error), form, _) => {
                    if let Some(form) = form {
                        form.print(console, |record| {
                            _ = record.bad_game(&subject.file, subject.number, &error)
                        });
                    }
                    subject.reject(&error, "", console);
                }
            }
            console.flush_if_long();
        }
        console.flush();
    }
}
