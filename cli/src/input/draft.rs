//! A game as it was read.

use treecolor_client::{Game, Tree};

/// A game that is well spelled. Whether it is a game is for the solver to say.
#[derive(Clone, Debug)]
pub(crate) struct Draft {
    pub(crate) shape: Shape,
    pub(crate) given: Given,
}

/// A tree in one of the two forms that every input comes down to.
#[derive(Clone, Debug)]
pub(crate) enum Shape {
    /// With -1 for a missing child.
    LevelOrder(Vec<i32>),
    Edges(Vec<(i32, i32)>),
}

/// What an input or the flags say beside the tree.
#[derive(Clone, Debug, Default)]
pub(crate) struct Given {
    pub(crate) n: Option<i32>,
    pub(crate) x: Option<i32>,
    pub(crate) y: Option<i32>,
    pub(crate) moves: Option<Vec<i32>>,
}

impl Shape {
    pub(crate) fn to_tree(&self) -> Tree {
        match self {
            Self::LevelOrder(slots) => Tree::level_order(slots),
            Self::Edges(edges) => Tree::edges(edges.iter().copied()),
        }
    }

    /// The memory that it takes.
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::LevelOrder(slots) => size_of_val(&slots[..]),
            Self::Edges(edges) => size_of_val(&edges[..]),
        }
    }
}

impl Given {
    /// x, y and the later moves, in order.
    pub(crate) fn played(&self) -> Vec<i32> {
        self.x.iter().chain(&self.y).chain(self.moves.iter().flatten()).copied().collect()
    }

    /// The game on `tree`. Without x it asks for the best opening, if that is wanted.
    pub(crate) fn game(&self, tree: Tree, wants_opening: bool) -> Game {
        let mut game = match self.x {
            None if wants_opening => Game::opening(tree),
            x => Game::new(tree, x),
        };
        if let Some(n) = self.n {
            game = game.n(n);
        }
        if let Some(y) = self.y {
            game = game.y(y);
        }
        game.moves(self.moves.iter().flatten().copied())
    }
}
