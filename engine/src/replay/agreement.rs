//! Checks that a text gives the same results on every back end, wherever it is cut. The tests and the fuzzers use it.

use std::{
    convert::{Infallible, identity},
    num::NonZeroUsize,
};

use super::{event::Event, options::Options, replayer::Replayer};
use crate::{input::Input, play::Backend};

impl Replayer {
    /// Cuts texts into smaller chunks, so that a short one meets every kind of cut.
    pub(super) fn chunk_bytes(self, bytes: usize) -> Self {
        Self(Options { max_chunk_bytes: bytes, ..self.0 })
    }

    /// Returns a line for each report but progress, without the index of its input.
    pub(super) fn transcript<'a>(&self, inputs: impl IntoIterator<Item = Input<'a>>) -> Vec<String> {
        let mut lines = Vec::new();
        let Ok(()) = self.run_in_batches(inputs, identity, |batch| {
            batch.lend(|report| match &report.event {
                Event::Progress(_) => {}
                // A game is divided into passages wherever its text is cut, so only their moves can be compared.
                Event::Passage(passage) => {
                    lines.extend(passage.moves().map(|played| format!("game {}: {played:?}", report.game)));
                }
                _ => {
                    report.input = 0;
                    lines.push(format!("{report:?}"));
                }
            });
            Ok::<(), Infallible>(())
        });
        lines
    }

    /// Panics unless each back end, on chunks of each size, reports what the plain parser and the plain
    /// board do when they take the text whole.
    pub fn assert_agreement(&self, text: &[u8], chunk_sizes: &[usize], threads: NonZeroUsize) {
        self.assert_agreement_of(&Backend::available(), text, chunk_sizes, threads);
    }

    /// Like [`assert_agreement`](Self::assert_agreement), for the given back ends only.
    pub fn assert_agreement_of(
        &self,
        backends: &[Backend],
        text: &[u8],
        chunk_sizes: &[usize],
        threads: NonZeroUsize,
    ) {
        let transcript = |replayer: Self| replayer.threads(threads).transcript([Input::reader("", text)]);
        let expected = transcript(self.clone().backend(Backend::PLAIN).chunk_bytes(text.len() + 1));
        assert!(!expected.is_empty(), "a text has a game or an error");
        for &backend in backends {
            for &bytes in chunk_sizes {
                let found = transcript(self.clone().backend(backend).chunk_bytes(bytes));
                assert_eq!(found, expected, "{backend} on chunks of {bytes}:\n{}", text.escape_ascii());
            }
        }
    }
}
