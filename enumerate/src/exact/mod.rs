//! The exact values of moves: under perfect play on small boards, and by the chance of survival on boards up to 4x4.
//!
//! ```
//! use std::ops::ControlFlow;
//!
//! use tilt2048_engine::Shape;
//! use tilt2048_enumerate::exact::{Solver, Watch};
//!
//! let watch = Watch::new(&|_| ControlFlow::Continue(()));
//! let mean_score = Solver::new(Shape::new(2, 2)?, None, 1 << 20)?.opening_value(&watch)?;
//! assert!((mean_score - 66.964149).abs() < 1e-6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod perfect;
mod search_board;
mod solver;
mod survival;
mod table;
mod watch;

pub use self::{
    error::AnalysisError,
    perfect::PerfectPlayer,
    solver::Solver,
    survival::{MAX_DEPTH, survival},
    watch::{Progress, Watch},
};

/// The value of a slide in each of `Direction::ALL`, or NaN where the slide changes nothing.
pub type Values = [f64; 4];
