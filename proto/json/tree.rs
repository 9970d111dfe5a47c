//! The forms in which a tree can be written.

use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, MapAccess, SeqAccess},
};

use super::{
    Fault,
    fields::{Fields, Object},
    path::{Field, Path},
    value::{self, At, FromJson, Scalar},
};

/// A tree as it was written, with nodes of the type `N`. A level-order list holds only numbers.
#[derive(Debug)]
pub enum Tree<N> {
    /// `root`, a level-order list with nulls.
    List(Slots),
    /// `root` as a string.
    ListText(String),
    /// `edges` at the top of the request. Both ends of each pair are nodes, so a 0 needs no `n`.
    Pairs(Vec<(N, N)>),
    /// `tree.text`.
    Text(String),
    /// `tree.level_order`.
    LevelOrder(Vec<i32>),
    /// `tree.root`.
    Nested(Node<N>),
    /// `tree.edges`.
    Edges {
        /// One end of each edge.
        sources: Vec<N>,
        /// The other end of each edge.
        targets: Vec<N>,
    },
}

impl<N> Tree<N> {
    /// The path of the field that holds the tree.
    pub fn field(&self) -> &'static str {
        match self {
            Self::List(_) | Self::ListText(_) => "root",
            Self::Pairs(_) => "edges",
            Self::Text(_) => "tree.text",
            Self::LevelOrder(_) => "tree.level_order",
            Self::Nested(_) => "tree.root",
            Self::Edges { .. } => "tree.edges",
        }
    }

    /// The message for a request that has both trees.
    pub(super) fn given_beside(&self, other: &Self) -> String {
        format!("both {} and {} are given; keep one of the two", self.field(), other.field())
    }
}

/// The items of `root`. They are packed as they are read, because nulls come at random, and each
/// further pass that told them from nodes would cost a wrong branch for every other item.
#[derive(Debug, Default)]
pub struct Slots {
    /// The items, with -1 for a null.
    pub packed: Vec<i32>,
    /// The position of the first negative number. No node has such a value, and it is no null either.
    pub first_negative: Option<usize>,
}

/// The top-level `root`.
pub(super) enum List {
    Slots(Slots),
    Text(String),
}

impl List {
    pub(super) fn into_tree<N>(self) -> Tree<N> {
        match self {
            Self::Slots(slots) => Tree::List(slots),
            Self::Text(text) => Tree::ListText(text),
        }
    }
}

impl<'de> FromJson<'de> for List {
    fn from_scalar(scalar: Scalar<'_>) -> Option<Self> {
        String::from_scalar(scalar).map(Self::Text)
    }

    fn from_list<A: SeqAccess<'de>>(path: Path<'_>, mut list: A) -> Result<Option<Self>, A::Error> {
        let mut slots = Slots::default();
        loop {
            let index = slots.packed.len();
            let Some(item) = list.next_element_seed(At::new(path.item(index)))? else { break };
            if item.is_some_and(i32::is_negative) {
                slots.first_negative.get_or_insert(index);
            }
            slots.packed.push(item.unwrap_or(-1));
        }
        Ok(Some(Self::Slots(slots)))
    }
}

/// An item of the top-level `edges`.
pub(super) struct Pair<N>(N, N);

impl<N> Pair<N> {
    pub(super) fn into_tree(pairs: Vec<Self>) -> Tree<N> {
        Tree::Pairs(pairs.into_iter().map(|Self(source, target)| (source, target)).collect())
    }
}

impl<'de, N: FromJson<'de>> FromJson<'de> for Pair<N> {
    #[inline]
    fn from_list<A: SeqAccess<'de>>(path: Path<'_>, mut list: A) -> Result<Option<Self>, A::Error> {
        let Some(source) = value::next_item(path.item(0), &mut list)? else {
            return Err(path.mismatch("an empty list"));
        };
        let Some(target) = value::next_item(path.item(1), &mut list)? else {
            return Err(path.mismatch("a list of one item"));
        };
        match list.next_element::<IgnoredAny>()? {
            None => Ok(Some(Self(source, target))),
            Some(_) => Err(path.mismatch("a list of more than two items")),
        }
    }
}

/// The schema's `LevelOrder`.
pub(super) struct Packed(Vec<i32>);

#[derive(Clone, Copy)]
struct Values;

const VALUES: &str = "write a list such as [1,2,-1,3]";
const VALUE: &str = "write a whole number for a node and -1 for a missing child, or put a list with \
                     nulls in the top-level root";

impl Fields for Values {
    const ALL: &[(Self, Field)] = &[(Self, Field::list("values", VALUES, VALUE))];
}

impl Packed {
    pub(super) fn into_tree<N>(self) -> Tree<N> {
        Tree::LevelOrder(self.0)
    }
}

impl<'de> FromJson<'de> for Packed {
    const IS_OBJECT: bool = true;

