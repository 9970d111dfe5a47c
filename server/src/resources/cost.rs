//! What a request costs, as judged before it is solved: its memory, its time and its reply.

#[cfg(test)]
mod tests;

use std::time::Duration;

use crate::{
    Config,
    wire::{Form, Request},
};

/// A game whose [`time`] is longer than this goes to a thread, so that it holds up no other call.
pub(crate) const MAX_TIME_ON_THE_SPOT: Duration = Duration::from_micros(150);

// These are the bytes that a node takes at the peak of each stage, with all that earlier stages
// still hold.
const CHECKING_A_LIST: usize = 9;
const BUILDING_NESTED: usize = 28;
const BUILDING_EDGES: usize = 33;
const SOLVING_A_POSITION: usize = 48;
/// This allows for tables that are rounded up, and for the words of a rejection.
const ANY_REQUEST: usize = 1 << 10;

// These are the most bytes that a listed move takes in a reply. The solver's own lists, and an
// encoded line, fit in what the position took at its peak.
const ENCODED_RATED_MOVE: usize = 24;
const ENCODED_LINE_MOVE: usize = 10;

// This is what a node of the board takes in the solver's list, and at most in a reply.
const BOARD_NODE: usize = size_of::<treecolor_solver::BoardNode>();
const ENCODED_BOARD_NODE: usize = 24;

/// Whether it matters that a tree has fewer nodes than its length allows. Counting them takes a pass
/// over it, so a classic question that is far from every limit is charged for its length.
pub(crate) fn needs_exact_count(request: &Request<'_>, config: &Config) -> bool {
    !request.is_classic()
        || request.tree.most_nodes() > config.max_nodes
        || memory(request, config) > config.memory_budget / 32
}

/// The most bytes that a request takes, from its arrival to the end of its reply.
pub(crate) fn memory(request: &Request<'_>, config: &Config) -> usize {
    let (copy, building) = match request.tree.form() {
        // Two bytes of text can spell a slot of four.
        Form::Text => (2 * request.message.len(), CHECKING_A_LIST),
        Form::LevelOrder | Form::List => (request.tree.copied_bytes(), CHECKING_A_LIST),
        Form::Nested => (0, BUILDING_NESTED),
        Form::Edges => (request.tree.copied_bytes(), BUILDING_EDGES),
    };
    let per_node = if request.is_classic() { building } else { SOLVING_A_POSITION };
    let nodes = request.tree.most_nodes();
    let Listed { rated, board, .. } = Listed::at_most(request, config);
    let board = board * (BOARD_NODE + ENCODED_BOARD_NODE);
    let lists = rated * ENCODED_RATED_MOVE + board;
    ANY_REQUEST + request.message.len() + copy + nodes * per_node + lists
}

/// A rough guess at the time that a request takes, from the benchmarks. It only decides where the
/// request runs, so it need not be better than within a factor of two.
pub(crate) fn time(request: &Request<'_>, config: &Config) -> Duration {
    let nodes = request.tree.most_nodes();
    let bytes = request.message.len();
    let reading = match request.tree.form() {
        Form::LevelOrder => bytes / 4,
        Form::List | Form::Text => bytes,
        Form::Edges => 2 * bytes,
        Form::Nested => 3 * bytes,
    };
    let solving = if request.is_classic() { 0 } else { 8 * nodes + 15 * request.moves };
    let Listed { rated, moves, board } = Listed::at_most(request, config);
    let listing = 20 * rated + 8 * moves + 15 * board;
    let nanoseconds = 200 + reading + solving + listing;
    Duration::from_nanos(nanoseconds as u64)
}

/// As [`time`], for a message that turns out not to decode.
pub(crate) fn time_to_reject(length: usize) -> Duration {
    Duration::from_nanos(1000 + 4 * length as u64)
}

/// The most bytes in a request's reply.
pub(crate) fn reply_length(request: &Request<'_>, config: &Config) -> usize {
    const ID_AND_VERDICT: usize = 2 << 10;
    let Listed { rated, moves, board } = Listed::at_most(request, config);
    ID_AND_VERDICT
        + rated * ENCODED_RATED_MOVE
        + moves * ENCODED_LINE_MOVE
        + board * ENCODED_BOARD_NODE
}

/// The most bytes that converting `json` to protobuf takes, beside the JSON itself.
pub(crate) fn reading_json(json: &[u8]) -> usize {
    // A list's item takes 4 bytes. A list that is doubling has room for three times as many items, and
    // the rest is for the item in protobuf.
    let items = memchr::memchr_iter(b',', json).count() + 1;
    5 * json.len() + 16 * items
}

/// For a reply of up to `length` bytes in protobuf: the most bytes in its JSON, and the most that
/// converting it takes in all.
pub(crate) fn writing_json(length: usize) -> (usize, usize) {
    (5 * length, 8 * length)
}

/// The lengths of a reply's lists.
struct Listed {
    rated: usize,
    /// The line and the played moves together. No node is in both.
    moves: usize,
    board: usize,
}

impl Listed {
    fn at_most(request: &Request<'_>, config: &Config) -> Self {
        let question = &request.question;
        let nodes = request.tree.most_nodes();
        let longest = nodes.min(config.max_listed_moves);
        let line = if question.include_line { longest } else { 0 };
        let played = if question.include_played { longest.min(request.moves + 2) } else { 0 };
        Self {
            rated: longest.min(question.moves_to_rate()),
            moves: nodes.min(line + played),
            board: if question.include_board { longest } else { 0 },
        }
    }
}
