//! The records of a good game and of a bad one, which several commands share.

use serde::{Serialize, Serializer};
use tilt2048_engine::{Error, Grid, Outcome, Report};

use super::{json, page::Page, sheet::Sheet};

pub(crate) const GOOD_COLUMNS: &str = "file game rows cols board moves score max_tile over";
pub(crate) const BAD_COLUMNS: &str = "error.kind error.move error.message error.line error.column error.rows error.cols error.board error.next_board";

// The flags that ask for records in place of text. Clap would take a doc comment here for the summary of a command.
#[derive(clap::Args)]
#[group(id = "form", multiple = false)]
pub(crate) struct FormFlags {
    /// Print records as JSON lines
    #[arg(long)]
    json: bool,
    /// Print records as CSV, under a header with the JSON's names
    #[arg(long)]
    csv: bool,
}

/// How records are printed.
pub(crate) enum Form {
    Json,
    Csv(Sheet),
}

impl FormFlags {
    /// Prints the header, if there is one. `None` means text.
    pub(crate) fn start(
        &self,
        columns: impl IntoIterator<Item = impl Into<String>>,
        page: &mut Page,
    ) -> Option<Form> {
        if self.csv { Some(Form::Csv(Sheet::start(columns, page))) } else { self.json.then_some(Form::Json) }
    }

    /// Like [`start`](Self::start), for groups of columns whose names have spaces between them.
    pub(crate) fn start_groups(&self, groups: &[&str], page: &mut Page) -> Option<Form> {
        self.start(groups.iter().flat_map(|group| group.split_whitespace()), page)
    }
}

#[derive(Serialize)]
pub(crate) struct BoardFields<'a> {
    rows: usize,
    cols: usize,
    #[serde(serialize_with = "values")]
    board: &'a Grid,
}

impl<'a> From<&'a Grid> for BoardFields<'a> {
    fn from(board: &'a Grid) -> Self {
        Self { rows: board.rows(), cols: board.cols(), board }
    }
}

fn values<S: Serializer>(board: &Grid, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(board.values())
}

#[derive(Serialize)]
struct GoodGame<'a, More> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    game: u64,
    #[serde(flatten)]
    board: BoardFields<'a>,
    moves: u64,
    score: u64,
    max_tile: u64,
    over: bool,
    #[serde(flatten)]
    more: More,
}

#[derive(Serialize)]
struct BadGame<'a> {
    file: &'a str,
    game: u64,
    error: ErrorFields<'a>,
}

#[derive(Serialize)]
struct ErrorFields<'a> {
    kind: &'a str,
    #[serde(rename = "move", skip_serializing_if = "Option::is_none")]
    move_number: Option<u64>,
    message: &'a str,
    line: Option<u64>,
    column: Option<u64>,
    #[serde(flatten)]
    board: Option<BoardFields<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_board: Option<Vec<u64>>,
}

impl Form {
    pub(crate) fn has_columns(&self) -> bool {
        matches!(self, Self::Csv(_))
    }

    pub(crate) fn print(&self, page: &mut Page, record: &impl Serialize) {
        match self {
            Self::Json => json::print(page, record),
            Self::Csv(sheet) => sheet.print(page, record),
        }
    }

    pub(crate) fn print_outcome(
        &self,
        page: &mut Page,
        report: &Report,
        outcome: &Outcome,
        more: impl Serialize,
    ) {
        self.print(page, &good_game(Some(&report.file), report.game, outcome, more));
    }

    pub(crate) fn print_error(&self, page: &mut Page, file: &str, game: u64, error: &Error) {
        self.print(page, &bad_game(file, game, error));
    }
}

/// A good game's record, with the fields of `more` at its end.
pub(crate) fn good_game<'a>(
    file: Option<&'a str>,
    game: u64,
    outcome: &'a Outcome,
    more: impl Serialize,
) -> impl Serialize {
    let Outcome { ref board, moves, score, .. } = *outcome;
    GoodGame {
        file,
        game,
        board: board.into(),
        moves,
        score,
        max_tile: board.max_tile(),
        over: outcome.is_over(),
        more,
    }
}

pub(crate) fn bad_game<'a>(file: &'a str, game: u64, error: &'a Error) -> impl Serialize {
    let error = ErrorFields {
        kind: error.kind().name(),
        move_number: error.move_number(),
        message: error.message(),
        line: error.place().map(|place| place.line),
        column: error.place().map(|place| place.column),
        board: error.board().map(BoardFields::from),
        next_board: error.next_board().map(|board| board.values().collect()),
    };
    BadGame { file, game, error }
}
