//! What the recordings share: one game a line, and damage that costs only its own line.

use super::{
    Cut, Sink,
    cursor::{Cursor, is_line_end},
    detect::Charset,
    no_game,
};
use crate::{Error, ErrorKind, Grid, Place, Step, outcome::Record};

/// A format of one game a line. A value of the type is the state of one line.
pub(super) trait Recording: Sized {
    /// The header, in words.
    const HEADER: &str;

    /// Whether a text starts with this format's header.
    fn recognises(text: &[u8]) -> bool;

    /// Reads a header that `recognises` accepted, and the opening tiles.
    fn open(cursor: &mut Cursor<'_>, charset: Charset) -> Result<(Self, Grid), Error>;

    /// Reads a step, or finds that the game has ended.
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Result<Option<Record>, Error>;
}

/// Fills an empty board with the two opening tiles, each read by `placement`.
pub(super) fn place_opening(
    mut board: Grid,
    cursor: &mut Cursor<'_>,
    mut placement: impl FnMut(&mut Cursor<'_>) -> Result<Option<Step>, Error>,
) -> Result<Grid, Error> {
    for _ in 0..2 {
        let place = cursor.place();
        let Step { cell, spawn, .. } =
            placement(cursor)?.ok_or_else(|| cursor.unexpected("an opening tile"))?;
        if !board.spawn(cell, spawn) {
            let reason = format!("both opening tiles are on cell {cell}");
            return Err(Error::new(ErrorKind::Occupied, reason).at(place).on(board));
        }
    }
    Ok(board)
}

pub(super) struct Lines<R> {
    state: State<R>,
    charset: Charset,
    seen: Seen,
}

enum State<R> {
    BetweenGames,
    Playing {
        line: R,
        moves: u64,
    },
    /// After a game's last record, where only blanks may follow.
    Ending,
    /// In a comment, or in what is left of a damaged line.
    Skipping,
}

#[derive(Clone, Copy, PartialEq)]
enum Seen {
    Nothing,
    /// Until the first header, one message covers every line that has none.
    OtherText,
    Header,
}

impl<R: Recording> Lines<R> {
    pub(super) fn new(charset: Charset, at_top: bool) -> Self {
        Self { state: State::BetweenGames, charset, seen: if at_top { Seen::Nothing } else { Seen::Header } }
    }

    pub(super) fn feed(&mut self, cursor: &mut Cursor<'_>, sink: &mut impl Sink) {
        while cursor.has_more() && !sink.is_full() {
            self.advance(cursor, sink);
        }
    }

    /// `cursor` is at the end of the text, which ends the last line.
    pub(super) fn finish(&mut self, cursor: &mut Cursor<'_>, sink: &mut impl Sink) {
        while matches!(self.state, State::Playing { .. } | State::Ending) {
            self.advance(cursor, sink);
        }
        if self.seen == Seen::Nothing {
            sink.fail(no_game());
        }
    }

    #[inline(always)]
    fn advance(&mut self, cursor: &mut Cursor<'_>, sink: &mut impl Sink) {
        match (&mut self.state, cursor.peek()) {
            (State::Playing { line, moves }, _) => {
                let place = cursor.place();
                *moves += 1;
                match line.record(cursor) {
                    Ok(Some(record)) => sink.step(record, place),
                    Ok(None) => self.state = State::Ending,
                    Err(error) => {
                        let error = error.in_move(*moves);
                        self.fail(error, sink);
                    }
                }
            }
            (State::Skipping, _) => {
                if cursor.skip_line() {
                    self.state = State::BetweenGames;
                }
            }
            (_, b' ' | b'\t') => cursor.advance(1, 1),
            (State::Ending, b'\n' | b'\r') => {
                sink.end();
                self.state = State::BetweenGames;
            }
            (State::Ending, _) => self.fail(cursor.unexpected("the end of the line"), sink),
            (State::BetweenGames, b'\n' | b'\r') => cursor.take_line_end(),
            (State::BetweenGames, b'#') => self.state = State::Skipping,
            (State::BetweenGames, _) => {
                if !cursor.take_bom() {
                    self.open(cursor, sink);
                }
            }
        }
    }

    fn open(&mut self, cursor: &mut Cursor<'_>, sink: &mut impl Sink) {
        if !R::recognises(cursor.rest()) {
            if self.seen != Seen::OtherText {
                sink.fail(cursor.unexpected_text(12, R::HEADER));
            }
            if self.seen == Seen::Nothing {
                self.seen = Seen::OtherText;
            }
            self.state = State::Skipping;
            return;
        }
        self.seen = Seen::Header;
        let mark = cursor.mark();
        match R::open(cursor, self.charset) {
            Ok((line, start)) => {
                sink.begin(&start, mark);
                self.state = State::Playing { line, moves: 0 };
            }
            Err(error) => self.fail(error, sink),
        }
    }

    fn fail(&mut self, error: Error, sink: &mut impl Sink) {
        sink.fail(error);
        self.state = State::Skipping;
    }
}

/// The first line that starts with a header. The text before it ends with a line end, which settles it.
pub(super) fn find_cut<R: Recording>(text: &[u8]) -> Option<Cut> {
    let mut cursor = Cursor::new(text, Place::START, false);
    while cursor.has_more() && cursor.skip_line() {
        cursor.take_line_end();
        let start = cursor.mark().offset;
        cursor.take_bom();
        let is_plain_start = !matches!(cursor.peek(), b'#' | b' ' | b'\t');
        if cursor.has_more() && is_plain_start && R::recognises(cursor.rest()) {
            return Some(Cut { start, settled: start, lines: 0 });
        }
    }
    None
}

/// The length of a free text of at most `max` bytes that `end` ends on this line.
pub(super) fn tag_length(text: &[u8], end: u8, max: usize) -> Option<usize> {
    text.iter().take(max + 1).take_while(|&&byte| !is_line_end(byte)).position(|&byte| byte == end)
}

/// A size such as `3x4` at the start of a text: its rows, its columns and its length.
pub(super) fn board_size(text: &[u8]) -> Option<(usize, usize, usize)> {
    let side = |text: &[u8]| match *text {
        [tens @ b'0'..=b'9', ones @ b'0'..=b'9', ..] => {
            Some((usize::from((tens - b'0') * 10 + ones - b'0'), 2))
        }
        [ones @ b'0'..=b'9', ..] => Some((usize::from(ones - b'0'), 1)),
        _ => None,
    };
    let (rows, before) = side(text)?;
    let (cols, after) = side(text[before..].strip_prefix(b"x")?)?;
    Some((rows, cols, before + 1 + after))
}
