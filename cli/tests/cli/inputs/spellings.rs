//! Random trees, written in every documented way. A clean one gets the right score. One with a
//! doubtful part gets that or a refusal, and never another score.

use std::{
    collections::{BTreeMap, VecDeque},
    fs,
};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Run, treecolor};

/// A binary tree. Node 0 is the root, and each other node comes after its parent.
struct Tree {
    values: Vec<u32>,
    parents: Vec<usize>,
    sides: Vec<[Option<usize>; 2]>,
    x: usize,
}

/// A text, and the flags that it is read with. Every game is asked for its best opening unless the
/// text gives x.
#[derive(Default)]
struct Written {
    text: String,
    flags: &'static str,
    has_x: bool,
    is_doubtful: bool,
}

impl Tree {
    fn random(rng: &mut Rng) -> Self {
        let n = rng.usize(3..14);
        let (mut parents, mut sides, mut free) =
            (vec![0], vec![[None; 2]; n], vec![(0, 0), (0, 1)]);
        for node in 1..n {
            let (parent, side) = free.swap_remove(rng.usize(..free.len()));
            sides[parent][side] = Some(node);
            parents.push(parent);
            free.extend([(node, 0), (node, 1)]);
        }
        let mut values: Vec<_> = (1..=n as u32).collect();
        rng.shuffle(&mut values);
        Self { values, parents, sides, x: rng.usize(..n) }
    }

    /// The second player's score after an opening at `node`.
    fn score(&self, node: usize) -> usize {
        let size = |node: &usize| self.preorder(Some(*node)).iter().flatten().count();
        self.sides[node]
            .iter()
            .flatten()
            .map(size)
            .fold(self.values.len() - size(&node), usize::max)
    }

    fn preorder(&self, node: Option<usize>) -> Vec<Option<usize>> {
        let below = node.iter().flat_map(|&node| self.sides[node]).flat_map(|it| self.preorder(it));
        [node].into_iter().chain(below).collect()
    }

    fn level_order(&self) -> Vec<Option<usize>> {
        let (mut slots, mut queue) = (Vec::new(), VecDeque::from([Some(0)]));
        while let Some(slot) = queue.pop_front() {
            slots.push(slot);
            queue.extend(slot.iter().flat_map(|&node| self.sides[node]));
        }
        slots
    }

    fn heap(&self) -> Vec<Option<usize>> {
        let mut slots = vec![Some(0)];
        for index in 0.. {
            if slots.iter().flatten().count() == self.values.len() {
                break;
            }
            slots.extend(slots[index].map_or([None; 2], |node| self.sides[node]));
        }
        slots
    }

    fn nary(&self) -> Vec<Option<usize>> {
        let group = |node: usize| self.sides[node].into_iter().flatten().map(Some).chain([None]);
        [Some(0), None]
            .into_iter()
            .chain(self.level_order().into_iter().flatten().flat_map(group))
            .collect()
    }

    fn pairs(&self) -> Vec<[u32; 2]> {
        (1..self.values.len())
            .map(|node| [self.parents[node], node].map(|it| self.values[it]))
            .collect()
    }

