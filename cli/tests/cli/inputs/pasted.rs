//! Examples among prose, HTML, comments and code.

use super::{BAD, check, refused, solve};

#[test]
fn example_lines_with_all_around_them() {
    for (text, scores) in [
        ("Input: root = [1,2,3,4,5], n = 5, x = 3", &[4][..]),
        ("**Input:** `root = [1,2,3,4,5]`, `n = 5`, `x = 3`.", &[4]),
        ("输入：root = [1,2,3,4,5]，n = 5，x = 3\n输出：true\n解释：选 1\n", &[4]),
        ("Input:\nroot\n=\n[1,2,\n3,4,5],\nn =\n5\n, x\n= 3\nOutput:\ntrue\n", &[4]),
        ("x = 3, n = 5, root = [1,2,3,4,5]\nx = 1, n = 3, root = [1,2,3]", &[4, 1]),
        ("root = [1,2,3,4,5], x = 3,\ny = 4, moves = [1]", &[3]),
        ("root = [1,2,3], x = 1\nn = 9\n", &[BAD]),
        ("edges = [[1,2],[2,3]], x = 1", &[2]),
        ("edges = [0,1,2,3], x = 1", &[BAD]),
        ("Input: root = [1],\nx = 1 Output: false Input: root = [1,2,3], x = 2", &[0, 2]),
        ("Input: [1,2,3]\n3\n2", &[2]),
        ("root = [1; 2\n; 3]; x = 2", &[2]),
        ("Input: root = [1,2,3,4,5], x = 4\nOutput: 17\nSome words.\ny = 5", &[1]),
        ("Input: root = [1,2,3,4,5], x = 4\n\ny = 5\nThe end.", &[1]),
        ("root = [1,2,3,4,5]\nn = 5\nx = 4\ny = 5", &[1]),
        ("root = [1,2,3,4,5], x = 4\ny = 5, root = [1,2,3,4,5], x = 4", &[4, 1]),
        ("Example 1: root = [1], x = 1\nOutput: false\nExample 2: x = 2, root = [1,2,3]", &[0, 2]),
        ("Input: root = [1], x = 1\nOutput: false\nInput root = [1,2,3], x = 2", &[0, 2]),
        ("Example 1:\nn = 9\nx = 1\nroot = [1,2,3]", &[BAD]),
        (
            "1145. A game\nTwo play on 1 to n.\n\n### Example 1:\n> Input: root = [1,2,3], n = 3, x = 2\n> Output: true\n\
             > Explanation: With x = 2, take\n1 and then 3.\n\nExample 2\nInput: root = [1], n = 1, x = 1\nConstraints:\n1 <= x <= n",
            &[2, 0],
        ),
        (
            "Example 1: Input: root = [1,2,3], x = 2 Output: true Example 2: Input: root = [1], x = 1",
            &[2, 0],
        ),
    ] {
        check(text, "", scores);
    }
}

