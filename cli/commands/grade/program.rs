//! Runs someone else's program on one script, in bounded time and memory.

use std::{
    ffi::OsString,
    io::{self, ErrorKind},
    time::{Duration, Instant},
};

use subprocess::{Exec, ExitStatus, Job, Redirection};

use super::group;
use crate::output::page::escaped;

const MAX_OUTPUT: usize = 1 << 16;
/// The time between two checks on a program whose streams are still open.
const SLICE: Duration = Duration::from_millis(10);
/// After this many timeouts in a row, no more cases are run.
const MAX_TIMEOUTS: u32 = 3;
/// A message shows at most this many characters of what a program printed.
const EXCERPT: usize = 200;

/// The values of a board, or why there is none, in words that are safe to show.
pub(super) type Answer = Result<[u64; 16], String>;

pub(super) struct Program<'a> {
    words: &'a [OsString],
    timeout: Duration,
    timeouts_in_a_row: u32,
}

#[derive(Default)]
struct Output {
    stdout: Vec<u8>,
    /// The end of what the program wrote to stderr.
    stderr: Vec<u8>,
}

enum Ending {
    Exit(ExitStatus),
    Timeout,
    Flood,
}

impl<'a> Program<'a> {
    /// `words` holds the program's name and its arguments, and must not be empty.
    pub(super) fn new(words: &'a [OsString], timeout: Duration) -> Self {
        group::end_with_this_process();
        Self { words, timeout, timeouts_in_a_row: 0 }
    }

    pub(super) fn is_given_up(&self) -> bool {
        self.timeouts_in_a_row == MAX_TIMEOUTS
    }

    /// Runs the program on a script. It fails only if the program cannot be started.
    pub(super) fn answer(&mut self, script: String) -> io::Result<Answer> {
        if self.is_given_up() {
            return Ok(Err(format!("not run, after {MAX_TIMEOUTS} timeouts in a row")));
        }
        let exec = Exec::cmd(&self.words[0]).args(&self.words[1..]).stdin(script.into_bytes());
        let mut job = group::start(exec.stdout(Redirection::Pipe).stderr(Redirection::Pipe))?;
        let mut output = Output::default();
        let ending = self.follow(&mut job, &mut output);
        group::end();
        job.kill().and(job.wait())?;
        self.timeouts_in_a_row =
            if matches!(ending, Ok(Ending::Timeout)) { self.timeouts_in_a_row + 1 } else { 0 };
        Ok(match ending? {
            Ending::Timeout => Err(format!("it did not end within {} s", self.timeout.as_secs_f64())),
            Ending::Flood => Err(format!("it printed more than {} KiB", MAX_OUTPUT >> 10)),
            Ending::Exit(status) if status.success() => board(&String::from_utf8_lossy(&output.stdout)),
            Ending::Exit(status) => {
                let stderr = String::from_utf8_lossy(&output.stderr);
                let last_words = stderr
                    .lines()
                    .rfind(|line| !line.trim().is_empty())
                    .map(|line| format!(": {}", excerpt(line)));
                Err(format!("it failed ({status}){}", last_words.unwrap_or_default()))
            }
        })
    }

    fn follow(&self, job: &mut Job, output: &mut Output) -> io::Result<Ending> {
        let started = Instant::now();
        let mut streams = job.communicate()?.limit_size(MAX_OUTPUT).limit_time(SLICE);
        loop {
            // It is looked at before its streams, which a child of its own may keep open.
            let status = job.poll();
            let before = output.stdout.len() + output.stderr.len();
            let are_open = match streams.read_to(&mut output.stdout, &mut output.stderr) {
                Err(error) if error.kind() == ErrorKind::TimedOut => true,
                result => result.map(|()| false)?,
            };
            let is_drained = output.stdout.len() + output.stderr.len() - before < MAX_OUTPUT;
            output.stderr.drain(..output.stderr.len().saturating_sub(MAX_OUTPUT));
            let left = self.timeout.saturating_sub(started.elapsed());
            match status {
                _ if output.stdout.len() > MAX_OUTPUT => return Ok(Ending::Flood),
                Some(status) if is_drained => return Ok(Ending::Exit(status)),
                _ if is_drained && !are_open => {
                    return Ok(job.wait_timeout(left)?.map_or(Ending::Timeout, Ending::Exit));
                }
                _ if left.is_zero() => return Ok(Ending::Timeout),
                _ => {}
            }
        }
    }
}

/// Reads the board that a program printed, in any layout. Anything that is not a number is skipped.
fn board(text: &str) -> Answer {
    let words = text.split(|character: char| !character.is_ascii_digit() && !"-.".contains(character));
    let words = words.map(|word| word.trim_end_matches(['-', '.'])).filter(|word| !word.is_empty());
    let values: Option<Vec<u64>> = words.map(|word| word.parse().ok()).collect();
    match values.map(<[u64; 16]>::try_from) {
        Some(Ok(board)) => Ok(board),
        _ if text.trim().is_empty() => Err("it printed nothing".into()),
        _ => Err(format!("it printed {}, which is not 16 whole numbers", excerpt(text))),
    }
}

fn excerpt(text: &str) -> String {
    let mut characters = text.trim().chars();
    let start: String = characters.by_ref().take(EXCERPT).collect();
    format!("`{}`{}", escaped(&start), if characters.next().is_some() { "..." } else { "" })
}
