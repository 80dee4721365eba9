//! Picks the boards out of rows, by a layout. What may be a board and does not fit is named.

mod stray;

use super::{
    layout::{Boards, Form, Header, Layout, Reading, Role, Scale, Window},
    link::Directions,
    row::{Flags, Kind, Row, counts_up},
    scan::MIN_BOARD_CELLS,
    value::Value,
};
use crate::{
    rules::{Board, Error, Grid, Place, Shape},
    tape::{Note, Notes},
};

/// So many tiles in a row are hardly there by chance.
pub(super) const TELLING_TILES: usize = 9;

/// At most so many boards of a record wait for the one that they come after.
const MAX_EARLY_BOARDS: usize = 3;

/// What the log says beside a board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Marks {
    pub(super) direction: Option<Directions>,
    pub(super) moves: Option<u64>,
    pub(super) game: Option<Value>,
}

/// A kind of row, and the start of a window in it.
pub(super) type Source = (Kind, usize);

/// A board, or what stands in the place of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Found {
    pub(super) board: Result<Grid, Error>,
    pub(super) place: Place,
    pub(super) source: Option<Source>,
}

/// Where boards go.
pub(super) trait Sink {
    fn board(&mut self, found: Found, marks: Marks);
    fn notes(&mut self) -> &mut Notes;

    /// A short cut for a board that needs no place. Says whether it has been taken.
    fn usual_board(&mut self, _: Board, _: Marks) -> bool {
        false
    }
}

/// The rows of a grid so far.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Stack {
    rows: usize,
    width: usize,
    max_gap: u8,
    shape: Shape,
    window: Window,
    top: Row,
    fault: Option<Error>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Finder {
    stack: Option<Stack>,
    stacked_cells: Vec<Value>,
    early: Vec<Found>,
    /// For the next board.
    marks: Marks,
    /// The line of headings since the last board.
    pub(super) header: Header,
    has_board: bool,
    has_board_in_record: bool,
    is_after_damage: bool,
}

/// Whether a row calls for a new look at the layout.
#[inline]
pub(super) fn is_puzzling(row: &Row, cells: &[Value], reading: Option<&Reading>, layout: &Layout) -> bool {
    let tiles = || cells.iter().filter(|cell| cell.may_be_tile()).count();
    let has_number =
        |least: u64| cells.iter().any(|cell| cell.number().is_some_and(|number| number >= least));
    match (reading, layout.usual) {
        (Some(Reading::Boards(_) | Reading::Other { is_regular: true, is_beside_game: true }), _) => false,
        _ if row.is(Flags::HEADING) => false,
        (Some(_), _) => tiles() >= TELLING_TILES && has_number(1),
        (None, None) => has_number(0) || (row.len() > 1 && tiles() > 0),
        // The least opening.
        (None, Some((_, Scale::Nibbles))) => has_number(0x11),
        (None, _) if row.len() == 1 => false,
        (None, _) => {
            tiles() >= MIN_BOARD_CELLS.min(if row.is(Flags::ALONE) { row.len() } else { usize::MAX })
        }
    }
}

impl Finder {
    /// Whether it holds no place.
    pub(super) fn is_between_boards(&self) -> bool {
        self.stack.is_none() && self.early.is_empty()
    }

    #[inline(always)]
    pub(super) fn row(
        &mut self,
        row: &Row,
        cells: &[Value],
        reading: Option<&Reading>,
        layout: &Layout,
        sink: &mut impl Sink,
    ) {
        if row.is(Flags::FIRST_IN_RECORD) {
            self.end_record(sink);
        }
        if row.is(Flags::HEADING) {
            self.heading(row);
        }
        self.mark(row.kind, cells, layout);
        match reading {
            Some(Reading::Boards(boards)) if !cells.is_empty() => {
                self.boards(row, cells, boards, layout, sink)
            }
            _ => self.stray(row, cells, reading, layout, sink),
        }
    }

