//! Ends all that a child has started. On Unix it has a process group of its own, which Ctrl-C would miss.

use std::{
    io,
    process::{Child, Command},
};

cfg_select! {
    unix => {
        use std::{
            ffi::c_int,
            os::unix::process::CommandExt,
            sync::{Mutex, MutexGuard, Once, PoisonError},
            thread,
        };

        use rustix::process::{Pid, Signal, kill_process, kill_process_group};
        use signal_hook::{consts::SIGQUIT, iterator::Signals};

        use crate::output::signals::{INTERRUPTS, end_by, not_ignored};

        fn running() -> MutexGuard<'static, Option<Pid>> {
            static RUNNING: Mutex<Option<Pid>> = Mutex::new(None);
            RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
        }

        pub(super) fn start(command: &mut Command) -> io::Result<Child> {
            watch_signals();
            let mut running = running();
            command.process_group(0).spawn().inspect(|child| *running = Some(Pid::from_child(child)))
        }

        /// Kills the group of the child that is running, if any is.
        pub(crate) fn end() {
            // It fails if the group is already empty.
            _ = running().take().map(|group| kill_process_group(group, Signal::KILL));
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
                // The lock is kept, so that no other child starts and this one's death is not reported.
                let running = running();
                if let Some(child) = *running {
                    _ = kill_process_group(child, Signal::KILL);
                    _ = kill_process(child, Signal::KILL);
                }
                end_by(signal);
            });
            if watcher.is_ok() {
                not_ignored(&[INTERRUPTS, &[SIGQUIT]].concat()).for_each(|signal| _ = handle.add_signal(signal));
            }
        }
    }
    _ => {
        pub(super) fn start(command: &mut Command) -> io::Result<Child> {
            command.spawn()
        }

        /// Other systems have no process groups, and their Ctrl-C reaches the child by itself.
        pub(crate) fn end() {}

        pub(crate) fn watch_signals() {}
    }
}
