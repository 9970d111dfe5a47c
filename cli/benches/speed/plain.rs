//! What a good engineer would write in a day: prost's messages, flat arrays, FxHash for repeated values
//! and for edges, and serde_json for text. It takes every form and question, and checks its input as
//! treecolor does, but says only that it is bad. It shares no code with the solver.

use std::cmp::Reverse;

use prost_types::value::Kind;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use treecolor_proto::v1::{self, Outcome, Player, Side, tree::Form};

const NONE: u32 = u32::MAX;

/// Each node comes after its parent.
#[derive(Default)]
struct Tree {
    values: Vec<i32>,
    parents: Vec<u32>,
    sides: Vec<Side>,
}

/// The solution, or `None` for a bad request.
pub fn solve(mut request: v1::SolveRequest) -> Option<v1::Solution> {
    let tree = match request.tree.take().and_then(|tree| tree.form) {
        Some(Form::Text(text)) => {
            let text = if text.contains('N') { text.replace("None", "null") } else { text };
            let items: Vec<Option<u32>> = serde_json::from_str(&text).ok()?;
            Tree::of_list(items.iter().map(|it| it.map_or(Some(-1), |it| it.try_into().ok())))?
        }
        Some(Form::LevelOrder(list)) => Tree::of_list(list.values.into_iter().map(Some))?,
        Some(Form::Root(root)) => Tree::of_nested(&root)?,
        Some(Form::Edges(edges)) => Tree::of_edges(&edges)?,
        None => Tree::of_list(request.root.take()?.values.iter().map(|item| match item.kind {
            Some(Kind::NullValue(_)) => Some(-1),
            Some(Kind::NumberValue(it)) => (f64::from(it as i32) == it).then_some(it as i32),
            _ => None,
        }))?,
    };
    if tree.values.is_empty() || request.n.is_some_and(|n| n as usize != tree.values.len()) {
        return None;
    }
    let mut sizes = vec![1; tree.values.len()];
    for node in (1..sizes.len()).rev() {
        sizes[tree.parents[node] as usize] += sizes[node];
    }
    match request.x {
        Some(x) => tree.after(tree.find(x)?, sizes, &request),
        None => request.find_opening.then(|| tree.opening(&sizes, &request))?,
    }
}

impl Tree {
    fn push(&mut self, value: i32, parent: u32, side: Side) {
        self.values.push(value);
        self.parents.push(parent);
        self.sides.push(side);
    }

    fn with_capacity(nodes: usize) -> Self {
        let (values, parents) = (Vec::with_capacity(nodes), Vec::with_capacity(nodes));
        Self { values, parents, sides: Vec::with_capacity(nodes) }
    }

    fn of_list(slots: impl ExactSizeIterator<Item = Option<i32>>) -> Option<Self> {
        let mut tree = Self::with_capacity(slots.len());
        for (slot, value) in slots.enumerate() {
            match value? {
                -1 => {}
                _ if slot > 2 * tree.values.len() => return None,
                value if slot == 0 => tree.push(value, NONE, Side::Parent),
                value => {
                    let side = if slot % 2 == 1 { Side::Left } else { Side::Right };
                    tree.push(value, (slot as u32 - 1) / 2, side);
                }
            }
        }
        tree.if_distinct()
    }

    fn of_nested(root: &v1::TreeNode) -> Option<Self> {
        let (mut tree, mut pending) = (Self::default(), vec![(root, NONE, Side::Parent)]);
        while let Some((node, parent, side)) = pending.pop() {
            let place = tree.values.len() as u32;
            tree.push(node.val?, parent, side);
            pending.extend(node.right.as_deref().map(|child| (child, place, Side::Right)));
            pending.extend(node.left.as_deref().map(|child| (child, place, Side::Left)));
        }
        tree.if_distinct()
    }

    fn if_distinct(self) -> Option<Self> {
        let mut seen = FxHashSet::with_capacity_and_hasher(self.values.len(), FxBuildHasher);
        self.values.iter().all(|&value| value >= 0 && seen.insert(value)).then_some(self)
    }

