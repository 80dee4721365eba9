//! The memory of one table.

use std::{io, sync::atomic::AtomicU32};

use memmap2::MmapMut;
use zerocopy::FromBytes;

/// Weights that start at zero.
#[derive(Debug)]
pub(crate) struct Table {
    memory: MmapMut,
    /// Whether it holds 16-bit whole numbers, and not floats.
    is_short: bool,
}

const IS_ALIGNED: &str = "a mapping starts on a page and holds whole numbers";

fn zeros(bytes: u64) -> io::Result<MmapMut> {
    MmapMut::map_anon(usize::try_from(bytes).map_err(|_| io::ErrorKind::OutOfMemory)?)
}

impl Table {
    /// Nearly every look-up in a large table misses the cache, and with small pages it would miss the TLB as well. So the
    /// table asks for huge pages where the system has them. It takes no memory until it is written.
    pub(crate) fn new(floats: u64) -> io::Result<Self> {
        let memory = zeros(floats * size_of::<f32>() as u64)?;
        // Without huge pages the table is only slower.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Self { memory, is_short: false })
    }

    /// A table that is about to be filled whole, while a user waits. A virtual machine may take four times as long to find
    /// huge pages, so it asks for small ones, all at once.
    pub(crate) fn of_shorts(shorts: u64) -> io::Result<Self> {
        let memory = zeros(shorts * size_of::<i16>() as u64)?;
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::PopulateWrite);
        Ok(Self { memory, is_short: true })
    }

    /// `None` if it holds floats.
    pub(crate) fn shorts(&self) -> Option<&[i16]> {
        self.is_short.then(|| <[i16]>::ref_from_bytes(&self.memory).expect(IS_ALIGNED))
    }

    pub(crate) fn shorts_mut(&mut self) -> &mut [i16] {
        <[i16]>::mut_from_bytes(&mut self.memory).expect(IS_ALIGNED)
    }

    #[inline]
    pub(crate) fn floats(&self) -> &[f32] {
        assert!(!self.is_short, "only the shared built-in network has whole numbers");
        <[f32]>::ref_from_bytes(&self.memory).expect(IS_ALIGNED)
    }

    pub(crate) fn floats_mut(&mut self) -> &mut [f32] {
        <[f32]>::mut_from_bytes(&mut self.memory).expect(IS_ALIGNED)
    }

    /// The bits of the floats, for several threads to change at once.
    pub(crate) fn shared(&mut self) -> &[AtomicU32] {
        <[AtomicU32]>::mut_from_bytes(&mut self.memory).expect(IS_ALIGNED)
    }
}