    fn from_object<A: MapAccess<'de>>(path: Path<'_>, entries: A) -> Result<Self, A::Error> {
        let mut values = None;
        let mut object = Object::new(path, entries);
        while let Some((Values, value)) = object.next_field()? {
            values = value.read()?;
        }
        Ok(Self(values.unwrap_or_default()))
    }

    /// A binary format may save an object as a list of its fields' values.
    fn from_list<A: SeqAccess<'de>>(path: Path<'_>, mut list: A) -> Result<Option<Self>, A::Error> {
        if !path.context.is_binary {
            return value::only_item(path, list);
        }
        Ok(value::next_item(path, &mut list)?.map(Self))
    }
}

/// The schema's `Edges`.
pub(super) struct Columns<N> {
    sources: Vec<N>,
    targets: Vec<N>,
}

#[derive(Clone, Copy)]
enum Column {
    Sources,
    Targets,
}

const COLUMN: &str = "write a list with one node for each edge";
const END: &str = "write a whole number for each end of an edge, and leave out a root's row";

impl Fields for Column {
    const ALL: &[(Self, Field)] = &[
        (Self::Sources, Field::list("sources", COLUMN, END)),
        (Self::Targets, Field::list("targets", COLUMN, END)),
    ];
}

impl<N> Columns<N> {
    pub(super) fn into_tree(self) -> Tree<N> {
        Tree::Edges { sources: self.sources, targets: self.targets }
    }
}

impl<'de, N: FromJson<'de>> FromJson<'de> for Columns<N> {
    const IS_OBJECT: bool = true;

    fn from_object<A: MapAccess<'de>>(path: Path<'_>, entries: A) -> Result<Self, A::Error> {
        let mut columns = Self { sources: Vec::new(), targets: Vec::new() };
        let mut object = Object::new(path, entries);
        while let Some((column, value)) = object.next_field()? {
            let ends = value.read()?.unwrap_or_default();
            match column {
                Column::Sources => columns.sources = ends,
                Column::Targets => columns.targets = ends,
            }
        }
        Ok(columns)
    }

    /// A binary format may save an object as a list of its fields' values. In JSON, a list of two
    /// lists is two pairs, and reading it as columns would give another tree.
    fn from_list<A: SeqAccess<'de>>(path: Path<'_>, mut list: A) -> Result<Option<Self>, A::Error> {
        if !path.context.is_binary {
            return value::only_item(path, list);
        }
        let sources = value::next_item(path, &mut list)?.unwrap_or_default();
        let targets = value::next_item(path, &mut list)?.unwrap_or_default();
        Ok(Some(Self { sources, targets }))
    }
}

/// A node of `tree.root`, with all that lies below it. It is at most [`Node::MAX_DEPTH`] nodes deep.
#[derive(Debug)]
pub struct Node<N> {
    /// The node itself.
    pub val: N,
    /// Its left child, if it has one.
    pub left: Option<Box<Self>>,
    /// Its right child, if it has one.
    pub right: Option<Box<Self>>,
}

#[derive(Clone, Copy)]
enum NodeField {
    Val,
    Left,
    Right,
}

const VAL: &str = "write a whole number from 0 to 2147483647";
const CHILD: &str = "write a node such as {\"val\": 2}, or null for a missing child";

impl Fields for NodeField {
    const ALL: &[(Self, Field)] = &[
        (Self::Val, Field::single("val", VAL)),
        (Self::Left, Field::single("left", CHILD)),
        (Self::Right, Field::single("right", CHILD)),
    ];
}

impl<N> Node<N> {
    /// serde reads nested values by recursion, so serde_json stops at 127 levels. The request and its
    /// `tree` take two of those.
    pub const MAX_DEPTH: usize = 125;
}

impl<'de, N: FromJson<'de>> FromJson<'de> for Node<N> {
    const IS_OBJECT: bool = true;

    /// The depth is checked here, before the deserializer has entered the node.
    #[inline]
    fn read<D: Deserializer<'de>>(path: Path<'_>, json: D) -> Result<Option<Self>, D::Error> {
        let nodes_above = path.depth - 2;
        if nodes_above < Self::MAX_DEPTH {
            return json.deserialize_any(At::new(path));
        }
        if Option::<IgnoredAny>::deserialize(json)?.is_none() {
            return Ok(None);
        }
        let message = format!(
            "tree.root is more than {} nodes deep, which is the limit in JSON; send the tree as a \
             list or as edges, or use gRPC",
            Self::MAX_DEPTH
        );
        Err(path.report(Fault { is_past_limit: true, ..path.fault(message) }))
    }

    fn from_object<A: MapAccess<'de>>(path: Path<'_>, entries: A) -> Result<Self, A::Error> {
        let mut val = None;
        let mut left = None;
        let mut right = None;
        let mut object = Object::new(path, entries);
        while let Some((field, value)) = object.next_field()? {
            match field {
                NodeField::Val => val = value.read()?,
                NodeField::Left => left = value.read()?.map(Box::new),
                NodeField::Right => right = value.read()?.map(Box::new),
            }
        }
        let Some(val) = val else {
            let advice = "give every node a val, and write null for a missing child";
            return Err(path.refuse(format!("{path} has no val; {advice}")));
        };
        Ok(Self { val, left, right })
    }
}
