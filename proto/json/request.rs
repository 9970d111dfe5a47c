//! A request, and its `tree`, which holds one of the schema's forms.

use serde::de::MapAccess;

use super::{
    Fault, UnknownKeys,
    fields::{Fields, Object},
    path::{Field, Path},
    scalars::{Id, MoveCount},
    tree::{Columns, List, Node, Packed, Pair, Tree},
    value::FromJson,
};
use crate::v1;

/// A request whose nodes are of the type `N`.
#[derive(Debug)]
pub struct Request<N> {
    /// The tree, if there is one.
    pub tree: Option<Tree<N>>,
    /// The first player's opening.
    pub x: Option<N>,
    /// The second player's reply.
    pub y: Option<N>,
    /// The moves after those two.
    pub moves: Vec<N>,
    /// The fields that name no node. Its others are unset.
    pub options: v1::SolveRequest,
}

#[derive(Clone, Copy)]
enum RequestField {
    Root,
    Tree,
    Edges,
    X,
    Y,
    N,
    Id,
    Moves,
    FindOpening,
    TopMoves,
    OnlyWinning,
    IncludeLine,
    IncludePlayed,
    IncludeBoard,
}

const ROOT: &str = "write a list such as [1,2,null,3], or put nested nodes in tree.root";
const SLOT: &str =
    "write a whole number from 0 to 2147483647 for a node, and null for a missing child";
const TREE: &str = "write an object such as {\"text\": \"[1,2,3]\"}, or put the list or its text in \
                    the top-level root";
const PAIRS: &str =
    "write a list of pairs such as [[1,2],[1,3]], or put sources and targets in tree.edges";
const PAIR: &str = "write each edge as a pair of nodes such as [1,2], and leave out a root's row";
const NODE: &str = "write one node, as a whole number from 0 to 2147483647";
const MOVES: &str = "write a list of nodes such as [4,5]";
const MOVE: &str = "write the node that was colored, and leave out a pass";
const FLAG: &str = "write true or false";

impl Fields for RequestField {
    const ALL: &[(Self, Field)] = &[
        (Self::Root, Field::list("root", ROOT, SLOT)),
        (Self::Tree, Field::single("tree", TREE)),
        (Self::Edges, Field::list("edges", PAIRS, PAIR)),
        (Self::X, Field::single("x", NODE)),
        (Self::Y, Field::single("y", NODE)),
        (Self::N, Field::single("n", "write the number of nodes, or leave it out")),
        (Self::Id, Field::single("id", "write a string or a whole number")),
        (Self::Moves, Field::list("moves", MOVES, MOVE)),
        (Self::FindOpening, Field::single("find_opening", FLAG)),
        (Self::TopMoves, Field::single("top_moves", "write how many moves to rate")),
        (Self::OnlyWinning, Field::single("only_winning", FLAG)),
        (Self::IncludeLine, Field::single("include_line", FLAG)),
        (Self::IncludePlayed, Field::single("include_played", FLAG)),
        (Self::IncludeBoard, Field::single("include_board", FLAG)),
    ];

    fn ignores(path: Path<'_>, key: &str) -> bool {
        path.context.unknown_keys == UnknownKeys::Ignore
            && !Self::resembled_by(key).is_some_and(|(field, _)| field.is_part_of_question())
    }

    fn redirect(key: &str) -> Option<&'static str> {
        FormField::find(key).map(|_| "put it inside tree")
    }
}

impl RequestField {
    /// A game that lacks one of these gets the answer to another question. One that lacks its tree
    /// gets no answer, and its id changes nothing.
    fn is_part_of_question(self) -> bool {
        !matches!(self, Self::Root | Self::Tree | Self::Edges | Self::Id)
    }
}

