//! Ends all that a graded program has started. On Unix it has a process group of its own, which Ctrl-C would miss.

use std::io;

use subprocess::{Exec, Job};

cfg_select! {
    unix => {
        use std::{
            ffi::c_int,
            sync::{Mutex, MutexGuard, PoisonError},
            thread,
        };

        use rustix::process::{Pid, Signal, kill_process_group};
        use signal_hook::iterator::Signals;
        use subprocess::ExecExt;

        use crate::output::signals::INTERRUPTS;

        fn running() -> MutexGuard<'static, Option<Pid>> {
            static RUNNING: Mutex<Option<Pid>> = Mutex::new(None);
            RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
        }

        pub(super) fn start(exec: Exec) -> io::Result<Job> {
            let mut running = running();
            exec.setpgid().start().inspect(|job| *running = Pid::from_raw(job.pid() as i32))
        }

        pub(super) fn end() {
            kill(&mut running());
        }

        fn kill(group: &mut Option<Pid>) {
            // It fails if the group is already empty.
            _ = group.take().map(|group| kill_process_group(group, Signal::KILL));
        }

        pub(super) fn end_with_this_process() {
            // Without a handler, grading still works.
            let Ok(mut signals) = Signals::new::<_, c_int>([]) else { return };
            let handle = signals.handle();
            let watcher = thread::Builder::new().spawn(move || {
                signals.forever().next();
                // The lock is kept, so that no other program starts.
                let mut running = running();
                kill(&mut running);
                std::process::exit(130);
            });
            if watcher.is_ok() {
                INTERRUPTS.iter().for_each(|&signal| _ = handle.add_signal(signal));
            }
        }
    }
    _ => {
        pub(super) fn start(exec: Exec) -> io::Result<Job> {
            exec.start()
        }

        pub(super) fn end() {}

        pub(super) fn end_with_this_process() {}
    }
}
