//! Decompressing requests. Replies are never compressed.
//!
//! There are two ways. A sound message that fits its limit is decompressed in one step, which is
//! twice as fast. Any other is read as a stream, which can stop anywhere and says what is wrong.

use std::io::{self, Read, Take};

use http::{HeaderMap, HeaderName, HeaderValue, Response};
use tonic::body::Body;
use zstd::zstd_safe::{find_frame_compressed_size, get_frame_content_size};

use crate::{
    resources::decoders,
    status::{self, Refusal},
};

const ENCODING: HeaderName = HeaderName::from_static("grpc-encoding");

/// A zstd frame names the window that its decoder must allocate. 8 MiB is HTTP's limit (RFC 9659),
/// and enough for every level up to 19.
const MAX_ZSTD_WINDOW_LOG: u32 = 23;

/// Enough of a message to decompress its start: zstd gives nothing before a whole block of 128 KiB.
pub(super) const FIRST_BLOCK: usize = 129 << 10;

/// Trees shrink to a half or a quarter. A message that declares more than this many times its own
/// length is not believed until it has been read.
const MAX_BELIEVED_RATIO: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    /// Takes the call's compression out of its headers: tonic sees only decompressed messages.
    pub(crate) fn take(headers: &mut HeaderMap) -> Result<Option<Self>, Refusal> {
        let name = headers.remove(ENCODING).map(|name| name.as_bytes().to_ascii_lowercase());
        match name.as_deref() {
            None | Some(b"identity") => Ok(None),
            Some(b"gzip") => Ok(Some(Self::Gzip)),
            Some(b"zstd") => Ok(Some(Self::Zstd)),
            Some(_) => Err(status::unknown_compression()),
        }
    }

    /// What to do to the response for a request with these headers: gRPC wants a caller who names a
    /// compression to be told which ones are accepted.
    pub(crate) fn announcement(
        headers: &HeaderMap,
    ) -> impl FnOnce(Response<Body>) -> Response<Body> + use<> {
        let is_wanted = headers.contains_key(ENCODING);
        move |mut response| {
            if is_wanted {
                let accepted = HeaderValue::from_static("gzip,zstd,identity");
                response.headers_mut().insert("grpc-accept-encoding", accepted);
            }
            response
        }
    }

    /// Decompresses a message, but stops one byte past `limit`.
    pub(crate) fn decompress(self, message: &[u8], limit: usize) -> io::Result<Vec<u8>> {
        let declared = self.declared_length(message);
        let at_once = match (self, declared) {
            (_, Some(length)) if length > limit => None,
            (Self::Gzip, Some(length)) => gzip_at_once(message, length),
            (Self::Gzip, None) => None,
            (Self::Zstd, _) => zstd_at_once(message, declared.unwrap_or(limit)),
        };
        if let Some(decompressed) = at_once {
            return Ok(decompressed);
        }
        let mut decompressed = reserved(limit.saturating_add(1))?;
        self.reader(message, limit)?.read_to_end(&mut decompressed)?;
        // The limit may have come from `measure`, so what was cut off must not pass for a message.
        if declared.is_some_and(|length| decompressed.len() > length) {
            return Err(io::Error::other("it is longer than it declares"));
        }
        Ok(decompressed)
    }

    /// Decompresses as much as can be had from the start of a message, and stops past `limit`.
    pub(crate) fn decompress_start(self, start: &[u8], limit: usize) -> Vec<u8> {
        let mut decompressed = Vec::new();
        _ = self.reader(start, limit).and_then(|mut reader| reader.read_to_end(&mut decompressed));
        decompressed
    }

    /// How many bytes [`Self::decompress`] would give. With that as its limit, it gives the whole
    /// message or fails. A message that is past `limit` measures one byte more than `limit`.
    pub(crate) fn measure(self, message: &[u8], limit: usize) -> usize {
        let believed = limit.min(message.len().saturating_mul(MAX_BELIEVED_RATIO));
        if let Some(length) = self.declared_length(message).filter(|&length| length <= believed) {
            return length;
        }
        let Ok(mut reader) = self.reader(message, limit) else { return 0 };
        let allowed = reader.limit();
        _ = io::copy(&mut reader, &mut io::sink());
        (allowed - reader.limit()) as usize
    }

    /// The length that the message says it has when it is decompressed. Both formats allow several
    /// parts end to end, and each declares only its own length, so this is for a message of one part.
    fn declared_length(self, message: &[u8]) -> Option<usize> {
        match self {
            Self::Gzip if may_have_second_gzip_member(message) => None,
            Self::Gzip => u32::from_le_bytes(*message.last_chunk()?).try_into().ok(),
            Self::Zstd if find_frame_compressed_size(message) != Ok(message.len()) => None,
            Self::Zstd => get_frame_content_size(message).ok()??.try_into().ok(),
        }
    }

    fn reader(self, message: &[u8], limit: usize) -> io::Result<Take<Box<dyn Read + '_>>> {
        let reader: Box<dyn Read> = match self {
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(message)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(message)?;
                decoder.window_log_max(MAX_ZSTD_WINDOW_LOG)?;
                Box::new(decoder)
            }
        };
        Ok(reader.take((limit as u64).saturating_add(1)))
    }
}

