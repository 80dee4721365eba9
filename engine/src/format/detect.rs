//! Tells the format from the start of a text.

use super::{
    descriptor::{Evidence, Head},
    list::Format,
    parser::Parser,
};

/// How much of a text decides.
pub(crate) const HEAD_BYTES: usize = 64 << 10;

pub(crate) struct Detected {
    pub(crate) format: Format,
    /// For the top of the text.
    pub(crate) parser: Box<dyn Parser>,
    /// There is no need to wait for more of the head.
    pub(crate) is_settled: bool,
}

/// The format with the strongest evidence, and of equals the first in the list. So what is not recognised is
/// read as a script, whose errors then list the known formats.
pub(crate) fn detect(head: &Head<'_>, forced: Option<Format>) -> Detected {
    let open = |format: Format| (format, (format.descriptor().open)(head));
    let (mut format, (mut evidence, mut parser)) = open(forced.unwrap_or(Format::ALL[0]));
    for &rival in Format::ALL[1..].iter().filter(|_| forced.is_none()) {
        if evidence == Evidence::Certain {
            break;
        }
        let opened = open(rival);
        if opened.1.0 > evidence {
            (format, (evidence, parser)) = opened;
        }
    }
    let is_settled = match evidence {
        Evidence::None => false,
        Evidence::Header { has_game, .. } => has_game || forced.is_some(),
        Evidence::Certain => true,
    };
    Detected { format, parser, is_settled }
}
