//! Checks what is claimed of a legal game.

mod misdeal;

pub use self::misdeal::Misdeal;
