//! An analysis as people read it.

use indicatif::HumanCount;
use tilt2048_engine::Direction;
use tilt2048_review::analysis::{Analysis, Measure, Position, Rollouts};

use crate::{
    commands::whole_games::Origin,
    output::{
        console::Console,
        games::in_rows,
        numbers::{Counted, Tenths},
        page::escaped,
    },
};

/// What is said under values that are downgraded.
pub(crate) const DOWNGRADED: &str =
    "downgraded: these tiles are too large for the network, so it judged smaller ones";

/// What stands in place of a value for a slide that changes nothing.
pub(crate) const NO_MOVE: &str = "no move";

/// The measure, and whether it is exact.
pub(crate) fn title(measure: Measure) -> String {
    match measure.ply() {
        Some(ply) => format!("{measure} (looking {} ahead)", Counted(ply as u64, "move")),
        None => format!("{measure} (exact)"),
    }
}

/// Formats a loss, with as many decimals as it takes to show that it is not zero.
fn loss(loss: f64, measure: Measure) -> String {
    let (amount, unit) =
        if measure.is_chance() { (100.0 * loss, "percentage points") } else { (loss, "points") };
    if amount == 0.0 {
        "nothing".into()
    } else if amount < 1.0 {
        format!("{amount:.*} {unit}", (1.0 - amount.log10().floor()) as usize)
    } else {
        format!("{} {unit}", Tenths(amount))
    }
}

/// Formats a number with so many decimals, and with commas between its thousands.
pub(crate) fn with_commas(number: f64, decimals: usize) -> String {
    let mut text = format!("{number:.decimals$}");
    let (first_digit, point) = (usize::from(text.starts_with('-')), text.find('.').unwrap_or(text.len()));
    for place in (first_digit + 1..point).rev().skip(2).step_by(3) {
        text.insert(place, ',');
    }
    text
}

/// Formats the value of each direction. The figures have as many decimals as it takes to tell unequal values apart,
/// and to tell a chance from certainty and from no chance at all.
pub(crate) fn figures(position: &Position, measure: Measure) -> [String; 4] {
    /// A double has no more digits to give.
    const MAX_DECIMALS: usize = 13;
    let figure = |value: f64, decimals: usize| {
        if measure.is_chance() {
            format!("{:.decimals$}%", 100.0 * value)
        } else {
            with_commas(value, decimals)
        }
    };
    let limits: &[f64] = if measure.is_chance() { &[0.0, 1.0] } else { &[] };
    let mut values: Vec<f64> = Direction::ALL.into_iter().filter_map(|way| position.value(way)).collect();
    values.extend(limits);
    values.sort_by(f64::total_cmp);
    let are_told_apart = |&decimals: &usize| {
        values.array_windows().all(|&[low, high]| {
            high - low < position.tolerance() || figure(low, decimals) != figure(high, decimals)
        })
    };
    let least = if measure.is_exact() { 2 } else { 0 };
    let decimals = (least..MAX_DECIMALS).find(are_told_apart).unwrap_or(MAX_DECIMALS);
    Direction::ALL.map(|way| position.value(way).map_or(NO_MOVE.into(), |value| figure(value, decimals)))
}

/// What the figures of [`trial_figures`] are.
pub(crate) const TRIAL_TITLE: &str = "the mean of the points still to come in the computer's trial games";

/// Formats the value of each direction by a mistake's rollouts, which try only the played move and the best one.
pub(crate) fn trial_figures(position: &Position) -> Option<[String; 4]> {
    let rollouts = position.rollouts?;
    // Rounded in this way, the two figures differ by just the loss that the judgement gives.
    let best_points = rollouts.best_points.round();
    Some(Direction::ALL.map(|direction| match Some(direction) {
        way if way == position.played => with_commas(best_points - rollouts.loss.round(), 0),
        way if way == position.best() => with_commas(best_points, 0),
        _ => position.value(direction).map_or(NO_MOVE, |_| "not tried").into(),
    }))
}

fn percent(share: f64) -> String {
    // Only all of the rollouts are 100%, and only none are 0%.
    let whole = (100.0 * share).round();
    format!("{}%", if 0.0 < share && share < 1.0 { whole.clamp(1.0, 99.0) } else { whole })
}

/// What a move cost, as in `up lost 42.5 points` or `blunder: up lost about 45%`. The last position has no move.
pub(crate) fn cost(position: &Position, measure: Measure) -> Option<String> {
    let played = position.played?;
    Some(match position.rollouts {
        Some(rollouts) => format!("{}: {played} lost about {}", rollouts.grade(), percent(rollouts.share())),
        None => format!("{played} lost {}", loss(position.loss()?, measure)),
    })
}

