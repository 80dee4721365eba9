//! Mutation tests of the cases: a plain engine is given each bug, also in only one direction, line or cell.

use std::collections::HashSet;

use tilt2048_engine::{Direction, Game, Rules};
use tilt2048_review::grading::{GradedRule, GradingCase};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Bug {
    None,
    // Of a line.
    Backward,
    Stuck,
    MovesOneCell,
    LosesLastTile,
    NeverMerges,
    NoMergeOverGap,
    OneMerge,
    MergesOverTile,
    NoMergeAt(usize),
    LeavesGap,
    MergesOnward,
    MergesBack,
    FarEndFirst,
    NoMergeOf(u64),
    Narrow(u32),
    // Of a spawn.
    Always(u64),
    NoSpawn,
    Transposed,
    SpawnsFirst,
    FullBeforeSlide,
    NoSpawnWhenIdle,
    Overwrites,
    DropsWhenTaken,
    ProbesFromOne,
    ProbesBack,
    ProbesOnly(usize),
    ProbesInRow,
    ProbesTwos,
    NoWrap,
    WrapsToTwo,
    OverwritesWhenFull,
}

/// Where a bug is. `None` is everywhere.
#[derive(Clone, Copy, Debug, Default)]
struct Scope {
    direction: Option<Direction>,
    line: Option<usize>,
    cell: Option<usize>,
}

fn slide(mut line: Vec<u64>, bug: Bug) -> Vec<u64> {
    match bug {
        Bug::Stuck => return line,
        Bug::Backward => {
            return slide(line.into_iter().rev().collect(), Bug::None).into_iter().rev().collect();
        }
        Bug::MovesOneCell if line[..2] == [0, 0] => return [&line[1..], &[0]].concat(),
        Bug::LosesLastTile => line[3] = 0,
        _ => {}
    }
    line.retain(|&tile| tile > 0 || bug == Bug::NoMergeOverGap);
    if bug == Bug::MergesOverTile && line.len() > 2 && line[0] == line[2] {
        line.swap(1, 2);
    }
    let turn = |line: &mut Vec<u64>| (bug == Bug::FarEndFirst).then(|| line.reverse());
    turn(&mut line);
    let mut at = 0;
    let mut merges = 0;
    while at + 1 < line.len() {
        let is_barred = [Bug::NeverMerges, Bug::NoMergeAt(at), Bug::NoMergeOf(line[at])].contains(&bug)
            || (bug == Bug::OneMerge && merges > 0);
        if line[at] == 0 || line[at] != line[at + 1] || is_barred {
            at += 1;
            continue;
        }
        line[at] = 2 * line[at] % (1 << if let Bug::Narrow(bits) = bug { bits } else { 63 });
        line.remove(at + 1);
        merges += 1;
        match bug {
            Bug::MergesOnward => {}
            Bug::MergesBack => at = at.saturating_sub(1),
            Bug::LeavesGap => (_, at) = (line.insert(at + 1, 0), at + 2),
            _ => at += 1,
        }
    }
    turn(&mut line);
    line.retain(|&tile| tile > 0 || bug == Bug::LeavesGap);
    line.resize(4, 0);
    line
}

fn spawn(board: &mut [u64], before: &[u64], named: usize, value: u64, bug: Bug) {
    let order: Vec<usize> = match bug {
        Bug::NoSpawn => vec![],
        Bug::NoSpawnWhenIdle if board == before => vec![],
        Bug::FullBeforeSlide if !before.contains(&0) => vec![],
        Bug::Transposed => vec![named % 4 * 4 + named / 4],
        Bug::DropsWhenTaken => vec![named],
        Bug::ProbesFromOne => [named].into_iter().chain(0..16).collect(),
        Bug::ProbesBack => (0..16).map(|back| (named + 16 - back) % 16).collect(),
        Bug::ProbesOnly(cells) => (named..named + cells).map(|cell| cell % 16).collect(),
        Bug::ProbesInRow => (0..4).map(|step| named / 4 * 4 + (named + step) % 4).collect(),
        Bug::NoWrap => (named..16).collect(),
        Bug::WrapsToTwo => (named..16).chain(1..16).collect(),
        _ => (named..16).chain(0..16).collect(),
    };
    let free = order.into_iter().find(|&cell| board[cell] == 0 || bug == Bug::Overwrites);
    if let Some(cell) = free.or(Some(named).filter(|_| bug == Bug::OverwritesWhenFull)) {
        board[cell] = match bug {
            Bug::Always(value) => value,
            Bug::ProbesTwos if cell != named => 2,
            _ => value,
        };
    }
}