/// Whether the bytes that begin a gzip member occur again: two that name the format, one that names
/// the method, and flags of which the top three are 0 (RFC 1952, 2.3). They do so by chance once in
/// about 130 MB.
fn may_have_second_gzip_member(message: &[u8]) -> bool {
    const START: [u8; 3] = [0x1f, 0x8b, 8];
    let is_second_member =
        |offset: usize| offset > 0 && matches!(message.get(offset + START.len()), Some(..0x20));
    memchr::memmem::find_iter(message, &START).any(is_second_member)
}

fn gzip_at_once(message: &[u8], length: usize) -> Option<Vec<u8>> {
    let mut decompressed = vec![0; length];
    let filled = libdeflater::Decompressor::new().gzip_decompress(message, &mut decompressed);
    (filled == Ok(length)).then_some(decompressed)
}

fn zstd_at_once(message: &[u8], limit: usize) -> Option<Vec<u8>> {
    let mut decompressed = reserved(limit).ok()?;
    decoders::decompress_zstd(message, &mut decompressed).then_some(decompressed)
}

/// A buffer is reserved whole, because growing it would briefly hold two copies. Pages that are never
/// written take no memory.
fn reserved(capacity: usize) -> io::Result<Vec<u8>> {
    let mut buffer = Vec::new();
    buffer.try_reserve_exact(capacity)?;
    Ok(buffer)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use fastrand::Rng;

    use super::*;

    const LIMIT: usize = 100_000;

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    /// The bytes as gzip, and as zstd with and without their length, each in one part and in two.
    fn messages(bytes: &[u8]) -> Vec<(Compression, Vec<u8>)> {
        type Encode = fn(&[u8]) -> Vec<u8>;
        let encoders: [(_, Encode); 3] = [
            (Compression::Gzip, gzip),
            (Compression::Zstd, |bytes| zstd::bulk::compress(bytes, 1).unwrap()),
            (Compression::Zstd, |bytes| zstd::encode_all(bytes, 1).unwrap()),
        ];
        let (start, end) = bytes.split_at(bytes.len() / 2);
        let mut messages = Vec::new();
        for (compression, encode) in encoders {
            messages.push((compression, encode(bytes)));
            messages.push((compression, [encode(start), encode(end)].concat()));
        }
        messages
    }

    fn random_bytes(length: usize, rng: &mut Rng) -> Vec<u8> {
        let largest = rng.choice([0, 15, 255]).unwrap();
        (0..length).map(|_| rng.u8(..=largest)).collect()
    }

    #[test]
    fn a_message_is_measured_and_decompressed_whole_or_found_to_be_past_its_limit() {
        let mut rng = Rng::with_seed(1);
        for length in [0, 1, 800, LIMIT, LIMIT + 1, 2 * LIMIT].repeat(4) {
            let bytes = random_bytes(length, &mut rng);
            let expected = &bytes[..length.min(LIMIT + 1)];
            for (compression, message) in messages(&bytes) {
                assert_eq!(compression.measure(&message, LIMIT), expected.len());
                assert_eq!(compression.decompress(&message, LIMIT).unwrap(), expected);
                assert_eq!(compression.decompress(&message, length).unwrap(), bytes);
            }
        }
    }

    #[test]
    fn a_damaged_gzip_message_never_passes_for_another() {
        let mut rng = Rng::with_seed(2);
        for _ in 0..2000 {
            let bytes = random_bytes(500, &mut rng);
            let mut message = gzip(&bytes);
            // The last bytes declare the length.
            let damaged = message.len() - rng.usize(1..=4);
            match rng.u8(..3) {
                0 => message[damaged] ^= 1 << rng.u8(..8),
                1 => message.truncate(rng.usize(1..message.len())),
                _ => message.extend(rng.u32(..500).to_le_bytes()),
            }
            let length = Compression::Gzip.measure(&message, LIMIT);
            assert!(length <= LIMIT);
            assert!(Compression::Gzip.decompress(&message, length).is_err());
        }
    }
}
