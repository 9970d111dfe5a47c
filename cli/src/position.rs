//! A game from the input, with its moves translated into the numbers by which the solver knows its
//! nodes.

use std::fmt::{self, Display};

use treecolor_client::{Game, Reason, Rejection};
use treecolor_solver::LevelOrder;

use crate::{
    exit::{CommandError, Exit},
    input::{Draft, DraftForm, DraftTree, Given, Names, Refusal, quote},
    terminal::Escaped,
};

#[derive(Debug)]
pub(crate) struct InputPosition {
    pub(crate) tree: DraftTree,
    pub(crate) x: Option<i32>,
    pub(crate) y: Option<i32>,
    pub(crate) moves: Vec<i32>,
    /// The rest of what the input and the flags say.
    pub(crate) given: Given,
}

/// Displays a node as the input names it, with control characters escaped.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Name<'a>(pub(crate) Option<&'a Names>, pub(crate) i32);

impl InputPosition {
    pub(crate) fn new(Draft { tree, given }: Draft) -> Result<Self, Refusal> {
        let node = |field: &dyn Display, key: &String| {
            tree.node(key).ok_or_else(|| {
                let cause = match tree.names {
                    Some(_) => "the tree has no such node".to_owned(),
                    None => format!("the nodes of this tree are numbers from 0 to {}", i32::MAX),
                };
                let message = format!("{field} is {}, but {cause}", quote(key));
                Refusal::new(Reason::UnknownNode, &field.to_string(), message).with_note(&tree.note)
            })
        };
        let x = given.x.as_ref().map(|x| node(&"x", x)).transpose()?;
        let y = given.y.as_ref().map(|y| node(&"y", y)).transpose()?;
        let moves = given.moves.iter().flatten().enumerate();
        let moves = moves.map(|(turn, key)| node(&format_args!("moves[{turn}]"), key));
        let moves = moves.collect::<Result<_, _>>()?;
        Ok(Self { tree, x, y, moves, given })
    }

    /// The server's rejection in the input's own names. The readers have checked a tree that has
    /// names, so only an illegal move can still be about one of its nodes.
    pub(crate) fn refusal(&self, rejection: &Rejection) -> Refusal {
        let (mut refusal, played) = (Refusal::from(rejection), self.played());
        if let (Some(names), Reason::IllegalMove) = (&self.tree.names, refusal.reason) {
            let index = refusal.field.trim_start_matches("moves[").trim_end_matches(']');
            let turn = index.parse().map_or(1, |index: usize| index.saturating_add(2));
            let Some((earlier, [node, ..])) = played.split_at_checked(turn) else { return refusal };
            let cause = match earlier.contains(node) {
                true => "already colored; choose an uncolored one",
                false => "not next to any node of the player to move; choose one that is",
            };
            let name = quote(names.name(*node).unwrap_or_default());
            refusal.message = format!("{} is {name}, but that node is {cause}", refusal.field);
        }
        match refusal.reason {
            Reason::IllegalMove | Reason::MissingMove => refusal,
            _ => refusal.with_note(&self.tree.note),
        }
    }

    /// x, y and the later moves, in order.
    pub(crate) fn played(&self) -> Vec<i32> {
        self.x.iter().chain(&self.y).chain(&self.moves).copied().collect()
    }

    /// Whether the game asks the classic question: can the second player win after x?
    pub(crate) fn is_classic(&self) -> bool {
        self.x.is_some() && self.y.is_none()
    }

    pub(crate) fn name(&self, node: i32) -> Name<'_> {
        Name(self.tree.names.as_deref(), node)
    }

    pub(crate) fn sdk_tree(&self) -> treecolor_client::Tree {
        match &self.tree.form {
            DraftForm::LevelOrder(slots) => treecolor_client::Tree::level_order(slots),
            DraftForm::Edges(edges) => treecolor_client::Tree::edges(edges),
        }
    }

    /// The game to send to the server.
    pub(crate) fn game(&self) -> Game {
        let Given { n, find_opening, top_moves, only_winning, include_line, .. } = self.given;
        let tree = self.sdk_tree();
        let mut game = if find_opening { Game::opening(tree) } else { Game::new(tree, self.x) };
        if let Some(n) = n {
            game = game.n(n);
        }
        if let Some(y) = self.y {
            game = game.y(y);
        }
        if only_winning {
            game = game.only_winning();
        }
        if include_line {
            game = game.include_line();
        }
        game.moves(self.moves.iter().copied()).top_moves(top_moves.unwrap_or(0))
    }

    /// Builds the solver's tree, for pictures and for replies that the server is not asked to list.
    /// It is called only after the server has accepted the tree.
    pub(crate) fn checked_tree(&self) -> Result<treecolor_solver::Tree, CommandError> {
        let tree = match &self.tree.form {
            DraftForm::LevelOrder(slots) => LevelOrder::new(slots).map(|list| list.to_tree()),
            DraftForm::Edges(edges) => {
                let (sources, targets): (Vec<_>, Vec<_>) = edges.iter().copied().unzip();
                treecolor_solver::Tree::from_edges(&sources, &targets)
            }
        };
        tree.map_err(|cause| {
            CommandError::new(Exit::Failed, format!("the server took a bad tree: {cause}"))
        })
    }
}

impl Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.and_then(|names| names.name(self.1)) {
            Some(key) => Escaped(key).fmt(f),
            None => self.1.fmt(f),
        }
    }
}
