//! What many games say about their player: how well they were played, and whether honestly.

mod audit;
mod copies;
mod evidence;
mod interval;
mod luck;
mod pace;
mod spawns;
mod summary;
mod tally;

pub use audit::{Auditor, Finding, FindingKind, Original};
pub use evidence::Evidence;
pub use interval::Estimate;
pub use summary::Summary;
