//! How a plain POST writes its message.

/// A plain POST's body is one message, without gRPC's prefix. Its reply has the same format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Json,
    Protobuf,
}

impl Format {
    pub(crate) fn named(content_type: &str) -> Option<Self> {
        let name = content_type.split(';').next()?.trim();
        [Self::Json, Self::Protobuf]
            .into_iter()
            .find(|it| name.eq_ignore_ascii_case(it.content_type()))
    }

    pub(crate) fn content_type(self) -> &'static str {
        match self {
            Self::Json => "application/json",
            Self::Protobuf => "application/proto",
        }
    }
}
