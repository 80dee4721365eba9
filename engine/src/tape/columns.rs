//! Steps in bulk: a column of packed steps, and beside it the times and rewards that a format records.

use std::ops::Range;

use super::{Millis, Numbers, NumbersRef, Reward};
use crate::rules::{CELL_BITS, Cell, Direction, NO_SPAWN, PackedStep, Shape, Spawn, Step};

/// A step as a format records it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Record {
    pub(crate) direction: Direction,
    /// The spawn and its cell. Only a game's last slide may have none.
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
    pub(crate) millis: Numbers<Millis>,
    pub(crate) rewards: Numbers<Reward>,
    /// The offsets in `packed`, ascending, of the steps whose direction a reader chose between several. They are rare,
    /// and a packed step has no bit to spare.
    pub(crate) guesses: Vec<usize>,
}

/// A position in each of a tape's columns. It is narrow, since every game has two.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Offsets {
    packed: u32,
    millis: [u32; 2],
    rewards: [u32; 2],
}

impl Offsets {
    #[inline]
    pub(crate) fn packed(self) -> usize {
        self.packed as usize
    }

    /// The position after these steps.
    #[inline]
    pub(crate) fn after(self, steps: Steps<'_>) -> Self {
        let packed = self.packed + steps.packed.len() as u32;
        Self { packed, millis: steps.millis.after(self.millis), rewards: steps.rewards.after(self.rewards) }
    }
}

impl Columns {
    /// Adds a step, without its time or reward. Its cell must be on the board.
    #[inline]
    pub(crate) fn push(&mut self, shape: Shape, record: Record) {
        let (cell, spawn) = record.tile.unwrap_or((Cell::from_bits(0), Spawn::Two));
        let flag = if record.tile.is_some() { 0 } else { NO_SPAWN };
        let pack = |cell| Step { direction: record.direction, cell, spawn }.pack() | flag;
        if shape.is_small() {
            self.packed.push(pack(shape.embed(cell)));
        } else {
            self.packed.extend([pack(Cell::from_bits(0)), cell.bits()]);
        }
    }

    /// Notes that the direction of the step that is added next is a guess.
    #[cold]
    pub(crate) fn mark_next_as_guess(&mut self) {
        self.guesses.push(self.packed.len());
    }

    /// Moves the steps of `later` and their marks to the end of these. It must have no times or rewards.
    pub(crate) fn append_steps(&mut self, later: &mut Self) {
        self.guesses.extend(later.guesses.drain(..).map(|offset| self.packed.len() + offset));
        self.packed.append(&mut later.packed);
    }

    #[inline]
    pub(crate) fn end(&self) -> Offsets {
        Offsets::default().after(self.all(Shape::CLASSIC))
    }

    pub(crate) fn bytes(&self) -> usize {
        self.packed.len() + self.millis.bytes() + self.rewards.bytes()
    }

    pub(crate) fn clear(&mut self) {
        self.packed.clear();
        self.millis.clear();
        self.rewards.clear();
        self.guesses.clear();
    }

    #[inline(always)]
    pub(crate) fn between(&self, shape: Shape, Range { start, end }: Range<Offsets>) -> Steps<'_> {
        Steps {
            shape,
            packed: &self.packed[start.packed()..end.packed()],
            millis: self.millis.between(start.millis, end.millis),
            rewards: self.rewards.between(start.rewards, end.rewards),
        }
    }

    #[inline]
    pub(crate) fn all(&self, shape: Shape) -> Steps<'_> {
        Steps { shape, packed: &self.packed, millis: self.millis.all(), rewards: self.rewards.all() }
    }
}

/// Some steps in a row of one game. The times and the rewards are each complete or empty.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Steps<'a> {
    pub(crate) shape: Shape,
    pub(crate) packed: &'a [PackedStep],
    pub(crate) millis: NumbersRef<'a, Millis>,
    pub(crate) rewards: NumbersRef<'a, Reward>,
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
            self.shape.extract(Cell::from_bits(packed & CELL_BITS))
        } else {
            Cell::from_bits(self.packed[2 * index + 1])
        };
        Record {
            direction,
            tile: (packed & NO_SPAWN == 0).then_some((cell, spawn)),
            millis: self.millis.get(index),
            reward: self.rewards.get(index),
        }
    }

    /// Yields the steps without their times or rewards, whose columns have an `iter` of their own.
    #[inline]
    pub(crate) fn iter(self) -> impl ExactSizeIterator<Item = Record> + DoubleEndedIterator + 'a {
        let steps = self.untimed().without_rewards();
        (0..steps.len()).map(
            #[inline(always)]
            move |index| steps.get(index),
        )
    }

    /// Removes the first steps, at most `count`, and returns them.
    #[inline(always)]
    pub(crate) fn take(&mut self, count: usize) -> Self {
        let (packed, rest) = self.packed.split_at(self.packed_bytes(count.min(self.len())));
        self.packed = rest;
        Self { shape: self.shape, packed, millis: self.millis.take(count), rewards: self.rewards.take(count) }
    }

    /// The first steps, at most `count`.
    #[inline]
    pub(crate) fn first(mut self, count: usize) -> Self {
        self.take(count)
    }

    /// The steps that have a spawn: all but a last slide that has none.
    #[inline(always)]
    pub(crate) fn spawning(self) -> Self {
        match self.len().checked_sub(1) {
            Some(last) if self.packed[self.packed_bytes(last)] & NO_SPAWN != 0 => self.first(last),
            _ => self,
        }
    }

    #[inline]
    pub(crate) fn without_rewards(self) -> Self {
        Self { rewards: NumbersRef::default(), ..self }
    }

    #[inline]
    pub(crate) fn untimed(self) -> Self {
        Self { millis: NumbersRef::default(), ..self }
    }

    pub(crate) fn to_columns(self) -> Columns {
        Columns {
            packed: self.packed.into(),
            millis: self.millis.to_numbers(),
            rewards: self.rewards.to_numbers(),
            guesses: Vec::new(),
        }
    }
}
