//! Statistics and audits of replayed games: how well they were played, and whether honestly.

mod audit;
mod copies;
mod evidence;
mod finding;
mod interval;
mod luck;
mod misdeal;
mod pace;
mod spawns;
mod summary;
mod tally;

pub use audit::Auditor;
pub use evidence::Evidence;
pub use finding::{Finding, FindingKind, Original, SharedStart};
pub use interval::Estimate;
pub use misdeal::Misdeal;
pub use summary::Summary;
