//! Finds what stands beside the boards: directions, numbers of games, counts of moves, scores and rewards.
//!
//! A figure's name says what it may be, and the sample shows whether it is.

use std::{cmp::Ordering, collections::BTreeMap};

use super::*;

/// Only the first cells of a row are looked at, and those that a header names.
const MAX_CELLS: usize = 512;

/// A field that is no part of a board.
pub(super) struct Beside<'a> {
    pub(super) slot: Slot,
    /// The first row that has it, and its index there.
    pub(super) row: &'a Row,
    pub(super) index: usize,
    /// It stands after the boards of its record, or on lines of its own below them.
    pub(super) is_trailing: bool,
    /// Its first value has a board before it in the record, which may be a whole file of games.
    starts_after_board: bool,
    /// Each value with the index of the next board, with which it is read.
    values: Vec<(usize, Value)>,
    seen: &'a [Seen],
    interleaving: Interleaving,
}

/// The boards of one environment after another, each with a field's value.
type History<'a, T> = [(&'a Seen, Option<T>)];

impl Beside<'_> {
    pub(super) fn is_common(&self) -> bool {
        8 * self.values.len() >= self.seen.len()
    }

    /// By how much its numbers rise from board to board within games. A fall is `None`.
    pub(super) fn rises(&self) -> Vec<Option<u64>> {
        within_games(&self.history(Value::number)).map(|(a, b)| b.checked_sub(a)).collect()
    }

    /// Each board with the last value in front of it that `read` accepts.
    pub(super) fn history<T: Copy>(&self, read: fn(Value) -> Option<T>) -> Vec<(&Seen, Option<T>)> {
        let mut values = vec![None; self.seen.len() + 1];
        self.values.iter().for_each(|&(board, value)| values[board] = read(value).or(values[board]));
        self.interleaving.sorted(self.seen.iter().zip(values))
    }
}

/// Adds what it finds to the layout. Returns false if more steps might show more.
pub(super) fn learn(sample: &Sample<'_>, seen: &[Seen], layout: &mut Layout, notes: &mut Notes) -> bool {
    let fields = fields(sample, seen, layout);
    let mut is_settled = direction::learn(&fields, layout, notes);
    for field @ &Beside { slot, row, index, is_trailing, .. } in &fields {
        let is_known = layout.figures.iter().any(|known| known.slot == slot);
        if is_known || row.has_brackets() || layout.direction.is_some_and(|own| own.slot == slot) {
            continue;
        }
        let heading = layout.heading_of(row, index).filter(|_| matches!(slot, Slot::Column(_)));
        let name = heading.filter(|_| !row.name.is_score).unwrap_or(layout.name_of(row, index));
        let meaning = if name.is_game() {
            // A field that changes within games would excuse any break, whatever its name.
            let changes = within_games(&field.history(Some)).filter(|(a, b)| a != b).count();
            (10 * changes <= seen.len()).then_some(Meaning::GameNumber)
        } else if name.is_score {
            let scoring = best_scoring(&field.history(Value::figure), &[true, false]);
            is_settled &= scoring.is_some() || !field.is_common();
            Some(scoring.map_or(Meaning::FinalScore, Meaning::Score))
        } else if name.has("reward") {
            best_scoring(&field.history(Value::figure), &[false]).map(Meaning::Reward)
        } else if name.is_count() {
            // A count never falls within a game, as a direction's number or a clock's seconds do.
            (field.rises().contains(&Some(1)) && !field.rises().contains(&None)).then_some(Meaning::MoveCount)
        } else {
            None
        };
        let Some(meaning) = meaning.or_else(|| direction::words(field, name).map(Meaning::Words)) else {
            continue;
        };
        let place = || Name::of(layout.describe(row, index..index + 1).as_bytes());
        let name = if name == Name::NONE { place() } else { name };
        let is_trailing = match meaning {
            Meaning::FinalScore => is_trailing || field.starts_after_board,
            Meaning::GameNumber | Meaning::MoveCount => is_trailing && field.is_common(),
            _ => is_trailing,
        };
        match layout.figures.len() {
            MAX_FIGURES => notes.add(Note::Unchecked(name.to_string()), row.place),
            _ => layout.figures.push(Figure { slot, name, meaning, is_trailing }),
        }
    }
    is_settled
}

