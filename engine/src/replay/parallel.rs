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

use std::{
    cell::Cell,
    collections::VecDeque,
    sync::{
        Condvar, Mutex, MutexGuard, PoisonError,
        mpsc::{self, Receiver},
    },
    thread::{self, Scope},
    time::Duration,
};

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

type BoxedWork<'a> = Box<dyn FnOnce() + Send + 'a>;

#[derive(Default)]
struct Queue<'a> {
    /// A queue of jobs for each map, in the order in which the maps were made.
    jobs: Vec<VecDeque<BoxedWork<'a>>>,
    is_closed: bool,
}

impl<'a> Queue<'a> {
    /// A later map feeds on an earlier one, so its jobs come first: they free memory.
    fn pop(&mut self) -> Option<BoxedWork<'a>> {
        self.jobs.iter_mut().rev().find_map(VecDeque::pop_front)
    }
}

#[derive(Default)]
struct Shared<'a> {
    queue: Mutex<Queue<'a>>,
    changed: Condvar,
}

impl<'a> Shared<'a> {
    fn queue(&self) -> MutexGuard<'_, Queue<'a>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self) {
        let mut queue = self.queue();
        while !queue.is_closed {
            queue = match queue.pop() {
                Some(job) => {
                    drop(queue);
                    job();
                    self.queue()
                }
                None => self.changed.wait(queue).unwrap_or_else(PoisonError::into_inner),
            };
        }
    }
}

/// A pool of threads. They start only when jobs pile up, so a small input needs none.
pub(super) struct Pool<'scope, 'env, 'a> {
    scope: &'scope Scope<'scope, 'env>,
    shared: &'env Shared<'a>,
    unstarted: Cell<usize>,
}

/// Runs `work` with a pool of so many threads, this one included. Jobs that have not begun by its end never do.
pub(super) fn with_pool<'a, R>(threads: usize, work: impl FnOnce(&Pool<'_, '_, 'a>) -> R) -> R {
    let shared = &Shared::default();
    thread::scope(|scope| work(&Pool { scope, shared, unstarted: Cell::new(threads - 1) }))
}

impl Drop for Pool<'_, '_, '_> {
    fn drop(&mut self) {
        self.shared.queue().is_closed = true;
        self.shared.changed.notify_all();
    }
}

impl<'a> Pool<'_, '_, 'a> {
    /// Applies `work` to each item and yields the results in order, with at most `window` under way. Only this thread
    /// advances `items`.
    pub(super) fn map<T: Send + 'a, U: Send + 'a>(
        &self,
        items: impl Iterator<Item = Flow<T>>,
        window: usize,
        work: &'a (impl Fn(T) -> U + Sync),
    ) -> impl Iterator<Item = Flow<U>> {
        let stage = {
            let jobs = &mut self.shared.queue().jobs;
            jobs.push(VecDeque::new());
            jobs.len() - 1
        };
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

    fn submit<U: Send + 'a>(&self, stage: usize, job: impl FnOnce() -> U + Send + 'a) -> Receiver<U> {
        let (sender, receiver) = mpsc::sync_channel(1);
        let mut queue = self.shared.queue();
        queue.jobs[stage].push_back(Box::new(move || drop(sender.send(job()))));
        let is_piling_up = queue.jobs[stage].len() > 1;
        drop(queue);
        self.shared.changed.notify_one();
        if is_piling_up && self.unstarted.get() > 0 {
            self.unstarted.set(self.unstarted.get() - 1);
            let shared = self.shared;
            // If the system has no thread to give, the others do its share.
            let _ = thread::Builder::new().spawn_scoped(self.scope, || {
                find_own_core();
                shared.serve();
            });
            find_own_core();
        }
        receiver
    }

    /// Waits for a result, and does queued jobs meanwhile.
    fn wait<U>(&self, result: &Receiver<U>) -> U {
        loop {
            if let Ok(result) = result.try_recv() {
                return result;
            }
            let job = self.shared.queue().pop();
            match job {
                Some(job) => job(),
                None => return result.recv().expect("a job panicked"),
            }
        }
    }
}

/// Linux may start a thread on its parent's core, and leave both there for ten milliseconds while another core is idle.
/// It does look for an idle core when a thread wakes, so each of the two sleeps for a moment.
fn find_own_core() {
    if cfg!(target_os = "linux") {
        thread::sleep(Duration::from_micros(1));
    }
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
                let results = pool.map(pool.map(items, 4, &double), 3, &double);
                let count = results.enumerate().inspect(|(number, result)| match result {
                    Flow::Item(result) => assert!(*result == 4 * number && *pulled.borrow() < number + 7),
                    Flow::Pause => assert_eq!(*pulled.borrow(), *number),
                });
                assert_eq!(count.count(), 100);
            });
        }
    }
}
