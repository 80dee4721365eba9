//! An analysis as JSON or CSV.

use tilt2048_engine::Direction;
use tilt2048_review::analysis::{Analysis, Measure};

use crate::{
    commands::whole_games::Origin,
    output::{
        console::Console,
        games::BAD_COLUMNS,
        record::{Form, Record},
    },
};

pub(super) const GAME_COLUMNS: [&str; 3] = [
    "file game rows cols moves measure depth goal best_moves total_loss mistakes",
    BAD_COLUMNS,
    "ply decisions downgraded_boards",
];
pub(super) const TRACE_COLUMNS: [&str; 3] = [
    "file game measure depth goal move rows cols board played values.up values.right values.down values.left loss",
    BAD_COLUMNS,
    "ply decision downgraded",
];

fn describe_head(subject: Option<&Origin>, measure: Measure, record: &mut Record<'_>) {
    let (file, game) = subject.map(|subject| (&*subject.file, subject.number)).unzip();
    record.optional("file", file).optional("game", game).field("measure", measure.name());
    record.optional("depth", measure.depth().map(u64::from)).optional("goal", measure.goal());
    record.optional("ply", measure.ply());
}

pub(super) fn print_game(form: &Form, subject: &Origin, analysis: &Analysis, console: &mut Console) {
    form.print(console, |record| {
        describe_head(Some(subject), analysis.measure(), record);
        let start = analysis.game().start();
        record.field("rows", start.rows()).field("cols", start.cols()).field("moves", analysis.moves());
        record.field("decisions", analysis.decisions()).field("best_moves", analysis.best_moves());
        record.field("total_loss", analysis.total_loss());
        record.list("mistakes", analysis.mistakes(), |record, position| {
            record.field("move", position.move_number).field("played", position.played.map(Direction::name));
            record
                .field("best", position.best().map(Direction::name))
                .field("loss", position.reported_loss());
            let Some(rollouts) = position.rollouts else { return };
            record.field("share", rollouts.share()).field("grade", rollouts.grade()).object(
                "survived",
                |record| {
                    record.field("played", rollouts.survived_played).field("best", rollouts.survived_best);
                },
            );
        });
        record.field("downgraded_boards", analysis.downgraded_boards());
    });
}

pub(super) fn print_trace(form: &Form, subject: Option<&Origin>, analysis: &Analysis, console: &mut Console) {
    for position in analysis.positions() {
        form.print(console, |record| {
            describe_head(subject, analysis.measure(), record);
            record.field("move", position.move_number).board(&position.board);
            record.field("played", position.played.map(Direction::name)).values(|way| position.value(way));
            record.field("loss", position.loss()).field("decision", position.is_decision());
            record.field("downgraded", position.is_downgraded);
        });
        console.flush_if_long();
    }
}
