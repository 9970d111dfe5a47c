//! Turning bytes into UTF-8 with `\n` between its lines, however they were saved.

use std::{
    io::{self, Read},
    sync::mpsc::{self, Receiver, SyncSender},
    thread,
};

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

const CHUNK_BYTES: usize = 64 << 10;
/// An input with a zero byte among this many first bytes is not text. Archives, spreadsheets and
/// pictures all have one there.
pub(super) const SNIFFED_BYTES: usize = 64;

/// Decodes `bytes` on a thread of its own, so that the receiver can wait for the next chunk with a
/// time limit. An empty chunk marks the end.
pub(super) fn chunks(bytes: impl Read + Send + 'static) -> Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::sync_channel(4);
    thread::spawn(move || sender.send(send_all(bytes, &sender).map(|()| Vec::new())));
    receiver
}

fn send_all(mut bytes: impl Read, chunks: &SyncSender<io::Result<Vec<u8>>>) -> io::Result<()> {
    let mut first = Vec::new();
    bytes.by_ref().take(2).read_to_end(&mut first)?;
    // The decoder recognizes a byte-order mark. Without one, an input starts with an ASCII
    // character, so a zero in its first two bytes shows that it is UTF-16.
    let unmarked = match first[..] {
        [1..0x80, 0] => Some(UTF_16LE),
        [0, 1..0x80] => Some(UTF_16BE),
        _ => None,
    };
    let mut builder = DecodeReaderBytesBuilder::new();
    let mut text =
        builder.encoding(unmarked).utf8_passthru(true).strip_bom(true).build(first.chain(bytes));

    let (mut buffer, mut total, mut was_after_return) = (vec![0; CHUNK_BYTES], 0, false);
    loop {
        let read = match text.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
            length => &buffer[..length?],
        };
        if read.iter().take(SNIFFED_BYTES.saturating_sub(total)).any(|&byte| byte == 0) {
            let advice = "save it as UTF-8, or as CSV from a spreadsheet";
            return Err(io::Error::other(format!("it is not text; {advice}")));
        }
        total = total.saturating_add(read.len());
        let chunk = with_line_feeds(read, was_after_return);
        was_after_return = read.ends_with(b"\r");
        if !chunk.is_empty() {
            chunks.send(Ok(chunk)).map_err(io::Error::other)?;
        }
    }
}

/// Replaces each `\r\n` and each lone `\r` with `\n`.
fn with_line_feeds(text: &[u8], is_after_return: bool) -> Vec<u8> {
    let after_return = |at: usize| at + usize::from(text.get(at) == Some(&b'\n'));
    let mut chunk = Vec::with_capacity(text.len());
    let mut start = if is_after_return { after_return(0) } else { 0 };
    for at in memchr::memchr_iter(b'\r', text) {
        chunk.extend_from_slice(&text[start..at]);
        chunk.push(b'\n');
        start = after_return(at + 1);
    }
    chunk.extend_from_slice(&text[start..]);
    chunk
}
