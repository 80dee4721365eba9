//! A hint to the processor, whose own prefetcher cannot follow a separate stream of steps for each of dozens of games.

use fearless_simd::Level;

/// A few rounds' worth of steps.
const DISTANCE: usize = 192;

/// Starts to fetch what a kernel will want a few rounds after the first of these bytes.
#[inline(always)]
pub(super) fn prefetch(level: Level, column: &[u8]) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

        fearless_simd::kernel!(
            #[inline(always)]
            fn fetch(token: Sse2, address: *const u8) {
                _mm_prefetch::<_MM_HINT_T0>(address.cast());
            }
        );
        if let Some(token) = level.as_sse2() {
            fetch(token, column.as_ptr().wrapping_add(DISTANCE));
        }
    }
    let _ = (level, column, DISTANCE);
}
