//! A game from the input, with its moves translated into the numbers by which the solver knows its
//! nodes.

use std::fmt::{self, Display};

use treecolor_client::{Game, KeyedGame, KeyedTree, Reason, Rejection};
use treecolor_solver::LevelOrder;

use crate::{
    exit::{CommandError, Exit},
    input::{Draft, DraftForm, DraftTree, Given, Key},
    terminal::Escaped,
};

#[derive(Debug)]
pub(crate) struct InputPosition {
    pub(crate) tree: DraftTree,
    pub(crate) x: Option<i32>,
    pub(crate) y: Option<i32>,
    pub(crate) moves: Vec<i32>,
    /// If the tree has names or large numbers for keys, this translates the answer back into them.
    pub(crate) keyed: Option<Box<KeyedGame<String>>>,
    /// The rest of what the input and the flags say.
    pub(crate) given: Given,
}

/// Displays a node as the input names it, with control characters escaped.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Name<'a>(Option<&'a KeyedTree<String>>, i32);

impl InputPosition {
    pub(crate) fn new(Draft { tree, given }: Draft) -> Result<Self, Rejection> {
        let keyed = tree.keys.clone().map(|keys| Box::new(keyed_game(&tree, keys, &given)));
        let mut numbers = keyed.iter().flat_map(|game| game.numbered_moves());
        let mut number = |field: &dyn Display, key: &Key| match (numbers.next(), tree.own_key(key))
        {
            (Some(number), _) | (None, Key::Value(number)) => Ok(number),
            (None, Key::Text(text)) => {
                let message = format!(
                    "{field} is {text:?}, but the nodes of this tree are numbers from 0 to {}",
                    i32::MAX
                );
                Err(Rejection::new(Reason::UnknownNode, field.to_string(), message))
            }
        };
        let x = given.x.as_ref().map(|x| number(&"x", x)).transpose()?;
        let y = given.y.as_ref().map(|y| number(&"y", y)).transpose()?;
        let moves = given.moves.iter().flatten().enumerate();
        let moves = moves.map(|(turn, key)| number(&format_args!("moves[{turn}]"), key));
        let moves = moves.collect::<Result<_, _>>()?;
        drop(numbers);
        Ok(Self { tree, x, y, moves, keyed, given })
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
        Name::new(self.tree.keys.as_ref(), node)
    }

    pub(crate) fn sdk_tree(&self) -> treecolor_client::Tree {
        match &self.tree.form {
            DraftForm::LevelOrder(slots) => treecolor_client::Tree::level_order(slots),
            DraftForm::Edges(edges) => treecolor_client::Tree::from_edges(edges),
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

fn keyed_game(tree: &DraftTree, keys: KeyedTree<String>, given: &Given) -> KeyedGame<String> {
    let text = |key: &Key| tree.own_key(key).to_string();
    let mut game = match &given.x {
        Some(x) => KeyedGame::new(keys, &text(x)),
        None => KeyedGame::without_x(keys),
    };
    if let Some(y) = &given.y {
        game = game.y(&text(y));
    }
    game.moves(&given.moves.iter().flatten().map(text).collect::<Vec<_>>())
}

impl<'a> Name<'a> {
    pub(crate) fn new(keys: Option<&'a KeyedTree<String>>, node: i32) -> Self {
        Self(keys, node)
    }
}

impl Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.and_then(|keys| keys.key(self.1)) {
            Some(key) => Escaped(key).fmt(f),
            None => self.1.fmt(f),
        }
    }
}
