//! Lists and pairs.

use super::{BAD, check, refused};
use crate::support::run;

#[test]
fn a_list_in_any_spelling() {
    for list in [
        "[1,2,null,3,4]",
        "{1; 2; #; 3; 4}",
        "{\"1\",\"2\",\"#\",\"3\",\"4\"}",
        "1 2 N 3 4\n\n",
        "root = 1,2,nil,3,4",
        "root = \\[1,2,None,3,4\\]",
        "［1，2，null，3，4］",
        "\"[1 2 <nil> 3 4]\"",
        "[\n  1, 2, -1,\n\n  3, 4,\n]",
        "```json\n[1,2,null,3,4]\n```\n",
        "// the tree\n`[1,2,null,3,4]`",
    ] {
        check(list, "-x 1", &[3]);
        assert_eq!(
            run(&["solve", "--json", list, "-x", "1"], "").json()[0]["score"]["second"],
            3,
            "{list}"
        );
    }
}

#[test]
fn heap_and_parents_are_read_only_by_name() {
    let both = "[1,2,3,4,null,5,null,6,null,null,null,7]";
    check(both, "-x 1", &[4]);
    check(both, "-x 1 --format heap", &[3]);
    check(format!("{{\"root\":{both}}}"), "-x 1 --format heap", &[3]);
    check("[2,2,-1,0]\n[-1]\n", "-x 0 --format parents", &[2, 0]);
    refused("[1,null,2,null,null,null,3]", "-x 1", "--format heap");
    refused("[1,null,2,3]", "-x 1 --format heap", "no parent");
    for (parents, words) in [
        ("[-1,-1]", "2 roots"),
        ("[1,0]", "0 roots"),
        ("[-1,2]", "is 2"),
        ("[-1,2,1]", "not connected"),
    ] {
        refused(parents, "-x 0 --format parents", words);
    }
}

#[test]
fn preorder_and_nary_are_read_by_name() {
    check("6 2 1 -1 -1 4 -1 -1 9 8 -1 -1 -1", "-x 9 --format preorder", &[4]);
    check("[6,2,1,#,#,4,#,#,9,8]\n[1,null,null,9]", "-x 9 --format preorder", &[4, BAD]);
    refused("[1,2,3,4,5]", "-x 1 --format preorder", "a null for each missing child");
    check(
        "[1,null,3,2,4,null,5,6]\n[3]\n[1,null,2,null,null,3]",
        "-x 3 --format nary",
        &[3, 0, BAD],
    );
    check(
        "[1,null,2,3,4,5,null,null,6,7,null,8,null,9,10,null,null,11]",
        "-x 1 --format nary",
        &[4],
    );
    refused("[1,2,3]", "-x 1 --format nary", "a null follows the root");
}

#[test]
fn n_may_stand_above_a_list_of_parents() {
    check("4\n-1 0 1 1\n", "-x 0 --format parents", &[3]);
    check("4\n[-1,0,1,1]\n2\n[-1,0]\n", "-x 0 --format parents", &[3, 1]);
    check("4\n1 2 2\n", "-x 1 --format parents", &[3]);
    refused("4\n0 1 1\n", "-x 1 --format parents", "run from 1 to 4");
    refused("2\n4\n-1 0 1 1\n2\n-1 0\n", "-x 0 --format parents", "needs brackets");
}

#[test]
fn pairs_in_any_brackets() {
    for pairs in [
        "{{1,2},{2,3},{2,4}}",
        "[{1, 2}, {2, 3}, {2, 4},]",
        "((1, 2), (2, 3), (2, 4))",
        "(1,2)\n(2,3)\n(2,4)\n",
        "edges = {(1, 2), (2, 3), (2, 4)}",
        "edges = [1,2], [2,3], [2,4]",
        "edges = \\[\\[1,2\\],\\[2,3\\],\\[2,4\\]\\]",
        "vector<vector<int>> edges = {\n  {1, 2},\n  {2, 3},  // the middle\n  {2, 4},\n};\n",
        "[[1.0,2.0],[2.0,3e0],[2,4]]",
    ] {
        check(pairs, "-x 1", &[3]);
    }
    check("edges = [('a', 'b'), ('b', 'c'), ('b', 'd')], x = a", "", &[3]);
    refused("[[1,2],[2,3x]]", "-x 1", "3x");
}

#[test]
fn a_pair_a_line_is_refused_unless_they_are_named_edges_or_trees() {
    for pairs in ["[1,2]\n[2,3]\n[2,4]\n", "{1, 2},\n{2, 3},\n{2, 4},\n", "[1,2], [2,3], [2,4]"] {
        refused(pairs, "--opening", "--format edges");
        check(pairs, "-x 1 --format edges", &[3]);
    }
    check("root = [1,2]\nroot = [2,3]\n", "--opening", &[1, 1]);
    check("[1,2]\n2\n1\n[1,2]\n2\n2\n", "", &[1, 1]);
    check("1 2\n2 3\n2 4\n", "-x 1 --format edges", &[3]);
    refused("[1,2]\n[2,3,4]\n", "-x 1 --format edges", "must be a pair");
}

#[test]
fn inside_brackets_a_hash_is_a_missing_child() {
    check("[1 2 3 4\n# 5 6\n7 8]\n", "-x 1", &[4]);
    check("[1, 2,\n#, 3]  # y = 3\n", "-x 1", &[2]);
    check("[1, 2, 3, // the top\n// 6, 7,\n4, 5]\n", "-x 1", &[3]);
    for list in ["[1, 2, 3,\n# 6, 7,\n4, 5]", "[[1,2],\n# [2,3],\n[1,4]]"] {
        refused(list, "-x 1", "at line 2: this # may start a comment");
    }
}

#[test]
fn a_name_chooses_the_layout() {
    check("Input: preorder = [1,2,3,null,null,null,4], x = 1", "", &[2]);
    check("parent = [-1,0,1,1], x = 0\nn = 4, parents = [1,2,2], x = 1", "", &[3, 3]);
    for name in ["inorder =", "nums:", "root2 =", "postorder =\n"] {
        refused(&format!("Input: {name} [1,2,3], x = 1"), "", "is not read; name a list root");
    }
}
