//! Finds what stands beside the boards: directions, numbers of games, counts of moves, scores and rewards.
//!
//! A figure's name says what it may be, and the sample shows whether it is.

use std::{cmp::Ordering, collections::BTreeMap};

use super::{Sample, direction, fit::Seen};
use crate::{
    format::boards::{
        chain::Verdict,
        figures::Tally,
        layout::{Figure, Layout, MAX_FIGURES, Meaning, Reading, Scoring, Slot, Timing},
        name::Name,
        row::{Flags, Row},
        value::Value,
    },
    tape::{Note, Notes},
};

/// Only the first cells of a row are looked at, and those that a header names.
const MAX_CELLS: usize = 512;

/// A field that is no part of a board.
pub(super) struct Field<'a> {
    pub(super) slot: Slot,
    /// The first row that has it, and its index there.
    pub(super) row: &'a Row,
    pub(super) index: usize,
    /// It stands after the boards of its record, or on lines of its own below them.
    pub(super) is_trailing: bool,
    /// Each value with the index of the next board, with which it is read.
    values: Vec<(usize, Value)>,
}

/// The boards of one environment after another, each with a field's value.
pub(super) type History<'a, T> = [(&'a Seen, Option<T>)];

impl Field<'_> {
    pub(super) fn is_common(&self, seen: &[Seen]) -> bool {
        8 * self.values.len() >= seen.len()
    }

    /// Each board with the last value in front of it that `read` accepts.
    pub(super) fn history<'a, T: Copy>(
        &self,
        seen: &'a [Seen],
        layout: &Layout,
        read: fn(Value) -> Option<T>,
    ) -> Vec<(&'a Seen, Option<T>)> {
        let mut values = vec![None; seen.len() + 1];
        self.values.iter().for_each(|&(board, value)| values[board] = read(value).or(values[board]));
        layout.interleaving.sorted(seen.iter().zip(values))
    }
}

/// Adds what it finds to the layout. Returns false if more steps might show more.
pub(super) fn learn(sample: &Sample<'_>, seen: &[Seen], layout: &mut Layout, notes: &mut Notes) -> bool {
    let fields = fields(sample, seen, layout);
    let mut is_settled = direction::learn(&fields, seen, layout, notes);
    for field @ &Field { slot, row, index, is_trailing, .. } in &fields {
        let is_known = layout.figures.iter().any(|known| known.slot == slot);
        if is_known || row.has_brackets() || layout.direction.is_some_and(|own| own.slot == slot) {
            continue;
        }
        let heading = layout.heading_of(row, index).filter(|_| matches!(slot, Slot::Column(_)));
        let name = heading.filter(|_| !row.name.is_score).unwrap_or(layout.name_of(row, index));
        let figures = || field.history(seen, layout, Value::figure);
        let meaning = if let Some(words) = direction::words(field, name, seen, layout) {
            Some(Meaning::Words(words))
        } else if name.is_game() {
            // A field that changes within games would excuse any break, whatever its name.
            let changes =
                within_games(&field.history(seen, layout, Some)).filter(|(old, new)| old != new).count();
            (10 * changes <= seen.len()).then_some(Meaning::GameNumber)
        } else if name.is_score {
            let scoring = best_scoring(&figures(), &[true, false]);
            is_settled &= scoring.is_some() || !field.is_common(seen);
            Some(scoring.map_or(Meaning::FinalScore, Meaning::Score))
        } else if name.has("reward") {
            best_scoring(&figures(), &[false]).map(Meaning::Reward)
        } else if name.is_count() {
            // A count never falls within a game, as a direction's number or a clock's seconds do.
            let numbers = field.history(seen, layout, Value::number);
            let changes: Vec<_> = within_games(&numbers).map(|(old, new)| new.checked_sub(old)).collect();
            (changes.contains(&Some(1)) && !changes.contains(&None)).then_some(Meaning::MoveCount)
        } else {
            None
        };
        let Some(meaning) = meaning else { continue };
        let name = if name == Name::NONE {
            Name::of(layout.describe(row, index..index + 1).as_bytes())
        } else {
            name
        };
        match layout.figures.len() {
            MAX_FIGURES => notes.add(Note::Unchecked(name.to_string()), row.place),
            _ => layout.figures.push(Figure { slot, name, meaning, is_trailing }),
        }
    }
    is_settled
}

