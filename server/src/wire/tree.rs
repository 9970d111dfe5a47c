//! The tree of a request: first measured in the request's own bytes, and built only once the limits allow.

use std::borrow::Cow;

use treecolor_solver::{LevelOrder, Nested, Question, Reason, Rejection, Tree, count_nodes, text};

use super::{
    checked::{CheckedTree, Solved},
    column::{self, Column},
    field::{self, Field, Payload, Undecodable},
    list, nested, nulls,
};

// The numbers of the two fields of `SolveRequest` that can hold the tree.
pub(super) const TREE: u32 = 2;
pub(super) const ROOT: u32 = 10;

/// The ways in which a tree can be written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Form {
    #[default]
    Text,
    LevelOrder,
    Nested,
    Edges,
    /// The request's own `root`: a list of numbers and nulls.
    List,
}

impl Form {
    /// The member of the oneof `Tree.form` that `field` is.
    fn of(field: Field<'_>) -> Option<Self> {
        match field.number {
            1 => Some(Self::Text),
            2 => Some(Self::LevelOrder),
            3 => Some(Self::Nested),
            4 => Some(Self::Edges),
            _ => None,
        }
    }

    fn field(self) -> &'static str {
        match self {
            Self::Text => "tree.text",
            Self::LevelOrder => "tree.level_order",
            Self::Nested => "tree.root",
            Self::Edges => "tree.edges",
            Self::List => "root",
        }
    }
}

/// A tree that has been measured, but neither checked nor built.
///
/// By protobuf's rules a form may come in several parts, which merge, and a part of another form
/// replaces all before it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MeasuredTree<'a> {
    /// The whole request, in which the parts can be found again.
    request: &'a [u8],
    /// Whether the request has the field `tree`, even an empty one.
    has_tree_field: bool,
    form: Form,
    /// How many parts there are, in all forms.
    parts: usize,
    /// How many of the first parts have been replaced by one of another form.
    replaced: usize,
    most_nodes: usize,
    /// The most slots that a [`Form::List`] has.
    most_slots: usize,
    text: &'a str,
    /// The `values` of a `level_order`, or the `sources` and the `targets` of edges.
    columns: [Column<'a>; 2],
}

impl<'a> MeasuredTree<'a> {
    pub(super) fn new(request: &'a [u8]) -> Self {
        Self { request, ..Self::default() }
    }

    /// Measures one occurrence of the request's `tree` field.
    pub(super) fn merge(&mut self, tree: &'a [u8]) -> Result<(), Rejection> {
        if self.form == Form::List {
            return Err(two_trees());
        }
        for field in field::all(tree) {
            let field = field.map_err(|fault| fault.in_field("tree"))?;
            if let Some(form) = Form::of(field) {
                self.add_part(form, field.payload).map_err(|fault| fault.in_field(form.field()))?;
            }
        }
        self.has_tree_field = true;
        Ok(())
    }

    /// Measures one occurrence of the request's `root` field.
    pub(super) fn merge_root(&mut self, list: &'a [u8]) -> Result<(), Rejection> {
        if self.has_tree_field {
            return Err(two_trees());
        }
        self.add_part(Form::List, Payload::Delimited(list)).map_err(|fault| fault.in_field("root"))
    }

    fn add_part(&mut self, form: Form, part: Payload<'a>) -> Result<(), Undecodable> {
        if form != self.form {
            self.change_form(form);
        }
        self.parts += 1;
        match form {
            Form::Text => {
                self.text = part.text()?;
                self.most_nodes = text::count_nodes(self.text);
            }
            Form::Nested => self.most_nodes += nested::most_below(part.bytes()?.len()),
            Form::List => {
                let size = list::Size::at_most(part.bytes()?.len());
                self.most_nodes += size.nodes;
                self.most_slots += size.slots;
            }
            Form::LevelOrder | Form::Edges => {
                for field in field::all(part.bytes()?) {
                    let Field { number, payload } = field?;
                    match (form, number) {
                        (_, 1) => self.most_nodes += self.columns[0].add(payload)?,
                        (Form::Edges, 2) => _ = self.columns[1].add(payload)?,
                        _ => {}
                    }
                }
            }
        }
        Ok(())
    }

    /// Forgets the parts so far, which one of this other form replaces.
    #[inline]
    fn change_form(&mut self, form: Form) {
        // Without parts there is nothing to forget, and a small game is spared the writes.
        if self.parts > 0 {
            let parts = self.parts;
            *self = Self { parts, replaced: parts, ..Self::new(self.request) };
        }
        self.form = form;
        // These forms are measured by their edges, and a tree has one node more than it has edges.
        self.most_nodes = usize::from(matches!(form, Form::Nested | Form::Edges));
    }

    pub(crate) fn form(&self) -> Form {
        self.form
    }

