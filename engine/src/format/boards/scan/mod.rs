//! Splits a table, JSON or printed text into rows. It applies no rule of the game, and knows only how large a board can be.
//!
//! A row is a list in brackets, a list of short lists, a run of numbers on a line or in a string, or one value
//! by itself. Rows are held back while their line, or a bracket around them, may still rearrange them.

mod arrange;
mod array;
mod frame;
mod line;
mod order;
mod run;
mod sample;
mod skeleton;
mod template;
mod token;
mod words;

pub(super) use self::template::Templates;
use self::{
    arrange::List,
    array::Array,
    frame::Frame,
    line::Line,
    run::{Label, Run},
    token::{Context, Lexer, Token},
};
use super::{
    row::{Flags, Row, Rows},
    value::Value,
};
use crate::{
    format::{cursor::Cursor, digits::leading_digits},
    rules::{Error, Place},
};

/// The memory that one record's rows may take while they wait for the rest of it.
const MAX_HELD_BYTES: usize = 32 << 20;

const MAX_RUN_CELLS: usize = 1 << 20;

/// A shorter row is no board.
pub(super) const MIN_BOARD_CELLS: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Scanner {
    /// An array of numbers that is read in place of a text.
    array: Option<Array>,
    pub(super) rows: Rows,
    /// The rows that are no longer held back, and the memory that they take.
    ready: usize,
    ready_bytes: usize,
    between: Between,
    /// The innermost open frame. `outer` has those around it, from the line inward.
    frame: Frame,
    outer: Vec<Frame>,
    /// The lists that have closed inside the open frames.
    lists: Vec<List>,
    /// The quote that is open, and whether it opened inside brackets.
    quote: Option<(u8, bool)>,
    line: Line,
    /// The stretches of columns that the latest header numbers out of order.
    order: Vec<(Row, Vec<usize>)>,
    label: Label,
    run: Run,
    /// The values of some record have decided the order of its rows.
    has_zipped: bool,
    is_record_new: bool,
}

/// All that one record leaves to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Between {
    /// The gap above the next line of a grid.
    gap: u8,
    /// The last record with brackets took one line.
    has_line_records: bool,
    lexer: Lexer,
}

impl Scanner {
    pub(super) fn new() -> Self {
        Self {
            array: None,
            rows: Rows::default(),
            ready: 0,
            ready_bytes: 0,
            between: Between { gap: Row::APART, has_line_records: false, lexer: Lexer::default() },
            frame: Frame::LINE,
            outer: Vec::new(),
            lists: Vec::new(),
            quote: None,
            line: Line::default(),
            order: Vec::new(),
            label: Label::NONE,
            run: Run::NONE,
            has_zipped: false,
            is_record_new: true,
        }
    }

    /// The rows that may be read.
    pub(super) fn ready(&self) -> &[Row] {
        &self.rows.list[..self.ready]
    }

    pub(super) fn ready_bytes(&self) -> usize {
        self.ready_bytes
    }

    /// Whether it holds no row and no part of a record, and so no place.
    pub(super) fn is_between_records(&self) -> bool {
        self.outer.is_empty() && !self.line.has_token && self.rows.list.is_empty()
    }

    /// Drops the first rows. No row may be held back at the time.
    pub(super) fn drop_rows(&mut self, count: usize) {
        self.rows.drop_first(count, self.run.length);
        self.ready -= count;
        self.ready_bytes = self.rows.bytes();
        self.frame.first_row = self.ready;
    }

