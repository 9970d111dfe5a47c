//! Why a call ended, and so what to do about its games.

use std::{error::Error as _, fmt::Display};

use tonic::{Code, Status};
use tonic_types::StatusExt;
use treecolor_proto::error_info;

use crate::{
    Error, ErrorKind, Reason, Rejection,
    fleet::{Connection, Replica},
};

#[derive(Debug)]
pub(super) enum Fault {
    /// Another try may work.
    Passing(Error),
    /// This replica will never serve this client.
    Lasting(Error),
    /// The games of more than `limit` bytes are at fault, and the replica is not.
    TooLarge { limit: usize, error: Error },
}

impl Fault {
    pub(super) fn passing(replica: &Replica, cause: impl Display) -> Self {
        Self::Passing(Error::new(ErrorKind::Unavailable, format!("{}: {cause}", replica.link)))
    }

    pub(super) fn unasked(replica: &Replica) -> Self {
        let message = format!("{} sent more answers than it got games", replica.link);
        Self::Lasting(Error::new(ErrorKind::Protocol, message))
    }

    /// The codes that tonic gives to broken connections vary with its features, so all are taken
    /// as passing but those that only a peer can have meant.
    pub(super) fn of(status: &Status, replica: &Replica, connection: &Connection) -> Self {
        let lasting = |kind, cause: String| {
            Self::Lasting(Error::new(kind, format!("{} {cause}", replica.link)))
        };
        if let Some(cause) = connection.tls_failure.get() {
            return lasting(ErrorKind::Refused, cause.clone());
        }
        if let Some(cause) = std::iter::successors(status.source(), |&cause| cause.source()).last()
        {
            return Self::passing(replica, cause);
        }
        // It comes from the peer, and callers will print it.
        let message: String = status.message().chars().filter(|c| !c.is_control()).collect();
        match (status.code(), size_limit(status)) {
            (_, Some(limit)) => {
                let message = format!(
                    "the game is past the server's limit of {limit} bytes (--max-message-size)"
                );
                Self::TooLarge {
                    limit,
                    error: Rejection::of_tree(Reason::TooLarge, message).into(),
                }
            }
            (Code::Unauthenticated | Code::PermissionDenied, _) => {
                lasting(ErrorKind::Refused, format!("refused the client: {message}"))
            }
            (Code::Unimplemented, _) => {
                lasting(ErrorKind::Protocol, format!("is no treecolor server: {message}"))
            }
            _ => Self::passing(replica, message),
        }
    }

    pub(super) fn error(&self) -> &Error {
        let (Self::Passing(error) | Self::Lasting(error) | Self::TooLarge { error, .. }) = self;
        error
    }
}

fn size_limit(status: &Status) -> Option<usize> {
    let info = status.get_details_error_info()?;
    let is_ours = info.domain == error_info::DOMAIN && info.reason == error_info::MESSAGE_TOO_LARGE;
    info.metadata.get(error_info::LIMIT).filter(|_| is_ours)?.parse().ok()
}
