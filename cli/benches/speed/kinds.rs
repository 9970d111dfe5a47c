//! Every kind of request that is timed, and the check of its answer.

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
    Board,
}

pub struct Kind {
    pub name: &'static str,
    pub form: Form,
    pub question: Question,
}

const fn kind(name: &'static str, form: Form, question: Question) -> Kind {
    Kind { name, form, question }
}

pub const KINDS: [Kind; 14] = [
    kind("`level_order`", Form::LevelOrder, Question::Classic),
    kind("`text`", Form::Text, Question::Classic),
    kind("Python's `text`", Form::PythonText, Question::Classic),
    kind("`root`", Form::Root, Question::Classic),
    kind("nested", Form::Nested, Question::Classic),
    kind("`edges`", Form::Edges, Question::Classic),
    kind("opening", Form::LevelOrder, Question::Opening),
    kind("best three", Form::LevelOrder, Question::BestThree),
    kind("winning replies", Form::LevelOrder, Question::Winning),
    kind("every reply", Form::LevelOrder, Question::EveryReply),
    kind("line", Form::LevelOrder, Question::Line),
    kind("half played", Form::LevelOrder, Question::HalfPlayed),
    kind("board", Form::LevelOrder, Question::Board),
    kind("`edges`, every reply", Form::Edges, Question::EveryReply),
];

pub const TREES: [(Shape, Values); 4] = [
    (Shape::Bushy, Values::Dense),
    (Shape::Bushy, Values::Sparse),
    (Shape::Deep, Values::Dense),
    (Shape::Deep, Values::Sparse),
];

/// A tree, and the index of the node at which the first player opens.
pub struct Opening {
    pub tree: Tree,
    pub x: usize,
}

impl Opening {
    /// With an even `index`, x is among the first few nodes, where the regions take the most counting.
    pub fn random(
        index: usize,
        nodes: usize,
        (shape, values): (Shape, Values),
        rng: &mut Rng,
    ) -> Self {
        let tree = Tree::new(nodes, shape, values, rng);
        let choices = if index.is_multiple_of(2) { nodes.min(4) } else { nodes };
        Self { tree, x: rng.usize(..choices) }
    }

    /// The second player's score.
    pub fn score(&self) -> i32 {
        self.tree.score(self.x)
    }
}

pub fn openings(count: usize, nodes: usize, trees: (Shape, Values)) -> Vec<Opening> {
    let mut rng = Rng::with_seed(nodes as u64);
    (0..count).map(|index| Opening::random(index, nodes, trees, &mut rng)).collect()
}

/// prost refuses nodes that are nested more than 100 deep.
pub fn is_within_plain(form: Form, shape: Shape, nodes: usize) -> bool {
    form != Form::Nested || matches!(shape, Shape::Bushy) || nodes < 100
}

impl Kind {
    pub fn request(&self, opening: &Opening) -> Bytes {
        let classic = classic_request(opening, self.form);
        let decoded = || SolveRequest::decode(&classic[..]).unwrap();
        let request = match self.question {
            Question::Classic => return classic.into(),
            Question::Opening => SolveRequest { x: None, find_opening: true, ..decoded() },
            Question::BestThree => SolveRequest { top_moves: 3, ..decoded() },
            Question::Winning => SolveRequest { only_winning: true, ..decoded() },
            Question::EveryReply => SolveRequest { top_moves: i32::MAX, ..decoded() },
            Question::Line => SolveRequest { include_line: true, ..decoded() },
            Question::Board => SolveRequest { include_board: true, ..decoded() },
            Question::HalfPlayed => {
                let solution = plain::solve(SolveRequest { include_line: true, ..decoded() });
                let line = solution.unwrap().line;
                after(decoded(), &line[..line.len().div_ceil(2)])
            }
        };
        request.encode_to_vec().into()
    }
}

fn classic_request(&Opening { ref tree, x }: &Opening, form: Form) -> Vec<u8> {
    let without_tree = SolveRequest { x: Some(tree.values[x]), ..Default::default() };
    match form {
        Form::LevelOrder => tree.request(trees::Form::LevelOrder, x, 0),
        Form::Text => tree.request(trees::Form::Text, x, 0),
        Form::Nested => tree.request(trees::Form::Nested, x, 0),
        Form::Edges => tree.request(trees::Form::Edges, x, 0),
        Form::PythonText => {
            let text = format!("{:?}", tree.level_order()).replace("-1", "None");
            let tree = Some(v1::Tree { form: Some(v1::tree::Form::Text(text)) });
            SolveRequest { tree, ..without_tree }.encode_to_vec()
        }
        Form::Root => {
            let values = tree.level_order().into_iter().map(list_item).collect();
            SolveRequest { root: Some(ListValue { values }), ..without_tree }.encode_to_vec()
        }
    }
}

fn list_item(slot: i32) -> Value {
    let kind = match slot {
        -1 => value::Kind::NullValue(0),
        _ => value::Kind::NumberValue(f64::from(slot)),
    };
    Value { kind: Some(kind) }
}

/// The request about the position after these moves, of which the first is y.
fn after(request: SolveRequest, moves: &[v1::Move]) -> SolveRequest {
    let mut nodes = moves.iter().map(v1::Move::node);
    SolveRequest { y: nodes.next(), moves: nodes.collect(), ..request }
}

/// Checks the `solution` to a request. It must be plain's but for the line, which is replayed.
pub fn check(opening: &Opening, request: &[u8], mut solution: v1::Solution) {
    let mut request = SolveRequest::decode(request).unwrap();
    if !request.find_opening {
        assert_eq!(solution.score.unwrap().second(), opening.score());
    }
    if request.include_line {
        request.include_line = false;
        let line = std::mem::take(&mut solution.line);
        let replay = SolveRequest { include_played: true, ..after(request.clone(), &line) };
        let end = plain::solve(replay).unwrap();
        assert!(end.played[1..] == line, "the line gives a move to the wrong player");
        assert_eq!((end.score, end.best_move), (solution.score, None));
    }
    assert!(plain::solve(request) == Some(solution), "the two servers disagree");
}
