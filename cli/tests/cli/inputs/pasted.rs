//! Examples among prose, HTML, comments and code.

use super::{BAD, check, refused, warned};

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
        ("root = [1; 2\n; 3]\n; x = 2", &[2]),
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
fn a_game_after_an_output_is_solved_whatever_its_label() {
    for game in [
        "Test 2: [1,2,3], 3, 2",
        "Test case #2:\n[1,2,3]\n3\n2",
        "Example 2: [1,2,3] 3 2",
        "tree = [1,2,3], n = 3, x = 2",
        "root2 = [1,2,3]\nx = 2",
        "Entrada: nums = [1,2,3], x = 2",
        "Another one: [1,2,3]\n3\n2",
        "2) [1,2,3], 3, 2",
        "Game two [1,2,3], 3, 2",
        "    [1,2,3]\n    3\n    2",
        "- root: [1,2,3], x: 2",
    ] {
        check(format!("Input: {FIRST}\nOutput: true\n{game}\nOutput: true\n"), "", &[4, 2]);
    }
    check("Input: [1,2,3,4,5]\nOutput: true\nThe other: [1,2,3]\n", "-x 3", &[4, 2]);
    warned(
        &format!("Input: {FIRST}\nOutput: true\nTry {SECOND} too."),
        "",
        Some("skipped as prose"),
    );
    check(format!("Input: {FIRST}\nOutput: true\nTest 2: [1,2,,3], 3, 2"), "", &[4, BAD]);
}

#[test]
fn prose_and_code_around_an_example_are_no_games() {
    for around in [
        "[1145] Binary Tree Coloring Game\n[1145. The game](https://example.com/1)\n- [ ] to do",
        "Values lie in [1, 100].\nWinning moves: [1,2]\n1 <= x <= n",
        "def f(input: str):\n    count = [0, 0]\n    root = root.left\n    tree = [0] * n\n    edges = []\n    return",
        "int main()\n{\n    int size[2] = {0, 0};\n    n = 5;\n    foo({1, 2}, 3, 1);\n}",
        "dirs = [\n  [0, 1],\n  [1, 0],\n]\n{\"a\": 1}\nx = root.val\nroot = None",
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
fn examples_in_html() {
    for html in [
        format!("<pre>\n<b>Input:</b> {FIRST}\n<b>Output:</b> true\n</pre><pre><b>Input</b>: {SECOND}</pre>"),
        format!("<p>A game.</p><p>Input:&nbsp;<span class=\"io\">{FIRST}</span></p><p>Words.</p><p>Input: {SECOND}<br/>Output: true</p>"),
        "<p>Input: root &#61; &#91;1,2,3,4,5&#93;, <var>x</var> = 3</p>\n<li>Input: [1 2 3 &lt;nil&gt; <nil>]<br>3<br>2</li>".to_owned(),
        format!("<!-- Input: root = [1], x = 1 -->\n<p>Input: {FIRST}</p>\n<p><strong\n>Input:</strong\n> {SECOND}</p>"),
    ] {
        check(html, "", &[4, 2]);
    }
}

#[test]
fn examples_in_comments_count_only_where_there_is_no_other_game() {
    for (open, lead, close) in [
        ("", "// ", ""),
        ("", "/// ", ""),
        ("", "# ", ""),
        ("", "#", ""),
        ("", "-- ", ""),
        ("", ";; ", ""),
        ("", "% ", ""),
        ("/**", " * ", " */"),
        ("/*", "", "*/"),
        ("    \"\"\"", "    ", "    \"\"\""),
        ("(*", "", "*)"),
        ("{-", "", "-}"),
        ("=begin", "", "=end"),
        ("<!--", "", "-->"),
    ] {
        let lines = ["[77] A title", "Input: root = [1,2,3,", "4,5], n = 5, x = 3", "Output: true"];
        let comment =
            format!("{open}\n{}{close}\n", lines.map(|it| format!("{lead}{it}\n")).concat());
        check(
            format!(
                "class Solution {{\n{comment}  count = [0, 0]\n  d := [][]int{{\n    {{0, 1}},\n  }}\n}}\n"
            ),
            "",
            &[4],
        );
        check(format!("{comment}{SECOND}\n"), "", &[2]);
        check(format!("{SECOND}\n{comment}"), "", &[2]);
        check(format!("{comment}{{\"root\":[1,2,3],\"x\":2}}\n"), "", &[2]);
        check(format!("{comment}1 2\n1 3\n"), "-x 2", &[2]);
    }
    check(format!("{FIRST}  # y = 4\n{SECOND} // y = 3"), "", &[4, 2]);
    refused(&format!("[1,,2]\n/*\n{SECOND}\n"), "", "never closed");
}

#[test]
fn an_expected_answer_that_differs_is_pointed_out() {
    let differs = Some("the input says false, but the answer is true");
    warned(&format!("Input: {FIRST}\nOutput: false\n"), "", differs);
    warned(&format!("Input:\n{FIRST}\nOutput\ntrue\nExpected\n\n**False**\n"), "", differs);
    warned(r#"{"root":[1,2,3],"x":2,"expected":false}"#, "", differs);
    warned(r#"{"root":[1,2,3],"x":2,"expected":0}"#, "", differs);
    for answer in [", expected = false", "\nexpected = False", "\noutput=false", "\nOutput: 0"] {
        warned(&format!("{FIRST}{answer}\n"), "", differs);
        warned(&format!("Input: {FIRST}{answer}\n"), "", differs);
    }
    warned(&format!("{FIRST}\nexpected = true\n{FIRST}\nOutput: 1\n"), "", None);
    warned(&format!("Input: {FIRST}\n\ndef solve():\n    answer = False\n"), "", None);
    warned(
        &format!("Input: {FIRST}\nOutput: true\nInput: root = [1], x = 1\nOutput: false"),
        "",
        None,
    );
    // These ask another question than the one that the input answers.
    for flags in ["-x 4", "-y 1", "--opening"] {
        warned(&format!("Input: {FIRST}\nOutput: false\n"), flags, None);
    }
}
