//! The crate through its public API.

mod analysis;
mod audit;
mod grading;
