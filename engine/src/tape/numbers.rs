//! Columns of numbers that are nearly all small, such as times and rewards. Each number takes one short entry. For a
//! large number that entry is `ESCAPE`, and the number itself goes in a second list.

/// The short form of a number.
pub(crate) trait Short: Copy + Eq + Default {
    /// Stands for the next of the numbers that have no short form.
    const ESCAPE: Self;

    fn of(number: Option<u64>) -> Self;

    /// The number that this stands for, if it is known. It must not be called on `ESCAPE`.
    fn number(self) -> Option<u64>;
}

/// A time in milliseconds, which fits for a move that takes up to 65 seconds.
pub(crate) type Millis = u16;

pub(crate) const UNKNOWN_MILLIS: Millis = Millis::MAX;

impl Short for Millis {
    const ESCAPE: Self = UNKNOWN_MILLIS - 1;

    #[inline(always)]
    fn of(millis: Option<u64>) -> Self {
        millis.map_or(UNKNOWN_MILLIS, |millis| millis.min(Self::ESCAPE.into()) as Self)
    }

    #[inline(always)]
    fn number(self) -> Option<u64> {
        (self != UNKNOWN_MILLIS).then_some(self.into())
    }
}

/// A quarter of a reward, which fits for all but one slide in 500.
pub(crate) type Reward = u8;

impl Short for Reward {
    const ESCAPE: Self = Self::MAX;

    #[inline(always)]
    fn of(reward: Option<u64>) -> Self {
        reward.filter(|reward| reward & !0x3fc == 0).map_or(Self::ESCAPE, |reward| (reward / 4) as Self)
    }

    #[inline(always)]
    fn number(self) -> Option<u64> {
        Some(4 * u64::from(self))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Numbers<T> {
    pub(crate) short: Vec<T>,
    pub(crate) large: Vec<u64>,
}

impl<T: Short> Numbers<T> {
    #[inline]
    pub(crate) fn push(&mut self, number: Option<u64>) {
        let short = self.shorten(number);
        self.short.push(short);
    }

    /// Keeps the number if it is large. The caller must add the short form that this returns.
    #[inline(always)]
    pub(crate) fn shorten(&mut self, number: Option<u64>) -> T {
        let short = T::of(number);
        if short == T::ESCAPE {
            self.large.extend(number);
        }
        short
    }

    #[inline]
    pub(crate) fn all(&self) -> NumbersRef<'_, T> {
        NumbersRef { short: &self.short, large: &self.large }
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.short[..]) + size_of_val(&self.large[..])
    }

    pub(crate) fn clear(&mut self) {
        self.short.clear();
        self.large.clear();
    }

    #[inline]
    pub(crate) fn between(&self, start: [u32; 2], end: [u32; 2]) -> NumbersRef<'_, T> {
        let range = |list: usize| start[list] as usize..end[list] as usize;
        NumbersRef { short: &self.short[range(0)], large: &self.large[range(1)] }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct NumbersRef<'a, T> {
    pub(crate) short: &'a [T],
    pub(crate) large: &'a [u64],
}

impl<'a, T: Short> NumbersRef<'a, T> {
    /// The position in both lists after these numbers.
    #[inline]
    pub(super) fn after(self, [short, large]: [u32; 2]) -> [u32; 2] {
        [short + self.short.len() as u32, large + self.large.len() as u32]
    }

    /// Yields each number in turn, and then `None` without end.
    #[inline(always)]
    pub(crate) fn iter(self) -> impl Iterator<Item = Option<u64>> + 'a {
        let mut shorts = self.short.iter();
        let mut large = self.large.iter().copied();
        std::iter::repeat_with(move || {
            shorts.next().and_then(|&short| if short == T::ESCAPE { large.next() } else { short.number() })
        })
    }

    /// The number at an index, or `None` if it is unknown or past the end. Finding a large one takes a scan of the
    /// entries before it.
    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> Option<u64> {
        let short = *self.short.get(index)?;
        if short == T::ESCAPE { Some(self.large[self.large_before(index)]) } else { short.number() }
    }

    /// Removes the first numbers, at most `count`, and returns them.
    #[inline(always)]
    pub(crate) fn take(&mut self, count: usize) -> Self {
        if count >= self.short.len() {
            return std::mem::take(self);
        }
        let (short, later) = self.short.split_at(count);
        let (large, later_large) = self.large.split_at(self.large_before(count));
        *self = Self { short: later, large: later_large };
        Self { short, large }
    }

    fn large_before(&self, index: usize) -> usize {
        if self.large.is_empty() {
            0
        } else {
            // The count is taken in blocks, so that it fits in byte lanes.
            let count = |block: &[T]| block.iter().map(|&short| u8::from(short == T::ESCAPE)).sum::<u8>();
            self.short[..index].chunks(128).map(|block| usize::from(count(block))).sum()
        }
    }

    pub(crate) fn to_numbers(self) -> Numbers<T> {
        Numbers { short: self.short.into(), large: self.large.into() }
    }
}