    fn of_edges(v1::Edges { sources, targets }: &v1::Edges) -> Option<Self> {
        let nodes = sources.len() + 1;
        let mut numbers = FxHashMap::with_capacity_and_hasher(nodes, FxBuildHasher);
        let mut values = Vec::with_capacity(nodes);
        let mut number = |&value: &i32| {
            *numbers.entry(value).or_insert_with(|| {
                values.push(value);
                values.len() as u32 - 1
            })
        };
        let ends: Vec<_> =
            sources.iter().zip(targets).flat_map(|(a, b)| [a, b].map(&mut number)).collect();
        if targets.len() + 1 != nodes || values.len() != nodes || values.iter().any(|&it| it < 0) {
            return None;
        }
        // Each vertex's neighbours are one run of a single array.
        let mut starts = vec![0_u32; nodes + 1];
        ends.iter().for_each(|&end| starts[end as usize] += 1);
        (1..=nodes).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
        let mut neighbours = vec![0; ends.len()];
        for (place, &end) in ends.iter().enumerate() {
            starts[end as usize] -= 1;
            neighbours[starts[end as usize] as usize] = ends[place ^ 1];
        }
        let (mut tree, mut queue) = (Self::with_capacity(nodes), Vec::with_capacity(nodes));
        let mut seen = vec![false; nodes];
        tree.push(values[0], NONE, Side::Unspecified);
        queue.push(0);
        seen[0] = true;
        for place in 0..nodes {
            let vertex = *queue.get(place)?;
            for &next in &neighbours[starts[vertex] as usize..starts[vertex + 1] as usize] {
                if !std::mem::replace(&mut seen[next as usize], true) {
                    tree.push(values[next as usize], place as u32, Side::Unspecified);
                    queue.push(next as usize);
                }
            }
        }
        Some(tree)
    }

    fn find(&self, value: i32) -> Option<usize> {
        self.values.iter().position(|&it| it == value)
    }

    fn opening(&self, sizes: &[i32], request: &v1::SolveRequest) -> Option<v1::Solution> {
        let mut largest: Vec<_> = sizes.iter().map(|size| sizes[0] - size).collect();
        for (&parent, &size) in self.parents.iter().zip(sizes).skip(1) {
            largest[parent as usize] = largest[parent as usize].max(size);
        }
        let openings = || largest.iter().zip(&self.values).map(|(it, &node)| (sizes[0] - it, node));
        let (own, best) = openings().min_by_key(|&(own, node)| (Reverse(own), node))?;
        let mut solution = solution(sizes[0], sizes[0] - own, Some((Player::First, best)));
        if request.top_moves > 0 || request.only_winning {
            solution.top_moves = rank(openings().collect(), 0, Player::First, sizes[0], request);
        }
        if request.include_line {
            let line = v1::SolveRequest { include_line: true, ..Default::default() };
            solution.line = self.after(self.find(best)?, sizes.to_vec(), &line)?.line;
            solution.line.insert(0, step(Player::First, best));
        }
        Some(solution)
    }

    fn after(&self, x: usize, sizes: Vec<i32>, request: &v1::SolveRequest) -> Option<v1::Solution> {
        let nodes = sizes[0];
        let region = |node: usize, size, side: Side| v1::Region {
            node: Some(self.values[node]),
            size,
            side: side.into(),
        };
        let children = (x + 1..sizes.len()).filter(|&node| self.parents[node] as usize == x);
        let mut regions: Vec<_> =
            children.map(|it| region(it, sizes[it], self.sides[it])).collect();
        if x != 0 {
            regions.push(region(self.parents[x] as usize, nodes - sizes[x], self.sides[0]));
        }
        regions.sort_unstable_by_key(|region| (Reverse(region.size), region.node));
        regions.truncate(3);
        let best = regions.first().map(|region| (Player::Second, region.node()));
        let mut solution = solution(nodes, regions.first().map_or(0, |it| it.size), best);

        let rates = request.top_moves > 0 || request.only_winning;
        let mut played = vec![step(Player::First, self.values[x])];
        if let Some(y) = request.y {
            let rooted = Rooted::new(self, sizes, x);
            let mut position = Position::new(&rooted, self.find(y).filter(|&y| y != x)?);
            played.push(step(Player::Second, y));
            position.replay(&request.moves, request.include_played.then_some(&mut played))?;
            solution = position.solve(request);
        } else if !request.moves.is_empty() {
            return None;
        } else if rates || request.include_line {
            let rooted = Rooted::new(self, sizes, x);
            if rates {
                solution.top_moves = rank(rooted.replies(), 0, Player::Second, nodes, request);
            }
            if let Some((player, y)) = best.filter(|_| request.include_line) {
                solution.line = Position::new(&rooted, self.find(y)?).line(vec![step(player, y)]);
            }
        }
        played.retain(|_| request.include_played);
        Some(v1::Solution { regions, played, ..solution })
    }
}

/// The tree with x as its root.
struct Rooted<'a> {
    values: &'a [i32],
    parents: Vec<u32>,
    sizes: Vec<i32>,
    /// x, and then each node after its parent.
    order: Vec<u32>,
}

