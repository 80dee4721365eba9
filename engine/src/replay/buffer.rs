use std::alloc::{Layout, handle_alloc_error};

use memmap2::MmapMut;

/// Zeroed memory for a share's text, in huge pages where the system offers them. Touching a few megabytes
/// of small pages for the first time costs as much as replaying them.
pub(super) fn allocate(bytes: usize) -> MmapMut {
    let layout = Layout::array::<u8>(bytes).expect("a share is a few megabytes");
    let buffer = MmapMut::map_anon(bytes).unwrap_or_else(|_| handle_alloc_error(layout));
    // Only advice: small pages will do.
    #[cfg(target_os = "linux")]
    let _ = buffer.advise(memmap2::Advice::HugePage);
    buffer
}
