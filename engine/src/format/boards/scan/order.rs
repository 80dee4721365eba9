//! Puts numbered cells in the order of their numbers, where a header or sorted keys have them as `c1, c10, c11, ...`.

use super::{Flags, MIN_BOARD_CELLS, Row, Scanner, Value};

/// Each stretch of names that differ only in their numbers and are not in order: its first row, and the indexes of its
/// names in the right order.
pub(super) fn stretches(named: &[Row]) -> Vec<(Row, Vec<usize>)> {
    let numbered: Vec<_> = named.iter().filter_map(|row| Some((row, row.name.number()?))).collect();
    let stretches = numbered.chunk_by(|(a, _), (b, _)| a.name.letters().eq(b.name.letters()));
    let sort = |stretch: &[(&Row, u64)]| {
        let mut order: Vec<usize> = (0..stretch.len()).collect();
        order.sort_by_key(|&index| stretch[index].1);
        let are_distinct = order.is_sorted_by(|&a, &b| stretch[a].1 < stretch[b].1);
        (order.len() >= MIN_BOARD_CELLS && are_distinct && !order.is_sorted()).then(|| (*stretch[0].0, order))
    };
    stretches.filter_map(sort).collect()
}

pub(super) fn apply(order: &[usize], cells: &mut [Value]) {
    if let Some(cells) = cells.get_mut(..order.len()) {
        let sorted: Vec<Value> = order.iter().map(|&index| cells[index]).collect();
        cells.copy_from_slice(&sorted);
    }
}

impl Scanner {
    /// Takes the order from a line that is a header, and applies it to any other line.
    pub(super) fn put_columns_in_order(&mut self) {
        let rows = &self.rows.list[self.ready..];
        if rows.len() >= MIN_BOARD_CELLS && rows[0].is(Flags::HEADING) {
            let header = stretches(rows);
            // A line of prose is no new header.
            if !header.is_empty() || rows[0].is(Flags::DELIMITED) {
                self.order = header;
            }
        }
        for (first, order) in &self.order {
            for row in rows.iter().filter(|row| row.is(Flags::BARE)) {
                let column = usize::from(first.column) + usize::from(row.has_index(first.columns.into()));
                let cells = &mut self.rows.cells[row.start as usize..][..row.len()];
                apply(order, cells.get_mut(column.wrapping_sub(row.column.into())..).unwrap_or_default());
            }
        }
    }
}
