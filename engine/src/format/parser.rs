use super::{
    Dialect, Format, Sink,
    cursor::Cursor,
    lines::{self, Lines},
    script::{self, Script},
    tcg::Tcg,
    verse::Verse,
    verse_old::VerseOld,
};
use crate::{Backend, Place};

/// Reads a text in any format, a piece at a time.
pub(crate) struct Parser {
    place: Place,
    grammar: Grammar,
}

enum Grammar {
    Script(Box<Script>),
    Verse(Lines<Verse>),
    VerseOld(Lines<VerseOld>),
    Tcg(Lines<Tcg>),
}

/// A line at which a game starts, whatever came before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cut {
    /// Where that line starts.
    pub(crate) start: usize,
    /// A parser that has read up to here has said all it will say about the text before `start`.
    pub(crate) settled: usize,
    /// The line ends between the two.
    pub(crate) lines: u64,
}

impl Cut {
    /// The first cut in a piece from anywhere in a text.
    pub(crate) fn find(text: &[u8], format: Format) -> Option<Self> {
        match format {
            Format::Script => script::find_cut(text),
            Format::Verse => lines::find_cut::<Verse>(text),
            Format::VerseOld => lines::find_cut::<VerseOld>(text),
            Format::Tcg => lines::find_cut::<Tcg>(text),
        }
    }
}

impl Parser {
    /// A parser for the start of a text, or with `resume` for the start of a game at that place.
    pub(crate) fn new(dialect: Dialect, backend: Backend, resume: Option<Place>) -> Self {
        let (charset, at_top) = (dialect.charset, resume.is_none());
        let grammar = match dialect.format {
            Format::Script => Grammar::Script(Box::new(Script::new(backend.vectors(), at_top))),
            Format::Verse => Grammar::Verse(Lines::new(charset, at_top)),
            Format::VerseOld => Grammar::VerseOld(Lines::new(charset, at_top)),
            Format::Tcg => Grammar::Tcg(Lines::new(charset, at_top)),
        };
        Self { place: resume.unwrap_or(Place::START), grammar }
    }

    /// Where the next byte is.
    pub(crate) fn place(&self) -> Place {
        self.place
    }

    /// Reads from `text`, and returns how many bytes it used; the caller offers the rest again.
    ///
    /// It uses them all if `whole` says that nothing runs on past the end, unless the sink fills up.
    pub(crate) fn feed(&mut self, text: &[u8], whole: bool, sink: &mut impl Sink) -> usize {
        let cursor = &mut Cursor::new(text, self.place, whole);
        match &mut self.grammar {
            Grammar::Script(script) => script.feed(cursor, sink),
            Grammar::Verse(lines) => lines.feed(cursor, sink),
            Grammar::VerseOld(lines) => lines.feed(cursor, sink),
            Grammar::Tcg(lines) => lines.feed(cursor, sink),
        }
        self.place = cursor.place();
        cursor.mark().offset
    }

    /// The text ends here.
    pub(crate) fn finish(&mut self, sink: &mut impl Sink) {
        let cursor = &mut Cursor::new(&[], self.place, true);
        match &mut self.grammar {
            Grammar::Script(script) => script.finish(sink),
            Grammar::Verse(lines) => lines.finish(cursor, sink),
            Grammar::VerseOld(lines) => lines.finish(cursor, sink),
            Grammar::Tcg(lines) => lines.finish(cursor, sink),
        }
    }
}