    /// Reads until more rows are ready, or the cursor has no more. An error means that the text is past a limit.
    pub(super) fn advance(
        &mut self,
        cursor: &mut Cursor<'_>,
        templates: &mut Templates,
    ) -> Result<(), Error> {
        let ready = self.ready;
        if self.has_array() {
            self.take_from_array();
        }
        while cursor.has_more() && self.ready == ready {
            if !self.line.has_token && (self.repeated_lines(cursor, templates) || cursor.take_bom()) {
                continue;
            }
            if templates.level.is_some() && self.list_items(cursor) {
                continue;
            }
            let place = cursor.place();
            let first_byte = cursor.peek();
            if self.line.is_broken && self.leaves_brackets(first_byte, place) {
                self.end_line(place)?;
                continue;
            }
            let context = Context {
                quote: self.quote,
                is_in_brackets: self.frame.is_bracket(),
                is_among_lists: self.frame.is_list() && self.frame.children > 0 && !self.frame.has_values,
                is_labelled: self.label.key != 0,
                delimiter: self.line.delimiter,
            };
            let Some(token) = self.between.lexer.next(cursor, context) else { continue };
            self.line.is_comment |= !self.line.has_token && first_byte == b'#';
            self.take(token, place)?;
            if self.run.length > MAX_RUN_CELLS {
                let found = format_args!("more than {MAX_RUN_CELLS} numbers in a row");
                return Err(Error::unexpected(found, "a log of boards").at(self.run.place));
            }
            if self.rows.bytes() > self.ready_bytes + MAX_HELD_BYTES {
                self.let_go();
            }
        }
        Ok(())
    }

    /// The fast path for the first items of a list: short whole numbers, each with a comma after it. Says whether it read any.
    #[inline(always)]
    fn list_items(&mut self, cursor: &mut Cursor<'_>) -> bool {
        let (start, text) = (cursor.place(), cursor.up_to_limit(256));
        let mut rest =
            if self.frame.is_list() && self.run.length == 0 && self.label.key == 0 && !self.line.is_broken {
                text
            } else {
                &[]
            };
        while let Some((number, digits @ 1..)) =
            rest.first_chunk().map(|&word| leading_digits(u64::from_le_bytes(word)))
            && let [b',', after @ ..] = &rest[digits..]
        {
            self.extend_run(Value::whole(number.into()), Label::NONE, start);
            rest = after.strip_prefix(b" ").unwrap_or(after);
        }
        if self.run.length == 0 || self.run.place != start {
            return false;
        }
        cursor.advance(text.len() - rest.len(), text.len() - rest.len());
        self.frame.has_values = true;
        let line = &mut self.line;
        (line.delimiter, line.is_cell_filled) = (b',', false);
        (line.promises_more, line.has_token, line.has_text) = (true, true, true);
        true
    }

    /// The text ends here.
    pub(super) fn finish(&mut self, place: Place) -> Result<(), Error> {
        let ready = self.ready;
        let is_bare = self.outer.is_empty() && self.frame.children == 0;
        self.end_line(place)?;
        if is_bare && let Some(last) = self.rows.list[ready..].last_mut() {
            last.flags |= Flags::CUT_OFF;
        }
        Ok(())
    }

    #[inline(always)]
    fn take(&mut self, token: Token<'_>, place: Place) -> Result<(), Error> {
        match token {
            Token::LineEnd => return self.break_line(place),
            Token::Value { value, text, is_quoted } => self.value(value, text, is_quoted, place),
            Token::Name(text) => self.name(text),
            Token::Delimiter(delimiter) => self.delimit(delimiter, place),
            Token::Open(closer) => self.open(closer, place)?,
            Token::Close(closer) => self.close_up_to(closer, place)?,
            Token::Ornament => self.line.is_cell_filled = true,
            Token::Break => self.line.restart_cells(),
        }
        self.line.promises_more = matches!(token, Token::Name(_) | Token::Delimiter(b',') | Token::Open(_));
        self.line.has_token = true;
        Ok(())
    }

    fn release(&mut self) {
        if self.is_record_new
            && let Some(first) = self.rows.list.get_mut(self.ready)
        {
            first.flags |= Flags::FIRST_IN_RECORD;
            self.is_record_new = false;
        }
        self.ready = self.rows.list.len();
        self.ready_bytes = self.rows.bytes();
    }

    fn release_unless_held(&mut self) {
        if !self.frame.holds && !self.outer.iter().any(|frame| frame.holds) {
            self.release();
        }
    }

    /// Stops holding rows back for the outermost frame. A frame that has only just opened may go on a little longer.
    #[cold]
    fn let_go(&mut self) {
        let is_overdue = self.rows.bytes() > self.ready_bytes + MAX_HELD_BYTES / 4 * 5;
        let middle = self.ready.midpoint(self.rows.list.len());
        if let Some(frame) = self.outer.iter_mut().chain([&mut self.frame]).find(|frame| frame.holds) {
            frame.holds = frame.first_row > middle && !is_overdue;
        }
        self.release_unless_held();
    }
}
