//! Ends the program as a shell expects when its reader leaves or its user interrupts it.

use std::{
    ffi::c_int,
    fs, process,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
};

use signal_hook::{consts::signal, flag, low_level::emulate_default_handler};

/// The signals that ask a program to stop: Ctrl-C, `kill`, and a terminal that closes.
pub(crate) const INTERRUPTS: &[c_int] = cfg_select! {
    unix => { &[signal::SIGINT, signal::SIGTERM, signal::SIGHUP] }
    _ => { &[signal::SIGINT, signal::SIGTERM] }
};

/// The signals among these that the program was not started to ignore, as it is under `nohup`. Only Linux tells.
pub(crate) fn not_ignored(signals: &[c_int]) -> impl Iterator<Item = c_int> {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask =
        status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    signals.iter().copied().filter(move |signal| mask.unwrap_or(0) >> (signal - 1) & 1 == 0)
}

/// Ends the program quietly, and never with status 0, because part of its work may not have been done.
pub(crate) fn end_on_closed_pipe() -> ! {
    /// What a shell reports for a program that `SIGPIPE` has ended.
    const STATUS: i32 = 141;
    #[cfg(unix)]
    let _ = emulate_default_handler(signal::SIGPIPE);
    process::exit(STATUS)
}

/// Runs `work` to its end. An interrupt that comes meanwhile ends the program afterwards.
pub(crate) fn defer_interrupts<T>(work: impl FnOnce() -> T) -> T {
    watch_interrupts(|_| work())
}

/// Like [`defer_interrupts`], but `work` can ask whether an interrupt has come, and so stop early.
pub(crate) fn watch_interrupts<T>(work: impl FnOnce(&dyn Fn() -> bool) -> T) -> T {
    // A handler cannot be taken away again, so there is only one, and it acts as the default one between two works.
    static FLAGS: LazyLock<(Arc<AtomicBool>, Arc<AtomicUsize>)> = LazyLock::new(|| {
        let is_done = Arc::new(AtomicBool::new(false));
        let received = Arc::new(AtomicUsize::new(0));
        for signal in not_ignored(INTERRUPTS) {
            // If none can be installed, the work is still worth doing.
            let _ = flag::register_conditional_default(signal, Arc::clone(&is_done))
                .and_then(|_| flag::register_usize(signal, Arc::clone(&received), signal as usize));
        }
        (is_done, received)
    });
    let (is_done, received) = &*FLAGS;
    is_done.store(false, Ordering::SeqCst);
    let result = work(&|| received.load(Ordering::SeqCst) != 0);
    is_done.store(true, Ordering::SeqCst);
    if let signal @ 1.. = received.load(Ordering::SeqCst) {
        let _ = emulate_default_handler(signal as c_int);
    }
    result
}
