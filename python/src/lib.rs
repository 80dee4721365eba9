//! Converts between NumPy's arrays and the engine's types. The package around it checks the arguments.

mod boards;
mod environment;
mod reading;
mod transitions;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        boards::{legal_actions, mask_classes, slide},
        environment::Games,
        reading::Reading,
        transitions::Transitions,
    };
}
