//! The one way in which any format reads a chunk.

use std::any::Any;

use super::cursor::Cursor;
use crate::{
    rules::{Place, Shape},
    tape::Tape,
};

/// A format's state machine. It may stop between any two tokens, and go on in the next chunk.
pub(super) trait Grammar: Clone + Send + Sync + 'static {
    /// Reads until the cursor has no more, or the tape is full.
    fn feed(&mut self, cursor: &mut Cursor<'_>, tape: &mut Tape);

    /// Whether it has read more than the tape had room for.
    fn is_behind(&self) -> bool {
        false
    }

    /// The text ends at the cursor.
    fn finish(&mut self, cursor: &mut Cursor<'_>, tape: &mut Tape);

    /// The board of the game that has begun and not ended.
    fn open_game(&self) -> Option<Shape>;

    /// A *cut* in a piece from anywhere in the text: an offset, and a guess at the state there.
    fn find_cut(&self, text: &[u8]) -> Option<(usize, Self)>;

    /// Whether this state, at a cut, reads on just as the guess does. Nothing else rests on a guess.
    fn confirms(&self, guess: &Self) -> bool;
}

/// A grammar of any format.
pub(crate) trait Parser: Any + Send + Sync {
    /// Parses from the cursor onto the tape. Returns whether it has finished the text.
    fn read(&mut self, cursor: &mut Cursor<'_>, is_last: bool, tape: &mut Tape) -> bool;
    fn cut(&self, text: &[u8]) -> Option<(usize, Box<dyn Parser>)>;
    fn is_as_guessed(&self, guess: &dyn Parser) -> bool;
    fn duplicate(&self) -> Box<dyn Parser>;
}

impl<G: Grammar> Parser for G {
    fn read(&mut self, cursor: &mut Cursor<'_>, is_last: bool, tape: &mut Tape) -> bool {
        if let Some(shape) = self.open_game() {
            tape.resume(shape);
        }
        self.feed(cursor, tape);
        if is_last && !cursor.has_more() && !self.is_behind() {
            self.finish(cursor, tape);
        }
        tape.suspend();
        !cursor.has_more() && !self.is_behind()
    }

    fn cut(&self, text: &[u8]) -> Option<(usize, Box<dyn Parser>)> {
        self.find_cut(text).map(|(offset, guess)| (offset, Box::new(guess) as _))
    }

    fn is_as_guessed(&self, guess: &dyn Parser) -> bool {
        (guess as &dyn Any).downcast_ref().is_some_and(|guess| self.confirms(guess))
    }

    fn duplicate(&self) -> Box<dyn Parser> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn Parser> {
    fn clone(&self) -> Self {
        (**self).duplicate()
    }
}

/// A parser with its position in the text, which it keeps from one chunk to the next.
#[derive(Clone)]
pub(crate) struct ChunkParser {
    parser: Box<dyn Parser>,
    /// The line and column, counted from where this parser began.
    place: Place,
    /// The byte offset in the present chunk. After a token that ran into the overlap, the next chunk starts above 0.
    offset: usize,
}

impl ChunkParser {
    pub(crate) fn new(parser: Box<dyn Parser>) -> Self {
        Self { parser, place: Place::START, offset: 0 }
    }

    pub(crate) fn place(&self) -> Place {
        self.place
    }

    /// Where in the chunk it goes on.
    pub(crate) fn offset(&self) -> usize {
        self.offset
    }

    /// Reads all that starts in the first `length` bytes of `text`, which is the chunk from [`offset`](Self::offset) on.
    /// Returns false if the tape filled up first.
    pub(crate) fn read(&mut self, text: &[u8], length: usize, is_last: bool, tape: &mut Tape) -> bool {
        let cursor = &mut Cursor::new(text, 0..length, self.place);
        let is_done = self.parser.read(cursor, is_last, tape);
        self.place = cursor.place();
        self.offset += cursor.mark().offset;
        is_done
    }

    /// Goes on to the next chunk, after reading all of one of this length.
    pub(crate) fn pass_chunk(&mut self, length: usize) {
        self.offset -= length;
    }

    /// How much of a chunk of this length it has read since it was `before`.
    pub(crate) fn bytes_since(&self, before: &Self, length: usize, is_done: bool) -> usize {
        if is_done { length } else { self.offset }.saturating_sub(before.offset)
    }

    /// Whether a reader that starts the next chunk from this guess does what this one would.
    pub(crate) fn confirms(&self, guess: &dyn Parser) -> bool {
        self.offset == 0 && self.parser.is_as_guessed(guess)
    }
}
