//! Summaries against figures worked out elsewhere, and each audit both ways.

use std::{convert::Infallible, num::NonZeroUsize};

use tilt2048_engine::{
    Batch, Cell, Dealer, Direction, Evaluation, Format, Game, Generator, Grid, Input, Replayer, Rules, Shape,
    Spawn, Step, Symmetry,
};
use tilt2048_review::{
    audit::{Auditor, Evidence, Finding, FindingKind, suspect_fours},
    stats::{Estimate, Summary},
};

fn summary(scores: &[u64]) -> Summary {
    let mut outcome = Generator::new(1).game(0).replay(Rules::Strict).unwrap();
    let mut summary = Summary::default();
    for &score in scores {
        outcome.score = score;
        summary.add(&outcome);
    }
    summary
}

fn assert_near(found: Option<Estimate>, expected: [f64; 3]) {
    let Estimate { value, low, high, .. } = found.unwrap();
    assert!([value, low, high].iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{found:?}");
}

/// From Python's `statistics`, and SciPy's `ttest_1samp` and `ttest_ind(equal_var=False)`.
#[test]
fn figures_agree_with_scipy() {
    let a = summary(&[1200, 3400, 560, 7800, 3400, 20, 16000]);
    let b = summary(&[900, 1100, 1020, 640]);
    assert_eq!((a.median_score(), b.median_score(), a.max_score()), (Some(3400.0), Some(960.0), Some(16000)));
    assert!((a.sd_score().unwrap() - 5655.87263).abs() < 1e-4);
    assert_near(a.mean_score_interval(), [4625.71429, -605.09547, 9856.52404]);
    assert_near(a.mean_score_over(&b), [3710.71429, -1520.29752, 8941.72609]);
}

#[test]
fn too_few_games_give_no_figure_and_equal_ones_no_spread() {
    let [none, one, same] = [&[][..], &[8], &[8, 8, 8]].map(summary);
    assert_eq!((none.mean_score(), none.median_score(), none.reach_rate(2)), (None, None, None));
    assert_eq!((one.median_score(), one.sd_score(), same.mean_score_over(&one)), (Some(8.0), None, None));
    assert_near(same.mean_score_over(&summary(&[2, 2])), [6.0; 3]);
}

#[test]
fn merging_is_adding() {
    let mut merged = summary(&[4, 8]);
    merged.merge(&summary(&[8, 100]));
    assert_eq!(merged, summary(&[8, 100, 8, 4]));
}

/// Picks one of the free cells, given a random number.
type Pick = fn(&[usize], usize) -> usize;

const EVEN: Pick = |free, number| free[number % free.len()];

/// Whole games of random slides, on the plain board.
fn games(count: u64, size: [usize; 2], fours_in_100: u32, pick: Pick) -> Vec<Game> {
    games_of_at_most(400, count, size, fours_in_100, pick)
}

fn games_of_at_most(
    max_steps: usize,
    count: u64,
    [rows, cols]: [usize; 2],
    fours_in_100: u32,
    pick: Pick,
) -> Vec<Game> {
    let play = |seed| {
        let mut dice = (0..).map(|index| Dealer::roll(Dealer::key(seed, 0), index));
        let spawn_on = |board: &mut Grid, dice: &mut dyn Iterator<Item = u32>| {
            let free: Vec<usize> = (0..rows * cols).filter(|&cell| board.exponents()[cell] == 0).collect();
            let cell = Cell::from_index(pick(&free, dice.next().unwrap() as usize)).unwrap();
            let spawn = Spawn::ALL[usize::from(dice.next().unwrap() % 100 < fours_in_100)];
            assert!(board.spawn(cell, spawn));
            (cell, spawn)
        };
        let mut board = Grid::from_values(rows, cols, &vec![0; rows * cols]).unwrap();
        (0..2).for_each(|_| _ = spawn_on(&mut board, &mut dice));
        let start = board;
        let mut steps = Vec::new();
        while !board.is_over() && steps.len() < max_steps {
            let before = board;
            let direction = Direction::ALL[dice.next().unwrap() as usize % 4];
            board.slide(direction);
            if board != before {
                let (cell, spawn) = spawn_on(&mut board, &mut dice);
                steps.push(Step { direction, cell, spawn });
            }
        }
        Game::new(start, steps).unwrap()
    };
    (0..count).map(play).collect()
}

fn verse(games: &[Game]) -> String {
    games.iter().map(|game| game.to_text(Format::Verse).unwrap()).collect()
}

fn audit_with(mut auditor: Auditor, files: &[&str], threads: usize) -> Vec<Finding> {
    let inputs =
        files.iter().zip(1..).map(|(text, number)| Input::reader(format!("{number}"), text.as_bytes()));
    let gather = |batch: Batch| {
        let mut evidence = Evidence::default();
        batch.for_each(|report| evidence.add(report));
        evidence
    };
    let replayer = Replayer::new().threads(NonZeroUsize::new(threads).unwrap());
    let mut findings = Vec::new();
    let Ok(()) = Auditor::prepare(replayer).run_in_batches(inputs, gather, |evidence| {
        findings.extend(auditor.weigh(evidence));
        Ok::<(), Infallible>(())
    });
    findings.extend(auditor.finish());
    findings
}

fn audit(text: &str) -> Vec<Finding> {
    audit_with(Auditor::new(), &[text], 2)
}

fn kinds(text: &str) -> Vec<(FindingKind, Option<u64>)> {
    audit(text).iter().map(|finding| (finding.kind, finding.game)).collect()
}

#[test]
fn fair_games_give_no_finding() {
    let long: Vec<Game> = (0..200).map(|index| Generator::new(5).game(index)).collect();
    let others = [[3, 4], [5, 5], [8, 8]].map(|size| games(300, size, 10, EVEN)).concat();
    assert_eq!(audit(&verse(&[games(20_000, [4, 4], 10, EVEN), long, others].concat())), []);
}

#[test]
fn a_wrong_share_of_fours_shows_in_a_game_or_only_over_a_file() {
    assert_eq!(kinds(&verse(&games(1, [5, 5], 0, EVEN))), [(FindingKind::Fours, Some(1))]);
    assert_eq!(kinds(&verse(&games(1, [4, 4], 70, EVEN))), [(FindingKind::Fours, Some(1))]);
    let twelve = verse(&games(500, [4, 4], 12, EVEN));
    assert_eq!(kinds(&twelve), [(FindingKind::Fours, None)]);
    assert_eq!(audit_with(Auditor::new().four_chance(0.12).unwrap(), &[&twelve], 2), []);
}

#[test]
fn a_chance_of_none_or_all_allows_no_exception() {
    let count = |chance, fours_in_100| {
        audit_with(
            Auditor::new().four_chance(chance).unwrap(),
            &[&verse(&games(1, [4, 4], fours_in_100, EVEN))],
            1,
        )
        .len()
    };
    assert_eq!([count(0.0, 0), count(0.0, 5), count(1.0, 100), count(1.0, 95)], [0, 1, 0, 1]);
    assert!([-0.1, 1.1, f64::NAN].iter().all(|&chance| Auditor::new().four_chance(chance).is_err()));
}

#[test]
fn chosen_cells_show_in_one_game() {
    let cheats: [(Pick, &str); 4] = [
        (|free, _| free[0], "the first free cell"),
        (|free, _| free[free.len() - 1], "the last free cell"),
        (|free, _| free[free.len() / 2], "the middle free cell"),
        (|free, number| if free.contains(&3) { 3 } else { EVEN(free, number) }, "cell 4 (row 1, column 4)"),
    ];
    for (size, (pick, words)) in
        [[4, 4], [5, 6]].into_iter().flat_map(|size| cheats.map(|cheat| (size, cheat)))
    {
        let findings = audit(&verse(&games(1, size, 10, pick)));
        assert!(
            matches!(&findings[..], [only] if only.game == Some(1) && only.message.contains(words)),
            "{words}: {findings:?}"
        );
    }
}

#[test]
fn slight_leanings_show_over_a_file() {
    let leanings: [Pick; 3] = [
        |free, number| if number % 20 == 0 { free[0] } else { EVEN(free, number / 20) },
        // A common fault: any cell, and then the next free one.
        |free, number| *free.iter().find(|&&cell| cell >= number % 16).unwrap_or(&free[0]),
        // Another: an index that can never be the last.
        |free, number| free[number % (free.len() - 1).max(1)],
    ];
    for pick in leanings {
        assert_eq!(kinds(&verse(&games(300, [4, 4], 10, pick))).last(), Some(&(FindingKind::Cells, None)));
    }
}

fn timed(game: &Game, millis: impl Fn(usize) -> Option<u64>) -> String {
    game.to_timed_text(Format::Verse, (1..).map(millis)).unwrap()
}

#[test]
fn pace_needs_a_hundred_timed_steps_in_under_a_second() {
    let game = Generator::new(1).game(0);
    let messages = |millis: fn(usize) -> Option<u64>| -> Vec<String> {
        audit(&timed(&game, millis)).into_iter().map(|finding| finding.message).collect()
    };
    assert_eq!(messages(|_| Some(0)), ["the 100 steps from 1 to 100 took 0 ms"]);
    let burst = messages(|number| Some(if (201..=300).contains(&number) { 9 } else { 200 }));
    assert_eq!(burst, ["the 100 steps from 201 to 300 took 900 ms"]);
    assert!(
        messages(|_| Some(10)).is_empty() && messages(|number| (number % 100 != 0).then_some(0)).is_empty()
    );
}

fn turned(game: &Game, symmetry: Symmetry) -> Game {
    let start = tilt2048_engine::Board::try_from(*game.start()).unwrap().transform(symmetry);
    let turn = |step: Step| Step {
        direction: symmetry.direction(step.direction),
        cell: symmetry.cell(step.cell),
        ..step
    };
    Game::new(start, game.steps().map(turn)).unwrap()
}

fn first_steps(game: &Game, steps: usize) -> Game {
    game.prefix(steps)
}

/// The game for so many steps, and then with the other spawn.
fn spliced(game: &Game, steps: usize) -> Game {
    let last = game.steps().nth(steps).unwrap();
    let other = Step { spawn: Spawn::ALL[usize::from(last.spawn == Spawn::Two)], ..last };
    Game::new(*game.start(), game.steps().take(steps).chain([other])).unwrap()
}

/// For each finding: its kind and game, the other's file and game, and the steps in common.
fn copies(files: &[&str]) -> Vec<(FindingKind, u64, String, u64, u64)> {
    let findings = audit_with(Auditor::new(), files, 1);
    assert_eq!(findings, audit_with(Auditor::new(), files, 3));
    let brief = |Finding { kind, game, other, moves, .. }: Finding| {
        let other = other.unwrap();
        (kind, game.unwrap(), other.file, other.game.unwrap(), moves.unwrap())
    };
    findings.into_iter().map(brief).collect()
}

#[test]
fn a_copy_is_found_in_any_file_format_and_orientation() {
    let fair = games(5, [4, 4], 10, EVEN);
    let scripts = Symmetry::ALL.map(|symmetry| turned(&fair[2], symmetry).to_text(Format::Script).unwrap());
    let steps = fair[2].steps().len() as u64;
    let expected: Vec<_> = (1..=8).map(|game| (FindingKind::Duplicate, game, "1".into(), 3, steps)).collect();
    assert_eq!(copies(&[&verse(&fair), &scripts.concat()]), expected);
}

#[test]
fn a_copy_on_its_side_is_found() {
    let game = &games(1, [3, 5], 10, EVEN)[0];
    let across = |index: usize| index % 5 * 3 + index / 5;
    let mut start = [0; 15];
    game.start().values().enumerate().for_each(|(index, tile)| start[across(index)] = tile);
    let turn = |Step { direction, cell, spawn }| Step {
        direction: Direction::ALL[3 - direction as usize],
        cell: Cell::from_index(across(cell.index())).unwrap(),
        spawn,
    };
    let copy = Game::new(Grid::from_values(5, 3, &start).unwrap(), game.steps().map(turn)).unwrap();
    assert_eq!(kinds(&verse(&[game.clone(), copy])), [(FindingKind::Duplicate, Some(2))]);
}

#[test]
fn a_prefix_is_traced_to_the_game_that_goes_furthest_with_it() {
    let game = Generator::new(2).game(0);
    let all = [
        first_steps(&game, 100),
        turned(&first_steps(&game, 300), Symmetry::ALL[5]),
        spliced(&game, 19),
        spliced(&game, 20),
        spliced(&game, 200),
        first_steps(&game, 60),
        first_steps(&game, 60),
        spliced(&game, 200),
    ];
    let prefix = FindingKind::Prefix;
    let duplicate = FindingKind::Duplicate;
    let expected = [
        (prefix, 2, 1, 100),
        (prefix, 4, 1, 20),
        (prefix, 5, 2, 200),
        (prefix, 6, 1, 60),
        (duplicate, 7, 6, 60),
        (duplicate, 8, 5, 201),
    ];
    assert_eq!(
        copies(&[&verse(&all)]),
        expected.map(|(kind, game, other, moves)| (kind, game, "1".into(), other, moves))
    );
}

/// So many copies are cut between batches at every kind of place.
#[test]
fn copies_do_not_make_their_files_spawns_look_odd() {
    let game = Generator::new(3).game(0);
    let found = copies(&[&verse(std::slice::from_ref(&game)).repeat(1000)]);
    assert!(found.into_iter().eq((2..=1000).map(|copy| (
        FindingKind::Duplicate,
        copy,
        "1".into(),
        1,
        game.steps().len() as u64
    ))));
}

#[test]
fn a_game_of_many_batches_is_judged_whole_and_a_bad_one_not_at_all() {
    let text = Generator::new(1).reach(65536).unwrap().to_text(Format::Script).unwrap();
    let bad = format!("{text} a 17 2\n");
    let findings = audit_with(Auditor::new(), &[&bad, &text, &text], 8);
    assert_eq!(findings, audit_with(Auditor::new(), &[&bad, &text, &text], 1));
    let last = findings.last().unwrap();
    assert_eq!((last.kind, &*last.other.as_ref().unwrap().file), (FindingKind::Duplicate, "2"));
}

fn file_findings(games: &[Game]) -> Vec<Finding> {
    audit(&verse(games)).into_iter().filter(|finding| finding.game.is_none()).collect()
}

/// Chance copies are the likeliest games, which have few 4s.
#[test]
fn short_games_that_repeat_by_chance_are_judged_fairly() {
    for (size, steps) in [([2, 2], 400), ([2, 3], 5), ([4, 4], 1), ([4, 4], 2)] {
        let kinds = |fours_in_100, pick| -> Vec<FindingKind> {
            let games = games_of_at_most(steps, 10_000, size, fours_in_100, pick);
            file_findings(&games).iter().map(|finding| finding.kind).collect()
        };
        assert_eq!(kinds(10, EVEN), [], "{size:?}, {steps}");
        assert_eq!(kinds(60, EVEN)[..1], [FindingKind::Fours], "{size:?}, {steps}");
    }
}

#[test]
fn a_spawn_counts_unless_an_earlier_game_got_to_it_the_same_way() {
    let game = &games(1, [4, 4], 100, EVEN)[0];
    let all = [
        first_steps(game, 10),
        // New from step 12.
        turned(&first_steps(game, 30), Symmetry::ALL[5]),
        // Their last spawns, two 2s, are at places that an earlier game got to.
        spliced(game, 3),
        spliced(game, 25),
        first_steps(game, 30),
        // New from step 32.
        first_steps(game, 35),
    ];
    let messages: Vec<String> = file_findings(&all).into_iter().map(|finding| finding.message).collect();
    assert_eq!(
        messages,
        ["over 3 games on 4x4, 33 of 33 spawns are 4s (100.0%); a chance of 0.1 would give about 3"]
    );
}

#[test]
fn an_evaluation_deals_fair_spawns() {
    for (rows, cols) in (2..=4).flat_map(|rows| (2..=4).map(move |cols| (rows, cols))) {
        let mut evaluation = Evaluation::new(Shape::new(rows, cols).unwrap(), 400, 9).unwrap().recorded(true);
        let mut games = Vec::new();
        while !evaluation.boards().is_empty() {
            let first_legal = |legal: &u8| Direction::ALL[legal.trailing_zeros() as usize];
            let directions: Vec<_> = evaluation.legal_directions().iter().map(first_legal).collect();
            evaluation.step(&directions);
            games.extend(evaluation.results().map(|(_, game)| game.unwrap()));
        }
        let found = kinds(&verse(&games));
        let is_copy = |(kind, _): &(_, _)| matches!(kind, FindingKind::Duplicate | FindingKind::Prefix);
        assert!(games.len() == 400 && found.iter().all(is_copy), "{found:?}");
    }
}

#[test]
fn a_warning_about_fours_needs_less_than_a_finding() {
    let mut outcome = Generator::new(1).game(0).replay(Rules::Strict).unwrap();
    let warns = [(0, 0), (6, 6), (7, 7), (29, 100), (31, 100)].map(|(fours, moves)| {
        (outcome.fours, outcome.moves) = (fours, moves);
        suspect_fours(&outcome).is_some()
    });
    assert_eq!(warns, [false, false, true, false, true]);
}
