//! Converts between NumPy's arrays and the engine's types. The package around it checks the arguments.

mod actions;
mod analysis;
mod arrays;
mod boards;
mod command;
mod environment;
mod evaluation;
mod perfect;
mod player;
mod reading;
mod record;
mod review;
mod source;
mod threads;
mod trainer;
mod transitions;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    const DEFAULT_PLY: usize = tilt2048_review::analysis::Analyser::DEFAULT_PLY;
    #[pymodule_export]
    const MAX_EXPONENT: u8 = crate::boards::MAX_EXPONENT;
    #[pymodule_export]
    const ONE_HOT_PLACES: usize = crate::actions::ONE_HOT_PLACES;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MAX_PLY: usize = tilt2048_player::Player::MAX_PLY;

    #[pymodule_export]
    use crate::{
        analysis::Analyser,
        boards::{draw, legal_actions, mask_classes, slide, spawns, symmetries},
        command::run_command,
        environment::Games,
        evaluation::Evaluation,
        perfect::PerfectPlayer,
        player::Player,
        reading::outcomes,
        review::{audit, stats},
        trainer::Trainer,
        transitions::Transitions,
    };
}
