//! Finding the form in which a JSON game holds its tree, and reading it so.

use super::{
    beside,
    document::{Found, Kind, Value},
    entries,
    envelope::Nest,
    links, nested, rows,
    vocabulary::{self, CHILDREN, GameKey, is_named_tree},
};
use crate::input::{
    columns::{self, Columns},
    draft::DraftTree,
    edges::{EdgeRows, Ends},
    fault::{Fault, quote},
    list,
    options::{ListFormat, Options},
    span::Span,
};

/// How a game holds its tree, and in which value.
#[derive(Clone, Copy)]
enum Form<'a> {
    /// A flat list, or a string that holds one.
    List(Value<'a>),
    /// The schema's `level_order`.
    LevelOrder(Value<'a>),
    /// Pairs, or the schema's `sources` and `targets`.
    Edges(Value<'a>),
    /// Nodes that are nested in this object, or else rows or links anywhere in the game.
    Objects(Value<'a>),
}

/// Reads the tree of a game that gives this `n`.
pub(super) fn read(game: Nest<'_>, n: Option<i32>, options: &Options) -> Result<DraftTree, Fault> {
    let (tree, read) = match form(game.inner)? {
        Form::List(list) => (read_list(list, options.format)?, list),
        Form::LevelOrder(form) => {
            let tree = read_list(form.get("values")?.unwrap_or(form), ListFormat::Auto)?;
            (DraftTree { is_packed: true, ..tree }, form)
        }
        // Edges often have the attributes of their nodes beside them, so only an envelope is checked.
        Form::Edges(edges) => (links::read_edges(game, edges, n, options)?, game.inner),
        Form::Objects(top) => {
            let candidates = rows::candidates(game.outer, options);
            if !is_nested(top, game.outer, candidates.as_deref().unwrap_or_default()) {
                let candidates = candidates.map_err(|cause| game.outer.fault(cause))?;
                return read_rows(game.outer, candidates, n, options);
            }
            (read_nested(game.inner, top)?, top)
        }
    };
    beside::refuse_nodes(game.outer, read, &tree, options)?;
    Ok(tree)
}

/// The fault of a value in which no tree is found.
pub(super) fn missing(value: Value<'_>) -> Fault {
    const MOST_SHOWN: usize = 10;
    let object = value.all().find(|it| it.is_object()).unwrap_or(value);
    let keys: Vec<_> = object.children().take(MOST_SHOWN).map(|it| quote(it.key())).collect();
    Fault::no_tree(&format!(
        "its keys are [{}]; give it as a list under \"root\", as \"edges\", nested as \
         \"children\", or as rows, whose id and parent --columns can name",
        keys.join(", ")
    ))
}

fn form(game: Value<'_>) -> Result<Form<'_>, Fault> {
    if !vocabulary::names_tree(game) {
        return Ok(Form::Objects(game));
    }
    let holds_tree =
        |member: Value<'_>| (is_form(member) && !is_unset_tree(member)) || is_unnamed_form(member);
    let mut tree = only_form(game, holds_tree)?.unwrap_or(game);
    if let Some(wrapped) = wrapped_form(tree)? {
        if wrapped.is_named("level_order") {
            return Ok(Form::LevelOrder(wrapped));
        }
        tree = wrapped;
    }
    let is_array_of_objects = !tree.is_object() && tree.children().any(Value::is_object);
    Ok(if is_array_of_objects {
        Form::Objects(game)
    } else if tree.is_named("edges") {
        Form::Edges(tree)
    } else if tree.is_object() {
        Form::Objects(tree)
    } else {
        Form::List(tree)
    })
}

fn is_form(member: Value<'_>) -> bool {
    is_named_tree(member) || member.is_named("level_order")
}

/// Whether a member is the schema's `tree` with none of its forms set, as generated code writes it.
fn is_unset_tree(member: Value<'_>) -> bool {
    member.is_named("tree") && member.is_object() && member.children().all(Value::is_null)
}

/// Whether a member holds links or children, and so would be a second tree beside one that is named.
fn is_unnamed_form(member: Value<'_>) -> bool {
    let holds_links = member.is_named("links") && member.all().any(|link| link.has("source"));
    holds_links || (member.is_named_any(&CHILDREN) && member.has_content())
}

/// The member of `object` that `is_form`. Of two, one would be ignored, so that is a fault.
fn only_form<'a>(object: Value<'a>, is_form: impl Fn(Value<'_>) -> bool) -> Found<'a> {
    let mut forms = object.children().filter(|&member| !member.is_null() && is_form(member));
    let Some(form) = forms.next() else { return Ok(None) };
    let Some(other) = forms.next() else { return Ok(Some(form)) };
    Err(other.fault(format!("give the tree as {} or in this form, not both", quote(form.key()))))
}

/// The form that a member named `tree` wraps, as it does in the server's request.
fn wrapped_form(tree: Value<'_>) -> Found<'_> {
    if !tree.is_named("tree") || vocabulary::is_node(tree) {
        return Ok(None);
    }
    let form = only_form(tree, |member| is_form(member) || member.is_named("text"))?;
    let misplaced = tree.children().find(|&member| GameKey::of(member).is_some());
    match (form, misplaced) {
        (Some(_), Some(member)) => Err(member.fault("this belongs beside \"tree\", not in it")),
        _ => Ok(form),
    }
}

fn read_list(list: Value<'_>, format: ListFormat) -> Result<DraftTree, Fault> {
    if list.kind() != Kind::Array {
        return list.read_text(|span| list::read_tree(span, format, None));
    }
    // The array has strings in it. Written out again, it gets the same spellings as any other list.
    let mut items = Vec::new();
    for item in list.children() {
        items.push(if item.is_null() { "null" } else { item.word()?.trim() });
    }
    let text = format!("[\"{}\"]", items.join("\",\""));
    let tree = list.read_text(|span| list::read_tree(Span { text: &text, ..span }, format, None));
    tree.map_err(|mut fault| {
        // An offset in that text would mean nothing in the input.
        fault.rejection.offset = None;
        fault
    })
}

/// Whether `top` is the top of a nested tree. Nodes that name their parents are read as rows instead,
/// wherever they are nested.
fn is_nested(top: Value<'_>, game: Value<'_>, candidates: &[Columns]) -> bool {
    (vocabulary::is_node(top) || top.is_named("root"))
        && !candidates.iter().any(|columns| rows::is_parent(top, game, columns))
}

/// Reads the rows or the links anywhere in `game`.
fn read_rows(
    game: Value<'_>,
    mut candidates: Vec<Columns>,
    n: Option<i32>,
    options: &Options,
) -> Result<DraftTree, Fault> {
    let Some((likeliest, others)) = candidates.split_first_mut() else {
        // Entries that start with a leaf have been held as rows.
        entries::refuse_if_joined(&game.children().collect::<Vec<_>>())?;
        return Err(missing(game));
    };
    likeliest.rows = rows::read(game, likeliest)?;
    for other in others {
        // A candidate that cannot be read has no rows, and so does not fit.
        other.rows = rows::read(game, other).unwrap_or_else(|_| EdgeRows::default());
    }
    let columns = columns::choose(candidates)?;
    match columns.ends {
        Ends::SourceAndTarget => links::to_tree(game, columns.rows, columns.ends, options),
        _ => columns.to_tree(n.is_some(), options),
    }
}

fn read_nested(game: Value<'_>, top: Value<'_>) -> Result<DraftTree, Fault> {
    let tree = nested::read(top)?;
    if !tree.has_more_than(1) {
        // A root without children may have them under a key that is not read.
        let may_hold_nodes = |member: &Value<'_>| {
            member.has_content() && !member.is_named_any(&["root", "tree", "moves"])
        };
        if let Some(member) = game.children().chain(top.children()).find(may_hold_nodes) {
            return Err(nested::may_hold_nodes(member));
        }
    }
    Ok(tree)
}
