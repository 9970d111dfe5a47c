//! Checks that our decoder reads what prost's does. The fuzz target includes this file too.

use bytes::BytesMut;
use prost::Message;
use prost_types::value::Kind;
use treecolor_proto::v1::{self, tree::Form};
use treecolor_solver::{Branch, LevelOrder, Nested, Question, Reason, Rejection, Solution, Tree};

use crate::wire::{Reply, Request, Solved};

/// Panics if prost accepts `message` and the two read it differently. Returns whether prost did.
pub(crate) fn agrees_with_prost(message: &[u8]) -> bool {
    let mut request = Request::undecoded(message);
    let ours = request.decode().and_then(|()| {
        request.tree.count_exactly();
        request.read_moves()?;
        let late_fault = request.late_fault();
        let Request { id, tree, question, .. } = request;
        let solved = tree.solve(&question, || Ok(()));
        Ok((id, question, solved.and_then(|solution| late_fault.map_or(Ok(solution), Err))))
    });
    let Ok(theirs) = v1::SolveRequest::decode(message) else { return false };
    let Ok((id, mut question, solved)) = ours else {
        let has_two_trees = theirs.root.is_some() && theirs.tree.is_some();
        assert!(has_two_trees || theirs.id.len() > 1024, "refused what prost accepts: {ours:?}");
        return true;
    };

    assert!(theirs.root.is_none() || theirs.tree.is_none(), "accepted two trees");
    assert_eq!(id, theirs.id);
    assert_eq!(question.only_winning, theirs.only_winning);
    assert_eq!(question.include_played, theirs.include_played);
    assert_eq!(question.include_board, theirs.include_board);
    assert!(theirs.moves.starts_with(&question.moves));
    question.moves.clone_from(&theirs.moves);
    assert_eq!(
        (question.n, question.x, question.y, question.find_opening, question.include_line),
        (theirs.n, theirs.x, theirs.y, theirs.find_opening, theirs.include_line)
    );
    assert_eq!(question.top_moves, theirs.top_moves.max(0) as usize);
    assert_eq!(gist(solved), gist(solve(theirs, &question).map(Solved::from)));
    true
}

/// The reply, without the order of its line and its board, which may depend on the order in which
/// nested nodes came.
fn gist(result: Result<Solved, Rejection>) -> Result<v1::Solution, Reason> {
    let mut bytes = BytesMut::new();
    Reply::solution(&result.map_err(|fault| fault.reason)?).encode(&mut bytes);
    let mut solution = v1::Solution::decode(&bytes[..]).unwrap();
    solution.line.sort_by_key(|step| step.node);
    solution.board.sort_by_key(|node| node.node);
    Ok(solution)
}

fn slot(item: &prost_types::Value) -> Result<i32, Rejection> {
    match item.kind {
        Some(Kind::NullValue(_)) => Ok(-1),
        Some(Kind::NumberValue(number))
            if number.fract() == 0.0 && (0.0..2_147_483_648.0).contains(&number) =>
        {
            Ok(number as i32)
        }
        _ => Err(Rejection::new(Reason::Malformed, "", "")),
    }
}

/// Whether the tree has a 0, and lacks the mark which says that 0 is a node.
fn has_unmarked_zero(form: &Form, n: Option<i32>) -> bool {
    match form {
        Form::LevelOrder(list) => list.values.contains(&0) && list.values.last() != Some(&-1),
        Form::Edges(edges) => {
            n.is_none() && (edges.sources.contains(&0) || edges.targets.contains(&0))
        }
        Form::Text(_) | Form::Root(_) => false,
    }
}

