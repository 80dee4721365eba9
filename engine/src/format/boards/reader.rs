//! Puts the stages together, and looks ahead to learn whenever a new kind of row appears.

use std::sync::{Arc, Mutex, PoisonError};

use fearless_simd::Level;

use super::{
    deal::Dealer,
    find::{Finder, Found, Marks, Sink, is_puzzling},
    lane::Lane,
    layout::{Deal, Layout},
    learn::{Lesson, Sample, Scattered, own},
    row::{Flags, Row},
    scan::{Scanner, Templates},
};
use crate::{
    format::{
        cursor::Cursor,
        descriptor::Head,
        likeness::Likeness,
        parser::{Grammar, Parser},
    },
    play::Backend,
    rules::{Board, Error, Place, Shape},
    tape::{Notes, Tape},
};

/// A sample grows fourfold until it is conclusive or at a limit. Its sizes do not depend on the chunks, so
/// neither does what is learnt.
const FIRST_SAMPLE_ROWS: usize = 128;
const MAX_SAMPLE_ROWS: usize = 128 << 10;
const MAX_SAMPLE_BYTES: usize = 16 << 20;

/// So many values of its record in front of a new kind of row are learnt with it.
const MAX_LEADING_ROWS: usize = 32;

/// One board so many times over is no script with a mistake in each game.
const STUCK_BOARDS: u64 = 8;

pub(super) fn open(head: &Head<'_>) -> (Likeness, Box<dyn Parser>) {
    let (top, mut tape) = (Reader::new(head.backend), Tape::default());
    // Half a row would read as another kind.
    let lines = memchr::memrchr2(b'\n', b'\r', head.text).filter(|_| !head.is_whole).map(|end| end + 1);
    let text = &head.text[..lines.filter(|&length| length > head.text.len() / 2).unwrap_or(head.text.len())];
    let (mut trial, cursor) = (top.clone(), &mut Cursor::over(text));
    // Of a longer text, all of the head is read, for a layout to guess from.
    trial.read_while(cursor, &mut tape, |trial| !(head.is_whole && trial.has_game));
    let is_settled = trial.has_game;
    if !is_settled {
        trial.finish(cursor, &mut tape);
    }
    trial.publish();
    let likeness = match &trial {
        Reader { has_own_header: true, .. } => Likeness::Certain,
        Reader { has_game: true, .. } => Likeness::Log { is_settled },
        Reader { is_stopped: true, .. } => Likeness::PastLimit,
        Reader { has_two_boards: true, .. } => Likeness::Scattered,
        _ if tape.notes.boards_found >= STUCK_BOARDS => Likeness::Stuck,
        _ if trial.layout.usual.is_some() => Likeness::OneBoard,
        _ => Likeness::Text,
    };
    (likeness, Box::new(top))
}

/// A parser for an empty text, which reads these numbers in its place.
pub(crate) fn array_parser(shape: Shape, numbers: Arc<Vec<u32>>, backend: Backend) -> Box<dyn Parser> {
    Box::new(Reader { scanner: Scanner::of_array(shape, numbers), ..Reader::new(backend) })
}

#[derive(Clone)]
struct Reader {
    has_fast_path: bool,
    vectors: Option<Level>,
    scanner: Scanner,
    /// The rows that have been read, of those that are ready.
    done: usize,
    /// The size of the sample that is being gathered, and the rows of it that must be covered.
    wanted: Option<(usize, usize)>,
    /// The rows that the latest lesson has yet to cover.
    covered: usize,
    layout: Arc<Layout>,
    finder: Finder,
    dealer: Dealer,
    /// Their one error is told when a game or the end comes.
    scattered: Option<Scattered>,
    has_own_header: bool,
    has_game: bool,
    has_two_boards: bool,
    has_ended: bool,
    is_stopped: bool,
    /// The layout to guess from: the latest of any reader of this text that does not rest on a guess.
    latest_layout: Arc<Mutex<Arc<Layout>>>,
    rests_on_guess: bool,
}

/// The way from the finder to the tape.
struct Route<'a> {
    dealer: &'a mut Dealer,
    layout: &'a Layout,
    tape: &'a mut Tape,
    has_fast_path: bool,
}

impl Sink for Route<'_> {
    #[inline(always)]
    fn board(&mut self, found: Found, marks: Marks) {
        self.dealer.board(found, marks, self.layout, self.tape);
    }

    #[inline(always)]
    fn usual_board(&mut self, board: Board, marks: Marks) -> bool {
        self.has_fast_path && self.dealer.usual_board(board, marks, self.layout, self.tape)
    }

    fn notes(&mut self) -> &mut Notes {
        &mut self.tape.notes
    }
}