/// A column of a table is one field in all kinds of row.
fn fields<'a>(sample: &Sample<'a>, seen: &[Seen], layout: &Layout) -> Vec<Field<'a>> {
    let mut fields = BTreeMap::new();
    let mut record = 0;
    let end = seen.last().map_or(0, |last| last.row) + MAX_CELLS;
    for (position, row) in sample.rows.iter().enumerate() {
        record += usize::from(row.is(Flags::FIRST_IN_RECORD));
        if position >= end && !row.name.is_score {
            continue;
        }
        let next = seen.partition_point(|one| one.row < position || one.record == 0 && one.source.is_none());
        let is_trailing = next > 0 && seen[next - 1..].iter().take(2).all(|one| one.record != record);
        let is_after_last = next > 0
            && seen[next - 1].record == record
            && seen.get(next).is_some_and(|one| one.record != record);
        let reading = layout.reading(row);
        let is_claimed = layout.table.claims(
            row,
            sample.storage.cells_of(row),
            matches!(reading, Some(Reading::Boards(_))),
        );
        let is_beside = |&(index, _): &(usize, _)| match reading {
            _ if is_claimed => {
                !layout.table.boards.iter().any(|board| layout.table.part_of(board, row).0.contains(&index))
            }
            Some(Reading::Boards(boards)) => !boards.has_cell(index as u32),
            _ => !row.is(Flags::HEADING),
        };
        let is_alike = row.columns == layout.table.columns;
        let cells =
            sample.storage.cells_of(row).iter().enumerate().take(MAX_CELLS.max(layout.header.0.len()));
        for (index, &value) in cells.filter(is_beside) {
            let column = layout.table.column_of(row, index).min(u16::MAX.into()) as u16;
            let is_named = layout.heading_of(row, index).is_some();
            let is_column = layout.table.has(row) && (is_named || (is_alike && row.is(Flags::DELIMITED)));
            let slot = if is_column { Slot::Column(column) } else { Slot::Cell(row.kind, index) };
            let new = Field { slot, row, index, is_trailing, values: Vec::new() };
            let field = fields.entry(slot).or_insert(new);
            field.is_trailing |= is_after_last;
            field.values.push((next, value));
        }
    }
    fields.into_values().collect()
}

/// Each value after the one before it, where the boards show that both are in one game.
fn within_games<T: Copy>(history: &History<'_, T>) -> impl Iterator<Item = (T, T)> {
    history.chunk_by(|_, (next, _)| next.is_linked()).flat_map(|game| {
        let values = game.iter().filter_map(|&(_, value)| value);
        values.clone().zip(values.skip(1))
    })
}

/// The way of scoring that agrees with the most steps, if one agrees with nine in ten. Only a step that scores is
/// evidence, and a short log may have two steps that disagree, as one forged figure makes.
fn best_scoring(history: &History<'_, Value>, running: &[bool]) -> Option<Scoring> {
    let agreement = |scoring: Scoring| {
        let mut tally = Tally::default();
        let (mut compared, mut agreed, mut disagreed) = (0, 0, 0);
        let mut last = None;
        for &(one, mut stated) in history.iter().filter(|(one, _)| one.verdict.is_some()) {
            let Some(board) = one.board else { continue };
            let reward = match (one.verdict, last.replace(board)) {
                (Some(Verdict::Step(ways) | Verdict::Slide(ways)), Some(mut last)) => {
                    Some(last.slide(ways.first()?))
                }
                _ => None,
            };
            if !one.is_linked() {
                tally.start_game(&board);
                stated = stated.filter(|_| scoring.timing != Timing::Late);
            }
            let Some(found) = tally.take(scoring, stated, reward) else { continue };
            compared += 1;
            agreed += isize::from(found.order == Ordering::Equal && found.has_scored);
            disagreed += isize::from(found.order != Ordering::Equal);
        }
        (agreed > disagreed && (disagreed <= 2 || 10 * disagreed <= compared))
            .then_some((disagreed - agreed, scoring))
    };
    let timings = [Timing::After, Timing::Before, Timing::Late];
    let ways = running.iter().flat_map(|&is_running| timings.map(|timing| Scoring { is_running, timing }));
    ways.filter_map(agreement).min_by_key(|&(rank, _)| rank).map(|(_, scoring)| scoring)
}
