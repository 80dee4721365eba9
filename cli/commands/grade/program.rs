//! Runs someone else's program on one script, in bounded time and memory.

use std::{
    ffi::OsString,
    fmt, io,
    process::ExitStatus,
    time::{Duration, Instant},
};

use tilt2048_engine::Game;

use super::printed::{Tiles, last_board};
use crate::{
    child::{Child, MAX_OUTPUT, excerpt},
    commands::generate::script,
};

/// So many of the last lines of a program's stderr are kept.
const LAST_LINES: usize = 8;

/// On a long game a program may print this much for each step, so that it can show every board.
const OUTPUT_A_STEP: usize = 1 << 10;

pub(super) type Answer = Result<Tiles, NoBoard>;

/// Why a run gave no board. Its texts are safe to show.
#[derive(Clone)]
pub(super) struct NoBoard {
    pub(super) cause: Cause,
    /// The start of what it printed on stdout.
    stdout: String,
    /// The last lines that it printed on stderr.
    pub(super) stderr: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Cause {
    /// It could not be started, for this reason.
    Unstartable(String),
    /// It took longer than this.
    Timeout(Duration),
    /// It had already had so many timeouts.
    NotRun(u32),
    /// It printed more than so many bytes.
    Flood(usize),
    Failure(ExitStatus),
    /// It ended well, and what it printed has no board.
    Unreadable,
}

impl Cause {
    /// Whether the two are one fault. The limit of a flood depends on the game.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self == other || matches!((self, other), (Self::Flood(_), Self::Flood(_)))
    }
}

impl From<Cause> for NoBoard {
    fn from(cause: Cause) -> Self {
        Self { cause, stdout: String::new(), stderr: Vec::new() }
    }
}

impl fmt::Display for NoBoard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.cause, self.stderr.last()) {
            (Cause::Unstartable(reason), _) => write!(f, "cannot run it: {reason}"),
            (Cause::Timeout(limit), _) => write!(f, "it did not end within {} s", limit.as_secs_f64()),
            (Cause::NotRun(timeouts), _) => write!(f, "not run, after {timeouts} timeouts"),
            (Cause::Flood(limit), _) => write!(f, "it printed more than {} KiB", limit >> 10),
            (Cause::Failure(status), Some(line)) => {
                write!(f, "it failed ({status}): `{}`", line.trim_start())
            }
            (Cause::Failure(status), None) => write!(f, "it failed ({status})"),
            (Cause::Unreadable, _) if self.stdout.is_empty() => f.write_str("it printed nothing"),
            (Cause::Unreadable, _) => {
                write!(f, "it printed `{}`, which has no board of 16 tiles", self.stdout)
            }
        }
    }
}

pub(super) struct Program {
    /// Its name and its arguments.
    pub(super) words: Vec<OsString>,
    pub(super) timeout: Duration,
}

impl Program {
    pub(super) fn answer(&self, game: &Game) -> Answer {
        self.run(game).unwrap_or_else(|error| Err(Cause::Unstartable(error.to_string()).into()))
    }

    fn run(&self, game: &Game) -> io::Result<Answer> {
        let script = script(game);
        let limit = MAX_OUTPUT.max(OUTPUT_A_STEP * game.steps().len());
        let mut dropped = 0;
        let mut child = Child::start(&self.words)?;
        let deadline = Instant::now() + self.timeout;
        child.send(script.as_bytes());
        child.end_input();
        let cause = loop {
            let status = child.listen(deadline)?;
            keep_end(&mut child.output.stderr);
            dropped += keep_end(&mut child.output.stdout);
            match status {
                _ if dropped + child.output.stdout.len() > limit => break Cause::Flood(limit),
                Some(status) if status.success() => break Cause::Unreadable,
                Some(status) => break Cause::Failure(status),
                None if Instant::now() >= deadline => break Cause::Timeout(self.timeout),
                None => {}
            }
        };
        let stdout = String::from_utf8_lossy(&child.output.stdout);
        if let Some(board) = (cause == Cause::Unreadable).then(|| last_board(&stdout)).flatten() {
            return Ok(Ok(board));
        }
        let stderr = String::from_utf8_lossy(&child.output.stderr);
        let lines = stderr.lines().rev().filter(|line| !line.trim().is_empty()).take(LAST_LINES);
        let mut stderr: Vec<String> = lines.map(excerpt).collect();
        stderr.reverse();
        Ok(Err(NoBoard { cause, stdout: excerpt(stdout.trim_start()), stderr }))
    }
}

/// Drops all but the end of what a program has printed, and returns the number of bytes dropped.
fn keep_end(text: &mut Vec<u8>) -> usize {
    text.drain(..text.len().saturating_sub(MAX_OUTPUT)).len()
}
