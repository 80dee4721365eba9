//! Results on stdout, messages and progress on stderr, and the exit status that follows from them.

use std::{
    borrow::Cow,
    fmt::{self, Display},
    io::{self, IsTerminal, Write},
    process::{self, ExitCode},
    time::{Duration, Instant},
};

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};

const BUFFER_BYTES: usize = 64 << 10;

/// Work shorter than this shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);

pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
const CAUTION: Style = AnsiColor::Yellow.on_default().bold();

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine,
    BadGame,
    Trouble,
}

/// Writing cannot fail: with nowhere to put its results, the program ends.
pub(crate) struct Console {
    buffer: Vec<u8>,
    status: Status,
    started: Instant,
    bar: Option<ProgressBar>,
    stdout_is_terminal: bool,
    stderr_is_terminal: bool,
    allows_colour: bool,
}

impl Console {
    pub(crate) fn new() -> Self {
        Self {
            buffer: Vec::new(),
            status: Status::Fine,
            started: Instant::now(),
            bar: None,
            stdout_is_terminal: io::stdout().is_terminal(),
            stderr_is_terminal: io::stderr().is_terminal(),
            allows_colour: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
        }
    }

    /// Where to append results.
    #[inline]
    pub(crate) fn out(&mut self) -> &mut Vec<u8> {
        if self.buffer.len() >= BUFFER_BYTES {
            self.flush();
        }
        &mut self.buffer
    }

    /// Makes `write!` and `writeln!` work, with no result to check.
    pub(crate) fn write_fmt(&mut self, text: fmt::Arguments<'_>) {
        self.out().write_fmt(text).expect("a Vec takes any text");
    }

    /// With `number`, for a line that is printed for every game: `write!` takes longer than a short game.
    #[inline]
    pub(crate) fn text(&mut self, text: &str) -> &mut Self {
        self.out().extend_from_slice(text.as_bytes());
        self
    }

    #[inline]
    pub(crate) fn number(&mut self, number: u64) -> &mut Self {
        self.text(itoa::Buffer::new().format(number))
    }

    /// Text in a style, if the results go to a terminal.
    #[inline]
    pub(crate) fn styled(&mut self, style: Style, text: &str) -> &mut Self {
        if !(self.stdout_is_terminal && self.allows_colour) {
            return self.text(text);
        }
        write!(self, "{style}{text}{style:#}");
        self
    }

    pub(crate) fn flush(&mut self) {
        let write = || io::stdout().write_all(&self.buffer).and_then(|()| io::stdout().flush());
        let result = if self.stdout_is_terminal { self.over_bar(write) } else { write() };
        self.buffer.clear();
        if let Err(error) = result {
            if error.kind() != io::ErrorKind::BrokenPipe {
                self.trouble("tilt2048", format_args!("cannot write the results: {error}"));
            }
            self.clear_bar();
            process::exit(self.status as i32);
        }
    }

    fn over_bar<T>(&self, write: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    pub(crate) fn warn(&mut self, source: impl Display, message: impl Display) {
        self.message(source, CAUTION, "warning", message);
    }

    /// Reports a bad game or a false claim.
    pub(crate) fn reject(&mut self, source: impl Display, message: impl Display) {
        self.status = self.status.max(Status::BadGame);
        self.message(source, BAD, "error", message);
    }

    /// The same, for what the results have just said: a terminal need not show it twice.
    pub(crate) fn reject_again(&mut self, source: impl Display, message: impl Display) {
        if self.stdout_is_terminal && self.stderr_is_terminal {
            self.status = self.status.max(Status::BadGame);
        } else {
            self.reject(source, message);
        }
    }

    /// Reports a failure that is no game's fault.
    pub(crate) fn trouble(&mut self, source: impl Display, message: impl Display) {
        self.status = Status::Trouble;
        self.message(source, BAD, "error", message);
    }

    fn message(&mut self, source: impl Display, style: Style, level: &str, message: impl Display) {
        // Keeps the order where both streams go to one place.
        if !self.buffer.is_empty() {
            self.flush();
        }
        let style = if self.stderr_is_terminal && self.allows_colour { style } else { Style::new() };
        let line = format!("{source}: {style}{level}:{style:#} {message}\n");
        // There is nowhere to report that stderr is closed.
        let _ = self.over_bar(|| io::stderr().write_all(line.as_bytes()));
    }

    /// The progress bar, once the work has proved long and if there is a terminal to show it.
    /// `describe` gives its length, if known, and its indicatif template.
    pub(crate) fn bar(
        &mut self,
        describe: impl FnOnce() -> (Option<u64>, &'static str),
    ) -> Option<&ProgressBar> {
        if self.bar.is_none() && self.stderr_is_terminal && self.started.elapsed() >= PATIENCE {
            let (length, template) = describe();
            let style = ProgressStyle::with_template(template).ok()?;
            let bar = length.map_or_else(ProgressBar::no_length, ProgressBar::new);
            let bar = bar.with_style(style).with_elapsed(self.started.elapsed());
            bar.enable_steady_tick(Duration::from_millis(100));
            self.bar = Some(bar);
        }
        self.bar.as_ref()
    }

    fn clear_bar(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }

    pub(crate) fn finish(&mut self) -> ExitCode {
        self.clear_bar();
        self.flush();
        ExitCode::from(self.status as u8)
    }
}

/// Whether a terminal would act on the character, or reorder text around it, and not show it.
pub(crate) fn is_unsafe_to_show(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A file name that stays text on a terminal.
pub(crate) fn escaped(name: &str) -> Cow<'_, str> {
    if name.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return name.into();
    }
    let show = |c: char| if is_unsafe_to_show(c) { c.escape_default().to_string() } else { c.to_string() };
    name.chars().map(show).collect()
}
