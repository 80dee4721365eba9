//! Tells the format from the start of a text.

use super::{descriptor::Head, foreign, likeness::Likeness, list::Format, parser::Parser};
use crate::rules::{Error, Rules};

/// The format is detected from this many bytes at the start of a text.
pub(crate) const HEAD_BYTES: usize = 64 << 10;

/// Detection reads this many bytes if the first `HEAD_BYTES` show no game.
pub(crate) const LONG_HEAD_BYTES: usize = 1 << 20;

pub(crate) struct Detected {
    pub(crate) format: Format,
    /// A parser in the state for the start of the text.
    pub(crate) parser: Box<dyn Parser>,
    /// Whether the format is clear enough that there is no need to wait for more text.
    pub(crate) is_settled: bool,
    /// Whether the head holds only titles, comments, prose or a single board.
    pub(crate) is_preamble: bool,
    /// The error to report instead, if the text is not to be read at all.
    pub(crate) refusal: Option<Error>,
}

impl Detected {
    pub(crate) fn certain(format: Format, parser: Box<dyn Parser>) -> Self {
        Self { format, parser, is_settled: true, is_preamble: false, refusal: None }
    }
}

/// The format that the text is most like, and of equals the first in the list. What is not recognised is read
/// as a log of boards, whose error then lists the known formats.
pub(crate) fn detect(head: &Head<'_>, forced: Option<Format>) -> Detected {
    let mut format = forced.unwrap_or(Format::ALL[0]);
    let (mut likeness, mut parser) = (format.descriptor().open)(head);
    for &rival in Format::ALL[1..].iter().filter(|_| forced.is_none()) {
        if likeness.is_conclusive() {
            break;
        }
        let (rival_likeness, rival_parser) = (rival.descriptor().open)(head);
        if rival_likeness <= likeness {
            continue;
        }
        match (likeness, rival_likeness, head.rules) {
            (Likeness::Stepless | Likeness::LooseStepless, Likeness::Scattered, Rules::Lenient) => {}
            _ => {
                format = rival;
                likeness = rival_likeness;
                parser = rival_parser;
            }
        }
    }
    let refusal = foreign::file(head.text, likeness.shows_games());
    let is_settled = match likeness {
        Likeness::Header { legal_steps, .. } => legal_steps.is_some() || forced.is_some(),
        Likeness::Log { is_settled } => is_settled,
        Likeness::Stepless | Likeness::Openings => forced.is_some(),
        Likeness::PastLimit | Likeness::Steps | Likeness::Certain => true,
        _ => false,
    };
    let is_preamble = (likeness <= Likeness::Comments || likeness == Likeness::Stuck)
        && forced.is_none()
        && refusal.is_none();
    Detected { format, parser, is_settled, is_preamble, refusal }
}