impl<'a> Rooted<'a> {
    fn new(tree: &'a Tree, mut sizes: Vec<i32>, x: usize) -> Self {
        let (nodes, mut parents) = (sizes[0], tree.parents.clone());
        let mut order = Vec::with_capacity(parents.len());
        let (mut node, mut below, mut outside) = (x as u32, x as u32, 0);
        while node != NONE {
            order.push(node);
            parents[node as usize] = below;
            (sizes[node as usize], outside) = (nodes - outside, sizes[node as usize]);
            (node, below) = (tree.parents[node as usize], node);
        }
        let others = (0..parents.len()).filter(|&node| parents[node] == tree.parents[node]);
        order.extend(others.map(|node| node as u32));
        Self { values: &tree.values, parents, sizes, order }
    }

    /// Each reply's score and value. One at depth d takes the subtree of its ancestor at depth d/2 + 1.
    fn replies(&self) -> Vec<(i32, i32)> {
        let nodes = self.order.len();
        let (mut first_child, mut next_sibling) = (vec![NONE; nodes], vec![NONE; nodes]);
        for &node in &self.order[1..] {
            let parent = self.parents[node as usize] as usize;
            next_sibling[node as usize] = std::mem::replace(&mut first_child[parent], node);
        }
        let (mut replies, mut path) = (Vec::with_capacity(nodes), Vec::new());
        let mut pending = vec![(self.order[0] as usize, 0)];
        while let Some((node, depth)) = pending.pop() {
            path.truncate(depth);
            path.push(self.sizes[node]);
            if depth > 0 {
                replies.push((path[depth / 2 + 1], self.values[node]));
            }
            let mut child = first_child[node];
            while child != NONE {
                pending.push((child as usize, depth + 1));
                child = next_sibling[child as usize];
            }
        }
        replies
    }
}

/// A game in which both players have a node. Each of the pairs has the first player's entry first.
struct Position<'a> {
    rooted: &'a Rooted<'a>,
    colors: Vec<Player>,
    counts: [i32; 2],
    /// The path from x to y, and the place on it of each player's furthest node.
    path: Vec<usize>,
    fronts: [usize; 2],
    mover: Option<Player>,
}

fn seat(player: Player) -> usize {
    usize::from(player == Player::Second)
}

fn opponent(player: Player) -> Player {
    if player == Player::First { Player::Second } else { Player::First }
}

impl<'a> Position<'a> {
    fn new(rooted: &'a Rooted<'a>, y: usize) -> Self {
        let (x, mut path) = (rooted.order[0] as usize, vec![y]);
        while path[path.len() - 1] != x {
            path.push(rooted.parents[path[path.len() - 1]] as usize);
        }
        path.reverse();
        let mut colors = vec![Player::Unspecified; rooted.order.len()];
        (colors[x], colors[y]) = (Player::First, Player::Second);
        let fronts = [0, path.len() - 1];
        let mut position = Self { rooted, colors, counts: [1, 1], path, fronts, mover: None };
        position.pass_turn(Player::Second);
        position
    }

    fn gap(&self) -> usize {
        self.fronts[1] - self.fronts[0] - 1
    }

    fn step(&self, mover: Player) -> Option<usize> {
        let places = [self.fronts[0] + 1, self.fronts[1] - 1];
        (self.gap() > 0).then(|| self.path[places[seat(mover)]])
    }

    fn scores(&self, mover: Player) -> [i32; 2] {
        let second = self.rooted.sizes[self.path[self.fronts[1] - (self.gap() + seat(mover)) / 2]];
        [self.colors.len() as i32 - second, second]
    }

    fn is_legal(&self, mover: Player, node: usize) -> bool {
        self.colors[node] == Player::Unspecified
            && (self.colors[self.rooted.parents[node] as usize] == mover
                || self.step(mover) == Some(node))
    }

    fn play(&mut self, mover: Player, node: usize) {
        if self.step(mover) == Some(node) {
            self.fronts = [self.fronts[0] + 1 - seat(mover), self.fronts[1] - seat(mover)];
        }
        self.colors[node] = mover;
        self.counts[seat(mover)] += 1;
        self.pass_turn(mover);
    }

    fn pass_turn(&mut self, last: Player) {
        let can_move =
            |&it: &Player| self.gap() > 0 || self.counts[seat(it)] < self.scores(it)[seat(it)];
        self.mover = [opponent(last), last].into_iter().find(can_move);
    }

    fn replay(&mut self, moves: &[i32], mut played: Option<&mut Vec<v1::Move>>) -> Option<()> {
        if !moves.is_empty() {
            let nodes: FxHashMap<i32, u32> = self.rooted.values.iter().copied().zip(0..).collect();
            for value in moves {
                let node = *nodes.get(value)? as usize;
                let mover = self.mover.filter(|&mover| self.is_legal(mover, node))?;
                played.iter_mut().for_each(|played| played.push(step(mover, *value)));
                self.play(mover, node);
            }
        }
        Some(())
    }

