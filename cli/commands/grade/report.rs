//! A program's marks, as records or as words.

use serde_json::json;
use tilt2048_engine::Grid;

use super::{
    cases::{Case, expected},
    marking::{Failure, Mark, Marks},
    program::{Cause, NoBoard},
};
use crate::{
    commands::{generate::script, whole_games::Origin},
    output::{
        numbers::Counted,
        page::{BAD, GOOD, Page, escaped},
        record::Form,
    },
};

pub(super) const COLUMNS: &str = "rule cases failed example.script example.expected example.got example.reason \
    example.move example.untried example.file example.game";

pub(super) fn print_records(form: &Form, submission: Option<&str>, marks: &Marks, page: &mut Page) {
    for &Mark { rule, cases, failed, ref example } in &marks.rules {
        form.print(page, |record| {
            record.optional("submission", submission).field("rule", rule.name());
            record.field("cases", cases).field("failed", failed);
            let Some(Failure { case: Case { game, origin, .. }, got, untried }) = example else { return };
            record.object("example", |record| {
                record.field("script", script(game)).field("expected", expected(game));
                record.field("got", json!(got.as_ref().ok()));
                record.optional("reason", got.as_ref().err().map(NoBoard::to_string));
                record.field("move", game.steps().len()).field("untried", *untried);
                if let Some(Origin { file, number }) = origin {
                    record.field("file", &**file).field("game", *number);
                }
            });
        });
    }
}

/// Prints a line for each rule, with the simplest failure under it.
pub(super) fn print_rules(marks: &Marks, page: &mut Page) {
    for Mark { rule, cases, failed, example } in &marks.rules {
        let cases = Counted(*cases as u64, "case");
        match example {
            None => writeln!(page.styled(GOOD, "pass"), "  {}: {cases}", rule.name()),
            Some(failure) => {
                writeln!(page.styled(BAD, "FAIL"), "  {}: {failed} of {cases}", rule.name());
                draw(failure, page);
                print_doubts(failure, page);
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
    let failed: Vec<_> =
        marks.rules.iter().filter(|mark| mark.failed > 0).map(|mark| mark.rule.name()).collect();
    let (style, verdict) = if failed.is_empty() { (GOOD, "pass") } else { (BAD, "FAIL") };
    // The user's own games all try one rule, so the games are counted.
    let own_games = marks.rules.first().filter(|_| marks.rules.len() == 1);
    let (wrong, all, noun) =
        own_games.map_or((failed.len(), marks.rules.len(), "rule"), |mark| (mark.failed, mark.cases, "game"));
    write!(page.styled(style, verdict), "  {name}: {} of {}", all - wrong, Counted(all as u64, noun));
    match (&marks.common_fault, own_games.and_then(|mark| mark.example.as_ref())) {
        (Some(fault), _) => writeln!(page, "; no case got a board: {fault}"),
        (None, Some(Failure { case, untried: 0, .. })) => writeln!(page, "; fails at {}", place(case)),
        (None, Some(Failure { case, untried, .. })) => {
            writeln!(
                page,
                "; fails at {}, with {:#} not tried",
                place(case),
                Counted(*untried as u64, "earlier step")
            )
        }
        (None, None) if failed.is_empty() => writeln!(page),
        (None, None) => writeln!(page, "; fails {}", failed.join(", ")),
    }
}

/// Names a case's last step, as in `step 12 of mine.txt game 3`.
fn place(Case { game, origin, .. }: &Case) -> String {
    match (game.steps().len(), origin) {
        (0, Some(Origin { file, number })) => format!("the start of {} game {number}", escaped(file)),
        (steps, Some(Origin { file, number })) => format!("step {steps} of {} game {number}", escaped(file)),
        (1, None) => "the step".into(),
        (steps, None) => format!("step {steps}"),
    }
}

/// Says why the step that is shown may not be the one to mend in the user's own game.
fn print_doubts(Failure { case, got, untried }: &Failure, page: &mut Page) {
    if case.origin.is_none() {
        return;
    }
    if let Err(NoBoard { cause: Cause::Timeout(_), .. }) = got {
        writeln!(page, "      if it is only slow, raise --timeout");
    }
    if *untried > 0 {
        let steps = Counted(*untried as u64, "earlier step");
        writeln!(
            page,
            "      a fault that later slides undid could hide in {steps:#}; a longer --search tries all"
        );
    }
}

fn draw(Failure { case, got, .. }: &Failure, page: &mut Page) {
    let game = &case.game;
    let steps = game.steps().len();
    if let Some(step) = game.steps().next_back() {
        writeln!(
            page,
            "      {} is `{step}`: slide {}, and a {} on cell {}",
            place(case),
            step.direction,
            step.spawn.value(),
            step.cell
        );
    } else if case.origin.is_some() {
        writeln!(page, "      {}, with no step", place(case));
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
