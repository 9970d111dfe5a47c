//! A parent that has no row of its own, in tables and in JSON rows.

use serde_json::json;

use super::{check, refused};

/// What becomes of such a parent when no flag names it.
#[derive(Clone, Copy)]
enum Reading {
    NoParent,
    Root,
    Refused(&'static str),
}

#[test]
fn it_is_read_by_the_name_beside_it_and_by_its_children() {
    use Reading::{NoParent, Refused, Root};
    let either = Refused("if it is a node, or --no-parent");
    let nil = "00000000-0000-0000-0000-000000000000";
    // Each row has a parent, its number of children, and its reading beside each of the `columns`.
    for (top, children, readings) in [
        ("0", 1, [NoParent, either, either, either]),
        (nil, 1, [NoParent, either, either, either]),
        ("0", 2, [Refused("several trees"), Root, Root, Root]),
        ("99", 1, [either, Root, either, either]),
        ("TBD", 1, [either, Root, either, either]),
        ("99", 2, [Root; 4]),
        ("#N/A", 1, [either; 4]),
        ("(blank)", 2, [either; 4]),
    ] {
        let prefix = if top.parse::<u8>().is_ok() { "" } else { "k" };
        let [a, b, c] = [1, 2, 3].map(|node| format!("{prefix}{node}"));
        let rows = [[&a, top], [&b, if children == 2 { top } else { &a }], [&c, &b]];
        let columns = [("dept_id", ""), ("child", ""), ("name", ""), ("id", "--columns id,parent")];
        for ((column, flag), reading) in columns.into_iter().zip(readings) {
            let table = format!("{column},parent\n{}", rows.map(|row| row.join(",")).join("\n"));
            let json = json!(rows.map(|[child, parent]| json!({column: child, "parent": parent})));
            // The opening is at a leaf, so the second player gets all other nodes.
            let flags = format!("-x {c} {flag}");
            for text in [table, json.to_string()] {
                match reading {
                    NoParent => check(&text, &flags, &[2]),
                    Root => check(&text, &flags, &[3]),
                    Refused(words) => refused(&text, &flags, words),
                }
                check(&text, &format!("{flags} --root {top}"), &[3]);
                match children {
                    1 => check(&text, &format!("{flags} --no-parent {top}"), &[2]),
                    _ => refused(&text, &format!("{flags} --no-parent {top}"), "one root"),
                }
            }
        }
    }
}

#[test]
fn every_value_is_a_node_where_the_input_is_plain_edges() {
    for edges in ["source,target\n0,1\n1,2\n", "3\n1 0\n2 1\n", "[[1,0],[2,1]]", "0 1\n1 2\n"] {
        check(edges, "-x 2", &[2]);
    }
    check("edges = [('NA', 'EU'), ('EU', 'AS')]", "-x AS", &[2]);
}

#[test]
fn what_may_be_a_placeholder_among_edges_needs_a_flag() {
    for (table, word, x) in [
        ("1|0\n2|1\n", "0", "2"),
        ("source,target\nNA,EU\nEU,AS\n", "NA", "AS"),
        ("id,parent\n1,-9\n2,1\n", "-9", "2"),
    ] {
        refused(
            table,
            &format!("-x {x}"),
            &format!("--root {word} if it is a node, or --no-parent {word} if"),
        );
        check(table, &format!("-x {x} --root {word}"), &[2]);
        check(table, &format!("-x {x} --no-parent {word}"), &[1]);
    }
}

#[test]
fn the_flag_in_a_refusal_is_quoted_for_the_shell() {
    refused("name,boss\nAda,#N/A\n", "-x Ada", "--no-parent '#N/A'");
    refused("name,boss\nAda,it's open\n", "-x Ada", r"--no-parent 'it'\\''s open'");
}

#[test]
fn the_tree_does_not_depend_on_the_question() {
    refused("id,parent\n1,0\n2,1\n", "-x 0", "x is 0, but the tree has no such node");
}
