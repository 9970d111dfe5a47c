//! Tells HTTP/2 from HTTP/1 by the first bytes that a client sends.

use std::io::{self, ErrorKind};

use bytes::Bytes;
use tokio::io::AsyncReadExt;

use super::socket::Io;
use crate::resources::HttpVersion;

/// Every HTTP/2 client starts with this (RFC 9113, 3.4), and no HTTP/1 request does.
const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

/// Reads until the version is known. Returns it with the bytes that were read, which HTTP needs too.
pub(super) async fn read(io: &mut dyn Io) -> io::Result<(HttpVersion, Bytes)> {
    let mut start = Vec::with_capacity(PREFACE.len());
    loop {
        if start.starts_with(PREFACE) {
            return Ok((HttpVersion::Http2, start.into()));
        }
        if !PREFACE.starts_with(&start) {
            return Ok((HttpVersion::Http1, start.into()));
        }
        if io.read_buf(&mut start).await? == 0 {
            return Err(ErrorKind::UnexpectedEof.into());
        }
    }
}
