//! Encoding replies.
//!
//! A solution is written straight into the caller's buffer, in exactly the bytes that prost would
//! write. A rejection is rare, so it is left to prost.

use bytes::BytesMut;
use prost::Message;
use treecolor_proto::v1;
use treecolor_solver::{
    BoardNode, Branch, Move, Outcome, Player, RatedMove, Reason, Region, Rejection, Score, Side,
};

use super::{
    checked::Solved,
    writer::{Counter, ROOM, SmallMessage, Writer},
};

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
// The numbers of the fields of `Solution` that hold a `Move`.
const LINE: u8 = 8;
const PLAYED: u8 = 9;

/// The most bytes in the fields of a `Solution` other than its lists of moves and its board.
const MAX_SUMMARY_LEN: usize = 74;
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
            Some(_) if lists_len == 0 => out.message(SOLUTION, |out| write_summary(out, solved)),
            Some(_) => {
                let mut summary = Counter::default();
                write_summary(&mut summary, solved);
                out.header(SOLUTION, summary.bytes + lists_len);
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

#[inline]
fn lists_len(solved: &Solved) -> usize {
    let mut counter = Counter::default();
    solved.top_moves().iter().for_each(|rated| write_rated_move(&mut counter, rated));
    for (field, steps) in [(LINE, solved.line()), (PLAYED, solved.played())] {
        steps.iter().for_each(|step| write_move(&mut counter, field, step));
    }
    for node in solved.board() {
        write_board_node(&mut counter, node);
    }
    counter.bytes
}

/// Writes the lists of moves and the board from the offset `end` on, and returns the offset after them.
#[inline(never)]
fn write_lists(bytes: &mut [u8], mut end: usize, solved: &Solved) -> usize {
    for rated in solved.top_moves() {
        SmallMessage::write(bytes, &mut end, |out| write_rated_move(out, rated));
    }
    for (field, steps) in [(LINE, solved.line()), (PLAYED, solved.played())] {
        for step in steps {
            SmallMessage::write(bytes, &mut end, |out| write_move(out, field, step));
        }
    }
    for node in solved.board() {
        SmallMessage::write(bytes, &mut end, |out| write_board_node(out, node));
    }
    end
}

/// Writes the fields of a `Solution` other than its lists of moves and its board.
#[inline(always)]
fn write_summary(out: &mut impl Writer, solved: &Solved) {
    let score = solved.score();
    out.number(1, u32::from(score.outcome() == Outcome::SecondWins));
    out.number(2, outcome(score) as u32);
    write_score(out, score);
    if let Some((mover, node)) = solved.best_move() {
        out.number(4, player(mover) as u32);
        out.node(5, node);
    }
    solved.regions().iter().for_each(|region| write_region(out, region));
}

/// The score is field 3 of both `Solution` and `RatedMove`.
#[inline(always)]
fn write_score(out: &mut impl Writer, score: Score) {
    out.message(
        3,
        #[inline(always)]
        |out| {
            out.number(1, score.first);
            out.number(2, score.second);
        },
    );
}

#[inline(always)]
fn write_region(out: &mut impl Writer, region: &Region) {
    out.message(
        6,
        #[inline(always)]
        |out| {
            out.node(1, region.node);
            out.number(2, region.size);
            if let Some(region_side) = region.side {
                out.number(3, side(region_side) as u32);
            }
        },
    );
}

#[inline(always)]
fn write_rated_move(out: &mut impl Writer, rated: &RatedMove) {
    out.message(
        7,
        #[inline(always)]
        |out| {
            out.node(1, rated.node);
            out.number(2, outcome(rated.score) as u32);
            write_score(out, rated.score);
        },
    );
}

#[inline(always)]
fn write_move(out: &mut impl Writer, field: u8, step: &Move) {
    out.message(
        field,
        #[inline(always)]
        |out| {
            out.number(1, player(step.player) as u32);
            out.node(2, step.node);
        },
    );
}

#[inline(always)]
fn write_board_node(out: &mut impl Writer, node: &BoardNode) {
    out.message(
        10,
        #[inline(always)]
        |out| {
            out.node(1, node.node);
            if let Some(parent) = node.parent {
                out.node(2, parent);
            }
            if let Some(branch) = node.branch {
                out.number(3, side_of_child(branch) as u32);
            }
            if let Some(color) = node.color {
                out.number(4, player(color) as u32);
            }
            out.number(5, player(node.owner) as u32);
            if node.is_legal_move {
                out.number(6, 1);
            }
        },
    );
}

pub(crate) fn rejection(rejection: Rejection) -> v1::Rejection {
    let reason = match rejection.reason {
        Reason::EmptyTree => v1::Reason::EmptyTree,
        Reason::NotATree => v1::Reason::NotATree,
        Reason::DuplicateNode => v1::Reason::DuplicateNode,
        Reason::CountMismatch => v1::Reason::CountMismatch,
        Reason::MissingMove => v1::Reason::MissingMove,
        Reason::UnknownNode => v1::Reason::UnknownNode,
        Reason::IllegalMove => v1::Reason::IllegalMove,
        Reason::TooLarge => v1::Reason::TooLarge,
        _ => v1::Reason::Malformed,
    };
    let Rejection { message, field, nodes, index, offset, message_format, .. } = rejection;
    let [index, offset] = [index, offset].map(|place| place?.try_into().ok());
    v1::Rejection { reason: reason.into(), message, field, nodes, index, offset, message_format }
}

fn outcome(score: Score) -> v1::Outcome {
    match score.outcome() {
        Outcome::FirstWins => v1::Outcome::FirstWins,
        Outcome::SecondWins => v1::Outcome::SecondWins,
        Outcome::Draw => v1::Outcome::Draw,
    }
}

fn player(player: Player) -> v1::Player {
    match player {
        Player::First => v1::Player::First,
        Player::Second => v1::Player::Second,
    }
}

fn side(side: Side) -> v1::Side {
    match side {
        Side::Left => v1::Side::Left,
        Side::Right => v1::Side::Right,
        Side::Parent => v1::Side::Parent,
    }
}

fn side_of_child(branch: Branch) -> v1::Side {
    match branch {
        Branch::Left => v1::Side::Left,
        Branch::Right => v1::Side::Right,
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use treecolor_solver::{LevelOrder, Question, Solution, Tree};

    use super::*;
    use crate::wire::checked::CheckedTree;

    fn message(solution: Solution) -> v1::Solution {
        let score = |Score { first, second }| {
            Some(v1::Score { first: Some(first as i32), second: Some(second as i32) })
        };
        let region = |region: &Region| v1::Region {
            node: Some(region.node),
            size: region.size as i32,
            side: region.side.map_or(0, |it| side(it).into()),
        };
        let rated = |rated: &RatedMove| v1::RatedMove {
            node: Some(rated.node),
            outcome: outcome(rated.score).into(),
            score: score(rated.score),
        };
        let step =
            |step: &Move| v1::Move { player: player(step.player).into(), node: Some(step.node) };
        let board_node = |node: &BoardNode| v1::BoardNode {
            node: Some(node.node),
            parent: node.parent,
            side: node.branch.map_or(0, |it| side_of_child(it).into()),
            color: node.color.map_or(0, |it| player(it).into()),
            owner: player(node.owner).into(),
            is_legal_move: node.is_legal_move,
        };
        v1::Solution {
            second_player_wins: Some(solution.score.second > solution.score.first),
            outcome: outcome(solution.score).into(),
            score: score(solution.score),
            to_move: solution.to_move.map_or(0, |it| player(it).into()),
            best_move: solution.best_move,
            regions: solution.regions.iter().map(region).collect(),
            top_moves: solution.top_moves.iter().map(rated).collect(),
            line: solution.line.iter().map(step).collect(),
            played: solution.played.iter().map(step).collect(),
            board: solution.board.iter().map(board_node).collect(),
        }
    }

    fn bytes(reply: &Reply<'_>) -> Vec<u8> {
        let mut bytes = BytesMut::new();
        reply.encode(&mut bytes);
        assert!((bytes.len()..bytes.len() + 400).contains(&reply.max_len()));
        bytes.into()
    }

    fn assert_encoded_as_by_prost(solved: &Solved, expected: Solution, id: String) {
        let expected = message(expected);
        assert_eq!(bytes(&Reply::solution(solved)), expected.encode_to_vec());
        let written = bytes(&Reply::response(&id, Ok(solved)));
        let result = Some(v1::solve_response::Result::Solution(expected));
        assert_eq!(written, v1::SolveResponse { id, result }.encode_to_vec());
    }

    #[test]
    fn solutions_are_encoded_as_prost_encodes_them() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..3000 {
            let (nodes, first) = (1 + (rng.i32(0..400) >> rng.u8(..8)), rng.i32(0..i32::MAX - 400));
            let first = first >> rng.u8(..32);
            let values: Vec<_> = (first..first + nodes).collect();
            let x = rng.i32(first..first + nodes);
            let mut question =
                if rng.u8(..4) == 0 { Question::opening() } else { Question::after(x) };
            if rng.bool() {
                question.y = question.x.and(Some(first)).filter(|&y| y != x);
                (question.top_moves, question.include_line) = (rng.usize(..20), rng.bool());
                question.include_played = rng.bool();
                question.include_board = rng.bool();
            }
            let list = LevelOrder::new(&values).unwrap();
            let star = Tree::from_edges(&vec![first; values.len() - 1], &values[1..]).ok();
            let star = star.as_ref().map(|tree| (CheckedTree::Built(tree), tree.solve(&question)));
            let list = (CheckedTree::Slots(&list), list.to_tree().solve(&question));
            for (tree, expected) in star.into_iter().chain([list]) {
                let id = "é".repeat(rng.usize(..512) >> rng.u8(..12));
                assert_encoded_as_by_prost(&tree.solve(&question).unwrap(), expected.unwrap(), id);
            }
        }
    }

    #[test]
    fn the_longest_numbers_fit() {
        let mut question = Question::after(2);
        question.top_moves = 1;
        let mut solution = "[1,2,3,4,5]".parse::<Tree>().unwrap().solve(&question).unwrap();
        let most = i32::MAX as u32;
        (solution.score, solution.best_move) =
            (Score { first: most, second: most }, Some(i32::MAX));
        solution.regions.iter_mut().for_each(|it| (it.node, it.size) = (i32::MAX, most));
        solution.top_moves[0].score = solution.score;
        assert_encoded_as_by_prost(&Solved::from(solution.clone()), solution, String::new());
    }
}
