//! Rejections, errors and answers as JSON.
//!
//! An error is `{"rejection": {..}}` if the game is at fault, and otherwise `{"error": {..}}`. An
//! answer is an `id` beside the keys of its solution or of its error.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error as _};

use super::solution::ReadSolution;
use crate::{Answer, Error, ErrorKind, NodeName, Reason, Rejection, Solution};

#[derive(Serialize, Deserialize)]
struct RejectionFields<'a> {
    /// This is left out for a reason that is newer than this SDK.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Reason>,
    message: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    field: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    nodes: Cow<'a, [NodeName]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<u32>,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    message_format: Cow<'a, str>,
}

impl Serialize for Rejection {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = RejectionFields {
            reason: Some(self.reason).filter(|&reason| reason != Reason::Other),
            message: Cow::from(&self.message),
            field: Cow::from(&self.field),
            nodes: Cow::from(&self.nodes),
            index: self.index,
            offset: self.offset,
            message_format: Cow::from(&self.message_format),
        };
        fields.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Rejection {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = RejectionFields::deserialize(deserializer)?;
        Ok(Self {
            reason: fields.reason.unwrap_or(Reason::Other),
            message: fields.message.into(),
            field: fields.field.into(),
            nodes: fields.nodes.into(),
            index: fields.index,
            offset: fields.offset,
            message_format: fields.message_format.into(),
        })
    }
}

/// A number that needs more than 64 bits is written as a string, since few readers take it whole.
impl Serialize for NodeName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Number(number) if let Ok(number) = i64::try_from(number) => {
                serializer.serialize_i64(number)
            }
            Self::Number(number) if let Ok(number) = u64::try_from(number) => {
                serializer.serialize_u64(number)
            }
            _ => serializer.collect_str(self),
        }
    }
}

impl<'de> Deserialize<'de> for NodeName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected a string or a whole number")]
        enum Written {
            Signed(i64),
            Unsigned(u64),
            Text(String),
        }
        Ok(match Written::deserialize(deserializer)? {
            Written::Signed(number) => Self::Number(number.into()),
            Written::Unsigned(number) => Self::Number(number.into()),
            Written::Text(text) => Self::Text(text),
        })
    }
}

#[derive(Serialize, Deserialize)]
struct ErrorFields {
    #[serde(skip_serializing_if = "Option::is_none")]
    rejection: Option<Rejection>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<ErrorDetails>,
}

/// Why a game went unanswered.
#[derive(Serialize, Deserialize)]
struct ErrorDetails {
    kind: ErrorKind,
    message: String,
}

impl ErrorFields {
    /// Returns the error, if there is one. Fails if the two fields contradict each other.
    fn check(self) -> Result<Option<Error>, &'static str> {
        match (self.rejection, self.error) {
            (None, None) => Ok(None),
            (Some(rejection), None) => Ok(Some(rejection.into())),
            (None, Some(ErrorDetails { kind: ErrorKind::Rejected, .. })) => {
                Err("a rejection belongs under `rejection`, not under `error`")
            }
            (None, Some(ErrorDetails { kind, message })) => Ok(Some(Error::new(kind, message))),
            (Some(_), Some(_)) => Err("expected `rejection` or `error`, but found both"),
        }
    }
}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = match self.rejection() {
            Some(rejection) => ErrorFields { rejection: Some(rejection.clone()), error: None },
            None => {
                let details = ErrorDetails { kind: self.kind(), message: self.to_string() };
                ErrorFields { rejection: None, error: Some(details) }
            }
        };
        fields.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Error {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let error = ErrorFields::deserialize(deserializer)?.check().map_err(D::Error::custom)?;
        error.ok_or_else(|| D::Error::custom("expected `rejection` or `error`"))
    }
}

#[derive(Serialize)]
struct WrittenAnswer<'a, K> {
    id: &'a str,
    #[serde(flatten)]
    solution: Option<&'a Solution<K>>,
    #[serde(flatten)]
    error: Option<&'a Error>,
}

impl<K: Serialize> Serialize for Answer<K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let solution = self.result.as_ref().ok();
        let error = self.result.as_ref().err();
        WrittenAnswer { id: &self.id, solution, error }.serialize(serializer)
    }
}

#[derive(Deserialize)]
struct ReadAnswer<K> {
    #[serde(default)]
    id: String,
    #[serde(flatten)]
    solution: ReadSolution<K>,
    #[serde(flatten)]
    error: ErrorFields,
}

impl<K> ReadAnswer<K> {
    fn check(self) -> Result<Answer<K>, &'static str> {
        let result = match self.error.check()? {
            None => Ok(self.solution.check()?),
            Some(_) if self.solution.has_score() => {
                return Err("an answer has a solution or an error, but not both");
            }
            Some(error) => Err(error),
        };
        Ok(Answer { index: 0, id: self.id, result })
    }
}

/// The JSON does not hold an answer's `index`, so that is read as 0.
impl<'de, K: Deserialize<'de>> Deserialize<'de> for Answer<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        ReadAnswer::deserialize(deserializer)?.check().map_err(D::Error::custom)
    }
}
