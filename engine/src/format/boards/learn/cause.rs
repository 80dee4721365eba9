//! Says why some rows hold no game.

use std::collections::BTreeSet;

use super::{search::best_layout, *};

/// `None` if the boards are a game, good or bad, or one board that repeats. Otherwise the error, if a cause is known.
type Cause = Option<Option<Error>>;

pub(super) fn of_no_game(sample: &Sample<'_>, groups: &[Group<'_>], layout: &Layout, trial: &Trial) -> Cause {
    let Trial { seen, fit, .. } = trial;
    let boards: Vec<_> = seen.iter().filter_map(|one| Some((one, one.verdict.and(one.board)?))).collect();
    let pairs: Vec<_> = boards.array_windows().filter(|[_, (next, _)]| !next.is_linked()).take(32).collect();
    // Many boards after a slide follow by chance, where the slide left the spawn in its place.
    let leads =
        |last: &Grid, next: Grid| last.spawns().any(|one| one.0.slides().iter().any(|way| way.0 == next));
    let slid = pairs.iter().filter(|[(_, last), (_, next)]| leads(last, *next)).count();
    let lacks_spawns = slid >= 3 && 4 * slid >= 3 * pairs.len();
    let is_game = fit.steps > 0 && (fit.breaks < 3 || 2 * fit.steps >= 3 * fit.breaks || fit.longest >= 8);
    let repeats = fit.starts == 1 && pairs.is_empty() && (fit.slides > 0 || boards.len() > fit.links + 1);
    if fit.is_good() || (is_game && !lacks_spawns) || repeats {
        return None;
    }
    let mut backward = Trial::new(Interleaving::NONE);
    boards.iter().rev().take(1024).for_each(|(one, _)| backward.add(one.board, None, one.place));
    // Each board of a shuffled buffer is in a step, so two boards that do not follow never come in a row.
    let is_in_step = |[(a, _), (b, _)]: &[(&Seen, _); 2]| a.is_linked() || b.is_linked();
    let is_shuffled = 2 * fit.steps > fit.breaks && boards.array_windows().all(is_in_step);
    let reason = match pairs.first() {
        _ if let Some(error) = groups.iter().take(MAX_SIDE).find_map(too_large) => return Some(Some(error)),
        _ if backward.fit.is_good() || follows_from_the_end(sample, layout) => {
            "the boards are listed newest first, so reverse their order"
        }
        None if boards.is_empty() => return Some(layout.request.field.map(|name| missing(name, sample))),
        _ if fit.links <= fit.breaks / 4 && !layout.boards().any(are_evident) => {
            "found no board that follows another, though some numbers could be the exponents of tiles"
        }
        None => "there is only one board, and a game needs one after each step",
        _ if lacks_spawns => "no spawn was logged: the boards are those after a slide only",
        _ if fit.slides > fit.steps.max(fit.breaks / 2) => "the boards show single slides, with no spawn",
        _ if is_shuffled => "the steps are each good, but out of order, as in a shuffled buffer",
        Some([(_, last), (_, next)]) => &format!(
            "{} of {} boards do not follow the one before, as from {last} to {next}; `--boards` names another field",
            fit.breaks, fit.boards
        ),
    };
    let culprit = pairs.first().map(|[_, next]| next).or(boards.first());
    Some(Some(Error::without_game(reason, culprit.map_or(Place::START, |(one, _)| one.place))))
}

/// Whether numbers are boards by their look alone. Any table of small numbers could be read as exponents.
fn are_evident((kind, Boards { shape, form, windows, .. }): (Kind, &Boards)) -> bool {
    let whole = if *form == Form::Windows { shape.cells() } else { shape.rows() };
    windows[0].scale == Scale::Values || kind.width != Kind::FLAT || kind.length as usize == whole
}

/// Whether the first rows hold a game when they are read from the end. Only this shows boards of 64 bits.
fn follows_from_the_end(sample: &Sample<'_>, layout: &Layout) -> bool {
    let rows: Vec<Row> = sample.rows.iter().take(256).rev().copied().collect();
    let (sample, fresh) = (&Sample { rows: &rows, ..*sample }, Layout::new(layout.request));
    let fit = sample.read(&best_layout(sample, &Group::all(sample, &fresh), fresh), 0..rows.len()).fit;
    fit.is_good() && fit.steps > MAX_SIDE
}

/// The error, if the rows make boards of more than 8x8. Their sums show it, since each step adds 2 or 4.
fn too_large(Group { kinds, rows }: &Group<'_>) -> Option<Error> {
    let length = Some(kinds[0].length as usize).filter(|_| kinds[0].width == Kind::FLAT)?;
    let lines = 1 + rows[1..].iter().take_while(|(_, row, _)| row.gap == 0).count();
    let scales: [fn(&Value) -> u64; 2] = [|cell| cell.or_zero(), |cell| 1 << (cell.or_zero() % 64) & !1];
    let is_game = |lines: usize, tile| {
        let sum =
            |of: &[(_, _, &[Value])]| of.iter().flat_map(|row| row.2).map(tile).fold(0, u64::wrapping_add);
        let sums: Vec<u64> = rows.chunks_exact(lines.max(1)).take(32).map(sum).collect();
        let steps = sums.array_windows().filter(|[last, next]| matches!(next.wrapping_sub(*last), 2 | 4));
        2 * steps.count() >= sums.len().max(1)
    };
    let sizes = [(lines, length), (length, length), (length.isqrt(), length.isqrt())];
    let mut large = sizes.into_iter().filter(|&(high, wide)| high > 1 && high.max(wide) > MAX_SIDE);
    let (high, wide) = large.find(|(a, b)| scales.iter().any(|&tile| is_game(a * b / length, tile)))?;
    let reason = format!("the boards are {high}x{wide}, and the largest that can be read are 8x8");
    Some(Error::without_game(&reason, rows[0].1.place))
}

/// The error for a field that was asked for.
fn missing(field: Name, sample: &Sample<'_>) -> Error {
    let names: BTreeSet<Name> = sample.rows.iter().take(4096).map(|row| row.name).collect();
    let names = Vec::from_iter(names.iter().filter(|&&one| one != Name::NONE).take(64).map(Name::to_string));
    let names = if names.is_empty() { "no names".into() } else { names.join(", ") };
    Error::without_game(&format!("no field named {field} holds boards; the file has {names}"), Place::START)
}
