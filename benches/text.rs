//! Each parser alone, and text to results.

use std::num::NonZeroUsize;

use criterion::{Criterion, Throughput};
use tilt2048_engine::{Backend, Format, Game, Input, Replayer};

use crate::{
    recordings,
    workload::{GAMES, Group},
};

/// Enough text for threads to share.
const REPEATS: u64 = 10;

pub(crate) fn run(criterion: &mut Criterion) {
    let script = GAMES.text(Format::Script);
    let recordings = [
        (Format::Verse, GAMES.text(Format::Verse)),
        (Format::VerseOld, GAMES.games.iter().map(recordings::verse_old).collect()),
        (Format::Tcg, GAMES.games.iter().map(recordings::tcg).collect()),
    ];

    let mut group = Group::new(criterion, "parse", Throughput::Elements(GAMES.moves()));
    // `tables` has the plain parser too.
    for backend in Backend::available().into_iter().filter(|&backend| backend != Backend::TABLES) {
        group.check(&format!("script, {backend}"), GAMES.games.clone(), || parse(&script, backend));
    }
    for (format, text) in &recordings {
        group.check(format.name(), GAMES.games.clone(), || parse(text, Backend::default()));
    }
    drop(group);

    let mut group = Group::new(criterion, "text to results", Throughput::Elements(REPEATS * GAMES.moves()));
    for (format, text) in [(Format::Script, script)].into_iter().chain(recordings) {
        let text = text.repeat(REPEATS as usize);
        for threads in [1, 2].into_iter().filter_map(NonZeroUsize::new) {
            group.check(&format!("{format}, threads {threads}"), REPEATS * GAMES.score(), || {
                let games =
                    Replayer::new().threads(threads).replay(Input::reader("", text.as_bytes())).unwrap();
                games.into_iter().map(|outcome| outcome.unwrap().score).sum()
            });
        }
    }
}

fn parse(text: &str, backend: Backend) -> Vec<Game> {
    let games = Replayer::new().backend(backend).parse(Input::reader("", text.as_bytes())).unwrap();
    games.into_iter().map(Result::unwrap).collect()
}
