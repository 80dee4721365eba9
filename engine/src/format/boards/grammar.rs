//! Reads a log whose layout is known.

use std::collections::VecDeque;

use super::{
    cell::{NOT_WHOLE, Symbol},
    container::{Container, Form, Scratch},
    json::Json,
    layout::{Fit, Layout, Scale, Survey},
    link::{ANY_DIRECTION, Cells, Directions},
    record::{Field, Key, Keys, LINE, Records},
    table::{Table, symbol_key},
    tracker::Tracker,
    write::HEADER,
};
use crate::{
    Error, Place,
    format::{
        cursor::{BOM, Cursor},
        descriptor::{Evidence, Head},
        parser::{Grammar, Parser},
    },
    shape::Shape,
    tape::Tape,
};

/// A record's boards wait for its directions. This is twice the longest game that there can be.
const MAX_RECORD_FIELDS: usize = 1 << 18;

/// With so many steps in the head, more of it is unlikely to change the layout.
const SETTLING_STEPS: usize = 32;

pub(super) fn open(head: &Head<'_>) -> (Evidence, Box<dyn Parser>) {
    let is_own = head.text.strip_prefix(BOM).unwrap_or(head.text).starts_with(HEADER.trim_end().as_bytes());
    let (evidence, found) = match is_own.then(own_layout).flatten() {
        Some(own) => (Evidence::Certain, Ok(own)),
        None => match survey(head) {
            Ok((container, layout, fit)) if fit.is_game() => {
                (Evidence::Log { is_settled: fit.steps >= SETTLING_STEPS }, Ok((container, layout)))
            }
            Ok((container, layout, _)) => (Evidence::None, Ok((container, layout))),
            Err(Some(past_limit)) => (Evidence::PastLimit, Err(past_limit)),
            Err(None) => (Evidence::None, Err(no_board())),
        },
    };
    let parser = match found {
        Ok((container, layout)) => Boards::Reading(Box::new(Reading::new(container, layout))),
        Err(error) => Boards::Stopped(Some(error)),
    };
    (evidence, Box::new(parser))
}

fn no_board() -> Error {
    Error::unexpected("no board", "a table, JSON or printed grids with boards that follow one another")
        .at(Place::START)
}

/// That of `convert --to boards`, where a game may start on any board.
fn own_layout() -> Option<(Container, Layout)> {
    let keys =
        Keys { board: 2, after: None, direction: Some(symbol_key(18)), move_number: Some(symbol_key(1)) };
    let layout = Layout {
        keys,
        record: Some(LINE),
        scale: Scale::Values,
        meanings: Symbol::conventions().next()?,
        is_direction_late: false,
    };
    Some((Container::new(Form::Table(Table { delimiter: Some(b','), allows_blanks: false })), layout))
}

/// The form and the layout under which the head reads best, or else the limit that it passed, if any.
fn survey(head: &Head<'_>) -> Result<(Container, Layout, Fit), Option<Error>> {
    let (mut best, mut past_limit) = (None::<(Container, Layout, Fit)>, None);
    let mut is_settled = false;
    // Half a row would read as another board.
    let whole_lines = memchr::memrchr2(b'\n', b'\r', head.text).filter(|_| !head.is_whole);
    for mut top in Container::candidates(head.text) {
        // A table may read nearly as well with the wrong delimiter, so all are tried.
        if is_settled
            && !matches!(
                (&best, &top.form),
                (
                    Some((Container { form: Form::Table(_), .. }, ..)),
                    Form::Table(Table { allows_blanks: false, .. })
                )
            )
        {
            break;
        }
        let is_json = matches!(top.form, Form::Json(_));
        let text = &head.text[..whole_lines.filter(|_| !is_json).unwrap_or(head.text.len())];
        let (mut container, mut survey, cursor, scratch) =
            (top.clone(), Survey::default(), &mut Cursor::over(text), &mut Scratch::default());
        while cursor.has_more() {
            if let Err(error) = container.advance(cursor, scratch, &mut survey) {
                past_limit = Some(error);
                break;
            }
        }
        if let Form::Json(json) = &container.form {
            top.form = Form::Json(Json::at_top(json.has_many_values()));
        }
        container.finish(cursor, &mut survey);
        if let Some((layout, fit)) = survey.layout()
            && best.as_ref().is_none_or(|(.., best)| fit.rank() > best.rank())
        {
            best = Some((top, layout, fit));
            is_settled = fit.is_perfect(if is_json { 0 } else { cursor.place().line as usize });
        }
    }
    best.ok_or(past_limit)
}

