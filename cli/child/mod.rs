//! Starts someone else's program, talks to it within time limits, and ends it. It is not a sandbox.

mod group;
mod pipes;

use std::{
    ffi::OsString,
    io,
    process::{self, Command, ExitStatus, Stdio},
    thread,
    time::{Duration, Instant},
};

pub(crate) use self::group::{end_all, watch_signals};
use self::pipes::Pipes;
use crate::output::page::escaped;

/// A program may print this much on stdout for one answer.
pub(crate) const MAX_OUTPUT: usize = 1 << 16;

/// The longest wait between two checks on whether the program has ended.
const SLICE: Duration = Duration::from_millis(10);

/// A message shows at most this many characters of a text that a program printed.
const EXCERPT: usize = 200;

/// A running program. Dropping it kills the program, and on Unix all that the program has started.
pub(crate) struct Child {
    process: process::Child,
    pipes: Pipes,
    pub(crate) output: Output,
}

/// What a program has printed, and its reader has not yet taken away.
#[derive(Default)]
pub(crate) struct Output {
    pub(crate) stdout: Vec<u8>,
    pub(crate) stderr: Vec<u8>,
}

impl Child {
    /// Starts a program directly, with no shell. `words` holds its name and its arguments.
    pub(crate) fn start(words: &[OsString]) -> io::Result<Self> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = group::start(&mut command)?;
        let pipes = Pipes::of(&mut process).inspect_err(|_| group::end(&process))?;
        Ok(Self { process, pipes, output: Output::default() })
    }

    /// Sends text to stdin. It never waits: what the program is not ready for goes later, in [`listen`](Self::listen).
    pub(crate) fn send(&mut self, text: &[u8]) {
        self.pipes.send(text);
    }

    /// Closes stdin once all the text has gone.
    pub(crate) fn end_input(&mut self) {
        self.pipes.end_input();
    }

    /// Waits until the program prints something or ends, or the deadline has passed. It adds a bounded amount to
    /// `output`, and gives the exit status only when no output is left to come.
    pub(crate) fn listen(&mut self, deadline: Instant) -> io::Result<Option<ExitStatus>> {
        let mut nap = Duration::from_micros(20);
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            if self.pipes.exchange(&mut self.output, left.min(SLICE))? {
                return Ok(None);
            }
            // The pipes do not tell: a program may close them and go on, or leave them open in a child of its own.
            if let Some(status) = self.process.try_wait()? {
                group::end(&self.process);
                return Ok((!self.pipes.exchange(&mut self.output, SLICE)?).then_some(status));
            }
            if left.is_zero() {
                return Ok(None);
            }
            if self.pipes.are_closed() {
                thread::sleep(nap.min(left));
                nap = SLICE.min(2 * nap);
            }
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        group::end(&self.process);
        // The program may have left its group. If it has ended already, there is nothing to do.
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// Parses the argument of `--timeout`.
pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds from 0.001 to 86400")
}

/// The start of a text that a program printed, safe to show.
pub(crate) fn excerpt(text: &str) -> String {
    let mut characters = text.trim_end().chars();
    let start: String = characters.by_ref().take(EXCERPT).collect();
    format!("{}{}", escaped(&start), if characters.next().is_some() { "..." } else { "" })
}
