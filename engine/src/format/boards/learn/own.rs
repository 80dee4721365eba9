//! The layout of `convert --to boards`, which its header gives. It holds games of any size and any start.

use super::direction::{meanings, spelled_conventions};
use crate::{
    format::boards::{
        layout::{
            Boards, DirectionField, Figure, Form, Layout, Meaning, Reading, Request, Role, Scale, Scoring,
            Slot, Timing, Window,
        },
        row::{Field, Flags, Kind, Name, Row},
        write::columns,
    },
    rules::{Direction, MAX_SIDE, Shape},
    tape::LogLayout,
};

/// The columns before the board hold the game's number and the move's.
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

pub(in super::super) fn layout(shape: Shape, request: Request) -> (Layout, LogLayout) {
    let length = COLUMNS_BEFORE + shape.cells();
    let windows = vec![Window { start: COLUMNS_BEFORE, scale: Scale::Values, role: Role::Game }];
    let boards = Boards { shape, form: Form::Windows, windows, is_proven: true, has_remnant: false };
    let mut layout = Layout { usual: Some((shape, Scale::Values)), is_own: true, ..Layout::new(request) };
    // With no direction, the cells after the board are part of its run.
    for length in length..=length + COLUMNS_AFTER {
        layout.kinds.insert(Kind::flat(Field::LINE, length), Reading::Boards(boards.clone()));
    }
    let [game, moves, slot, reward] = [0, 1, length, length + 1].map(|column| Slot::Column(column as u16));
    let meanings = meanings(&spelled_conventions());
    let timing = Timing::Before;
    layout.direction = Some(DirectionField { slot, meanings, timing, is_trailing: false });
    let figure = |slot, name, meaning| Figure { slot, name: Name::of(name), meaning, is_trailing: false };
    let reward = figure(reward, b"reward", Meaning::Reward(Scoring { is_running: false, timing }));
    layout.figures =
        vec![figure(game, b"", Meaning::GameNumber), figure(moves, b"", Meaning::MoveCount), reward];
    let names: Vec<String> = columns(shape).collect();
    let description = LogLayout {
        tiles: vec![Scale::Values.words().0],
        board_fields: vec![format!("`{}` to `{}`", names[COLUMNS_BEFORE], names[length - 1])],
        direction_field: Some(format!("`{}`", names[length])),
        directions: [Direction::Left, Direction::Up, Direction::Right, Direction::Down]
            .map(|way| (way.name(), way))
            .into(),
        lanes: 1,
    };
    (layout, description)
}
