//! Decompressing requests. Replies are never compressed.

use std::io::{self, Read, Take};

use http::{HeaderMap, HeaderName, HeaderValue, Response};
use tonic::body::Body;

use crate::status::{self, Refusal};

const ENCODING: HeaderName = HeaderName::from_static("grpc-encoding");

/// A zstd frame names the window that its decoder must allocate. 8 MiB is HTTP's limit (RFC 9659),
/// and enough for every level up to 19.
const MAX_ZSTD_WINDOW_LOG: u32 = 23;

/// Enough of a message to decompress its start: zstd gives nothing before a whole block of 128 KiB.
pub(super) const FIRST_BLOCK: usize = 129 << 10;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    /// Takes the call's compression out of its headers: tonic sees only decompressed messages.
    pub(crate) fn take(headers: &mut HeaderMap) -> Result<Option<Self>, Refusal> {
        match headers.remove(ENCODING).map(|it| it.as_bytes().to_ascii_lowercase()).as_deref() {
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
        // The whole limit is reserved at once, because growing the buffer would briefly hold two
        // copies. Pages that are never written take no memory.
        let mut decompressed = Vec::new();
        decompressed.try_reserve_exact(limit.saturating_add(1))?;
        self.reader(message, limit)?.read_to_end(&mut decompressed)?;
        Ok(decompressed)
    }

    /// Decompresses as much as can be had from the start of a message, and stops past `limit`.
    pub(crate) fn decompress_start(self, start: &[u8], limit: usize) -> Vec<u8> {
        let mut decompressed = Vec::new();
        _ = self.reader(start, limit).and_then(|mut reader| reader.read_to_end(&mut decompressed));
        decompressed
    }

    /// How many bytes [`Self::decompress`] would give, or get to before it failed.
    pub(crate) fn measure(self, message: &[u8], limit: usize) -> usize {
        let Ok(mut reader) = self.reader(message, limit) else { return 0 };
        let allowed = reader.limit();
        _ = io::copy(&mut reader, &mut io::sink());
        (allowed - reader.limit()) as usize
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
