//! Decoding answers.

use prost::Message;
use treecolor_proto::v1;

use crate::{
    BoardNode, Error, ErrorKind, Move, NodeName, Player, RatedMove, Reason, Region, Rejection,
    Score, Side, Solution,
};

/// Reads the response to the game with this `id`. A response that is incomplete or is for another
/// game is an error, and never a guess.
pub(crate) fn decode(response: &[u8], id: &str) -> Result<Solution, Error> {
    use v1::solve_response::Result::{Rejection, Solution};
    let fault = |what: &str| Error::new(ErrorKind::Protocol, format!("the server's answer {what}"));
    let response = v1::SolveResponse::decode(response).map_err(|_| fault("cannot be decoded"))?;
    // Most ids are empty, and `==` on two empty strings is slow on some processors.
    let has_same_id = response.id.bytes().eq(id.bytes());
    match response.result {
        // When a game is rejected because of its id, the response has an empty id.
        Some(Rejection(refused)) if has_same_id || response.id.is_empty() => {
            Err(rejection(refused).into())
        }
        _ if !has_same_id => Err(fault("is for another game")),
        Some(Solution(solved)) => solution(solved).ok_or_else(|| fault("is incomplete")),
        _ => Err(fault("is empty")),
    }
}

fn solution(solution: v1::Solution) -> Option<Solution> {
    let best = match solution.best_move {
        Some(node) => Some(Move { player: player(solution.to_move())?, node }),
        None => None,
    };
    let rated =
        |rated: v1::RatedMove| Some(RatedMove { node: rated.node?, score: score(rated.score?)? });
    let step = |step: v1::Move| Some(Move { player: player(step.player())?, node: step.node? });
    Some(Solution {
        score: score(solution.score?)?,
        best,
        regions: solution.regions.into_iter().map(region).collect::<Option<_>>()?,
        top_moves: solution.top_moves.into_iter().map(rated).collect::<Option<_>>()?,
        played: solution.played.into_iter().map(step).collect::<Option<_>>()?,
        line: solution.line.into_iter().map(step).collect::<Option<_>>()?,
        board: solution.board.into_iter().map(board_node).collect::<Option<_>>()?,
    })
}

fn score(score: v1::Score) -> Option<Score> {
    Some(Score { first: score.first?.try_into().ok()?, second: score.second?.try_into().ok()? })
}

fn player(player: v1::Player) -> Option<Player> {
    match player {
        v1::Player::Unspecified => None,
        v1::Player::First => Some(Player::First),
        v1::Player::Second => Some(Player::Second),
    }
}

fn side(side: v1::Side) -> Option<Side> {
    match side {
        v1::Side::Unspecified => None,
        v1::Side::Left => Some(Side::Left),
        v1::Side::Right => Some(Side::Right),
        v1::Side::Parent => Some(Side::Parent),
    }
}

fn region(region: v1::Region) -> Option<Region> {
    Some(Region {
        node: region.node?,
        size: region.size.try_into().ok()?,
        side: side(region.side()),
    })
}

fn board_node(node: v1::BoardNode) -> Option<BoardNode> {
    Some(BoardNode {
        node: node.node?,
        parent: node.parent,
        side: side(node.side()),
        color: player(node.color()),
        owner: player(node.owner())?,
        is_legal_move: node.is_legal_move,
    })
}

fn rejection(rejection: v1::Rejection) -> Rejection {
    let reason = match rejection.reason() {
        v1::Reason::Unspecified => Reason::Other,
        v1::Reason::EmptyTree => Reason::EmptyTree,
        v1::Reason::Malformed => Reason::Malformed,
        v1::Reason::NotATree => Reason::NotATree,
        v1::Reason::DuplicateNode => Reason::DuplicateNode,
        v1::Reason::CountMismatch => Reason::CountMismatch,
        v1::Reason::MissingMove => Reason::MissingMove,
        v1::Reason::UnknownNode => Reason::UnknownNode,
        v1::Reason::IllegalMove => Reason::IllegalMove,
        v1::Reason::TooLarge => Reason::TooLarge,
    };
    Rejection {
        reason,
        message: rejection.message,
        field: rejection.field,
        nodes: rejection.nodes.into_iter().map(NodeName::from).collect(),
        index: rejection.index.and_then(|index| index.try_into().ok()),
        offset: rejection.offset.and_then(|offset| offset.try_into().ok()),
        message_format: rejection.message_format,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_response_that_is_incomplete_or_misplaced_is_never_taken_for_a_solution() {
        let response = |id: &str, score| {
            let result = Some(v1::solve_response::Result::Solution(v1::Solution {
                score,
                ..Default::default()
            }));
            v1::SolveResponse { id: id.to_owned(), result }.encode_to_vec()
        };
        let score = Some(v1::Score { first: Some(1), second: Some(0) });
        assert_eq!(
            decode(&response("a", score), "a").unwrap().score,
            Score { first: 1, second: 0 }
        );
        for bad in [
            response("b", score),
            response("", score),
            response("a", None),
            vec![10, 1, b'a'],
            vec![0xff],
        ] {
            assert_eq!(decode(&bad, "a").unwrap_err().kind(), ErrorKind::Protocol);
        }
    }
}
