//! Puts the workers' results together in input order, on the caller's thread.
//!
//! A worker starts in the middle of a document, before the text above has been read. It cannot know the parser's state
//! there, the board of a game that is under way, or its own line number. So it parses from a *guess* at the state,
//! counts lines from 1, and sets aside the steps of a game that began earlier.
//!
//! The join holds the *carry*: the true parser and the open game at the end of the previous chunk. For each result:
//!
//! 1. It compares the guess with the carry. If they differ, or there was no guess, it has the chunk done again from
//!    the carry. A wrong guess therefore costs time, but never changes a result.
//! 2. It plays the steps that were set aside, from the carry's board.
//! 3. It adds the chunk's starting place to each place in the items, and passes them on to be batched.
//!
//! For example, take this script, cut at the bar:
//!
//! ```text
//! 0 0 0 0 0 0 4 4 2 4 8 16 4 8 16 32
//! d 5 2 s 4 4 | a 8 4 w 9 2
//! ```
//!
//! The second worker guesses that a step starts at `a`, and parses two steps. The first worker's parser did stop between
//! two steps, so the join plays `a 8 4 w 9 2` on the board after `s 4 4`. Had the cut been inside a comment, the carry
//! would have contradicted the guess, and the join would have read the second chunk again as the rest of that comment.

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
    /// The place in the document at which the present parser began. Its own places count from there.
    origin: Place,
    /// What is left of the latest task.
    rest: Task<'a>,
    batcher: Batcher,
    ready: VecDeque<Batch>,
}

impl<'a, I> Join<'a, I> {
    pub(super) fn new(worker: Arc<Worker>, results: I) -> Self {
        let batcher = Batcher::new(Arc::clone(&worker.plan));
        let ready = VecDeque::new();
        Self { worker, results, carry: None, origin: Place::START, rest: Task::new(), batcher, ready }
    }

    fn take(&mut self, mut done: TaskResult<'a>) {
        let mut continued = Vec::new();
        if let Some(guess) = done.guess.take() {
            // With no carry, an earlier chunk could not be read, and that has been reported.
            let Some(carry) = self.carry.take() else { return };
            if !carry.reader.confirms(&*guess.parser) {
                self.carry = Some(carry);
                self.rest = [Part::Chunk(guess.chunk, Start::Unknown)].into();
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
        self.carry = done.carry;
        self.rest = done.rest;

        let mut items = VecDeque::from(done.items);
        continued.into_iter().rev().for_each(|item| items.push_front(item));
        items.push_back(Item::notice(Event::Progress(self.worker.plan.progress.load(Ordering::Relaxed))));
        for item in &mut items {
            if matches!(item, Item::Document(_)) {
                self.origin = Place::START;
            }
            item.count_places_from(self.origin);
        }
        self.batcher.push(items, &mut self.ready);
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
