//! Numbers as people read them.

use std::fmt::{self, Display};

use indicatif::HumanCount;

/// Displays a number rounded to a tenth, with commas between the thousands.
pub(crate) struct Tenths(pub(crate) f64);

impl Display for Tenths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tenths = (10.0 * self.0.abs()).round() as u128;
        let sign = if self.0 < 0.0 && tenths > 0 { "-" } else { "" };
        write!(f, "{sign}{}.{}", HumanCount((tenths / 10) as u64), tenths % 10)
    }
}

/// A part of a whole that is not 0, in tenths of a percent.
pub(crate) fn per_mille(part: u64, whole: u64) -> u64 {
    (1000 * part + whole / 2) / whole
}

/// A number and its noun.
pub(crate) struct Counted(pub(crate) u64, pub(crate) &'static str);

impl Display for Counted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}{}", self.0, self.1, if self.0 == 1 { "" } else { "s" })
    }
}