    fn nested(&self, node: usize, write: &dyn Fn(usize, [Option<Value>; 2]) -> Value) -> Value {
        write(node, self.sides[node].map(|child| Some(self.nested(child?, write))))
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn any_case(rng: &mut Rng, word: &str) -> String {
    if rng.u8(..4) == 0 { word.to_uppercase() } else { word.to_owned() }
}

fn example(tree: &Tree, rng: &mut Rng) -> Written {
    let (n, x) = (tree.values.len(), tree.values[tree.x]);
    let (slots, name, flags) = match rng.u8(..7) {
        0 => (tree.preorder(Some(0)), "preorder", ""),
        1 => (tree.preorder(Some(0)), "root", "--format preorder"),
        2 => (tree.heap(), "root", "--format heap"),
        3 => (tree.nary(), "tree", "--format nary"),
        _ => (tree.level_order(), "root", ""),
    };
    let null = pick(rng, &["null", "None", "nil", "<nil>", "NaN", "N", "#", "-1"]);
    let null = any_case(rng, null);
    let items: Vec<_> =
        slots.iter().map(|it| it.map_or(null.clone(), |it| tree.values[it].to_string())).collect();
    let (open, close) =
        pick(rng, &[("[", "]"), ("{", "}"), ("\\[", "\\]"), ("［", "］"), ("[\n", "\n]")]);
    let separator = pick(rng, &[",", ", ", " ", "; ", "，", ",\n  "]);
    let (name, list) = match rng.u8(..6) {
        0 if flags.is_empty() => ("edges", format!("{:?}", tree.pairs())),
        _ => (name, format!("{open}{}{close}", items.join(separator))),
    };
    let name = any_case(rng, name);
    let text = match rng.u8(..7) {
        0 => format!("Input: {name} = {list}, n = {n}, x = {x}"),
        1 => format!(
            "A page, with words.\n\nExample 1:\n\n**Input:** `{name} = {list}`, `x = {x}`\nExplanation: 2 play."
        ),
        2 => format!("<p>A game.</p><pre><b>Input:</b> {name} = {list}, <var>x</var> = {x}</pre>"),
        3 => format!("// a note\nx = {x}, {name} =\n{list} # y = 1"),
        4 => format!("输入：{name} = {list}，n = {n}，x = {x}"),
        _ if name.eq_ignore_ascii_case("preorder") => format!("{name}: {list}\n{n}\n{x}"),
        _ => format!("{list}\n{n}\n{x}\n"),
    };
    Written {
        text,
        flags,
        has_x: true,
        is_doubtful: null == "#" && (separator.contains('\n') || open.contains('\n')),
    }
}

/// Each node's key and its parent's, in any order. The root's parent is `top`, or it has no row.
fn rows(tree: &Tree, rng: &mut Rng, prefix: &str, top: Option<&str>) -> Vec<[String; 2]> {
    let key = |node: usize| format!("{prefix}{}", tree.values[node]);
    let mut rows: Vec<_> =
        (1..tree.values.len()).map(|it| [key(it), key(tree.parents[it])]).collect();
    rows.extend(top.map(|top| [key(0), top.to_owned()]));
    rng.shuffle(&mut rows);
    rows
}

/// What the two columns are called, and what stands above the root. Returns whether that is doubtful.
fn header_and_top(tree: &Tree, rng: &mut Rng) -> ([&'static str; 2], Option<&'static str>, bool) {
    let header = pick(
        rng,
        &[
            ["id", "parent_id"],
            ["dept_id", "parentId"],
            ["child", "parent"],
            ["name", "manager"],
            ["node", "pid"],
        ],
    );
    let has_one_child = tree.sides[0].contains(&None);
    match rng.u8(..4) {
        0 => (header, None, has_one_child && header[0] != "child"),
        1 => (
            header,
            Some(pick(rng, &["0", "00000000-0000-0000-0000-000000000000"])),
            !header[0].ends_with("id"),
        ),
        2 if header[0] == "child" => (header, Some(pick(rng, &["#N/A", "(blank)", "#REF!"])), true),
        2 => (header, Some(pick(rng, &["#N/A", "TBD", "999", "-2", "root"])), true),
        _ => (header, Some(pick(rng, &["", "-1", "NULL", "None", "-", "\\N"])), false),
    }
}

fn table(tree: &Tree, rng: &mut Rng) -> Written {
    let (header, top, is_doubtful) = header_and_top(tree, rng);
    let prefix = pick(rng, &["", "", "Zoë ", "k", "17000000000000000"]);
    let mut rows: Vec<_> = rows(tree, rng, prefix, top).into_iter().map(Vec::from).collect();
    rows.insert(0, header.map(|name| any_case(rng, name)).into());
    let (is_reversed, has_weights, is_numbered, is_quoted) =
        (rng.bool(), rng.bool(), rng.u8(..4) == 0, rng.u8(..4) == 0);
    let separator = pick(rng, &[",", ", ", ";", "\t", "|", " | ", " │ "]);
    let mut text =
        pick(rng, &["", "", "Staff, by unit\n\n", "Report 2024\n", "# exported\n"]).to_owned();
    for (index, row) in rows.iter_mut().enumerate() {
        if is_reversed {
            row.reverse();
        }
        row.extend(
            has_weights
                .then(|| if index == 0 { "weight".to_owned() } else { rng.u8(..9).to_string() }),
        );
        row.splice(
            ..0,
            is_numbered.then(|| index.checked_sub(1).map_or(String::new(), |it| it.to_string())),
        );
        let cells: Vec<_> = row
            .iter()
            .map(|cell| if is_quoted { format!("\"{cell}\"") } else { cell.clone() })
            .collect();
        text += &(cells.join(separator) + pick(rng, &["\n", "\n", "\n\n", "\n-----\n"]));
    }
    text.extend(rng.bool().then(|| format!("({} rows)\n", rows.len() - 1)));
    Written { text, is_doubtful, ..Written::default() }
}

fn plain_edges(tree: &Tree, rng: &mut Rng) -> Written {
    let (n, separator) = (tree.values.len(), pick(rng, &[" ", ",", "\t", ";", "  "]));
    let mut rows = rows(tree, rng, "", None);
    rows.iter_mut().for_each(|row| rng.shuffle(row));
    let (above, is_doubtful) = match rng.u8(..8) {
        0 => (format!("{n}\n"), false),
        1 => (format!("1\n{n}\n"), false),
        2 => (format!("n{separator}m\n{n}{separator}{}\n", n - 1), false),
        3 => (format!("Edges\nsource{separator}target\n"), false),
        4 if separator.contains(' ') => (format!("{n} {}\n", rng.u8(..)), true),
        5 if [",", "\t"].contains(&separator) => (format!("0{separator}1\n"), true),
        _ => (String::new(), separator.contains(' ') && rows[0][0] == (n - 1).to_string()),
    };
    let rows: Vec<_> = rows.iter().map(|row| row.join(separator)).collect();
    Written { text: above + &rows.join("\n"), is_doubtful, ..Written::default() }
}

fn json(tree: &Tree, rng: &mut Rng) -> Written {
    let (x, values) = (tree.values[tree.x], &tree.values);
    let ([id, parent], top, is_doubtful) = header_and_top(tree, rng);
    let list: Vec<_> = tree.level_order().iter().map(|it| it.map(|it| values[it])).collect();
    let binary = tree.nested(
        0,
        &|node, [left, right]| json!({"val": values[node], "left": left, "right": right}),
    );
    let links: Vec<_> =
        tree.pairs().iter().map(|it| json!({"source": it[0], "target": it[1]})).collect();
    let prefix = pick(rng, &["", "k"]);
    let rows: Vec<_> = rows(tree, rng, prefix, top)
        .iter()
        .map(|it| json!({id: it[0], parent: it[1], "size": 3}))
        .collect();
    let shape = rng.u8(..11);
    let value = match shape {
        0 => json!({any_case(rng, "root"): list, "x": x}),
        1 => json!([{"edges": tree.pairs(), "X": x.to_string()}]),
        2 => json!({"tree": {"text": json!(list).to_string()}, "x": x}),
        3 => json!({"root": binary, "x": x}),
        4 => binary,
        5 => tree.nested(0, &|node, sides| json!({"name": format!("k{}", node / 2), "children": Vec::from_iter(sides.into_iter().flatten())})),
        6 => json!({"nodes": Vec::from_iter(values.iter().map(|it| json!({"id": it}))), "links": links}),
        7 => json!({"data": [tree.nested(0, &|node, sides| json!({
            id: values[node],
            parent: (node > 0).then(|| values[tree.parents[node]]),
            "reports": Vec::from_iter(sides.into_iter().flatten()),
        }))]}),
        8 => json!({"count": rows.len(), "items": rows}),
        _ => json!(rows),
    };
    let text = match shape {
        10 => rows.iter().map(|row| format!("{row}\n")).collect(),
        _ if rng.bool() => value.to_string(),
        _ => serde_json::to_string_pretty(&value).unwrap(),
    };
    Written { text, flags: "", has_x: shape < 4, is_doubtful: is_doubtful && shape >= 8 }
}

/// A table or JSON rows, with up to three more columns that could pass for the child's. It comes
/// with the right value for `--columns`.
fn with_decoys(tree: &Tree, rng: &mut Rng) -> (String, String) {
    let [child, parent] = pick(
        rng,
        &[["id", "parent_id"], ["code", "parent_code"], ["emp_no", "manager"], ["node", "parent"]],
    );
    // A root with several children needs no row.
    let top = (tree.sides[0].contains(&None) || rng.bool()).then_some("");
    let flag = format!("{child},{parent}");
    let rows = rows(tree, rng, "", top);
    let mut columns = [child, parent]
        .into_iter()
        .zip(0..)
        .map(|(name, at)| (name, Vec::from_iter(rows.iter().map(|row| row[at].clone()))))
        .collect::<Vec<_>>();
    let mut names = vec!["id", "row_no", "key", "sort_number", "dept_id", "position"];
    names.retain(|&name| name != child);
    rng.shuffle(&mut names);
    for name in names.into_iter().take(rng.usize(1..=3)) {
        let mut values: Vec<_> = (1..=rows.len()).collect();
        match rng.u8(..4) {
            0 => {}
            1 => rng.shuffle(&mut values),
            2 => values.fill_with(|| rng.usize(1..=4)),
            _ => values.iter_mut().for_each(|value| *value += 100),
        }
        columns.push((name, values.iter().map(usize::to_string).collect()));
    }
    rng.shuffle(&mut columns);
    let cells = |row: usize| columns.iter().map(move |(name, cells)| (*name, &cells[row][..]));
    if rng.bool() {
        let objects = (0..rows.len()).map(|row| Value::from_iter(cells(row)));
        return (Value::from_iter(objects).to_string(), flag);
    }
    let lines = (0..rows.len()).map(|row| Vec::from_iter(cells(row).map(|it| it.1)).join(","));
    let header = Vec::from_iter(columns.iter().map(|it| it.0)).join(",");
    (lines.fold(header, |text, line| text + "\n" + &line), flag)
}

#[test]
fn a_decoy_column_gives_the_right_score_or_advice_that_does() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), Rng::with_seed(2));
    let write = |name: usize| {
        let tree = Tree::random(&mut rng);
        let (text, flag) = with_decoys(&tree, &mut rng);
        fs::write(folder.path().join(format!("f{name}")), &text).unwrap();
        let score = (0..tree.values.len()).map(|node| tree.score(node)).min().unwrap();
        (
            format!("f{name}"),
            text,
            flag,
            json!({"first": tree.values.len() - score, "second": score}),
        )
    };
    let games: Vec<_> = (0..3000).map(write).collect();
    let solve = |flags: &[&str], files: Vec<&String>| {
        let mut command = treecolor(&["solve", "--json", "--opening"]);
        let answers = Run::of(command.args(flags).args(&files).current_dir(&folder), "").json();
        assert_eq!(answers.len(), files.len());
        answers
    };
    let mut advised = BTreeMap::<_, Vec<_>>::new();
    for (game, answer) in games.iter().zip(solve(&[], games.iter().map(|it| &it.0).collect())) {
        let (_, text, flag, score) = game;
        match answer["rejection"]["message"].as_str() {
            None => assert_eq!(answer["score"], *score, "{text}"),
            Some(message) => {
                assert!(message.contains(&format!("--columns {flag}")), "{text}\n{message}");
                advised.entry(flag).or_default().push(game);
            }
        }
    }
    let refusals: usize = advised.values().map(Vec::len).sum();
    assert!((300..2000).contains(&refusals), "{refusals} refusals");
    for (flag, games) in advised {
        let answers = solve(&["--columns", flag], games.iter().map(|it| &it.0).collect());
        for ((_, text, _, score), answer) in games.into_iter().zip(answers) {
            assert_eq!(answer["score"], *score, "{text}");
        }
    }
}

