//! Converting a plain POST's JSON to protobuf, and its reply back.
//!
//! The proto crate reads the JSON, as it does for the SDK. The game is then [encoded](encode) as
//! protobuf, so that one decoder checks and measures the games of every caller.

mod encode;
mod syntax;

use prost::Message;
use treecolor_proto::{
    json::{self, Fault, Tree, UnknownKeys},
    v1::Solution,
};
use treecolor_solver::{Reason, Rejection};

// The most bytes in each part of a solution's JSON.
const VERDICT_LENGTH: usize = 384;
const RATED_MOVE_LENGTH: usize = 96;
const MOVE_LENGTH: usize = 48;
const BOARD_NODE_LENGTH: usize = 108;

/// A request that came as JSON.
#[derive(Debug)]
pub(crate) struct Converted {
    /// The encoded `SolveRequest`.
    pub(crate) protobuf: Vec<u8>,
    /// The field in which the tree was sent. The protobuf may have it in another.
    pub(crate) tree_field: Option<&'static str>,
}

pub(crate) fn read_request(body: &[u8]) -> Result<Converted, Rejection> {
    let text = syntax::text_of(body)?;
    let mut deserializer = serde_json::Deserializer::from_str(text);
    let request =
        json::read(&mut deserializer, UnknownKeys::Refuse).map_err(|error| match error.fault {
            Some(fault) => rejection(fault),
            None => syntax::broken(text, &error.source),
        })?;
    deserializer.end().map_err(|error| syntax::goes_on(text, &error))?;
    drop(deserializer);
    let tree_field = request.tree.as_ref().map(Tree::field);
    Ok(Converted { protobuf: encode::request(request)?, tree_field })
}

fn rejection(fault: Fault) -> Rejection {
    let reason = if fault.is_past_limit { Reason::TooLarge } else { Reason::Malformed };
    let rejection = Rejection::new(reason, fault.field, fault.message);
    match fault.index {
        Some(index) => rejection.at(index),
        None => rejection,
    }
}

/// The JSON of a `Solution`, on one line.
pub(crate) fn write_solution(protobuf: &[u8]) -> std::io::Result<Vec<u8>> {
    let solution = Solution::decode(protobuf)?;
    let most_bytes = VERDICT_LENGTH
        + solution.top_moves.len() * RATED_MOVE_LENGTH
        + (solution.line.len() + solution.played.len()) * MOVE_LENGTH
        + solution.board.len() * BOARD_NODE_LENGTH;
    let mut json = Vec::with_capacity(most_bytes);
    serde_json::to_writer(&mut json, &solution)?;
    json.push(b'\n');
    Ok(json)
}
