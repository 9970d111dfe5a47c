//! Encoding replies.
//!
//! A solution is written straight into the caller's buffer, in exactly the bytes that prost would
//! write. A rejection is rare, so it is left to prost.

mod rejection;
mod solution;
#[cfg(test)]
mod tests;
mod writer;

use bytes::BytesMut;
use prost::Message;
use treecolor_proto::v1;
use treecolor_solver::Rejection;

pub(crate) use self::rejection::rejection;
use self::{
    solution::{MAX_SUMMARY_LEN, lists_len, summary_len, write_lists, write_summary},
    writer::{ROOM, SmallMessage, Writer},
};
use super::Solved;

/// A reply that is ready to be written.
#[derive(Debug)]
pub(crate) struct Reply<'a>(Content<'a>);

#[derive(Debug)]
enum Content<'a> {
    /// A `Solution`, inside a `SolveResponse` if there is an `id`.
    Solution {
        id: Option<&'a str>,
        solved: &'a Solved,
        /// The bytes of its lists of moves and its board.
        lists_len: usize,
    },
    Rejection(Box<v1::SolveResponse>),
}

// The numbers of the fields of `SolveResponse`.
const ID: u8 = 1;
const SOLUTION: u8 = 2;

/// The most bytes in the key and the length of a field.
const MAX_HEADER_LEN: usize = 6;

impl<'a> Reply<'a> {
    /// The `Solution` that answers `SolveOne`.
    pub(crate) fn solution(solved: &'a Solved) -> Self {
        Self(Content::Solution { id: None, solved, lists_len: lists_len(solved) })
    }

    /// The `SolveResponse` that answers one request of `Solve`.
    pub(crate) fn response(id: &'a str, result: Result<&'a Solved, Rejection>) -> Self {
        Self(match result {
            Ok(solved) => Content::Solution { id: Some(id), solved, lists_len: lists_len(solved) },
            Err(rejected) => {
                let result = Some(v1::solve_response::Result::Rejection(rejection(rejected)));
                Content::Rejection(Box::new(v1::SolveResponse { id: id.to_owned(), result }))
            }
        })
    }

    /// The room that [`Self::encode`] needs. It is less than 400 bytes more than the reply's length.
    pub(crate) fn max_len(&self) -> usize {
        match self.0 {
            Content::Solution { id, lists_len, .. } => {
                let fixed = 2 * MAX_HEADER_LEN + MAX_SUMMARY_LEN + ROOM;
                fixed + id.map_or(0, str::len) + lists_len
            }
            Content::Rejection(ref response) => response.encoded_len(),
        }
    }

    pub(crate) fn encode(&self, buffer: &mut BytesMut) {
        let (id, solved, lists_len) = match self.0 {
            Content::Solution { id, solved, lists_len } => (id, solved, lists_len),
            Content::Rejection(ref response) => return response.encode_raw(buffer),
        };
        let mut end = buffer.len();
        buffer.resize(end + self.max_len(), 0);
        let bytes = &mut buffer[..];
        if let Some(id) = id.filter(|id| !id.is_empty()) {
            SmallMessage::write(bytes, &mut end, |out| out.header(ID, id.len()));
            bytes[end..][..id.len()].copy_from_slice(id.as_bytes());
            end += id.len();
        }
        SmallMessage::write(bytes, &mut end, |out| match id {
            // A short solution's length is filled in afterward, which saves counting it.
            Some(_) if lists_len == 0 => out.message(SOLUTION, |out| write_summary(out, solved)),
            Some(_) => {
                out.header(SOLUTION, summary_len(solved) + lists_len);
                write_summary(out, solved);
            }
            None => write_summary(out, solved),
        });
        if lists_len > 0 {
            end = write_lists(bytes, end, solved);
        }
        buffer.truncate(end);
    }
}
