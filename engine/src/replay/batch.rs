//! Numbers the games, and groups items into batches that any thread can turn into reports.
//!
//! A caller may turn each report into far more text than it came from, such as a drawn board for every step, so a count
//! of items would not bound memory. Each item therefore has a *weight*, the most text that it might become, and a batch
//! is closed when its weights reach a few megabytes. A batch stores the numbering at its first item only, and counts on
//! from there as it is read.
//!
//! For example, a 4x4 board from `a.txt` weighs 458 bytes, so a batch is full after about 6,900 steps of passages. If the
//! next batch starts within game 8, it stores that number, and reports game 9 after its first `Finished` or `Failed`.

use std::{collections::VecDeque, fmt, mem, sync::Arc};

use super::{
    event::{Event, Report},
    inspection::Inspection,
    item::Item,
    options::Plan,
    task::Document,
};
use crate::{
    play::Outcome,
    rules::{Error, Grid, Place, Rules, Shape},
    tape::Notes,
};

/// A batch is full once a caller might make this many bytes of text from it, which fits a core's cache.
const USUAL_WEIGHT: usize = 3 << 20;

/// Consecutive reports of a replay. They are few enough that printing every board in them takes a few megabytes.
pub struct Batch {
    /// The numbering at the first item.
    numbering: Numbering,
    items: VecDeque<Item>,
    only_game: Option<u64>,
}

#[derive(Clone)]
struct Numbering {
    document: Arc<Document>,
    /// How many documents have started.
    documents: u64,
    game: u64,
    /// The number of the present game, counted over all documents.
    serial: u64,
    /// The board size of the last good game that was reported.
    shape_above: Shape,
}

impl Numbering {
    fn before(first: &Arc<Document>) -> Self {
        Self { document: Arc::clone(first), documents: 0, game: 1, serial: 1, shape_above: Shape::CLASSIC }
    }

    #[inline]
    fn weight_of(&self, item: &Item) -> usize {
        let (boards, shape) = match item {
            Item::Passage(passage) => (passage.len(), passage.before.shape()),
            Item::Finished { state, .. } => (1, state.shape()),
            _ => (2, Shape::CLASSIC),
        };
        boards * Plan::board_weight(&self.document.name, shape)
    }

    /// A report from the present document, whose event is still to be filled in.
    fn blank_report(&self) -> Report {
        let Self { ref document, documents, game, serial, shape_above } = *self;
        Report {
            file: document.name.as_str().into(),
            input: document.input,
            format: document.format,
            game,
            event: Event::Progress(0),
            fails_file: false,
            serial,
            document: documents,
            shape_above,
        }
    }

    #[inline]
    fn pass(&mut self, item: &Item, only_game: Option<u64>) {
        if let Item::Finished { state, .. } = item
            && only_game.is_none_or(|only| only == self.game)
        {
            self.shape_above = state.shape();
        }
        match item {
            Item::Document(document) => {
                self.document = Arc::clone(document);
                self.documents += 1;
                self.game = 1;
            }
            Item::Finished { .. } | Item::Failed(_) | Item::Fault(_) => {
                self.game += 1;
                self.serial += 1;
            }
            _ => {}
        }
    }
}

impl Batch {
    /// Calls `visit` with each report of the batch, in order.
    #[inline]
    pub fn for_each(self, mut visit: impl FnMut(&Report)) {
        self.lend(|report| visit(report));
    }

    /// Calls `visit` with each report of the batch, in order, and returns those for which it returns true.
    pub fn filter(self, mut visit: impl FnMut(&Report) -> bool) -> Vec<Report> {
        let mut kept = Vec::new();
        self.lend(|report| {
            if visit(report) {
                kept.push(Report { event: report.take_event(), file: Arc::clone(&report.file), ..*report });
            }
        });
        kept
    }

    /// One report is filled in again for each event, so that a game does not pay for sharing the file's name.
    #[inline]
    pub(super) fn lend(self, mut visit: impl FnMut(&mut Report)) {
        let mut numbering = self.numbering;
        let mut report = numbering.blank_report();
        for item in self.items {
            Numbering { game: report.game, serial: report.serial, shape_above: report.shape_above, .. } =
                numbering;
            numbering.pass(&item, self.only_game);
            report.fails_file = matches!(item, Item::Fault(_));
            match item {
                Item::Document(_) => {
                    report = numbering.blank_report();
                    continue;
                }
                Item::Notice(event) => report.event = *event,
                Item::Fault(error) => {
                    report.game = self.only_game.unwrap_or(report.game);
                    report.event = Event::Failed(error);
                }
                _ if self.only_game.is_some_and(|only| only != report.game) => continue,
                Item::Started(board, place, tag) => report.event = Event::Started { board, place, tag },
                Item::Passage(passage) => report.event = Event::Passage(passage),
                Item::Finished { state, timing, idle_moves } => {
                    report.event = Event::Finished(Outcome {
                        idle_moves,
                        timing: timing.map(Box::new),
                        ..state.outcome()
                    })
                }
                Item::Failed(error) => report.event = Event::Failed(error),
                Item::Remark(..) | Item::Notes(_) | Item::End => continue,
            }
            visit(&mut report);
        }
    }
}

