//! The most memory that a request takes, from its arrival to the end of its reply, in bytes.

use crate::{
    Config,
    wire::{Form, Request},
};

// What a node takes at the peak of each stage, with all that earlier stages still hold.
const CHECKING_A_LIST: usize = 9;
const BUILDING_NESTED: usize = 28;
const BUILDING_EDGES: usize = 48;
const SOLVING_A_POSITION: usize = 52;

// What a listed move takes: in the solver, as a message, and encoded.
const RATED_MOVE: usize = 72;
const LINE_MOVE: usize = 32;

/// The cost of a request whose nodes have been counted.
pub(crate) fn of(request: &Request<'_>, config: &Config) -> usize {
    let question = &request.question;
    let (copy, building) = match request.tree.form() {
        // Two bytes of text can spell a slot of four.
        Form::Text => (2 * request.length, CHECKING_A_LIST),
        Form::LevelOrder | Form::List => (request.tree.copied_bytes(), CHECKING_A_LIST),
        Form::Nested => (0, BUILDING_NESTED),
        Form::Edges => (request.tree.copied_bytes(), BUILDING_EDGES),
    };
    let per_node = if request.is_classic() { building } else { SOLVING_A_POSITION };
    let nodes = request.tree.nodes();
    let listed = nodes.min(config.max_listed_moves);
    let line = if question.include_line { listed } else { 0 };
    request.length
        + copy
        + nodes * per_node
        + listed.min(question.top_moves) * RATED_MOVE
        + line * LINE_MOVE
}

/// The highest cost that a message of `length` bytes can turn out to have.
pub(crate) fn at_most(length: usize, config: &Config) -> usize {
    // No form spells a node in less than two bytes.
    let nodes = (length / 2 + 1).min(config.max_nodes);
    let lists = nodes.min(config.max_listed_moves).saturating_mul(RATED_MOVE + LINE_MOVE);
    let solving = nodes.saturating_mul(SOLVING_A_POSITION);
    length.saturating_mul(3).saturating_add(solving).saturating_add(lists)
}
