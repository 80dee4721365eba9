//! From inputs to events, in input order and bounded memory.
//!
//! The `dealer` cuts the inputs into tasks. A `worker` parses a task onto a tape, and has the `judge` play it.
//! The `join` takes the results in order, settles what straddles two tasks, and hands out batches of events.

#[cfg(any(test, fuzzing))]
mod agreement;
mod batch;
mod collect;
mod dealer;
mod event;
mod inspection;
mod join;
mod judge;
mod options;
mod parallel;
mod passage;
mod replayer;
mod task;
#[cfg(test)]
mod tests;
mod worker;

pub use batch::Batch;
pub use collect::Found;
pub use event::{Event, Report};
pub use inspection::Inspection;
pub use passage::{Move, Passage, Trace};
pub use replayer::Replayer;
