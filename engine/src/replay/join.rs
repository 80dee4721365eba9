//! Takes the workers' results in order, on the caller's thread, and settles what each could not know: whether
//! its guess was right, the game that it began inside, its line numbers, and its games' numbers.

use std::{
    collections::VecDeque,
    sync::{Arc, atomic::Ordering},
};

use super::{
    batch::{Batch, Batcher},
    event::Event,
    item::Item,
    parallel::Flow,
    task::{Part, Start, Task},
    worker::{Carry, TaskResult, Worker},
};
use crate::rules::Place;

#[cfg(test)]
thread_local!(pub(super) static CONFIRMED_GUESSES: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });

pub(super) struct Join<'a, I> {
    worker: Arc<Worker>,
    results: I,
    carry: Option<Carry>,
    /// Where the present reader began, and counts its places from.
    origin: Place,
    /// What is left of the latest task.
    rest: Task<'a>,
    batcher: Batcher,
    ready: VecDeque<Batch>,
}

impl<'a, I> Join<'a, I> {
    pub(super) fn new(worker: Arc<Worker>, results: I) -> Self {
        let (batcher, ready) = (Batcher::new(Arc::clone(&worker.plan)), VecDeque::new());
        Self { worker, results, carry: None, origin: Place::START, rest: Task::new(), batcher, ready }
    }

    fn take(&mut self, mut done: TaskResult<'a>) {
        let mut continued = Vec::new();
        if let Some(guess) = done.guess.take() {
            // With no carry, an earlier chunk could not be read, and that has been reported.
            let Some(carry) = self.carry.take() else { return };
            if !carry.reader.confirms(&*guess.parser) {
                (self.carry, self.rest) = (Some(carry), [Part::Chunk(guess.chunk, Start::Unknown)].into());
                return;
            }
            #[cfg(test)]
            CONFIRMED_GUESSES.set(CONFIRMED_GUESSES.get() + 1);
            self.origin = carry.reader.place().counted_from(self.origin);
            let game = self.worker.continue_game(guess, carry, &mut continued);
            if let Some(carry) = done.carry.as_mut().filter(|_| game.is_some()) {
                carry.game = game;
            }
        } else if done.items.is_empty() && done.carry.is_none() && !done.rest.is_empty() {
            // The worker could not start without the carry.
            self.rest = if self.carry.is_some() { done.rest } else { Task::new() };
            return;
        }
        (self.carry, self.rest) = (done.carry, done.rest);

        let expected = if self.worker.plan.options.passages { 0 } else { done.items.len() + 3 };
        let progress = Item::notice(Event::Progress(self.worker.plan.progress.load(Ordering::Relaxed)));
        for mut item in continued.into_iter().chain(done.items).chain([progress]) {
            if matches!(item, Item::Document(_)) {
                self.origin = Place::START;
            }
            item.count_places_from(self.origin);
            self.batcher.push(item, expected, &mut self.ready);
        }
        self.batcher.flush(&mut self.ready);
    }
}

impl<'a, I: Iterator<Item = Flow<TaskResult<'a>>>> Iterator for Join<'a, I> {
    type Item = Flow<Batch>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() {
            let done = if self.rest.is_empty() {
                let Flow::Item(done) = self.results.next()? else { return Some(Flow::Pause) };
                done
            } else {
                self.worker.work(std::mem::take(&mut self.rest), self.carry.take())
            };
            self.take(done);
        }
        self.ready.pop_front().map(Flow::Item)
    }
}
