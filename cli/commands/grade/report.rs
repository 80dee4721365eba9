//! A program's marks, as records or as words.

use serde_json::json;
use tilt2048_engine::Grid;

use super::{
    marking::{Failure, Mark, Marks, expected},
    program::NoBoard,
};
use crate::{
    commands::generate::script,
    output::{
        page::{BAD, GOOD, Page},
        record::Form,
    },
};

pub(super) const COLUMNS: &str =
    "rule cases failed example.script example.expected example.got example.reason";

pub(super) fn print_records(form: &Form, submission: Option<&str>, marks: &Marks, page: &mut Page) {
    for &Mark { rule, cases, failed, ref example } in &marks.rules {
        form.print(page, |record| {
            record.optional("submission", submission).field("rule", rule.name());
            record.field("cases", cases).field("failed", failed);
            let Some(Failure { game, got }) = example else { return };
            record.object("example", |record| {
                record.field("script", script(game)).field("expected", expected(game));
                record.field("got", json!(got.as_ref().ok()));
                record.optional("reason", got.as_ref().err().map(NoBoard::to_string));
            });
        });
    }
}

/// Prints a line for each rule, with the simplest failure under it.
pub(super) fn print_rules(marks: &Marks, page: &mut Page) {
    for Mark { rule, cases, failed, example } in &marks.rules {
        match example {
            None => writeln!(page.styled(GOOD, "pass"), "  {}: {cases} cases", rule.name()),
            Some(failure) => {
                writeln!(page.styled(BAD, "FAIL"), "  {}: {failed} of {cases} cases", rule.name());
                draw(failure, page);
            }
        }
    }
}

pub(super) fn print_common_fault(name: &str, fault: &NoBoard, page: &mut Page) {
    page.reject(name, format_args!("no case got a board: {fault}"));
    if !fault.stderr.is_empty() {
        page.remark(format_args!("its stderr ends:\n  {}", fault.stderr.join("\n  ")));
    }
}

/// Prints one line for a whole submission.
pub(super) fn print_submission(name: &str, marks: &Marks, page: &mut Page) {
    let rules = marks.rules.len();
    let failed: Vec<_> =
        marks.rules.iter().filter(|mark| mark.failed > 0).map(|mark| mark.rule.name()).collect();
    if failed.is_empty() {
        return writeln!(page.styled(GOOD, "pass"), "  {name}: {rules} of {rules} rules");
    }
    write!(page.styled(BAD, "FAIL"), "  {name}: {} of {rules} rules; ", rules - failed.len());
    match &marks.common_fault {
        Some(fault) => writeln!(page, "no case got a board: {fault}"),
        None => writeln!(page, "fails {}", failed.join(", ")),
    }
}

fn draw(Failure { game, got }: &Failure, page: &mut Page) {
    let steps = game.steps().len();
    if let Some(step) = game.steps().next_back() {
        let lead = if steps > 1 { format!("step {steps}") } else { "the step".into() };
        writeln!(
            page,
            "      {lead} is `{step}`: slide {}, and a {} on cell {}",
            step.direction,
            step.spawn.value(),
            step.cell
        );
    }
    let values = |board: Grid| board.values().collect();
    let before = game.positions().nth(steps.saturating_sub(1)).map(|board| ("before", values(board)));
    let boards = [
        before,
        Some(("expected", values(expected(game)))),
        got.as_ref().ok().map(|board| ("got", board.to_vec())),
    ];
    // Not as grids, since what came may be any numbers.
    let boards: Vec<(&str, Vec<u64>)> = boards.into_iter().flatten().collect();
    let width =
        boards.iter().flat_map(|(_, tiles)| tiles).map(|tile| tile.to_string().len() + 1).fold(4, usize::max);
    let titles: Vec<String> = boards.iter().map(|(title, _)| format!("{title:^0$}", 4 * width)).collect();
    writeln!(page, "      {}", titles.join("   ").trim_end());
    for row in 0..4 {
        let cell = |&tile: &u64| format!("{:>width$}", if tile == 0 { ".".into() } else { tile.to_string() });
        let rows: Vec<String> =
            boards.iter().map(|(_, tiles)| tiles[4 * row..][..4].iter().map(cell).collect()).collect();
        writeln!(page, "      {}", rows.join("  |"));
    }
    if let Err(reason) = got {
        writeln!(page, "      {reason}");
    }
}
