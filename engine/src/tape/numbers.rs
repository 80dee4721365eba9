//! Columns of numbers that are nearly all small. The odd ones that are not stand apart, in their order.

/// The short form of a number.
pub(crate) trait Short: Copy + Eq + Default {
    /// Stands for the next of the odd numbers.
    const ODD: Self;

    fn of(number: Option<u64>) -> Self;

    /// Not for `ODD`.
    fn number(self) -> Option<u64>;
}

/// A time in milliseconds, up to 49 days.
pub(crate) type Millis = u32;

pub(crate) const UNKNOWN_MILLIS: Millis = Millis::MAX;

impl Short for Millis {
    const ODD: Self = UNKNOWN_MILLIS - 1;

    #[inline(always)]
    fn of(millis: Option<u64>) -> Self {
        millis.map_or(UNKNOWN_MILLIS, |millis| millis.min(Self::ODD.into()) as Self)
    }

    #[inline(always)]
    fn number(self) -> Option<u64> {
        (self != UNKNOWN_MILLIS).then_some(self.into())
    }
}

/// A quarter of a reward, which fits for all but one slide in 500.
pub(crate) type Reward = u8;

impl Short for Reward {
    const ODD: Self = Self::MAX;

    #[inline(always)]
    fn of(reward: Option<u64>) -> Self {
        reward.filter(|reward| reward & !0x3fc == 0).map_or(Self::ODD, |reward| (reward / 4) as Self)
    }

    #[inline(always)]
    fn number(self) -> Option<u64> {
        Some(4 * u64::from(self))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Numbers<T> {
    pub(crate) short: Vec<T>,
    pub(crate) odd: Vec<u64>,
}

impl<T: Short> Numbers<T> {
    #[inline]
    pub(crate) fn push(&mut self, number: Option<u64>) {
        self.short.push(T::of(number));
        self.odd.extend(number.filter(|_| T::of(number) == T::ODD));
    }

    #[inline]
    pub(crate) fn end(&self) -> [usize; 2] {
        [self.short.len(), self.odd.len()]
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.short[..]) + size_of_val(&self.odd[..])
    }

    pub(crate) fn clear(&mut self) {
        self.short.clear();
        self.odd.clear();
    }

    #[inline]
    pub(crate) fn between(&self, start: [usize; 2], end: [usize; 2]) -> NumbersRef<'_, T> {
        NumbersRef { short: &self.short[start[0]..end[0]], odd: &self.odd[start[1]..end[1]] }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct NumbersRef<'a, T> {
    pub(crate) short: &'a [T],
    pub(crate) odd: &'a [u64],
}

impl<T: Short> NumbersRef<'_, T> {
    /// `None` if it is unknown, or past the end.
    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> Option<u64> {
        let short = *self.short.get(index)?;
        if short == T::ODD { Some(self.odd[self.odd_before(index)]) } else { short.number() }
    }

    /// Removes the first numbers, at most `count`, and returns them.
    #[inline(always)]
    pub(crate) fn take(&mut self, count: usize) -> Self {
        if count >= self.short.len() {
            return std::mem::take(self);
        }
        let ((short, later), (odd, later_odd)) =
            (self.short.split_at(count), self.odd.split_at(self.odd_before(count)));
        *self = Self { short: later, odd: later_odd };
        Self { short, odd }
    }

    fn odd_before(&self, index: usize) -> usize {
        if self.odd.is_empty() {
            0
        } else {
            self.short[..index].iter().filter(|&&short| short == T::ODD).count()
        }
    }

    pub(crate) fn to_numbers(self) -> Numbers<T> {
        Numbers { short: self.short.into(), odd: self.odd.into() }
    }
}