impl Reader {
    fn new(backend: Backend) -> Self {
        let layout = Arc::new(Layout::UNKNOWN);
        Self {
            has_fast_path: !backend.is_plain(),
            vectors: backend.vectors(),
            scanner: Scanner::new(!backend.is_plain()),
            done: 0,
            wanted: None,
            covered: 0,
            finder: Finder::default(),
            dealer: Dealer::new(Deal::ONE_LANE),
            scattered: None,
            has_own_header: false,
            has_game: false,
            has_two_boards: false,
            has_ended: false,
            is_stopped: false,
            latest_layout: Arc::new(Mutex::new(Arc::clone(&layout))),
            layout,
            rests_on_guess: false,
        }
    }

    fn publish(&self) {
        *self.latest_layout.lock().unwrap_or_else(PoisonError::into_inner) = Arc::clone(&self.layout);
    }

    #[inline(always)]
    fn read_while(&mut self, cursor: &mut Cursor<'_>, tape: &mut Tape, goes_on: impl Fn(&Self) -> bool) {
        let templates = &mut Templates::new(self.vectors);
        while !self.is_stopped {
            let result = self.read_rows(tape).and_then(|()| {
                let has_more =
                    (cursor.has_more() || self.scanner.has_array()) && !tape.is_full() && goes_on(self);
                if has_more { self.scanner.advance(cursor, templates).map(|()| true) } else { Ok(false) }
            });
            match result {
                Ok(true) => {}
                Ok(false) => break,
                Err(error) => self.stop(error, tape),
            }
        }
        if self.is_stopped {
            cursor.skip_all();
        }
        self.dealer.flush(tape);
    }

    /// The text is past a limit. What is ready is read first.
    #[cold]
    fn stop(&mut self, error: Error, tape: &mut Tape) {
        self.has_ended = true;
        _ = self.read_rows_until(tape, |_| false);
        self.dealer.give_up(error, tape);
        (self.scanner, self.done, self.is_stopped) = (Scanner::new(false), 0, true);
    }

    #[inline(always)]
    fn read_rows(&mut self, tape: &mut Tape) -> Result<(), Error> {
        self.read_rows_until(tape, Tape::is_full)?;
        if self.done > 0 && !tape.is_full() && 2 * self.done >= self.scanner.ready().len() {
            self.scanner.drop_rows(std::mem::take(&mut self.done));
        }
        Ok(())
    }

