//! Hash tables of boards, with open addressing. A free slot is 0, the empty board, which is never stored.

/// A hash of a board, whose high bits are well mixed.
#[inline(always)]
pub(crate) fn hash(board: u64) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = board.wrapping_mul(ODD);
    (mixed ^ mixed >> 32).wrapping_mul(ODD)
}

/// The first slot in which to look for a board.
#[inline(always)]
pub(crate) fn home(board: u64, slots: usize) -> usize {
    ((u128::from(hash(board)) * slots as u128) >> 64) as usize
}

/// The slots from a board's own on, going round at the end.
#[inline(always)]
pub(crate) fn from_home<T>(slots: &[T], board: u64) -> impl Iterator<Item = &T> {
    let (before, rest) = slots.split_at(home(board, slots.len()));
    rest.iter().chain(before)
}

/// Returns whether the board is new. Some slot must be free.
#[inline(always)]
pub(super) fn insert(slots: &mut [u64], board: u64) -> bool {
    let mut index = home(board, slots.len());
    loop {
        let slot = &mut slots[index];
        // One test for "free or the same", since no processor predicts which.
        if (*slot).min(*slot ^ board) == 0 {
            return std::mem::replace(slot, board) == 0;
        }
        index = if index + 1 < slots.len() { index + 1 } else { 0 };
    }
}
