//! Writing a tree as a pasted example.

use fastrand::Rng;

use super::{Written, any_case, one_in, pick, tree::Tree};

pub fn example(tree: &Tree, rng: &mut Rng) -> Written {
    let (slots, name, flags) = match rng.u8(..7) {
        0 => (tree.preorder(Some(0)), "preorder", ""),
        1 => (tree.preorder(Some(0)), "root", "--format preorder"),
        2 => (tree.heap(), "root", "--format heap"),
        3 => (tree.nary(), "tree", "--format nary"),
        _ => (tree.level_order(), "root", ""),
    };
    let null = pick(rng, &["null", "None", "nil", "<nil>", "NaN", "N", "#", "-1"]);
    let null = any_case(rng, null);
    let item =
        |slot: Option<usize>| slot.map_or(null.clone(), |node| tree.values[node].to_string());
    let items: Vec<_> = slots.into_iter().map(item).collect();
    let (open, close) =
        pick(rng, &[("[", "]"), ("{", "}"), ("\\[", "\\]"), ("［", "］"), ("[\n", "\n]")]);
    let separator = pick(rng, &[",", ", ", " ", "; ", "，", ",\n  "]);
    let (name, list) = if flags.is_empty() && one_in(rng, 6) {
        ("edges", format!("{:?}", tree.pairs()))
    } else {
        (name, format!("{open}{}{close}", items.join(separator)))
    };

    let name = any_case(rng, name);
    let text = in_text(tree, &name, &list, rng);
    // At the start of a line, a `#` may be a comment.
    let is_doubtful = null == "#" && list.contains('\n');
    Written { text, flags, has_x: true, is_doubtful }
}

/// Puts the `list` and the tree's n and x into a page, a source file or the like.
fn in_text(tree: &Tree, name: &str, list: &str, rng: &mut Rng) -> String {
    let n = tree.len();
    let x = tree.values[tree.x];
    match rng.u8(..8) {
        0 => format!("Input: {name} = {list}, n = {n}, x = {x}"),
        1 => format!(
            "A page, with words.\n\nExample 1:\n\n**Input:** `{name} = {list}`, `x = {x}`\n\
             Explanation: 2 play."
        ),
        2 => format!("<p>A game.</p><pre><b>Input:</b> {name} = {list}, <var>x</var> = {x}</pre>"),
        3 => format!("// a note\nx = {x}, {name} =\n{list} # y = 1"),
        4 => format!("输入：{name} = {list}，n = {n}，x = {x}"),
        5 => format!("[{n}] A title\n\nInput: {name} = {list}, x = {x}\n\n[1]: a footnote\n"),
        _ if name.eq_ignore_ascii_case("preorder") => format!("{name}: {list}\n{n}\n{x}"),
        _ => format!("{list}\n{n}\n{x}\n"),
    }
}
