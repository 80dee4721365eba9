//! The memory of one table of floats.

use std::{io, sync::atomic::AtomicU32};

use memmap2::MmapMut;
use zerocopy::FromBytes;

/// Floats that start at zero, and take no memory until they are written.
///
/// Nearly every look-up in a large table misses the cache, and with small pages it would miss the TLB as well. So the
/// table asks for huge pages where the system has them.
#[derive(Debug)]
pub(crate) struct Table(MmapMut);

const IS_ALIGNED: &str = "a mapping starts on a page and holds whole floats";

impl Table {
    pub(crate) fn new(floats: u64) -> io::Result<Self> {
        let bytes =
            usize::try_from(floats * size_of::<f32>() as u64).map_err(|_| io::ErrorKind::OutOfMemory)?;
        let memory = MmapMut::map_anon(bytes)?;
        // Without huge pages the table is only slower.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Self(memory))
    }

    #[inline]
    pub(crate) fn floats(&self) -> &[f32] {
        <[f32]>::ref_from_bytes(&self.0).expect(IS_ALIGNED)
    }

    pub(crate) fn floats_mut(&mut self) -> &mut [f32] {
        <[f32]>::mut_from_bytes(&mut self.0).expect(IS_ALIGNED)
    }

    /// The bits of the floats, for several threads to change at once.
    pub(crate) fn shared(&mut self) -> &[AtomicU32] {
        <[AtomicU32]>::mut_from_bytes(&mut self.0).expect(IS_ALIGNED)
    }
}
