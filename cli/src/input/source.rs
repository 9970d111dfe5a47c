//! An input as UTF-8 with `\n` between its lines, however it was saved.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
};

use bytesize::ByteSize;
use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Origin, Place};

const CHUNK: usize = 64 << 10;
/// Archives, spreadsheets and pictures all have a zero byte this near their start.
const TOP: usize = 64;

pub(super) struct Source<'a> {
    reader: Box<dyn Read + 'a>,
    /// Reading may have to wait for a writer.
    is_live: bool,
    has_ended: bool,
    buffer: Vec<u8>,
    /// Where the unread part of the buffer starts.
    start: usize,
    place: Place,
    was_after_return: bool,
    /// The most bytes in a game, and those consumed for the current one.
    limit: usize,
    used: usize,
    /// The line at which the count began.
    game_line: u64,
}

impl<'a> Source<'a> {
    pub(super) fn open(
        origin: &'a Origin,
        limit: usize,
        progress: &'a dyn Fn(u64),
    ) -> io::Result<Self> {
        let raw: Box<dyn Read> = match origin {
            Origin::Stdin => Box::new(io::stdin().lock()),
            Origin::File(path) => Box::new(File::open(path)?),
            Origin::Argument(text) => Box::new(text.as_bytes()),
        };
        let mut raw = BufReader::with_capacity(CHUNK, Counted { raw, progress });
        // Every game starts with ASCII or a byte-order mark, and the decoder knows the latter.
        let unmarked = match raw.fill_buf()? {
            [1..0x80, 0, ..] => Some(UTF_16LE),
            [0, 1..0x80, ..] => Some(UTF_16BE),
            _ => None,
        };
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(unmarked).utf8_passthru(true).strip_bom(true);
        Ok(Self {
            reader: Box::new(decoder.build(raw)),
            is_live: origin.length().is_none(),
            has_ended: false,
            buffer: Vec::new(),
            start: 0,
            place: Place::START,
            was_after_return: false,
            limit,
            used: 0,
            game_line: 1,
        })
    }

    /// What has been read but not consumed.
    pub(super) fn ahead(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    pub(super) fn place(&self) -> Place {
        self.place
    }

    /// Whether asking for another line could mean waiting for it.
    pub(super) fn may_block(&self) -> bool {
        self.is_live && !self.has_ended && !self.ahead().contains(&b'\n')
    }

    /// Starts the count toward the size limit afresh.
    pub(super) fn begin_game(&mut self) {
        (self.used, self.game_line) = (0, self.place.line);
    }

    pub(super) fn consume(&mut self, length: usize) {
        self.place = self.place.after(&self.ahead()[..length]);
        self.start += length;
        self.used += length;
    }

    /// The byte `offset` bytes ahead, reading on if need be.
    #[inline]
    pub(super) fn peek(&mut self, offset: usize) -> io::Result<Option<u8>> {
        self.check_size(offset)?;
        while offset >= self.ahead().len() && self.read_more()? {}
        Ok(self.ahead().get(offset).copied())
    }

    /// The end of the line that is `offset` bytes ahead, past its `\n`. At the end there is none.
    pub(super) fn line_end(&mut self, offset: usize) -> io::Result<Option<usize>> {
        let mut searched = offset;
        while self.peek(searched)?.is_some() {
            if let Some(at) = memchr::memchr(b'\n', &self.ahead()[searched..]) {
                return self.check_size(searched + at).map(|()| Some(searched + at + 1));
            }
            searched = self.ahead().len();
        }
        Ok((searched > offset).then_some(searched))
    }

    /// Consumes so many bytes. What is not UTF-8 becomes U+FFFD, which only a title can bear.
    pub(super) fn take(&mut self, length: usize) -> String {
        let text = String::from_utf8_lossy(&self.ahead()[..length]).into_owned();
        self.consume(length);
        if self.start > 16 * CHUNK {
            self.buffer = self.ahead().to_vec();
            self.start = 0;
        }
        text
    }

    pub(super) fn read_to_end(&mut self) -> io::Result<String> {
        while self.peek(self.ahead().len())?.is_some() {}
        Ok(self.take(self.ahead().len()))
    }

    #[inline]
    fn check_size(&self, ahead: usize) -> io::Result<()> {
        if self.used + ahead <= self.limit { Ok(()) } else { Err(self.too_long()) }
    }

    #[cold]
    fn too_long(&self) -> io::Error {
        let (line, limit) = (self.game_line, ByteSize(self.limit as u64).display().iec());
        io::Error::other(format!(
            "the game near line {line} is longer than the limit of {limit} (--max-game-size), so \
             the rest was not read"
        ))
    }

    /// Returns false at the end of the input. Inlined, its buffer would cost every `peek` a walk
    /// down the stack.
    #[inline(never)]
    fn read_more(&mut self) -> io::Result<bool> {
        if self.has_ended {
            return Ok(false);
        }
        let mut chunk = [0; CHUNK];
        let length = match self.reader.read(&mut chunk) {
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => return Ok(true),
            read => read?,
        };
        let chunk = &chunk[..length];
        let is_at_top = self.place == Place::START && self.buffer.len() < TOP;
        if is_at_top && chunk.iter().take(TOP).any(|&byte| byte == 0) {
            return Err(io::Error::other(
                "it is not text; save it as UTF-8, or as CSV from a spreadsheet",
            ));
        }
        self.buffer.drain(..std::mem::take(&mut self.start));
        self.has_ended = chunk.is_empty();
        for piece in chunk.split_inclusive(|&byte| byte == b'\r') {
            let skip = usize::from(self.was_after_return && piece[0] == b'\n');
            self.buffer.extend_from_slice(&piece[skip..]);
            self.was_after_return = self.buffer.pop_if(|&mut last| last == b'\r').is_some();
            self.buffer.extend(self.was_after_return.then_some(b'\n'));
        }
        Ok(!self.has_ended)
    }
}

struct Counted<'a> {
    raw: Box<dyn Read + 'a>,
    progress: &'a dyn Fn(u64),
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.raw.read(buffer).inspect(|&length| (self.progress)(length as u64))
    }
}
