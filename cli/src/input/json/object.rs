//! Reading the members of a game's object in one pass. A tree in one of the usual forms is built
//! where it is met, and other values are kept as text.

use std::borrow::Cow;

use super::{
    cursor::{self, Cursor},
    nested,
};
use crate::input::{
    draft::DraftTree,
    edges::EdgeRows,
    error::{InputError, Span, quote},
    list,
    options::ListFormat,
    pairs,
};

/// The keys of an object that have a meaning here.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Member {
    Id,
    Root,
    Edges,
    N,
    X,
    Y,
    Moves,
    Expected,
    Output,
    FindOpening,
    TopMoves,
    OnlyWinning,
    IncludeLine,
    Tree,
    Graph,
    Text,
    LevelOrder,
    Links,
    Nodes,
    Val,
    Children,
}

impl Member {
    /// The member that `key` names, in any letter case.
    fn named(key: &str) -> Option<Self> {
        Some(match key {
            "id" => Self::Id,
            "root" => Self::Root,
            "edges" => Self::Edges,
            "n" => Self::N,
            "x" => Self::X,
            "y" => Self::Y,
            "moves" => Self::Moves,
            "expected" => Self::Expected,
            "output" => Self::Output,
            "find_opening" | "findopening" => Self::FindOpening,
            "top_moves" | "topmoves" => Self::TopMoves,
            "only_winning" | "onlywinning" => Self::OnlyWinning,
            "include_line" | "includeline" => Self::IncludeLine,
            "tree" => Self::Tree,
            "graph" => Self::Graph,
            "text" => Self::Text,
            "level_order" | "levelorder" => Self::LevelOrder,
            "links" => Self::Links,
            "nodes" => Self::Nodes,
            "val" => Self::Val,
            "children" | "left" | "right" => Self::Children,
            _ if key.contains(|c: char| c.is_ascii_uppercase()) || key.trim() != key => {
                return Self::named(&key.trim().to_ascii_lowercase());
            }
            _ => return None,
        })
    }
}

/// The members of a game's object.
pub(super) struct Object<'a> {
    /// The object's text.
    pub(super) json: Span<'a>,
    /// The text of each member that is not null, indexed by [`Member`].
    values: [Option<&'a str>; Member::Children as usize + 1],
    /// The tree of `root`, if that is an array or a nested node.
    pub(super) root: Option<DraftTree>,
    /// The rows of `edges`, if that is an array of pairs.
    pub(super) pairs: Option<EdgeRows<'a>>,
    /// The members with other keys whose values are objects or arrays. One may hold rows.
    pub(super) unknown: Vec<(Cow<'a, str>, Span<'a>)>,
}

impl<'a> Object<'a> {
    /// Reads the object that `json` starts with.
    pub(super) fn read(json: Span<'a>, format: ListFormat) -> Result<Self, InputError> {
        let mut object =
            Self { json, values: Default::default(), root: None, pairs: None, unknown: Vec::new() };
        let (mut cursor, mut seen) = (Cursor::new(json), 0_u32);
        if !cursor.enter(b'{') {
            return Err(cursor.unexpected("expected an object"));
        }
        while let Some(key) = cursor.next_key()? {
            let (member, first) = (Member::named(&key), cursor.peek());
            let start = cursor.rest;
            let has_pairs = || start.text[1..].trim_ascii_start().starts_with('[');
            match (member, first) {
                (Some(Member::Root), Some(b'[')) => {
                    let end = memchr::memchr(b']', start.text.as_bytes())
                        .map_or(start.text.len(), |at| at + 1);
                    object.root = Some(list::read_tree(start.of(&start.text[..end]), format)?);
                    cursor.rest = start.skip(end);
                }
                (Some(Member::Root), Some(b'{')) => object.root = Some(nested::read(&mut cursor)?),
                (Some(Member::Edges), Some(b'[')) if has_pairs() => {
                    object.pairs = Some(pairs::read(&mut cursor.rest)?);
                }
                _ => _ = cursor.value()?,
            }
            let value = start.of(&start.text[..start.text.len() - cursor.rest.text.len()]);
            let Some(member) = member else {
                object.unknown.extend(cursor::is_container(value).then_some((key, value)));
                continue;
            };
            if seen & 1 << member as u32 != 0 && member != Member::Children {
                return Err(value.error(format!("{} is given twice; keep one", quote(&key))));
            }
            seen |= 1 << member as u32;
            if value.text != "null" {
                object.values[member as usize] = Some(value.text);
            }
        }
        object.json.text = &json.text[..json.text.len() - cursor.rest.text.len()];
        Ok(object)
    }

    pub(super) fn get(&self, member: Member) -> Option<Span<'a>> {
        self.values[member as usize].map(|value| self.json.of(value))
    }

    /// The member, if it is an object or an array.
    pub(super) fn container(&self, member: Member) -> Option<Span<'a>> {
        self.get(member).filter(|&value| cursor::is_container(value))
    }

    /// Whether the object holds a tree. If not, it may be one row of a tree.
    pub(super) fn has_tree(&self) -> bool {
        let is_tree =
            |value: Span<'_>| value.text.starts_with(['{', '[']) || value.text.starts_with("\"[");
        [Member::Root, Member::Edges, Member::Tree, Member::Nodes]
            .into_iter()
            .any(|it| self.get(it).is_some_and(is_tree))
            || self.get(Member::Children).is_some_and(|value| value.text.contains('{'))
    }

    /// Whether the object is itself the top node of a tree.
    pub(super) fn is_node(&self) -> bool {
        let has = |member| self.get(member).is_some();
        (has(Member::Val) || has(Member::Children))
            && !(has(Member::Root) || has(Member::Edges) || self.container(Member::Tree).is_some())
    }

    pub(super) fn id(&self) -> Result<Option<String>, InputError> {
        self.get(Member::Id).filter(|_| !self.is_node()).map(id).transpose()
    }
}

pub(super) fn id(value: Span<'_>) -> Result<String, InputError> {
    if cursor::is_container(value) {
        return Err(value.error("\"id\" must be a string or a number"));
    }
    cursor::word(value).map(Cow::into_owned)
}
