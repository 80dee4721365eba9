//! Dense weight files, for networks whose weights are rounded and mostly zero. They are always in gzip, whose Huffman
//! codes do the rest. All numbers are little-endian.
//!
//! ```text
//! file    the bytes `dense`, u8 1, u32 count of tables, the tables
//! table   u32 pattern, u8 count of its digits, and four blocks: values, gaps, ranks, high ranks
//! block   u32 count of bytes, the bytes
//! ```
//!
//! The values are the table's different weights other than zero, as `f32`, the commonest first. The weights other than zero
//! follow in the order of their indexes. Each has a *gap*, the number of zeros before it, as bytes that are added up until
//! one is not 255. It also has a *rank*, its place among the values, as a byte. If that is 255, the next `u16` of the high
//! ranks is added to it.

use std::{
    cmp::Reverse,
    io::{self, Read, Write},
};

use foldhash::HashMap;

use crate::{
    FileError, Network, Pattern,
    file::{are_numbers, take},
    lookup::place_of,
    network::Part,
};

pub(crate) const START: [u8; 5] = *b"dense";
pub(crate) const VERSION: u8 = 1;

/// A gap or a rank with this byte goes on.
const MORE: u8 = u8::MAX;

/// The network's weights must be rounded, so that their values are few enough to rank. A block starts after a flush, so
/// that gzip makes a new code for it.
pub(crate) fn write(network: &Network, mut destination: impl Write) -> io::Result<()> {
    destination.write_all(&[&START[..], &[VERSION], &(network.parts.len() as u32).to_le_bytes()].concat())?;
    for (pattern, weights) in network.tables() {
        let weights: Vec<(usize, u32)> =
            weights.map(f32::to_bits).enumerate().filter(|&(_, bits)| bits != 0).collect();
        let mut counts = HashMap::<u32, usize>::default();
        weights.iter().for_each(|&(_, bits)| *counts.entry(bits).or_default() += 1);
        let mut values: Vec<u32> = counts.keys().copied().collect();
        values.sort_unstable_by_key(|bits| (Reverse(counts[bits]), *bits));
        let rank_of: HashMap<u32, usize> = values.iter().copied().zip(0..).collect();

        let [mut gaps, mut ranks, mut high_ranks] = [(); 3].map(|()| Vec::new());
        let mut next = 0;
        for (index, bits) in weights {
            gaps.extend(std::iter::repeat_n(MORE, (index - next) / usize::from(MORE)));
            gaps.push(((index - next) % usize::from(MORE)) as u8);
            next = index + 1;
            ranks.push(rank_of[&bits].min(MORE.into()) as u8);
            if let Some(high) = rank_of[&bits].checked_sub(MORE.into()) {
                high_ranks.extend(u16::try_from(high).map_err(io::Error::other)?.to_le_bytes());
            }
        }
        destination.write_all(&pattern.number().to_le_bytes())?;
        destination.write_all(&[pattern.cells().len() as u8])?;
        for block in [values.into_iter().flat_map(u32::to_le_bytes).collect(), gaps, ranks, high_ranks] {
            destination.write_all(&u32::try_from(block.len()).map_err(io::Error::other)?.to_le_bytes())?;
            destination.write_all(&block)?;
            destination.flush()?;
        }
    }
    Ok(())
}

pub(crate) fn read_table(source: &mut dyn Read, number: u32) -> Result<Part, FileError> {
    let blocks = Blocks::read(source, number)?;
    let mut part = Part::new(blocks.pattern).map_err(FileError::Io)?;
    let weights = part.table.floats_mut();
    let fits = blocks.for_each(|weight| weight, |place, weight| weights[place] = weight);
    fits.map(|()| part).ok_or_else(|| damaged(number))
}

fn damaged(number: u32) -> FileError {
    FileError::Malformed(format!("table {number} of the weight file is damaged"))
}

/// One table, as the file has it.
pub(crate) struct Blocks {
    pub(crate) pattern: Pattern,
    values: Vec<f32>,
    gaps: Vec<u8>,
    ranks: Vec<u8>,
    high_ranks: Vec<u8>,
}

impl Blocks {
    pub(crate) fn read(source: &mut dyn Read, number: u32) -> Result<Self, FileError> {
        let [name @ .., digits] = take::<5>(source)?;
        let pattern = Pattern::new(u32::from_le_bytes(name), digits).ok_or_else(|| damaged(number))?;
        let mut block = || {
            let length = u32::from_le_bytes(take(source)?);
            if u64::from(length) > 4 * pattern.weights() {
                return Err(damaged(number));
            }
            let mut bytes = vec![0; length as usize];
            source.read_exact(&mut bytes)?;
            Ok(bytes)
        };
        let (values, gaps, ranks, high_ranks) = (block()?, block()?, block()?, block()?);
        let values: Vec<f32> = values.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        are_numbers(&values)
            .then_some(Self { pattern, values, gaps, ranks, high_ranks })
            .ok_or_else(|| damaged(number))
    }

    /// Gives `take` the place of each weight other than zero, and what `convert` makes of it. `None` means that the blocks
    /// do not fit one another and the table.
    pub(crate) fn for_each<T: Copy>(
        &self,
        convert: impl Fn(f32) -> T,
        mut take: impl FnMut(usize, T),
    ) -> Option<()> {
        let values: Vec<T> = self.values.iter().copied().map(convert).collect();
        let (mut ranks, mut high_ranks) = (self.ranks.iter(), self.high_ranks.as_chunks().0.iter());
        let mut index = 0;
        for &gap in &self.gaps {
            index += usize::from(gap);
            if gap != MORE {
                let rank = match *ranks.next()? {
                    MORE => usize::from(MORE) + usize::from(u16::from_le_bytes(*high_ranks.next()?)),
                    rank => rank.into(),
                };
                let &value = values.get(rank).filter(|_| (index as u64) < self.pattern.weights())?;
                take(place_of(index, self.pattern), value);
                index += 1;
            }
        }
        (ranks.len() + high_ranks.len() == 0).then_some(())
    }
}
