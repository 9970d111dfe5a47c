//! Recognizing Graphviz and Newick, which people try but which are not read, so that the error can
//! name the format.

use std::io;

use super::options::{ListFormat, Options};

/// Fails if `text` is in one of those formats. It is the input's first line that is not a comment, or
/// all of the input.
pub(super) fn refuse(text: &str, options: &Options) -> io::Result<()> {
    let text = text.trim();
    let start = text[..text.floor_char_boundary(200)].to_lowercase();
    let words: Vec<_> = start.trim_start_matches("strict ").split_whitespace().collect();
    let is_graph = match words[..] {
        ["digraph"] | ["digraph", _] => true,
        ["digraph" | "graph", ..] => start.contains('{') && !start.contains("= {"),
        [first, ..] => first.starts_with("digraph{") || first.starts_with("graph{"),
        [] => false,
    };
    let tree = text.trim_start_matches("[&R]").trim_start_matches("[&U]").trim_start();
    let is_newick = start.starts_with("#nexus")
        || (tree.starts_with('(') && text.ends_with(';') && options.format != ListFormat::Edges);
    if !is_graph && !is_newick {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "it looks like {}, which is not read; export the tree as a table of edges, with a header \
         such as parent,child",
        if is_graph { "Graphviz" } else { "Newick" }
    )))
}
