//! The zstd decoders that are kept for the next message.
//!
//! Making one takes far longer than decompressing a small game. A decoder takes 94 KiB, and does not
//! grow, since it decompresses straight into the caller's buffer. There are never more than were in
//! use at one moment, which is one for each thread. The monitor frees them ten times a second.

use parking_lot::Mutex;
use zstd::zstd_safe::DCtx;

static IDLE: Mutex<Vec<DCtx<'static>>> = Mutex::new(Vec::new());

/// Decompresses a whole message into the capacity of `output`. Returns whether that succeeded.
pub(crate) fn decompress_zstd(message: &[u8], output: &mut Vec<u8>) -> bool {
    let idle = IDLE.lock().pop();
    let Some(mut decoder) = idle.or_else(DCtx::try_create) else { return false };
    let result = decoder.decompress(output, message);
    IDLE.lock().push(decoder);
    result.is_ok()
}

pub(super) fn free_idle() {
    IDLE.lock().clear();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_decoder_does_not_grow_with_the_window_that_a_message_names() {
        let bytes: Vec<_> = (0..1_000_000_u32).flat_map(u32::to_le_bytes).collect();
        let message = zstd::encode_all(&bytes[..], 3).unwrap();
        let mut decoder = DCtx::create();
        assert_eq!(
            decoder.decompress(&mut Vec::with_capacity(bytes.len()), &message),
            Ok(4_000_000)
        );
        assert!(decoder.sizeof() <= 94 << 10, "{}", decoder.sizeof());
    }
}
