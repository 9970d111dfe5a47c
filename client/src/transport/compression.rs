//! Compressing requests.
//!
//! gRPC marks each message as compressed or not, so only those that gain are. tonic would compress
//! every one, on an async worker, and at a level that takes ten times as long for 1% fewer bytes.

use std::mem;

use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use http::{HeaderName, HeaderValue};
use libdeflater::CompressionLvl;
use tokio::task::spawn_blocking;
use tonic::Status;

use super::prefix::Message;
use crate::{Compression, wire::request::Request};

/// A shorter request is sent as it is. Compressing it would take several times as long as solving
/// it.
const MIN_LENGTH: usize = 2 << 10;
/// About this many bytes of requests go to a thread together.
const GROUP_LENGTH: usize = 256 << 10;
/// This many groups are compressed at once, so that one is ready when another has been sent.
const GROUPS_AT_ONCE: usize = 2;

impl Compression {
    /// Its name in gRPC's headers.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        }
    }

    /// The header of a call whose messages may have this compression.
    pub(super) fn header(self) -> (HeaderName, HeaderValue) {
        (HeaderName::from_static("grpc-encoding"), HeaderValue::from_static(self.name()))
    }
}

/// Turns batches of requests into messages, in the same order.
pub(super) fn messages(
    batches: impl Stream<Item = Vec<Request>>,
    compression: Compression,
) -> impl Stream<Item = Result<Vec<Message>, Status>> {
    let groups = batches.map(into_groups).flat_map(stream::iter);
    groups.map(move |group| compress_group(group, compression)).buffered(GROUPS_AT_ONCE)
}

fn into_groups(batch: Vec<Request>) -> Vec<Vec<Request>> {
    let mut groups = Vec::new();
    let mut group = Vec::new();
    let mut length = 0;
    for request in batch {
        if length >= GROUP_LENGTH {
            groups.push(mem::take(&mut group));
            length = 0;
        }
        length += request.len();
        group.push(request);
    }
    groups.push(group);
    groups
}

async fn compress_group(
    group: Vec<Request>,
    compression: Compression,
) -> Result<Vec<Message>, Status> {
    if group.iter().all(|request| request.len() < MIN_LENGTH) {
        return Ok(group.into_iter().map(Message::uncompressed).collect());
    }
    let compressing = spawn_blocking(move || {
        let mut compressor = Compressor::new(compression);
        group.into_iter().map(|request| compressor.message(request)).collect()
    });
    compressing.await.map_err(|cause| Status::from_error(cause.into()))
}

/// Both work at level 1. Node values are close to random, so the higher levels find little more.
enum Compressor {
    Gzip(libdeflater::Compressor),
    Zstd(zstd::zstd_safe::CCtx<'static>),
}

impl Compressor {
    fn new(compression: Compression) -> Self {
        match compression {
            Compression::Gzip => {
                Self::Gzip(libdeflater::Compressor::new(CompressionLvl::new(1).unwrap_or_default()))
            }
            Compression::Zstd => Self::Zstd(zstd::zstd_safe::CCtx::create()),
        }
    }

    fn message(&mut self, request: Request) -> Message {
        if request.len() < MIN_LENGTH {
            return Message::uncompressed(request);
        }
        let bytes = request.into_bytes();
        match self.shorten(&bytes) {
            Some(shorter) => Message::compressed(shorter),
            None => Message::uncompressed(bytes.into()),
        }
    }

    /// Compresses `bytes`, unless they would be no shorter.
    fn shorten(&mut self, bytes: &[u8]) -> Option<Bytes> {
        let mut shorter = vec![0; bytes.len() - 1];
        let length = match self {
            Self::Gzip(gzip) => gzip.gzip_compress(bytes, &mut shorter).ok()?,
            Self::Zstd(zstd) => zstd.compress(&mut shorter[..], bytes, 1).ok()?,
        };
        shorter.truncate(length);
        Some(shorter.into())
    }
}

#[cfg(test)]
mod tests {
    use futures_util::TryStreamExt;

    use super::*;
    use crate::transport::prefix::with_prefixes;

    /// The flag and the content of each message that these requests are sent as.
    async fn sent(requests: &[Vec<u8>], compression: Compression) -> Vec<(u8, Vec<u8>)> {
        let batch = requests.iter().map(|bytes| Bytes::from(bytes.clone()).into()).collect();
        let messages = messages(stream::iter([batch]), compression).try_concat().await.unwrap();
        let body = with_prefixes(messages).concat();
        let mut rest = &body[..];
        let mut sent = Vec::new();
        while let Some((&[flag, length @ ..], after)) = rest.split_first_chunk::<5>() {
            let content;
            (content, rest) = after.split_at(u32::from_be_bytes(length) as usize);
            sent.push((flag, content.to_vec()));
        }
        sent
    }

    fn decompress(compression: Compression, content: &[u8], length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        let filled = match compression {
            Compression::Gzip => {
                libdeflater::Decompressor::new().gzip_decompress(content, &mut bytes).unwrap()
            }
            Compression::Zstd => zstd::bulk::decompress_to_buffer(content, &mut bytes).unwrap(),
        };
        assert_eq!(filled, length);
        bytes
    }

    #[tokio::test]
    async fn only_requests_that_gain_are_compressed_and_all_keep_their_order() {
        let mut noise = vec![0; 3 * MIN_LENGTH];
        fastrand::Rng::with_seed(1).fill(&mut noise);
        let requests = [
            vec![1; MIN_LENGTH - 1],
            vec![2; MIN_LENGTH],
            noise,
            vec![3; 4 * GROUP_LENGTH],
            vec![4; GROUP_LENGTH],
            vec![5; 1],
        ];
        for compression in [Compression::Gzip, Compression::Zstd] {
            let sent = sent(&requests, compression).await;
            assert_eq!(Vec::from_iter(sent.iter().map(|(flag, _)| *flag)), [0, 1, 0, 1, 1, 0]);
            for ((flag, content), request) in sent.iter().zip(&requests) {
                match flag {
                    0 => assert_eq!(content, request),
                    _ => assert_eq!(&decompress(compression, content, request.len()), request),
                }
            }
        }
    }
}