impl fmt::Debug for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Batch(from game {} of {:?})", self.numbering.game, self.numbering.document.name)
    }
}

/// Numbers the games, and cuts lists of items into batches.
pub(super) struct Batcher {
    plan: Arc<Plan>,
    /// The numbering after the latest item.
    numbering: Option<Numbering>,
    /// What the present document has held so far.
    seen: DocumentSummary,
}

#[derive(Default)]
struct DocumentSummary {
    remark: bool,
    fault: bool,
    good_game: bool,
    step: bool,
    notes: Notes,
    inspection: Inspection,
}

impl DocumentSummary {
    #[inline]
    fn count(&mut self, item: &Item, inspects: bool) {
        let (shape, is_bad) = match item {
            Item::Finished { state, .. } => {
                self.good_game = true;
                self.step |= state.moves() > 0;
                (Some(state.shape()), false)
            }
            Item::Failed(error) => {
                self.step |= error.move_number().is_some();
                (error.board().map(Grid::shape), true)
            }
            Item::Fault(_) => {
                self.fault = true;
                (None, true)
            }
            _ => return,
        };
        if inspects {
            self.inspection.count(shape, is_bad);
        }
    }
}

impl Batcher {
    pub(super) fn new(plan: Arc<Plan>) -> Self {
        Self { plan, numbering: None, seen: DocumentSummary::default() }
    }

    /// Adds the items to `ready` as batches. The first keeps their list, since moving them would slow short games down.
    pub(super) fn push(&mut self, mut items: VecDeque<Item>, ready: &mut VecDeque<Batch>) {
        // Where each batch starts.
        let mut starts = Vec::new();
        let (mut index, mut weight) = (0, 0);
        while let Some(item) = items.get_mut(index) {
            let mut ending = Vec::new();
            match item {
                Item::Document(document) => {
                    self.seen = DocumentSummary::default();
                    self.numbering.get_or_insert_with(|| Numbering::before(document));
                }
                Item::Remark(message, place) if !mem::replace(&mut self.seen.remark, true) => {
                    *item = Item::warning(mem::take(message), *place)
                }
                Item::Notes(notes) => self.seen.notes.merge(mem::take(notes)),
                Item::End => ending = self.end_document(),
                _ => self.seen.count(item, self.plan.options.inspects),
            }
            if let Some(numbering) = &mut self.numbering {
                let own = numbering.weight_of(item);
                // A game's end stays with its last passage.
                let is_full =
                    weight >= USUAL_WEIGHT && !matches!(item, Item::Finished { .. } | Item::Notice(_));
                if starts.is_empty() || is_full || weight + own > self.plan.max_batch_weight() {
                    starts.push((index, numbering.clone()));
                    weight = 0;
                }
                numbering.pass(item, self.plan.options.only_game);
                weight += own;
            }
            index += 1;
            ending.into_iter().rev().for_each(|item| items.insert(index, item));
        }
        let first = ready.len();
        for (start, numbering) in starts.into_iter().rev() {
            let items = if start == 0 { mem::take(&mut items) } else { items.split_off(start) };
            ready.insert(first, Batch { numbering, items, only_game: self.plan.options.only_game });
        }
    }

    /// The items that follow the last game of a document.
    #[cold]
    fn end_document(&mut self) -> Vec<Item> {
        let mut warnings = self.seen.notes.warnings(self.seen.step);
        let mut items = Vec::from_iter(self.missing_game().map(Item::Fault));
        if items.is_empty() && self.has_checked_nothing() {
            warnings.push(("no game has a step, so no move was checked".into(), Place::START));
        }
        items.extend(warnings.into_iter().map(|(message, place)| Item::warning(message, place)));
        if self.plan.options.inspects {
            let DocumentSummary { inspection, notes, .. } = mem::take(&mut self.seen);
            items.push(Item::notice(Event::Inspected(Box::new(inspection.with(notes)))));
        }
        items
    }

    fn missing_game(&self) -> Option<Error> {
        let wanted = self.plan.options.only_game?;
        let games = self.numbering.as_ref()?.game - 1;
        let found = format_args!("the end after game {games}");
        (games < wanted && !self.seen.fault)
            .then(|| Error::unexpected(found, format_args!("a game {wanted}")))
    }

    fn has_checked_nothing(&self) -> bool {
        let options = &self.plan.options;
        let is_strict =
            |numbering: &Numbering| numbering.document.format.rules(options.rules) == Rules::Strict;
        self.seen.good_game
            && !self.seen.step
            && options.max_moves > 0
            && self.numbering.as_ref().is_some_and(is_strict)
    }
}
