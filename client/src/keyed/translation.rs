//! Putting the result of a numbered game into the user's keys.
//!
//! The server's message names numbers, and its wording may change, so it is never parsed. The
//! reason and the field say which fault it is, and the game itself supplies the details.

use std::fmt::Display;

use super::KeyedTree;
use crate::{Error, ErrorKind, Reason, Rejection, Solution};

/// What is kept of a keyed game while it is being solved.
#[derive(Debug)]
pub struct Translation<K> {
    pub(super) tree: KeyedTree<K>,
    /// The numbers of x, y and the later moves.
    pub(super) played: Vec<i32>,
    /// The keys that were sent as -1, -2 and so on.
    pub(super) unknown: Vec<K>,
}

impl<K: Clone + Display> Translation<K> {
    pub(super) fn apply(&self, result: Result<Solution, Error>) -> Result<Solution<K>, Error> {
        let solution = result.map_err(|error| match error.rejection() {
            Some(rejection) => self.reword(rejection).into(),
            None => error,
        })?;
        solution.map_nodes(|number| self.key(number).cloned()).ok_or_else(|| {
            Error::new(ErrorKind::Protocol, "the answer names a node that is not in this tree")
        })
    }

    fn key(&self, number: i32) -> Option<&K> {
        self.tree.0.keys.get_index(number.try_into().ok()?)
    }

    fn reword(&self, rejection: &Rejection) -> Rejection {
        let Rejection { reason, field, .. } = rejection;
        let message = match reason {
            // For a numbered tree, these messages are about counts, limits and options, and name no
            // node.
            Reason::CountMismatch | Reason::Malformed | Reason::MissingMove | Reason::TooLarge => {
                return rejection.clone();
            }
            Reason::EmptyTree => Some("there are no edges; give at least one".to_owned()),
            Reason::NotATree => self.why_not_a_tree(),
            Reason::UnknownNode => self.move_in(field).map(|(node, _)| {
                format!("{field} is {}, but the tree has no such node", self.name(node))
            }),
            Reason::IllegalMove => self.why_illegal(field),
            Reason::DuplicateNode | Reason::Other => None,
        };
        let message = message.unwrap_or_else(|| {
            format!("the server rejected the game (reason: {reason}, field: {field:?})")
        });
        Rejection::new(*reason, field, message)
    }

    /// The node that `field` names, and the moves that were made before it.
    fn move_in(&self, field: &str) -> Option<(i32, &[i32])> {
        let later = || field.strip_prefix("moves[")?.strip_suffix(']')?.parse::<usize>().ok();
        let turn = match field {
            "x" => 0,
            "y" => 1,
            _ => later()?.checked_add(2)?,
        };
        Some((*self.played.get(turn)?, &self.played[..turn]))
    }

    fn why_illegal(&self, field: &str) -> Option<String> {
        let (node, earlier) = self.move_in(field)?;
        let why = if earlier.len() == self.tree.0.keys.len() {
            "the game is over: every node is colored; leave this move out"
        } else if earlier.contains(&node) {
            "that node is already colored; choose an uncolored one"
        } else {
            "that node is not next to any node of the player to move; choose one that is"
        };
        Some(format!("{field} is {}, but {why}", self.name(node)))
    }

    /// Names the first edge that a tree cannot have, or else two nodes that no path joins.
    fn why_not_a_tree(&self) -> Option<String> {
        let (edges, nodes) = (&self.tree.0.edges, self.tree.0.keys.len() as i32);
        let mut leaders: Vec<_> = (0..nodes).collect();
        if let Some(index) = edges.iter().position(|&edge| !join(&mut leaders, edge)) {
            let (a, b) = edges[index];
            let fault = match edges[..index].iter().position(|&it| it == (a, b) || it == (b, a)) {
                _ if a == b => "is a self-loop".to_owned(),
                Some(twin) => format!("repeats edge {}", twin + 1),
                None => "closes a cycle".to_owned(),
            };
            let (number, a, b) = (index + 1, self.name(a), self.name(b));
            return Some(format!(
                "edge {number}, from {a} to {b}, {fault}; a tree has no such edge"
            ));
        }
        let apart = (1..nodes).find(|&node| leaders[node as usize] == node)?;
        let (first, apart) = (self.name(0), self.name(apart));
        Some(format!(
            "nodes {first} and {apart} are not connected; the edges must form a single tree"
        ))
    }

    /// The key of a node, in quotes, with control characters escaped and a long key cut short.
    fn name(&self, number: i32) -> String {
        const LONGEST: usize = 100;
        let key = self.key(number).or_else(|| self.unknown.get(!number as usize));
        let key = key.map(K::to_string).unwrap_or_default();
        match key.char_indices().nth(LONGEST) {
            Some((end, _)) => format!("{:?}...", &key[..end]),
            None => format!("{key:?}"),
        }
    }
}

/// Joins two sets of a union-find forest, and returns whether they were apart. A set's smallest node
/// leads it.
fn join(leaders: &mut [i32], (a, b): (i32, i32)) -> bool {
    let [a, b] = [a, b].map(|mut node| {
        while leaders[node as usize] != node {
            leaders[node as usize] = leaders[leaders[node as usize] as usize];
            node = leaders[node as usize];
        }
        node
    });
    leaders[a.max(b) as usize] = a.min(b);
    a != b
}
