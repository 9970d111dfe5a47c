//! Writing protobuf fields, or only counting their bytes.
//!
//! This serves the small messages of a solution: field numbers are below 16, so that a key is one
//! byte, and a nested message is under 128 bytes long, so that its length is one byte too.
//!
//! prost writes a varint byte by byte, with a branch and a check for room at each. Here a whole field
//! is put together in a register and stored at once. This is field 1 with the value 300:
//!
//! ```text
//! the value                 10 0101100
//! seven bits to a byte      00000010 00101100
//! with "more follows"       00000010 10101100             from a table, by the value's highest bit
//! with the key              00000010 10101100 00001000    stored lowest byte first: 08 ac 02
//! ```
//!
//! Eight bytes are stored, but the end moves on by only three, so the next field overwrites the rest.
//! Against prost, this makes a game with every reply or the line 1.6 to 2.2 times as fast, and the
//! classic question on 99 nodes 1.3 times.

const VARINT: u8 = 0;
const DELIMITED: u8 = 2;

/// A destination for fields.
pub(super) trait Writer {
    /// Adds a varint field: the `bits` of its value in groups of seven, laid out by its `shape`.
    fn varint(&mut self, key: u8, bits: u64, shape: Shape);

    /// Adds a field that holds a node's value. Their lengths vary at random, so this has no branch.
    #[inline(always)]
    fn node(&mut self, field: u8, value: i32) {
        let value = value.cast_unsigned();
        self.varint(field << 3 | VARINT, spread(value), Shape::of(value));
    }

    /// Adds a field that holds an enum or a bool. As protobuf asks, a 0 takes no bytes.
    #[inline(always)]
    fn unless_zero(&mut self, field: u8, value: u8) {
        let shape = Shape { length: 2 * u8::from(value != 0), more_follows: 0 };
        self.varint(field << 3 | VARINT, value.into(), shape);
    }

    /// Adds a field that holds a count. Those of one list are mostly short and of one length, so
    /// branches are cheaper.
    #[inline(always)]
    fn number(&mut self, field: u8, value: u32) {
        let key = field << 3 | VARINT;
        match value {
            ..0x80 => self.varint(key, value.into(), Shape::of(0)),
            0x80..0x4000 => self.varint(key, (value + (value & 0x3f80)).into(), Shape::of(0x80)),
            _ => self.varint(key, spread(value), Shape::of(value)),
        }
    }

    /// Adds a field that holds the message which `content` writes.
    fn message(&mut self, field: u8, content: impl FnOnce(&mut Self));
}

/// Counts the bytes that fields take.
#[derive(Debug, Default)]
pub(super) struct Counter {
    pub(super) bytes: usize,
}

impl Writer for Counter {
    #[inline(always)]
    fn varint(&mut self, _: u8, _: u64, shape: Shape) {
        self.bytes += usize::from(shape.length);
    }

    #[inline]
    fn message(&mut self, _: u8, content: impl FnOnce(&mut Self)) {
        self.bytes += 2;
        content(self);
    }
}

/// Writes up to 255 bytes of fields into bytes that are there already.
#[derive(Debug)]
pub(super) struct SmallMessage<'a> {
    bytes: &'a mut [u8; ROOM],
    /// As a `u8`, this always leaves room for a word, so writing needs no bounds check.
    length: u8,
}

/// How many bytes must lie ahead of a [`SmallMessage`], however few it keeps.
pub(super) const ROOM: usize = 256 + size_of::<u64>();

impl SmallMessage<'_> {
    /// Writes what `content` does at the offset `end` of the `buffer`, and moves that offset on.
    #[inline(always)]
    pub(super) fn write(
        buffer: &mut [u8],
        end: &mut usize,
        content: impl FnOnce(&mut SmallMessage<'_>),
    ) {
        let bytes = &mut buffer[*end..].as_chunks_mut().0[0];
        let mut message = SmallMessage { bytes, length: 0 };
        content(&mut message);
        *end += usize::from(message.length);
    }

    /// Starts a field of any `length` that gRPC can carry, whose content the caller writes next.
    #[inline(always)]
    pub(super) fn header(&mut self, field: u8, length: usize) {
        self.varint(field << 3 | DELIMITED, spread(length as u32), Shape::of(length as u32));
    }
}

impl Writer for SmallMessage<'_> {
    /// The field is written as one word. The next one overwrites what it leaves of that.
    #[inline(always)]
    fn varint(&mut self, key: u8, bits: u64, shape: Shape) {
        let word = (bits | u64::from(shape.more_follows)) << 8 | u64::from(key);
        self.bytes[self.length.into()..][..8].copy_from_slice(&word.to_le_bytes());
        self.length += shape.length;
    }

    #[inline(always)]
    fn message(&mut self, field: u8, content: impl FnOnce(&mut Self)) {
        self.header(field, 0);
        let start = self.length;
        content(self);
        self.bytes[usize::from(start - 1)] = self.length - start;
    }
}

/// Puts each seven bits of `value` in a byte of their own.
#[inline(always)]
fn spread(value: u32) -> u64 {
    // Adding some bits to themselves once moves them up by one, and three times by two. Bits 14 and
    // up move by two, and bits 28 and up by two more. Then the upper half of each fourteen moves by one.
    let bits = u64::from(value);
    let fourteens = bits + 3 * (bits & 0xffff_c000) + 12 * (bits & 0xf000_0000);
    fourteens + (fourteens & 0x3f80_3f80)
}

/// How a number is laid out as a varint.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// Its bytes, and one for the key before it.
    length: u8,
    /// The top bit of each byte but the last.
    more_follows: u32,
}

impl Shape {
    #[inline(always)]
    fn of(value: u32) -> Self {
        const BY_HIGHEST_BIT: [Shape; 32] = {
            let mut shapes = [Shape { length: 0, more_follows: 0 }; 32];
            let mut bit = 0;
            while bit < 32 {
                let more_follows = 0x8080_8080_u32.unbounded_shr(32 - 8 * (bit / 7));
                shapes[bit as usize] = Shape { length: bit as u8 / 7 + 2, more_follows };
                bit += 1;
            }
            shapes
        };
        BY_HIGHEST_BIT[(value | 1).ilog2() as usize]
    }
}
