//! A game from the input, with its moves translated into the numbers by which the solver knows its
//! nodes.

use std::fmt::{self, Display};

use treecolor_client::{Game, Reason, Rejection};
use treecolor_solver::{LevelOrder, Question, WinningReplies};

use crate::{
    exit::{CommandError, Exit},
    input::{Draft, DraftForm, DraftTree, Fault, Given, Names},
    terminal::Escaped,
};

/// A game from the input, ready to be sent.
///
/// A move whose key names no node is sent as a negative number, for the server to reject: -1 if it
/// is the first move, -2 if it is the second, and so on.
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
pub(crate) struct Name<'a> {
    pub(crate) names: Option<&'a Names>,
    pub(crate) node: i32,
}

impl InputPosition {
    pub(crate) fn new(Draft { tree, given }: Draft) -> Self {
        let mut nodes = given.played().zip(1..).map(|(key, turn): (_, i32)| {
            let node = tree.node(key).filter(|&node| node >= 0);
            node.unwrap_or(-turn)
        });
        let x = if given.x.is_some() { nodes.next() } else { None };
        let y = if given.y.is_some() { nodes.next() } else { None };
        let moves = nodes.collect();
        let mut position = Self { tree, x, y, moves, given };
        if position.given.include_board {
            position.keep_the_root();
        }
        position
    }

    /// Has the server hang the edges from the input's own root, so that the board shows the input's
    /// parents. Edges that are no tree stay in their order, since the rejection will count them.
    fn keep_the_root(&mut self) {
        let is_rooted_tree = self.tree.root.is_some() && self.checked_tree().is_ok();
        if is_rooted_tree && let DraftForm::Edges(edges) = &mut self.tree.form {
            put_root_first(edges, self.tree.root);
        }
    }

    /// The server's rejection, in the input's own keys.
    pub(crate) fn fault(&self, rejection: &Rejection) -> Fault {
        let note = self.note_for(rejection);
        let mut rejection = rejection.clone();
        // The rest of the field names the form in which the tree was sent, which the user did not
        // choose.
        if let Some(dot) = rejection.field.find('.') {
            rejection.field.truncate(dot);
        }
        if !self.tree.is_in_order {
            rejection.index = None;
        }
        Fault::naming(rejection, |node| self.key(node)).with_note(&note)
    }

    /// What to add to a rejection that may come from the way in which a table was read.
    fn note_for(&self, rejection: &Rejection) -> String {
        let DraftTree { note, may_have_header_as_edge, .. } = &self.tree;
        let is_in_two_parts = rejection.nodes.len() == 2 && rejection.index.is_none();
        // A header that is taken for a row is an edge between two names, apart from the tree.
        let may_be_a_header = is_in_two_parts && *may_have_header_as_edge;
        match rejection.reason {
            Reason::IllegalMove | Reason::MissingMove | Reason::TooLarge => String::new(),
            Reason::NotATree if may_be_a_header => {
                format!("; if the first is a header, add --skip-rows{note}")
            }
            _ => note.clone(),
        }
    }

    /// The input's key for a number that was sent, unless the number is its own key.
    fn key(&self, node: i32) -> Option<&str> {
        if node < 0 {
            let turn = node.unsigned_abs() as usize;
            self.given.played().nth(turn - 1).map(String::as_str)
        } else {
            self.tree.names.as_ref()?.name(node)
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
        Name { names: self.tree.names.as_deref(), node }
    }

    /// The tree in the SDK's type.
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
    /// It fails only for a tree that the server rejects too.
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
        tree.map_err(taken_by_mistake)
    }

    /// The solver's account of who holds each node of `tree`, and who gets it in the end.
    pub(crate) fn board(
        &self,
        tree: &treecolor_solver::Tree,
    ) -> Result<treecolor_solver::Board, CommandError> {
        let mut question = self.x.map_or_else(Question::opening, Question::after);
        question.y = self.y;
        question.moves = self.moves.clone();
        tree.board(&question).map_err(taken_by_mistake)
    }

    /// The replies that win after the opening `x`: how many there are, and the `count` best.
    pub(crate) fn winning_replies(
        &self,
        x: i32,
        count: usize,
    ) -> Result<WinningReplies, CommandError> {
        self.checked_tree()?.winning_replies(x, count).map_err(taken_by_mistake)
    }
}

/// The solver hangs a tree from the first node of its first edge.
fn put_root_first(edges: &mut [(i32, i32)], root: Option<i32>) {
    if let Some(index) = edges.iter().position(|&(parent, _)| Some(parent) == root) {
        edges.swap(0, index);
    }
}

/// The solver in this process has rejected a game that the server solved.
fn taken_by_mistake(cause: treecolor_solver::Rejection) -> CommandError {
    CommandError::new(Exit::Failed, format!("the server took a bad game: {cause}"))
}

impl Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.names.and_then(|names| names.name(self.node)) {
            Some(key) => Escaped(key).fmt(f),
            None => self.node.fmt(f),
        }
    }
}
