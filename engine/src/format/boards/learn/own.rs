//! The layout of `convert --to boards`, which its header gives. It holds games of any size and any start.

use super::{direction::meanings, direction::spelled_conventions, write::columns, *};

/// The columns before the board hold the game's number and the move's.
const COLUMNS_BEFORE: usize = 2;
const COLUMNS_AFTER: usize = 3;

/// The board's shape, if this is that header.
pub(in super::super) fn shape(Header(names): &Header) -> Option<Shape> {
    let mut shapes = Shape::all().filter(|one| COLUMNS_BEFORE + one.cells() + COLUMNS_AFTER == names.len());
    shapes.find(|&shape| columns(shape).zip(names).all(|(own, (_, name))| name.is(&own)))
}

/// Completes a layout that has that header.
pub(in super::super) fn fill(layout: &mut Layout, shape: Shape, notes: &mut Notes) {
    let length = COLUMNS_BEFORE + shape.cells();
    let windows = vec![Window { start: COLUMNS_BEFORE, scale: Scale::Values, role: Role::Game }];
    let boards = Boards { shape, form: Form::Windows, windows, is_proven: true, has_remnant: false };
    (layout.usual, layout.is_own) = (Some((shape, Scale::Values)), true);
    (layout.interleaving, layout.echoes) = (Interleaving::NONE, 0);
    // With no direction, the cells after the board are part of its run.
    for length in length..=length + COLUMNS_AFTER {
        layout.kinds.insert(Kind::flat(Field::LINE, length), Reading::Boards(boards.clone()));
    }
    layout.table.columns = layout.header.0.last().map_or(0, |&(last, _)| last + 1);
    let column = |index: usize| Slot::Column(layout.header.0[index].0);
    let (meanings, timing) = (meanings(&spelled_conventions()), Timing::Before);
    layout.direction = Some(DirectionField { slot: column(length), meanings, timing, is_trailing: false });
    let (Header(names), is_trailing) = (&layout.header, false);
    let figure = |at, meaning| Figure { slot: column(at), name: names[at].1, meaning, is_trailing };
    let reward = figure(length + 1, Meaning::Reward(Scoring { is_running: false, timing }));
    layout.figures = vec![figure(0, Meaning::GameNumber), figure(1, Meaning::MoveCount), reward];
    let names: Vec<String> = columns(shape).collect();
    notes.layout.merge(LogLayout {
        tiles: vec![Scale::Values.words().0],
        board_fields: vec![format!("`{}` to `{}`", names[COLUMNS_BEFORE], names[length - 1])],
        direction_field: Some(format!("`{}`", names[length])),
        directions: [3, 0, 1, 2].map(|index| Direction::ALL[index]).map(|way| (way.name(), way)).into(),
        lanes: 1,
    });
}
