//! Steps in bulk: a column of packed steps, and beside it the times and rewards that a format records.

use std::ops::Range;

use crate::{
    Cell, Direction, Spawn, Step,
    shape::Shape,
    step::{CELL_BITS, NO_SPAWN, PackedStep},
};

/// In the column of times.
pub(crate) const UNKNOWN_MILLIS: u64 = u64::MAX;

/// In the column of rewards: it is the next of the odd ones.
pub(crate) const ODD_REWARD: u8 = u8::MAX;

/// What stands for a reward in its column: a quarter of it, as for all but one slide in 500.
#[inline(always)]
pub(crate) const fn reward_byte(reward: u64) -> u8 {
    if reward & !0x3fc == 0 { (reward / 4) as u8 } else { ODD_REWARD }
}

fn count_odd(rewards: &[u8]) -> usize {
    rewards.iter().filter(|&&byte| byte == ODD_REWARD).count()
}

/// A step as a format records it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Record {
    pub(crate) direction: Direction,
    /// Only a game's last slide may go without.
    pub(crate) tile: Option<(Cell, Spawn)>,
    pub(crate) millis: Option<u64>,
    /// The score that the format claims for the slide.
    pub(crate) reward: Option<u64>,
}

impl From<Step> for Record {
    #[inline]
    fn from(Step { direction, cell, spawn }: Step) -> Self {
        Self { direction, tile: Some((cell, spawn)), millis: None, reward: None }
    }
}

impl Record {
    #[inline]
    pub(crate) fn step(self) -> Option<Step> {
        self.tile.map(|(cell, spawn)| Step { direction: self.direction, cell, spawn })
    }
}

/// The steps of one game or of several. A step is one byte on a small board; on a larger one, its cell
/// follows in a second.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Columns {
    pub(crate) packed: Vec<PackedStep>,
    pub(crate) millis: Vec<u64>,
    pub(crate) rewards: Vec<u8>,
    pub(crate) odd_rewards: Vec<u64>,
}

/// A position in each of the columns.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Offsets {
    pub(crate) packed: usize,
    millis: usize,
    rewards: usize,
    odd_rewards: usize,
}

impl Columns {
    /// Adds the step alone. Its cell must be on the board.
    #[inline]
    pub(crate) fn push(&mut self, shape: Shape, record: Record) {
        let (cell, spawn) = record.tile.unwrap_or((Cell(0), Spawn::Two));
        let flag = if record.tile.is_some() { 0 } else { NO_SPAWN };
        let pack = |cell| Step { direction: record.direction, cell, spawn }.pack() | flag;
        if shape.is_small() {
            self.packed.push(pack(shape.embed(cell)));
        } else {
            self.packed.extend([pack(Cell(0)), cell.0]);
        }
    }

    pub(crate) fn push_reward(&mut self, reward: u64) {
        self.rewards.push(reward_byte(reward));
        self.odd_rewards.extend((reward_byte(reward) == ODD_REWARD).then_some(reward));
    }

    #[inline]
    pub(crate) fn end(&self) -> Offsets {
        Offsets {
            packed: self.packed.len(),
            millis: self.millis.len(),
            rewards: self.rewards.len(),
            odd_rewards: self.odd_rewards.len(),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.packed.len()
            + self.rewards.len()
            + size_of::<u64>() * (self.millis.len() + self.odd_rewards.len())
    }

    pub(crate) fn clear(&mut self) {
        self.packed.clear();
        self.millis.clear();
        self.rewards.clear();
        self.odd_rewards.clear();
    }

    #[inline]
    pub(crate) fn between(&self, shape: Shape, Range { start, end }: Range<Offsets>) -> Steps<'_> {
        Steps {
            shape,
            packed: &self.packed[start.packed..end.packed],
            millis: &self.millis[start.millis..end.millis],
            rewards: &self.rewards[start.rewards..end.rewards],
            odd_rewards: &self.odd_rewards[start.odd_rewards..end.odd_rewards],
        }
    }

    #[inline]
    pub(crate) fn all(&self, shape: Shape) -> Steps<'_> {
        self.between(shape, Offsets::default()..self.end())
    }
}

/// Some steps in a row of one game. The times and the rewards are each complete or empty.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Steps<'a> {
    pub(crate) shape: Shape,
    pub(crate) packed: &'a [PackedStep],
    pub(crate) millis: &'a [u64],
    pub(crate) rewards: &'a [u8],
    pub(crate) odd_rewards: &'a [u64],
}

impl<'a> Steps<'a> {
    /// The bytes that so many steps take.
    #[inline]
    pub(crate) fn packed_bytes(&self, count: usize) -> usize {
        count << u8::from(!self.shape.is_small())
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.packed.len() >> u8::from(!self.shape.is_small())
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.packed.is_empty()
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> Record {
        let packed = self.packed[self.packed_bytes(index)];
        let Step { direction, spawn, .. } = Step::unpack(packed);
        let cell = if self.shape.is_small() {
            self.shape.extract(Cell(packed & CELL_BITS))
        } else {
            Cell(self.packed[2 * index + 1])
        };
        Record {
            direction,
            tile: (packed & NO_SPAWN == 0).then_some((cell, spawn)),
            millis: self.millis.get(index).copied().filter(|&millis| millis != UNKNOWN_MILLIS),
            reward: self.rewards.get(index).map(|&byte| match byte {
                ODD_REWARD => self.odd_rewards[count_odd(&self.rewards[..index])],
                quarter => 4 * u64::from(quarter),
            }),
        }
    }

    #[inline]
    pub(crate) fn iter(self) -> impl ExactSizeIterator<Item = Record> + DoubleEndedIterator + 'a {
        (0..self.len()).map(move |index| self.get(index))
    }

    /// Removes the first steps, at most `count`, and returns them.
    #[inline]
    pub(crate) fn take(&mut self, count: usize) -> Self {
        fn front<'a, T>(column: &mut &'a [T], count: usize) -> &'a [T] {
            let (front, rest) = column.split_at(count.min(column.len()));
            *column = rest;
            front
        }
        let (bytes, rewards) = (self.packed_bytes(count.min(self.len())), front(&mut self.rewards, count));
        let odd = if self.rewards.is_empty() { self.odd_rewards.len() } else { count_odd(rewards) };
        Self {
            shape: self.shape,
            packed: front(&mut self.packed, bytes),
            millis: front(&mut self.millis, count),
            rewards,
            odd_rewards: front(&mut self.odd_rewards, odd),
        }
    }

    /// The first steps, at most `count`.
    #[inline]
    pub(crate) fn first(mut self, count: usize) -> Self {
        self.take(count)
    }

    /// All but a last slide that has no spawn.
    #[inline]
    pub(crate) fn spawning(self) -> Self {
        match self.len().checked_sub(1) {
            Some(last) if self.packed[self.packed_bytes(last)] & NO_SPAWN != 0 => self.first(last),
            _ => self,
        }
    }

    pub(crate) fn to_columns(self) -> Columns {
        Columns {
            packed: self.packed.into(),
            millis: self.millis.into(),
            rewards: self.rewards.into(),
            odd_rewards: self.odd_rewards.into(),
        }
    }
}
