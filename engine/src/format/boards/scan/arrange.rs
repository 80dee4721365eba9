//! Puts the rows between a pair of brackets in the shape and the order in which they are meant.

use std::ops::Range;

use super::{Field, Flags, Kind, MAX_SIDE, Row, Rows};

/// A list that has closed. It may prove to be a column, as each list in `{"boards": [...], "moves": [...]}` is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct List {
    pub(super) rows: Range<usize>,
    pub(super) items: usize,
    pub(super) holds: Items,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Items {
    /// The list is one row.
    Cells,
    /// Each item is one row that is long enough for a board.
    Rows,
    /// Each item makes as many rows as the others.
    Records,
}

/// Makes one row of the last ones, if they are few and short enough to be the lines of a grid.
pub(super) fn join_grid(rows: &mut Rows, first: usize, whole: Row) -> bool {
    let lines = &rows.list[first..];
    let adjoin = |[above, below]: &[Row; 2]| above.start + above.kind.length == below.start;
    let is_line = |row: &Row| row.len() <= MAX_SIDE && row.kind.width == Kind::FLAT && row.is(Flags::ALONE);
    let is_grid = lines.len() <= MAX_SIDE && lines.iter().all(is_line) && lines.array_windows().all(adjoin);
    let Some(top) = lines.first().filter(|_| is_grid) else { return false };
    let width = match lines {
        [_] => Kind::FLAT,
        _ if lines.iter().all(|line| line.len() == top.len()) => top.len() as u8,
        _ => Kind::RAGGED,
    };
    let length = lines.iter().map(|line| line.kind.length).sum();
    rows.list[first] = Row { kind: Kind { length, width, ..whole.kind }, start: top.start, ..whole };
    rows.list.truncate(first + 1);
    true
}

/// Puts a record's directions and counts in front of its boards, wherever it has them.
pub(super) fn lead_with_short_rows(rows: &mut Rows, first: usize, max_long_rows: usize) {
    let rows = &mut rows.list[first..];
    let long_rows = rows.iter().filter(|row| !row.is(Flags::LOOSE)).count();
    if long_rows == 0 {
        return;
    }
    if long_rows <= max_long_rows {
        rows.sort_by_key(|row| (!row.is(Flags::LOOSE), !row.is(Flags::BARE) || row.len() > MAX_SIDE));
    }
    rows.iter_mut().for_each(|row| row.flags.remove(Flags::LOOSE));
}

/// Reads lists of the same length, give or take one, as columns: first every first item, and so on.
pub(super) fn zip(rows: &mut Rows, lists: &[List]) {
    let cells = |list: &List| rows.cells_of(&rows.list[list.rows.start]);
    let has_boards = |list: &&List| list.holds != Items::Cells || cells(list).iter().any(|one| one.is_wide());
    let size = |list: &&List| rows.list[list.rows.clone()].iter().map(Row::len).sum::<usize>();
    let Some(base) = lists.iter().filter(has_boards).rev().max_by_key(size) else { return };
    // A flat board of 16 cells is no column, even beside a list that happens to have 16 items.
    let is_board = |list: &List| {
        let is_size = |row: &Row| list.items == if base.holds == Items::Cells { 16 } else { row.len() };
        let taken = cells(list).iter().filter(|cell| cell.or_zero() != 0).count();
        let are_directions = cells(list).iter().all(|cell| cell.symbol().is_some()) && 2 * taken > list.items;
        rows.list[base.rows.clone()].iter().take(MAX_SIDE).any(is_size)
            && !are_directions
            && !cells(list).iter().any(|cell| cell.is_text() || cell.is_wide())
    };
    let mut columns: Vec<&List> = lists.iter().filter(|list| list.items.abs_diff(base.items) <= 1).collect();
    let is_copy = |list: &List| list == base || repeats(rows, list, base);
    columns.retain(|list| if list.holds == Items::Cells { !is_board(list) } else { is_copy(list) });
    columns.sort_by_key(has_boards);
    if columns.len() < 2 {
        return;
    }
    let first = lists[0].rows.start;
    let mut zipped = Vec::new();
    for (index, &row) in rows.list.iter().enumerate().skip(first) {
        if index == base.rows.start {
            zipped.extend((0..=base.items).flat_map(|item| items(&rows.list, &columns, item)));
        }
        if columns.iter().all(|list| !list.rows.contains(&index)) {
            zipped.push(row);
        }
    }
    rows.list.splice(first.., zipped);
}

/// The rows of this item of each column.
fn items<'a>(rows: &'a [Row], columns: &'a [&List], item: usize) -> impl Iterator<Item = Row> + 'a {
    columns.iter().filter(move |list| item < list.items).flat_map(move |list| {
        let rows = &rows[list.rows.clone()];
        let each = list.rows.len() / list.items;
        let (kind, start) = (Kind::flat(Field::child(rows[0].kind.field, 0), 1), rows[0].start + item as u32);
        let cell =
            (list.holds == Items::Cells).then(|| Row { kind, start, flags: Flags::empty(), ..rows[0] });
        let whole = if cell.is_some() { &[] } else { &rows[item * each..][..each] };
        cell.into_iter().chain(whole.iter().copied())
    })
}

/// Whether one list mostly has the other's rows, perhaps one item later or earlier and on another scale. Two
/// games that are equally long do not.
fn repeats(rows: &Rows, list: &List, other: &List) -> bool {
    let taken = |row: &Row| rows.cells_of(row).iter().map(|cell| cell.or_zero() != 0);
    let (own, others) = (&rows.list[list.rows.clone()], &rows.list[other.rows.clone()]);
    let is_alike = |own: &[Row], others: &[Row]| {
        let alike = own.iter().zip(others).filter(|(a, b)| taken(a).eq(taken(b))).count();
        4 * alike > 3 * own.len().min(others.len())
    };
    (list.holds, other.holds) == (Items::Rows, Items::Rows)
        && (is_alike(own, others) || is_alike(&own[1..], others) || is_alike(own, &others[1..]))
}

/// Whether two of the lists, which could not be held back to be zipped, look like columns.
pub(super) fn has_long_columns(lists: &[List], is_object: bool) -> bool {
    let are_columns = |list: &List, other: &List| match (list.holds, other.holds) {
        (Items::Rows, Items::Rows) => !std::ptr::eq(list, other) && list.items == other.items,
        (Items::Rows | Items::Records, Items::Cells) => is_object && list.items.abs_diff(other.items) <= 1,
        _ => false,
    };
    lists.iter().any(|list| list.items > 1 << 12 && lists.iter().any(|other| are_columns(list, other)))
}