#[test]
fn the_test_case_box_and_a_list_per_line() {
    check("[1,2,3]\n3\n2\n\n[1,2,3,4,5]\n5\n3", "", &[2, 4]);
    check(r#""[1,2,3]\n3\n2\n[1]\n1\n1""#, "", &[2, 0]);
    check("[1,2,3]\n3\n2\n[1,2,3]\n4\n2\n", "-x 1", &[1, BAD]);
    check("[1,2,3]\n[1]\n\n[1,2,null,3,null,4]\n", "--opening", &[1, 0, 2]);
}

#[test]
fn a_bad_pasted_game_costs_no_other() {
    for bad in [
        "[1,2\n3\n1",
        "[1,,2]\n3\n1",
        "[1,2,3]\n3x\n1",
        "[1,2,3]\n3\n1.5",
        "[1,2,3]\n3",
        "what",
        "root = [1,2, n = 3, x = 1",
        "root = [1], x = 1, z = 2",
        "root = [1], x = 1, x = 1",
    ] {
        check(format!("[1,2,3]\n3\n2\n{bad}\n[1]\n1\n1\n"), "", &[2, BAD, 0]);
    }
}

/// The second player gets 4 nodes in this game, and 2 in [`SECOND`].
const FIRST: &str = "root = [1,2,3,4,5], n = 5, x = 3";
const SECOND: &str = "root = [1,2,3], n = 3, x = 2";

#[test]
fn a_game_after_an_output_is_solved() {
    for game in [
        "Test 2: [1,2,3], 3, 2",
        "Test case #2:\n[1,2,3]\n3\n2",
        "Example 2: [1,2,3] 3 2",
        "tree = [1,2,3], n = 3, x = 2",
        "    [1,2,3]\n    3\n    2",
        "- root: [1,2,3], x: 2",
    ] {
        check(format!("Input: {FIRST}\nOutput: true\n{game}\nOutput: true\n"), "", &[4, 2]);
    }
    check(format!("Input: {FIRST}\nOutput: true\nTry {SECOND} too."), "", &[4, 2]);
    check(format!("Input: {FIRST}\nOutput: true\nTest 2: [1,2,,3], 3, 2"), "", &[4, BAD]);
}

#[test]
fn what_is_left_over_in_prose_is_refused_at_its_line() {
    for (prose, scores) in [
        ("Take the tree [1,2,3] next.", &[4, BAD][..]),
        ("Explanation: [1,2]", &[4, BAD]),
        ("void f() {\n  solve([1,2,3]);\n}", &[4, BAD]),
        ("Test 2: {}", &[4, BAD]),
        ("2) [1,2,3], 3, 2", &[4, BAD]),
        ("1 2 3", &[4, BAD]),
        ("Suppose that y = 4.", &[BAD]),
        ("Explanation: moves = [4]", &[BAD]),
        ("-- y = 4", &[BAD]),
        ("; y = 4", &[BAD]),
        ("/* y = 4 */", &[BAD]),
    ] {
        let text = format!("Input: {FIRST}\nOutput: true\n{prose}\n");
        check(&text, "", scores);
        assert_eq!(solve(text, "").json().last().unwrap()["rejection"]["line"], 3, "{prose}");
    }
    for text in ["{FIRST} /* y = 4 */", "{FIRST}\n/*\ny = 4\n*/", "{FIRST}, yy = 4"] {
        check(format!("Input: {}", text.replace("{FIRST}", FIRST)), "", &[BAD]);
    }
}

#[test]
fn a_move_is_played_however_it_is_marked_up() {
    for y in ["(y = 4)", "_y_ = 4", "$y = 4$", "|y=4|", "y := 4", "**y** = 4"] {
        check(format!("Input: {FIRST}\n{y}"), "", &[3]);
    }
    check(format!("{FIRST} and y = 4"), "", &[3]);
    check(format!("Input: {FIRST}, y 4"), "", &[BAD]);
}

#[test]
fn prose_around_an_example_is_skipped() {
    for around in [
        "[1145. The game](https://example.com/1)\n- [ ] to do",
        "Values lie from 1 to 100 (at most).\n1 <= x <= n\ny != x",
        "def f(input: str):\n    root = root.left\n    return size[0]",
        "甲从 [1, n] 中取一个值 x（1 <= x <= n）；\nRange: [0, 10^5], or in [0, n - 1].",
        "/**\n * struct Node {\n *     Node() : val(0), left(nullptr) {}\n * };\n */",
        "int f(Node* a)\n{\n    if (!a) return 0;\n    return max(1, size[0]);\n}",
        "class A {\n    A(int val) { this.val = val; }\n    A() {}\n}",
        &"Some words about the game.\n".repeat(1000),
    ] {
        check(
            format!(
                "{around}\nInput: {FIRST}\n{around}\nInput: {SECOND}\nOutput: true\n{around}\n"
            ),
            "",
            &[4, 2],
        );
    }
}

#[test]
fn prose_is_skipped_above_the_first_label() {
    let text = format!("Values lie in\n[1, n] and differ.\n{FIRST}\n{SECOND}\n");
    check(format!("{text}**Output:** true"), "", &[4, 2]);
    check(text, "", &[BAD, 2]);
}

#[test]
fn examples_in_html() {
    for html in [
        format!("<pre>\n<b>Input:</b> {FIRST}\n<b>Output:</b> true\n</pre><pre><b>Input</b>: {SECOND}</pre>"),
        format!("<p>A game.</p><p>Input:&nbsp;<span class=\"io\">{FIRST}</span></p><p>Words.</p><p>Input: {SECOND}<br/>Output: true</p>"),
        "<p>Input: root &#61; &#91;1,2,3,4,5&#93;, <var>x</var> = 3</p>\n<li>Input: [1 2 3 &lt;nil&gt; <nil>]<br>3<br>2</li>".to_owned(),
        format!("<p>Input: {FIRST}</p>\n<p><strong\n>Input:</strong\n> {SECOND}</p>"),
    ] {
        check(html, "", &[4, 2]);
    }
}

#[test]
fn a_game_in_a_comment_is_not_read() {
    for sign in ["// ", "/// ", "# ", "#"] {
        let comment = format!("{sign}A long title\n{sign}Input: {FIRST}\n");
        for code in [
            "class Solution",
            "function solve() {}",
            "def f(parent, node):\n    best = [0]",
            "int size = 0;",
            "const empty =\n  { left: null };",
        ] {
            refused(&format!("{comment}{code}\n"), "--opening", "all in comments");
        }
        for game in [SECOND, "{\"root\":[1,2,3]}", "1 2\n1 3", "1 2 3"] {
            let text = format!("{comment}{game}\n{comment}");
            // Below an edge, a row may start with a bare `#`.
            if sign == "#" && game == "1 2\n1 3" {
                refused(&text, "-x 2", "line 5");
            } else {
                check(text, "-x 2", &[2]);
            }
        }
    }
    check(format!("{FIRST}  # y = 4\n{SECOND} // y = 3"), "", &[4, 2]);
}

#[test]
fn an_expected_answer_that_differs_is_pointed_out() {
    let differs = |text: &str| {
        let run = solve(text, "");
        assert!(run.status == 0 && run.json()[0]["score"]["second"] == 4, "{text}\n{run:?}");
        assert!(run.stderr.contains("the input says false, but the answer is true"), "{text}");
    };
    differs(&format!("Input:\n{FIRST}\nOutput\ntrue\nExpected\n\n**False**\n"));
    differs(r#"{"root":[1,2,3,4,5],"x":3,"expected":false}"#);
    differs(r#"{"root":[1,2,3,4,5],"x":3,"expected":0}"#);
    for answer in [
        ", expected = false",
        "\nexpected = False",
        "\noutput=false",
        "\nOutput: 0",
        "\nВыход: false",
        "\n**输出：** `false`。",
        "\nSortie : False",
    ] {
        differs(&format!("{FIRST}{answer}\n"));
        differs(&format!("Input: {FIRST}{answer}\n"));
    }
    check(format!("{FIRST}\nexpected = true\n{FIRST}\nOutput: 1\n"), "", &[4, 4]);
    check(format!("Input: {FIRST}\nOutput: [4,5]\ndef solve():\n    answer = False\n"), "", &[4]);
    // These ask another question than the one that the input answers.
    for (flags, score) in [("-x 4", 4), ("-y 1", 4), ("--opening", 2)] {
        check(format!("Input: {FIRST}\nOutput: false\n"), flags, &[score]);
    }
}

#[test]
fn a_number_in_brackets_before_a_title_or_a_link_is_prose() {
    for prose in [
        "[1145] Binary Tree Coloring Game",
        " * [51] N-Queens",
        "[914] X of a Kind",
        "[650] 2 Keys Keyboard",
        "[1145] 二叉树着色游戏",
        "[1]: https://example.com/1",
        "[1](https://example.com/1)",
        "As [2] shows, it is hard.",
    ] {
        check(format!("{prose}\nInput: {SECOND}\n{prose}\n"), "--opening", &[1]);
        refused(&format!("{prose}\n{SECOND}\n"), "--opening", "no part of a game");
    }
    for game in [
        "[1] x = 1",
        "[1], n = 1 and x = 1",
        "[1] with x: 1",
        "[1] 1 1 Output: false",
        "[1] 1 1 # a note",
        "Input: [1] 1 1 (one node)",
    ] {
        check(game, "", &[0]);
    }
}
