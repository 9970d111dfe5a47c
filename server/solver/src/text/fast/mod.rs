//! The fast path of the list reader. It reads the items that programs write, a vector at a time.
//!
//! It knows only whole numbers and one spelling of a missing child, each followed by a comma, white
//! space or both. It stops before the first item that is anything else, and never reports a fault.
//! The general [`reader`](super::reader) takes over there, and tries this path again later.
//!
//! Nulls and numbers alternate at random, so a branch on each item would often be mispredicted.
//! Instead the text is taken in chunks of 256 bytes, and each chunk goes through two steps that have
//! no such branch:
//!
//! ```text
//! chunk        12,null, 345,6]
//! 1. bounds    starts 0, 3, 9      ends 2, 7, 12
//! 2. values    12, -1, 345
//! ```
//!
//! 1. [`bounds`] finds where the items start and end, with a bit for each byte.
//! 2. [`values`] turns the items into slots, with a lane of a vector for each item.
//!
//! The next chunk begins where the last whole item ended. The list's last item, here `6]`, has no
//! separator after it, so it is left to the general reader.
//!
//! Against the general reader alone, this makes a game that comes as text 4.5 to 8.5 times as fast.

mod bounds;
mod values;

use fearless_simd::{Level, dispatch, prelude::*};

use self::bounds::Bounds;
pub(super) use self::values::Null;

/// How many bytes are searched before their items are read. An offset among them fits in a byte.
const CHUNK: usize = 256;
/// Each item is loaded as this many bytes, which end where it ends.
const TAIL: usize = 16;
/// The most lanes in a vector of slots. The list of slots needs this much spare room.
pub(super) const MAX_LANES: usize = 16;

/// A chunk, after enough earlier bytes that even its first item has a whole tail.
type Window = [u8; TAIL + CHUNK];

/// Adds the items from the offset `start` on to `slots`. Returns the offset at which the last of them
/// ends, unless there was none.
pub(super) fn read(text: &[u8], start: usize, null: Null, slots: &mut Vec<i32>) -> Option<usize> {
    // This compiles `read_chunks` for several sets of vector instructions, and runs the best.
    let end = dispatch!(Level::new(), simd => read_chunks(simd, text, start, null, slots));
    (end > start).then_some(end)
}

#[inline(always)]
fn read_chunks<S: Simd>(
    simd: S,
    text: &[u8],
    start: usize,
    null: Null,
    slots: &mut Vec<i32>,
) -> usize {
    let mut bounds = Bounds::new();
    let mut offset = start;
    loop {
        let padded;
        let window = match window_at(text, offset) {
            Some(window) => window,
            None => {
                padded = padded_window(&text[offset..]);
                &padded
            }
        };
        let follows_an_item = offset > start;
        bounds.find(simd, &window[TAIL..], follows_an_item);
        let taken = take_known_items(simd, window, &bounds, null, slots);
        if taken == 0 {
            return offset;
        }
        offset += usize::from(bounds.ends[taken - 1]);
        if taken < bounds.count {
            return offset;
        }
    }
}

/// Adds a chunk's items to `slots`, up to the first that this path does not know. Returns how many.
#[inline(always)]
fn take_known_items<S: Simd>(
    simd: S,
    window: &Window,
    bounds: &Bounds,
    null: Null,
    slots: &mut Vec<i32>,
) -> usize {
    let lanes = S::u32s::LEN;
    let mut taken = 0;
    while taken < bounds.count {
        // The lanes past the chunk's last item read leftover bounds, and are not counted.
        let starts = &bounds.starts[taken..taken + lanes];
        let ends = &bounds.ends[taken..taken + lanes];
        let (read, is_known) = values::read(simd, window, starts, ends, null);
        let known = (is_known.to_bitmask().trailing_ones() as usize).min(bounds.count - taken);
        // Adding a whole vector and cutting it short is faster than a copy of varying length.
        slots.extend_from_slice(read.as_slice());
        slots.truncate(slots.len() - lanes + known);
        taken += known;
        if known < lanes {
            break;
        }
    }
    taken
}

/// The window of the chunk that begins at `offset`, unless that is too near either end of the text.
#[inline(always)]
fn window_at(text: &[u8], offset: usize) -> Option<&Window> {
    text.get(offset.checked_sub(TAIL)?..)?.first_chunk()
}

/// A window of the first chunk of `rest`, with zeros around it. A zero byte is no separator, so an
/// item that runs to the end of the text never ends.
#[inline(never)]
fn padded_window(rest: &[u8]) -> Window {
    let length = rest.len().min(CHUNK);
    let mut window = [0; TAIL + CHUNK];
    window[TAIL..][..length].copy_from_slice(&rest[..length]);
    window
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_set_of_instructions_reads_all_but_the_last_item_of_what_programs_write() {
        let mut rng = fastrand::Rng::with_seed(1);
        let slot = |_| if rng.bool() { rng.i32(0..) >> rng.u8(..32) } else { -1 };
        let slots: Vec<_> = (0..3000).map(slot).collect();
        let spellings = [("null", ","), ("null", ", "), ("None", ", "), ("null", ",\n  ")];
        for (null, separator) in spellings {
            let text = format!("{slots:?}").replace("-1", null).replace(", ", separator);
            let null = Null::spelled(null);
            for level in crate::levels::all() {
                let mut read = Vec::new();
                dispatch!(level, simd => read_chunks(simd, text.as_bytes(), 1, null, &mut read));
                assert_eq!(read, slots[..slots.len() - 1], "{level:?}");
            }
        }
    }
}
