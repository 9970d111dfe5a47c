//! Following the HTTP/2 frames that a peer sends, for two facts that tonic's channel does not show.
//!
//! - The peer's limit on calls. h2 queues a call that is past it, and says nothing.
//! - The reason for a GOAWAY. h2 tells the accepted calls only that the socket closed, and hyper
//!   drops the connection's own error.

/// A frame starts with 3 bytes of length, 1 of type, 1 of flags and 4 of stream id (RFC 9113, 4.1).
const HEADER: usize = 9;
const SETTINGS: u8 = 4;
const GOAWAY: u8 = 7;
/// The payload of a longer frame is not looked at.
const MAX_PAYLOAD: usize = 1024;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Notice {
    /// The peer takes at most this many calls at once.
    MaxCalls(usize),
    /// The peer is about to hang up, because it was pinged too often.
    TooManyPings,
}

impl Notice {
    fn in_frame(kind: u8, payload: &[u8]) -> Option<Self> {
        match kind {
            GOAWAY => Self::in_goaway(payload),
            SETTINGS => Self::in_settings(payload),
            _ => None,
        }
    }

    /// A GOAWAY has 4 bytes of stream id, 4 of error code, and then any text.
    fn in_goaway(payload: &[u8]) -> Option<Self> {
        const ENHANCE_YOUR_CALM: [u8; 4] = [0, 0, 0, 11];
        let text = payload.get(4..)?.strip_prefix(&ENHANCE_YOUR_CALM)?;
        (text == b"too_many_pings").then_some(Self::TooManyPings)
    }

    /// Each setting has 2 bytes of id and 4 of value. If one is repeated, the last counts.
    fn in_settings(payload: &[u8]) -> Option<Self> {
        const MAX_CONCURRENT_STREAMS: [u8; 2] = [0, 3];
        let (settings, _) = payload.as_chunks::<6>();
        let [_, _, value @ ..] =
            *settings.iter().rfind(|setting| setting.starts_with(&MAX_CONCURRENT_STREAMS))?;
        Some(Self::MaxCalls(u32::from_be_bytes(value) as usize))
    }
}

/// Where the peer's bytes have got to. A read may end anywhere in a frame.
#[derive(Debug, Default)]
pub(super) struct Frames {
    /// The start of the current frame: its header, and its payload too if that may hold a notice.
    frame: Vec<u8>,
    /// The bytes of another frame's payload that are still to come.
    to_skip: usize,
}

impl Frames {
    /// Takes the next bytes from the peer, and reports each notice that they complete.
    pub(super) fn read(&mut self, mut bytes: &[u8], mut report: impl FnMut(Notice)) {
        loop {
            let skipped = self.to_skip.min(bytes.len());
            self.to_skip -= skipped;
            let Some((&byte, rest)) = bytes[skipped..].split_first() else { return };
            bytes = rest;
            self.frame.push(byte);
            let Some((&[a, b, c, kind, ..], payload)) = self.frame.split_first_chunk::<HEADER>()
            else {
                continue;
            };
            let length = u32::from_be_bytes([0, a, b, c]) as usize;
            if !matches!(kind, SETTINGS | GOAWAY) || length > MAX_PAYLOAD {
                self.to_skip = length;
                self.frame.clear();
            } else if payload.len() == length {
                if let Some(notice) = Notice::in_frame(kind, payload) {
                    report(notice);
                }
                self.frame.clear();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notices_are_found_wherever_the_reads_end_and_nothing_else_is_taken_for_one() {
        let frame = |kind, payload: &[u8]| {
            [&[0, 0, payload.len() as u8, kind, 0, 0, 0, 0, 0], payload].concat()
        };
        let complaint = frame(GOAWAY, b"\0\0\0\x03\0\0\0\x0btoo_many_pings");
        let bytes = [
            frame(SETTINGS, &[0, 4, 0, 3, 0, 0, 0, 3, 0, 0, 1, 2]),
            frame(SETTINGS, &[]),
            frame(0, &complaint),
            frame(GOAWAY, b"\0\0\0\x03\0\0\0\x0btoo_many_calls"),
            complaint,
            frame(GOAWAY, &[]),
        ]
        .concat();
        for size in 1..=bytes.len() {
            let mut frames = Frames::default();
            let mut found = Vec::new();
            for read in bytes.chunks(size) {
                frames.read(read, |notice| found.push(notice));
            }
            assert_eq!(found, [Notice::MaxCalls(258), Notice::TooManyPings], "{size}");
        }
    }
}
