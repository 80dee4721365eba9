//! The columns of a table: their names, and which of them hold boards.
//!
//! A word ends a run of numbers and a blank does not, so the lines of one table make rows of different kinds. Only the
//! usual kind is learnt. Any other row is read by its columns.

use std::ops::Range;

use super::{Boards, Flags, Form, Kind, Name, Row, Rows, Shape, Value, Window};

/// The name of each column that has one, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Header(pub(super) Vec<(u16, Name)>);

impl Header {
    /// Adds a row from a line of headings, or starts afresh with the first. A heading that is a number has no name.
    pub(super) fn add(&mut self, row: &Row, cells: &[Value]) {
        if row.is(Flags::FIRST_IN_RECORD) {
            self.0.clear();
        }
        match self.0.last_mut() {
            Some((column, name)) if *column == row.column => *name = name.and(&row.name),
            _ => {
                let filled = (row.column..u16::MAX).zip(cells).filter(|&(_, &cell)| cell != Value::BLANK);
                self.0.extend(filled.map(|(column, _)| (column, row.name)));
            }
        }
    }

    pub(super) fn name(&self, column: usize) -> Option<Name> {
        self.0.binary_search_by_key(&column, |&(own, _)| own.into()).ok().map(|index| self.0[index].1)
    }
}

/// The columns of one board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct BoardColumns {
    pub(super) span: Range<usize>,
    pub(super) shape: Shape,
    /// `None` if the board is a list in one column.
    pub(super) window: Option<Window>,
    /// The kind of row that usually has the board, and the column in which that starts.
    pub(super) usual: (Kind, u16),
}

/// Where the lines with so many columns have their boards.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Table {
    pub(super) columns: u16,
    pub(super) is_delimited: bool,
    pub(super) boards: Vec<BoardColumns>,
    /// The columns whose rows come after the last board of a usual line, so that they are read with the next.
    pub(super) late: Vec<Range<usize>>,
    /// The column of the directions. Where only spaces part the columns, it is the one that a short line lacks.
    word_column: Option<usize>,
}

impl Table {
    /// Adds the boards of a usual line, which are in the row that has this index.
    pub(super) fn add(&mut self, line: &[Row], index: usize, boards: &Boards, storage: &Rows) {
        let (row, column) = (&line[index], usize::from(line[index].column));
        if self.boards.iter().all(|known| known.span.start < column) {
            let span = |row: &Row| row.column.into()..usize::from(row.column) + row.len();
            self.late = line[index + 1..].iter().map(span).collect();
        }
        self.is_delimited = row.is(Flags::DELIMITED);
        let is_word =
            |row: &&Row| matches!(storage.cells_of(row), [one] if one.is_text() && one.symbol().is_some());
        self.word_column = line.iter().find(is_word).map(|row| row.column.into());
        for &window in &boards.windows {
            let Range { start, end } = window.cells(boards.shape);
            let (span, window) = match boards.form {
                _ if row.has_brackets() && row.name == Name::NONE => (column..column + 1, None),
                Form::Windows if self.may_hold(row) => (column + start..column + end, Some(window)),
                _ => return,
            };
            if self.boards.iter().all(|known| known.span != span) {
                let usual = (row.kind, row.column);
                self.boards.push(BoardColumns { span, shape: boards.shape, window, usual });
            }
        }
    }

    /// Whether a row's cells may be columns: it is a run without brackets, or one value that has no name. A word in the
    /// column of the directions is no name.
    #[inline(always)]
    fn may_hold(&self, row: &Row) -> bool {
        let follows_word =
            || !self.is_delimited && self.word_column.map(|word| word + 1) == Some(row.column.into());
        let is_value = || row.name == Name::NONE || (follows_word() && !row.kind.field.is_member());
        // A line of prose may fit the table by chance, so its words are no cells, and it may lack none.
        let is_no_cell = || !row.is_long() && (row.columns != self.columns || row.is(Flags::WORD));
        row.is(Flags::DELIMITED) == self.is_delimited
            && (row.is(Flags::BARE) || (row.len() == 1 && is_value()))
            && !(row.is(Flags::PROSE) && is_no_cell())
    }

    /// Whether a row's cells are in the table's columns. Its line may lack a cell, and more if it has delimiters.
    #[inline(always)]
    pub(super) fn has(&self, row: &Row) -> bool {
        let is_counted = row.is(Flags::DELIMITED) && (row.is(Flags::BARE) || row.columns > self.columns / 2);
        (self.columns.wrapping_sub(row.columns) <= 1 || is_counted) && self.may_hold(row)
    }

    /// Whether a row is on a whole line of the table, and in no board's columns.
    pub(super) fn is_beside_boards(&self, row: &Row) -> bool {
        let is_beside = |board| self.part_of(board, row).0.is_empty();
        row.columns == self.columns
            && self.may_hold(row)
            && !self.boards.is_empty()
            && self.boards.iter().all(is_beside)
    }

    /// The column of the table that a row's cell is in.
    pub(super) fn column_of(&self, row: &Row, index: usize) -> usize {
        let column = usize::from(row.column) + index;
        let lacks_word = row.columns < self.columns && !row.is(Flags::DELIMITED);
        column + usize::from(lacks_word && self.word_column.is_some_and(|word| word <= column))
    }

    /// The indexes of a row's cells that are in a board's columns, and the board's window if the row has them all.
    pub(super) fn part_of(&self, board: &BoardColumns, row: &Row) -> (Range<usize>, Option<Window>) {
        let shift = self.column_of(row, board.span.start.saturating_sub(row.column.into()))
            - board.span.start.max(row.column.into());
        let index = |column: usize| column.saturating_sub(usize::from(row.column) + shift).min(row.len());
        let cells = index(board.span.start)..index(board.span.end);
        let window = board.window.filter(|_| cells.len() == board.span.len());
        (cells.clone(), window.map(|window| Window { start: cells.start, ..window }))
    }

    /// Whether a row is to be read by its columns. One from a line that is cut short is, unless its kind `is_learnt`.
    #[inline(always)]
    pub(super) fn claims(&self, row: &Row, cells: &[Value], is_learnt: bool) -> bool {
        let end = usize::from(row.column) + row.len() + usize::from(row.columns < self.columns);
        self.boards.iter().all(|board| board.usual != (row.kind, row.column))
            && self.boards.iter().any(|board| board.span.end > row.column.into() && board.span.start < end)
            && self.claims_odd_row(row, cells, is_learnt)
    }

    #[cold]
    fn claims_odd_row(&self, row: &Row, cells: &[Value], is_learnt: bool) -> bool {
        let is_claimed = |board: &BoardColumns| {
            let lack = usize::from(self.columns - row.columns);
            let is_one_cell = lack + 1 == board.span.len() && usize::from(row.column) == board.span.start;
            match self.part_of(board, row) {
                (own, Some(window)) => lack <= 1 || window.scale.holds_most(&cells[own]),
                (own, None) if own.is_empty() || !row.is(Flags::DELIMITED) => false,
                // One word may stand in place of a board whose tiles share a cell.
                (own, None) => lack <= 1 || (is_one_cell && cells[own.start].is_text()),
            }
        };
        (1..=self.columns).contains(&row.columns)
            && (row.columns == self.columns || !is_learnt)
            && self.may_hold(row)
            && !row.is(Flags::HEADING)
            && self.boards.iter().any(is_claimed)
    }
}
