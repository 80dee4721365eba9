//! Works out which fields take part in the game, in what order, and in how many lanes.

use super::{
    Seen,
    fit::{Fit, period},
};
use crate::{
    format::boards::{find::Source, layout::Deal, link::Link},
    rules::{Direction, Grid},
};

/// The most boards of one step that are put in order: the state, the slid board, the next state and one more.
const MAX_GROUP: usize = 4;

/// Later doubtful fields get no trial, so their boards are errors unless they join a game.
const MAX_TRIED_FIELDS: usize = 16;

/// More boards of a field in a row are a game of their own, good or bad.
const MAX_SIDE_RUN: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Order {
    pub(super) deal: Deal,
    pub(super) early: Vec<Source>,
    pub(super) side: Vec<Source>,
    /// These are read as part of the game, and are errors there.
    pub(super) unjoined: Vec<Source>,
    fit: Fit,
}

/// `doubtful` fields are no game by themselves. A `known` deal is not put in doubt.
pub(super) fn settle(seen: &[Seen], doubtful: &[Source], known: Option<Deal>) -> Order {
    let without = |sources: &[Source]| -> Vec<&Seen> {
        seen.iter().filter(|one| one.source.is_none_or(|source| !sources.contains(&source))).collect()
    };
    let mut left_out: Vec<Source> = doubtful.iter().copied().take(MAX_TRIED_FIELDS).collect();
    let mut unjoined: Vec<Source> = doubtful.iter().copied().skip(MAX_TRIED_FIELDS).collect();
    if without(&left_out).iter().all(|one| one.source.is_none()) && !left_out.is_empty() {
        unjoined.push(left_out.remove(0));
    }
    let mut order = arrange(&without(&left_out), known);
    let one_lane = Some(order.deal).filter(|deal| deal.lanes == 1);
    for source in left_out.clone() {
        let others: Vec<Source> = left_out.iter().copied().filter(|&other| other != source).collect();
        let (with, count) = (
            arrange(&without(&others), known.or(one_lane)),
            seen.iter().filter(|one| one.source == Some(source)).count(),
        );
        let new_faults = with.fit.faults.saturating_sub(order.fit.faults);
        if with.deal.lanes == order.deal.lanes
            && 2 * with.fit.links().saturating_sub(order.fit.links()) >= count
            && new_faults <= (count / 5).max(count.min(2) - count.min(1))
        {
            (order, left_out) = (with, others);
        }
    }
    for source in left_out {
        if is_side_field(seen, source, order.deal) { order.side.push(source) } else { unjoined.push(source) }
    }
    Order { unjoined, ..order }
}

/// Whether a field that joins no game stands in a game's records, and is not a board of it that was changed.
fn is_side_field(seen: &[Seen], source: Source, deal: Deal) -> bool {
    let is_own = |one: &Seen| one.source == Some(source);
    let mut records = seen.chunk_by(|a, b| a.record == b.record);
    let shares_record = records.any(|record| record.iter().any(is_own) && !record.iter().all(is_own));
    let mut runs = seen.chunk_by(|a, b| is_own(a) == is_own(b)).filter(|run| is_own(&run[0]));
    let is_scattered = runs.all(|run| run.len() <= MAX_SIDE_RUN * deal.lanes || run[0].is_parallel);
    let is_near_miss = |[a, b]: &[Seen; 2]| {
        is_own(a) != is_own(b) && a.board.zip(b.board).is_some_and(|(a, b)| nearly_follows(&a, &b))
    };
    let is_rare = seen.iter().filter(|one| is_own(one)).count() < MAX_GROUP;
    shares_record && is_scattered && !(is_rare && seen.array_windows().any(is_near_miss))
}

/// But for a spawn and two more cells.
fn nearly_follows(last: &Grid, next: &Grid) -> bool {
    let is_near =
        |board: &Grid| board.exponents().iter().zip(next.exponents()).filter(|(a, b)| a != b).count() <= 3;
    let slid = Direction::ALL.map(|direction| last.slid(direction));
    last.shape() == next.shape() && (is_near(last) || slid.iter().any(is_near))
}