#[test]
fn every_spelling_gets_the_right_score_or_a_refusal() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), Rng::with_seed(1));
    let mut runs = BTreeMap::<_, Vec<_>>::new();
    for (name, write) in [example, table, plain_edges, json].iter().cycle().take(4000).enumerate() {
        let tree = Tree::random(&mut rng);
        let written = write(&tree, &mut rng);
        let best_opening = (0..tree.values.len()).map(|node| tree.score(node)).min().unwrap();
        let score = if written.has_x { tree.score(tree.x) } else { best_opening };
        let text = pick(&mut rng, &["", "\u{feff}"]).to_owned()
            + &written.text.replace('\n', pick(&mut rng, &["\n", "\r\n"]));
        fs::write(folder.path().join(format!("f{name}")), text).unwrap();
        let expected = json!({"first": tree.values.len() - score, "second": score});
        runs.entry((written.flags, written.has_x)).or_default().push((
            format!("f{name}"),
            written,
            expected,
        ));
    }
    let mut faults = Vec::new();
    for ((flags, has_x), games) in runs {
        let mut command = treecolor(&["solve", "--json"]);
        command.args(flags.split_whitespace()).args((!has_x).then_some("--opening"));
        let run = Run::of(command.args(games.iter().map(|game| &game.0)).current_dir(&folder), "");
        assert_eq!((run.json().len(), &run.stderr[..]), (games.len(), ""));
        for ((_, written, expected), answer) in games.iter().zip(run.json()) {
            if answer["score"] != *expected && !(written.is_doubtful && answer["score"].is_null()) {
                faults.push(format!("{flags} {:?}\n{answer}, not {expected}", written.text));
            }
        }
    }
    assert!(
        faults.is_empty(),
        "{} faults:\n{}",
        faults.len(),
        faults[..faults.len().min(20)].join("\n")
    );
}
