//! Following the HTTP/2 frames that a peer sends, for two facts that tonic's channel does not show.
//!
//! h2 queues a call that is past the peer's limit, and says nothing. And after a GOAWAY it tells the
//! calls that the peer had accepted only that the socket closed, while hyper drops the connection's
//! own error.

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
        if kind == GOAWAY {
            // After the last stream's id come ENHANCE_YOUR_CALM and gRPC's text.
            return (payload.get(4..)? == b"\0\0\0\x0btoo_many_pings")
                .then_some(Self::TooManyPings);
        }
        // A setting is 2 bytes of id and 4 of value. SETTINGS_MAX_CONCURRENT_STREAMS has the id 3.
        payload.as_chunks().0.iter().rev().find_map(|setting| match *setting {
            [0, 3, a, b, c, d] => Some(Self::MaxCalls(u32::from_be_bytes([a, b, c, d]) as usize)),
            _ => None,
        })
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
                Notice::in_frame(kind, payload).into_iter().for_each(&mut report);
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
            let (mut frames, mut found) = (Frames::default(), Vec::new());
            bytes.chunks(size).for_each(|read| frames.read(read, |notice| found.push(notice)));
            assert_eq!(found, [Notice::MaxCalls(258), Notice::TooManyPings], "{size}");
        }
    }
}
