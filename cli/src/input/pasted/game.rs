//! A pasted game while its parts are being collected.

use std::mem;

use super::words::Part;
use crate::input::{
    draft::{Draft, DraftForm, DraftTree, Given},
    edges::Direction,
    error::{InputError, Place, Span},
    keys::{self, Allowed},
    list,
    options::ListFormat,
    pairs,
    reading::Reading,
};

pub(super) struct PendingGame {
    pub(super) start: Place,
    /// The line that it was last added to, as the scanner counts them.
    pub(super) last_line: u64,
    pub(super) last_place: Place,
    /// Whether each part has been named or given, indexed by [`Part`].
    parts: [bool; 5],
    /// The part that was named last, if its value is still to come.
    pub(super) awaited: Option<Part>,
    /// The game's n stood before its tree.
    pub(super) n_came_first: bool,
    /// The tree was named `edges`.
    pub(super) is_edges: bool,
    /// The last part was a single pair, so another one may join it.
    pub(super) takes_pairs: bool,
    /// The game was found in prose, so it may be something else. It counts only if it gets a tree
    /// and an x, or a tree with n before it.
    pub(super) is_doubtful: bool,
    /// Prose has come after the game, so only its expected answer can still be added.
    pub(super) is_closed: bool,
    /// This is set once the game has been emitted. If that was because the input went quiet, the
    /// game stays pending, so that its late parts are not taken for a new game.
    pub(super) emitted: Option<Emitted>,
    pub(super) tree: Option<DraftTree>,
    pub(super) given: Given,
    pub(super) error: Option<InputError>,
}

/// How a game was emitted: with a tree of so many nodes, or as an error.
#[derive(Clone, Copy)]
pub(super) enum Emitted {
    Whole { nodes: usize },
    Rejected,
}

impl PendingGame {
    pub(super) fn new(start: Place, is_doubtful: bool) -> Self {
        Self {
            start,
            last_line: 0,
            last_place: start,
            n_came_first: false,
            parts: [false; 5],
            awaited: None,
            is_edges: false,
            takes_pairs: false,
            is_doubtful,
            is_closed: false,
            emitted: None,
            tree: None,
            given: Given::default(),
            error: None,
        }
    }

    pub(super) fn has(&self, part: Part) -> bool {
        self.parts[part as usize]
    }

    pub(super) fn mark(&mut self, part: Part) {
        self.parts[part as usize] = true;
        self.awaited = None;
    }

    /// Records the error of `result`, unless the game has one already.
    pub(super) fn keep_first_error(&mut self, result: Result<(), InputError>) {
        self.error = self.error.take().or(result.err());
    }

    pub(super) fn add_list(
        &mut self,
        part: Part,
        list: Span<'_>,
        is_nested: bool,
        reading: &Reading<'_>,
    ) {
        let result = match part {
            Part::Tree if is_nested => pairs::read(&mut { list })
                .and_then(|it| it.to_tree(Direction::Unknown, Allowed::Unmixed, false, reading))
                .map(|tree| self.tree = Some(tree)),
            Part::Tree if self.is_edges || is_single_pair(list, reading) => self.add_pair(list),
            Part::Tree => {
                list::read_tree(list, reading.options.format).map(|it| self.tree = Some(it))
            }
            Part::Moves => {
                let has_keys = self.tree.as_ref().is_some_and(|tree| tree.keys.is_some());
                let moves = if has_keys { pairs::read_moves(list) } else { list::read_moves(list) };
                moves.map(|moves| self.given.moves = Some(moves))
            }
            _ => Err(list.error("expected a number, not a list")),
        };
        self.keep_first_error(result);
    }

    fn add_pair(&mut self, list: Span<'_>) -> Result<(), InputError> {
        self.takes_pairs = true;
        let tuple = list.text.strip_prefix('(').and_then(|inside| inside.strip_suffix(')'));
        let edge = list::edge(list, &list::items(tuple.map_or(list, |inside| list.of(inside)))?)?;
        match &mut self.tree {
            Some(DraftTree { form: DraftForm::Edges(edges), .. }) => edges.push(edge),
            tree => *tree = Some(DraftForm::Edges(vec![edge]).into()),
        }
        Ok(())
    }

    pub(super) fn add_word(&mut self, part: Part, word: &str, place: Place) {
        let result = match part {
            Part::N => keys::value(word).map(|n| self.given.n = Some(n)),
            Part::X => keys::node(word, self.tree.as_ref()).map(|x| self.given.x = Some(x)),
            _ => keys::node(word, self.tree.as_ref()).map(|y| self.given.y = Some(y)),
        };
        self.keep_first_error(result.map_err(|cause| InputError::at(place, cause)));
    }

    /// Takes the game as it stands, to be emitted. `None` means that it was prose after all, or has
    /// been emitted already.
    pub(super) fn take(&mut self) -> Option<Result<Draft, InputError>> {
        let is_valid = self.error.is_none() && self.awaited.is_none();
        let is_confirmed =
            self.has(Part::Tree) && (self.has(Part::X) || (self.n_came_first && is_valid));
        if self.emitted.is_some() || (self.is_doubtful && !is_confirmed) {
            return None;
        }
        let game = match (self.error.take(), self.tree.take()) {
            (Some(error), _) => Err(error),
            (None, None) => {
                Err(InputError::no_tree(self.start, "give a list such as [1,2,3] before n and x"))
            }
            _ if self.awaited.is_some() => {
                Err(InputError::at(self.start, "the game ends with a name that has no value"))
            }
            (None, Some(tree)) => Ok(Draft { tree, given: mem::take(&mut self.given) }),
        };
        self.emitted = Some(
            game.as_ref()
                .map_or(Emitted::Rejected, |it| Emitted::Whole { nodes: it.tree.node_count() }),
        );
        Some(game)
    }

    /// Returns an error if a part that may change the answer has come since the game was emitted.
    pub(super) fn take_late_error(&mut self) -> Option<InputError> {
        let Emitted::Whole { nodes } = self.emitted? else { return None };
        let Given { n, y, moves, .. } = mem::take(&mut self.given);
        let is_late =
            y.is_some() || moves.is_some() || n.is_some_and(|n| n.try_into() != Ok(nodes));
        let cause = format!(
            "this came after the input had paused and the game at line {} was answered without it; \
             send a game's parts together",
            self.start.line
        );
        self.error.take().or(is_late.then(|| InputError::at(self.last_place, cause)))
    }
}

/// Whether a flat list is one edge, whatever its name.
pub(super) fn is_single_pair(list: Span<'_>, reading: &Reading<'_>) -> bool {
    reading.options.format == ListFormat::Edges || list.text.starts_with('(')
}
