//! Runs the stages in turn. When a row of an unknown kind appears, the reader holds it back, gathers a *sample* of
//! the rows after it, learns a layout from them, and then reads on from the row that it held back.

use std::sync::{Arc, Mutex, PoisonError};

use fearless_simd::Level;

use super::{learn::Sample, learn::own, scan::Scanner, scan::Templates, *};
use crate::play::dispatch;

/// A sample grows fourfold until it is conclusive or at a limit. Its sizes do not depend on the chunks, so
/// neither does what is learnt.
const FIRST_SAMPLE_ROWS: usize = 128;
const MAX_SAMPLE_ROWS: usize = 128 << 10;
const MAX_SAMPLE_BYTES: usize = 16 << 20;

/// A sample also takes in up to this many single values that stand before the new row in its record.
const MAX_LEADING_ROWS: usize = 32;

const NO_BOARD: &str = "found no board, expected tiles in a table, in lists as in JSON, or in printed grids";

pub(super) fn open(head: &Head<'_>) -> (Likeness, Box<dyn Parser>) {
    let top = Reader::new(head);
    // The head is cut at a line end, because half a row would look like a row of another kind.
    let lines = memchr::memrchr2(b'\n', b'\r', head.text).filter(|_| !head.is_whole).map(|end| end + 1);
    let text = &head.text[..lines.filter(|&length| length > head.text.len() / 2).unwrap_or(head.text.len())];
    let (mut trial, cursor, mut tape) = (top.clone(), &mut Cursor::over(text), Tape::default());
    // A longer text has all of its head read, so that the workers have a layout to start their chunks with.
    trial.read_until(cursor, &mut tape, if head.is_whole { Likeness::Steps } else { Likeness::Certain });
    let is_settled = trial.likeness > Likeness::Steps;
    if !is_settled {
        trial.finish(cursor, &mut tape);
    }
    trial.publish();
    let is_log = matches!(trial.likeness, Likeness::Log { .. });
    (if is_log { Likeness::Log { is_settled } } else { trial.likeness }, Box::new(top))
}

/// A parser for an empty text, which reads these numbers in its place.
pub(crate) fn array_parser(shape: Shape, numbers: Arc<Vec<u32>>, head: &Head<'_>) -> Box<dyn Parser> {
    Box::new(Reader { scanner: Scanner::of_array(shape, numbers), ..Reader::new(head) })
}

#[derive(Clone, Default)]
struct Reader {
    vectors: Option<Level>,
    scanner: Scanner,
    /// How many of the scanner's finished rows have been read.
    done: usize,
    /// The size of the sample that is being gathered, and the rows of it that must be covered.
    wanted: Option<(usize, usize)>,
    /// How many more rows are read by the latest layout before the reader may learn again.
    covered: usize,
    layout: Arc<Layout>,
    pending: Pending,
    environments: Environments,
    /// The one error for all rows that hold no game. It is told when a game or the end comes.
    no_game: Option<Error>,
    likeness: Likeness,
    has_ended: bool,
    is_stopped: bool,
    /// The latest layout that is known to be right, which readers of later chunks start from.
    latest_layout: Arc<Mutex<Arc<Layout>>>,
    rests_on_guess: bool,
}

impl Reader {
    fn new(&Head { backend, boards_field, target, .. }: &Head<'_>) -> Self {
        let field = boards_field.map(|name| Name::of(name.as_bytes()));
        let drops_last_slides = target.is_some_and(|format| !format.holds_last_slide());
        let layout = Arc::new(Layout::new(Request { field, drops_last_slides }));
        let environments = Environments::new(Interleaving::NONE, !backend.is_plain());
        let (vectors, latest_layout) = (backend.vectors(), Arc::new(Mutex::new(Arc::clone(&layout))));
        Self { vectors, scanner: Scanner::new(), environments, latest_layout, layout, ..Self::default() }
    }

    fn publish(&self) {
        *self.latest_layout.lock().unwrap_or_else(PoisonError::into_inner) = Arc::clone(&self.layout);
    }

    /// Stops early at a likeness above `enough`.
    fn read_until(&mut self, cursor: &mut Cursor<'_>, tape: &mut Tape, enough: Likeness) {
        let templates = &mut Templates::new(self.vectors);
        while !self.is_stopped {
            // The rules and the reading of tiles gain from the wider instructions too.
            let result = match self.vectors {
                Some(level) => dispatch!(level, _simd => self.read_rows(tape, Tape::is_full)),
                None => self.read_rows_plainly(tape, Tape::is_full),
            };
            if self.done > 0 && !tape.is_full() && 2 * self.done >= self.scanner.ready().len() {
                self.scanner.drop_rows(std::mem::take(&mut self.done));
            }
            let has_more = cursor.has_more() || self.scanner.array.is_some();
            if result.is_ok() && !(has_more && !tape.is_full() && self.likeness <= enough) {
                break;
            }
            if let Err(error) = result.and_then(|()| self.scanner.advance(cursor, templates)) {
                self.stop(error, tape);
            }
        }
        if self.is_stopped {
            cursor.skip_all();
        }
        if let [builder] = &mut self.environments.builders[..] {
            builder.flush(tape);
        }
    }

