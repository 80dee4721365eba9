//! Format detection: rates how much the start of a text looks like a script.

use super::{NO_MOVE, cut, grammar::Script, line};
use crate::{
    format::{cursor::Cursor, descriptor::Head, likeness::Likeness, parser::Parser},
    rules::{Grid, Place, link::Link},
    tape::{End, Entry, Run, Tape},
};

/// A board within this many bytes of the start outranks a recording's header, which may be only a script's title.
const TOP_BYTES: usize = 4 << 10;

pub(super) fn open(head: &Head<'_>) -> (Likeness, Box<dyn Parser>) {
    let script = Script::new(head.backend.vectors());
    let mut sample = Sample::of(&script, head, TOP_BYTES);
    if !sample.has_step {
        sample = Sample::of(&script, head, usize::MAX);
    }
    let Sample { good_games, errors, has_step, has_headings, starts } = sample;
    let has_good_game = good_games > 0;
    let has_error = errors > 0;
    let top = &head.text[..head.text.len().min(TOP_BYTES)];
    let likeness = match (has_good_game && !has_error, has_step) {
        // Tolerate some errors. Otherwise a script whose start boards follow one another by chance would pass as a log.
        (_, true) if has_good_game && good_games >= errors => Likeness::Certain,
        (true, false) if memchr::memmem::find_iter(head.text, NO_MOVE).count() >= good_games => {
            Likeness::Certain
        }
        (true, false) if has_headings || line::has_dash(head.text) => Likeness::LooseStepless,
        (true, false) if are_separate_openings(&starts) => Likeness::Openings,
        (true, false) => Likeness::Stepless,
        _ if line::has_steps(head.text) => Likeness::Steps,
        _ if has_good_game => Likeness::LooseStepless,
        _ if cut::has_board(top) => Likeness::Board,
        _ if line::has_bad_board(top) => Likeness::BadBoard,
        _ if line::is_all_comments(head.text) => Likeness::Comments,
        _ => Likeness::None,
    };
    (likeness, Box::new(script))
}

/// Whether the boards are all openings, and fewer than half of them are one step from the board before.
///
/// Two unrelated openings are one step apart about once in a hundred, when the two 2s merge and a tile spawns.
/// In a real log of such one-move games, every second board would be.
fn are_separate_openings(boards: &[Grid]) -> bool {
    let links = || boards.array_windows().map(|[last, next]| Link::between(last, next));
    let steps = links().filter(|link| matches!(link, Link::Step(_))).count();
    let repeats = links().filter(|&link| link == Link::Same).count();
    boards.iter().all(Grid::is_opening) && 2 * steps < boards.len() - repeats
}

/// The result of a trial parse of the first bytes of a text.
#[derive(Default)]
struct Sample {
    good_games: usize,
    errors: usize,
    has_step: bool,
    has_headings: bool,
    /// The first board of each game, if no game has a step.
    starts: Vec<Grid>,
}

impl Sample {
    fn of(script: &Script, head: &Head<'_>, bytes: usize) -> Self {
        let mut tape = Tape::default();
        let text = &head.text[..bytes.min(head.text.len())];
        let is_all = head.is_whole && text.len() == head.text.len();
        // Unless this is the whole input, drop the last token, which may be truncated.
        let length =
            if is_all { text.len() } else { text.iter().rposition(u8::is_ascii_whitespace).unwrap_or(0) };
        script.clone().read(&mut Cursor::new(head.text, 0..length, Place::START), is_all, &mut tape);
        let mut sample = Self { has_step: !tape.columns.packed.is_empty(), ..Self::default() };
        for (index, entry) in tape.entries.iter().enumerate() {
            if let Entry::Run(Run { start: Some((board, _)), .. }) = entry
                && !sample.has_step
            {
                sample.starts.push(*board);
            }
            match entry {
                Entry::Run(Run { end: End::Whole, .. }) => sample.good_games += 1,
                Entry::Run(Run { end: End::Open, .. }) => sample.good_games += usize::from(sample.has_step),
                Entry::Remark(..) => sample.has_headings |= index > 0,
                _ => sample.errors += 1,
            }
        }
        sample
    }
}