#[derive(Clone, PartialEq)]
enum Boards {
    Reading(Box<Reading>),
    /// With the error, if it has yet to be told.
    Stopped(Option<Error>),
}

#[derive(Clone, PartialEq)]
struct Reading {
    container: Container,
    queue: Queue,
    tracker: Tracker,
    /// What the log says of the step from the last board.
    allowed: Directions,
}

type Board = Result<(Cells, Place), Error>;

/// Pairs the fields of each record, and holds the boards until the tape has room.
#[derive(Clone, PartialEq)]
struct Queue {
    layout: Layout,
    boards: Vec<Board>,
    afters: Vec<Board>,
    directions: Vec<Directions>,
    starts_game: bool,
    /// With the directions that stand with each, and whether it is known to start a game.
    ready: VecDeque<(Board, Directions, bool)>,
}

impl Records for Queue {
    #[inline]
    fn keys(&self) -> Option<Keys> {
        Some(self.layout.keys)
    }

    #[inline]
    fn field(&mut self, key: Key, field: Field) {
        let Layout { keys, scale, meanings, record, .. } = &self.layout;
        let board = match field {
            Field::Symbol(symbol) if Some(key) == keys.move_number => {
                return self.starts_game = symbol.index() == 0;
            }
            Field::Symbol(_) | Field::Other if Some(key) != keys.direction => return,
            Field::Symbol(symbol) if meanings[symbol.index()] != 0 => {
                return self.directions.push(meanings[symbol.index()]);
            }
            Field::Symbol(_) | Field::Other => return self.directions.push(ANY_DIRECTION),
            _ if key != keys.board && Some(key) != keys.after => return,
            Field::Board(numbers, place) => scale
                .cells(&numbers)
                .map(|cells| (cells, place))
                .map_err(|number| no_tile(number, *scale).at(place)),
            Field::Damaged(error) => Err(error),
        };
        match record {
            None => self.ready.push_back((board, ANY_DIRECTION, false)),
            Some(_) if key == keys.board => self.boards.push(board),
            Some(_) => self.afters.push(board),
        }
    }

    #[inline]
    fn end(&mut self, container: Key) {
        if Some(container) != self.layout.record {
            return;
        }
        let (mut afters, mut directions) = (self.afters.drain(..), self.directions.drain(..));
        for board in self.boards.drain(..) {
            self.ready.push_back((board, directions.next().unwrap_or(ANY_DIRECTION), self.starts_game));
            self.ready.extend(afters.next().map(|after| (after, ANY_DIRECTION, false)));
        }
        self.ready.extend(afters.map(|after| (after, ANY_DIRECTION, false)));
        self.starts_game = false;
    }

    fn fail(&mut self, error: Error) {
        self.ready.push_back((Err(error), ANY_DIRECTION, false));
    }
}

#[cold]
fn no_tile(number: u64, scale: Scale) -> Error {
    let expected = match scale {
        Scale::Values => "a tile (0, or a power of two from 2 to 2^40)",
        Scale::Exponents => "the exponent of a tile (0 to 40)",
    };
    match number {
        NOT_WHOLE => Error::unexpected("a number that is negative, huge or not whole", expected),
        number => Error::unexpected(number, expected),
    }
}