    /// The path of the field that holds the tree.
    pub(crate) fn field(&self) -> &'static str {
        self.form.field()
    }

    /// The number of nodes, if this is a tree. Until [`Self::count_exactly`] is called, it may be
    /// only the most that the tree's length allows.
    pub(crate) fn most_nodes(&self) -> usize {
        self.most_nodes
    }

    /// Makes [`Self::most_nodes`] exact, which may take a pass over the tree.
    pub(crate) fn count_exactly(&mut self) {
        match self.form {
            Form::LevelOrder => self.most_nodes = self.pieces_of_column(0).map(count_nodes).sum(),
            Form::List => {
                let size = list::Size::of(self.occurrences(ROOT));
                self.most_nodes = size.nodes;
                self.most_slots = size.slots;
            }
            Form::Nested => {
                self.most_nodes = 1 + self.current_parts().map(nested::count_below).sum::<usize>()
            }
            Form::Text | Form::Edges => {}
        }
    }

    /// The memory that it takes to join columns that came in pieces, or to read a list into slots.
    pub(crate) fn copied_bytes(&self) -> usize {
        self.columns.iter().map(Column::copied_bytes).sum::<usize>()
            + size_of::<i32>() * self.most_slots
    }

    /// Checks the tree and solves it. Between the two, `go_on` may stop the work by failing.
    pub(crate) fn solve<E: From<Rejection>>(
        &self,
        question: &Question,
        go_on: impl Fn() -> Result<(), E>,
    ) -> Result<Solved, E> {
        if self.parts == 0 {
            return Err(no_tree().into());
        }
        let locate = |rejection| self.locate(rejection);
        let solved = match self.form {
            Form::Text | Form::List => {
                let slots = self.read_slots().map_err(locate)?;
                let list = LevelOrder::new(&slots).map_err(locate)?;
                go_on()?;
                CheckedTree::Slots(&list).solve(question)
            }
            Form::LevelOrder => {
                let slots = self.column(0);
                nulls::check_list(&slots).map_err(locate)?;
                let list = LevelOrder::new(&slots).map_err(locate)?;
                go_on()?;
                CheckedTree::Packed(&list).solve(question)
            }
            Form::Nested => {
                let tree = self.build_nested().map_err(locate)?;
                go_on()?;
                CheckedTree::Built(&tree).solve(question)
            }
            Form::Edges => {
                let sources = self.column(0);
                let targets = self.column(1);
                nulls::check_edges(&sources, &targets, question.n).map_err(locate)?;
                let tree = Tree::from_edges(&sources, &targets).map_err(locate)?;
                go_on()?;
                let solved = CheckedTree::Built(&tree).solve(question);
                solved.map_err(|fault| nulls::explain_count(fault, &sources, &targets, question.n))
            }
        };
        Ok(solved?)
    }

    /// Gives a fault of the tree the path of its form. The solver knows only that it is in the tree.
    #[cold]
    fn locate(&self, mut rejection: Rejection) -> Rejection {
        self.field().clone_into(&mut rejection.field);
        rejection
    }

    /// The level-order slots of a text, or of the request's `root`.
    #[inline]
    fn read_slots(&self) -> Result<Vec<i32>, Rejection> {
        if self.form == Form::Text {
            return Ok(text::read(self.text)?);
        }
        let mut slots = Vec::with_capacity(self.most_slots);
        list::each_slot(self.occurrences(ROOT), |slot| slots.push(slot))?;
        Ok(slots)
    }

    fn build_nested(&self) -> Result<Tree, Rejection> {
        let mut nodes = Nested::with_capacity(self.most_nodes);
        for part in self.current_parts() {
            nested::merge(part, &mut nodes).map_err(|fault| fault.in_field(self.field()))?;
        }
        nodes.finish()
    }

    /// One of the `columns`, whole. It is copied only if it came in several pieces.
    #[inline]
    fn column(&self, index: usize) -> Cow<'a, [[u8; 4]]> {
        self.columns[index].gather(|| self.pieces_of_column(index))
    }

    fn pieces_of_column(&self, index: usize) -> impl Iterator<Item = &'a [[u8; 4]]> {
        let fields = self.current_parts().flat_map(field::readable);
        let pieces = fields.filter(move |field| field.number as usize == index + 1);
        pieces.flat_map(|field| column::values(field.payload))
    }

    /// The parts of `tree` that have not been replaced.
    fn current_parts(&self) -> impl Iterator<Item = &'a [u8]> {
        let fields = self.occurrences(TREE).flat_map(field::readable);
        let parts = fields.filter(|&field| Form::of(field).is_some()).skip(self.replaced);
        parts.flat_map(|part| part.payload.bytes())
    }

    /// The content of each occurrence of a field of the request.
    fn occurrences(&self, number: u32) -> impl Iterator<Item = &'a [u8]> {
        let fields = field::readable(self.request).filter(move |field| field.number == number);
        fields.flat_map(|field| field.payload.bytes())
    }
}

#[cold]
fn no_tree() -> Rejection {
    let message = "there is no tree; set root, tree.text, tree.level_order (tree.levelOrder in \
                   JavaScript), tree.root or tree.edges";
    Rejection::new(Reason::EmptyTree, "tree", message)
}

#[cold]
fn two_trees() -> Rejection {
    Rejection::new(Reason::Malformed, "root", "both root and tree are given; keep one of the two")
}
