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
//! | Compare players, or look for cheating | [`Summary`], [`Auditor`] |
//! | Test another engine | [`GradingCase`] |
//! | Play other sizes, or tiles past 32768 | [`Grid`], the plain board |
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
mod grading;
mod input;
mod live;
mod play;
mod record;
mod replay;
mod review;
mod rules;
mod tape;

pub use format::Format;
pub use grading::{GradedRule, GradingCase};
pub use input::Input;
pub use live::{Dealer, Evaluation, Generator, LiveGame, LiveGames, Policy, Progress, evaluate};
pub use play::{Backend, Elapsed, Game, Outcome, Timing};
pub use record::RecordFile;
pub use replay::{Batch, Event, Found, Inspection, Move, Passage, Replayer, Report, Trace};
pub use review::{Auditor, Estimate, Evidence, Finding, FindingKind, Original, SharedStart, Summary};
pub use rules::{
    Board, Cell, Direction, Error, ErrorKind, Grid, Mask, Overflow, Place, Rules, Spawn, Step, Symmetry,
};
pub use tape::LogLayout;

/// For this project's program, Python package and benchmarks only: not part of the API.
#[doc(hidden)]
pub mod unstable {
    pub use crate::{
        format::Appender,
        input::{escaped, is_unsafe_to_show},
        replay::Gatherer,
        rules::draw_grid,
    };

    /// A log of boards of one size, from their tiles as values or as exponents.
    pub fn array_input(
        name: &str,
        rows: usize,
        cols: usize,
        tiles: Vec<u32>,
    ) -> Result<crate::Input<'static>, crate::Error> {
        let shape = crate::Grid::empty(rows, cols)?.shape();
        Ok(crate::Input::array(name, [shape.rows, shape.cols], tiles))
    }

    /// The error of a game that a command cannot serve.
    pub fn unsupported(reason: String, place: crate::Place) -> crate::Error {
        crate::Error::unsupported(reason).at(place)
    }

    /// Builds the row tables afresh, and slides one row left on them.
    pub fn build_tables(row: u16) -> u16 {
        std::hint::black_box(crate::rules::tables::Tables::build()).slides(crate::Direction::Left)
            [usize::from(row)]
    }
}
