//! An analysis as people read it.

use tilt2048_engine::{Direction, display::draw_grid};
use tilt2048_enumerate::{Analysis, Measure, Position};

use super::Subject;
use crate::output::{
    console::Console,
    numbers::{Counted, Tenths},
    page::escaped,
};

/// Formats a loss, with as many decimals as it takes to show that it is not zero.
pub(crate) fn loss(loss: f64, measure: Measure) -> String {
    let (amount, unit) =
        if measure == Measure::Score { (loss, "points") } else { (100.0 * loss, "percentage points") };
    if amount == 0.0 {
        "nothing".into()
    } else if amount < 1.0 {
        format!("{amount:.*} {unit}", (1.0 - amount.log10().floor()) as usize)
    } else {
        format!("{} {unit}", Tenths(amount))
    }
}

fn value(position: &Position, direction: Direction, measure: Measure) -> String {
    format_value(position.value(direction), measure)
}

pub(crate) fn format_value(value: Option<f64>, measure: Measure) -> String {
    match value {
        None => "idle".into(),
        Some(points) if measure == Measure::Score => format!("{points:.3}"),
        Some(chance) => format!("{:.4}%", 100.0 * chance),
    }
}

/// Describes the move from a position, as in `up lost 42.5 points; right was best`. The last position has no move.
fn judgement(position: &Position, measure: Measure) -> Option<String> {
    let played = position.played?;
    let best = position.best()?;
    let lost = format!("{played} lost {}", loss(position.loss()?, measure));
    Some(if played == best { lost } else { format!("{lost}; {best} was best") })
}

pub(super) fn print_game(subject: &Subject, analysis: &Analysis, is_traced: bool, console: &mut Console) {
    let measure = analysis.measure();
    let start = analysis.game().start();
    write!(
        console,
        "{} game {}: on {}x{}, ",
        escaped(&subject.file),
        subject.game,
        start.rows(),
        start.cols()
    );
    let moves = Counted(analysis.moves(), "move");
    let lost = loss(analysis.total_loss(), measure);
    writeln!(console, "{} of {moves} were best by {measure}; {lost} lost in all", analysis.best_moves());
    if is_traced {
        return analysis.positions().for_each(|position| print_position(&position, measure, console));
    }
    for mistake in analysis.mistakes() {
        writeln!(
            console,
            "  move {}: {}",
            mistake.move_number,
            judgement(&mistake, measure).unwrap_or_default()
        );
        draw_grid(&mistake.board, 2, &mut console.out);
    }
}

fn print_position(position: &Position, measure: Measure, console: &mut Console) {
    let tiles: Vec<String> = position.board.values().map(|tile| tile.to_string()).collect();
    let rows: Vec<String> = tiles.chunks(position.board.cols()).map(|row| row.join(" ")).collect();
    let values =
        Direction::ALL.map(|direction| format!("{direction} {}", value(position, direction, measure)));
    let judged = judgement(position, measure).map(|words| format!("; {words}")).unwrap_or_default();
    writeln!(console, "  move {} on {}: {}{judged}", position.move_number, rows.join("/"), values.join(", "));
    console.flush_if_long();
}

pub(super) fn print_board(analysis: &Analysis, console: &mut Console) {
    let measure = analysis.measure();
    let position = analysis.positions().next().expect("a game has its start");
    writeln!(console, "{:#}\nby {measure}:", position.board);
    for direction in Direction::ALL {
        let mark = if position.loss_of(direction) == Some(0.0) { "  best" } else { "" };
        writeln!(console, "  {:<5} {:>10}{mark}", direction.name(), value(&position, direction, measure));
    }
}
