//! Runs a program on every case, and blames each wrong answer on the right rule.

use std::{fmt, time::Duration};

use indicatif::HumanCount;
use tilt2048_engine::{Game, Grid};
use tilt2048_review::grading::GradedRule;

use super::{
    cases::{Case, by_rule, expected},
    printed::Tiles,
    program::{Answer, Cause, NoBoard, Program},
    shorten::{WrongStep, first_wrong_step},
};

/// After this many timeouts, the other cases of a rule are not run, and count as failed.
const MAX_TIMEOUTS: u32 = 3;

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
    pub(super) case: Case,
    pub(super) got: Answer,
    /// How many of the steps before its last are not known to be right.
    pub(super) untried: usize,
}

/// How a program did on all the rules.
pub(super) struct Marks {
    pub(super) rules: Vec<Mark>,
    /// Why there was no board, if no case got one and all for one cause.
    pub(super) common_fault: Option<NoBoard>,
}

impl Marks {
    /// Why the program could never be started, if so.
    pub(super) fn start_fault(&self) -> Option<&NoBoard> {
        self.common_fault.as_ref().filter(|fault| matches!(fault.cause, Cause::Unstartable(_)))
    }
}

/// Takes words for the run that comes next.
type Progress<'a> = &'a mut dyn FnMut(fmt::Arguments<'_>);

/// `patience` is the time to be spent on making sure of a failed game's first wrong step.
pub(super) fn mark(program: &Program, all: &[Case], patience: Duration, progress: Progress<'_>) -> Marks {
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
            match examiner.check(case) {
                Some(failure) if failure.is_only_the_spawn() => misplaced_spawns.push(failure),
                failure => failures.extend(failure),
            }
        }
        let failed = failures.len();
        let example =
            failures.into_iter().next().map(|failure| examiner.shorten(failure, patience, progress));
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
    fn check(&mut self, case: &Case) -> Option<Failure> {
        let has_given_up = self.timeouts >= MAX_TIMEOUTS;
        let got =
            if has_given_up { Err(Cause::NotRun(MAX_TIMEOUTS).into()) } else { self.answer(&case.game) };
        (!is_right(&got, &case.game)).then(|| Failure { case: case.clone(), got, untried: 0 })
    }

    fn answer(&mut self, game: &Game) -> Answer {
        let answer = self.program.answer(game);
        self.has_answered |= answer.is_ok();
        if let Err(fault) = &answer {
            self.timeouts += u32::from(matches!(fault.cause, Cause::Timeout(_)));
            if self.faults.iter().all(|earlier| !earlier.cause.is_like(&fault.cause)) {
                self.faults.push(fault.clone());
            }
        }
        answer
    }

    /// Cuts a failed game after its first wrong step.
    fn shorten(&mut self, failure: Failure, patience: Duration, progress: Progress<'_>) -> Failure {
        let Failure { case, mut got, .. } = failure;
        let WrongStep { number, untried } = first_wrong_step(&case.game, patience, |length, found| {
            let [number, untried] = [found.number, found.untried].map(|count| HumanCount(count as u64));
            progress(format_args!("wrong by step {number}, with {untried} earlier ones to try"));
            let prefix = case.game.prefix(length);
            let answer = self.answer(&prefix);
            let is_wrong = !is_right(&answer, &prefix);
            if is_wrong {
                got = answer;
            }
            is_wrong
        });
        Failure { case: Case { game: case.game.prefix(number), ..case }, got, untried }
    }
}

fn is_right(answer: &Answer, game: &Game) -> bool {
    answer.as_ref().is_ok_and(|&board| expected(game).values().eq(board))
}

impl Failure {
    /// Whether the program kept this rule, and went wrong only in where the new tile is or what it is.
    fn is_only_the_spawn(&self) -> bool {
        use GradedRule::{IdleSlide, LargeTiles, Merge, MergeOnce, MergeOrder, Slide};
        let (Ok(got), Some(step)) = (&self.got, self.case.game.steps().next()) else { return false };
        let mut slid = *self.case.game.start();
        slid.slide(step.direction);
        match (self.case.rule, &differences(&slid, got)[..]) {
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