    /// The text is past a limit. What is ready is read first.
    #[cold]
    fn stop(&mut self, error: Error, tape: &mut Tape) {
        self.has_ended = true;
        _ = self.read_rows_plainly(tape, |_| false);
        let place = error.place().unwrap_or(Place::START);
        self.environments.give_up(error, &mut self.pending.context(place, &self.layout, tape));
        self.likeness = self.likeness.max(Likeness::PastLimit);
        (self.scanner, self.done, self.is_stopped) = (Scanner::new(), 0, true);
    }

    fn read_rows_plainly(&mut self, tape: &mut Tape, is_full: fn(&Tape) -> bool) -> Result<(), Error> {
        self.read_rows(tape, is_full)
    }

    #[inline(always)]
    fn read_rows(&mut self, tape: &mut Tape, is_full: impl Fn(&Tape) -> bool) -> Result<(), Error> {
        while self.done < self.scanner.ready().len() && !is_full(tape) {
            if let Some((size, least)) = self.wanted {
                if self.learn(size, least, tape) { continue } else { break }
            }
            if let Some(header) = self.new_header(self.done) {
                self.start_table(header, tape);
            }
            let row = &self.scanner.ready()[self.done];
            let (cells, reading) = (self.scanner.rows.cells_of(row), self.layout.reading(row));
            if self.covered == 0 && is_puzzling(row, cells, reading, &self.layout) {
                self.start_sample();
                continue;
            }
            let (pending, sink) = (&mut self.pending, &mut self.environments);
            Finder { pending, layout: &self.layout, sink, tape }.row(row, cells, reading);
            self.environments.check_limit().map_err(|error| error.at(row.place))?;
            self.done += 1;
            if self.covered == 1 {
                Arc::make_mut(&mut self.layout).forget_unproven();
            }
            self.covered = self.covered.saturating_sub(1);
        }
        Ok(())
    }

    /// The header that starts with this row, if it begins another table. It does if it is our own, or if it has new names
    /// and is too wide for prose or as wide as the last.
    #[inline(always)]
    fn new_header(&self, index: usize) -> Option<Header> {
        let (first, rest) = self.scanner.ready()[index..].split_first()?;
        let may_be_header = first.flags.contains(Flags::HEADING | Flags::FIRST_IN_RECORD)
            && (first.is(Flags::DELIMITED) || first.name.is("game"));
        let mut header = may_be_header.then(Header::default)?;
        for row in [first].into_iter().chain(rest.iter().take_while(|row| !row.is(Flags::FIRST_IN_RECORD))) {
            header.add(row, self.scanner.rows.cells_of(row));
        }
        let is_wide = header.0.len() > MAX_SIDE || header.0.len() == self.layout.header.0.len();
        let is_new = first.is(Flags::DELIMITED) && is_wide && header != self.layout.header;
        (is_new || own::shape(&header).is_some()).then_some(header)
    }

    #[cold]
    fn start_table(&mut self, header: Header, tape: &mut Tape) {
        let Layout { request, usual, interleaving, echoes, .. } = *self.layout;
        let mut layout = Layout { usual, interleaving, echoes, header, ..Layout::new(request) };
        if let Some(shape) = own::shape(&layout.header).filter(|_| request.field.is_none()) {
            self.likeness = if usual.is_none() { Likeness::Certain } else { self.likeness };
            layout.table.is_delimited = self.scanner.ready()[self.done].is(Flags::DELIMITED);
            own::fill(&mut layout, shape, &mut tape.notes);
        }
        self.covered = 0;
        self.take_layout(layout, tape);
    }

    fn take_layout(&mut self, layout: Layout, tape: &mut Tape) {
        self.no_game.take_if(|_| layout.usual.is_some()).into_iter().for_each(|error| tape.fail(error));
        if layout.interleaving != self.layout.interleaving {
            let place = self.scanner.ready()[self.done].place;
            self.environments.end_games(&mut self.pending.context(place, &self.layout, tape));
            self.environments = Environments::new(layout.interleaving, self.environments.has_fast_path);
        }
        if !layout.figures.starts_with(&self.layout.figures) {
            self.environments.builders.iter_mut().for_each(|builder| builder.ledger = Default::default());
            self.pending.marks = Marks::default();
        }
        self.layout = Arc::new(layout);
    }

