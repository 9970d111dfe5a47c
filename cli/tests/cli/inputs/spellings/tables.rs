//! Writing a tree as a table.

use fastrand::Rng;

use super::{Written, any_case, one_in, pick, tree::Tree};

/// How the values of a tree are written as keys.
#[derive(Clone, Copy)]
pub enum Keys {
    /// Each value follows this prefix, which may be empty.
    After(&'static str),
    /// The keys are `1`, `01`, `001`, `2`, `02` and so on, which only their zeros tell apart.
    Codes,
}

impl Keys {
    pub fn of(self, value: u32) -> String {
        match self {
            Self::After(prefix) => format!("{prefix}{value}"),
            Self::Codes => format!("{}{}", "0".repeat(value as usize % 3), value.div_ceil(3)),
        }
    }
}

/// What the two columns are called, and what stands above the root.
pub struct Header {
    pub child: &'static str,
    pub parent: &'static str,
    /// The parent in the root's row. Without one, the root has no row.
    pub top: Option<&'static str>,
    pub is_doubtful: bool,
}

impl Header {
    pub fn random(tree: &Tree, rng: &mut Rng) -> Self {
        let names = [
            ["id", "parent_id"],
            ["dept_id", "parentId"],
            ["child", "parent"],
            ["name", "manager"],
            ["node", "pid"],
        ];
        let [child, parent] = pick(rng, &names);
        let zeros = ["0", "00000000-0000-0000-0000-000000000000"];
        let (top, is_doubtful) = match rng.u8(..4) {
            0 => (None, tree.root_has_one_child() && child != "child"),
            1 => (Some(pick(rng, &zeros)), !child.ends_with("id")),
            // Beside `child`, any other word would be the root.
            2 if child == "child" => (Some(pick(rng, &["#N/A", "(blank)", "#REF!", "00"])), true),
            2 => (Some(pick(rng, &["#N/A", "TBD", "999", "-2", "root", "00"])), true),
            _ => (Some(pick(rng, &["", "-1", "NULL", "None", "-", "\\N"])), false),
        };
        Self { child, parent, top, is_doubtful }
    }
}

/// Each node's key and its parent's, in any order. The root's parent is `top`, or it has no row.
pub fn rows(tree: &Tree, rng: &mut Rng, keys: Keys, top: Option<&str>) -> Vec<[String; 2]> {
    let key = |node: usize| keys.of(tree.values[node]);
    let mut rows: Vec<_> =
        (1..tree.len()).map(|node| [key(node), key(tree.parents[node])]).collect();
    if let Some(top) = top {
        rows.push([key(0), top.to_owned()]);
    }
    rng.shuffle(&mut rows);
    rows
}

pub fn with_header(tree: &Tree, rng: &mut Rng) -> Written {
    let header = Header::random(tree, rng);
    let prefix = pick(rng, &["", "", "Zoë ", "k", "17000000000000000"]);
    let keys = if one_in(rng, 5) { Keys::Codes } else { Keys::After(prefix) };
    let mut table = vec![vec![any_case(rng, header.child), any_case(rng, header.parent)]];
    table.extend(rows(tree, rng, keys, header.top).into_iter().map(Vec::from));
    rearrange(&mut table, rng);

    let separator = pick(rng, &[",", ", ", ";", "\t", "|", " | ", " │ "]);
    let titles = ["", "", "Staff, by unit\n\n", "Report 2024\n", "# exported\n", "[7] Staff\n"];
    let mut text = pick(rng, &titles).to_owned();
    for row in &table {
        text += &row.join(separator);
        text += pick(rng, &["\n", "\n", "\n\n", "\n-----\n"]);
    }
    if rng.bool() {
        text += &format!("({} rows)\n", table.len() - 1);
    }
    Written { text, is_doubtful: header.is_doubtful, ..Written::default() }
}

/// May swap the two columns of a `table`, add others, and put its cells in quotes.
fn rearrange(table: &mut [Vec<String>], rng: &mut Rng) {
    let is_reversed = rng.bool();
    let has_weights = rng.bool();
    let is_numbered = one_in(rng, 4);
    let is_quoted = one_in(rng, 4);
    for (index, row) in table.iter_mut().enumerate() {
        let is_header = index == 0;
        if is_reversed {
            row.reverse();
        }
        if has_weights {
            row.push(if is_header { "weight".to_owned() } else { rng.u8(..9).to_string() });
        }
        if is_numbered {
            row.insert(0, if is_header { String::new() } else { (index - 1).to_string() });
        }
        if is_quoted {
            for cell in row {
                *cell = format!("\"{cell}\"");
            }
        }
    }
}

pub fn plain_edges(tree: &Tree, rng: &mut Rng) -> Written {
    let n = tree.len();
    let separator = pick(rng, &[" ", ",", "\t", ";", "  "]);
    let has_spaces = separator.contains(' ');
    let keys = if one_in(rng, 5) { Keys::Codes } else { Keys::After("") };
    let mut rows = rows(tree, rng, keys, None);
    for row in &mut rows {
        rng.shuffle(row);
    }
    let (above, is_doubtful) = match rng.u8(..8) {
        0 => (format!("{n}\n"), false),
        1 => (format!("1\n{n}\n"), false),
        2 => (format!("n{separator}m\n{n}{separator}{}\n", n - 1), false),
        3 => (format!("Edges\nsource{separator}target\n"), false),
        4 if has_spaces => (format!("{n} {}\n", rng.u8(..)), true),
        5 if [",", "\t"].contains(&separator) => (format!("0{separator}1\n"), true),
        // The first edge may happen to count the nodes below it.
        _ => (String::new(), has_spaces && rows[0][0].parse() == Ok(n - 1)),
    };
    let lines: Vec<_> = rows.iter().map(|row| row.join(separator)).collect();
    Written { text: above + &lines.join("\n"), is_doubtful, ..Written::default() }
}
