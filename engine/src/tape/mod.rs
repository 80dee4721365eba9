//! The *tape*, which a parser writes and the kernels read. It holds the games of one chunk of text in a form that is the
//! same for every format: a list of entries, and the steps of all the games in shared columns.

mod columns;
mod notes;
mod numbers;

use std::{ops::Range, sync::Arc};

pub(crate) use columns::{Columns, Offsets, Record, Steps};
pub use notes::LogLayout;
pub(crate) use notes::{Note, Notes};
pub(crate) use numbers::{Millis, Numbers, NumbersRef, Reward, Short, UNKNOWN_MILLIS};

use crate::rules::{Error, Grid, PackedStep, Place, Shape};

/// Bounds the memory of a tape and of its results, however short the games are.
pub(crate) const MAX_ENTRIES: usize = 4096;

/// Builds an item in the list's own memory. `push` would build it on the stack and then copy it, and the items that
/// each game has are large enough for that to slow short games down.
#[inline(always)]
pub(crate) fn push_in_place<T>(list: &mut Vec<T>, build: impl FnOnce() -> T) {
    list.extend(std::iter::once_with(build));
}

pub(crate) enum Entry {
    Run(Run),
    /// A game that has no readable start.
    Malformed(Error),
    /// A whole text that has no readable start, and may be in no known format.
    Unrecognised(Error),
    /// Lines were skipped. Only the first remark of a document is passed on.
    Remark(String, Place),
}

/// A game, or as much of it as lies in one chunk.
pub(crate) struct Run {
    /// `None` if the game began in an earlier chunk.
    pub(crate) start: Option<(Grid, Place)>,
    /// The free text in the header of a `verse` game, unless it is the usual one.
    pub(crate) tag: Option<Arc<str>>,
    pub(crate) shape: Shape,
    pub(crate) steps: Range<Offsets>,
    /// How many times a log repeated a board, each for a move that changed nothing.
    pub(crate) idle_moves: u64,
    pub(crate) end: End,
}

pub(crate) enum End {
    /// The game goes on in the next chunk.
    Open,
    Whole,
    /// The game is whole, and a log claims these scores for it.
    Claimed(Box<[Claim]>),
    /// The game cannot be read any further. A move number in the error counts from the start of the run.
    Malformed(Error),
}

/// A score that a log gives for a whole game.
pub(crate) struct Claim {
    pub(crate) field: String,
    /// The figure as it is shown: in digits, if it is a whole number.
    pub(crate) figure: String,
    pub(crate) place: Place,
}

/// The games of one chunk. A parser adds a game by calling `begin`, then adding its steps, then calling `end` or
/// `fail`.
#[derive(Default)]
pub(crate) struct Tape {
    pub(crate) entries: Vec<Entry>,
    /// A fast path may add up to `room` steps here itself.
    pub(crate) columns: Columns,
    pub(crate) keeps_times: bool,
    /// What the parser has noticed about the document that it is reading.
    pub(crate) notes: Notes,
    /// The index of the run that has not ended. That run is written in place, because moving it would slow short games
    /// down.
    current: Option<usize>,
    stretches: Vec<Stretch>,
    search: Option<PlaceSearch>,
}

/// Consecutive steps on one line of text. Their width in the text can be worked out from the steps, so only the first
/// needs its place stored.
struct Stretch {
    /// The steps' offsets in the packed column.
    steps: Range<usize>,
    place: Place,
    width: fn(&[PackedStep]) -> u64,
}

/// A request for the places of illegal steps that are in no `Stretch`. They are found by parsing the chunk again.
struct PlaceSearch {
    /// Offsets in the packed column, ascending.
    wanted: Vec<usize>,
    found: Vec<Place>,
}

impl Tape {
    /// A tape that notes the places of these steps, and is then full.
    pub(crate) fn searching(wanted: Vec<usize>) -> Self {
        Self { search: Some(PlaceSearch { wanted, found: Vec::new() }), ..Self::default() }
    }

    pub(crate) fn into_found(self) -> Vec<Place> {
        self.search.map_or_else(Vec::new, |search| search.found)
    }

