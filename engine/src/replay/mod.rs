//! From inputs to events, in input order and bounded memory.
//!
//! `tasks` cuts the inputs up. A `worker` parses a task onto a tape, and `playback` turns the tape into events. The
//! `join` takes the results in order, settles what straddles two tasks, and hands out batches.

#[cfg(any(test, fuzzing))]
mod agreement;
mod array;
mod batch;
mod collect;
mod event;
mod fault;
mod gather;
mod inspection;
mod item;
mod join;
mod options;
mod parallel;
mod passage;
mod playback;
mod replayer;
mod run;
mod task;
mod tasks;
#[cfg(test)]
mod tests;
mod worker;

pub use batch::Batch;
pub use collect::GameResult;
pub use event::{Event, Report};
pub use gather::GameCollector;
pub use inspection::Inspection;
pub use passage::{Move, Passage, Trace};
pub use replayer::Replayer;
