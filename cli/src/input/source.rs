//! The part of an input that is being read, with its place and the limit on its size.
//!
//! What a reader finds must not depend on where one read of the input ends and the next begins. Only
//! [`Source::goes_quiet`] looks at time, and only for a live input.

use std::{
    io::{self, Read},
    mem,
    sync::mpsc::{Receiver, RecvTimeoutError},
    time::Duration,
};

use bytesize::ByteSize;

use super::{
    decode,
    error::{Place, Span},
    reading::{InputEvent, Reading},
};

/// How long a live input must send nothing to count as quiet.
const QUIET: Duration = Duration::from_millis(150);

pub(super) struct Source<'a> {
    reading: &'a Reading<'a>,
    chunks: Receiver<io::Result<Vec<u8>>>,
    is_live: bool,
    is_quiet: bool,
    has_ended: bool,
    buffer: Vec<u8>,
    /// Where the unread part of the buffer starts.
    start: usize,
    place: Place,
    /// The bytes consumed for the current game, and the line at which it began.
    used: usize,
    game_line: u64,
}

/// Text that was taken from a source. Bytes that were not UTF-8 have become U+FFFD.
pub(super) struct TakenText {
    pub(super) text: String,
    pub(super) start: Place,
}

impl TakenText {
    pub(super) fn span(&self) -> Span<'_> {
        Span::new(&self.text, self.start)
    }
}

impl<'a> Source<'a> {
    pub(super) fn open(
        bytes: impl Read + Send + 'static,
        is_live: bool,
        reading: &'a Reading<'a>,
    ) -> io::Result<Self> {
        let mut source = Self {
            reading,
            chunks: decode::chunks(bytes),
            is_live,
            is_quiet: false,
            has_ended: false,
            buffer: Vec::new(),
            start: 0,
            place: Place::START,
            used: 0,
            game_line: 1,
        };
        // What is not text is refused before any game is found in its first bytes.
        while source.buffer.len() < decode::SNIFFED_BYTES && source.read_unless_quiet()? {}
        for _ in 0..reading.options.skip_rows {
            let Some(length) = source.line_end(0)? else { break };
            source.consume(length);
            source.begin_game();
        }
        Ok(source)
    }

    /// What has been read but not consumed.
    pub(super) fn ahead(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    pub(super) fn place(&self) -> Place {
        self.place
    }

    /// Waits for the end of the line that is `offset` bytes ahead, and says whether the input went
    /// quiet first.
    pub(super) fn goes_quiet(&mut self, offset: usize) -> io::Result<bool> {
        let mut searched = offset;
        while !self.has_ended && !self.ahead().get(searched..).is_some_and(|it| it.contains(&b'\n'))
        {
            searched = searched.max(self.ahead().len());
            if self.check_size(searched).is_err() || !self.read_unless_quiet()? {
                return Ok(self.is_quiet);
            }
        }
        Ok(false)
    }

    /// Starts a new game, whose bytes are counted toward the size limit from zero.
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
        while offset >= self.ahead().len() && !self.has_ended {
            self.read_more()?;
        }
        Ok(self.ahead().get(offset).copied())
    }

    /// The offset just past the line that contains `offset`, including its `\n`. It is `None` at
    /// the end of the input.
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

    pub(super) fn take(&mut self, length: usize) -> TakenText {
        let text = String::from_utf8_lossy(&self.ahead()[..length]).into_owned();
        let start = self.place;
        self.consume(length);
        // The buffer that held a large game is freed before the game is parsed, to lower the peak
        // of memory.
        if length > 1 << 20 {
            self.buffer = self.buffer.split_off(mem::take(&mut self.start));
        }
        TakenText { text, start }
    }

    /// Takes all that is left, without copying it if it is UTF-8.
    pub(super) fn take_rest(mut self) -> io::Result<TakenText> {
        while self.peek(self.ahead().len())?.is_some() {}
        self.buffer.drain(..self.start);
        let text = String::from_utf8(self.buffer)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        Ok(TakenText { text, start: self.place })
    }

    /// Fails if the current game would pass the size limit with `ahead` more bytes.
    #[inline]
    pub(super) fn check_size(&self, ahead: usize) -> io::Result<()> {
        let fits = self.used + ahead <= self.reading.options.max_game_size;
        if fits { Ok(()) } else { Err(self.too_long()) }
    }

    #[cold]
    fn too_long(&self) -> io::Error {
        let limit = ByteSize(self.reading.options.max_game_size as u64).display().iec();
        io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!(
                "the game near line {} is longer than the limit of {limit} (--max-game-size), so the \
                 rest was not read",
                self.game_line
            ),
        )
    }

    /// Waits for the next chunk, however long it takes.
    #[inline(never)]
    fn read_more(&mut self) -> io::Result<()> {
        if !self.read_unless_quiet()? {
            self.reading.report(InputEvent::Quiet)?;
            let chunk = self.chunks.recv().map_err(io::Error::other)??;
            self.append(&chunk);
        }
        Ok(())
    }

    /// Reads one more chunk. Returns false if the input had ended, or has gone quiet.
    fn read_unless_quiet(&mut self) -> io::Result<bool> {
        if self.has_ended || self.is_quiet {
            return Ok(false);
        }
        self.reading.report(InputEvent::CaughtUp)?;
        match self.chunks.recv_timeout(if self.is_live { QUIET } else { Duration::MAX }) {
            Err(RecvTimeoutError::Timeout) => self.is_quiet = true,
            chunk => self.append(&chunk.map_err(io::Error::other)??),
        }
        Ok(!self.is_quiet)
    }

    fn append(&mut self, chunk: &[u8]) {
        self.buffer.drain(..mem::take(&mut self.start));
        self.buffer.extend_from_slice(chunk);
        (self.has_ended, self.is_quiet) = (chunk.is_empty(), false);
    }
}
