//! Decoding nested `TreeNode`s in a loop, so that they may be of any depth.

use std::hint::select_unpredictable;

use treecolor_solver::{Branch, Nested};

use super::field::{self, Undecodable};

pub(super) const VAL: u32 = 1;
pub(super) const LEFT: u32 = 2;
pub(super) const RIGHT: u32 = 3;

/// The most nodes below a root of so many bytes. Each takes a key and a length.
pub(super) fn most_below(length: usize) -> usize {
    length / 2
}

/// Counts the nodes below a root up to its first fault, without allocating. Every node has the same
/// fields, so the count can read on through a child without tracking where it ends. A child sent in
/// pieces counts once for each.
pub(super) fn count_below(root: &[u8]) -> usize {
    let mut rest = root;
    let mut nodes = 0;
    while let Ok(field) = field::read(&mut rest) {
        if let (LEFT | RIGHT, Ok(child)) = (field.number, field.payload.bytes()) {
            rest = &root[root.len() - rest.len() - child.len()..];
            nodes += 1;
        }
    }
    nodes
}

/// Merges an encoded root into `nested`.
pub(super) fn merge(root: &[u8], nested: &mut Nested) -> Result<(), Undecodable> {
    // These are the nodes that have fields left, and the offset at which each ends. A gRPC message's
    // length fits 32 bits.
    let mut unfinished = vec![(Nested::ROOT, root.len() as u32)];
    let mut offset = 0;
    while let Some((mut node, end)) = unfinished.pop() {
        let mut end = end as usize;
        while offset < end {
            let mut rest = &root[offset..end];
            let field = field::read(&mut rest)?;
            offset = end - rest.len();
            if field.number == VAL {
                nested.set_value(node, field.payload.int32()?);
            }
            if !matches!(field.number, LEFT | RIGHT) {
                continue;
            }
            // The field is a child. Its bytes have just been passed, so reading goes back into them.
            if offset < end {
                unfinished.push((node, end as u32));
            }
            end = offset;
            offset -= field.payload.bytes()?.len();
            let branch = select_unpredictable(field.number == LEFT, Branch::Left, Branch::Right);
            node = nested.child(node, branch);
        }
    }
    Ok(())
}
