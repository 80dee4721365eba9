//! Looks for signs that legal games were not honestly played.

mod copies;
mod evidence;
mod finding;
mod luck;
mod pace;
mod pool;
mod spawns;
mod tally;

use std::{collections::BTreeMap, sync::Arc};

use tilt2048_engine::{Error, Outcome, Replayer, Rules, Shape, Spawn};

use self::{
    copies::{Copies, Overlap},
    evidence::{Lists, Observation, PartialGame, WholeGame},
    pool::Pool,
    tally::{Tally, surprise},
};
pub use self::{
    evidence::Evidence,
    finding::{Finding, FindingKind, Original, SharedStart},
};

/// Fair games almost never share this many first steps.
const PREFIX_STEPS: usize = 20;

/// Says in words that a game's share of 4s is too far from one in ten, or returns `None` if it is not.
///
/// It is the test behind [`FindingKind::Fours`] at the level of a warning: it doubts at most one fair game in 100,000,
/// whenever the player chooses to stop.
pub fn suspect_fours(outcome: &Outcome) -> Option<String> {
    odd_fours(outcome.fours, outcome.spawns(), Spawn::Four.chance(), 1e5)
}

/// Returns a message if so many 4s do not fit their chance. At most one fair game in `alarm` gets one.
#[inline(always)]
fn odd_fours(fours: u64, spawns: u64, chance: f64, alarm: f64) -> Option<String> {
    let tally = Tally::with_chance(spawns, fours, chance);
    surprise(&[tally], alarm.ln())?;
    let share = 100.0 * fours as f64 / spawns as f64;
    let expected = tally.expected();
    Some(format!(
        "{fours} of {spawns} spawns are 4s ({share:.1}%); a chance of {chance} would give about {expected:.0}"
    ))
}

/// Weighs the [`Evidence`] of a replay, and reports each [`Finding`]. Bad games are left out.
///
/// It serves one replay, of any number of inputs, and keeps every game that is no duplicate at two bytes a step.
///
/// ```
/// use tilt2048_engine::{Input, Replayer};
/// use tilt2048_review::audit::{Auditor, Evidence, FindingKind};
///
/// let twice = ["../engine/examples/logs/bob.vrs"; 2].map(Input::path);
/// let mut evidence = Evidence::default();
/// Auditor::prepare(Replayer::new()).reports(twice).unwrap().for_each(|report| evidence.add(&report));
///
/// let mut auditor = Auditor::new();
/// let mut findings = auditor.weigh(evidence);
/// findings.extend(auditor.finish());
/// assert_eq!((findings[0].kind, findings[0].game), (FindingKind::Duplicate, Some(1)));
/// ```
///
/// With [`Replayer::run_in_batches`], gather an [`Evidence`] from each batch and weigh them in order.
#[derive(Debug)]
pub struct Auditor {
    four_chance: f64,
    /// The names of the files so far, with the present one last.
    files: Vec<Arc<str>>,
    document: Option<u64>,
    /// All games so far, each labelled with an index in `files` and its number in that file.
    copies: Copies<(usize, u64)>,
    /// For each shape of board in the present file, how many games are pooled, and their spawns.
    pools: Vec<Pool>,
    /// For each earlier file, the games that begin alike in it and in the present one.
    shared_starts: BTreeMap<usize, Vec<SharedStart>>,
    open: Option<Box<PartialGame>>,
}

impl Default for Auditor {
    fn default() -> Self {
        Self {
            four_chance: Spawn::Four.chance(),
            files: Vec::new(),
            document: None,
            copies: Copies::new(),
            pools: Vec::new(),
            shared_starts: BTreeMap::new(),
            open: None,
        }
    }
}

impl Auditor {
    /// Expects one spawn in ten to be a 4.
    pub fn new() -> Self {
        Self::default()
    }

    /// Expects 4s with another chance.
    ///
    /// # Errors
    ///
    /// If the chance is not from 0 to 1.
    pub fn four_chance(self, chance: f64) -> Result<Self, Error> {
        if !(0.0..=1.0).contains(&chance) {
            return Err(Error::unsupported(format!(
                "found {chance}, expected a chance from 0 to 1, such as 0.1"
            )));
        }
        Ok(Self { four_chance: chance, ..self })
    }

    /// Sets what [`Evidence`] needs: passages, and strict rules.
    pub fn prepare(replayer: Replayer) -> Replayer {
        replayer.passages(true).rules(Rules::Strict)
    }

    /// Takes the next evidence. Returns the findings about the games and the files that end in it, in order.
    #[must_use]
    pub fn weigh(&mut self, evidence: Evidence) -> Vec<Finding> {
        let mut findings = Vec::new();
        for entry in evidence.entries {
            match entry {
                Observation::File(_, document) if self.document == Some(document) => {}
                Observation::File(name, document) => {
                    self.end_file(&mut findings);
                    self.files.push(name);
                    self.document = Some(document);
                }
                Observation::Whole(game, whole) => self.examine(game, whole, &evidence.lists, &mut findings),
                Observation::End(game, rest) => {
                    let mut lists = Lists::default();
                    if let Some(whole) =
                        PartialGame::join(self.open.take(), rest).and_then(|game| game.whole(&mut lists))
                    {
                        self.examine(game, whole, &lists, &mut findings);
                    }
                }
                Observation::Failed => self.open = None,
            }
        }
        self.open = PartialGame::join(self.open.take(), evidence.open);
        findings
    }

