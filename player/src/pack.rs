//! Makes a trained network small by rounding its weights.
//!
//! Most weights belong to boards that hardly ever come, and yet they take most of the bytes. So each weight is
//! rounded to a multiple of a power of two that is the coarser the less often training met that weight. The sum of
//! the sizes of its errors stands in for that count. A search finds the finest rounding whose file fits.

use std::io;

use flate2::{Compression, write::GzEncoder};
use half::f16;

use crate::{Network, Trainer};

/// Each level makes the rounding of a quarter of the weights twice as coarse.
const LEVELS: u32 = 160;

/// The rarest weights are rounded to multiples of this, unless the file fits in no other way.
const COARSEST_STEP: f32 = 1024.0;

impl Trainer {
    /// A weight file in gzip of at most so many bytes, with the weights rounded as little as that allows.
    ///
    /// # Errors
    ///
    /// If no rounding makes the file that small, or the system has no room for a copy of the network.
    pub fn pack(&self, max_bytes: u64) -> io::Result<Vec<u8>> {
        let mut rounded = Network::new(&self.network.patterns(), 0.0)?;
        let mut fitting = None;
        let mut levels = 0..LEVELS;
        while !levels.is_empty() {
            let level = levels.start.midpoint(levels.end);
            self.round_into(&mut rounded, level);
            // Only the best compression makes the same bytes on every processor.
            let mut file = GzEncoder::new(Vec::new(), Compression::best());
            rounded.write(&mut file)?;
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
        let scale = (1_u64 << (level / 4)) as f32 * (1.0 + (level % 4) as f32 / 4.0);
        for (table, (part, exact)) in rounded.parts.iter_mut().zip(&self.network.parts).enumerate() {
            let weights = exact.table.floats();
            let errors = self.errors.get(table).map(|errors| errors.floats().as_chunks::<2>().0);
            for (index, (rounded, weight)) in part.table.floats_mut().iter_mut().zip(weights).enumerate() {
                let usage = errors.map_or(1.0, |errors| errors[index][1]);
                let step = power_of_two_below((scale / usage.sqrt()).clamp(1.0, COARSEST_STEP));
                let weight = ((weight / step).round() * step).clamp(f16::MIN.into(), f16::MAX.into());
                // Adding zero turns -0 into 0.
                *rounded = f16::from_f32(weight).to_f32() + 0.0;
            }
        }
    }
}

fn power_of_two_below(number: f32) -> f32 {
    f32::from_bits(number.to_bits() & f32::INFINITY.to_bits())
}