impl Reading {
    fn new(container: Container, layout: Layout) -> Self {
        let (boards, afters, directions, ready) = Default::default();
        let queue = Queue { layout, boards, afters, directions, starts_game: false, ready };
        Self { container, queue, tracker: Tracker::default(), allowed: ANY_DIRECTION }
    }

    /// An error means that the text cannot be read on.
    fn feed(&mut self, cursor: &mut Cursor<'_>, tape: &mut Tape) -> Result<(), Error> {
        let scratch = &mut Scratch::default();
        loop {
            while !self.queue.ready.is_empty() && !tape.is_full() {
                self.track(tape);
            }
            if !cursor.has_more() || tape.is_full() {
                return Ok(());
            }
            self.container.advance(cursor, scratch, &mut self.queue)?;
            let Queue { boards, afters, directions, .. } = &self.queue;
            if boards.len().max(afters.len()).max(directions.len()) > MAX_RECORD_FIELDS {
                let found = format_args!("a record of more than {MAX_RECORD_FIELDS} boards or directions");
                return Err(Error::unexpected(found, "a shorter one").at(cursor.place()));
            }
        }
    }

    #[inline]
    fn track(&mut self, tape: &mut Tape) {
        let Some((board, directions, starts_game)) = self.queue.ready.pop_front() else { return };
        let allowed = if self.queue.layout.is_direction_late {
            directions
        } else {
            std::mem::replace(&mut self.allowed, directions)
        };
        match board {
            Ok((cells, place)) if starts_game => self.tracker.start_game(cells, place, tape),
            Ok((cells, place)) => self.tracker.board(cells, allowed, place, tape),
            Err(error) => self.tracker.damage(error, tape),
        }
    }
}

impl Grammar for Boards {
    fn feed(&mut self, cursor: &mut Cursor<'_>, tape: &mut Tape) {
        if let Self::Reading(reading) = self
            && let Err(error) = reading.feed(cursor, tape)
        {
            reading.tracker.give_up(error, tape);
            *self = Self::Stopped(None);
        }
        if let Self::Stopped(error) = self {
            error.take().into_iter().for_each(|error| tape.fail(error));
            cursor.skip_all();
        }
    }

    fn is_behind(&self) -> bool {
        matches!(self, Self::Reading(reading) if !reading.queue.ready.is_empty())
    }

    fn finish(&mut self, cursor: &mut Cursor<'_>, tape: &mut Tape) {
        let Self::Reading(reading) = self else { return };
        reading.container.finish(cursor, &mut reading.queue);
        if reading.feed(cursor, tape).is_ok() && reading.queue.ready.is_empty() {
            reading.tracker.end_game(tape);
            if !reading.tracker.has_begun() {
                tape.fail(no_board());
            }
        }
    }

    fn open_game(&self) -> Option<Shape> {
        matches!(self, Self::Reading(reading) if reading.tracker.is_in_game()).then_some(Shape::CLASSIC)
    }

    /// The guess is the state after the first whole lines that hold a board.
    fn find_cut(&self, text: &[u8]) -> Option<(usize, Self)> {
        const MAX_LINES: usize = 32;
        let Self::Reading(top) = self else { return None };
        if matches!(&top.container.form, Form::Json(json) if !json.has_many_values()) {
            return None;
        }
        let (mut guess, mut tape) = (top.clone(), Tape::default());
        let mut ends = memchr::memchr_iter(b'\n', text).take(MAX_LINES).map(|end| end + 1);
        let mut start = ends.next()?;
        for end in ends {
            guess.feed(&mut Cursor::over(&text[std::mem::replace(&mut start, end)..end]), &mut tape).ok()?;
            if guess.tracker.is_in_game() && guess.queue.ready.is_empty() {
                return Some((end, Self::Reading(guess)));
            }
        }
        None
    }

    fn confirms(&self, guess: &Self) -> bool {
        self == guess
            && matches!(self, Self::Reading(reading) if reading.container.is_between_records() && !reading.tracker.holds_place())
    }
}
