//! The check that the tests and the fuzzers share: however a text is read, the results are the same.

use std::{convert::Infallible, num::NonZeroUsize};

use super::{Event, Input, Replayer};
use crate::Backend;

impl Replayer {
    /// Cuts texts into smaller shares, so that a short one meets every kind of cut.
    pub(super) fn share_bytes(self, bytes: usize) -> Self {
        Self { max_share_bytes: bytes, ..self }
    }

    /// Every report but progress, in full.
    pub(super) fn transcript<'a>(&self, inputs: impl IntoIterator<Item = Input<'a>>) -> Vec<String> {
        let mut lines = Vec::new();
        let Ok(()) = self.run(inputs, |report| {
            if matches!(
                report.event,
                Event::Finished(_) | Event::Failed(_) | Event::Warning { .. } | Event::Unreadable(_)
            ) {
                lines.push(format!("{report:?}"));
            }
            Ok::<(), Infallible>(())
        });
        lines
    }

    /// Panics unless each back end, on shares of each size, reports what the plain parser and the plain
    /// board do when they take the text whole and a step at a time.
    pub fn assert_agreement(&self, text: &[u8], share_sizes: &[usize], threads: NonZeroUsize) {
        let transcript = |replayer: Self| replayer.threads(threads).transcript([Input::reader("", text)]);
        let expected =
            transcript(self.clone().backend(Backend::PLAIN).traced(true).share_bytes(text.len() + 1));
        assert!(!expected.is_empty(), "a text has a game or an error");
        for backend in Backend::available() {
            for &bytes in share_sizes {
                let found = transcript(self.clone().backend(backend).share_bytes(bytes));
                assert_eq!(found, expected, "{backend} on shares of {bytes}:\n{}", text.escape_ascii());
            }
        }
    }
}