impl<'de, N: FromJson<'de>> FromJson<'de> for Request<N> {
    fn from_object<A: MapAccess<'de>>(path: Path<'_>, entries: A) -> Result<Self, A::Error> {
        let mut request =
            Self { tree: None, x: None, y: None, moves: Vec::new(), options: Default::default() };
        let mut root = None;
        let mut pairs = None;
        let mut form = None;
        let options = &mut request.options;
        let mut object = Object::new(path, entries);
        while let Some((field, value)) = object.next_field()? {
            match field {
                RequestField::Root => root = value.read()?.map(List::into_tree),
                RequestField::Tree => form = value.read()?.and_then(|Form(tree)| tree),
                RequestField::Edges => pairs = value.read()?.map(Pair::into_tree),
                RequestField::X => request.x = value.read()?,
                RequestField::Y => request.y = value.read()?,
                RequestField::N => options.n = value.read()?,
                RequestField::Id => {
                    options.id = value.read()?.map_or_else(String::new, |Id(id)| id)
                }
                RequestField::Moves => request.moves = value.read()?.unwrap_or_default(),
                RequestField::FindOpening => options.find_opening = value.read()? == Some(true),
                RequestField::TopMoves => {
                    options.top_moves = value.read()?.map_or(0, |MoveCount(count)| count);
                }
                RequestField::OnlyWinning => options.only_winning = value.read()? == Some(true),
                RequestField::IncludeLine => options.include_line = value.read()? == Some(true),
                RequestField::IncludePlayed => options.include_played = value.read()? == Some(true),
                RequestField::IncludeBoard => options.include_board = value.read()? == Some(true),
            }
        }
        let mut trees = [root, pairs, form].into_iter().flatten();
        request.tree = trees.next();
        if let (Some(first), Some(second)) = (&request.tree, trees.next()) {
            let fault = path.fault(first.given_beside(&second));
            return Err(path.report(Fault { field: first.field().to_owned(), ..fault }));
        }
        Ok(request)
    }
}

/// The schema's `Tree`. It is empty if all its forms are left out or null.
struct Form<N>(Option<Tree<N>>);

#[derive(Clone, Copy)]
enum FormField {
    Text,
    LevelOrder,
    Root,
    Edges,
}

const TEXT: &str =
    "put the list in quotes, as in \"[1,2,null,3]\", or put it in the top-level root as it is";
const LEVEL_ORDER: &str = "put the list under values, as in {\"values\": [1,2,-1,3]}, or put it in \
                           the top-level root, with null for a missing child";
const NESTED: &str = "write nested nodes such as {\"val\": 1, \"left\": {\"val\": 2}}, or put the \
                      list in the top-level root";
const COLUMNS: &str = "write two columns, as in {\"sources\": [1,1], \"targets\": [2,3]}, or put a \
                       list of pairs in the top-level edges";

impl Fields for FormField {
    const ALL: &[(Self, Field)] = &[
        (Self::Text, Field::single("text", TEXT)),
        (Self::LevelOrder, Field::single("level_order", LEVEL_ORDER)),
        (Self::Root, Field::single("root", NESTED)),
        (Self::Edges, Field::single("edges", COLUMNS)),
    ];

    fn redirect(key: &str) -> Option<&'static str> {
        match key {
            "values" => Some("put it inside tree.level_order"),
            "val" | "left" | "right" => Some("put the nested nodes inside tree.root"),
            "sources" | "targets" => Some("put it inside tree.edges"),
            _ => RequestField::find(key).map(|_| "put it beside tree, at the top of the request"),
        }
    }
}

impl<'de, N: FromJson<'de>> FromJson<'de> for Form<N> {
    const IS_OBJECT: bool = true;

    fn from_object<A: MapAccess<'de>>(path: Path<'_>, entries: A) -> Result<Self, A::Error> {
        let mut found: Option<Tree<N>> = None;
        let mut object = Object::new(path, entries);
        while let Some((field, value)) = object.next_field()? {
            let tree = match field {
                FormField::Text => value.read()?.map(Tree::Text),
                FormField::LevelOrder => value.read()?.map(Packed::into_tree),
                FormField::Root => value.read::<Node<N>>()?.map(Tree::Nested),
                FormField::Edges => value.read()?.map(Columns::into_tree),
            };
            if let (Some(first), Some(second)) = (&found, &tree) {
                return Err(path.refuse(first.given_beside(second)));
            }
            found = found.or(tree);
        }
        Ok(Self(found))
    }
}