    #[cold]
    fn start_sample(&mut self) {
        let is_value = |row: &&Row| row.len() == 1 && self.layout.reading(row).is_none();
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
        if ahead.len() < size && !self.has_ended && self.scanner.ready_bytes < MAX_SAMPLE_BYTES {
            return false;
        }
        let most = size.min(ahead.len());
        let next_table = (least..most).find(|index| self.new_header(self.done + index).is_some());
        let rows = &ahead[..next_table.unwrap_or(most)];
        let is_whole = next_table.is_some() || (self.has_ended && ahead.len() < size);
        let covered = if is_whole { rows.len() } else { least.max(rows.len() / 2) };
        let sample = Sample {
            rows,
            storage: &self.scanner.rows,
            pending: &self.pending,
            last_board: self.environments.single().and_then(|builder| builder.chain.last),
            covered,
            is_final: rows.len() < size || size >= MAX_SAMPLE_ROWS,
        };
        let Some((lesson, likeness)) = sample.learn(&self.layout, &mut tape.notes) else {
            self.wanted = Some((4 * size, least));
            return true;
        };
        (self.wanted, self.likeness) = (None, self.likeness.max(likeness));
        match lesson {
            Ok(layout) => {
                self.take_layout(layout, tape);
                self.covered = covered;
            }
            Err(error) => (self.no_game, self.done) = (self.no_game.take().or(error), self.done + covered),
        }
        true
    }

    /// Whether the state is one that a reader starting a few lines earlier would also reach.
    fn is_in_mid_game(&self) -> bool {
        self.scanner.is_between_records()
            && self.pending.is_between_boards()
            && self.environments.single().is_some_and(GameBuilder::is_in_mid_game)
            && self.covered == 0
    }
}

impl Grammar for Reader {
    fn feed(&mut self, cursor: &mut Cursor<'_>, tape: &mut Tape) {
        self.read_until(cursor, tape, Likeness::Certain);
        // Only a guess that was confirmed reads a second time.
        if !std::mem::take(&mut self.rests_on_guess) {
            self.publish();
        }
    }

    fn is_behind(&self) -> bool {
        self.scanner.array.is_some()
            || (self.done < self.scanner.ready().len() && (self.wanted.is_none() || self.has_ended))
    }

    fn finish(&mut self, cursor: &mut Cursor<'_>, tape: &mut Tape) {
        if !std::mem::replace(&mut self.has_ended, true)
            && let Err(error) = self.scanner.finish(cursor.place())
        {
            self.stop(error, tape);
        }
        self.read_until(cursor, tape, Likeness::Certain);
        if self.is_stopped || self.is_behind() {
            return;
        }
        let (pending, sink) = (&mut self.pending, &mut self.environments);
        Finder { pending, layout: &self.layout, sink, tape }.finish();
        self.environments.end_games(&mut self.pending.context(cursor.place(), &self.layout, tape));
        if let Some(error) = self.no_game.take() {
            tape.fail(error);
        } else if self.environments.single().is_some_and(GameBuilder::is_unused) {
            tape.fail_unrecognised(Error::without_game(NO_BOARD, Place::START));
        }
    }

    fn open_game(&self) -> Option<Shape> {
        self.environments.single()?.game_on_tape()
    }

    /// The guess is the state after the first whole lines that hold eight steps.
    fn find_cut(&self, text: &[u8]) -> Option<(usize, Self)> {
        const MAX_LINES: usize = 256;
        let layout = Arc::clone(&self.latest_layout.lock().unwrap_or_else(PoisonError::into_inner));
        if layout.usual.is_none() || layout.interleaving.environments > 1 {
            return None;
        }
        let fresh = Self { layout, rests_on_guess: true, ..self.clone() };
        let (mut guess, mut tape) = (fresh.clone(), Tape::default());
        let mut ends = memchr::memchr_iter(b'\n', text).take(MAX_LINES).map(|end| end + 1);
        let mut start = ends.next()?;
        for end in ends {
            let line = &text[std::mem::replace(&mut start, end)..end];
            guess.read_until(&mut Cursor::over(line), &mut tape, Likeness::Certain);
            if guess.is_in_mid_game() && guess.layout == fresh.layout {
                return Some((end, guess));
            }
            // The guess began in the middle of a grid or a record, so it starts again.
            if guess.wanted.is_some() || guess.environments.single().is_none_or(GameBuilder::has_failed) {
                guess = fresh.clone();
            }
        }
        None
    }

    fn confirms(&self, guess: &Self) -> bool {
        self.is_in_mid_game()
            && (&self.scanner, &self.layout, &self.pending) == (&guess.scanner, &guess.layout, &guess.pending)
            && self.environments.single() == guess.environments.single()
    }
}
