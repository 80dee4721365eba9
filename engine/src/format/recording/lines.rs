//! What the recordings share: one game a line, and damage that costs only its own line.

use std::{cmp::Reverse, sync::Arc};

use fearless_simd::{Level, Simd};

use super::alphabet::Window;
use crate::{
    format::{
        charset::without_bom,
        cursor::{Cursor, is_line_end},
        descriptor::Head,
        foreign,
        likeness::Likeness,
        parser::{Grammar, Parser},
    },
    play::dispatch,
    rules::{Error, ErrorKind, Grid, Place, Shape, Step},
    tape::{End, Entry, Record, Run, Tape},
};

/// How many steps the plain parser reads alone after the fast path took none.
const REST_STEPS: u32 = 8;

#[cfg(test)]
thread_local!(pub(crate) static FAST_STEPS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });

/// The first games of a file may be titles or illegal, so a few are tried.
const MAX_TRIED_HEADERS: usize = 4;

/// A line with a longer word is a damaged game, and no title.
const MAX_TITLE_WORD_BYTES: usize = 64;

pub(crate) fn skipped_titles(count: u64) -> String {
    if count == 1 { "skipped a title line".into() } else { format!("skipped {count} title lines") }
}

/// A format of one game a line. A value of the type is the state of one line.
pub(super) trait Recording: Clone + Send + Sync + 'static {
    /// The header, in words.
    const HEADER: &str;
    const HAS_TIMES: bool;

    /// Whether a text starts with this format's header.
    fn recognises(text: &[u8]) -> bool;

    /// The tag of a header that `recognises` accepted, if it is one that a conversion should keep.
    fn tag(_header: &[u8]) -> Option<Arc<str>> {
        None
    }

    /// Reads a header that `recognises` accepted, and the opening tiles.
    fn open(cursor: &mut Cursor<'_>) -> Result<(Self, Grid), Error>;

    /// Reads a step, or finds that the game has ended.
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Result<Option<Record>, Error>;

    /// The fast path: reads some ordinary steps, and returns how many. It reports no error.
    fn ordinary_records<S: Simd>(
        &mut self,
        simd: S,
        cursor: &mut Cursor<'_>,
        tape: &mut Tape,
        window: &mut Window,
    ) -> usize;
}

/// Returns how much a text looks like this recording format, and a parser for it.
pub(super) fn open<R: Recording>(head: &Head<'_>) -> (Likeness, Box<dyn Parser>) {
    let next_line = |start: usize| Some(start + memchr::memchr2(b'\n', b'\r', &head.text[start..])? + 1);
    let header = first_header::<R>(head.text, 0);
    let lines = Lines::<R> {
        state: State::BetweenGames,
        seen: Seen::Nothing,
        has_seen_comment: false,
        vectors: head.backend.vectors(),
    };
    let headers = std::iter::successors(header, |&start| first_header::<R>(head.text, next_line(start)?));
    let weigh = |start: usize| Likeness::Header {
        legal_steps: lines.legal_steps(&head.text[start..]),
        line_start: Reverse(start),
    };
    let mut likeness = Likeness::None;
    for start in headers.take(MAX_TRIED_HEADERS) {
        likeness = likeness.max(weigh(start));
        if likeness.is_conclusive() {
            break;
        }
    }
    (likeness, Box::new(lines))
}

