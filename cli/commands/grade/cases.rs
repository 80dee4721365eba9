//! The games that a program is tested on: the built-in ones, or the user's own.

use std::num::NonZeroUsize;

use tilt2048_engine::{Format, Game, Grid, Rules};
use tilt2048_review::grading::{GradedRule, GradingCase};

use crate::{
    commands::{
        inputs::Inputs,
        whole_games::{self, Origin, WholeGame},
    },
    output::{console::Console, page::Status},
};

#[derive(Clone)]
pub(super) struct Case {
    pub(super) rule: GradedRule,
    pub(super) game: Game,
    /// `None` for a built-in case.
    pub(super) origin: Option<Origin>,
}

pub(super) fn built_in(rules: Rules) -> Vec<Case> {
    let case = |GradingCase { rule, game, .. }| Case { rule, game, origin: None };
    GradingCase::all(rules).into_iter().map(case).collect()
}

/// The user's games. One that is bad, or that no script can hold, is reported and left out.
pub(super) fn read(
    inputs: &Inputs,
    rules: Rules,
    threads: Option<NonZeroUsize>,
    console: &mut Console,
) -> Vec<Case> {
    let mut cases = Vec::new();
    let replayer = inputs.replayer(threads).rules(rules);
    whole_games::read(inputs, replayer, console, |games, console| {
        for WholeGame { origin, game, error } in games {
            // A script cannot end on a slide with no spawn, and a prefix leaves that out.
            let game = game.map(|(game, _)| game.prefix(usize::MAX));
            match error.or_else(|| game.as_ref()?.prefix(0).to_text(Format::Script).err()) {
                Some(error) => origin.reject(&error, "", console),
                None => cases.extend(game.map(|game| Case {
                    rule: GradedRule::Games,
                    game,
                    origin: Some(origin),
                })),
            }
        }
    });
    if cases.is_empty() && console.status != Status::Failure {
        console.fail("--games", "there is no good 4x4 game to test with");
    }
    console.flush();
    cases
}

pub(super) fn by_rule(cases: &[Case]) -> impl Iterator<Item = &[Case]> {
    cases.chunk_by(|a, b| a.rule == b.rule)
}

pub(super) fn expected(game: &Game) -> Grid {
    game.replay(Rules::Lenient).expect("lenient rules allow any step").board
}
