//! Sorts out a log in which several games go on at once, as that of a vector environment does.
//!
//! The environments take turns in the log. Each has a `GameBuilder` of its own, and gets the boards of its turns.

use super::{Cells, Context, Error, GameBuilder, Grid, Interleaving, Link, Marks, Note, Sink, Source, Value};

/// A game in one of several environments waits in memory until it ends.
const MAX_HELD_BYTES: usize = 24 << 20;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Environments {
    pub(super) has_fast_path: bool,
    interleaving: Interleaving,
    pub(super) builders: Vec<GameBuilder>,
    turn: usize,
    held_bytes: usize,
}

impl Sink for Environments {
    #[inline(always)]
    fn usual_board(&mut self, board: Cells, context: &mut Context<'_>) -> bool {
        (self.has_fast_path && self.in_turn().take_usual(board, context)).then(|| self.pass_turn()).is_some()
    }

    fn closing_score(&mut self, figure: usize, value: Value, context: &mut Context<'_>) {
        if let [builder] = &mut self.builders[..] {
            return builder.close_score(figure, value, context);
        }
        let name = context.layout.figures[figure].name.to_string();
        context.tape.notes.add(Note::Unchecked(name), context.place);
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
        self.in_turn().take(board, context);
        self.pass_turn();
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

    fn in_turn(&mut self) -> &mut GameBuilder {
        let owner = if self.builders.len() == 1 { 0 } else { self.interleaving.owner(self.turn) };
        &mut self.builders[owner]
    }

    /// The environment in turn has taken a board.
    #[inline(always)]
    fn pass_turn(&mut self) {
        if self.builders.len() > 1 {
            let now = self.in_turn().steps.bytes();
            let before = std::mem::replace(&mut self.in_turn().held_bytes, now);
            self.held_bytes = self.held_bytes + now - before;
            self.turn = (self.turn + 1) % (self.builders.len() * self.interleaving.group);
        }
    }

    /// The environment in turn may have dropped out or lost a board, and that must not cost the others their games.
    fn owner_out_of_turn(&self, board: &Grid) -> Option<usize> {
        let count = Some(self.builders.len()).filter(|&count| count > 1)?;
        let in_turn = self.interleaving.owner(self.turn);
        let follows =
            |own: &usize| Some(Link::between(&self.builders[*own].chain.last?, board) != Link::Mismatch);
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
