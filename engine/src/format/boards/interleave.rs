//! Sorts out a log in which several games go on at once, as that of a vector environment does.
//!
//! The environments take turns in the log. Each has a `GameBuilder` of its own, and gets the boards of its turns.

use super::{
    find::{Context, Marks, Sink, Source},
    games::GameBuilder,
    layout::Interleaving,
    value::Value,
};
use crate::{
    rules::{Board, Error, Grid, link::Link},
    tape::Note,
};

/// A game in one of several environments waits in memory until it ends.
const MAX_HELD_BYTES: usize = 24 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Environments {
    pub(super) has_fast_path: bool,
    interleaving: Interleaving,
    pub(super) builders: Vec<GameBuilder>,
    turn: usize,
    held_bytes: usize,
}

impl Sink for Environments {
    #[inline(always)]
    fn usual_board(&mut self, board: Board, context: &mut Context<'_>) -> bool {
        self.has_fast_path && self.take_turn(|builder| builder.take_usual(board, context))
    }

    fn closing_score(&mut self, figure: usize, value: Value, context: &mut Context<'_>) {
        match &mut self.builders[..] {
            [builder] => builder.take_closing_score(figure, value, context),
            _ => context
                .tape
                .notes
                .add(Note::Unchecked(context.layout.figures[figure].name.to_string()), context.place),
        }
    }

    fn board(&mut self, board: Result<Grid, Error>, _: Option<Source>, context: &mut Context<'_>) {
        // An empty row above a table is no environment's padding.
        let is_first = self.builders.len() > 1 && self.turn == 0 && self.builders[0].chain.last.is_none();
        if is_first && board.as_ref().is_ok_and(Grid::is_empty) {
            return;
        }
        if let Some(owner) = board.as_ref().ok().and_then(|board| self.owner_out_of_turn(board)) {
            self.turn = owner * self.interleaving.group;
        }
        self.take_turn(|builder| {
            builder.take(board, context);
            true
        });
    }
}

impl Environments {
    pub(super) fn new(interleaving: Interleaving, has_fast_path: bool) -> Self {
        let builders = vec![GameBuilder::default(); interleaving.environments];
        Self { has_fast_path, interleaving, builders, turn: 0, held_bytes: 0 }
    }

    /// The builder of a log that has one game at a time.
    pub(super) fn single(&self) -> Option<&GameBuilder> {
        self.builders.first().filter(|_| self.builders.len() == 1)
    }

    /// Offers a board to the environment in turn. If that takes it, the turn passes on.
    #[inline(always)]
    fn take_turn(&mut self, take: impl FnOnce(&mut GameBuilder) -> bool) -> bool {
        let is_single = self.builders.len() == 1;
        let builder = &mut self.builders[if is_single { 0 } else { self.interleaving.owner(self.turn) }];
        let before = if is_single { 0 } else { builder.steps.bytes() };
        let is_taken = take(builder);
        if is_taken && !is_single {
            self.held_bytes = self.held_bytes + builder.steps.bytes() - before;
            self.turn = (self.turn + 1) % (self.builders.len() * self.interleaving.group);
        }
        is_taken
    }

    /// The environment in turn may have dropped out or lost a board, and that must not cost the others their games.
    fn owner_out_of_turn(&self, board: &Grid) -> Option<usize> {
        let count = Some(self.builders.len()).filter(|&count| count > 1)?;
        let in_turn = self.interleaving.owner(self.turn);
        let follows =
            |owner: &usize| Some(Link::between(&self.builders[*owner].chain.last?, board) != Link::Mismatch);
        // Boards with so few tiles follow one another by chance.
        let is_due = board.tile_count() <= 3 && !self.builders[in_turn].chain.is_over();
        if is_due || board.is_opening() || board.is_empty() || follows(&in_turn) != Some(false) {
            return None;
        }
        // Boards that follow nothing must not cost a look at thousands of environments each.
        let reach = if self.builders[in_turn].has_failed() { count.min(64) } else { count };
        (in_turn + 1..in_turn + reach).map(|owner| owner % count).find(|owner| follows(owner) == Some(true))
    }

    pub(super) fn check_limit(&self) -> Result<(), Error> {
        if self.held_bytes <= MAX_HELD_BYTES {
            return Ok(());
        }
        let found = format_args!("more than {} MiB of steps in games side by side", MAX_HELD_BYTES >> 20);
        Err(Error::unexpected(found, "fewer lanes in one file"))
    }

    /// What the context marks is what the log states after its last board.
    pub(super) fn end_games(&mut self, context: &mut Context<'_>) {
        let after = if self.builders.len() == 1 { *context.marks } else { Marks::default() };
        self.builders.iter_mut().for_each(|builder| builder.end_game(&after, context));
    }

    /// The text cannot be read on. No game that is under way is known to be good, and one error says so.
    pub(super) fn give_up(&mut self, error: Error, context: &mut Context<'_>) {
        for builder in self.builders.iter_mut().filter(|builder| builder.chain.is_over()) {
            builder.end_game(&Marks::default(), context);
        }
        match &mut self.builders[..] {
            [builder] if !builder.has_failed() => builder.take_damage(error, false, context),
            _ => context.tape.fail(error),
        }
        *self = Self::new(Interleaving::NONE, false);
    }
}
