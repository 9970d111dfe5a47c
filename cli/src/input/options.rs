//! The flags that say how to read the input.

/// How to read the input.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Input")]
pub(crate) struct Options {
    /// How a list is laid out
    #[arg(long, value_name = "FORMAT", default_value = "auto")]
    pub(super) format: ListFormat,
    /// The two columns of a table, by name or by position from 1
    #[arg(long, value_name = "CHILD,PARENT", value_parser = column_pair)]
    pub(super) columns: Option<[String; 2]>,
    /// This parent, which has no row of its own, is a node
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    pub(super) root: Option<String>,
    /// This parent stands for none
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    pub(super) no_parent: Option<String>,
    /// Leave out the first N lines
    #[arg(long, value_name = "N")]
    pub(super) skip_rows: Option<u64>,
    /// Refuse a game whose text is longer
    #[arg(long, value_name = "SIZE", value_parser = crate::flags::size, default_value = "512MiB", hide_short_help = true)]
    pub(super) max_game_size: usize,
    /// The command sets this to its `--max-nodes`.
    #[arg(skip = usize::MAX)]
    pub(crate) max_nodes: usize,
}

impl Options {
    /// The most numbers or JSON items that are read of one game. Nodes can be counted only at its
    /// end, so this allows several items for each.
    pub(super) fn most_items(&self) -> usize {
        self.max_nodes.saturating_mul(8).saturating_add(100_000)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum ListFormat {
    /// Level-order lists, examples, JSON or edges, told apart by their look
    Auto,
    /// Lists are heap-indexed, with the children of item i at 2i+1 and 2i+2
    Heap,
    /// Lists give the parent of nodes 0, 1, 2 and so on, with -1 at the root
    Parents,
    /// Each list is one edge, such as [0,1], and together they form one tree
    #[allow(rustdoc::broken_intra_doc_links, reason = "this is the text of --help")]
    Edges,
    /// Lists are in preorder, with a null for each missing child
    Preorder,
    /// Lists are in N-ary level order, with a null after the root and after each node's children
    Nary,
}

fn column_pair(text: &str) -> Result<[String; 2], &'static str> {
    let columns: Vec<_> = text.split(',').map(str::trim).collect();
    match columns[..] {
        ["0", _] | [_, "0"] => Err("positions start at 1"),
        [child, parent] if !child.is_empty() && !parent.is_empty() && child != parent => {
            Ok([child, parent].map(str::to_owned))
        }
        _ => Err("give two different columns, such as id,parent_id or 1,2"),
    }
}
