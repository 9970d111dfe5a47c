//! Encoding a tree as protobuf, straight from the user's values.

// The field numbers of `SolveRequest.tree`, and of the forms in `Tree`.
const TREE: u8 = 2;
const TEXT: u8 = 1;
const LEVEL_ORDER: u8 = 2;
const EDGES: u8 = 4;

// The field numbers in `LevelOrder` and in `Edges`.
const VALUES: u8 = 1;
const SOURCES: u8 = 1;
const TARGETS: u8 = 2;

/// Protobuf's wire type for a field that starts with its length.
const LENGTH_DELIMITED: u8 = 2;

/// Spare bytes for the headers before a tree and the usual fields after it, so that the buffer of a
/// large tree need not grow.
const SPARE: usize = 80;

/// A request that has only its `tree` field.
pub(crate) type EncodedTree = Vec<u8>;

pub(super) fn text(list: &str) -> EncodedTree {
    tree(TEXT, list.len(), |out| out.extend_from_slice(list.as_bytes()))
}

pub(super) fn level_order(values: impl Iterator<Item = i32>) -> EncodedTree {
    let length = values.size_hint().0.saturating_mul(4);
    tree(LEVEL_ORDER, length, |out| column(out, VALUES, values))
}

/// A level order with a closing -1. That tells the server that a 0 in the list is a node, and not a
/// null that a JSON tool has turned into one.
pub(super) fn closed_level_order(values: impl Iterator<Item = i32>) -> EncodedTree {
    let length = values.size_hint().0.saturating_mul(4);
    tree(LEVEL_ORDER, length, |out| {
        delimited(out, VALUES, |out| {
            // With the -1 chained to the values, some builds write them a byte at a time.
            write_values(out, values);
            write_values(out, [-1]);
        });
    })
}

pub(super) fn edges(
    sources: impl ExactSizeIterator<Item = i32>,
    targets: impl ExactSizeIterator<Item = i32>,
) -> EncodedTree {
    tree(EDGES, 4 * (sources.len() + targets.len()), |out| {
        column(out, SOURCES, sources);
        column(out, TARGETS, targets);
    })
}

fn tree(form: u8, length: usize, body: impl FnOnce(&mut Vec<u8>)) -> EncodedTree {
    let mut out = Vec::with_capacity(length.saturating_add(SPARE));
    delimited(&mut out, TREE, |out| delimited(out, form, body));
    out
}

fn column(out: &mut Vec<u8>, number: u8, values: impl Iterator<Item = i32>) {
    delimited(out, number, |out| write_values(out, values));
}

fn write_values(out: &mut Vec<u8>, values: impl IntoIterator<Item = i32>) {
    out.extend(values.into_iter().flat_map(i32::to_le_bytes));
}

/// Writes a length-delimited field. Protobuf allows a padded varint, so five bytes are reserved for
/// the length and filled in once the body is written.
fn delimited(out: &mut Vec<u8>, number: u8, body: impl FnOnce(&mut Vec<u8>)) {
    const PADDED_ZERO: [u8; 5] = [0x80, 0x80, 0x80, 0x80, 0];
    out.push(number << 3 | LENGTH_DELIMITED);
    out.extend(PADDED_ZERO);
    let start = out.len();
    body(out);
    let length = out.len() - start;
    for (index, byte) in out[start - PADDED_ZERO.len()..start].iter_mut().enumerate() {
        *byte |= (length >> (7 * index)) as u8 & 0x7f;
    }
}