    /// The findings about the last file as a whole.
    #[must_use]
    pub fn finish(mut self) -> Vec<Finding> {
        let mut findings = Vec::new();
        self.end_file(&mut findings);
        findings
    }

    fn examine(&mut self, game: u64, whole: WholeGame, lists: &Lists, findings: &mut Vec<Finding>) {
        let file = self.files.len() - 1;
        let steps = whole.transcript.steps(whole.start.shape(), &lists.symbols);
        let length = steps.len();
        let overlap = self.copies.add(&whole.transcript, &lists.symbols, (file, game));
        let facts = whole.tiles.facts(self.four_chance, whole.odd_cells);
        for (kind, fact) in facts.into_iter().chain([(FindingKind::Pace, whole.odd_pace)]) {
            findings.extend(fact.map(|message| self.finding(kind, Some(game), message)));
        }
        // A spawn is a new trial if no earlier game got to it the same way. That must not depend on what spawns,
        // so the step at which two games part is left out with those that they share.
        let old_steps = overlap.as_ref().map_or(0, |overlap| overlap.steps + 1);
        if old_steps < length {
            let pool = self.pool(whole.start.shape());
            pool.add(&whole.tiles, &lists.targets[whole.targets], whole.start, steps.take(old_steps));
        }
        findings.extend(overlap.and_then(|overlap| self.copy(game, length, overlap)));
    }

    fn pool(&mut self, shape: Shape) -> &mut Pool {
        match self.pools.iter().position(|pool| pool.shape() == shape) {
            Some(index) => &mut self.pools[index],
            None => self.pools.push_mut(Pool::new(shape)),
        }
    }

    /// The finding about a game that begins like an earlier one, unless it has to wait for the end of the file.
    fn copy(&mut self, game: u64, length: usize, overlap: Overlap<(usize, u64)>) -> Option<Finding> {
        let Overlap { with: (file, other), steps, steps_in_all } = overlap;
        let (kind, ending) = match (length == steps, steps_in_all == steps) {
            (true, true) => (FindingKind::Duplicate, ""),
            _ if steps < PREFIX_STEPS => return None,
            _ if file + 1 < self.files.len() => {
                let pair = SharedStart { game, other_game: other, moves: steps as u64 };
                self.shared_starts.entry(file).or_default().push(pair);
                return None;
            }
            (true, false) => (FindingKind::Prefix, ", which goes on where this one ends"),
            (false, true) => (FindingKind::Prefix, ", which ends where this one goes on"),
            (false, false) => (FindingKind::Prefix, ", and then the two part"),
        };
        let message = match kind {
            FindingKind::Duplicate => {
                format!("the start and all steps ({steps}) are those of an earlier game")
            }
            _ => format!("the start and the first {steps} steps are those of an earlier game{ending}"),
        };
        let other = Original { file: self.files[file].to_string(), game: Some(other) };
        Some(Finding {
            other: Some(other),
            moves: Some(steps as u64),
            ..self.finding(kind, Some(game), message)
        })
    }

    /// The one finding about all games that begin alike in the present file and an earlier one. The order of two
    /// files says nothing of which was played first, so it blames neither.
    fn shared_start(&self, file: usize, pairs: Vec<SharedStart>) -> Option<Finding> {
        let shortest = pairs.iter().map(|pair| pair.moves).min()?;
        let longest = *pairs.iter().max_by_key(|pair| pair.moves)?;
        let steps = match longest.moves {
            most if most > shortest => format!("{shortest} to {most}"),
            most => most.to_string(),
        };
        let (game, subject) = match pairs.len() {
            1 => (Some(longest.game), "the two games".into()),
            count => (None, format!("{count} pairs of games, one from each file,")),
        };
        let message = format!(
            "{subject} have the same start and the same first {steps} steps; \
            a shared seed is the innocent cause, and nothing shows which came first"
        );
        let other = Original { file: self.files[file].to_string(), game: game.and(Some(longest.other_game)) };
        let moves = Some(longest.moves);
        Some(Finding { other: Some(other), moves, pairs, ..self.finding(FindingKind::Prefix, game, message) })
    }

    fn end_file(&mut self, findings: &mut Vec<Finding>) {
        for (file, pairs) in std::mem::take(&mut self.shared_starts) {
            findings.extend(self.shared_start(file, pairs));
        }
        // One game alone has had its test.
        for (games, pool) in
            std::mem::take(&mut self.pools).into_iter().map(Pool::finish).filter(|(games, _)| *games > 1)
        {
            for (kind, fact) in pool.tiles.facts(self.four_chance, pool.odd_cells()) {
                let message = fact.map(|fact| format!("over {games} games on {}, {fact}", pool.shape));
                findings.extend(message.map(|message| self.finding(kind, None, message)));
            }
        }
    }

    fn finding(&self, kind: FindingKind, game: Option<u64>, message: String) -> Finding {
        let file = self.files.last().map(|name| name.to_string()).unwrap_or_default();
        Finding { kind, file, game, message, other: None, moves: None, pairs: Vec::new() }
    }
}
