use std::{collections::VecDeque, convert::Infallible, fmt, sync::Arc};

use super::{
    event::{Event, Report},
    judge::Item,
    options::Plan,
    passage::Move,
    task::Document,
};
use crate::shape::Shape;

/// A batch is full once a caller might make this much text of it, which suits a core's cache.
const USUAL_WEIGHT: usize = 3 << 20;

/// Reports in a row, few enough that text made of every board in them takes a few megabytes.
pub struct Batch {
    /// Where the first item is.
    position: Position,
    items: Vec<Item>,
    traced: bool,
    passages: bool,
}

#[derive(Clone)]
struct Position {
    document: Arc<Document>,
    game: u64,
}

impl Position {
    #[inline]
    fn pass(&mut self, item: &Item) {
        match item {
            Item::Document(document) => *self = Self { document: Arc::clone(document), game: 1 },
            Item::Event(event) => {
                self.game += u64::from(matches!(event, Event::Finished(_) | Event::Failed(_)))
            }
        }
    }
}

impl Batch {
    /// Calls `report` with each, in order.
    #[inline]
    pub fn for_each(self, mut report: impl FnMut(Report<'_>)) {
        let Ok(()) = self.try_for_each(|event| {
            report(event);
            Ok::<(), Infallible>(())
        });
    }

    #[inline]
    pub(super) fn try_for_each<E>(
        self,
        mut report: impl FnMut(Report<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut position = self.position;
        for item in self.items {
            let game = position.game;
            position.pass(&item);
            let Item::Event(event) = item else { continue };
            let Document { name, format, .. } = &*position.document;
            let mut report = |event| report(Report { file: name, format: *format, game, event });
            if let Event::Passage(passage) = &event {
                if self.traced {
                    passage.moves().try_for_each(|Move { step, millis, outcome, .. }| {
                        step.map_or(Ok(()), |step| report(Event::Stepped { step, millis, outcome }))
                    })?;
                }
                if !self.passages {
                    continue;
                }
            }
            report(event)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Batch(from game {} of {:?})", self.position.game, self.position.document.name)
    }
}

/// Numbers the games, and gathers items into batches.
pub(super) struct Batcher<'a> {
    plan: &'a Plan,
    /// After the latest item.
    position: Option<Position>,
    batch: Option<Batch>,
    weight: usize,
}

impl<'a> Batcher<'a> {
    pub(super) fn new(plan: &'a Plan) -> Self {
        Self { plan, position: None, batch: None, weight: 0 }
    }

    /// `expected` is about how many items a batch will have.
    #[inline]
    pub(super) fn push(&mut self, item: Item, expected: usize, ready: &mut VecDeque<Batch>) {
        if let (None, Item::Document(document)) = (&self.position, &item) {
            self.position = Some(Position { document: Arc::clone(document), game: 1 });
        }
        let Some(position) = &mut self.position else { return };
        let (boards, shape) = match &item {
            Item::Event(Event::Passage(passage)) => (passage.steps().len(), passage.steps().shape),
            Item::Event(Event::Finished(outcome)) => (1, outcome.board.shape()),
            _ => (2, Shape::CLASSIC),
        };
        let weight = boards * Plan::board_weight(&position.document.name, shape);
        // A game's end stays with its last passage.
        let is_full = self.weight >= USUAL_WEIGHT
            && !matches!(item, Item::Event(Event::Finished(_) | Event::Progress(_)));
        if is_full || self.weight + weight > self.plan.max_batch_weight() {
            ready.extend(self.batch.take());
            self.weight = 0;
        }
        let options = &self.plan.options;
        let batch = self.batch.get_or_insert_with(|| Batch {
            position: position.clone(),
            items: Vec::with_capacity(expected),
            traced: options.traced,
            passages: options.passages,
        });
        position.pass(&item);
        batch.items.push(item);
        self.weight += weight;
    }

    pub(super) fn flush(&mut self, ready: &mut VecDeque<Batch>) {
        ready.extend(self.batch.take());
        self.weight = 0;
    }
}