    pub(super) fn finish(&mut self, sink: &mut impl Sink) {
        self.end_record(sink);
        self.break_stack(1, sink);
    }

    #[inline]
    fn end_record(&mut self, sink: &mut impl Sink) {
        self.send_early(sink);
        if std::mem::take(&mut self.has_board_in_record) {
            self.marks.game = None;
        }
        self.is_after_damage = false;
    }

    pub(super) fn heading(&mut self, row: &Row) {
        if row.is(Flags::FIRST_IN_RECORD) {
            self.header.clear();
        }
        if self.header.last().is_none_or(|&(column, _)| column < row.column) {
            self.header.push((row.column, row.name));
        }
    }

    #[inline(always)]
    fn mark(&mut self, kind: Kind, cells: &[Value], layout: &Layout) {
        if let Some(field) = layout.direction.as_ref().filter(|field| field.slot.kind == kind)
            && let Some(symbol) = cells[field.slot.index].symbol()
        {
            self.marks.direction = Some(field.meanings[symbol.index()]);
        }
        // A count over the whole log never starts again, so the least tells.
        for slot in layout.move_counts.iter().filter(|slot| slot.kind.field == kind.field) {
            if let Some(cell) = cells.get(slot.index).filter(|_| slot.kind == kind || layout.is_own) {
                self.marks.moves = Some(cell.or_zero().min(self.marks.moves.unwrap_or(u64::MAX)));
            }
        }
        if let Some(slot) = layout.game_number.filter(|slot| slot.kind.field == kind.field)
            && let Some(&cell) = cells.get(slot.index).filter(|_| slot.kind == kind || layout.is_own)
        {
            self.marks.game = Some(cell).filter(|&cell| cell != Value::BLANK);
        }
    }

    #[inline(always)]
    fn boards(&mut self, row: &Row, cells: &[Value], boards: &Boards, layout: &Layout, sink: &mut impl Sink) {
        let (shape, first) = (boards.shape, &boards.windows[0]);
        if let Form::Stack { width, max_gap } = boards.form {
            let line = &cells[first.start..][..width];
            if self.stack.as_ref().is_some_and(|stack| row.gap > stack.max_gap || stack.width != width) {
                self.break_stack(2, sink);
            }
            let is_top = || 2 * line.iter().filter(|&&cell| first.scale.holds(cell)).count() > width;
            if self.stack.is_none() && is_top() {
                self.stack =
                    Some(Stack { rows: 0, width, max_gap, shape, window: *first, top: *row, fault: None });
            }
            return self.stack_up(line, layout, sink);
        }
        if self.stack.is_some() {
            self.break_stack(2, sink);
        }
        if boards.form == Form::Windows {
            if boards.has_remnant && cells.last() != Some(&Value::BLANK) {
                sink.notes().add(Note::Fragment, row.place);
            }
            for window in &boards.windows {
                self.window(row, &cells[window.start..], shape, window, layout, sink);
            }
            return;
        }
        let series = cells[first.start..].chunks_exact(first.scale.cells(shape));
        let rest = series.remainder();
        series.for_each(|cells| self.window(row, cells, shape, first, layout, sink));
        if !rest.is_empty() {
            self.damage(short_row(rest.len(), shape), row.place, sink);
        }
    }

    #[inline(always)]
    fn window(
        &mut self,
        row: &Row,
        cells: &[Value],
        shape: Shape,
        window: &Window,
        layout: &Layout,
        sink: &mut impl Sink,
    ) {
        /// Exponents that count up are headings.
        const COUNTING_UP: Board = Board::from_bits(0xfedc_ba98_7654_3210);
        if window.role == Role::Game
            && let Some(board) = window.scale.packed(shape, cells)
            && board != COUNTING_UP
            && sink.usual_board(board, self.marks)
        {
            self.note_sent(false);
            self.send_early(sink);
        } else {
            self.any_window(row, cells, shape, window, layout, sink);
        }
    }