    #[inline(always)]
    fn read_rows_until(&mut self, tape: &mut Tape, is_full: impl Fn(&Tape) -> bool) -> Result<(), Error> {
        while self.done < self.scanner.ready().len() && !is_full(tape) {
            if let Some((size, least)) = self.wanted {
                if self.learn(size, least, tape) { continue } else { break }
            }
            let rows = &self.scanner.ready()[self.done..];
            if let Some(shape) = own::shape_in_header(rows) {
                self.take_own_layout(shape, tape);
            }
            let row = &self.scanner.ready()[self.done];
            let (cells, reading) = (self.scanner.rows.cells_of(row), self.layout.reading(row.kind));
            if self.covered == 0 && is_puzzling(row, cells, reading, &self.layout) {
                self.start_sample();
                continue;
            }
            let route = &mut Route {
                dealer: &mut self.dealer,
                layout: &self.layout,
                tape,
                has_fast_path: self.has_fast_path,
            };
            self.finder.row(row, cells, reading, &self.layout, route);
            self.dealer.check_limit().map_err(|error| error.at(row.place))?;
            self.done += 1;
            if self.covered > 0 {
                self.covered -= 1;
                if self.covered == 0 {
                    Arc::make_mut(&mut self.layout).forget_unproven();
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn take_own_layout(&mut self, shape: Shape, tape: &mut Tape) {
        let (layout, description) = own::layout(shape);
        self.has_own_header |= self.layout.usual.is_none();
        tape.notes.layout.merge(description);
        self.covered = 0;
        self.take_layout(layout, tape);
    }

    fn take_layout(&mut self, layout: Layout, tape: &mut Tape) {
        self.tell_scattered(tape);
        self.dealer.change_to(layout.deal, tape);
        self.layout = Arc::new(layout);
    }

    fn tell_scattered(&mut self, tape: &mut Tape) -> bool {
        let Some(scattered) = self.scattered.take() else { return false };
        tape.notes.boards_found += scattered.boards as u64;
        tape.fail(scattered.error());
        true
    }

    #[cold]
    fn start_sample(&mut self) {
        let is_value = |row: &&Row| row.len() == 1 && self.layout.reading(row.kind).is_none();
        // Whether the rows of earlier records are still at hand depends on the back end.
        let rows = &self.scanner.ready()[..=self.done];
        let in_record = rows.array_windows().rev().take_while(|[_, next]| !next.is(Flags::FIRST_IN_RECORD));
        let leading = in_record.map(|[row, _]| row).take(MAX_LEADING_ROWS).take_while(is_value).count();
        self.done -= leading;
        self.wanted = Some((FIRST_SAMPLE_ROWS, leading + 1));
    }

    /// Returns false if it must wait for more rows.
    #[cold]
    fn learn(&mut self, size: usize, least: usize, tape: &mut Tape) -> bool {
        let ahead = &self.scanner.ready()[self.done..];
        let is_heavy = self.scanner.ready_bytes() >= MAX_SAMPLE_BYTES;
        if ahead.len() < size && !self.has_ended && !is_heavy {
            return false;
        }
        // Our own header starts another table.
        let next_table =
            (least..size.min(ahead.len())).find(|&index| own::shape_in_header(&ahead[index..]).is_some());
        let rows = &ahead[..next_table.unwrap_or(size.min(ahead.len()))];
        let is_whole = next_table.is_some() || (self.has_ended && ahead.len() < size);
        let sample = Sample {
            rows,
            storage: &self.scanner.rows,
            finder: &self.finder,
            last_board: self.dealer.only_lane().and_then(Lane::last).copied(),
            covered: if is_whole { rows.len() } else { least.max(rows.len() / 2) },
            is_final: rows.len() < size || size >= MAX_SAMPLE_ROWS,
        };
        let (covered, lesson) = (sample.covered, sample.learn(&self.layout));
        self.wanted = lesson.is_none().then_some((4 * size, least));
        match lesson {
            Some(Lesson::Layout { layout, notes, is_game, has_two_boards }) => {
                tape.notes.merge(notes);
                self.take_layout(*layout, tape);
                self.covered = covered;
                self.has_game |= is_game;
                self.has_two_boards |= has_two_boards;
            }
            Some(Lesson::NoGame(more)) => {
                let boards = more.boards + self.scattered.as_ref().map_or(0, |earlier| earlier.boards);
                self.scattered.get_or_insert(more).boards = boards;
                (self.done, self.has_two_boards) = (self.done + covered, true);
            }
            Some(Lesson::NoBoard) => self.done += covered,
            None => {}
        }
        true
    }

    /// Whether all that it holds is the same for any reader that is at this point of this game.
    fn is_in_mid_game(&self) -> bool {
        self.scanner.is_between_records()
            && self.finder.is_between_boards()
            && self.dealer.only_lane().is_some_and(Lane::is_in_mid_game)
            && self.covered == 0
    }
}

impl Grammar for Reader {
    fn feed(&mut self, cursor: &mut Cursor<'_>, tape: &mut Tape) {
        self.read_while(cursor, tape, |_| true);
        // Only a guess that was confirmed reads a second time.
        if !std::mem::take(&mut self.rests_on_guess) {
            self.publish();
        }
    }

    fn is_behind(&self) -> bool {
        self.scanner.has_array()
            || (self.done < self.scanner.ready().len() && (self.wanted.is_none() || self.has_ended))
    }

    fn finish(&mut self, cursor: &mut Cursor<'_>, tape: &mut Tape) {
        if !std::mem::replace(&mut self.has_ended, true)
            && let Err(error) = self.scanner.finish(cursor.place())
        {
            self.stop(error, tape);
        }
        self.read_while(cursor, tape, |_| true);
        if self.is_stopped || self.is_behind() {
            return;
        }
        self.finder.finish(&mut Route {
            dealer: &mut self.dealer,
            layout: &self.layout,
            tape,
            has_fast_path: self.has_fast_path,
        });
        let has_begun = self.dealer.has_begun();
        self.dealer.end_games(tape);
        if !self.tell_scattered(tape) && !has_begun {
            let expected = "tiles in the columns of a table, in lists as in JSON, or in printed grids";
            tape.fail_unrecognised(Error::unexpected("no board", expected).at(Place::START));
        }
    }

    fn open_game(&self) -> Option<Shape> {
        self.dealer.only_lane()?.game_on_tape()
    }

    /// The guess is the state after the first whole lines that hold a step.
    fn find_cut(&self, text: &[u8]) -> Option<(usize, Self)> {
        const MAX_LINES: usize = 96;
        let layout = Arc::clone(&self.latest_layout.lock().unwrap_or_else(PoisonError::into_inner));
        if layout.usual.is_none() || layout.deal.lanes > 1 {
            return None;
        }
        let fresh = Self { layout, rests_on_guess: true, ..self.clone() };
        let (mut guess, mut tape) = (fresh.clone(), Tape::default());
        let mut ends = memchr::memchr_iter(b'\n', text).take(MAX_LINES).map(|end| end + 1);
        let mut start = ends.next()?;
        for end in ends {
            let line = &text[std::mem::replace(&mut start, end)..end];
            guess.read_while(&mut Cursor::over(line), &mut tape, |_| true);
            if guess.is_in_mid_game() && guess.layout == fresh.layout {
                return Some((end, guess));
            }
            // It began in the middle of a grid or a record.
            if guess.wanted.is_some() || guess.dealer.only_lane().is_none_or(Lane::is_lost) {
                guess = fresh.clone();
            }
        }
        None
    }

    fn confirms(&self, guess: &Self) -> bool {
        self.is_in_mid_game()
            && (&self.scanner, &self.layout, &self.finder) == (&guess.scanner, &guess.layout, &guess.finder)
            && self.dealer.only_lane() == guess.dealer.only_lane()
    }
}
