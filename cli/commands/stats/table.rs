//! Statistics for people: a column for each group.

use indicatif::HumanCount;
use tilt2048_review::stats::{Estimate, Summary};
use unicode_width::UnicodeWidthStr;

use super::{Group, tiles};
use crate::output::{console::Console, numbers::Tenths, page::escaped};

const LABEL_WIDTH: usize = 14;
const MIN_COLUMN_WIDTH: usize = 12;
/// Groups that do not fit in this go on in another table below.
const PAGE_WIDTH: usize = 120;
const BAR_WIDTH: u64 = 40;

/// A row's label, and its cell for a group, if that has the figure.
type Row = (&'static str, fn(&Group) -> Option<String>);

/// This row is shown only if some game is cut, since otherwise it repeats the mean.
const FINISHED_MEAN: &str = "  of finished";

const ROWS: [Row; 13] = [
    ("games", |group| count(group.summary.games() + group.summary.failed())),
    ("failed", |group| count(group.summary.failed() + group.summary.forfeited())),
    ("finished", |group| count(group.summary.finished())),
    ("from opening", |group| count(group.summary.from_opening())),
    ("moves", |group| count(group.summary.moves())),
    ("idle moves", |group| count(group.summary.idle_moves())),
    ("4s", |group| group.summary.four_share().map(percent)),
    ("mean score", |group| {
        let bound = if group.summary.has_cut_games() { "at least " } else { "" };
        Some(format!("{bound}{}", Tenths(group.summary.mean_score()?)))
    }),
    ("  95% interval", |group| group.summary.mean_score_interval().map(|mean| range(mean, tenths))),
    (FINISHED_MEAN, |group| group.summary.mean_score_finished().map(tenths)),
    ("sd", |group| group.summary.sd_score().map(tenths)),
    ("median score", |group| group.summary.median_score().map(tenths)),
    ("best score", |group| group.summary.max_score().and_then(count)),
];

/// The tiles that are worth showing, ascending. Of those that every game reached, only the largest says anything.
pub(crate) fn notable_tiles<'a>(summaries: impl Iterator<Item = &'a Summary> + Clone) -> Vec<u64> {
    let floor = summaries.clone().filter_map(|summary| Some(summary.ended().next()?.0)).min().unwrap_or(0);
    tiles(summaries).into_iter().filter(|&tile| tile >= floor).collect()
}

pub(super) fn print(groups: &[Group], console: &mut Console) {
    let tiles = notable_tiles(groups.iter().map(|group| &group.summary));
    let has_cut_games = groups.iter().any(|group| group.summary.has_cut_games());
    let rows: Vec<Row> =
        ROWS.into_iter().filter(|&(label, _)| has_cut_games || label != FINISHED_MEAN).collect();
    let mut labels: Vec<String> = groups[0].name().map(|_| String::new()).into_iter().collect();
    labels.extend(rows.iter().map(|&(label, _)| label.into()));
    if !tiles.is_empty() {
        labels.extend(
            [String::new(), "reached".into()]
                .into_iter()
                .chain(tiles.iter().map(|tile| format!("{tile:>7}"))),
        );
    }
    let mut columns = groups.iter().map(|group| column(group, &rows, &tiles)).peekable();
    while let Some(first) = columns.next() {
        let mut lines: Vec<String> = labels.iter().map(|label| format!("{label:LABEL_WIDTH$}")).collect();
        let mut next = Some(first);
        while let Some((cells, width)) = next {
            for (line, cell) in lines.iter_mut().zip(cells) {
                line.extend([" ".repeat(width - cell.width()), cell]);
            }
            next = columns.next_if(|(_, width)| lines[0].width() + width <= PAGE_WIDTH);
        }
        if let [Group { summary: good, .. }] = groups {
            for (line, &tile) in lines.iter_mut().rev().zip(tiles.iter().rev()) {
                line.extend([
                    "  ",
                    &"█".repeat((good.reached(tile) * BAR_WIDTH).div_ceil(good.games()) as usize),
                ]);
            }
        }
        lines.iter().for_each(|line| writeln!(console, "{}", line.trim_end()));
        console.text(if columns.peek().is_some() { "\n" } else { "" });
        console.flush_if_long();
    }
    if let [first, second] = groups {
        print_difference(first, second, console);
    }
}

/// A group's cells, and the width that they need with a gap before them.
fn column(group: &Group, rows: &[Row], tiles: &[u64]) -> (Vec<String>, usize) {
    let mut cells: Vec<String> = group.name().map(|name| escaped(name).into()).into_iter().collect();
    cells.extend(rows.iter().map(|(_, cell)| cell(group).unwrap_or("-".into())));
    if !tiles.is_empty() {
        cells.extend([String::new(), format!("games  share {:>16}", "95% interval")]);
        cells.extend(tiles.iter().map(|&tile| rate(&group.summary, tile).unwrap_or("-".into())));
    }
    let width = cells.iter().map(|cell| cell.width()).fold(MIN_COLUMN_WIDTH, usize::max);
    (cells, width + 3)
}

fn rate(good: &Summary, tile: u64) -> Option<String> {
    let rate = good.reach_rate(tile)?;
    Some(format!(
        "{} {:>6} {:>16}",
        HumanCount(good.reached(tile)),
        percent(rate.value),
        range(rate, percent)
    ))
}

fn print_difference(first: &Group, second: &Group, console: &mut Console) {
    let [a, b] = [first, second].map(|group| escaped(group.name().unwrap_or_default()));
    let Some((mean_a, mean_b)) = first.summary.mean_score().zip(second.summary.mean_score()) else { return };
    if first.summary.has_cut_games() || second.summary.has_cut_games() {
        return writeln!(
            console,
            "\nthe means are not compared, as some games are not over; --finished leaves those out"
        );
    }
    let interval = first.summary.mean_score_over(&second.summary).map_or_else(
        || "an interval needs two games in each".into(),
        |difference| format!("95% interval {}, Welch's", range(difference, tenths)),
    );
    writeln!(console, "\nmean score of {a} minus that of {b}: {} ({interval})", Tenths(mean_a - mean_b));
}

fn count(count: u64) -> Option<String> {
    Some(HumanCount(count).to_string())
}

pub(crate) fn tenths(value: f64) -> String {
    Tenths(value).to_string()
}

pub(crate) fn percent(share: f64) -> String {
    format!("{}%", Tenths(100.0 * share))
}

pub(crate) fn range(estimate: Estimate, show: fn(f64) -> String) -> String {
    format!("{} to {}", show(estimate.low), show(estimate.high))
}
