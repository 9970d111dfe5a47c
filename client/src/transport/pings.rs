//! How often a connection is pinged, and hearing a peer complain of it.
//!
//! The complaint is a GOAWAY frame, after which the peer closes the socket. No error shows it: h2
//! tells the calls that the peer had accepted only that the socket closed, and hyper drops the
//! connection's own error. So the frames are followed as they are read.

use std::{
    sync::atomic::{AtomicU32, Ordering::Relaxed},
    time::Duration,
};

/// How long a call must go without a frame before its connection is pinged. As gRPC's policy asks (gRFC A8),
/// that is 10 seconds, and twice as long after each complaint. A client's connections share it.
#[derive(Debug, Default)]
pub(super) struct PingInterval {
    doublings: AtomicU32,
}

impl PingInterval {
    pub(super) fn get(&self) -> Duration {
        Duration::from_secs(10 << self.doublings.load(Relaxed).min(16))
    }

    pub(super) fn double(&self) {
        self.doublings.fetch_add(1, Relaxed);
        tracing::warn!(interval = ?self.get(), "the server wants fewer pings");
    }
}

/// A frame starts with 3 bytes of length, 1 of type, 1 of flags and 4 of stream id (RFC 9113, 4.1).
const HEADER: usize = 9;
const GOAWAY: u8 = 7;
/// What follows the 4 bytes of last stream id in a complaint: ENHANCE_YOUR_CALM, and gRPC's text.
const COMPLAINT: &[u8] = b"\0\0\0\x0btoo_many_pings";

/// Follows the frames that a peer sends, wherever the reads cut them.
#[derive(Debug, Default)]
pub(super) struct ComplaintFinder {
    /// The start of the current frame: its header, and its payload too if it may be a complaint.
    frame: Vec<u8>,
    /// The bytes of another frame's payload that are still to come.
    to_skip: usize,
}

impl ComplaintFinder {
    /// Takes the next bytes from the peer, and returns whether they complete a complaint.
    pub(super) fn read(&mut self, mut bytes: &[u8]) -> bool {
        loop {
            let skipped = self.to_skip.min(bytes.len());
            self.to_skip -= skipped;
            let Some((&byte, rest)) = bytes[skipped..].split_first() else { return false };
            bytes = rest;
            self.frame.push(byte);
            let Some((&[a, b, c, kind, ..], payload)) = self.frame.split_first_chunk::<HEADER>()
            else {
                continue;
            };
            let length = u32::from_be_bytes([0, a, b, c]) as usize;
            if kind != GOAWAY || length != 4 + COMPLAINT.len() {
                self.to_skip = length;
                self.frame.clear();
            } else if payload.len() == length
                && std::mem::take(&mut self.frame).ends_with(COMPLAINT)
            {
                return true;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_complaint_is_found_wherever_the_reads_end_and_nothing_else_is_taken_for_one() {
        let frame = |kind, payload: &[u8]| {
            [&[0, 0, payload.len() as u8, kind, 0, 0, 0, 0, 0], payload].concat()
        };
        let complaint = frame(GOAWAY, &[b"\0\0\0\x03", COMPLAINT].concat());
        let (empty, quoted) = (frame(4, &[]), frame(0, &complaint));
        let other = frame(GOAWAY, b"\0\0\0\x03\0\0\0\x0btoo_many_calls");
        let harmless = [&empty[..], &quoted, &other].concat();
        for (bytes, expected) in
            [([&harmless[..], &complaint, &empty].concat(), true), (harmless, false)]
        {
            for size in 1..=bytes.len() {
                let mut finder = ComplaintFinder::default();
                assert_eq!(bytes.chunks(size).any(|read| finder.read(read)), expected, "{size}");
            }
        }
    }
}
