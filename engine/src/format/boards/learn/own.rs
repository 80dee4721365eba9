//! The layout of `convert --to boards`, which its header gives. It holds games of any size and any start.

use super::direction::{meanings, spelled_conventions};
use crate::{
    format::boards::{
        layout::{
            Boards, DirectionField, Figure, Form, Layout, Meaning, Reading, Request, Role, Scoring, Slot,
            Timing, Window,
        },
        name::Name,
        row::{Field, Kind},
        scale::Scale,
        table::Header,
        write::columns,
    },
    rules::{Direction, Shape},
    tape::{LogLayout, Notes},
};

/// The columns before the board hold the game's number and the move's.
const COLUMNS_BEFORE: usize = 2;
const COLUMNS_AFTER: usize = 3;

/// The board's shape, if this is that header.
pub(in super::super) fn shape(Header(names): &Header) -> Option<Shape> {
    let mut shapes =
        Shape::all().filter(|shape| COLUMNS_BEFORE + shape.cells() + COLUMNS_AFTER == names.len());
    shapes.find(|&shape| columns(shape).zip(names).all(|(own, (_, name))| name.is(&own)))
}

pub(in super::super) fn layout(
    shape: Shape,
    header: Header,
    is_delimited: bool,
    request: Request,
    notes: &mut Notes,
) -> Layout {
    let length = COLUMNS_BEFORE + shape.cells();
    let windows = vec![Window { start: COLUMNS_BEFORE, scale: Scale::Values, role: Role::Game }];
    let boards = Boards { shape, form: Form::Windows, windows, is_proven: true, has_remnant: false };
    let mut layout =
        Layout { usual: Some((shape, Scale::Values)), is_own: true, header, ..Layout::new(request) };
    // With no direction, the cells after the board are part of its run.
    for length in length..=length + COLUMNS_AFTER {
        layout.kinds.insert(Kind::flat(Field::LINE, length), Reading::Boards(boards.clone()));
    }
    layout.table.is_delimited = is_delimited;
    layout.table.columns = layout.header.0.last().map_or(0, |&(last, _)| last + 1);
    let [game, moves, slot, reward] =
        [0, 1, length, length + 1].map(|index| Slot::Column(layout.header.0[index].0));
    let meanings = meanings(&spelled_conventions());
    let timing = Timing::Before;
    layout.direction = Some(DirectionField { slot, meanings, timing, is_trailing: false });
    let figure = |slot, name, meaning| Figure { slot, name: Name::of(name), meaning, is_trailing: false };
    let reward = figure(reward, b"reward", Meaning::Reward(Scoring { is_running: false, timing }));
    layout.figures =
        vec![figure(game, b"", Meaning::GameNumber), figure(moves, b"", Meaning::MoveCount), reward];
    let names: Vec<String> = columns(shape).collect();
    notes.layout.merge(LogLayout {
        tiles: vec![Scale::Values.words().0],
        board_fields: vec![format!("`{}` to `{}`", names[COLUMNS_BEFORE], names[length - 1])],
        direction_field: Some(format!("`{}`", names[length])),
        directions: [Direction::Left, Direction::Up, Direction::Right, Direction::Down]
            .map(|way| (way.name(), way))
            .into(),
        lanes: 1,
    });
    layout
}