fn arrange(seen: &[&Seen], known: Option<Deal>) -> Order {
    let mut sources: Vec<Source> = Vec::new();
    for source in seen.iter().take(4 * MAX_GROUP).filter_map(|one| one.source) {
        let is_common =
            || 2 * MAX_GROUP * seen.iter().filter(|one| one.source == Some(source)).count() >= seen.len();
        if !sources.contains(&source) && is_common() {
            sources.push(source);
        }
    }
    let order = |early: &[Source], side: &[Source], deal: Deal| {
        let fit = Fit::of(in_order(seen, early, side), deal);
        Order { deal, early: early.into(), side: side.into(), unjoined: Vec::new(), fit }
    };
    sources.truncate(MAX_GROUP);
    let spans = (0..sources.len()).flat_map(|start| (start + 1..=sources.len()).map(move |end| start..end));
    let rotations = || {
        std::iter::once(0..0)
            .chain(spans.clone().filter(|span| span.len() < sources.len()))
            .map(|span| &sources[span])
    };
    let best = |orders: &mut dyn Iterator<Item = Order>| orders.min_by_key(|order| -order.fit.score());
    let deal = known.unwrap_or(Deal::ONE_LANE);
    let plain = best(&mut rotations().map(|early| order(early, &[], deal))).expect("there is a rotation");
    if plain.fit.is_good() || known.is_some() {
        return plain;
    }
    // A field such as the board before the last only repeats the others, and is no lane of its own.
    let copies = sources.iter().filter(|&&source| is_copy(seen, source));
    let mut trimmed = copies.flat_map(|copy| rotations().map(|early| order(early, &[*copy], deal)));
    if let Some(order) = best(&mut trimmed).filter(|order| order.fit.is_good()) {
        return order;
    }
    let Some(period) = period(&seen.iter().map(|one| one.board).collect::<Vec<_>>()) else { return plain };
    let groups = (1..=MAX_GROUP)
        .rev()
        .filter(|&group| period.is_multiple_of(group) && (2..=Deal::MAX_LANES).contains(&(period / group)));
    let mut dealt = groups.flat_map(|group| {
        rotations().map(move |early| order(early, &[], Deal { lanes: period / group, group }))
    });
    let mut fallback = plain;
    let good = dealt.find(|order| {
        if order.fit.score() > fallback.fit.score().max(0) && order.fit.steps > 2 * order.fit.faults {
            fallback = order.clone();
        }
        order.fit.is_good()
    });
    good.unwrap_or(fallback)
}

/// The boards as the finder would send them.
fn in_order<'a>(seen: &[&'a Seen], early: &[Source], side: &[Source]) -> Vec<&'a Option<Grid>> {
    let (mut boards, mut waiting) = (Vec::with_capacity(seen.len()), Vec::new());
    for (index, one) in seen.iter().enumerate() {
        if index > 0 && seen[index - 1].record != one.record {
            boards.append(&mut waiting);
        }
        let is_in = |sources: &[Source]| one.source.is_some_and(|source| sources.contains(&source));
        if is_in(side) {
            continue;
        }
        if is_in(early) {
            waiting.push(&one.board);
        } else {
            boards.push(&one.board);
            boards.append(&mut waiting);
        }
    }
    boards.append(&mut waiting);
    boards
}

/// Whether nearly all of a field's boards are also in another field nearby.
fn is_copy(seen: &[&Seen], source: Source) -> bool {
    let own = seen.iter().enumerate().take(256).filter(|(_, one)| one.source == Some(source));
    let copied = own.clone().filter(|&(index, one)| {
        let mut near = seen.iter().skip(index.saturating_sub(2 * MAX_GROUP)).take(4 * MAX_GROUP);
        near.any(|other| other.source != one.source && other.board == one.board)
    });
    4 * copied.count() >= 3 * own.count()
}

/// How often the log repeats each board as a matter of course: at least so often after nine steps in ten.
pub(super) fn echoes(seen: &[Seen], deal: Deal) -> u32 {
    let (mut lanes, mut runs) = (vec![(None, None); deal.lanes], Vec::new());
    for (turn, one) in seen.iter().enumerate() {
        let (last, repeats) = &mut lanes[deal.lane(turn)];
        match std::mem::replace(last, one.board)
            .zip(one.board)
            .map(|(last, next)| Link::between(&last, &next))
        {
            Some(Link::Same) => *repeats = repeats.map(|count: u32| count + 1),
            Some(Link::Step(_) | Link::Slide(_)) => runs.extend(repeats.replace(0)),
            Some(Link::Spawn) => *repeats = Some(0),
            _ => *repeats = None,
        }
    }
    runs.sort_unstable();
    let mut fields: Vec<_> = seen.iter().take(MAX_GROUP).filter_map(|one| one.source).collect();
    fields.sort_unstable();
    fields.dedup();
    // A few steps show little, and then only further fields make it likely.
    let most = if runs.len() < 8 { fields.len().saturating_sub(1) as u32 } else { u32::MAX };
    runs.get(runs.len() / 10).map_or(most, |&repeats| repeats.min(most))
}
