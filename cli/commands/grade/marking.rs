//! Runs a program on every case, and blames each wrong answer on the right rule.

use std::fmt;

use tilt2048_engine::{Game, Grid, Rules};
use tilt2048_review::grading::{GradedRule, GradingCase};

use super::{
    printed::Tiles,
    program::{Answer, Cause, NoBoard, Program},
};
use crate::commands::generate::script;

/// After this many timeouts, the other cases of a rule are not run, and count as failed.
const MAX_TIMEOUTS: u32 = 3;

/// Every prefix of a failed game is tried, up to this many steps.
const TRIED_IN_TURN: usize = 64;

/// How a program did on one rule.
pub(super) struct Mark {
    pub(super) rule: GradedRule,
    pub(super) cases: usize,
    pub(super) failed: usize,
    /// The simplest case that it failed.
    pub(super) example: Option<Failure>,
}

/// A game that the program gets wrong.
pub(super) struct Failure {
    pub(super) game: Game,
    pub(super) got: Answer,
}

/// How a program did on all the rules.
pub(super) struct Marks {
    pub(super) rules: Vec<Mark>,
    /// Why there was no board, if no case got one and all for one cause.
    pub(super) common_fault: Option<NoBoard>,
}

pub(super) fn by_rule(cases: &[GradingCase]) -> impl Iterator<Item = &[GradingCase]> {
    cases.chunk_by(|a, b| a.rule == b.rule)
}

pub(super) fn expected(game: &Game) -> Grid {
    game.replay(Rules::Lenient).expect("lenient rules allow any step").board
}

/// `progress` is called before each case, with words for it.
pub(super) fn mark(
    program: &Program,
    all: &[GradingCase],
    mut progress: impl FnMut(fmt::Arguments<'_>),
) -> Marks {
    let mut examiner = Examiner { program, timeouts: 0, has_answered: false, faults: Vec::new() };
    let mut rules = Vec::new();
    let mut misplaced_spawns = Vec::new();
    let mut done = 0;
    for cases in by_rule(all) {
        let rule = cases[0].rule;
        // A program that has only ever hung gets no fresh start.
        if examiner.has_answered {
            examiner.timeouts = 0;
        }
        let mut failures = Vec::new();
        for case in cases {
            done += 1;
            progress(format_args!("case {done} of {}", all.len()));
            match examiner.check(case.game.clone()) {
                Some(failure) if failure.is_only_the_spawn(rule) => misplaced_spawns.push(failure),
                failure => failures.extend(failure),
            }
        }
        let failed = failures.len();
        let example = failures.into_iter().next().map(|failure| examiner.shorten(failure));
        rules.push(Mark { rule, cases: cases.len(), failed, example });
    }
    // A spawn that went wrong only in the cases of other rules still fails its own.
    if let Some(spawn) = rules.iter_mut().find(|mark| mark.rule == GradedRule::Spawn && mark.failed == 0) {
        spawn.failed = misplaced_spawns.len().min(spawn.cases);
        spawn.example = misplaced_spawns.into_iter().next();
    }
    let is_common = !examiner.has_answered && examiner.faults.len() == 1;
    Marks { rules, common_fault: examiner.faults.pop().filter(|_| is_common) }
}

struct Examiner<'a> {
    program: &'a Program,
    /// The timeouts that count toward giving up.
    timeouts: u32,
    /// Whether any case has got a board.
    has_answered: bool,
    /// The first run without a board for each cause.
    faults: Vec<NoBoard>,
}

impl Examiner<'_> {
    fn check(&mut self, game: Game) -> Option<Failure> {
        let got = self.answer(&game);
        (!got.as_ref().is_ok_and(|&board| expected(&game).values().eq(board)))
            .then_some(Failure { game, got })
    }

    fn answer(&mut self, game: &Game) -> Answer {
        if self.timeouts == MAX_TIMEOUTS {
            return Err(Cause::NotRun(MAX_TIMEOUTS).into());
        }
        let answer = self.program.answer(&script(game));
        self.has_answered |= answer.is_ok();
        if let Err(fault) = &answer {
            self.timeouts += u32::from(matches!(fault.cause, Cause::Timeout(_)));
            if self.faults.iter().all(|earlier| earlier.cause != fault.cause) {
                self.faults.push(fault.clone());
            }
        }
        answer
    }

    /// Shortens a failed game to a prefix that fails, but passes without its last step.
    fn shorten(&mut self, mut failure: Failure) -> Failure {
        let mut passed = 0;
        while passed + 1 < failure.game.steps().len() && self.timeouts < MAX_TIMEOUTS {
            // A later slide can hide a fault, so halving may pass over the first.
            let length =
                if passed < TRIED_IN_TURN { passed + 1 } else { passed.midpoint(failure.game.steps().len()) };
            let start = Game::new(*failure.game.start(), failure.game.steps().take(length))
                .expect("the cells are the game's");
            match self.check(start) {
                Some(earlier) => failure = earlier,
                None => passed = length,
            }
        }
        failure
    }
}

impl Failure {
    /// Whether the program kept this rule, and went wrong only in where the new tile is or what it is.
    fn is_only_the_spawn(&self, rule: GradedRule) -> bool {
        use GradedRule::{IdleSlide, LargeTiles, Merge, MergeOnce, MergeOrder, Slide};
        let (Ok(got), Some(step)) = (&self.got, self.game.steps().next()) else { return false };
        let mut slid = *self.game.start();
        slid.slide(step.direction);
        match (rule, &differences(&slid, got)[..]) {
            // A missing tile does break the rule of an idle slide.
            (Slide | Merge | MergeOnce | MergeOrder | LargeTiles, []) => true,
            (Slide | Merge | MergeOnce | MergeOrder | LargeTiles | IdleSlide, &[(tile, found)]) => {
                tile == 0 || found == step.spawn.value()
            }
            _ => false,
        }
    }
}

/// The board's tile and the other number, on each cell where they differ.
fn differences(board: &Grid, other: &Tiles) -> Vec<(u64, u64)> {
    board.values().zip(*other).filter(|(tile, found)| tile != found).collect()
}
