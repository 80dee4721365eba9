//! Finds the field that holds the directions, and what its symbols mean.
//!
//! Each field beside the boards is tried under every convention, such as each order of the numbers 0 to 3. The one
//! that agrees with the most steps is the direction, if it agrees with nine in ten.

use std::cmp::Reverse;

use super::*;

const SYMBOLS: usize = Symbol::SPELLINGS.len();

/// Fewer steps than this against a word are mistakes, and no other meaning of it.
const MIN_EXCHANGES: usize = 3;

/// What each symbol means under one convention.
type Convention = [Option<Direction>; SYMBOLS];

/// Puts the directions in the layout, if the sample has any. Returns false if more steps might show others.
pub(super) fn learn(fields: &[Beside<'_>], layout: &mut Layout, notes: &mut Notes) -> bool {
    let counts_up = |rises: Vec<_>| !rises.is_empty() && rises.iter().all(|&rise| rise == Some(1));
    let common = fields.iter().filter(|field| field.is_common() && !counts_up(field.rises()));
    let each = common.flat_map(|one| [Timing::Before, Timing::After].map(|at| (Vote::take(one, at), one)));
    let mut votes: Vec<_> = each.filter(|(vote, _)| vote.is_telling).collect();
    // Words come before numbers, which can agree by chance.
    votes.sort_by_key(|(vote, ..)| Reverse((vote.agreed, vote.has_words)));
    let Some((vote, field)) = votes.iter().find(|(vote, _)| 10 * vote.agreed >= 9 * vote.steps) else {
        return votes.iter().all(|(vote, ..)| 3 * vote.agreed <= 2 * vote.steps);
    };
    let (&&Beside { slot, row, index, is_trailing, .. }, &Vote { meanings, timing, .. }) = (field, vote);
    layout.direction = Some(DirectionField { slot, meanings, timing, is_trailing });
    notes.layout.direction_field = Some(layout.describe(row, index..index + 1));
    let meaning = |&symbol: &usize| Some((Symbol::SPELLINGS[symbol], vote.meanings[symbol].only()?));
    notes.layout.directions = vote.symbols.iter().filter_map(meaning).collect();
    let exchanged = notes.layout.directions.iter().filter(|(word, to)| word.len() > 1 && *word != to.name());
    let exchanged: Vec<String> = exchanged.map(|(word, way)| format!("`{word}` as {way}")).collect();
    if !exchanged.is_empty() {
        notes.add(Note::Exchanged(exchanged.join(", ")), row.place);
    }
    vote.meanings.iter().all(|&ways| ways == Directions::ANY || ways.count() == 1)
}

/// How to compare a field with the steps, if it has direction words, or numbers under a name for a direction. An unnamed
/// word that never changes is prose.
pub(super) fn words(field: &Beside<'_>, name: Name) -> Option<DirectionField> {
    let timings = field.is_common().then_some([Timing::Late, Timing::Before, Timing::After])?;
    let votes = timings.into_iter().map(|timing| Vote::take(field, timing));
    let vote @ Vote { timing, has_words, .. } = votes.max_by_key(|vote| vote.agreed)?;
    let is_named = vote.is_telling && ["action", "direction", "dir", "move"].iter().any(|word| name.is(word));
    let is_wanted = if has_words { name != Name::NONE || vote.symbols.len() > 1 } else { is_named };
    let meanings = if vote.is_exchanged { meanings(&spelled_conventions()) } else { vote.meanings };
    is_wanted.then_some(DirectionField { slot: field.slot, meanings, timing, is_trailing: field.is_trailing })
}

/// What a field's symbols must mean, if it is the direction.
struct Vote {
    steps: usize,
    agreed: usize,
    timing: Timing,
    /// The symbols that stand beside some step.
    symbols: Vec<usize>,
    has_words: bool,
    is_telling: bool,
    is_exchanged: bool,
    meanings: [Directions; SYMBOLS],
}

impl Vote {
    fn take(field: &Beside<'_>, timing: Timing) -> Self {
        let history = field.history(Value::symbol);
        // For each symbol, the moves with it that each direction explains.
        let mut explained = [[0; 4]; SYMBOLS];
        let (mut moves, mut steps, mut before) = (0, 0, None);
        for (index, (one, _)) in history.iter().enumerate() {
            let symbol = history.get(index + usize::from(timing == Timing::Late)).and_then(|one| one.1);
            moves += usize::from(one.ways().is_some());
            let said = if timing == Timing::Before { before } else { symbol };
            if let Some((ways, symbol)) = one.ways().zip(said) {
                steps += 1;
                ways.iter().for_each(|way| explained[symbol.index()][way as usize] += 1);
            }
            before = symbol.or(before.filter(|_| one.verdict == Some(Verdict::Repeat)));
        }
        let symbols: Vec<usize> = (0..SYMBOLS).filter(|&symbol| explained[symbol] != [0; 4]).collect();
        let has_words = symbols.last() >= Some(&Symbol::FIRST_WORD);
        // A column of one number says nothing, and would agree with any log that slid one way.
        let is_telling = 2 * steps > moves && (has_words || symbols.len() > 1);
        let agreed = |convention: &Convention| -> usize {
            convention.iter().zip(&explained).filter_map(|(way, counts)| Some(counts[(*way)? as usize])).sum()
        };
        let most = |conventions: &[Convention]| conventions.iter().map(agreed).max().unwrap_or(0);
        let own = if has_words || !is_telling { spelled_conventions() } else { orders(0) };
        let is_exchanged = has_words && most(&orders(Symbol::FIRST_WORD)) >= most(&own) + MIN_EXCHANGES;
        let mut conventions = if is_exchanged { orders(Symbol::FIRST_WORD) } else { own };
        let most = most(&conventions);
        conventions.retain(|convention| agreed(convention) == most);
        let meanings = meanings(&conventions);
        Self { steps, agreed: most, timing, symbols, has_words, is_telling, is_exchanged, meanings }
    }
}

/// What each symbol means under any of these conventions. One that none of them has may mean anything.
pub(super) fn meanings(conventions: &[Convention]) -> [Directions; SYMBOLS] {
    std::array::from_fn(|symbol| {
        let ways = Directions::matching(|way| conventions.iter().any(|one| one[symbol] == Some(way)));
        if ways == Directions::NONE { Directions::ANY } else { ways }
    })
}

/// The words with `wasd`, and the words with `udlr`.
pub(super) fn spelled_conventions() -> Vec<Convention> {
    let convention = |letter: fn(Direction) -> char| {
        let spells = |text: &str, way: Direction| text == way.name() || text.chars().eq([letter(way)]);
        Symbol::SPELLINGS.map(|text| Direction::ALL.into_iter().find(|&way| spells(text, way)))
    };
    vec![convention(Direction::letter), convention(|way| char::from(way.name().as_bytes()[0]))]
}

/// Every way to give the four directions to the four symbols from this one on.
fn orders(first: usize) -> Vec<Convention> {
    let ways = (0..256).map(|code| [0, 2, 4, 6].map(|shift| Direction::ALL[code >> shift & 3]));
    let orders = ways.filter(|ways| Direction::ALL.iter().all(|way| ways.contains(way)));
    orders.map(|ways| std::array::from_fn(|symbol| ways.get(symbol.wrapping_sub(first)).copied())).collect()
}
