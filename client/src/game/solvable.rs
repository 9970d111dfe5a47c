//! What a client can solve.

use crate::{Error, Game, Solution};

/// What a client can solve: a [`Game`] or a [`KeyedGame`](crate::KeyedGame).
///
/// Use it to write code that takes either. It cannot be implemented outside this crate.
pub trait Solvable: Numbered<Self::Node> {
    /// How its solution names a node: by its value, or by its key.
    type Node;
}

/// Translates to the server's numbers and back. It cannot be named outside the crate.
pub trait Numbered<Node> {
    type Translation;

    fn numbered(self) -> (Game, Self::Translation);

    fn translate(
        translation: Self::Translation,
        result: Result<Solution, Error>,
    ) -> Result<Solution<Node>, Error>;
}

impl Solvable for Game {
    type Node = i32;
}

impl Numbered<i32> for Game {
    type Translation = ();

    fn numbered(self) -> (Game, ()) {
        (self, ())
    }

    fn translate((): (), result: Result<Solution, Error>) -> Result<Solution, Error> {
        result
    }
}