    #[inline(always)]
    pub(crate) fn steps(&self, run: &Run) -> Steps<'_> {
        self.columns.between(run.shape, run.steps.clone())
    }

    /// The indices, within a run, of the steps whose direction is a guess.
    pub(crate) fn guesses(&self, run: &Run) -> Vec<usize> {
        let step_bytes = self.steps(run).packed_bytes(1);
        let index = |offset| (offset - run.steps.start.packed()) / step_bytes;
        self.guessed_offsets(run).iter().map(index).collect()
    }

    fn guessed_offsets(&self, run: &Run) -> &[usize] {
        let guesses = &self.columns.guesses;
        let count_before = |place: Offsets| guesses.partition_point(|&offset| offset < place.packed());
        &guesses[count_before(run.steps.start)..count_before(run.steps.end)]
    }

    /// Moves the first run to a tape of its own, if its game began in an earlier chunk.
    pub(crate) fn split_off_continuation(&mut self) -> Option<Self> {
        let Some(Entry::Run(run @ Run { start: None, .. })) = self.entries.first() else { return None };
        // It is first, so its offsets hold in the copy too.
        let columns = Columns { guesses: self.guessed_offsets(run).into(), ..self.steps(run).to_columns() };
        Some(Self { entries: vec![self.entries.remove(0)], columns, ..Self::default() })
    }

    pub(crate) fn clear(&mut self) {
        self.entries.clear();
        self.columns.clear();
        self.stretches.clear();
    }

    /// Notes that the last steps, from this one on, start at this place and that `width` gives the columns of any of them.
    #[inline]
    pub(crate) fn add_stretch(&mut self, first_step: usize, place: Place, width: fn(&[PackedStep]) -> u64) {
        if self.stretches.len() < 2 * MAX_ENTRIES {
            self.stretches.push(Stretch { steps: first_step..self.columns.packed.len(), place, width });
        }
    }

    /// The place of the step at this offset in the packed column, if it is in a stretch.
    pub(crate) fn place_of(&self, step: usize) -> Option<Place> {
        let stretch =
            self.stretches.get(self.stretches.partition_point(|stretch| stretch.steps.end <= step))?;
        let before = self.columns.packed.get(stretch.steps.start..step)?;
        Some(Place { column: stretch.place.column + (stretch.width)(before), ..stretch.place })
    }

    /// Whether the parser should pause, because the tape takes no more.
    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        match &self.search {
            None => self.entries.len() >= MAX_ENTRIES + usize::from(self.current.is_some()),
            Some(search) => search.found.len() == search.wanted.len(),
        }
    }

    /// How many steps a fast path may add without giving their places.
    #[inline]
    pub(crate) fn room(&self) -> usize {
        let next = self.search.as_ref().and_then(|search| search.wanted.get(search.found.len()));
        next.map_or(usize::MAX, |next| next.saturating_sub(self.columns.packed.len()))
    }

    #[inline(always)]
    pub(crate) fn begin(&mut self, start: &Grid, place: Place) {
        self.open(Some((*start, place)), start.shape());
    }

    /// Gives a tag to the game that has just begun.
    pub(crate) fn set_tag(&mut self, tag: Arc<str>) {
        if let Some(run) = self.current_run() {
            run.tag = Some(tag);
        }
    }

    /// Goes on with a game that began in an earlier chunk, or in an earlier piece of this one.
    pub(crate) fn resume(&mut self, shape: Shape) {
        if self.current.is_none() {
            self.open(None, shape);
        }
    }

    #[inline(always)]
    fn open(&mut self, start: Option<(Grid, Place)>, shape: Shape) {
        let here = self.columns.end();
        self.current = Some(self.entries.len());
        push_in_place(&mut self.entries, || {
            Entry::Run(Run { start, tag: None, shape, steps: here..here, idle_moves: 0, end: End::Open })
        });
    }

    #[inline(always)]
    fn current_run(&mut self) -> Option<&mut Run> {
        match self.entries.get_mut(self.current?) {
            Some(Entry::Run(run)) => Some(run),
            _ => None,
        }
    }

    /// Adds a step of a format that has no times.
    #[inline]
    pub(crate) fn step(&mut self, record: Record, place: Place) {
        let Some(&mut Run { shape, .. }) = self.current_run() else { return };
        if self.room() == 0
            && let Some(search) = &mut self.search
        {
            search.found.push(place);
        }
        let offset = self.columns.packed.len();
        self.columns.push(shape, record);
        self.add_stretch(offset, place, |_| 0);
        if record.reward.is_some() {
            self.columns.rewards.push(record.reward);
        }
    }

    #[inline]
    pub(crate) fn timed_step(&mut self, record: Record, place: Place) {
        self.step(record, place);
        if self.keeps_times {
            self.columns.millis.push(record.millis);
        }
    }

    pub(crate) fn add_idle_moves(&mut self, count: u64) {
        if let Some(run) = self.current_run() {
            run.idle_moves += count;
        }
    }

    #[inline]
    pub(crate) fn end(&mut self) {
        self.close(End::Whole);
    }

    pub(crate) fn end_with_claims(&mut self, claims: Box<[Claim]>) {
        self.close(if claims.is_empty() { End::Whole } else { End::Claimed(claims) });
    }

    /// Ends the chunk. A game that has not ended is left open for the next one.
    pub(crate) fn suspend(&mut self) {
        self.close(End::Open);
    }

    /// Takes back the last `suspend`, if that left a game open at this index of the entries or later.
    pub(crate) fn reopen(&mut self, first_entry: usize) {
        if let [.., Entry::Run(Run { end: End::Open, .. })] = self.entries[first_entry..] {
            self.current = Some(self.entries.len() - 1);
        }
    }

    /// Fails the present game, or adds one that has no readable start.
    pub(crate) fn fail(&mut self, error: Error) {
        match self.current {
            Some(_) => self.close(End::Malformed(error)),
            None => self.entries.push(Entry::Malformed(error)),
        }
    }

    /// The steps of the present game that are on this tape.
    pub(crate) fn steps_in_run(&mut self) -> u64 {
        let run = self.current_run().map(|run| (run.shape, run.steps.start));
        run.map_or(0, |(shape, start)| self.columns.between(shape, start..self.columns.end()).len() as u64)
    }

    /// Fails the present game at its next step.
    pub(crate) fn fail_step(&mut self, error: Error) {
        let number = self.steps_in_run() + 1;
        self.fail(error.in_move(number));
    }

    pub(crate) fn fail_unrecognised(&mut self, error: Error) {
        self.entries.push(Entry::Unrecognised(error));
    }

    /// Adds a remark. It must not be called inside a game.
    pub(crate) fn remark(&mut self, message: String, place: Place) {
        self.entries.push(Entry::Remark(message, place));
    }

    #[inline]
    fn close(&mut self, end: End) {
        let here = self.columns.end();
        if let Some(run) = self.current_run() {
            run.steps.end = here;
            run.end = end;
        }
        self.current = None;
    }
}
