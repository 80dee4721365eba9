//! Runs the workers on rayon threads. The caller's thread is one of them, and also the only one that stitches.

use std::{
    collections::BTreeMap,
    num::NonZeroUsize,
    sync::{
        Condvar, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
    thread,
};

use super::{
    Input, Replayer,
    source::{Source, Task},
    stitcher::{Listener, Stitcher, Stopped},
    worker::{Share, Worker},
};

/// With `share_bytes`, this keeps the memory under 128 MiB.
const MAX_THREADS: usize = 8;

/// How many finished shares may wait for their turn, beyond one for each thread.
const SPARE_SHARES: usize = 2;

/// 4 MiB keeps 64 lanes busy with games of a few thousand moves. Many threads must make do with less.
const fn share_bytes(threads: usize) -> usize {
    if threads <= 4 { 4 << 20 } else { 2 << 20 }
}

struct Pipeline<'a> {
    /// With the number of shares dealt.
    source: Mutex<(Source<'a>, u64)>,
    queue: Mutex<Queue<'a>>,
    queue_changed: Condvar,
    progress: &'a AtomicU64,
}

#[derive(Default)]
struct Queue<'a> {
    finished: BTreeMap<u64, Share<'a>>,
    /// The shares that have been claimed and not yet stitched.
    ahead: usize,
    max_ahead: usize,
    is_source_empty: bool,
    is_stopped: bool,
}

pub(super) fn run(settings: &Replayer, inputs: Vec<Input<'_>>, listener: Listener<'_>) {
    let threads = settings.threads.or_else(|| thread::available_parallelism().ok());
    let threads = threads.map_or(1, NonZeroUsize::get).min(MAX_THREADS);
    let progress = &AtomicU64::new(0);
    let new_worker = || Worker::new(settings, share_bytes(threads).min(settings.max_share_bytes), progress);

    // Small inputs are done before a thread could start, so look first.
    let (mut source, mut worker) = (Source::new(inputs, settings.format, progress), new_worker());
    let Some(first) = source.next(worker.buffer()) else { return };
    let helpers = if source.is_empty() { 0 } else { threads - 1 };

    let pipeline = &Pipeline {
        source: Mutex::new((source, 1)),
        queue: Mutex::new(Queue { ahead: 1, max_ahead: threads + SPARE_SHARES, ..Queue::default() }),
        queue_changed: Condvar::new(),
        progress,
    };
    let lead = || {
        let _release = OnDrop(|| pipeline.stop());
        // The caller knows why it stopped.
        let _ = pipeline.lead(worker, first, Stitcher::new(settings, listener));
    };
    // A pool of its own: these threads wait for each other, which would stall a shared one.
    match (helpers > 0).then(|| rayon::ThreadPoolBuilder::new().num_threads(helpers).build()) {
        Some(Ok(pool)) => pool.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, _| pipeline.help(new_worker()));
            lead();
        }),
        _ => lead(),
    }
}

impl<'a> Pipeline<'a> {
    /// Stitches when the next share is ready, and works when it is not.
    fn lead(
        &self,
        mut worker: Worker<'a>,
        first: Task<'a>,
        mut stitcher: Stitcher<'_>,
    ) -> Result<(), Stopped> {
        let share = worker.work(first);
        self.queue().finished.insert(0, share);
        let mut next = 0;
        loop {
            let mut queue = self.wait_until(|queue| {
                queue.finished.contains_key(&next) || queue.has_room() || queue.is_done()
            });
            if let Some(mut share) = queue.finished.remove(&next) {
                drop(queue);
                loop {
                    stitcher.stitch(share.parts, share.events, self.progress.load(Ordering::Relaxed))?;
                    if share.leftover.is_empty() {
                        break;
                    }
                    share = worker.work(Task::Files(share.leftover));
                }
                next += 1;
                self.update(|queue| queue.ahead -= 1);
            } else if queue.is_done() {
                return Ok(());
            } else {
                self.work(queue, &mut worker);
            }
        }
    }

    fn help(&self, mut worker: Worker<'a>) {
        let _release = OnDrop(|| {
            if thread::panicking() {
                self.stop();
            }
        });
        loop {
            let queue =
                self.wait_until(|queue| queue.has_room() || queue.is_source_empty || queue.is_stopped);
            if queue.is_source_empty || queue.is_stopped {
                return;
            }
            self.work(queue, &mut worker);
        }
    }

    /// Claims a place in the queue, which must have room, and fills it.
    fn work(&self, mut queue: MutexGuard<'_, Queue<'a>>, worker: &mut Worker<'a>) {
        queue.ahead += 1;
        drop(queue);
        let (task, number) = {
            let (source, dealt) = &mut *self.source.lock().unwrap_or_else(PoisonError::into_inner);
            *dealt += 1;
            (source.next(worker.buffer()), *dealt - 1)
        };
        let share = task.map(|task| worker.work(task));
        self.update(|queue| match share {
            Some(share) => drop(queue.finished.insert(number, share)),
            None => (queue.ahead, queue.is_source_empty) = (queue.ahead - 1, true),
        });
    }

    /// Releases every thread that waits, since the one it waits for has left.
    fn stop(&self) {
        self.update(|queue| queue.is_stopped = true);
    }

    fn queue(&self) -> MutexGuard<'_, Queue<'a>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_until(&self, is_ready: impl Fn(&Queue<'a>) -> bool) -> MutexGuard<'_, Queue<'a>> {
        self.queue_changed
            .wait_while(self.queue(), |queue| !is_ready(queue))
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn update(&self, change: impl FnOnce(&mut Queue<'a>)) {
        change(&mut self.queue());
        self.queue_changed.notify_all();
    }
}

impl Queue<'_> {
    fn has_room(&self) -> bool {
        !self.is_source_empty && self.ahead < self.max_ahead
    }

    fn is_done(&self) -> bool {
        self.is_stopped || (self.is_source_empty && self.ahead == 0)
    }
}

/// Runs when a scope is left, by a panic too.
struct OnDrop<F: Fn()>(F);

impl<F: Fn()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}
