//! The layout of `convert --to boards`, which its header gives. It holds games of any size and any start.

use super::marks::words_in;
use crate::{
    format::boards::{
        layout::{Boards, Form, Layout, Reading, Role, Scale, Slot, Window},
        row::{Field, Flags, Kind, Row},
        write::columns,
    },
    rules::{Direction, MAX_SIDE, Shape},
    tape::LogLayout,
};

/// The game's number and the move's.
const COLUMNS_BEFORE: usize = 2;
const COLUMNS_AFTER: usize = 3;

/// The board's shape, if the rows start with that header.
#[inline(always)]
pub(in super::super) fn shape_in_header(rows: &[Row]) -> Option<Shape> {
    rows.first().filter(|first| {
        first.flags.contains(Flags::HEADING | Flags::FIRST_IN_RECORD) && first.name.is("game")
    })?;
    shape_in_headings(rows)
}

#[cold]
fn shape_in_headings(rows: &[Row]) -> Option<Shape> {
    let count =
        1 + rows[1..].iter().take_while(|row| row.len() == 1 && !row.is(Flags::FIRST_IN_RECORD)).count();
    let sides = || 1..=MAX_SIDE as u8;
    let shapes = sides().flat_map(|rows| sides().map(move |cols| Shape { rows, cols }));
    let mut shapes = shapes.filter(|shape| COLUMNS_BEFORE + shape.cells() + COLUMNS_AFTER == count);
    shapes.find(|&shape| columns(shape).zip(rows).all(|(name, row)| row.name.is(&name)))
}

pub(in super::super) fn layout(shape: Shape) -> (Layout, LogLayout) {
    let length = COLUMNS_BEFORE + shape.cells();
    let windows = vec![Window { start: COLUMNS_BEFORE, scale: Scale::Values, role: Role::Game }];
    let reading =
        Reading::Boards(Boards { shape, form: Form::Windows, windows, is_proven: true, has_remnant: false });
    let slot = |index| Slot { kind: Kind::flat(Field::LINE, length), index };
    let layout = Layout {
        // With no direction, the cells after the board are part of its run.
        kinds: (length..=length + COLUMNS_AFTER)
            .map(|length| (Kind::flat(Field::LINE, length), reading.clone()))
            .collect(),
        usual: Some((shape, Scale::Values)),
        direction: Some(words_in(Slot { kind: Kind::flat(Field::of_word(length as u16, 0), 1), index: 0 })),
        move_counts: vec![slot(1)],
        game_number: Some(slot(0)),
        is_own: true,
        ..Layout::UNKNOWN
    };
    let names: Vec<String> = columns(shape).collect();
    let description = LogLayout {
        tiles: vec![Scale::Values.name()],
        board_fields: vec![format!("`{}` to `{}`", names[COLUMNS_BEFORE], names[length - 1])],
        direction_field: Some(format!("`{}`", names[length])),
        directions: Direction::ALL.map(|way| (way.name(), way)).into(),
        lanes: 1,
    };
    (layout, description)
}
