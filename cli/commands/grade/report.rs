//! How a program did on one rule.

use serde::Serialize;
use tilt2048_engine::{GradingCase, Grid};

use super::{Failure, expected};
use crate::{
    commands::generate::script,
    output::{
        json,
        page::{BAD, GOOD, Page},
    },
};

#[derive(Serialize)]
struct Record<'a> {
    rule: &'static str,
    cases: usize,
    failed: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    example: Option<Example<'a>>,
}

#[derive(Serialize)]
struct Example<'a> {
    script: String,
    expected: Vec<u64>,
    got: Option<&'a [u64; 16]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a String>,
}

pub(super) fn print(
    cases: &[GradingCase],
    failed: usize,
    example: Option<&Failure>,
    as_json: bool,
    page: &mut Page,
) {
    let rule = cases[0].rule.name();
    let cases = cases.len();
    if as_json {
        let example = example.map(|Failure { game, got }| Example {
            script: script(game),
            expected: expected(game).values().collect(),
            got: got.as_ref().ok(),
            reason: got.as_ref().err(),
        });
        return json::print(page, &Record { rule, cases, failed, example });
    }
    match example {
        None => writeln!(page.styled(GOOD, "pass"), "  {rule}: {cases} cases"),
        Some(failure) => {
            writeln!(page.styled(BAD, "FAIL"), "  {rule}: {failed} of {cases} cases");
            draw(failure, page);
        }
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
