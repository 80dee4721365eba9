//! Results and messages as text, ready to be printed. Any thread can fill a page.

use std::{
    fmt::{self, Display},
    io::Write,
};

use anstyle::{AnsiColor, Style};
pub(crate) use tilt2048_engine::escaped;

use super::numbers::push_number;

pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(crate) const CAUTION: Style = AnsiColor::Yellow.on_default().bold();

/// The exit status.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    #[default]
    Fine,
    BadGame,
    Failure,
}

/// Where stdout and stderr lead.
#[derive(Clone, Copy, Default)]
pub(crate) struct Destination {
    pub(crate) stdout_is_terminal: bool,
    pub(crate) stderr_is_terminal: bool,
    /// Both lead to one place, so messages go out among the results to keep their order.
    pub(crate) is_shared: bool,
    pub(crate) stdout_has_colour: bool,
    pub(crate) stderr_has_colour: bool,
}

#[derive(Default)]
pub(crate) struct Page {
    pub(crate) destination: Destination,
    pub(crate) out: Vec<u8>,
    pub(crate) messages: Vec<u8>,
    pub(crate) status: Status,
}

impl Page {
    /// Makes `write!` and `writeln!` work, with no result to check.
    pub(crate) fn write_fmt(&mut self, text: fmt::Arguments<'_>) {
        self.out.write_fmt(text).expect("a Vec takes any text");
    }

    /// Appends text. Lines that are printed for every game use this and `number`, since `write!` takes longer than
    /// replaying a short game.
    #[inline]
    pub(crate) fn text(&mut self, text: &str) -> &mut Self {
        self.out.extend_from_slice(text.as_bytes());
        self
    }

    #[inline(always)]
    pub(crate) fn number(&mut self, number: u64) -> &mut Self {
        push_number(number, &mut self.out);
        self
    }

    /// Appends the last `DIGITS` digits of a number, with zeros in front.
    #[inline]
    pub(crate) fn padded<const DIGITS: usize>(&mut self, number: u64) -> &mut Self {
        let digit = |index: usize| b'0' + (number / 10_u64.pow((DIGITS - 1 - index) as u32) % 10) as u8;
        self.out.extend_from_slice(&std::array::from_fn::<_, DIGITS, _>(digit));
        self
    }

    /// Text in a style, if the results are in colour.
    #[inline]
    pub(crate) fn styled(&mut self, style: Style, text: &str) -> &mut Self {
        if !self.destination.stdout_has_colour {
            return self.text(text);
        }
        write!(self, "{style}{text}{style:#}");
        self
    }

    pub(crate) fn warn(&mut self, source: impl Display, message: impl Display) {
        self.message(source, CAUTION, "warning", message);
    }

    /// Reports a bad game or a false claim.
    pub(crate) fn reject(&mut self, source: impl Display, message: impl Display) {
        self.status = self.status.max(Status::BadGame);
        self.message(source, BAD, "error", message);
    }

    /// Like `reject`, for an error that the results already show. It is not repeated if both streams lead to one place.
    pub(crate) fn reject_again(&mut self, source: impl Display, message: impl Display) {
        if self.destination.is_shared {
            self.status = self.status.max(Status::BadGame);
        } else {
            self.reject(source, message);
        }
    }

    /// Reports a failure that is no game's fault.
    pub(crate) fn fail(&mut self, source: impl Display, message: impl Display) {
        self.status = Status::Failure;
        self.message(source, BAD, "error", message);
    }

    fn message(&mut self, source: impl Display, style: Style, level: &str, message: impl Display) {
        if self.destination.stderr_has_colour {
            self.remark(format_args!("{source}: {style}{level}:{style:#} {message}"));
        } else {
            self.remark(format_args!("{source}: {level}: {message}"));
        }
    }

    /// A line for stderr.
    pub(crate) fn remark(&mut self, line: fmt::Arguments<'_>) {
        let text = if self.destination.is_shared { &mut self.out } else { &mut self.messages };
        writeln!(text, "{line}").expect("a Vec takes any text");
    }
}
