//! Defines a task, which is the work that one thread is given at a time, and opens the documents in it.

use std::{collections::VecDeque, sync::Arc};

use super::{fault::DocumentFault, options::Plan};
use crate::{
    format::{Detected, Format, HEAD_BYTES, LONG_HEAD_BYTES, LOOKAHEAD, Parser, array_parser, detect},
    input::{Chunk, Content, InputFile, NextChunk, Text},
    rules::Error,
};

/// One file or stream.
pub(super) struct Document {
    pub(super) name: String,
    /// The index of the input that this document is, or is a file of.
    pub(super) input: usize,
    pub(super) format: Format,
    /// A parser in the state for the start of the document.
    pub(super) parser: Box<dyn Parser>,
}

/// One chunk of a large document, or several small documents.
pub(super) type Task<'a> = VecDeque<Part<'a>>;

pub(super) enum Part<'a> {
    Unopened(InputFile<'a>),
    /// The rest of a document.
    Source(Box<Source<'a>>),
    /// A chunk of text. It is shared because the join may have to parse it again.
    Chunk(Arc<Chunk>, Start),
    /// The document stops here.
    Fault(DocumentFault, Start),
}

/// What is known of the parser at the start of a part.
pub(super) enum Start {
    Top(Arc<Document>),
    Guess(Arc<Document>, Box<dyn Parser>),
    /// Nothing is known, so the part must wait for the state that the previous part ends in.
    Unknown,
}

/// An open document.
pub(super) struct Source<'a> {
    pub(super) document: Arc<Document>,
    text: Text<'a>,
    /// An error to report instead of reading the text, as for a file in a foreign format.
    refusal: Option<Error>,
    /// What is known of the parser at the start of the next part.
    start: Start,
}

/// What a source gives next.
pub(super) enum NextPart<'a> {
    Part(Part<'a>),
    Pause,
    End,
}

impl<'a> Source<'a> {
    pub(super) fn open(entry: InputFile<'a>, plan: &Plan) -> Self {
        let array = match &entry.content {
            Content::Array { shape, numbers } => {
                Some(array_parser(*shape, Arc::clone(numbers), &plan.options.head(&[], true)))
            }
            _ => None,
        };
        let mut text = Text::open(entry.content, HEAD_BYTES, &plan.progress);
        let detected = array.map_or_else(
            || detect_format(&mut text, plan),
            |parser| Detected::certain(Format::Boards, parser),
        );
        let Detected { format, parser, refusal, .. } = detected;
        let refusal = refusal.filter(|_| text.abandon());
        let document = Arc::new(Document { name: entry.name, input: entry.input, format, parser });
        Self { start: Start::Top(Arc::clone(&document)), document, text, refusal }
    }

    pub(super) fn next(&mut self, plan: &Plan) -> NextPart<'a> {
        if let Some(error) = self.refusal.take() {
            return self.stop(DocumentFault::Damaged(error));
        }
        let document = &self.document;
        match self.text.read(plan.chunk_bytes(document.format), LOOKAHEAD, |text| document.parser.cut(text)) {
            NextChunk::Chunk(chunk, guess) => {
                let next = guess.map_or(Start::Unknown, |guess| Start::Guess(Arc::clone(document), guess));
                NextPart::Part(Part::Chunk(Arc::new(chunk), std::mem::replace(&mut self.start, next)))
            }
            NextChunk::Fault(fault) => self.stop(fault.into()),
            NextChunk::Pause => NextPart::Pause,
            NextChunk::End => NextPart::End,
        }
    }

    fn stop(&mut self, fault: DocumentFault) -> NextPart<'a> {
        NextPart::Part(Part::Fault(fault, std::mem::replace(&mut self.start, Start::Unknown)))
    }
}

fn detect_format(text: &mut Text<'_>, plan: &Plan) -> Detected {
    let detect = |text: &[u8], is_whole| detect(&plan.options.head(text, is_whole), plan.options.format);
    let (head, is_whole) = text.head(HEAD_BYTES, |head| detect(head, false).is_settled);
    let detected = detect(head, is_whole);
    if head.len() < HEAD_BYTES {
        return detected;
    }
    // This first estimate of a game's length is corrected as the workers parse games.
    plan.note_games(memchr::memchr_iter(b'\n', head).count() / 2, head.len());
    if !detected.is_preamble {
        return detected;
    }
    let (head, is_whole) = text.head(LONG_HEAD_BYTES, |head| detect(head, false).is_settled);
    detect(head, is_whole)
}
