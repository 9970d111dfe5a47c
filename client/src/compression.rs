//! Compressing requests.

use std::io::{self, Write};

/// How requests are compressed. It pays only on slow links.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// gzip.
    Gzip,
    /// Zstandard.
    Zstd,
}

impl Compression {
    /// The algorithm's name in the `grpc-encoding` header.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        }
    }

    /// Compresses the parts as one message.
    pub(crate) fn compress(self, parts: [&[u8]; 2]) -> io::Result<Vec<u8>> {
        let write = |out: &mut dyn Write| parts.iter().try_for_each(|part| out.write_all(part));
        match self {
            Self::Gzip => {
                let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
                write(&mut encoder)?;
                encoder.finish()
            }
            Self::Zstd => {
                let mut encoder = zstd::Encoder::new(Vec::new(), zstd::DEFAULT_COMPRESSION_LEVEL)?;
                // When the size is declared, both ends allocate less memory for a small message.
                encoder.set_pledged_src_size(Some((parts[0].len() + parts[1].len()) as u64))?;
                write(&mut encoder)?;
                encoder.finish()
            }
        }
    }
}
