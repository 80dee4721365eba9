use std::{
    fmt,
    ops::ControlFlow,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use super::AnalysisError;

/// How far an analysis has got. It displays as a few words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// The boards of this tile sum are being found. The sums rise.
    Finding(u64),
    /// The boards of this tile sum are being valued. The sums fall.
    Valuing(u64),
    /// So many positions have been searched, of so many.
    Searching(usize, usize),
    /// So many of a game's suspected mistakes have been tried by rollouts, of so many.
    Confirming(usize, usize),
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Finding(sum) => write!(f, "finding the boards of sum {sum}"),
            Self::Valuing(sum) => write!(f, "valuing the boards, back at sum {sum}"),
            Self::Searching(done, all) => write!(f, "searched {done} of {all} positions"),
            Self::Confirming(done, all) => write!(f, "tried {done} of {all} suspected mistakes"),
        }
    }
}

/// A function that hears of the [`Progress`], from any thread and many times a second, and that can stop the work.
pub struct Watch<'a> {
    function: &'a (dyn Fn(Progress) -> ControlFlow<()> + Sync),
    is_stopped: AtomicBool,
}

impl<'a> Watch<'a> {
    /// Wraps the function, which need ask for a stop only once.
    pub fn new(function: &'a (dyn Fn(Progress) -> ControlFlow<()> + Sync)) -> Self {
        Self { function, is_stopped: AtomicBool::new(false) }
    }

    /// Calls the function.
    ///
    /// # Errors
    ///
    /// If it asks for a stop, or has done so before.
    pub fn tell(&self, progress: Progress) -> Result<(), AnalysisError> {
        if self.is_stopped.load(Relaxed) || (self.function)(progress).is_break() {
            self.is_stopped.store(true, Relaxed);
            return Err(AnalysisError::Stopped);
        }
        Ok(())
    }
}
