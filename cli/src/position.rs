//! A game from the input, with its moves translated into the numbers by which the solver knows its
//! nodes.

use std::fmt::{self, Display};

use treecolor_client::{Game, Reason, Rejection};
use treecolor_solver::{LevelOrder, Question};

use crate::{
    exit::{CommandError, Exit},
    input::{Draft, DraftForm, DraftTree, Fault, Given, Names},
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
    /// A move whose key names no node becomes -1 if it is the first move, -2 if it is the second and
    /// so on, for the solver to reject.
    pub(crate) fn new(Draft { tree, given }: Draft) -> Self {
        let node =
            |(key, turn): (&String, i32)| tree.node(key).filter(|&it| it >= 0).unwrap_or(-turn);
        let mut nodes = given.played().zip(1..).map(node);
        let [x, y] = [&given.x, &given.y].map(|key| key.as_ref().and_then(|_| nodes.next()));
        let moves = nodes.collect();
        let mut position = Self { tree, x, y, moves, given };
        // The board must show the input's own parents. Edges that are no tree stay in their order,
        // since the rejection will count them.
        if position.given.include_board
            && position.tree.root.is_some()
            && position.checked_tree().is_ok()
            && let DraftForm::Edges(edges) = &mut position.tree.form
        {
            put_root_first(edges, position.tree.root);
        }
        position
    }

    /// The server's rejection, in the input's own keys.
    pub(crate) fn refusal(&self, rejection: &Rejection) -> Fault {
        let mut rejection = rejection.clone();
        // The rest of the field names the form in which the tree was sent, which the user did not
        // choose.
        rejection.field.truncate(rejection.field.find('.').unwrap_or(usize::MAX));
        let is_in_parts = rejection.nodes.len() == 2 && rejection.index.is_none();
        rejection.index = rejection.index.filter(|_| self.tree.is_in_order);
        let DraftTree { names, note, .. } = &self.tree;
        let advice = match rejection.reason {
            Reason::IllegalMove | Reason::MissingMove | Reason::TooLarge => [""; 2],
            Reason::NotATree if is_in_parts && names.is_some() && !note.is_empty() => {
                ["; if the first is a header, add --skip-rows", note]
            }
            _ => ["", note],
        };
        let key = |node: i32| match usize::try_from(-1 - node) {
            Ok(turn) => self.given.played().nth(turn).map(String::as_str),
            Err(_) => names.as_ref()?.name(node),
        };
        Fault::naming(rejection, key).with_note(&advice.concat())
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

    /// The tree without the marks by which the SDK tells the server that a 0 is a node.
    fn unmarked_tree(&self) -> treecolor_client::Tree {
        match &self.tree.form {
            DraftForm::LevelOrder(slots) => {
                treecolor_client::Tree::from_packed(slots.iter().copied())
            }
            DraftForm::Edges(edges) => treecolor_client::Tree::from_columns(
                edges.iter().map(|edge| edge.0),
                edges.iter().map(|edge| edge.1),
            ),
        }
    }

    /// The game to send to the server.
    pub(crate) fn game(&self) -> Game {
        let Given { n, find_opening, top_moves, only_winning, include_line, .. } = self.given;
        let tree = if self.tree.is_packed { self.unmarked_tree() } else { self.sdk_tree() };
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
        if self.given.include_played {
            game = game.include_played();
        }
        if self.given.include_board {
            game = game.include_board();
        }
        game.moves(self.moves.iter().copied()).top_moves(top_moves.unwrap_or(0))
    }

    /// Builds the solver's tree, for pictures and for replies that the server is not asked to list.
    /// It is called only after the server has accepted the tree.
    pub(crate) fn checked_tree(&self) -> Result<treecolor_solver::Tree, CommandError> {
        let tree = match &self.tree.form {
            DraftForm::LevelOrder(slots) => LevelOrder::new(slots).map(|list| list.to_tree()),
            DraftForm::Edges(edges) => {
                let mut edges = edges.clone();
                put_root_first(&mut edges, self.tree.root);
                let (sources, targets): (Vec<_>, Vec<_>) = edges.into_iter().unzip();
                treecolor_solver::Tree::from_edges(&sources, &targets)
            }
        };
        tree.map_err(not_checked)
    }

    /// The solver's account of who holds each node of `tree`, and who gets it in the end.
    pub(crate) fn board(
        &self,
        tree: &treecolor_solver::Tree,
    ) -> Result<treecolor_solver::Board, CommandError> {
        let mut question = self.x.map_or_else(Question::opening, Question::after);
        (question.y, question.moves) = (self.y, self.moves.clone());
        tree.board(&question).map_err(not_checked)
    }
}

/// The solver hangs a tree from the first node of its first edge.
fn put_root_first(edges: &mut [(i32, i32)], root: Option<i32>) {
    if let Some(index) = edges.iter().position(|&(parent, _)| Some(parent) == root) {
        edges.swap(0, index);
    }
}

fn not_checked(cause: treecolor_solver::Rejection) -> CommandError {
    CommandError::new(Exit::Failed, format!("the server took a bad game: {cause}"))
}

impl Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.and_then(|names| names.name(self.1)) {
            Some(key) => Escaped(key).fmt(f),
            None => self.1.fmt(f),
        }
    }
}
