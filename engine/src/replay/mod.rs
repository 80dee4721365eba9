//! Replays inputs on several threads, and reports the results in input order and in bounded memory.
//!
//! An input may be one huge file or thousands of small ones, and a single game may be longer than any buffer. The text
//! is therefore divided into chunks that threads can work on apart, and the results are put together afterwards:
//!
//! 1. `tasks` divides the inputs into *tasks*: one chunk of a large document, or several small documents. A *document*
//!    is one file or stream.
//! 2. A `worker` parses a task onto a *tape*, which holds its games with their steps in columns.
//! 3. `playback` plays the tape's games together, and turns their results into *items*.
//! 4. `join` takes the items in input order, and finishes the games that cross from one chunk into the next.
//! 5. `batch` numbers the games and groups the items into batches, which the caller reads as reports.
//!
//! For example, a script of 10 MB may become three tasks. Three threads parse and play them at once. If game 700 starts
//! in the first chunk and ends in the second, the first worker plays its start, the second only parses its end, and the
//! join plays that end from the board that the first worker reached.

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
mod pieces;
mod playback;
mod replayer;
mod run;
mod stream;
mod task;
mod tasks;
#[cfg(test)]
mod tests;
mod tiles;
mod worker;

pub use batch::Batch;
pub use event::{Event, Report};
pub use gather::GameCollector;
pub use inspection::Inspection;
pub use passage::{Move, Passage, Trace};
pub use replayer::Replayer;
pub use stream::Replay;
pub use tiles::write_board;
