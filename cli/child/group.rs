//! Ends all that a child has started. On Unix it has a process group of its own, which Ctrl-C would miss.

use std::{
    io,
    process::{Child, Command},
};

cfg_select! {
    unix => {
        use std::{
            ffi::c_int,
            mem,
            os::unix::process::CommandExt,
            sync::{Mutex, MutexGuard, Once, PoisonError},
            thread,
        };

        use rustix::process::{Pid, Signal, kill_process, kill_process_group};
        use signal_hook::iterator::Signals;

        use crate::output::signals::{end_by, interrupts};

        /// The children whose groups have not been killed.
        fn running() -> MutexGuard<'static, Vec<Pid>> {
            static RUNNING: Mutex<Vec<Pid>> = Mutex::new(Vec::new());
            RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
        }

        pub(super) fn start(command: &mut Command) -> io::Result<Child> {
            watch_signals();
            let mut running = running();
            command.process_group(0).spawn().inspect(|child| running.push(Pid::from_child(child)))
        }

        /// Kills a child's group, unless that has been done.
        pub(super) fn end(child: &Child) {
            for group in running().extract_if(.., |&mut group| group == Pid::from_child(child)) {
                // It fails if the group is already empty.
                _ = kill_process_group(group, Signal::KILL);
            }
        }

        /// Kills every child and its group, for a program that is about to end.
        pub(crate) fn end_all() {
            let running = running();
            for &child in running.iter() {
                _ = kill_process_group(child, Signal::KILL);
                _ = kill_process(child, Signal::KILL);
            }
            // The lock is kept, so that no other child starts and these deaths are not reported.
            mem::forget(running);
        }

        /// Has a signal that stops this program kill any child first, and then go through `end_by`.
        pub(crate) fn watch_signals() {
            static WATCH: Once = Once::new();
            WATCH.call_once(end_on_signal);
        }

        fn end_on_signal() {
            // Without a handler, the child still gets the end of its input.
            let Ok(mut signals) = Signals::new::<_, c_int>([]) else { return };
            let handle = signals.handle();
            let watcher = thread::Builder::new().spawn(move || {
                let Some(signal) = signals.forever().next() else { return };
                end_all();
                end_by(signal);
            });
            if watcher.is_ok() {
                interrupts().for_each(|signal| _ = handle.add_signal(signal));
            }
        }
    }
    _ => {
        pub(super) fn start(command: &mut Command) -> io::Result<Child> {
            command.spawn()
        }

        /// Other systems have no process groups, and their Ctrl-C reaches the child by itself.
        pub(super) fn end(_: &Child) {}

        pub(crate) fn end_all() {}

        /// Has an interrupt go through `end_by`.
        pub(crate) fn watch_signals() {
            crate::output::signals::defer_interrupts(|| ());
        }
    }
}
