//! An analysis as JSON or CSV.

use serde::Serialize;
use tilt2048_engine::Direction;
use tilt2048_review::analysis::{Analysis, Measure, Position};

use super::Subject;
use crate::output::{
    console::Console,
    json::Object,
    records::{BAD_COLUMNS, BoardFields, Form},
};

const GAME_COLUMNS: [&str; 3] = [
    "file game rows cols moves measure depth goal best_moves total_loss mistakes",
    BAD_COLUMNS,
    "ply decisions downgraded_boards",
];
const TRACE_COLUMNS: [&str; 3] = [
    "file game measure depth goal move rows cols board played values.up values.right values.down values.left loss",
    BAD_COLUMNS,
    "ply decision downgraded",
];

pub(super) fn columns(is_traced: bool) -> impl Iterator<Item = &'static str> {
    let groups = if is_traced { TRACE_COLUMNS } else { GAME_COLUMNS };
    groups.into_iter().flat_map(str::split_whitespace)
}

#[derive(Clone, Copy, Serialize)]
struct Head<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    game: Option<u64>,
    measure: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    depth: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    goal: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ply: Option<usize>,
}

impl<'a> Head<'a> {
    fn new(subject: Option<&'a Subject>, measure: Measure) -> Self {
        let (file, game) = subject.map(|subject| (&*subject.file, subject.game)).unzip();
        Self {
            file,
            game,
            measure: measure.name(),
            depth: measure.depth(),
            goal: measure.goal(),
            ply: measure.ply(),
        }
    }
}

#[derive(Serialize)]
struct GameRecord<'a> {
    #[serde(flatten)]
    head: Head<'a>,
    rows: usize,
    cols: usize,
    moves: u64,
    decisions: u64,
    best_moves: u64,
    total_loss: f64,
    mistakes: Vec<Mistake>,
    downgraded_boards: u64,
}

#[derive(Serialize)]
struct Mistake {
    #[serde(rename = "move")]
    move_number: u64,
    played: Option<&'static str>,
    best: Option<&'static str>,
    loss: Option<f64>,
    #[serde(flatten)]
    confirmation: Option<Confirmation>,
}

/// What the rollouts of an estimate say of a mistake.
#[derive(Serialize)]
struct Confirmation {
    share: f64,
    grade: &'static str,
    survived: Survived,
}

#[derive(Serialize)]
struct Survived {
    played: f64,
    best: f64,
}

#[derive(Serialize)]
struct PositionRecord<'a> {
    #[serde(flatten)]
    head: Head<'a>,
    #[serde(rename = "move")]
    move_number: u64,
    #[serde(flatten)]
    board: BoardFields<'a>,
    played: Option<&'static str>,
    values: Object<&'static str, Option<f64>>,
    loss: Option<f64>,
    decision: bool,
    downgraded: bool,
}

pub(super) fn print_game(form: &Form, subject: &Subject, analysis: &Analysis, console: &mut Console) {
    let mistake = |position: &Position| Mistake {
        move_number: position.move_number,
        played: position.played.map(Direction::name),
        best: position.best().map(Direction::name),
        loss: position.reported_loss(),
        confirmation: position.rollouts.map(|rollouts| Confirmation {
            share: rollouts.share(),
            grade: rollouts.grade(),
            survived: Survived { played: rollouts.survived_played, best: rollouts.survived_best },
        }),
    };
    let record = GameRecord {
        head: Head::new(Some(subject), analysis.measure()),
        rows: analysis.game().start().rows(),
        cols: analysis.game().start().cols(),
        moves: analysis.moves(),
        decisions: analysis.decisions(),
        best_moves: analysis.best_moves(),
        total_loss: analysis.total_loss(),
        mistakes: analysis.mistakes().iter().map(mistake).collect(),
        downgraded_boards: analysis.downgraded_boards(),
    };
    form.print(console, &record);
}

pub(super) fn print_trace(
    form: &Form,
    subject: Option<&Subject>,
    analysis: &Analysis,
    console: &mut Console,
) {
    for position in analysis.positions() {
        let record = PositionRecord {
            head: Head::new(subject, analysis.measure()),
            move_number: position.move_number,
            board: (&position.board).into(),
            played: position.played.map(Direction::name),
            values: Object(
                Direction::ALL.map(|direction| (direction.name(), position.value(direction))).into(),
            ),
            loss: position.loss(),
            decision: position.is_decision(),
            downgraded: position.is_downgraded,
        };
        form.print(console, &record);
        console.flush_if_long();
    }
}
