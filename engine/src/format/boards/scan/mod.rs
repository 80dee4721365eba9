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
use self::{arrange::*, array::Array, frame::Frame, line::Line, run::*, sample::*, skeleton::*, token::*};
use super::*;
use crate::format::digits::leading_digits;

/// The memory that one record's rows may take while they wait for the rest of it.
const MAX_HELD_BYTES: usize = 32 << 20;

const MAX_RUN_CELLS: usize = 1 << 20;

/// A shorter row is no board.
pub(super) const MIN_BOARD_CELLS: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Scanner {
    /// An array of numbers that is read in place of a text.
    pub(super) array: Option<Array>,
    pub(super) rows: Rows,
    /// The rows that are no longer held back, and the memory that they take.
    ready: usize,
    pub(super) ready_bytes: usize,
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
    /// Lists have been read as columns. That depends on their numbers, so such a record gets no template.
    has_zipped: bool,
    has_record_begun: bool,
}

/// The only state that the scanner carries from one record to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Between {
    /// The gap above the next line of a grid.
    gap: u8,
    /// The last record with brackets took one line.
    has_line_records: bool,
    lexer: Lexer,
}

fn past_limit(found: std::fmt::Arguments<'_>, place: Place) -> Error {
    Error::unexpected(found, "a log of boards").at(place)
}

impl Scanner {
    pub(super) fn new() -> Self {
        let between = Between { gap: Row::APART, ..Between::default() };
        Self { between, frame: Frame::line(), ..Self::default() }
    }

    /// The rows that may be read.
    pub(super) fn ready(&self) -> &[Row] {
        &self.rows.list[..self.ready]
    }

    /// Whether nothing is waiting, so that the state does not depend on where in the text the scanner is.
    pub(super) fn is_between_records(&self) -> bool {
        self.outer.is_empty() && !self.line.has_token && self.rows.list.is_empty()
    }

    /// Drops the first rows. No row may be held back at the time.
    pub(super) fn drop_rows(&mut self, count: usize) {
        self.rows.drop_first(count, self.run.length);
        (self.ready, self.ready_bytes) = (self.ready - count, self.rows.bytes());
        self.frame.first_row = self.ready;
    }

    /// Reads until more rows are ready, or the cursor has no more. An error means that the text is past a limit.
    #[inline(never)]
    pub(super) fn advance(&mut self, cursor: &mut Cursor<'_>, known: &mut Templates) -> Result<(), Error> {
        let ready = self.ready;
        self.take_from_array();
        while cursor.has_more() && self.ready == ready {
            let has_read = !self.line.has_token && (self.repeated_lines(cursor, known) || cursor.take_bom());
            if has_read || (known.level.is_some() && self.list_items(cursor)) {
                continue;
            }
            let (place, first_byte) = (cursor.place(), cursor.peek());
            if self.line.is_broken && self.leaves_brackets(first_byte, place) {
                self.end_line(place)?;
                continue;
            }
            let context = Position {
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
                return Err(past_limit(
                    format_args!("more than {MAX_RUN_CELLS} numbers in a row"),
                    self.run.place,
                ));
            }
            if self.rows.bytes() > self.ready_bytes + MAX_HELD_BYTES {
                self.let_go();
            }
        }
        Ok(())
    }

    /// The fast path for the first items of a list: short whole numbers, each with a comma after it. Says whether it read any.
    fn list_items(&mut self, cursor: &mut Cursor<'_>) -> bool {
        let (start, text) = (cursor.place(), cursor.up_to_limit(256));
        let is_first = self.frame.is_list() && self.run.length == 0 && self.label.key == 0;
        let mut rest = if is_first && !self.line.is_broken { text } else { &[] };
        while let Some((number, digits @ 1..)) =
            rest.first_chunk().map(|&word| leading_digits(u64::from_le_bytes(word)))
            && let [b',', after @ ..] = &rest[digits..]
        {
            self.extend_run(Value::whole(number.into()), Label::default(), start);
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

    fn take(&mut self, token: Token<'_>, place: Place) -> Result<(), Error> {
        match token {
            Token::LineEnd => return self.break_line(place),
            Token::Value(value, text, is_quoted) => self.value(value, text, is_quoted, place),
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
        if let Some(first) = self.rows.list.get_mut(self.ready).filter(|_| !self.has_record_begun) {
            first.flags |= Flags::FIRST_IN_RECORD;
            self.has_record_begun = true;
        }
        (self.ready, self.ready_bytes) = (self.rows.list.len(), self.rows.bytes());
    }

    fn release_unless_held(&mut self) {
        if !self.frame.holds && !self.outer.iter().any(|frame| frame.holds) {
            self.release();
        }
    }

    /// The held rows are over the limit, so the outermost frame that holds any lets them go, unless it has under half of them.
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
