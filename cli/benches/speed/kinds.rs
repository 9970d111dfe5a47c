//! Every kind of request that the table times, and the check of its answer.

use fastrand::Rng;
use prost::{Message, bytes::Bytes};
use prost_types::{ListValue, Value, value};
use treecolor_proto::v1::{self, SolveRequest};

use crate::{
    plain,
    trees::{self, Shape, Tree, Values},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    LevelOrder,
    Text,
    PythonText,
    Root,
    Nested,
    Edges,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Question {
    Classic,
    Opening,
    BestThree,
    Winning,
    EveryReply,
    Line,
    /// The position after the first half of a perfect game.
    HalfPlayed,
}

pub const KINDS: [(&str, Form, Question); 13] = [
    ("`level_order`", Form::LevelOrder, Question::Classic),
    ("`text`", Form::Text, Question::Classic),
    ("Python's `text`", Form::PythonText, Question::Classic),
    ("`root`", Form::Root, Question::Classic),
    ("nested", Form::Nested, Question::Classic),
    ("`edges`", Form::Edges, Question::Classic),
    ("opening", Form::LevelOrder, Question::Opening),
    ("best three", Form::LevelOrder, Question::BestThree),
    ("winning replies", Form::LevelOrder, Question::Winning),
    ("every reply", Form::LevelOrder, Question::EveryReply),
    ("line", Form::LevelOrder, Question::Line),
    ("half played", Form::LevelOrder, Question::HalfPlayed),
    ("`edges`, every reply", Form::Edges, Question::EveryReply),
];

pub const TREES: [(Shape, Values); 4] = [
    (Shape::Bushy, Values::Dense),
    (Shape::Bushy, Values::Sparse),
    (Shape::Deep, Values::Dense),
    (Shape::Deep, Values::Sparse),
];

/// Random trees, each with its x. There are too many for a branch predictor to learn. Every other x is
/// among the first few nodes, where the regions take the most counting.
pub fn openings(nodes: usize, (shape, values): (Shape, Values)) -> Vec<(Tree, usize)> {
    let mut rng = Rng::with_seed(nodes as u64);
    let opening = |index| {
        let tree = Tree::new(nodes, shape, values, &mut rng);
        (tree, rng.usize(..if index % 2 == 0 { nodes.min(4) } else { nodes }))
    };
    (0..(200_000 / nodes).max(2)).map(opening).collect()
}

/// prost refuses nodes that are nested more than 100 deep.
pub fn is_within_plain(form: Form, shape: Shape, nodes: usize) -> bool {
    form != Form::Nested || matches!(shape, Shape::Bushy) || nodes < 100
}

pub fn request(tree: &Tree, x: usize, form: Form, question: Question) -> Bytes {
    let with_x = |it| SolveRequest { x: Some(tree.values[x]), ..it }.encode_to_vec();
    let classic = match form {
        Form::LevelOrder => tree.request(trees::Form::LevelOrder, x, 0),
        Form::Text => tree.request(trees::Form::Text, x, 0),
        Form::Nested => tree.request(trees::Form::Nested, x, 0),
        Form::Edges => tree.request(trees::Form::Edges, x, 0),
        Form::PythonText => {
            let text = format!("{:?}", tree.level_order()).replace("-1", "None");
            let tree = Some(v1::Tree { form: Some(v1::tree::Form::Text(text)) });
            with_x(SolveRequest { tree, ..Default::default() })
        }
        Form::Root => {
            let kind = |slot| match slot {
                -1 => value::Kind::NullValue(0),
                _ => value::Kind::NumberValue(f64::from(slot)),
            };
            let items = tree.level_order().into_iter().map(|it| Value { kind: Some(kind(it)) });
            let root = Some(ListValue { values: items.collect() });
            with_x(SolveRequest { root, ..Default::default() })
        }
    };
    if question == Question::Classic {
        return classic.into();
    }
    let mut request = SolveRequest::decode(&classic[..]).unwrap();
    match question {
        Question::Classic => {}
        Question::Opening => (request.x, request.find_opening) = (None, true),
        Question::BestThree => request.top_moves = 3,
        Question::Winning => request.only_winning = true,
        Question::EveryReply => request.top_moves = i32::MAX,
        Question::Line => request.include_line = true,
        Question::HalfPlayed => {
            let line = plain::solve(SolveRequest { include_line: true, ..request.clone() });
            let line = line.unwrap().line;
            request = after(request, &line[..line.len().div_ceil(2)]);
        }
    }
    request.encode_to_vec().into()
}

fn after(request: SolveRequest, line: &[v1::Move]) -> SolveRequest {
    let mut nodes = line.iter().map(v1::Move::node);
    SolveRequest { y: nodes.next(), moves: nodes.collect(), ..request }
}

/// Checks the `solution` to a [`request`]. It must be plain's but for the line, which is replayed.
pub fn check(tree: &Tree, x: usize, request: &[u8], mut solution: v1::Solution) {
    let request = SolveRequest::decode(request).unwrap();
    if !request.find_opening {
        assert_eq!(solution.score.unwrap().second(), tree.score(x));
    }
    let (line, has_line) = (std::mem::take(&mut solution.line), request.include_line);
    let request = SolveRequest { include_line: false, ..request };
    if has_line {
        let replay = SolveRequest { include_played: true, ..after(request.clone(), &line) };
        let end = plain::solve(replay).unwrap();
        assert!(end.played[1..] == line && (end.score, end.best_move) == (solution.score, None));
    }
    assert!(plain::solve(request) == Some(solution), "the two servers disagree");
}
