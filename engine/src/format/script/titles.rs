//! Title lines. A title comes before the first board, and has an unknown word and fewer than four numbers.

use super::lexer::{Kind, Token};
use crate::{
    format::{cursor::Cursor, recording::skipped_titles},
    rules::{Error, Place},
    tape::Tape,
};

pub(super) const MAX_NUMBERS: usize = 3;

/// The titles skipped so far. They get one warning if a board follows, and an error if the text has no board.
#[derive(Clone, Default)]
pub(super) struct Titles {
    /// The parse error of the first title line, to be reported if no board follows.
    first: Option<Error>,
    count: u64,
    /// The error of the present line, held until it is clear whether the line is a title.
    pending: Option<Error>,
    numbers: usize,
    has_foreign_word: bool,
}

pub(super) enum TitleDecision {
    Undecided,
    Title,
    Bad(Error),
}

impl Titles {
    /// Defers an error until it is known whether its line is a title. `numbers` counts those before the bad token.
    pub(super) fn hold(&mut self, error: Error, numbers: usize) {
        self.pending = Some(error);
        self.numbers = numbers;
        self.has_foreign_word = false;
    }

    pub(super) fn is_holding(&self) -> bool {
        self.pending.is_some()
    }

    /// Counts one more token of the line whose error is deferred, and decides early if the line cannot be a title.
    pub(super) fn count(&mut self, token: &Token, cursor: &Cursor<'_>) -> TitleDecision {
        if token.is_overlong {
            self.pending = None;
            return TitleDecision::Bad(token.unexpected(cursor, "a board or a title"));
        }
        match token.kind {
            Kind::Number(_) => self.numbers += 1,
            Kind::BadNumber | Kind::Word | Kind::Dash => self.has_foreign_word = true,
            Kind::Direction(_) => {}
        }
        if self.numbers > MAX_NUMBERS { self.end_line() } else { TitleDecision::Undecided }
    }

    pub(super) fn end_line(&mut self) -> TitleDecision {
        match self.pending.take() {
            None => TitleDecision::Undecided,
            Some(error) if self.has_foreign_word && self.numbers <= MAX_NUMBERS => {
                self.first.get_or_insert(error);
                self.count += 1;
                TitleDecision::Title
            }
            Some(error) => TitleDecision::Bad(error),
        }
    }

    pub(super) fn warn(&self, tape: &mut Tape) {
        if let Some(place) = self.first.as_ref().and_then(Error::place) {
            tape.remark(skipped_titles(self.count), Place { column: 1, ..place });
        }
    }

    /// The error for a text that has nothing but titles, if it has any.
    pub(super) fn into_error(self) -> Option<Error> {
        self.first
    }
}
