//! A 2048 engine built for replay.
//!
//! | To | Use |
//! | --- | --- |
//! | Replay or verify files, folders and streams of any size | [`Replayer`] |
//! | Hold, build, play or write a game in memory | [`Game`], [`Generator`] |
//! | Write a bot or a search | [`Board`], a `u64` moved by row tables |
//! | Play a game with fair spawns, or thousands at once | [`LiveGame`], [`LiveGames`] |
//! | Deal fair spawns in a game loop of your own | [`Dealer`] |
//! | Append games to a file | [`RecordFile`] |
//! | Judge a player over so many games | [`evaluate`] and [`Policy`], or [`Evaluation`] for batches of boards |
//! | Get every step's board and reward | [`Replayer::passages`], [`Passage::trace`] |
//! | Play other sizes, or tiles past 32768 | [`Grid`], the plain board |
//!
//! The boards and their rules come from `tilt2048-board`, which has no dependencies. A bot may need only that crate.
//! Statistics, audits and the analysis of games are in `tilt2048-review`.
//!
//! ```
//! use tilt2048_engine::{Input, Replayer, Rules};
//!
//! for game in Replayer::new().rules(Rules::Strict).replay(Input::path("examples/games.txt"))? {
//!     match game {
//!         Ok(outcome) => println!("{} after {} moves", outcome.score, outcome.moves),
//!         Err(error) => println!("{error}"),
//!     }
//! }
//! # Ok::<(), std::io::Error>(())
//! ```

mod format;
mod input;
mod live;
mod play;
mod record;
mod replay;
mod rules;
mod tape;

pub use format::Format;
pub use input::{Input, escaped};
pub use live::{Evaluation, Generator, LiveGame, LiveGames, Progress, evaluate};
pub use play::{Backend, Elapsed, Game, Outcome, Timing};
pub use record::RecordFile;
pub use replay::{
    Batch, Event, GameCollector, Inspection, Move, Passage, Replay, Replayer, Report, Trace, write_board,
};
pub use rules::{
    Board, BoardError, Cell, Dealer, Direction, Error, ErrorKind, Grid, Mask, Overflow, Place, Policy, Rules,
    Shape, Spawn, Step, Symmetry,
};
pub use tape::LogLayout;
