//! The network that comes with the crate.
//!
//! It was trained as `4x5` and `4x6` together. Each pattern of five cells is the start of one of six, so for play its
//! weights are added into that one's table, which halves the look-ups. All are multiples of [`SHORT_UNIT`], so they also fit
//! in 16 bits, which halves the memory. Neither changes a value.

use std::sync::Arc;

use flate2::bufread::GzDecoder;
use once_cell::sync::Lazy;

use crate::{
    FileError, Network, dense::Blocks, file::read_start, lookup::SHORT_UNIT, network::Part, table::Table,
};

static FILE: &[u8] = include_bytes!("../built-in.dense");

/// In a table of five cells, the weights that differ only in the low bits of their tiles.
const RUN: usize = 1 << 10;

impl Network {
    /// The network that comes with the crate, in its form for play: four tables of six cells, in 128 MiB. It is unpacked on
    /// the first call.
    pub fn built_in() -> Arc<Self> {
        static NETWORK: Lazy<Arc<Network>> =
            Lazy::new(|| Arc::new(for_play().expect("the built-in network fits in memory")));
        Arc::clone(&NETWORK)
    }

    /// The [built-in](Self::built_in) network with the tables that it was trained with, to train on. Its values are the same.
    ///
    /// # Errors
    ///
    /// If the system has no room for the tables.
    pub fn unpack_built_in() -> Result<Self, FileError> {
        Self::read(FILE)
    }
}

fn for_play() -> Result<Network, FileError> {
    let source = &mut GzDecoder::new(FILE);
    let (count, _) = read_start(source)?;
    let fives = (0..count / 2).map(|_| Blocks::read(source, 0)).collect::<Result<Vec<_>, _>>()?;
    let add = |blocks: &Blocks, weights: &mut [i16]| {
        let added =
            blocks.for_each(|weight| (weight / SHORT_UNIT) as i16, |place, weight| weights[place] += weight);
        added.expect("the built-in network is well formed");
    };
    let mut network = Network::default();
    let mut small = vec![0; RUN * RUN];
    for five in fives {
        let six = Blocks::read(source, 0)?;
        let mut table = Table::of_shorts(six.pattern.weights())?;
        small.fill(0);
        add(&five, &mut small);
        // The sixth cell has the top two bits in each half of a place.
        for (run, weights) in table.shorts_mut().as_chunks_mut::<RUN>().0.iter_mut().enumerate() {
            *weights = small.as_chunks().0[run / 4 % RUN];
        }
        add(&six, table.shorts_mut());
        network.parts.push(Part::of(six.pattern, table));
    }
    Ok(network)
}