/// The cost of a move, the better one if there is any, and how often rollouts survived the two if that speaks for the
/// better one.
pub(crate) fn judgement(position: &Position, measure: Measure) -> Option<String> {
    let played = position.played?;
    let best = position.best()?;
    let cost = cost(position, measure)?;
    let Some(rollouts) = position.rollouts else {
        return Some(if played == best { cost } else { format!("{cost}; {best} was best") });
    };
    let points = HumanCount(rollouts.loss.round() as u64);
    let mut words = format!("{cost} of the points to come ({points}); {best} was best");
    let [after_played, after_best] = [rollouts.survived_played, rollouts.survived_best].map(percent);
    if rollouts.survived_best > rollouts.survived_played && after_played != after_best {
        words += &format!(
            "; {after_played} of trial games survived {} moves after {played}, and {after_best} after {best}",
            Rollouts::MOVES
        );
    }
    Some(words)
}

/// What to say of a game that has no mistake.
pub(crate) const fn no_mistake(measure: Measure) -> &'static str {
    if measure.is_exact() { "no move lost anything" } else { "no mistake was confirmed in trial games" }
}

pub(super) fn print_game(subject: &Origin, analysis: &Analysis, is_traced: bool, console: &mut Console) {
    let measure = analysis.measure();
    let start = analysis.game().start();
    write!(
        console,
        "{} game {}: on {}x{}, {}; the best move in {} of {}, by {}",
        escaped(&subject.file),
        subject.number,
        start.rows(),
        start.cols(),
        Counted(analysis.moves(), "move"),
        analysis.best_moves(),
        Counted(analysis.decisions(), "decision"),
        title(measure)
    );
    // The sum of the estimated losses says more about a player's style than about their skill.
    if measure.is_exact() {
        write!(console, "; {} lost in all", loss(analysis.total_loss(), measure));
    }
    if let count @ 1.. = analysis.downgraded_boards() {
        write!(
            console,
            "; downgraded on {}, whose tiles are too large for the network",
            Counted(count, "board")
        );
    }
    writeln!(console);
    if is_traced {
        return analysis.positions().for_each(|position| print_position(&position, measure, console));
    }
    let mistakes = analysis.mistakes();
    if mistakes.is_empty() {
        writeln!(console, "  {}", no_mistake(measure));
    }
    for mistake in mistakes {
        let judged = judgement(&mistake, measure).unwrap_or_default();
        writeln!(console, "  move {}: {judged}", mistake.move_number);
        writeln!(console, "{:#2}", mistake.board);
    }
}

fn print_position(position: &Position, measure: Measure, console: &mut Console) {
    let figures = figures(position, measure);
    let values = Direction::ALL.map(|direction| format!("{direction} {}", figures[direction as usize]));
    let judged = judgement(position, measure).map(|words| format!("; {words}")).unwrap_or_default();
    let mark = if position.is_downgraded { " (downgraded)" } else { "" };
    writeln!(
        console,
        "  move {} on {}: {}{mark}{judged}",
        position.move_number,
        in_rows(&position.board, "/"),
        values.join(", ")
    );
    console.flush_if_long();
}

pub(super) fn print_board(analysis: &Analysis, console: &mut Console) {
    let measure = analysis.measure();
    let position = analysis.positions().next().expect("a game has its start");
    writeln!(console, "{:#}\nby {}:", position.board, title(measure));
    for (direction, figure) in Direction::ALL.into_iter().zip(figures(&position, measure)) {
        let mark = if position.loss_of(direction) == Some(0.0) { "  best" } else { "" };
        writeln!(console, "  {:<5} {figure:>10}{mark}", direction.name());
    }
    if position.is_downgraded {
        writeln!(console, "{DOWNGRADED}");
    }
}

#[cfg(test)]
mod tests {
    use tilt2048_engine::Game;
    use tilt2048_review::analysis::Analyser;

    use super::*;

    #[test]
    fn commas_part_the_thousands_and_not_the_decimals() {
        let texts = [(999.4, 0), (999.6, 0), (-123456.0, 0), (1234567.8912, 4)]
            .map(|(number, decimals)| with_commas(number, decimals));
        assert_eq!(texts, ["999", "1,000", "-123,456", "1,234,567.8912"]);
    }

    #[test]
    fn survival_is_given_only_where_it_speaks_for_the_better_move() {
        let game: Game = "0 0 0 0 2 0 0 0 8 4 2 0 1024 512 256 128 w 13 2".parse().unwrap();
        let analysis = Analyser::new().analyse(&[game]).remove(0).unwrap();
        let mut mistake = analysis.mistakes()[0];
        for (played, best, is_given) in
            [(0.5, 0.9, true), (0.9, 0.5, false), (0.9, 0.9, false), (0.9, 0.901, false)]
        {
            let rollouts = mistake.rollouts.as_mut().unwrap();
            (rollouts.survived_played, rollouts.survived_best) = (played, best);
            let words = judgement(&mistake, analysis.measure()).unwrap();
            assert_eq!(words.contains("survived"), is_given, "{words}");
        }
    }
}
