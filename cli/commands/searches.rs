//! What the commands that search through boards share: their options, and their progress.

use std::{ops::ControlFlow, sync::Mutex};

use indicatif::BinaryBytes;
use tilt2048_engine::Shape;
use tilt2048_enumerate::{States, StatesError};
use tilt2048_review::analysis::{Analyser, AnalysisError, Progress};

use super::playing::{self, Weights};
use crate::output::{console::Console, page::Page};

#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Memory {
    /// Stop before the boards take more than SIZE, such as 512M or 8G [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = size, allow_negative_numbers = true)]
    max_memory: Option<u64>,
}

impl Memory {
    pub(crate) fn limit(self) -> u64 {
        self.max_memory.unwrap_or(States::DEFAULT_MAX_MEMORY)
    }

    /// The error, with the option that would help.
    pub(crate) fn explain(self, error: &AnalysisError) -> String {
        match error {
            AnalysisError::OutOfMemory { .. } => {
                format!("{error} (the limit is {}); raise --max-memory", BinaryBytes(self.limit()))
            }
            AnalysisError::LargeTiles => format!("{error} with --depth"),
            AnalysisError::TooLargeForGoal(_) => format!("{error}; leave out --goal"),
            _ => error.to_string(),
        }
    }
}

// The options that choose how a move's value is measured.
#[derive(clap::Args)]
pub(crate) struct Measuring {
    /// On 4x4, estimate a move's value by looking N of the player's moves ahead, from 1 to 6 [default: 2]
    #[arg(long, value_name = "N", value_parser = playing::ply, conflicts_with_all = ["goal", "depth"])]
    ply: Option<usize>,
    #[command(flatten)]
    weights: Weights,
    /// Value a move by the exact chance of making TILE; it needs a board of up to nine cells
    #[arg(long, value_name = "TILE", value_parser = goal, allow_negative_numbers = true, conflicts_with = "weights")]
    goal: Option<Analyser>,
    /// Value a move by the exact chance of surviving N spawns, from 1 to 12 [default: 6, on 3x4 and 4x3]
    #[arg(long, value_name = "N", value_parser = depth, allow_negative_numbers = true)]
    #[arg(conflicts_with_all = ["goal", "weights"])]
    depth: Option<Analyser>,
    #[command(flatten)]
    pub(crate) memory: Memory,
}

impl Measuring {
    /// `None` means that a bad weight file has been reported.
    pub(crate) fn analyser(&self, page: &mut Page) -> Option<Analyser> {
        let analyser =
            self.goal.clone().or(self.depth.clone()).unwrap_or_default().max_memory(self.memory.limit());
        if self.ply.is_none() && self.weights.file.is_none() {
            return Some(analyser);
        }
        Some(analyser.player(self.weights.player(self.ply.unwrap_or(Analyser::DEFAULT_PLY), page)?))
    }
}

pub(crate) fn goal(text: &str) -> Result<Analyser, AnalysisError> {
    Analyser::new().goal(text.parse().map_err(|_| AnalysisError::BadGoal)?)
}

fn depth(text: &str) -> Result<Analyser, AnalysisError> {
    Analyser::new().depth(text.parse().map_err(|_| AnalysisError::BadDepth)?)
}

pub(crate) fn sides(text: &str) -> Result<Shape, StatesError> {
    let shape: Shape = text.parse().map_err(|_| StatesError::BadSize)?;
    States::new().size(shape).map(|_| shape)
}

fn size(text: &str) -> Result<u64, &'static str> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text).ok().filter(|&bytes| bytes > 0);
    bytes.ok_or("expected a number of bytes, or a size such as 512M, 1.5G or 8GiB")
}

/// Shows an analysis's progress after a label, from any thread.
pub(crate) fn watch(label: &str, console: &mut Console) -> impl Fn(Progress) -> ControlFlow<()> + Sync {
    let console = Mutex::new(console);
    move |progress| {
        if let Ok(mut console) = console.try_lock() {
            console.spin(|| format!("{label}{progress}"));
        }
        ControlFlow::Continue(())
    }
}
