//! Ends the program as a shell expects when its reader leaves or its user interrupts it.

use std::{
    ffi::c_int,
    io::{self, Write},
    process,
    sync::{
        Arc, LazyLock, OnceLock,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
};

/// The signal of Ctrl-C. It has this number on every system.
pub(crate) const SIGINT: c_int = 2;
const SIGPIPE: c_int = 13;

/// What the handler of interrupts shares with the work that they must wait for.
#[derive(Default)]
struct Flags {
    /// If no work is under way, an interrupt ends the program at once.
    is_idle: Arc<AtomicBool>,
    /// The signal that has come, or 0.
    received: Arc<AtomicUsize>,
}

cfg_select! {
    unix => {
        use signal_hook::{
            consts::{SIGHUP, SIGQUIT, SIGTERM},
            flag,
            low_level::emulate_default_handler,
        };

        /// The signals that ask a program to stop: Ctrl-C, `kill`, a terminal that closes, and Ctrl-\.
        const INTERRUPTS: &[c_int] = &[SIGINT, SIGTERM, SIGHUP, SIGQUIT];

        /// Those that the program was not started to ignore, as it is under `nohup`. Only Linux tells.
        pub(crate) fn interrupts() -> impl Iterator<Item = c_int> {
            let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
            let mask =
                status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
            INTERRUPTS.iter().copied().filter(move |signal| mask.unwrap_or(0) >> (signal - 1) & 1 == 0)
        }

        fn install_handler(Flags { is_idle, received }: &Flags) -> io::Result<()> {
            interrupts().try_for_each(|signal| {
                if is_first_process() {
                    flag::register_conditional_shutdown(signal, status_after(signal), Arc::clone(is_idle))?;
                } else {
                    flag::register_conditional_default(signal, Arc::clone(is_idle))?;
                }
                flag::register_usize(signal, Arc::clone(received), signal as usize).map(drop)
            })
        }
    }
    windows => {
        use std::{future::poll_fn, task::Poll, thread};

        use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};

        /// Ctrl-C, Ctrl-Break and a window that closes all count as `SIGINT`. Windows ends a program as soon as its
        /// handler of a closing window returns, and tokio's never does, which leaves some seconds to save work.
        fn install_handler(Flags { is_idle, received }: &Flags) -> io::Result<()> {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            let (mut c, mut pause, mut close) =
                runtime.block_on(async { io::Result::Ok((ctrl_c()?, ctrl_break()?, ctrl_close()?)) })?;
            let (is_idle, received) = (Arc::clone(is_idle), Arc::clone(received));
            let listen = poll_fn(move |context| {
                while [c.poll_recv(context), pause.poll_recv(context), close.poll_recv(context)].iter().any(Poll::is_ready) {
                    received.store(SIGINT as usize, Ordering::SeqCst);
                    if is_idle.load(Ordering::SeqCst) {
                        end_by(SIGINT);
                    }
                }
                Poll::<()>::Pending
            });
            thread::Builder::new().spawn(move || runtime.block_on(listen)).map(drop)
        }
    }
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
    #[cfg(unix)]
    if !is_first_process() {
        let _ = emulate_default_handler(signal);
    }
    process::exit(status_after(signal))
}

/// Ends the program quietly, and never with status 0, because part of its work may not have been done.
pub(crate) fn end_on_closed_pipe() -> ! {
    end_by(SIGPIPE)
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
    static FLAGS: LazyLock<Flags> = LazyLock::new(|| {
        let flags = Flags::default();
        // If none can be installed, the work is still worth doing.
        let _ = install_handler(&flags);
        flags
    });
    let Flags { is_idle, received } = &*FLAGS;
    is_idle.store(false, Ordering::SeqCst);
    let result = work(&|| received.load(Ordering::SeqCst) != 0);
    is_idle.store(true, Ordering::SeqCst);
    if let signal @ 1.. = received.load(Ordering::SeqCst) {
        end_by(signal as c_int);
    }
    result
}