    #[inline(never)]
    fn any_window(
        &mut self,
        row: &Row,
        cells: &[Value],
        shape: Shape,
        &Window { start, scale, role }: &Window,
        layout: &Layout,
        sink: &mut impl Sink,
    ) {
        let cells = &cells[..scale.cells(shape)];
        let board = scale.board(shape, cells);
        let is_text = || {
            let is_foreign =
                |&&cell: &&Value| cell.is_text() || (row.is(Flags::COMMENT) && !scale.holds(cell));
            2 * cells.iter().filter(is_foreign).count() > cells.len()
        };
        if (board.is_err() && is_text())
            || (counts_up(cells) && (board.is_err() || cells.len() >= TELLING_TILES))
        {
            return;
        }
        if role == Role::Side {
            let name = layout.describe(row, start..row.len().min(start + cells.len()));
            return sink.notes().add(Note::SideField(name), row.place);
        }
        let board = board.map_err(|cell| Error::unexpected(cell, scale.expected()));
        let found = Found { board, place: row.place, source: Some((row.kind, start)) };
        if role == Role::Early && self.early.len() < MAX_EARLY_BOARDS {
            self.early.push(found);
        } else {
            self.send(found, sink);
            self.send_early(sink);
        }
    }

    fn send(&mut self, found: Found, sink: &mut impl Sink) {
        let is_damaged = found.board.is_err();
        sink.board(found, self.marks);
        self.note_sent(is_damaged);
    }

    #[inline(always)]
    fn note_sent(&mut self, is_damaged: bool) {
        self.marks = Marks { game: self.marks.game, ..Marks::default() };
        (self.has_board, self.has_board_in_record, self.is_after_damage) = (true, true, is_damaged);
        self.header.clear();
    }

    #[inline(always)]
    fn send_early(&mut self, sink: &mut impl Sink) {
        while !self.early.is_empty() {
            let found = self.early.remove(0);
            self.send(found, sink);
        }
    }

    /// One board may have fallen into several pieces.
    #[cold]
    fn damage(&mut self, error: Error, place: Place, sink: &mut impl Sink) {
        if !self.is_after_damage {
            self.send(Found { board: Err(error), place, source: None }, sink);
        }
    }

    #[inline(always)]
    fn stack_up(&mut self, line: &[Value], layout: &Layout, sink: &mut impl Sink) {
        let Some(stack) = &mut self.stack else { return };
        self.stacked_cells.extend_from_slice(line);
        stack.rows += 1;
        if self.stacked_cells.len() >= stack.shape.cells() {
            self.end_stack(layout, sink);
        }
    }

    fn end_stack(&mut self, layout: &Layout, sink: &mut impl Sink) {
        let Some(stack) = self.stack.take() else { return };
        let mut cells = std::mem::take(&mut self.stacked_cells);
        match stack.fault {
            Some(error) => self.damage(error, stack.top.place, sink),
            None => self.window(&stack.top, &cells, stack.shape, &stack.window, layout, sink),
        }
        cells.clear();
        self.stacked_cells = cells;
    }

    /// A grid has ended early. With fewer than so many rows, it may have been none.
    #[cold]
    fn break_stack(&mut self, telling_rows: usize, sink: &mut impl Sink) {
        let Some(Stack { rows, width, shape, top, .. }) = self.stack.take() else { return };
        self.stacked_cells.clear();
        if top.is(Flags::COMMENT) {
            return;
        }
        if rows < telling_rows {
            return sink.notes().add(Note::Fragment, top.place);
        }
        let found = format_args!("a grid that ends after row {rows}");
        self.damage(
            Error::unexpected(found, format_args!("{} rows", shape.cells() / width)),
            top.place,
            sink,
        );
    }
}

#[cold]
fn short_row(tiles: usize, shape: Shape) -> Error {
    let plural = if tiles == 1 { "" } else { "s" };
    Error::unexpected(format_args!("a row of {tiles} tile{plural}"), format_args!("{} tiles", shape.cells()))
}
