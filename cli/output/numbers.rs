//! Numbers as people read them.

use std::fmt::{self, Display};

use indicatif::HumanCount;

/// Appends a number in decimal. With `itoa` for all of them, `replay --trace --json` takes a fifth longer.
#[inline(always)]
pub(crate) fn push_number(number: u64, out: &mut Vec<u8>) {
    match number {
        ..10 => out.push(b'0' + number as u8),
        10..100_000_000 => {
            // Each line halves the groups of digits, with a multiplication in place of a division.
            let fours = (number / 10_000) | (number % 10_000) << 32;
            let hundreds = (fours * 10_486) >> 20 & 0x7f_0000_007f;
            let pairs = hundreds | (fours - 100 * hundreds) << 16;
            let tens = (pairs * 103) >> 10 & 0x000f_000f_000f_000f;
            let digits = tens | (pairs - 10 * tens) << 8;
            let (zeros, end) = (digits.trailing_zeros() / 8, out.len() + 8);
            out.extend_from_slice(&((digits | u64::from_le_bytes([b'0'; 8])) >> (8 * zeros)).to_le_bytes());
            out.truncate(end - zeros as usize);
        }
        _ => out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
    }
}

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

/// A number and its noun. With `{:#}` the number has commas between the thousands.
pub(crate) struct Counted(pub(crate) u64, pub(crate) &'static str);

impl Display for Counted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number: &dyn Display = if f.alternate() { &HumanCount(self.0) } else { &self.0 };
        write!(f, "{number} {}{}", self.1, if self.0 == 1 { "" } else { "s" })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_number_is_pushed_as_it_is_formatted() {
        for number in (0..10_000)
            .flat_map(|four| [four, four * 10_000, four * 10_000 + 9_999, four * 10_001, four << 50])
        {
            let mut text = Vec::new();
            super::push_number(number, &mut text);
            assert_eq!(text, number.to_string().as_bytes());
        }
    }
}
