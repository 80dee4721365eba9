//! Picks the boards out of rows, by a layout, and sends each on with what the log says beside it.

mod stray;

use std::fmt::Display;

use super::*;

/// So many tiles in a row are hardly there by chance.
pub(super) const TELLING_TILES: usize = 9;

/// At most so many boards of a record wait for the one that they come after.
const MAX_EARLY_BOARDS: usize = 3;

/// What the log says beside a board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Marks {
    pub(super) direction: Option<Directions>,
    pub(super) stated: Stated,
}

impl Marks {
    /// Keeps some of the figures, and no direction.
    pub(super) fn retain(&mut self, layout: &Layout, is_kept: impl Fn(&Figure) -> bool) {
        for (_, value) in layout.figures.iter().zip(&mut self.stated).filter(|(figure, _)| !is_kept(figure)) {
            *value = Value::BLANK;
        }
        self.direction = None;
    }
}

/// Where boards come from: a kind of row, and the start of a window in it.
pub(super) type Source = (Kind, usize);

/// Where a board stands and what is beside it, with the layout that found it and the tape that takes its game.
pub(super) struct Context<'a> {
    pub(super) place: Place,
    pub(super) marks: &'a Marks,
    pub(super) layout: &'a Layout,
    pub(super) tape: &'a mut Tape,
}

/// Where boards go.
pub(super) trait Sink {
    /// Takes a board, or the error of what stands in the place of one.
    fn board(&mut self, board: Result<Grid, Error>, source: Option<Source>, context: &mut Context<'_>);

    /// The fast path for a 4x4 board. Says whether it has been taken.
    fn usual_board(&mut self, _: Cells, _: &mut Context<'_>) -> bool {
        false
    }

    /// Takes a score that stands after the last board, and that no later board will take.
    fn closing_score(&mut self, _figure: usize, _: Value, _: &mut Context<'_>) {}
}

/// The lines of a grid so far.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Stack {
    lines: Lines,
    shape: Shape,
    window: Window,
    top: Row,
    /// The length of a row in it that is no line of the grid.
    fault: Option<usize>,
}

/// What one row leaves to the next.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Pending {
    stack: Option<Stack>,
    stacked_cells: Vec<Value>,
    early: Vec<(Result<Grid, Error>, Option<Source>, Place)>,
    /// What the log has said since the last board.
    pub(super) marks: Marks,
    /// Where the latest score among those marks stands.
    score_place: Option<Place>,
    /// The line of headings since the last board.
    pub(super) header: Header,
    /// The tiles in the latest rows that no layout reads.
    unread_tiles: usize,
    is_after_damage: bool,
}

impl Pending {
    /// Whether it holds no place in the text.
    pub(super) fn is_between_boards(&self) -> bool {
        self.stack.is_none() && self.early.is_empty() && self.score_place.is_none()
    }

    pub(super) fn context<'a>(&'a self, place: Place, layout: &'a Layout, tape: &'a mut Tape) -> Context<'a> {
        Context { place, marks: &self.marks, layout, tape }
    }
}

/// Whether a row may hold boards or a score that the layout does not know of.
#[inline(always)]
pub(super) fn is_puzzling(row: &Row, cells: &[Value], reading: Option<&Reading>, layout: &Layout) -> bool {
    const LEAST_OPENING: u64 = 0x11;
    let tiles = || cells.iter().filter(|cell| cell.may_be_tile()).count();
    let has_number = |least: u64| cells.iter().any(|cell| cell.number() >= Some(least));
    let is_symbol = |cell: &Value| cell.symbol().is_some();
    match (reading, layout.usual) {
        (Some(Reading::Boards(_) | Reading::Regular), _) => false,
        (_, Some((_, Scale::Values | Scale::Exponents))) if row.len() == 1 && !row.name.is_score => false,
        _ if row.is(Flags::HEADING) || layout.table.claims(row, cells, true) => false,
        (None, _) if row.name.is_score => true,
        (Some(_), _) => tiles() >= TELLING_TILES && has_number(1),
        (None, None) => {
            has_number(0) || (row.len() > 1 && tiles() > 0) || cells.first().is_some_and(is_symbol)
        }
        (None, Some((_, Scale::Nibbles))) => has_number(LEAST_OPENING),
        (None, _) => tiles() >= MIN_BOARD_CELLS || (row.is(Flags::ALONE) && tiles() == row.len()),
    }
}

pub(super) struct Finder<'a, S> {
    pub(super) pending: &'a mut Pending,
    pub(super) layout: &'a Layout,
    pub(super) sink: &'a mut S,
    pub(super) tape: &'a mut Tape,
}

