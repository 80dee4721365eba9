//! Ends the program as a shell expects when its reader leaves or its user interrupts it.

use std::{
    ffi::c_int,
    fs,
    io::{self, Write},
    process,
    sync::{
        Arc, LazyLock, OnceLock,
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

/// Whether this is the first process of a container. The system does not let a signal end that one.
fn is_first_process() -> bool {
    cfg!(unix) && process::id() == 1
}

/// The status that a shell reports for a program that this signal has ended.
const fn status_after(signal: c_int) -> i32 {
    128 + signal
}

/// A line for stderr at the program's end, which must not be lost if that comes by a signal or a closed pipe.
pub(crate) static LAST_WORDS: OnceLock<String> = OnceLock::new();

pub(crate) fn say_last_words() {
    if let Some(words) = LAST_WORDS.get() {
        // There is nowhere to report that stderr is closed.
        let _ = writeln!(io::stderr(), "{words}");
    }
}

/// Ends the program as this signal would.
pub(crate) fn end_by(signal: c_int) -> ! {
    say_last_words();
    if !is_first_process() {
        let _ = emulate_default_handler(signal);
    }
    process::exit(status_after(signal))
}

/// Ends the program quietly, and never with status 0, because part of its work may not have been done.
pub(crate) fn end_on_closed_pipe() -> ! {
    cfg_select! {
        unix => { end_by(signal::SIGPIPE) }
        _ => { process::exit(status_after(13)) }
    }
}

/// The first process of a container ignores an interrupt unless it has a handler, so this gives it one.
pub(crate) fn heed_interrupts() {
    if is_first_process() {
        defer_interrupts(|| ());
    }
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
            let ending = if is_first_process() {
                flag::register_conditional_shutdown(signal, status_after(signal), Arc::clone(&is_done))
            } else {
                flag::register_conditional_default(signal, Arc::clone(&is_done))
            };
            // If none can be installed, the work is still worth doing.
            let _ = ending.and_then(|_| flag::register_usize(signal, Arc::clone(&received), signal as usize));
        }
        (is_done, received)
    });
    let (is_done, received) = &*FLAGS;
    is_done.store(false, Ordering::SeqCst);
    let result = work(&|| received.load(Ordering::SeqCst) != 0);
    is_done.store(true, Ordering::SeqCst);
    if let signal @ 1.. = received.load(Ordering::SeqCst) {
        end_by(signal as c_int);
    }
    result
}
