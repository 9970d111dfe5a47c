//! `Tree`: first measured where it lies, and built only once the limits allow.

use treecolor_solver::{LevelOrder, Nested, Question, Reason, Rejection, Solution, Tree, text};

use super::{
    column::Column,
    field::{self, Field, Payload, Undecodable},
    nested,
    request::TREE,
};

/// The members of the `form` oneof, by field number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Form {
    #[default]
    Text = 1,
    LevelOrder = 2,
    Root = 3,
    Edges = 4,
}

impl Form {
    fn of(field: Field<'_>) -> Option<Self> {
        let forms = [Self::Text, Self::LevelOrder, Self::Root, Self::Edges];
        forms.into_iter().find(|&form| form as u32 == field.number)
    }

    fn field(self) -> &'static str {
        match self {
            Self::Text => "tree.text",
            Self::LevelOrder => "tree.level_order",
            Self::Root => "tree.root",
            Self::Edges => "tree.edges",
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
    form: Form,
    /// How many parts there are, and how many of those have been replaced.
    parts: usize,
    replaced: usize,
    nodes: usize,
    text: &'a str,
    columns: [Column<'a>; 2],
}

/// A checked tree, in the shape that is cheapest to solve.
#[derive(Clone, Copy, Debug)]
pub(crate) enum CheckedTree<'a> {
    Text(&'a LevelOrder<'a, i32>),
    LevelOrder(&'a LevelOrder<'a, [u8; 4]>),
    Built(&'a Tree),
}

impl CheckedTree<'_> {
    pub(crate) fn solve(self, question: &Question) -> Result<Solution, Rejection> {
        match self {
            Self::Text(list) => list.solve(question),
            Self::LevelOrder(list) => list.solve(question),
            Self::Built(tree) => tree.solve(question),
        }
    }
}

impl<'a> MeasuredTree<'a> {
    pub(super) fn new(request: &'a [u8]) -> Self {
        Self { request, ..Self::default() }
    }

    /// Measures one occurrence of the request's `tree` field.
    pub(super) fn merge(&mut self, tree: &'a [u8]) -> Result<(), Rejection> {
        for field in field::all(tree) {
            let field = field.map_err(|fault| fault.in_field("tree"))?;
            if let Some(form) = Form::of(field) {
                self.add_part(form, field.payload).map_err(|fault| fault.in_field(form.field()))?;
            }
        }
        Ok(())
    }

    fn add_part(&mut self, form: Form, part: Payload<'a>) -> Result<(), Undecodable> {
        if form != self.form {
            let nodes = usize::from(matches!(form, Form::Root | Form::Edges));
            let parts = self.parts;
            *self = Self { form, parts, replaced: parts, nodes, ..Self::new(self.request) };
        }
        self.parts += 1;
        match form {
            Form::Text => {
                self.text = part.text()?;
                self.nodes = text::count_nodes(self.text);
            }
            Form::Root => self.nodes += nested::count_below(part.bytes()?)?,
            Form::LevelOrder | Form::Edges => {
                for field in field::all(part.bytes()?) {
                    let Field { number, payload } = field?;
                    match (form, number) {
                        (Form::LevelOrder, 1) => self.nodes += count(self.columns[0].add(payload)?),
                        (Form::Edges, 1) => self.nodes += self.columns[0].add(payload)?.len(),
                        (Form::Edges, 2) => drop(self.columns[1].add(payload)?),
                        _ => {}
                    }
                }
            }
        }
        Ok(())
    }

    pub(crate) fn form(&self) -> Form {
        self.form
    }

    /// The path of the field that holds the tree.
    pub(crate) fn field(&self) -> &'static str {
        self.form.field()
    }

    /// The number of nodes, if this is a tree.
    pub(crate) fn nodes(&self) -> usize {
        self.nodes
    }

    /// The memory that it takes to join columns that came in pieces.
    pub(crate) fn copied_bytes(&self) -> usize {
        self.columns.iter().map(Column::copied_bytes).sum()
    }

    /// Checks the tree and lends it to `then`, since it may borrow from buffers made here.
    pub(crate) fn check<T, E: From<Rejection>>(
        &self,
        then: impl FnOnce(CheckedTree<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        if self.parts == 0 {
            let message =
                "there is no tree; set tree.text, tree.level_order, tree.root or tree.edges";
            return Err(Rejection::new(Reason::EmptyTree, "tree", message).into());
        }
        let locate = |mut rejection: Rejection| {
            self.field().clone_into(&mut rejection.field);
            rejection
        };
        let column = |index: usize| {
            let fields = self.current_parts().flat_map(field::sound);
            let pieces = fields.filter(move |field| field.number as usize == index + 1);
            self.columns[index].gather(pieces.map(|field| field.payload))
        };
        match self.form {
            Form::Text => {
                let slots = text::read(self.text).map_err(|error| locate(error.into()))?;
                then(CheckedTree::Text(&LevelOrder::new(&slots).map_err(locate)?))
            }
            Form::LevelOrder => {
                then(CheckedTree::LevelOrder(&LevelOrder::new(&column(0)).map_err(locate)?))
            }
            Form::Root => then(CheckedTree::Built(&self.build_nested().map_err(locate)?)),
            Form::Edges => {
                then(CheckedTree::Built(&Tree::from_edges(&column(0), &column(1)).map_err(locate)?))
            }
        }
    }

    fn build_nested(&self) -> Result<Tree, Rejection> {
        let mut nodes = Nested::with_capacity(self.nodes);
        for part in self.current_parts() {
            nested::merge(part, &mut nodes).map_err(|fault| fault.in_field(self.field()))?;
        }
        nodes.finish()
    }

    fn current_parts(&self) -> impl Iterator<Item = &'a [u8]> {
        let trees = field::sound(self.request).filter(|field| field.number == TREE);
        let fields = trees.flat_map(|tree| tree.payload.bytes()).flat_map(field::sound);
        let parts = fields.filter(|&field| Form::of(field).is_some()).skip(self.replaced);
        parts.flat_map(|part| part.payload.bytes())
    }
}

/// How many of the slots hold a node.
fn count(slots: &[[u8; 4]]) -> usize {
    slots.iter().map(|&slot| u32::from(i32::from_le_bytes(slot) >= 0)).sum::<u32>() as usize
}
