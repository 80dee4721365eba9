//! Divides the inputs into tasks, on the caller's thread.
//!
//! A task should be large enough to be worth a thread's time, and small enough to bound memory. Small files that come
//! in a row are grouped, unopened, into one task. A large file or a stream is opened here, and each chunk is a task.
//!
//! For example, a folder of 300 tiny files and then a script of 10 MB gives tasks of 256 files, of 44 files, and then
//! one for each chunk of the script.

use std::{iter::Peekable, sync::Arc};

use super::{
    options::Plan,
    parallel::Flow,
    task::{NextPart, Part, Source, Task},
};
use crate::input::InputFile;

const MAX_TASK_FILES: usize = 256;

/// A gzip file up to this size goes to one thread whole, so that several can be inflated at once.
const MAX_WHOLE_GZIP_BYTES: u64 = 4 << 20;
/// About how much gzip shrinks a script.
const GZIP_RATIO: u64 = 8;

pub(super) struct Tasks<'a, E: Iterator> {
    plan: Arc<Plan>,
    entries: Peekable<E>,
    /// The large document that is being cut.
    source: Option<Source<'a>>,
    is_paused: bool,
}

impl<'a, E: Iterator<Item = InputFile<'a>>> Tasks<'a, E> {
    pub(super) fn new(entries: E, plan: Arc<Plan>) -> Self {
        Self { plan, entries: entries.peekable(), source: None, is_paused: true }
    }

    fn small_files(&mut self) -> Task<'a> {
        let mut task = Task::new();
        let mut bytes = 0;
        let max_bytes = self.plan.tape_bytes() as u64;
        while task.len() < MAX_TASK_FILES
            && let Some(size) = self.entries.peek().and_then(|entry| small_size(entry, max_bytes))
            && (task.is_empty() || bytes + size <= max_bytes)
        {
            task.extend(self.entries.next().map(Part::Unopened));
            bytes += size;
        }
        task
    }

    fn cut(&mut self) -> Option<Flow<Task<'a>>> {
        loop {
            match self.source.as_mut().map(|source| source.next(&self.plan)) {
                Some(NextPart::Part(part)) => return Some(Flow::Item([part].into())),
                Some(NextPart::Pause) => return Some(Flow::Pause),
                Some(NextPart::End) | None => self.source = None,
            }
            let files = self.small_files();
            if !files.is_empty() {
                return Some(Flow::Item(files));
            }
            // Even opening a stream may wait.
            if self.entries.peek()?.size().is_none() && !self.is_paused {
                return Some(Flow::Pause);
            }
            self.source = Some(Source::open(self.entries.next()?, &self.plan));
        }
    }
}

impl<'a, E: Iterator<Item = InputFile<'a>>> Iterator for Tasks<'a, E> {
    type Item = Flow<Task<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.cut();
        self.is_paused = matches!(next, Some(Flow::Pause));
        next
    }
}

/// Estimates the length of a file's text, if the file is small enough for one thread. A wrong estimate costs only time.
fn small_size(entry: &InputFile<'_>, max_bytes: u64) -> Option<u64> {
    match entry.size()? {
        size if entry.name.ends_with(".gz") => (size <= MAX_WHOLE_GZIP_BYTES).then_some(size * GZIP_RATIO),
        size => (size <= max_bytes / 2).then_some(size),
    }
}
