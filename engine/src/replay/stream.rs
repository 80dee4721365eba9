//! Runs a replay on threads of its own, and offers its results as an iterator.

use std::{
    io, panic,
    thread::{self, JoinHandle},
    time::Duration,
    vec,
};

use crossbeam_channel::{Receiver, RecvTimeoutError, bounded};

use super::{batch::Batch, event::Report, replayer::Replayer};
use crate::input::Input;

/// How many batches may wait for the caller.
const BATCHES_AHEAD: usize = 4;

/// A replay that is under way, as an iterator of its results in input order. [`Replayer::reports`] starts one.
///
/// Its threads stay a few batches ahead of the caller, and stop soon after it is dropped.
#[derive(Debug)]
pub struct Replay<T = Report> {
    batches: Receiver<Vec<T>>,
    batch: vec::IntoIter<T>,
    /// `None` once the replay has ended.
    thread: Option<JoinHandle<()>>,
}

impl<T: Send + 'static> Replay<T> {
    /// Starts a replay whose results are what `digest` makes of each batch of reports, on any thread.
    ///
    /// # Errors
    ///
    /// If no thread can be started.
    pub fn start(
        replayer: &Replayer,
        inputs: impl IntoIterator<Item = Input<'static>>,
        digest: impl Fn(Batch) -> Vec<T> + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let replayer = replayer.clone();
        let inputs = Vec::from_iter(inputs);
        let (sender, batches) = bounded(BATCHES_AHEAD);
        let run = move || drop(replayer.run_in_batches(inputs, digest, |batch| sender.send(batch)));
        Ok(Self { batches, batch: Vec::new().into_iter(), thread: Some(thread::Builder::new().spawn(run)?) })
    }
}

impl<T> Replay<T> {
    /// Whether [`next`](Iterator::next) is sure to return without waiting.
    pub fn is_ready(&self) -> bool {
        self.batch.len() > 0 || self.thread.is_none()
    }

    /// Waits for more results, but for no longer than `limit`, so that a caller can watch for Ctrl-C while a pipe is
    /// silent. It may return before the replay [is ready](Self::is_ready).
    pub fn wait(&mut self, limit: Duration) {
        if self.is_ready() {
            return;
        }
        match self.batches.recv_timeout(limit) {
            Ok(batch) => self.batch = batch.into_iter(),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                // A panic on the replay's thread must not pass for the end of the games.
                if let Some(Err(cause)) = self.thread.take().map(JoinHandle::join) {
                    panic::resume_unwind(cause);
                }
            }
        }
    }
}

impl<T> Iterator for Replay<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        while !self.is_ready() {
            self.wait(Duration::MAX);
        }
        self.batch.next()
    }
}