/// A column of a table is one field in all kinds of row.
fn fields<'a>(sample: &Sample<'a>, seen: &'a [Seen], layout: &Layout) -> Vec<Beside<'a>> {
    let (mut fields, mut record, interleaving) = (BTreeMap::new(), 0, layout.interleaving);
    let end = seen.last().map_or(0, |last| last.row) + MAX_CELLS;
    for (position, row) in sample.rows.iter().enumerate() {
        record += usize::from(row.is(Flags::FIRST_IN_RECORD));
        if position >= end && !row.name.is_score {
            continue;
        }
        let next = seen.partition_point(|one| one.row < position || one.record == 0 && one.source.is_none());
        let is_trailing = next > 0 && seen[next - 1..].iter().take(2).all(|one| one.record != record);
        let is_in_record = |index| seen.get(index).map(|one: &Seen| one.record == record);
        let starts_after_board = is_in_record(next.wrapping_sub(1)) == Some(true);
        let (table, cells, boards) = (&layout.table, sample.storage.cells_of(row), layout.boards_in(row));
        let is_claimed = table.claims(row, cells, boards.is_some());
        let is_beside = |&(index, _): &(usize, _)| match boards {
            _ if is_claimed => !table.boards.iter().any(|board| table.part_of(board, row).0.contains(&index)),
            _ => boards.map_or(!row.is(Flags::HEADING), |boards| !boards.has_cell(index)),
        };
        let is_alike = row.columns == table.columns && row.is(Flags::DELIMITED);
        for (index, &value) in (0..MAX_CELLS.max(layout.header.0.len())).zip(cells).filter(is_beside) {
            let column = table.column_of(row, index).min(u16::MAX.into()) as u16;
            let is_column = table.has(row) && (is_alike || layout.heading_of(row, index).is_some());
            let slot = if is_column { Slot::Column(column) } else { Slot::Cell(row.kind, index) };
            let values = Vec::new();
            let new =
                Beside { slot, row, index, is_trailing, starts_after_board, values, seen, interleaving };
            let field = fields.entry(slot).or_insert(new);
            field.is_trailing |= starts_after_board && is_in_record(next) == Some(false);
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
        let (mut tally, mut last) = (Tally::default(), None);
        let (mut compared, mut agreed, mut disagreed) = (0, 0, 0);
        for &(one, mut stated) in history.iter().filter(|(one, _)| one.verdict.is_some()) {
            let Some(board) = one.board else { continue };
            let way = one.ways().and_then(Directions::first);
            let reward = last.replace(board).zip(way).map(|(mut last, way)| last.slide(way));
            if !one.is_linked() {
                tally.start_game(&board);
                stated = stated.filter(|_| scoring.timing != Timing::Late);
            }
            let Some(found) = tally.take(scoring, stated, reward) else { continue };
            compared += 1;
            agreed += isize::from(found.order == Ordering::Equal && found.has_scored);
            disagreed += isize::from(found.order != Ordering::Equal);
        }
        let is_close = disagreed <= 2 || 10 * disagreed <= compared;
        (agreed > disagreed && is_close).then_some((disagreed - agreed, scoring))
    };
    let timings = [Timing::After, Timing::Before, Timing::Late];
    let ways = running.iter().flat_map(|&is_running| timings.map(|timing| Scoring { is_running, timing }));
    // A figure that stands only between games tells of no step, even if it agrees with one by chance.
    history.iter().find(|(one, stated)| one.is_linked() && stated.is_some())?;
    ways.filter_map(agreement).min_by_key(|&(rank, _)| rank).map(|(_, scoring)| scoring)
}
