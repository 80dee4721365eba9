//! Rows of a kind that has no boards. One may still be a damaged board, which must not vanish.

use super::{Finder, Sink, TELLING_TILES, short_row};
use crate::{
    format::boards::{
        layout::{Layout, Reading, Scale},
        row::{Flags, Kind, Row, counts_up},
        scan::MIN_BOARD_CELLS,
        value::Value,
    },
    rules::Error,
    tape::Note,
};

impl Finder {
    #[inline]
    pub(super) fn stray(
        &mut self,
        row: &Row,
        cells: &[Value],
        reading: Option<&Reading>,
        layout: &Layout,
        sink: &mut impl Sink,
    ) {
        let Some((shape, scale)) = layout.usual.filter(|_| !row.is(Flags::HEADING)) else {
            return;
        };
        if cells.is_empty() {
            let error = Error::unexpected("a bracket that is never closed", "the rest of the record");
            return self.damage(error, row.place, sink);
        }
        if let Some(stack) =
            self.stack.as_mut().filter(|stack| row.gap <= stack.max_gap && !row.is(Flags::COMMENT))
        {
            stack.fault = Some(Error::unexpected(format_args!("a row of {} cells", row.len()), stack.width));
            let filler = vec![Value::BLANK; stack.width];
            return self.stack_up(&filler, layout, sink);
        }
        if row.len() > 1 && layout.has_lines_in(row.kind.field) {
            return self.damage(Error::unexpected("lists that make no grid", "a board"), row.place, sink);
        }
        let longest = layout.longest_in(row.kind.field);
        if longest.is_none() && row.len() < TELLING_TILES {
            return;
        }
        let is_tile =
            |&cell: &Value| if scale == Scale::Nibbles { cell.may_be_tile() } else { scale.holds(cell) };
        let tiles = cells.iter().filter(|cell| is_tile(cell)).count();
        let is_telling = tiles >= TELLING_TILES
            && 4 * tiles >= 3 * row.len().min(2 * shape.cells())
            && !cells.is_sorted_by(|a, b| a.or_zero() < b.or_zero());
        let is_regular = matches!(reading, Some(Reading::Other { is_regular: true, .. }));
        let is_in_place = longest.is_some_and(|longest| row.len() <= longest + 2) && !counts_up(cells);
        let is_mostly_tiles = tiles >= MIN_BOARD_CELLS
            && (4 * tiles >= 3 * row.len() || (self.has_board && 2 * tiles >= shape.cells()));
        let ends_in_tile = cells.iter().rev().take(2).any(is_tile);
        let is_cut_off = row.is(Flags::CUT_OFF) && ends_in_tile;
        let is_damaged = is_in_place && (is_telling || (!is_regular && (is_mostly_tiles || is_cut_off)));
        if row.is(Flags::COMMENT) {
            if is_damaged {
                sink.notes().add(Note::Fragment, row.place);
            }
        } else if is_damaged {
            let error = match row.kind.width {
                Kind::RAGGED => Error::unexpected("rows of different lengths", "a board"),
                _ if tiles >= shape.cells() => Error::unexpected("a row unlike the others", "a board"),
                _ => short_row(tiles, shape),
            };
            self.damage(error, row.place, sink);
        } else if is_telling && cells.iter().any(|cell| cell.or_zero() != 0) {
            sink.notes().add(Note::SideField(layout.describe(row, 0..row.len())), row.place);
        } else if is_in_place && !is_regular && is_fragment(row, cells, tiles) {
            sink.notes().add(Note::Fragment, row.place);
        }
    }
}

/// Whether a short row in the place of a board may be what is left of one.
fn is_fragment(row: &Row, cells: &[Value], tiles: usize) -> bool {
    match cells {
        [cell] => cell.is_text(),
        _ => row.is(Flags::ALONE) && 2 * tiles >= cells.len(),
    }
}
