//! Protobuf's wire format: a message is a sequence of numbered fields.

use treecolor_solver::{Reason, Rejection};

#[derive(Clone, Copy, Debug)]
pub(super) struct Field<'a> {
    pub(super) number: u32,
    pub(super) payload: Payload<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Payload<'a> {
    Varint(u64),
    Fixed32(&'a [u8]),
    Fixed64(&'a [u8]),
    Delimited(&'a [u8]),
    /// No field of the schema is a group, so its content is skipped.
    Group,
}

/// What is wrong with some bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Undecodable(pub(super) &'static str);

pub(super) const WRONG_TYPE: Undecodable = Undecodable("a field has the wrong wire type");
const CUT_SHORT: Undecodable = Undecodable("a field is cut short");

impl Undecodable {
    #[cold]
    pub(super) fn in_field(self, field: &str) -> Rejection {
        let message = format!("the bytes are not a treecolor.v1.SolveRequest: {}", self.0);
        Rejection::new(Reason::Malformed, field, message)
    }
}

impl<'a> Payload<'a> {
    /// An `int32` is the low half of its varint.
    #[inline]
    pub(super) fn int32(self) -> Result<i32, Undecodable> {
        if let Self::Varint(value) = self { Ok(value as i32) } else { Err(WRONG_TYPE) }
    }

    #[inline]
    pub(super) fn bool(self) -> Result<bool, Undecodable> {
        if let Self::Varint(value) = self { Ok(value != 0) } else { Err(WRONG_TYPE) }
    }

    #[inline]
    pub(super) fn double(self) -> Result<f64, Undecodable> {
        let Self::Fixed64(bytes) = self else { return Err(WRONG_TYPE) };
        bytes.try_into().map(f64::from_le_bytes).map_err(|_| CUT_SHORT)
    }

    #[inline]
    pub(super) fn bytes(self) -> Result<&'a [u8], Undecodable> {
        if let Self::Delimited(bytes) = self { Ok(bytes) } else { Err(WRONG_TYPE) }
    }

    #[inline]
    pub(super) fn text(self) -> Result<&'a str, Undecodable> {
        str::from_utf8(self.bytes()?).map_err(|_| Undecodable("a string is not UTF-8"))
    }
}

/// The fields of a message, up to and including its first fault.
#[inline]
pub(super) fn all(mut message: &[u8]) -> impl Iterator<Item = Result<Field<'_>, Undecodable>> {
    std::iter::from_fn(move || {
        if message.is_empty() {
            return None;
        }
        let field = read(&mut message);
        if field.is_err() {
            message = &[];
        }
        Some(field)
    })
}

/// The fields of a message before its first fault. This is for reading a checked message again.
pub(super) fn readable(message: &[u8]) -> impl Iterator<Item = Field<'_>> {
    all(message).map_while(Result::ok)
}

/// Takes one field off the front.
#[inline(always)]
pub(super) fn read<'a>(bytes: &mut &'a [u8]) -> Result<Field<'a>, Undecodable> {
    let (number, wire_type) = key(bytes)?;
    let payload = match wire_type {
        START_GROUP => skip_group(number, bytes)?,
        _ => payload(wire_type, bytes)?,
    };
    Ok(Field { number, payload })
}

/// Takes one varint off the front.
#[inline(always)]
pub(super) fn varint(bytes: &mut &[u8]) -> Result<u64, Undecodable> {
    // Keys, and the lengths and numbers of a small game, take one byte.
    if let [byte @ ..0x80, ref rest @ ..] = **bytes {
        *bytes = rest;
        return Ok(byte.into());
    }
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first().ok_or(CUT_SHORT)?;
        value |= u64::from(byte & 0x7f) << shift;
        // The tenth byte has room for only one bit.
        let fits = shift < 63 || byte < 2;
        if byte < 0x80 && fits {
            return Ok(value);
        }
    }
    Err(Undecodable("a varint is too long"))
}

// These are the wire types.
const VARINT: u32 = 0;
const FIXED_64: u32 = 1;
const DELIMITED: u32 = 2;
const START_GROUP: u32 = 3;
const END_GROUP: u32 = 4;
const FIXED_32: u32 = 5;

/// Takes a key off the front, and returns its field number and its wire type.
#[inline(always)]
fn key(bytes: &mut &[u8]) -> Result<(u32, u32), Undecodable> {
    match u32::try_from(varint(bytes)?) {
        Ok(key @ 8..) => Ok((key >> 3, key & 7)),
        _ => Err(Undecodable("a field number is out of range")),
    }
}

#[inline(always)]
fn payload<'a>(wire_type: u32, bytes: &mut &'a [u8]) -> Result<Payload<'a>, Undecodable> {
    let take = |bytes: &mut &'a [u8], length: u64| {
        usize::try_from(length).ok().and_then(|length| bytes.split_off(..length)).ok_or(CUT_SHORT)
    };
    match wire_type {
        VARINT => varint(bytes).map(Payload::Varint),
        FIXED_64 => take(bytes, 8).map(Payload::Fixed64),
        DELIMITED => varint(bytes).and_then(|length| take(bytes, length)).map(Payload::Delimited),
        FIXED_32 => take(bytes, 4).map(Payload::Fixed32),
        _ => Err(Undecodable("a wire type is unknown or out of place")),
    }
}

#[cold]
fn skip_group(number: u32, bytes: &mut &[u8]) -> Result<Payload<'static>, Undecodable> {
    /// prost and Google's decoders have the same limit.
    const MAX_DEPTH: usize = 100;
    let mut open = vec![number];
    while let Some(&innermost) = open.last() {
        match key(bytes)? {
            (_, START_GROUP) if open.len() == MAX_DEPTH => {
                return Err(Undecodable("groups are nested too deeply"));
            }
            (number, START_GROUP) => open.push(number),
            (number, END_GROUP) if number == innermost => _ = open.pop(),
            (_, wire_type) => _ = payload(wire_type, bytes)?,
        }
    }
    Ok(Payload::Group)
}
