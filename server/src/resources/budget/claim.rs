//! What a request holds of the budget, or asks for. All amounts are in bytes.

/// What a solve takes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Need {
    /// All that it takes, with its message and its reply.
    pub(crate) memory: usize,
    /// The most that stays in the budget until its caller has read the reply.
    pub(crate) reply: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Claim {
    Nothing,
    /// A message that is arriving, or that waits for its solve. It counts as an upload.
    Message(usize),
    Solve(Need),
    /// A reply that its caller has not read yet.
    Reply(usize),
}

impl Claim {
    pub(super) fn bytes(self) -> usize {
        match self {
            Self::Nothing => 0,
            Self::Message(length) | Self::Reply(length) => length,
            Self::Solve(need) => need.memory,
        }
    }

    pub(super) fn covers(self, need: Need) -> bool {
        matches!(self, Self::Solve(held) if held.memory >= need.memory && held.reply >= need.reply)
    }

    /// What it counts for among the uploads.
    pub(super) fn message(self) -> usize {
        match self {
            Self::Message(length) => length,
            _ => 0,
        }
    }

    /// What it counts for among the running solves.
    pub(super) fn solving(self) -> usize {
        match self {
            Self::Solve(need) => need.memory,
            _ => 0,
        }
    }

    /// What it counts for among the replies. A solve already counts for the reply that it will leave.
    pub(super) fn reply(self) -> usize {
        match self {
            Self::Solve(need) => need.reply,
            Self::Reply(length) => length,
            _ => 0,
        }
    }
}
