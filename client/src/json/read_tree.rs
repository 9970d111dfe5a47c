//! Trees from JSON, in each form that a game may have. `N` is the type of a node.

use std::{fmt, hash::Hash};

use serde::{
    Deserialize, Deserializer,
    de::{Error, SeqAccess, Visitor},
};

use super::number::WholeNumber;
use crate::{KeyedTree, Tree};

pub(super) enum Form<N> {
    /// A level-order list, which holds only numbers.
    List(Tree),
    Pairs(Vec<(N, N)>),
    Columns(Columns<N>),
    Nested(Node<N>),
}

impl Form<WholeNumber> {
    pub(super) fn into_tree(self) -> Tree {
        match self {
            Self::List(tree) => tree,
            Self::Pairs(edges) => Tree::edges(edges.into_iter().map(|(a, b)| (a.0, b.0))),
            Self::Columns(Columns { sources, targets }) => {
                Tree::from_columns(values(sources), values(targets))
            }
            Self::Nested(root) => Tree::linked(Some(root), |Node { val, left, right }| {
                (val.0, left.map(|it| *it), right.map(|it| *it))
            }),
        }
    }
}

impl<K: Hash + Eq> Form<K> {
    pub(super) fn into_keyed_tree(self) -> Result<KeyedTree<K>, &'static str> {
        match self {
            Self::Pairs(edges) => Ok(KeyedTree::edges(edges)),
            Self::Nested(Node { val, left: None, right: None }) => Ok(KeyedTree::single(val)),
            _ => Err("a tree with keys is given as `edges`, a list of pairs"),
        }
    }
}

fn values(column: Option<Vec<WholeNumber>>) -> impl ExactSizeIterator<Item = i32> {
    column.unwrap_or_default().into_iter().map(|value| value.0)
}

/// The schema's `Tree`. It is sent as it is written, so the server's rule for a node 0 applies to it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"a tree, such as {"text": "[1, 2, 3]"}"#)]
pub(super) struct SchemaTree<N> {
    text: Option<String>,
    #[serde(alias = "levelOrder")]
    level_order: Option<Packed>,
    root: Option<Node<N>>,
    edges: Option<Columns<N>>,
}

impl<N> SchemaTree<N> {
    pub(super) fn into_forms(self) -> impl Iterator<Item = Form<N>> {
        let forms = [
            self.text.map(|text| Form::List(Tree::text(text))),
            self.level_order.map(|list| Form::List(Tree::from_packed(values(list.values)))),
            self.root.map(Form::Nested),
            self.edges.map(Form::Columns),
        ];
        forms.into_iter().flatten()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"a list under "values""#)]
struct Packed {
    values: Option<Vec<WholeNumber>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"lists under "sources" and "targets""#)]
pub(super) struct Columns<N> {
    sources: Option<Vec<N>>,
    targets: Option<Vec<N>>,
}

/// The format's own limit bounds the depth. That of `serde_json` is 128.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"a node, such as {"val": 1}"#)]
pub(super) struct Node<N> {
    val: N,
    left: Option<Box<Self>>,
    right: Option<Box<Self>>,
}

/// A level-order list with nulls, or a string that holds one.
pub(super) struct LevelOrderList(pub(super) Tree);

impl<'de> Deserialize<'de> for LevelOrderList {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LevelOrderVisitor).map(Self)
    }
}

struct LevelOrderVisitor;

impl<'de> Visitor<'de> for LevelOrderVisitor {
    type Value = Tree;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a level-order list, such as [1, null, 2]")
    }

    fn visit_str<E: Error>(self, list: &str) -> Result<Tree, E> {
        Ok(Tree::text(list))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Tree, A::Error> {
        let mut slots = Vec::new();
        while let Some(slot) = list.next_element::<Option<WholeNumber>>()? {
            slots.push(slot.map(|node| node.0));
        }
        Ok(Tree::level_order(slots))
    }
}
