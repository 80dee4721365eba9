//! Plays a full tape, and turns the results into items.
//!
//! A tape may hold games from many documents. They must be played together to keep the vector lanes full, and yet be
//! reported in order under their own documents. Playback therefore makes three passes:
//!
//! 1. It makes a job for each *run*, which is a game or as much of it as lies in one chunk.
//! 2. The kernels play all the jobs together.
//! 3. It goes through the tape again, a document's section at a time, finishes each job and reports its result.
//!
//! A tape does not keep the line and column of every step, since few steps ever need them. If a step proves illegal and
//! its place is not known, the section's text is parsed once more to find it.
//!
//! For example, if `a.txt` has two games and `b.txt` has one that is illegal, the three jobs are played at once. The
//! items are `Document`, `Finished`, `Finished`, `End`, `Document`, `Failed`, `End`, and only `b.txt` may be parsed again.

use std::{mem, slice::IterMut, sync::Arc};

use super::{
    item::Item,
    options::Plan,
    passage::Passages,
    pieces,
    run::{OpenGame, PendingRun, Setting, Unplaced},
    task::Document,
};
use crate::{
    format::{ChunkParser, Format},
    input::{Buffer, Chunk},
    play::{Job, play_in_lanes},
    tape::{Entry, Tape},
};

/// The entries of a tape that come from one part of a task.
pub(super) struct Section {
    pub(super) document: Arc<Document>,
    pub(super) is_top: bool,
    pub(super) entries: usize,
    /// Where to parse the section again, or `None` if the part was a fault.
    pub(super) bookmark: Option<Bookmark>,
    /// The items to report after the section's games.
    pub(super) ending: Vec<Item>,
}

/// Everything that is needed to parse a section again.
pub(super) struct Bookmark {
    pub(super) chunk: Arc<Chunk>,
    /// The parser as it was before the chunk.
    pub(super) reader: ChunkParser,
    /// Where the section's steps start in the packed column.
    pub(super) first_step: usize,
}

impl Section {
    pub(super) fn new(document: Arc<Document>, is_top: bool) -> Self {
        Self { document, is_top, entries: 0, bookmark: None, ending: Vec::new() }
    }
}

/// Plays and empties the tape. Its first run may go on with `game`. Returns the game that its last leaves open.
pub(super) fn play(
    plan: &Plan,
    sections: Vec<Section>,
    game: Option<OpenGame>,
    tape: &mut Tape,
    buffer: &mut Buffer,
    items: &mut Vec<Item>,
) -> Option<OpenGame> {
    let mut entries = std::mem::take(&mut tape.entries);
    let mut passages = plan.options.passages.then(|| Passages::of(&tape.columns, plan.options.backend));
    let (mut runs, mut jobs) = begin_runs(plan, &sections, game, &entries, tape);
    play_in_lanes(&mut jobs, plan.options.backend);
    // The join adds a few more.
    items.reserve(entries.len() * if passages.is_some() { 3 } else { 1 } + sections.len() + 8);
    let mut waiting = Waiting { entries: entries.iter_mut(), runs: runs.iter_mut(), jobs: jobs.iter_mut() };
    let mut game = None;
    for section in sections {
        let mut unplaced = Vec::new();
        let setting = Setting { plan, document: &section.document, tape };
        game = waiting.finish(setting, &section, passages.as_mut(), items, &mut unplaced);
        unplaced.retain(|error| !error.settle(tape.place_of(error.step), items));
        if let Some(bookmark) = section.bookmark.filter(|_| !unplaced.is_empty()) {
            bookmark.place_errors(&unplaced, plan.piece_bytes(section.document.format), buffer, items);
        }
        items.extend(section.ending);
    }
    passages.into_iter().for_each(Passages::finish);
    drop((runs, jobs));
    tape.entries = entries;
    tape.clear();
    game
}

fn begin_runs<'t>(
    plan: &Plan,
    sections: &[Section],
    mut game: Option<OpenGame>,
    entries: &[Entry],
    tape: &'t Tape,
) -> (Vec<PendingRun>, Vec<Job<'t>>) {
    let mut runs = Vec::with_capacity(entries.len());
    let mut jobs = Vec::with_capacity(entries.len());
    let mut entries = entries.iter();
    for section in sections {
        let setting = Setting { plan, document: &section.document, tape };
        for entry in entries.by_ref().take(section.entries) {
            if let Entry::Run(run) = entry {
                runs.push(setting.begin_run(run, tape.steps(run), &mut game, &mut jobs));
            }
        }
    }
    (runs, jobs)
}

/// The entries, runs and jobs of a tape that have not been reported yet.
struct Waiting<'a, 't> {
    entries: IterMut<'a, Entry>,
    runs: IterMut<'a, PendingRun>,
    jobs: IterMut<'a, Job<'t>>,
}

impl Waiting<'_, '_> {
    /// Reports the games of a section, and returns the one that it leaves open.
    fn finish(
        &mut self,
        setting: Setting<'_>,
        section: &Section,
        mut passages: Option<&mut Passages>,
        items: &mut Vec<Item>,
        unplaced: &mut Vec<Unplaced>,
    ) -> Option<OpenGame> {
        let mut game = None;
        if section.is_top {
            items.push(Item::Document(Arc::clone(&section.document)));
        }
        for entry in self.entries.by_ref().take(section.entries) {
            match entry {
                Entry::Run(run) => {
                    let pending = self.runs.next().expect("each run has been begun");
                    game = setting.finish_run(
                        run,
                        pending,
                        &mut self.jobs,
                        passages.as_deref_mut(),
                        items,
                        unplaced,
                    );
                }
                Entry::Malformed(error) => items.push(Item::Failed(error.clone())),
                Entry::Unrecognised(error) => items.push(Item::Fault(Format::list_after(error.clone()))),
                Entry::Remark(message, place) => items.push(Item::Remark(mem::take(message), *place)),
            }
        }
        game
    }
}

impl Bookmark {
    /// Gives illegal steps their places, by reading the chunk again.
    fn place_errors(
        mut self,
        unplaced: &[Unplaced],
        piece_bytes: usize,
        buffer: &mut Buffer,
        items: &mut [Item],
    ) {
        let mut tape = Tape::searching(unplaced.iter().map(|error| error.step - self.first_step).collect());
        // If the file cannot be read again, the errors that are left go without their places.
        _ = pieces::parse(&self.chunk, piece_bytes, &mut self.reader, buffer, &mut tape);
        for (unplaced, place) in unplaced.iter().zip(tape.into_found()) {
            unplaced.settle(Some(place), items);
        }
    }
}
