//! Decoding nested `TreeNode`s in a loop, so that they may be of any depth.

use treecolor_solver::{Branch, Nested};

use super::field::{self, Undecodable};

const VAL: u32 = 1;
const LEFT: u32 = 2;
const RIGHT: u32 = 3;

/// Counts the nodes below a root, without allocating. Every node has the same fields, so the count can
/// read on through a child without tracking where it ends. A child sent in pieces counts once for each.
pub(super) fn count_below(root: &[u8]) -> Result<usize, Undecodable> {
    let (mut rest, mut nodes) = (root, 0);
    while !rest.is_empty() {
        let field = field::read(&mut rest)?;
        if let LEFT | RIGHT = field.number {
            rest = &root[root.len() - rest.len() - field.payload.bytes()?.len()..];
            nodes += 1;
        }
    }
    Ok(nodes)
}

/// Merges an encoded root into `nested`.
pub(super) fn merge(root: &[u8], nested: &mut Nested) -> Result<(), Undecodable> {
    // The nodes that have fields left, and where each ends. A gRPC message's length fits 32 bits.
    let mut unfinished = vec![(Nested::ROOT, root.len() as u32)];
    let mut at = 0;
    while let Some((mut node, end)) = unfinished.pop() {
        let mut end = end as usize;
        while at < end {
            let mut rest = &root[at..end];
            let field = field::read(&mut rest)?;
            at = end - rest.len();
            let branch = match field.number {
                LEFT => Branch::Left,
                RIGHT => Branch::Right,
                VAL => {
                    nested.set_value(node, field.payload.int32()?);
                    continue;
                }
                _ => continue,
            };
            if at < end {
                unfinished.push((node, end as u32));
            }
            (node, end) = (nested.child(node, branch), at);
            at -= field.payload.bytes()?.len();
        }
    }
    Ok(())
}