    fn legal_moves(&self, mover: Player) -> impl Iterator<Item = usize> {
        (0..self.colors.len()).filter(move |&node| self.is_legal(mover, node))
    }

    fn best(&self) -> Option<(Player, usize)> {
        let mover = self.mover?;
        let smallest = || self.legal_moves(mover).min_by_key(|&node| self.rooted.values[node]);
        Some((mover, self.step(mover).or_else(smallest)?))
    }

    fn solve(self, request: &v1::SolveRequest) -> v1::Solution {
        let (nodes, values) = (self.colors.len() as i32, self.rooted.values);
        let mover = self.mover.unwrap_or(Player::First);
        let best = self.best().map(|(mover, node)| (mover, values[node]));
        let mut solution = solution(nodes, self.scores(mover)[1], best);
        if request.top_moves > 0 || request.only_winning {
            let [stepping, waiting] =
                [mover, opponent(mover)].map(|it| self.scores(it)[seat(mover)]);
            let step = self.step(mover);
            let others = self.legal_moves(mover).filter(|&node| Some(node) != step);
            let moves = step.map(|node| (stepping, values[node])).into_iter();
            let moves = moves.chain(others.map(|node| (waiting, values[node]))).collect();
            solution.top_moves = rank(moves, usize::from(step.is_some()), mover, nodes, request);
        }
        if request.include_line {
            solution.line = self.line(Vec::new());
        }
        solution
    }

    fn line(mut self, mut line: Vec<v1::Move>) -> Vec<v1::Move> {
        let rooted = self.rooted;
        line.reserve(self.colors.len());
        while (line.is_empty() || self.gap() > 0)
            && let Some((mover, node)) = self.best()
        {
            line.push(step(mover, rooted.values[node]));
            self.play(mover, node);
        }
        let mut left = [Vec::new(), Vec::new()];
        for node in rooted.order.iter().map(|&node| node as usize) {
            if self.colors[node] == Player::Unspecified {
                self.colors[node] = self.colors[rooted.parents[node] as usize];
                left[seat(self.colors[node])].push(rooted.values[node]);
            }
        }
        let mover = self.mover.unwrap_or(Player::First);
        for turn in 0..left[0].len().max(left[1].len()) {
            for player in [mover, opponent(mover)] {
                line.extend(left[seat(player)].get(turn).map(|&node| step(player, node)));
            }
        }
        line
    }
}

/// Lists the best of `moves`, each of which is the mover's score and a value. The first `fixed` of them
/// keep their places.
fn rank(
    mut moves: Vec<(i32, i32)>,
    fixed: usize,
    mover: Player,
    nodes: i32,
    request: &v1::SolveRequest,
) -> Vec<v1::RatedMove> {
    moves.retain(|&(own, _)| !request.only_winning || own > nodes - own);
    let count = if request.top_moves > 0 { request.top_moves as usize } else { usize::MAX };
    let (fixed, key) = (fixed.min(moves.len()), |&(own, node): &(i32, i32)| (Reverse(own), node));
    if count < moves.len() {
        moves[fixed..].select_nth_unstable_by_key(count - fixed, key);
        moves.truncate(count);
    }
    moves[fixed..].sort_unstable_by_key(key);
    let rate = |(own, node)| {
        let (outcome, score) = result(nodes, [nodes - own, own][seat(mover)]);
        v1::RatedMove { node: Some(node), outcome: outcome.into(), score }
    };
    moves.into_iter().map(rate).collect()
}

fn step(player: Player, node: i32) -> v1::Move {
    v1::Move { player: player.into(), node: Some(node) }
}

fn result(nodes: i32, second: i32) -> (Outcome, Option<v1::Score>) {
    let outcomes = [Outcome::FirstWins, Outcome::Draw, Outcome::SecondWins];
    let outcome = outcomes[(second.cmp(&(nodes - second)) as i32 + 1) as usize];
    (outcome, Some(v1::Score { first: Some(nodes - second), second: Some(second) }))
}

pub fn solution(nodes: i32, second: i32, best: Option<(Player, i32)>) -> v1::Solution {
    let (outcome, score) = result(nodes, second);
    v1::Solution {
        second_player_wins: Some(outcome == Outcome::SecondWins),
        outcome: outcome.into(),
        score,
        to_move: best.map_or(0, |(player, _)| player.into()),
        best_move: best.map(|(_, node)| node),
        ..Default::default()
    }
}