/// The start of the first line from `start` on that has a header.
fn first_header<R: Recording>(text: &[u8], mut start: usize) -> Option<usize> {
    loop {
        let line = without_bom(&text[start..]);
        let line = &line[line.iter().take_while(|byte| b" \t".contains(byte)).count()..];
        if !line.starts_with(b"#") && R::recognises(line) {
            return Some(start);
        }
        start += memchr::memchr2(b'\n', b'\r', &text[start..])? + 1;
    }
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

#[derive(Clone)]
struct Lines<R> {
    state: State<R>,
    seen: Seen,
    has_seen_comment: bool,
    vectors: Option<Level>,
}

#[derive(Clone)]
enum State<R> {
    BetweenGames,
    /// `resting` counts the steps to read before the fast path is tried again.
    Playing {
        line: R,
        shape: Shape,
        resting: u32,
    },
    /// After a game's last record, where only blanks may follow.
    Ending(Shape),
    /// In a comment, or in what is left of a damaged line.
    Skipping,
}

#[derive(Clone, PartialEq)]
enum Seen {
    Nothing,
    /// So many lines before any header, and the error that they are if none comes.
    Titles(u64, Error),
    /// Until the first header, one message covers every line that has none.
    OtherText,
    Header,
}

impl<R: Recording> Grammar for Lines<R> {
    fn feed(&mut self, cursor: &mut Cursor<'_>, tape: &mut Tape) {
        let window = &mut Window::new();
        while cursor.has_more() && !tape.is_full() {
            self.advance(cursor, tape, window);
        }
    }

    fn finish(&mut self, cursor: &mut Cursor<'_>, tape: &mut Tape) {
        let window = &mut Window::new();
        while self.open_game().is_some() {
            self.advance(cursor, tape, window);
        }
        match &self.seen {
            Seen::Nothing => tape.fail_unrecognised(Error::no_game(self.has_seen_comment)),
            Seen::Titles(_, error) => tape.fail(error.clone()),
            Seen::OtherText | Seen::Header => {}
        }
    }

    fn open_game(&self) -> Option<Shape> {
        match self.state {
            State::Playing { shape, .. } | State::Ending(shape) => Some(shape),
            State::BetweenGames | State::Skipping => None,
        }
    }

    fn find_cut(&self, text: &[u8]) -> Option<(usize, Self)> {
        let cut = first_header::<R>(text, memchr::memchr2(b'\n', b'\r', text)? + 1)?;
        Some((cut, Self { state: State::BetweenGames, seen: Seen::Header, ..*self }))
    }

    fn confirms(&self, _: &Self) -> bool {
        matches!(self.state, State::BetweenGames) && self.seen == Seen::Header
    }
}

impl<R: Recording> Lines<R> {
    /// How many steps the first game of a text has, up to enough, if they are well formed and legal.
    fn legal_steps(&self, text: &[u8]) -> Option<usize> {
        let mut tape = Tape::default();
        let length = text.len().min(512);
        self.clone().read(&mut Cursor::new(text, 0..length, Place::START), length == text.len(), &mut tape);
        let Entry::Run(run @ Run { start: Some((start, _)), end: End::Open | End::Whole, .. }) =
            tape.entries.first()?
        else {
            return None;
        };
        let mut board = *start;
        let steps = tape.steps(run).first(Likeness::ENOUGH_STEPS);
        steps.iter().all(|record| play(&mut board, record)).then_some(steps.len())
    }

    #[inline(always)]
    fn advance(&mut self, cursor: &mut Cursor<'_>, tape: &mut Tape, window: &mut Window) {
        match (&mut self.state, cursor.peek()) {
            (State::Playing { line, resting: resting @ 0, .. }, _) if let Some(level) = self.vectors => {
                let count = dispatch!(level, simd => line.ordinary_records(simd, cursor, tape, window));
                #[cfg(test)]
                FAST_STEPS.set(FAST_STEPS.get() + count);
                *resting = if count == 0 { REST_STEPS } else { 1 };
            }
            (State::Playing { line, shape, resting }, _) => {
                let place = cursor.place();
                *resting = resting.saturating_sub(1);
                match line.record(cursor) {
                    Ok(Some(record)) if R::HAS_TIMES => tape.timed_step(record, place),
                    Ok(Some(record)) => tape.step(record, place),
                    Ok(None) => self.state = State::Ending(*shape),
                    Err(error) => {
                        tape.fail_step(error);
                        self.state = State::Skipping;
                    }
                }
            }
            (State::Skipping, _) => {
                if cursor.skip_line() {
                    self.state = State::BetweenGames;
                }
            }
            (_, b' ' | b'\t') => cursor.advance(1, 1),
            (State::Ending(_), b'\n' | b'\r') => {
                tape.end();
                self.state = State::BetweenGames;
            }
            (State::Ending(_), _) => self.fail(cursor.unexpected("the end of the line"), tape),
            (State::BetweenGames, b'\n' | b'\r') => cursor.take_line_end(),
            (State::BetweenGames, b'#') => {
                self.state = State::Skipping;
                self.has_seen_comment = true;
            }
            (State::BetweenGames, _) => {
                if !cursor.take_bom() {
                    self.open(cursor, tape);
                }
            }
        }
    }

    fn open(&mut self, cursor: &mut Cursor<'_>, tape: &mut Tape) {
        let foreign = foreign::replay(cursor.rest());
        if foreign.is_some() || !R::recognises(cursor.rest()) {
            return self.skip_other_text(foreign, cursor, tape);
        }
        if let Seen::Titles(count, error) = std::mem::replace(&mut self.seen, Seen::Header) {
            tape.remark(skipped_titles(count), Place { column: 1, ..error.place().unwrap_or(Place::START) });
        }
        let place = cursor.place();
        let tag = R::tag(cursor.rest());
        match R::open(cursor) {
            Ok((line, start)) => {
                tape.begin(&start, place);
                if let Some(tag) = tag {
                    tape.set_tag(tag);
                }
                self.state = State::Playing { line, shape: start.shape(), resting: 0 };
            }
            Err(error) => self.fail(error, tape),
        }
    }

    fn skip_other_text(&mut self, foreign: Option<Error>, cursor: &Cursor<'_>, tape: &mut Tape) {
        let mut words = cursor.line_from(cursor.mark()).split(u8::is_ascii_whitespace);
        let is_title = foreign.is_none()
            && words.all(|word| {
                word.len() <= MAX_TITLE_WORD_BYTES || !word.iter().any(u8::is_ascii_alphanumeric)
            });
        let error =
            foreign.map_or_else(|| cursor.unexpected_text(12, R::HEADER), |error| error.at(cursor.place()));
        match &mut self.seen {
            Seen::Nothing if is_title => self.seen = Seen::Titles(1, error),
            Seen::Titles(count, _) if is_title => *count += 1,
            Seen::Nothing | Seen::Titles(..) => {
                tape.fail(error);
                self.seen = Seen::OtherText;
            }
            Seen::OtherText => {}
            Seen::Header => tape.fail(error),
        }
        self.state = State::Skipping;
    }

    fn fail(&mut self, error: Error, tape: &mut Tape) {
        tape.fail(error);
        self.state = State::Skipping;
    }
}

/// Plays a step, and says whether it was legal. It tells a game from text that only looks like one.
pub(super) fn play(board: &mut Grid, record: Record) -> bool {
    let before = std::mem::replace(board, board.slid(record.direction));
    *board != before && record.tile.is_none_or(|(cell, spawn)| board.spawn(cell, spawn))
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