fn solve(request: v1::SolveRequest, question: &Question) -> Result<Solution, Rejection> {
    let tree = match request.tree.and_then(|tree| tree.form) {
        None => {
            let items = request.root.unwrap_or_default().values;
            LevelOrder::new(&items.iter().map(slot).collect::<Result<Vec<_>, _>>()?)?.to_tree()
        }
        Some(form) if has_unmarked_zero(&form, request.n) => {
            return Err(Rejection::new(Reason::Malformed, "", ""));
        }
        Some(Form::Text(text)) => text.parse()?,
        Some(Form::LevelOrder(list)) => LevelOrder::new(&list.values)?.to_tree(),
        Some(Form::Edges(edges)) => Tree::from_edges(&edges.sources, &edges.targets)?,
        Some(Form::Root(root)) => {
            let mut nested = Nested::with_capacity(0);
            let mut pending = vec![(&root, Nested::ROOT)];
            while let Some((node, handle)) = pending.pop() {
                if let Some(value) = node.val {
                    nested.set_value(handle, value);
                }
                for (child, branch) in [(&node.left, Branch::Left), (&node.right, Branch::Right)] {
                    if let Some(child) = child {
                        pending.push((child, nested.child(handle, branch)));
                    }
                }
            }
            nested.finish()?
        }
    };
    let solution = tree.solve(question)?;
    if request.top_moves < 0 {
        return Err(Rejection::new(Reason::Malformed, "", ""));
    }
    Ok(solution)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use prost::encoding::encode_varint;

    use super::*;

    /// Writes requests in every way that protobuf allows.
    struct Requests {
        rng: Rng,
        next_value: i32,
    }

    fn field(number: u64, wire_type: u64, payload: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::new();
        encode_varint(number << 3 | wire_type, &mut bytes);
        if wire_type == 2 {
            encode_varint(payload.len() as u64, &mut bytes);
        }
        [&bytes, payload].concat()
    }

    fn varint(value: i32) -> Vec<u8> {
        let mut bytes = Vec::new();
        encode_varint(i64::from(value) as u64, &mut bytes);
        bytes
    }

    impl Requests {
        /// A message of these fields in any order, with unknown ones among them.
        fn message(&mut self, mut fields: Vec<Vec<u8>>) -> Vec<u8> {
            let unknown = match self.rng.u8(..16) {
                0 => field(20, 0, &varint(-5)),
                1 => field(21, 1, &[7; 8]),
                2 => field(22, 2, b"\x12\x00"),
                3 => field(500_000, 5, &[7; 4]),
                4 => [
                    field(23, 3, &field(2, 2, b"x")),
                    field(24, 3, &[]),
                    field(24, 4, &[]),
                    field(23, 4, &[]),
                ]
                .concat(),
                _ => Vec::new(),
            };
            fields.push(unknown);
            if self.rng.bool() {
                self.rng.shuffle(&mut fields);
            }
            fields.concat()
        }

        /// A repeated field, in packed and unpacked pieces.
        fn repeated(&mut self, number: u64, wire_type: u64, items: &[Vec<u8>]) -> Vec<u8> {
            let piece = |piece: &[Vec<u8>]| match piece {
                [item] => field(number, wire_type, item),
                _ => field(number, 2, &piece.concat()),
            };
            items.chunks(self.rng.usize(1..6)).flat_map(piece).collect()
        }

        fn column(&mut self, number: u64, values: &[i32]) -> Vec<u8> {
            let items: Vec<_> = values.iter().map(|value| value.to_le_bytes().to_vec()).collect();
            self.repeated(number, 5, &items)
        }

        fn value(&mut self) -> i32 {
            self.next_value += 1;
            self.next_value
        }

        fn node(&mut self, depth: usize) -> Vec<u8> {
            let mut fields = vec![field(1, 0, &varint(self.value()))];
            for _ in 0..self.rng.usize(..=depth) {
                fields.push(field(self.rng.u64(2..=3), 2, &self.node(depth - 1)));
            }
            self.message(fields)
        }

        fn form(&mut self, form: u64) -> Vec<u8> {
            let values: Vec<_> = (0..self.rng.usize(..5)).map(|_| self.value()).collect();
            let parents: Vec<_> = values.iter().map(|&value| self.rng.i32(0..value)).collect();
            let payload = match form {
                1 => format!("{values:?}").into_bytes(),
                2 => {
                    let fields = vec![self.column(1, &values)];
                    self.message(fields)
                }
                3 => self.node(3),
                _ => {
                    let fields = vec![self.column(1, &parents), self.column(2, &values)];
                    self.message(fields)
                }
            };
            field(form, 2, &payload)
        }

        /// An item of `root`. Its last kind counts, and that is now and then no node and no null.
        fn item(&mut self) -> Vec<u8> {
            let number = |number: f64| field(2, 1, &number.to_le_bytes());
            let kinds = if self.rng.u8(..8) == 0 { self.rng.usize(..3) } else { 1 };
            let kind = |_| match self.rng.u8(..64) {
                0 => number(
                    self.rng
                        .choice([-1.0, -0.0, 2.5, 2_147_483_647.0, 2_147_483_648.0, f64::NAN])
                        .unwrap(),
                ),
                1 => field(self.rng.choice([3, 5, 6]).unwrap(), 2, &[]),
                2 => field(4, 0, &[1]),
                3..16 => field(1, 0, &[self.rng.u8(..2)]),
                _ => number(self.value().into()),
            };
            let kinds = (0..kinds).map(kind).collect();
            field(1, 2, &self.message(kinds))
        }

        fn request(&mut self) -> Vec<u8> {
            self.next_value = 0;
            let usual_form = self.rng.u64(1..=4);
            let mut fields = Vec::new();
            let roots_in_eight = self.rng.choice([0, 0, 0, 7]).unwrap();
            for _ in 0..self.rng.usize(1..3) {
                if self.rng.u8(..8) < roots_in_eight {
                    let items = (0..self.rng.usize(..6)).map(|_| self.item()).collect();
                    fields.push(field(10, 2, &self.message(items)));
                    continue;
                }
                let forms = (0..self.rng.usize(..3)).map(|_| {
                    let form = if self.rng.u8(..5) == 0 { self.rng.u64(1..=4) } else { usual_form };
                    self.form(form)
                });
                let forms = forms.collect();
                fields.push(field(2, 2, &self.message(forms)));
            }
            fields.push(field(4, 0, &varint(self.rng.i32(1..4))));
            for _ in 0..self.rng.usize(..4) {
                let mut small = || varint(self.rng.i32(-1..6));
                let one = small();
                let several = [small(), small(), small()];
                fields.push(match self.rng.u64(1..=10) {
                    1 | 2 => field(1, 2, self.rng.choice(["", "a", "é"]).unwrap().as_bytes()),
                    6 => self.repeated(6, 0, &several),
                    10 => field(self.rng.u64(11..=13), 0, &one),
                    number => field(number, 0, &one),
                });
            }
            self.message(fields)
        }
    }

    #[test]
    fn every_legal_encoding_is_read_as_prost_reads_it() {
        let mut requests = Requests { rng: Rng::with_seed(1), next_value: 0 };
        for _ in 0..30_000 {
            assert!(agrees_with_prost(&requests.request()));
        }
    }

    #[test]
    fn damaged_messages_are_read_as_prost_reads_them_or_refused() {
        let mut requests = Requests { rng: Rng::with_seed(2), next_value: 0 };
        let mut accepted = 0;
        for _ in 0..60_000 {
            let mut message = requests.request();
            let at = requests.rng.usize(..message.len());
            let byte = requests.rng.u8(..);
            match requests.rng.u8(..3) {
                0 => message[at] = byte,
                1 => message.insert(at, byte),
                _ => message.truncate(at),
            }
            accepted += usize::from(agrees_with_prost(&message));
        }
        assert!((5000..55_000).contains(&accepted), "both outcomes must be common: {accepted}");
    }
}
