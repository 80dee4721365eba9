//! Writes steps by table.

use super::Appender;
use crate::rules::PackedStep;

/// Up to seven bytes, and their count in the last.
#[derive(Clone, Copy)]
pub(super) struct Spelling(u64);

/// The spelling of each packed step.
pub(super) type Spellings = [Spelling; 128];

impl Spelling {
    pub(super) const EMPTY: Self = Self(0);

    #[inline]
    const fn len(self) -> usize {
        (self.0 >> 56) as usize
    }

    /// Returns the spelling with one byte appended.
    #[inline]
    pub(super) const fn with(self, byte: u8) -> Self {
        Self((self.0 | (byte as u64) << (8 * self.len())) + (1 << 56))
    }

    #[inline]
    pub(super) const fn without_first(self) -> Self {
        Self(self.0 << 8 >> 16 | (self.len() as u64 - 1) << 56)
    }

    /// Returns the spelling with one Latin-1 character appended in UTF-8.
    #[inline]
    pub(super) const fn with_utf8(self, code: u8) -> Self {
        if code.is_ascii() { self.with(code) } else { self.with(0xc0 | code >> 6).with(code & 0xbf) }
    }

    #[inline]
    pub(super) fn push_to(self, text: &mut Vec<u8>) {
        Appender::new(text).first_of(self.0.to_le_bytes(), self.len());
    }
}

pub(super) fn spell_all(spellings: &Spellings, steps: &[PackedStep], text: &mut Vec<u8>) {
    let mut end = text.len();
    text.resize(end + 7 * steps.len() + 1, 0);
    for &step in steps {
        let spelling = spellings[usize::from(step % 128)];
        text[end..end + 8].copy_from_slice(&spelling.0.to_le_bytes());
        end += spelling.len();
    }
    text.truncate(end);
}
