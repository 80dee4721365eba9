//! Maps iterators in parallel, in order and in bounded memory, on a few threads that include the caller's.
//!
//! A replay has two parallel stages, parsing and digesting, with the sequential join between them. Neither may run far
//! ahead, and finished games must be reported before a read from a pipe is allowed to wait.
//!
//! Each map keeps a *window* of jobs under way, with a channel for the result of each. Asked for its next item, it fills
//! the window and waits on the oldest channel, doing queued jobs meanwhile. When its source yields `Flow::Pause`, it
//! takes no more from that source until the window is empty, and then passes the pause on.
//!
//! For example, with a window of 3 and the source `a b c d Pause e`, the map starts `a`, `b` and `c`. It yields the
//! result of `a` even if `c` finishes first, and then starts `d`. It asks for `e` only after yielding `d` and the pause.
//!
//! This is not a rayon pool, since that starts all its threads at once and leaves a waiting caller idle. On two cores,
//! rayon made `convert` of 64 MB 22% slower, and `replay` of 1 MB 16% slower, or 11% if the caller took jobs too.

use std::{
    cell::Cell,
    collections::VecDeque,
    thread::{self, Scope},
    time::Duration,
};

use crossbeam_channel::{Receiver, Sender, bounded, select_biased, unbounded};

/// An item of a stream that can run dry for a while.
pub(super) enum Flow<T> {
    Item(T),
    /// Asking for the next item may block, so first finish with those before.
    Pause,
}

impl<T> Flow<T> {
    pub(super) fn into_item(self) -> Option<T> {
        match self {
            Self::Item(item) => Some(item),
            Self::Pause => None,
        }
    }
}

/// The digests feed on the parsing, so their jobs are done first: they free memory.
#[derive(Clone, Copy)]
pub(super) enum Stage {
    Parse,
    Digest,
}

type Job<'a> = Box<dyn FnOnce() + Send + 'a>;

/// A pool of threads. They start only when jobs pile up, so a small input needs none.
pub(super) struct Pool<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    /// The queue of each stage. The threads stop when these senders are dropped.
    queues: [(Sender<Job<'env>>, Receiver<Job<'env>>); 2],
    unstarted: Cell<usize>,
}

/// Runs `work` with a pool of so many threads, this one included.
pub(super) fn with_pool<'env, R>(threads: usize, work: impl FnOnce(&Pool<'_, 'env>) -> R) -> R {
    thread::scope(|scope| {
        work(&Pool { scope, queues: [unbounded(), unbounded()], unstarted: Cell::new(threads - 1) })
    })
}

impl<'a> Pool<'_, 'a> {
    /// Applies `work` to each item and yields the results in order, with at most `window` under way. Only this thread
    /// advances `items`.
    pub(super) fn map<T: Send + 'a, U: Send + 'a>(
        &self,
        stage: Stage,
        items: impl Iterator<Item = Flow<T>>,
        window: usize,
        work: &'a (impl Fn(T) -> U + Sync),
    ) -> impl Iterator<Item = Flow<U>> {
        let mut items = items.fuse();
        let mut results = VecDeque::new();
        let mut is_paused = false;
        std::iter::from_fn(move || {
            while !is_paused && results.len() < window {
                match items.next() {
                    Some(Flow::Item(item)) => results.push_back(self.submit(stage, move || work(item))),
                    Some(Flow::Pause) => is_paused = true,
                    None => break,
                }
            }
            match results.pop_front() {
                Some(result) => Some(Flow::Item(self.wait(&result))),
                None => std::mem::take(&mut is_paused).then_some(Flow::Pause),
            }
        })
    }

    fn submit<U: Send + 'a>(&self, stage: Stage, job: impl FnOnce() -> U + Send + 'a) -> Receiver<U> {
        let (sender, result) = bounded(1);
        let (queue, _) = &self.queues[stage as usize];
        queue.send(Box::new(move || drop(sender.send(job())))).expect("the pool holds a receiver");
        if queue.len() > 1 && self.unstarted.get() > 0 {
            self.unstarted.set(self.unstarted.get() - 1);
            let [(_, parses), (_, digests)] = self.queues.clone();
            // If the system has no thread to give, the others do its share.
            let _ = thread::Builder::new().spawn_scoped(self.scope, move || {
                find_own_core();
                while let Ok(job) = select_biased!(recv(digests) -> job => job, recv(parses) -> job => job) {
                    job();
                }
            });
            find_own_core();
        }
        result
    }

    /// Waits for a result, and does queued jobs meanwhile.
    fn wait<U>(&self, result: &Receiver<U>) -> U {
        let [(_, parses), (_, digests)] = &self.queues;
        loop {
            let job = select_biased! {
                recv(result) -> result => return result.expect("a job panicked"),
                recv(digests) -> job => job,
                recv(parses) -> job => job,
            };
            job.expect("the pool holds a sender")();
        }
    }
}

/// Linux may start a thread on its parent's core, and leave both there for some milliseconds while another core is idle.
/// It does look for an idle core when a thread wakes. Without this sleep, `replay` of 64 MB takes 5 to 14% longer.
fn find_own_core() {
    thread::sleep(Duration::from_micros(1));
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    #[test]
    fn results_keep_their_order_and_all_come_before_a_pause_ends() {
        let double = |number: usize| 2 * number;
        let pulled = RefCell::new(0);
        for threads in [1, 3] {
            let items = (0..100).map(|number| {
                pulled.replace(number);
                if number % 10 == 9 { Flow::Pause } else { Flow::Item(number) }
            });
            with_pool(threads, |pool| {
                let results = pool.map(Stage::Digest, pool.map(Stage::Parse, items, 4, &double), 3, &double);
                let count = results.enumerate().inspect(|(number, result)| match result {
                    Flow::Item(result) => assert!(*result == 4 * number && *pulled.borrow() < number + 7),
                    Flow::Pause => assert_eq!(*pulled.borrow(), *number),
                });
                assert_eq!(count.count(), 100);
            });
        }
    }
}
