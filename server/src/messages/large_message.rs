//! A message that is too long to be read without the memory budget.

use tonic::Status;

use super::{BodyKind, Compression, Messages, compression::FIRST_BLOCK, framing::Reading};
use crate::status;

/// Enough of a message to find its id in.
const START: usize = 2 << 10;

/// A message within the size limit that is not small, or that does not decompress to a small one. It must
/// be read or skipped before the next message.
pub(crate) struct LargeMessage<'a> {
    /// For a POST that does not declare its length, this is the size limit.
    pub(crate) length: usize,
    pub(crate) compression: Option<Compression>,
    /// What has been read of it.
    pub(super) start: Vec<u8>,
    pub(super) messages: &'a mut Messages,
}

impl LargeMessage<'_> {
    pub(crate) async fn read(self) -> Result<Vec<u8>, Status> {
        let Messages { reader, limit, body, .. } = self.messages;
        let mut message = self.start;
        let missing = self.length - message.len();
        if *body == BodyKind::Grpc {
            reader.read(&mut message, missing, Reading::Admitted).await?;
            return Ok(message);
        }
        message.reserve_exact(missing);
        if !reader.read_to_end(&mut message, self.length).await? {
            return Err(reader.refuse(status::body_too_large(*limit)));
        }
        message.shrink_to_fit();
        Ok(message)
    }

    /// Skips the message, and returns only its start, decompressed.
    pub(crate) async fn skip(mut self) -> Result<Vec<u8>, Status> {
        let Messages { reader, body, .. } = self.messages;
        if *body != BodyKind::Grpc {
            // No message follows a POST's, and its reply has no id.
            return Ok(Vec::new());
        }
        let kept = self.length.min(FIRST_BLOCK);
        let missing = kept - self.start.len();
        reader.read(&mut self.start, missing, Reading::Next).await?;
        reader.skip(self.length - kept).await?;
        Ok(match self.compression {
            Some(compression) => compression.decompress_start(&self.start, START),
            None => self.start,
        })
    }
}
