//! A JSON tree of `val`, `left` and `right`. serde recurses, so this walks it in a loop.

use std::{borrow::Cow, collections::VecDeque};

use serde::Deserialize;
use serde_json::{Deserializer, value::RawValue};

use crate::input::{Fault, Place, Shape, fault::quote, number};

#[derive(Default)]
struct Node {
    value: Option<i32>,
    /// `Some(None)` is a child that was given as null.
    children: [Option<Option<u32>>; 2],
}

/// A JSON string, borrowed unless it has escapes.
#[derive(Deserialize)]
pub(super) struct Key<'a>(#[serde(borrow)] pub(super) Cow<'a, str>);

/// Reads a JSON object that is known to be well formed, and begins at `start`.
pub(super) fn read(json: &str, start: Place) -> Result<Shape, Fault> {
    let fault = |part: &str, cause: String| Fault::in_part(json, start, part, cause);
    let mut nodes = vec![Node::default()];
    let mut open = vec![0];
    let mut rest = &json[1..];
    while let Some(&node) = open.last() {
        rest = skip_punctuation(rest);
        if let Some(after) = rest.strip_prefix('}') {
            if nodes[node].value.is_none() {
                return Err(fault(rest, "the node that ends here has no \"val\"".to_owned()));
            }
            open.pop();
            rest = after;
            continue;
        }

        let at_key = rest;
        let Key(key) = take(&mut rest).map_err(|cause| fault(at_key, cause))?;
        let twice = || fault(at_key, format!("{} is given twice in one node", quote(&key)));
        let side = ["left", "right"].iter().position(|side| key.eq_ignore_ascii_case(side));
        rest = skip_punctuation(rest);
        if let Some(side) = side {
            let child = rest.starts_with('{').then_some(nodes.len() as u32);
            if nodes[node].children[side].replace(child).is_some() {
                return Err(twice());
            }
            let wrong = || fault(rest, format!("{} must be a node or null", quote(&key)));
            rest =
                rest.strip_prefix('{').or_else(|| rest.strip_prefix("null")).ok_or_else(wrong)?;
            if let Some(child) = child {
                open.push(child as usize);
                nodes.push(Node::default());
            }
        } else if rest.starts_with(['{', '[']) {
            let cause = "may hold nodes, but only \"left\" and \"right\" are read as children; \
                         give any other tree as \"edges\"";
            return Err(fault(at_key, format!("{} {cause}", quote(&key))));
        } else {
            let scalar: &RawValue = take(&mut rest).map_err(|cause| fault(at_key, cause))?;
            if key.eq_ignore_ascii_case("val") {
                let value = value(scalar.get()).map_err(|cause| fault(scalar.get(), cause))?;
                if nodes[node].value.replace(value).is_some() {
                    return Err(twice());
                }
            }
        }
    }
    Ok(Shape::LevelOrder(level_order(&nodes)))
}

fn value(word: &str) -> Result<i32, String> {
    match number::read(word)? {
        value @ 0.. => Ok(value),
        value => Err(format!("{value} is negative; write a missing child as null")),
    }
}

fn skip_punctuation(json: &str) -> &str {
    json.trim_start_matches([' ', '\t', '\n', '\r', ',', ':'])
}

/// Takes one string or other scalar off the front.
fn take<'a, T: Deserialize<'a>>(json: &mut &'a str) -> Result<T, String> {
    let mut values = Deserializer::from_str(json).into_iter();
    let value = values.next().and_then(Result::ok).ok_or("this string cannot be read")?;
    *json = &json[values.byte_offset()..];
    Ok(value)
}

fn level_order(nodes: &[Node]) -> Vec<i32> {
    let mut slots = Vec::with_capacity(2 * nodes.len() + 1);
    let mut queue = VecDeque::from([Some(0)]);
    while let Some(slot) = queue.pop_front() {
        let node = slot.map(|node| &nodes[node as usize]);
        slots.push(node.and_then(|node| node.value).unwrap_or(-1));
        queue.extend(node.into_iter().flat_map(|node| node.children.map(Option::flatten)));
    }
    slots
}
