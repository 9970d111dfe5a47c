//! The message of a rejection.

use treecolor_proto::v1;
use treecolor_solver::{Reason, Rejection};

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
    let [index, offset] = [index, offset].map(|number| number?.try_into().ok());
    v1::Rejection { reason: reason.into(), message, field, nodes, index, offset, message_format }
}
