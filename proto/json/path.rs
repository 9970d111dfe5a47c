//! Where a value stands in a request, and the words for a fault there.

use std::{cell::Cell, fmt, iter};

use serde::de::Error;

use super::UnknownKeys;

const REQUEST_ADVICE: &str = r#"write one game as an object, such as {"root": [1,2,3], "x": 1}"#;

/// A mistake in the shape of a request.
#[derive(Debug)]
pub struct Fault {
    /// What is wrong, where, and how to mend it.
    pub message: String,
    /// The field at fault, as in a `Rejection`. Anywhere within a tree, it is the tree's form.
    pub field: String,
    /// The position, from 0, of the list's item or the edge at fault.
    pub index: Option<usize>,
    /// Whether the request is only past a limit, and not malformed.
    pub is_past_limit: bool,
}

/// What holds for the whole of one request.
pub(super) struct Context {
    pub(super) unknown_keys: UnknownKeys,
    /// Whether the format is not JSON but a binary one, such as MessagePack.
    pub(super) is_binary: bool,
    /// serde's errors carry only a message, so the rest of a fault is left here.
    pub(super) fault: Cell<Option<Fault>>,
}

/// A field of an object.
#[derive(Debug)]
pub(super) struct Field {
    /// Its name in the schema, in snake case.
    pub(super) name: &'static str,
    /// What to tell someone who has put the wrong thing in it.
    advice: &'static str,
    /// What to tell someone who has put the wrong thing in one of its items.
    item_advice: &'static str,
}

impl Field {
    /// A field that holds one value.
    pub(super) const fn single(name: &'static str, advice: &'static str) -> Self {
        Self::list(name, advice, advice)
    }

    pub(super) const fn list(
        name: &'static str,
        advice: &'static str,
        item_advice: &'static str,
    ) -> Self {
        Self { name, advice, item_advice }
    }
}

/// The way from the request to a value. Each step borrows the one before, so a path allocates nothing.
#[derive(Clone, Copy)]
pub struct Path<'a> {
    pub(super) context: &'a Context,
    parent: Option<&'a Path<'a>>,
    step: Step,
    /// How many objects and lists the value lies in.
    pub(super) depth: usize,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Request,
    Field(&'static Field),
    Item(usize),
    /// The item of a list that stands where one value belongs.
    OnlyItem,
}

impl<'a> Path<'a> {
    pub(super) fn of_request(context: &'a Context) -> Self {
        Self { context, parent: None, step: Step::Request, depth: 0 }
    }

    #[inline]
    pub(super) fn field(&'a self, field: &'static Field) -> Self {
        self.then(Step::Field(field))
    }

    #[inline]
    pub(super) fn item(&'a self, index: usize) -> Self {
        self.then(Step::Item(index))
    }

    pub(super) fn only_item(&'a self) -> Self {
        self.then(Step::OnlyItem)
    }

    #[inline]
    fn then(&'a self, step: Step) -> Self {
        Self { context: self.context, parent: Some(self), step, depth: self.depth + 1 }
    }

    pub(super) fn is_request(&self) -> bool {
        matches!(self.step, Step::Request)
    }

    pub(super) fn is_field(&self) -> bool {
        matches!(self.step, Step::Field(_))
    }

    /// Refuses the value here, which is `found` and should be something else.
    #[cold]
    pub(super) fn mismatch<E: Error>(self, found: impl fmt::Display) -> E {
        let advice = match (self.fields().last(), self.step) {
            (None, _) => REQUEST_ADVICE,
            (Some(field), Step::Item(_)) => field.item_advice,
            (Some(field), _) => field.advice,
        };
        match self.step {
            Step::OnlyItem => self.refuse(format!("{self} is a list; {advice}")),
            _ => self.refuse(format!("{self} is {found}; {advice}")),
        }
    }

    /// Refuses the value here with this message.
    #[cold]
    pub(super) fn refuse<E: Error>(self, message: String) -> E {
        self.report(self.fault(message))
    }

    /// A fault of the value here.
    pub(super) fn fault(&self, message: String) -> Fault {
        let names: Vec<_> = self.fields().iter().map(|field| field.name).collect();
        let index = self.steps().into_iter().find_map(|step| match step {
            Step::Item(index) => Some(index),
            _ => None,
        });
        let (field, index) = match (&names[..], index) {
            ([], _) => (String::new(), None),
            (["moves"], Some(index)) => (format!("moves[{index}]"), None),
            (["tree", form, ..], _) => (format!("tree.{form}"), index),
            ([name, ..], _) => ((*name).to_owned(), index),
        };
        Fault { message, field, index, is_past_limit: false }
    }

    /// Keeps the fault for [`read`](super::read), and returns the error that ends the reading.
    pub(super) fn report<E: Error>(&self, fault: Fault) -> E {
        let error = E::custom(&fault.message);
        self.context.fault.set(Some(fault));
        error
    }

    /// The steps from the request to here.
    fn steps(&self) -> Vec<Step> {
        let paths = iter::successors(Some(self), |path| path.parent);
        let mut steps: Vec<_> = paths.map(|path| path.step).collect();
        steps.reverse();
        steps
    }

    fn fields(&self) -> Vec<&'static Field> {
        let field = |step| match step {
            Step::Field(field) => Some(field),
            _ => None,
        };
        self.steps().into_iter().filter_map(field).collect()
    }
}

/// Writes a path such as `tree.edges.sources[3]`.
impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_request() {
            return f.write_str("the request");
        }
        let mut separator = "";
        for step in self.steps() {
            match step {
                Step::Field(field) => {
                    write!(f, "{separator}{}", field.name)?;
                    separator = ".";
                }
                Step::Item(index) => write!(f, "[{index}]")?,
                Step::Request | Step::OnlyItem => {}
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The start of a sender's text in quotes, with its control characters escaped.
pub(super) fn quote(text: &str) -> String {
    const MOST_CHARACTERS: usize = 40;
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
