//! Makes a trained network small by rounding its weights.
//!
//! Most weights belong to boards that hardly ever come, and yet they take most of the bytes. So each weight is
//! rounded to a multiple of a power of two that is the coarser the less often training met that weight. The sum of
//! the sizes of its errors stands in for that count. A search finds the finest rounding whose file fits.

use std::io;

use flate2::{Compression, write::GzEncoder};

use crate::{Network, Trainer, dense, lookup::SHORT_UNIT};

/// After so many levels, the rounding of every weight is twice as coarse.
const LEVELS_PER_DOUBLING: u32 = 16;
const LEVELS: u32 = 32 * LEVELS_PER_DOUBLING;

/// A weight that this training never met may have been met before, so it counts as having had one small error.
const LEAST_USAGE: f32 = 1000.0;

/// No weight is rounded more coarsely than to multiples of this.
const COARSEST_STEP: f32 = 1024.0;

impl Trainer {
    /// A `.w` file in gzip of at most so many bytes, with the weights rounded as little as that allows.
    ///
    /// # Errors
    ///
    /// If no rounding makes the file that small, or the system has no room for a copy of the network.
    pub fn pack(&self, max_bytes: u64) -> io::Result<Vec<u8>> {
        self.pack_by(max_bytes, |network, file| network.write(file))
    }

    /// Like [`pack`](Self::pack), in a denser format that only this crate reads.
    ///
    /// # Errors
    ///
    /// As for [`pack`](Self::pack).
    pub fn pack_densely(&self, max_bytes: u64) -> io::Result<Vec<u8>> {
        self.pack_by(max_bytes, |network, file| dense::write(network, file))
    }

    fn pack_by(
        &self,
        max_bytes: u64,
        write: fn(&Network, &mut dyn io::Write) -> io::Result<()>,
    ) -> io::Result<Vec<u8>> {
        let mut rounded = Network::new(&self.network.patterns(), 0.0)?;
        let mut fitting = None;
        let mut levels = 0..LEVELS;
        while !levels.is_empty() {
            let level = levels.start.midpoint(levels.end);
            self.round_into(&mut rounded, level);
            // Only the best compression makes the same bytes on every processor.
            let mut file = GzEncoder::new(Vec::new(), Compression::best());
            write(&rounded, &mut file)?;
            match file.finish()? {
                file if file.len() as u64 <= max_bytes => {
                    fitting = Some(file);
                    levels.end = level;
                }
                _ => levels.start = level + 1,
            }
        }
        fitting.ok_or_else(|| io::Error::other(format!("the network does not fit in {max_bytes} bytes")))
    }

    fn round_into(&self, rounded: &mut Network, level: u32) {
        let fraction = (level % LEVELS_PER_DOUBLING) as f32 / LEVELS_PER_DOUBLING as f32;
        let scale = (1_u64 << (level / LEVELS_PER_DOUBLING)) as f32 * (1.0 + fraction);
        for (table, (part, exact)) in rounded.parts.iter_mut().zip(&self.network.parts).enumerate() {
            let weights = exact.table.floats();
            let errors = self.errors.get(table).map(|errors| errors.floats().as_chunks::<2>().0);
            for (index, (rounded, weight)) in part.table.floats_mut().iter_mut().zip(weights).enumerate() {
                let usage = LEAST_USAGE + errors.map_or(0.0, |errors| errors[index][1]);
                let step = power_of_two_below((scale / usage.sqrt()).clamp(SHORT_UNIT, COARSEST_STEP));
                // A 16-bit float holds no more digits than this leaves.
                let step = step.max(power_of_two_below(weight.abs()) / 1024.0);
                // Adding zero turns -0 into 0.
                *rounded = (weight / step).round() * step + 0.0;
            }
        }
    }
}

fn power_of_two_below(number: f32) -> f32 {
    f32::from_bits(number.to_bits() & f32::INFINITY.to_bits())
}