fn play(game: &Game, bug: Bug, scope: Scope) -> Vec<u64> {
    let mut board: Vec<u64> = game.start().values().collect();
    for step in game.steps() {
        let named = step.cell.index();
        let value = step.spawn.value();
        let before = board.clone();
        let is_here = scope.direction.is_none_or(|own| own == step.direction)
            && scope.cell.is_none_or(|own| own == named);
        let bug = if is_here { bug } else { Bug::None };
        if bug == Bug::SpawnsFirst {
            spawn(&mut board, &before, named, value, bug);
        }
        for line in 0..4 {
            // By direction: up, right, down and left.
            let cells = [0, 1, 2, 3].map(|at| {
                [4 * at + line, 4 * line + 3 - at, 12 - 4 * at + line, 4 * line + at][step.direction as usize]
            });
            let bug = if scope.line.is_none_or(|own| own == line) { bug } else { Bug::None };
            let slid = slide(cells.map(|cell| board[cell]).into(), bug);
            cells.into_iter().zip(slid).for_each(|(cell, tile)| board[cell] = tile);
        }
        if bug != Bug::SpawnsFirst {
            spawn(&mut board, &before, named, value, bug);
        }
    }
    board
}

fn failed(cases: &[GradingCase], bug: Bug, scope: Scope) -> HashSet<GradedRule> {
    let fails = |case: &&GradingCase| {
        !case.game.replay(Rules::Lenient).unwrap().board.values().eq(play(&case.game, bug, scope))
    };
    cases.iter().filter(fails).map(|case| case.rule).collect()
}

#[test]
fn a_right_engine_passes_and_only_the_lenient_rules_are_not_strict() {
    let [all, strict] = [Rules::Lenient, Rules::Strict].map(GradingCase::all);
    assert!(all.len() <= 300 && failed(&all, Bug::None, Scope::default()).is_empty());
    for case in all.iter().filter(|case| case.rule != GradedRule::Games) {
        let is_lenient = ["idle-slide", "probe", "probe-wrap", "full-board"].contains(&case.rule.name());
        assert!(case.game.steps().len() == 1 && strict.contains(case) != is_lenient, "{case:?}");
    }
}

#[test]
fn each_bug_fails_its_own_rule_wherever_it_is() {
    use {Bug::*, GradedRule::*};
    let mut cases = GradingCase::all(Rules::Lenient);
    cases.retain(|case| case.game.steps().len() < 500);
    let whole = vec![Scope::default()];
    let directions: Vec<Scope> =
        Direction::ALL.map(|direction| Scope { direction: Some(direction), ..whole[0] }).into();
    let lines: Vec<Scope> =
        (0..16).map(|index| Scope { line: Some(index % 4), ..directions[index / 4] }).collect();
    let cells: Vec<Scope> = (0..16).map(|cell| Scope { cell: Some(cell), ..whole[0] }).collect();
    let mutants = [
        (Slide, &lines[..], vec![Backward, Stuck, MovesOneCell, LosesLastTile, MergesOverTile]),
        (
            Merge,
            &lines,
            vec![NeverMerges, NoMergeOverGap, OneMerge, LeavesGap, NoMergeAt(0), NoMergeAt(1), NoMergeAt(2)],
        ),
        (Merge, &lines, (1..7).map(|exponent| NoMergeOf(1 << exponent)).collect()),
        (MergeOnce, &lines, vec![MergesOnward, MergesBack]),
        (MergeOrder, &lines, vec![FarEndFirst]),
        (LargeTiles, &lines, vec![Narrow(8), Narrow(15), Narrow(16)]),
        (LargeTiles, &directions, (7..17).map(|exponent| NoMergeOf(1 << exponent)).collect()),
        (Spawn, &cells, vec![Always(2), Always(4), NoSpawn, SpawnsFirst]),
        (Spawn, &directions, vec![Always(2), Always(4), NoSpawn, Transposed, SpawnsFirst, FullBeforeSlide]),
        (IdleSlide, &directions, vec![NoSpawnWhenIdle]),
        (Probe, &cells[..15], vec![Overwrites, DropsWhenTaken]),
        (Probe, &directions, vec![Overwrites, DropsWhenTaken, ProbesFromOne, ProbesBack]),
        (Probe, &whole, vec![ProbesInRow, ProbesOnly(2), ProbesOnly(4), ProbesOnly(15)]),
        (ProbeWrap, &directions, vec![NoWrap]),
        (ProbeWrap, &whole, vec![WrapsToTwo]),
        (FullBoard, &directions, vec![OverwritesWhenFull]),
        (Games, &whole, vec![ProbesTwos]),
    ];
    let mut missed = Vec::new();
    for (rule, scopes, bugs) in mutants {
        let mutants = bugs.into_iter().flat_map(|bug| scopes.iter().map(move |&scope| (bug, scope)));
        missed.extend(mutants.filter(|&(bug, scope)| !failed(&cases, bug, scope).contains(&rule)));
    }
    assert!(missed.is_empty(), "{missed:?}");
    for bug in
        [MergesOnward, MergesBack, FarEndFirst, Narrow(16), NoSpawnWhenIdle, NoWrap, OverwritesWhenFull]
    {
        let rules = failed(&cases, bug, whole[0]);
        assert_eq!(rules.iter().filter(|&&rule| rule != Games).count(), 1, "{bug:?}: {rules:?}");
    }
}