impl<S: Sink> Finder<'_, S> {
    #[inline(always)]
    pub(super) fn row(&mut self, row: &Row, cells: &[Value], reading: Option<&Reading>) {
        if row.is(Flags::FIRST_IN_RECORD) {
            self.end_record();
        }
        match reading.and_then(Reading::boards) {
            _ if row.is(Flags::HEADING) => self.pending.header.add(row, cells),
            boards if self.layout.table.claims(row, cells, boards.is_some()) => self.columns(row, cells),
            Some(boards) if !cells.is_empty() => self.boards(row, cells, boards),
            _ => {
                self.mark(row, cells);
                self.stray(row, cells, reading);
            }
        }
    }

    pub(super) fn end_record(&mut self) {
        self.send_early();
        self.pending.is_after_damage = false;
    }

    pub(super) fn finish(&mut self) {
        self.end_record();
        self.break_stack(1);
        self.layout.scores(|figure| !figure.is_late()).for_each(|index| self.close_score(index));
    }

    #[inline(always)]
    fn mark(&mut self, row: &Row, cells: &[Value]) {
        if self.layout.direction.is_some() || !self.layout.figures.is_empty() {
            let first_column = self.layout.table.has(row).then(|| self.layout.table.column_of(row, 0));
            self.mark_slots(row, |slot| slot.value_in(row, first_column, cells));
        }
    }

    #[inline(always)]
    fn mark_slots(&mut self, row: &Row, value: impl Fn(Slot) -> Option<Value>) {
        let said = |field: &DirectionField| Some(field.meanings[value(field.slot)?.symbol()?.index()]);
        self.pending.marks.direction =
            self.layout.direction.as_ref().and_then(said).or(self.pending.marks.direction);
        for (index, figure) in self.layout.figures.iter().enumerate() {
            let Some(value) = value(figure.slot) else { continue };
            if figure.is_score() {
                self.close_score(index);
                self.pending.score_place = Some(row.place);
                if value.is_text() {
                    self.tape.notes.add(Note::Unchecked(figure.name.to_string()), row.place);
                }
            }
            self.pending.marks.stated[index] = value;
        }
    }

    /// A score that is still waiting for a board, when the next one comes or the text ends, belongs to the game before it.
    fn close_score(&mut self, figure: usize) {
        let value = std::mem::take(&mut self.pending.marks.stated[figure]);
        if let Some(place) = self.pending.score_place.filter(|_| value != Value::BLANK) {
            self.sink.closing_score(figure, value, &mut self.pending.context(place, self.layout, self.tape));
        }
    }

    /// Reads a row of a table by its columns. Whatever stands in those of a board is a board, or an error.
    #[cold]
    fn columns(&mut self, row: &Row, cells: &[Value]) {
        let table = &self.layout.table;
        let value = |slot: Slot, is_late: bool| {
            let index =
                (0..cells.len()).find(|&index| slot == Slot::Column(table.column_of(row, index) as u16))?;
            let column = table.column_of(row, index);
            (table.late.iter().any(|late| late.contains(&column)) == is_late).then_some(cells[index])
        };
        self.mark_slots(row, |slot| value(slot, false));
        for board in &table.boards {
            let (own, window) = table.part_of(board, row);
            if let Some(window) = window.filter(|_| !cells[own.start].is_text()) {
                self.window(row, &cells[own.start..], board.shape, &window);
            } else if board.window.is_none_or(|window| window.role != Role::Side)
                && cells[own].iter().any(|&cell| cell != Value::BLANK)
                && !row.is(Flags::COMMENT)
            {
                let tiles = format_args!("{} tiles", board.shape.cells());
                self.damage("something else in the columns of a board", tiles, row.place);
            }
        }
        self.mark_slots(row, |slot| value(slot, true));
    }

    #[inline(always)]
    fn boards(&mut self, row: &Row, cells: &[Value], boards: &Boards) {
        let Boards { shape, form, ref windows, has_remnant, .. } = *boards;
        let window = windows[0];
        let goes_on = |stack: &Stack| matches!(form, Form::Stack(lines) if lines.width == stack.lines.width && row.gap <= stack.lines.max_gap);
        if self.pending.stack.as_ref().is_some_and(|stack| !goes_on(stack)) {
            self.break_stack(2);
        }
        if let Form::Stack(lines) = form {
            let line = &cells[window.start..][..lines.span()];
            if self.pending.stack.is_none() && window.scale.holds_most(line) {
                self.pending.stack = Some(Stack { lines, shape, window, top: *row, fault: None });
            }
            return self.stack_up(line);
        }
        self.mark(row, cells);
        let is_cut_short = if form == Form::Series {
            let series = cells[window.start..].chunks_exact(window.scale.cells(shape));
            series.clone().for_each(|cells| self.window(row, cells, shape, &window));
            !series.remainder().is_empty()
        } else {
            for window in windows {
                self.window(row, &cells[window.start..], shape, window);
            }
            has_remnant && cells.last() != Some(&Value::BLANK)
        };
        if is_cut_short {
            self.damage("a row that ends within a board", "all its tiles", row.place);
        }
    }

    #[inline(always)]
    fn window(&mut self, row: &Row, cells: &[Value], shape: Shape, window: &Window) {
        /// Exponents that count up are headings.
        const COUNTING_UP: Cells = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
        let context = &mut self.pending.context(row.place, self.layout, self.tape);
        if window.role == Role::Game
            && let Some(board) = window.scale.classic(shape, cells)
            && board != COUNTING_UP
            && self.sink.usual_board(board, context)
        {
            self.note_sent(false);
            self.send_early();
        } else {
            self.any_window(row, cells, shape, window);
        }
    }

    #[inline(never)]
    fn any_window(&mut self, row: &Row, cells: &[Value], shape: Shape, window: &Window) {
        let Window { start, scale, role } = *window;
        let cells = &cells[..scale.cells(shape)];
        let board = scale.board(shape, cells).map_err(|cell| Error::unexpected(cell, scale.words().1));
        let is_foreign = |&&cell: &&Value| cell.is_text() || (row.is(Flags::COMMENT) && !scale.holds(cell));
        let is_mostly_foreign = || 2 * cells.iter().filter(is_foreign).count() > cells.len();
        let is_text = board.is_err() && !row.kind.field.is_member() && is_mostly_foreign();
        if is_text || (counts_up(cells) && (board.is_err() || cells.len() >= TELLING_TILES)) {
            return;
        }
        if role == Role::Side {
            let name = self.layout.describe(row, start..row.len().min(start + cells.len()));
            self.tape.notes.add(Note::SideField(name), row.place);
        } else if role == Role::Early && self.pending.early.len() < MAX_EARLY_BOARDS {
            self.pending.early.push((board, Some((row.kind, start)), row.place));
        } else {
            self.send(board, Some((row.kind, start)), row.place);
            self.send_early();
        }
    }

    fn send(&mut self, board: Result<Grid, Error>, source: Option<Source>, place: Place) {
        let is_damaged = board.is_err();
        self.sink.board(board, source, &mut self.pending.context(place, self.layout, self.tape));
        self.note_sent(is_damaged);
    }

    #[inline(always)]
    fn note_sent(&mut self, is_damaged: bool) {
        let pending = &mut *self.pending;
        // A game's number holds until the log gives another.
        pending.marks.retain(self.layout, |figure| figure.meaning == Meaning::GameNumber);
        (pending.is_after_damage, pending.unread_tiles, pending.score_place) = (is_damaged, 0, None);
        pending.header.0.clear();
    }

    #[inline(always)]
    fn send_early(&mut self) {
        while !self.pending.early.is_empty() {
            let (board, source, place) = self.pending.early.remove(0);
            self.send(board, source, place);
        }
    }

    /// Sends an error in place of a board, but only one for a board that has fallen into several pieces.
    #[cold]
    fn damage(&mut self, found: impl Display, expected: impl Display, place: Place) {
        if !self.pending.is_after_damage {
            self.send(Err(Error::unexpected(found, expected)), None, place);
        }
    }

    #[inline(always)]
    fn stack_up(&mut self, line: &[Value]) {
        let Some(stack) = &self.pending.stack else { return };
        match stack.lines.stride {
            1 => self.pending.stacked_cells.extend_from_slice(line),
            stride => self.pending.stacked_cells.extend(line.iter().step_by(stride)),
        }
        if self.pending.stacked_cells.len() >= stack.shape.cells() {
            self.end_stack();
        }
    }

    fn end_stack(&mut self) {
        let Some(stack) = self.pending.stack.take() else { return };
        let mut cells = std::mem::take(&mut self.pending.stacked_cells);
        match stack.fault {
            Some(found) => {
                self.damage(format_args!("a row of {found} cells"), stack.lines.span(), stack.top.place)
            }
            None => self.window(&stack.top, &cells, stack.shape, &stack.window),
        }
        cells.clear();
        self.pending.stacked_cells = cells;
    }

    /// A grid has ended early. With fewer than so many rows, it may have been none.
    #[cold]
    fn break_stack(&mut self, telling_rows: usize) {
        let Some(Stack { lines, shape, top, .. }) = self.pending.stack.take() else { return };
        let rows = self.pending.stacked_cells.drain(..).len() / lines.width;
        if rows >= telling_rows && !top.is(Flags::COMMENT) {
            let found = format_args!("a grid that ends after row {rows}");
            self.damage(found, format_args!("{} rows", shape.cells() / lines.width), top.place);
        } else if !top.is(Flags::COMMENT) {
            self.tape.notes.add(Note::Unread, top.place);
        }
    }
}
