//! Text, JSON and CSV, and where they go. Nothing here knows of any one command.

pub(crate) mod console;
pub(crate) mod games;
pub(crate) mod numbers;
pub(crate) mod page;
pub(crate) mod record;
pub(crate) mod redirection;
pub(crate) mod save;
pub(crate) mod signals;
pub(crate) mod value;
