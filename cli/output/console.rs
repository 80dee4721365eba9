//! Prints pages: results on stdout, messages and progress on stderr.

use std::{
    io::{self, IsTerminal, Write},
    ops::{Deref, DerefMut},
    process,
    time::{Duration, Instant},
};

use anstream::{AutoStream, ColorChoice, stream::RawStream};
use indicatif::{ProgressBar, ProgressStyle};

use super::{
    page::{Destination, Page},
    redirection::streams_are_one,
    signals::{end_on_closed_pipe, say_last_words},
};
use crate::child;

/// Work shorter than this shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);

const SPINNER: &str = "{spinner} {msg}, {elapsed}";

/// A page that is printed on `flush`. That cannot fail: with nowhere to put its results, the program ends.
pub(crate) struct Console {
    page: Page,
    started: Instant,
    /// The progress bar that is showing, and its indicatif template.
    bar: Option<(ProgressBar, &'static str)>,
    /// How stdout has failed, if it has.
    breakage: Option<io::ErrorKind>,
}

impl Deref for Console {
    type Target = Page;

    fn deref(&self) -> &Page {
        &self.page
    }
}

impl DerefMut for Console {
    fn deref_mut(&mut self) -> &mut Page {
        &mut self.page
    }
}

impl Console {
    pub(crate) fn new() -> Self {
        let destination = Destination {
            stdout_is_terminal: io::stdout().is_terminal(),
            stderr_is_terminal: io::stderr().is_terminal(),
            is_shared: streams_are_one(),
            stdout_has_colour: has_colour(&io::stdout()),
            stderr_has_colour: has_colour(&io::stderr()),
        };
        Self {
            page: Page { destination, ..Page::default() },
            started: Instant::now(),
            bar: None,
            breakage: None,
        }
    }

    /// Prints its own page and then this one, and leaves both empty.
    pub(crate) fn print(&mut self, page: &mut Page) {
        self.flush();
        page.status = page.status.max(self.status);
        std::mem::swap(&mut self.page, page);
        self.flush();
    }

    pub(crate) fn flush(&mut self) {
        self.try_flush();
        if let Some(kind) = self.breakage {
            self.clear_bar();
            child::end_all();
            if kind == io::ErrorKind::BrokenPipe {
                end_on_closed_pipe();
            }
            process::exit(self.status as i32);
        }
    }

    /// Like `flush`, but a failure ends the program only at the next `flush`, so that there is time to save work.
    pub(crate) fn try_flush(&mut self) {
        let write = || io::stdout().write_all(&self.out).and_then(|()| io::stdout().flush());
        let over_bar = self.destination.stdout_is_terminal && !self.out.is_empty();
        let result = match self.breakage {
            Some(_) => Ok(()),
            None if over_bar => self.over_bar(write),
            None => write(),
        };
        self.out.clear();
        if let Err(error) = result {
            self.breakage = Some(error.kind());
            self.destination.is_shared = false;
            if error.kind() != io::ErrorKind::BrokenPipe {
                self.fail("tilt2048", format_args!("cannot write the results: {error}"));
            }
        }
        if !self.messages.is_empty() {
            // There is nowhere to report that stderr is closed.
            let _ = self.over_bar(|| io::stderr().write_all(&self.messages));
            self.messages.clear();
        }
    }

    /// Whether stdout has failed.
    pub(crate) fn is_broken(&self) -> bool {
        self.breakage.is_some()
    }

    /// Prints the page once it has grown long, so that many small results share one write.
    pub(crate) fn flush_if_long(&mut self) {
        if self.out.len() >= 1 << 16 {
            self.flush();
        }
    }

    fn over_bar<T>(&self, write: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some((bar, _)) => bar.suspend(write),
            None => write(),
        }
    }

    /// The progress bar, once the work has proved long and if there is a terminal to show it.
    /// `describe` gives its length, if known, and its indicatif template.
    pub(crate) fn bar(
        &mut self,
        describe: impl FnOnce() -> (Option<u64>, &'static str),
    ) -> Option<&ProgressBar> {
        if self.bar.is_none() && self.destination.stderr_is_terminal && self.started.elapsed() >= PATIENCE {
            let (length, template) = describe();
            let style = ProgressStyle::with_template(template).ok()?;
            let bar = length.map_or_else(ProgressBar::no_length, ProgressBar::new);
            let bar = bar.with_style(style).with_elapsed(self.started.elapsed());
            bar.enable_steady_tick(Duration::from_millis(100));
            self.bar = Some((bar, template));
        }
        self.bar.as_ref().map(|(bar, _)| bar)
    }

    /// Shows a spinner for work of unknown length, in place of any other progress bar.
    pub(crate) fn spin(&mut self, message: impl FnOnce() -> String) {
        if self.bar.as_ref().is_some_and(|&(_, template)| template != SPINNER) {
            self.clear_bar();
        }
        if let Some(bar) = self.bar(|| (None, SPINNER)) {
            bar.set_message(message());
        }
    }

    pub(crate) fn clear_bar(&mut self) {
        if let Some((bar, _)) = self.bar.take() {
            bar.finish_and_clear();
        }
    }

    pub(crate) fn finish(&mut self) -> u8 {
        self.clear_bar();
        self.flush();
        say_last_words();
        self.status as u8
    }
}

/// Follows the conventions of `NO_COLOR`, `CLICOLOR`, `CLICOLOR_FORCE` and `TERM`.
fn has_colour(stream: &impl RawStream) -> bool {
    AutoStream::choice(stream) != ColorChoice::Never && enable_colours()
}

/// A console on Windows shows colours only once it is asked to. Says whether it will.
fn enable_colours() -> bool {
    cfg_select! {
        windows => { anstyle_query::windows::enable_ansi_colors() != Some(false) }
        _ => { true }
    }
}
