//! Tables of edges, and contest input.

use serde_json::json;

use super::{BAD, check, refused, solve};

#[test]
fn an_edge_table_in_any_layout() {
    for table in [
        "1 2\n2 3\n2 4",
        "4\n1\t2\n\n3\t2\n2\t4\n",
        "1, 2\n2, 3\n2, 4\n",
        "\"1\",\"2\"\n\"2\",\"3\"\n\"2\",\"4\"\n",
        "1，2\n2，3\n2，4\n",
        "# Nodes: 4 Edges: 3\n1 2\n2 3\n2 4\n",
        "Staff in 2024,,\n,,\n,parent,child\n,1,2\n,,\n,2,3\n,2,4\n",
        "sep=;\nname;ID;Parent ID\n\"a;b\";1;\nb;2;1\nc;3;2\nd;4;2\n",
        "id,parent\n1,NaN\n2,1.0\n3,2.0\n4,2.0\n",
        "child parent\n2 1\n1\n3 2\n4 2\n",
        "1,\n2,1\n3,2\n4,2\n",
        "w;to;from\n0,5;2;1\n1,5;3;2\n2;4;2\n",
        "n m\n4 3\n1 2\n2 3\n2 4\n",
        "vertices,edges\n4,3\n1,2\n2,3\n2,4\n",
        "Sample input:\n2024-12-01\n4\n1 2\n2 3\n2 4\n",
        "Parent, child relations\nparent,child\n1,2\n2,3\n2,4\n",
        "4,\n1,2\n2,3\n2,4\n",
        "```csv\n1,2\n2,3\n2,4\n```\n",
        ",1\n1,2\n2,3\n2,4\n",
        "[[1, 2], [2, 3], [2, 4]]",
        "[\n  [\n    1,\n    2\n  ],\n  [2, 3],\n  [2, 4]\n]",
        "[(1, 2), (2, 3), (2, 4)]",
    ] {
        check(table, "-x 1", &[3]);
    }
    check("source target\n4 3\n0 1\n1 2\n1 3\n", "-x 0", &[4]);
    check("id,parent\n1,\n", "-x 1", &[0]);
}

#[test]
fn what_a_table_cannot_mean_is_named() {
    for (table, words) in [
        ("4 3\n0 1\n1 2\n1 3\n", "--skip-rows"),
        ("My tree\n4 3\n0 1\n1 2\n1 3\n", "--skip-rows"),
        ("5\n1 2\n2 3\n", "n is 5"),
        ("1,2,9\n1,3,8\n", "--columns"),
        ("1,2x\n2,3\n", "2x"),
        ("1x,2x\n2,3\n1,2\n", "1x"),
        ("1 2\nend\n", "end"),
        ("parent,child\n#DIV/0!,2\n1,3\n", "#DIV/0!"),
        ("1 2\n1,3\n1,4\n", "line 1"),
        ("1->2\n1 3\n1 4\n", "1->2"),
        ("1,2,9\n1 3\n1 4\n", "1,2,9"),
        ("parent,child\n1,2\n1,3\n3", "no node"),
        ("parent child\n1 2\n1 3\n3", "lacks a cell"),
        ("source,target\n1,2\n1,3\nN/A,3", "lacks a cell"),
        ("1,2\n1,3\n3,", "lacks a cell"),
        ("1 2\n3\n1 4\n", "one value"),
        ("1 2\n2 -3\n", "is negative"),
        ("1 2\n2 1.000\n", "1.000"),
        ("1 2\n2 99999999999\n", "out of range"),
        ("id,parent\n1,\n2,1\n3,\n", "one root"),
        ("id,parent\n9,\n2,1\n", "not connected"),
        ("id,parent\n,1\n2,1\n", "no node"),
        ("w,from,to\n0,5,1,2\n", "more columns"),
        ("1 2\n2 3\n3 1\n", "cycle"),
        ("1 2\n3 4\n", "not connected"),
        ("1,2,9\n1,3x,8\n1,4,7\n", "--columns"),
        ("id,name,dept_id\n1,Ada,2\n2,Bo,3\n", "--columns"),
        (",0\n0,1\n1,2\n2,3\n", "--columns"),
        ("id,parent\n1,\n2,1\n(3 rows)\n", "counts 3 rows, but the table has 2"),
        ("id,parent,name\n1,,a\n2,1,\"b\n3,1,c\n", "quote"),
        ("child,parent\n2,1\n#3,1\n", "#3"),
        ("parent,child\n1,2\n1,3x\n", "line 3"),
        ("id,parent\n1,\n2,#N/A\n3,1\n", "#N/A"),
        ("child,parent\nann,bob\n7,bob\n", "a number among names"),
        ("ann,bob\nbob,cy\n", "--columns"),
        ("id,parent\n1.7E+18,\n5,1.7E+18\n", "rounded"),
        ("source,target\n1,1\n1,2\n", "self-loop"),
        ("child,parent\nann,bob\nbob,cy\ncy,ann\n", r#"\"cy\""#),
        ("((a:0.1,b:0.2):0.3,c:1);\n", "Newick"),
        ("(a,\n (b,c));\n", "Newick"),
        ("// a tree\nstrict graph G {\n 1 -- 2\n}\n", "Graphviz"),
    ] {
        refused(table, "-x 1", words);
    }
}

/// Each of these is the tree 1-2, 2-3, 2-4.
#[test]
fn the_columns_are_found_by_their_names_or_their_numbers() {
    for table in [
        "ID,parentId,age\n1,\\N,30\n2,1,31\n3,2,32\n4,2,33\n",
        "id\tpid\n1\t1\n2\t1\n3\t2\n4\t2\n",
        "pid,ppid,rss\n1,-1,9\n2,1,9\n3,2,9\n4,2,9\n",
        "dept_id,size,parent_id\n1,9,NULL\n2,9,1\n3,9,2\n4,9,2\n",
        "id,dept_id,parent_dept_id\n7,1,\n8,2,1\n9,3,2\n1,4,2\n",
        "Employee ID,dept_id,Manager ID\n1,7,\n2,7,1\n3,7,2\n4,7,2\n",
        "id,node,parent\n9,1,\n6,2,1\n7,3,2\n8,4,2\n",
        "id,node,parent\n1,top,\n2,a,1\n3,b,2\n4,c,2\n",
        "id,name,parent_id,parent_name\n1,a,,\n2,b,1,a\n3,c,2,b\n4,d,2,b\n",
        "# FromNodeId\tToNodeId\n1\t2\n2\t3\n# a note\n2\t4\n",
        "from_node,to_node,weight\n1,2,5\n2,3,5\n2,4,5\n",
        "#1,1,2\n#2,2,3\n#3,2,4\n",
        "s,e\n1,2\n2,3\n2,4\n",
        "1,2,0.5,a\n2,3,1,b\n2,4,1.5,c\n",
        "1 2 {}\n2 3 {'weight': 3}\n2 4 {}\n",
        "1.000000000000000000e+00 2.0\n2 3.\n2 4e0\n",
        ",0,1\n0,1,2\n1,2,3\n2,2,4\n",
        "\"\",\"V1\",\"V2\"\n\"1\",1,2\n\"2\",2,3\n\"3\",2,4\n",
        "\"V1\" \"V2\"\n\"1\" 1 2\n\"2\" 2 3\n\"3\" 2 4\n",
        "   parent  child\n0       1      2\n1       2      3\n2       2      4\n\n[3 rows x 2 columns]\n",
        " id | parent \n----+--------\n  1 |\n  2 | 1\n  3 | 2\n  4 | 2\n(4 rows)\n",
        "+----+--------+\n| id | parent |\n+----+--------+\n| 1 | NULL |\n| 2 | 1 |\n| 3 | 2 |\n| 4 | 2 |\n+----+--------+\n4 rows in set (0.00 sec)\n",
        "┌────┬────────┐\n│ id │ parent │\n├────┼────────┤\n│ 1  │        │\n│ 2  │ 1      │\n│ 3  │ 2      │\n│ 4  │ 2      │\n└────┴────────┘\n",
        "id,parent,note\n1,,\"two\nlines\"\n2,1,5\" nail\n3,2,\n4,2,\n",
        "| parent | child |\n|---|--:|\n| 1 | 2 |\n| 2 | 3 |\n| 2 | 4 |\n",
    ] {
        check(table, "-x 1", &[3]);
    }
    for (table, flags) in [
        ("4\n1 2 9\n2 3 9\n2 4 9\n", "--columns 1,2"),
        ("a,b,c\n9,1,\n9,2,1\n9,3,2\n9,4,2\n", "--columns B,c"),
        ("a,b,c\n9,1,\n9,2,1\n9,3,2\n9,4,2\n", "--columns 2,3"),
        (
            "1\t|\t1\t|\tno rank\t|\n2\t|\t1\t|\tx\t|\n3\t|\t2\t|\ty\t|\n4\t|\t2\t|\tz\t|\n",
            "--columns 1,2",
        ),
        ("1,\ntwo,1\n3,two\n4x,two\n", "--columns 1,2"),
        ("Report 7\n4 40\n1 2\n2 3\n2 4\n", "--skip-rows 2"),
    ] {
        check(table, &format!("-x 1 {flags}"), &[3]);
    }
    refused("a,b\n1,2\n", "-x 1 --columns a,c", "no column is named");
    let with_units = "id,parent\n(number),(number)\n1,\n2,1\n";
    refused(with_units, "-x 1", "(number)");
    check(with_units, "-x 1 --skip-rows 2", &[1]);
    refused("team unit\nb a\nc b\nd a\n", "-x b --columns 1,2", "--skip-rows");
}

#[test]
fn a_first_row_that_may_be_no_edge_needs_skip_rows() {
    for (table, as_edge) in
        [("4 40\n1 2\n2 3\n2 4\n", 4), ("0,1\n1,2\n2,3\n2,4\n", 3), ("0\t1\n1\t2\n2\t3\n2\t4\n", 3)]
    {
        refused(table, "-x 1", "--skip-rows 0 if it is an edge, or --skip-rows 1 if it is not");
        refused(&format!("Title\n{table}"), "-x 1", "--skip-rows 2 if it is not");
        check(table, "-x 1 --skip-rows 1", &[3]);
        check(table, "-x 1 --skip-rows 0", &[as_edge]);
    }
    for plain in
        ["4 2\n1 2\n2 3\n", "0 1\n1 2\n2 3\n2 4\n", "0,1\n0,2\n2,3\n", "u,v\n0,1\n1,2\n2,3\n2,4\n"]
    {
        check(plain, "-x 1", &[3]);
    }
}

#[test]
fn a_first_row_with_more_numbers_than_any_other_needs_skip_rows() {
    for table in ["4 10 2\n1 2\n2 3\n2 4\n", "4,10,2\n1,2,\n2,3,\n2,4,\n"] {
        for flags in ["-x 1", "-x 1 --columns 1,2"] {
            refused(table, flags, "--skip-rows 1");
            refused(&format!("Title\n{table}"), flags, "--skip-rows 2");
            check(table, &format!("{flags} --skip-rows 1"), &[3]);
        }
    }
    refused("2,1,5\n3,1,\n4,1,\n", "-x 2 --columns 1,2", "--skip-rows 0 if it is an edge");
    check("2,1,5\n3,1,\n4,1,\n", "-x 2 --columns 1,2 --skip-rows 0", &[3]);
}

#[test]
fn a_row_is_a_comment_only_if_it_cannot_be_a_row() {
    let table = |row: &str| format!("name,parent,note\ntop,,a\n{row}\nb,top,c\n");
    for row in ["#help,top", "//lib:a,top", "# a,top,b", "\"// old\",top", "\"# a\",top", "_,top"] {
        check(table(row), "-x b", &[2]);
    }
    for comment in ["# a note", "// a,top", "## More", "#", "-,-,-", "***", "+--+--+"] {
        check(table(comment), "-x b", &[1]);
    }
    check("1 2\n# 3\n// 1 4\n1 3\n", "-x 2", &[2]);
    refused("1 2\n#1 4\n1 3\n", "-x 2", "#1");
    check("//lib:a,app\nb,app\n", "-x b --columns 1,2", &[2]);
}

#[test]
fn a_quote_takes_in_no_row() {
    for rows in
        ["3\t\"\t1\n4\t\"\t1\n", "3\t\"\t1\n\n5\n4\t\"\t1\n", "3\t\"a\n4\n", "# a\t\"b\n3\tc\"\n"]
    {
        refused(&format!("id\tteam\tparent\n1\tA\t\n2\tB\t1\n{rows}"), "-x 2", "quote");
    }
    check(
        "id,address,parent\n1,HQ,\n2,\"4 Mill Lane\nFloor 2, Town, 12\",1\n3,a,1\n",
        "-x 2",
        &[2],
    );
}

#[test]
fn a_quote_takes_in_no_row_of_another_length() {
    for table in [
        "id,parent,note\n1,,x\n2,1,\"Big, red\n3,1,ok\n4,1,\"fine\"\n5,2,z\n",
        "name,boss,note\na,,x\nb,a,\"Big, red\nc,a,ok\nd,a,\"fine\"\ne,b,z\n",
        "id\tparent\tnote\tdone\n1\t\troot\ty\n2\t1\t\"\n3\t1\t\"\n4\t1\tz\ty\n",
        "name\tboss\tnote\tdone\na\t\troot\ty\nb\ta\t\"\nc\ta\t\"\nd\ta\tz\ty\n",
        "id,name,parent,note\n1,Ann,,x\n2,\"Doe, J\",1,\"\n3,Cy,1,\"\n4,Di,2,z\n",
    ] {
        refused(table, "--opening", "quote");
    }
    check("id,parent,note\n1,,x\n2,1,\"a \"\"b\"\"\nc, d, e\nf\"\n3,1,z\n", "-x 2", &[2]);
}

#[test]
fn a_row_that_may_be_commented_out_is_refused() {
    for row in ["// d,a", "#comment here"] {
        refused(&format!("child,parent\nb,a\n{row}\nc,a\n"), "-x b", "a row or a comment");
    }
}

#[test]
fn a_message_shows_what_cannot_be_seen_in_a_name() {
    for (unseen, escape) in [('\u{a0}', r"\\u{a0}"), ('\u{200b}', r"\\u{200b}")] {
        refused(&format!("name,boss\nZoë{unseen}R,\nb,Zoë R\n"), "-x b", &format!("Zoë{escape}R"));
    }
}

#[test]
fn contest_input_may_count_its_tests() {
    check("3\n3\n1 2\n2 3\n1\n2\n1 2\n", "-x 1", &[2, 0, 1]);
    check("2\n\n4\n1 2\n2 3\n\n2\n1 2\n", "-x 1", &[BAD, 1]);
    check("3\n2\n1 2\n2\n1 2\n", "-x 1", &[1, 1, BAD]);
    check("1\n3\n1 2 7\n2 3 7\n", "-x 1 --columns 1,2", &[2]);
}

#[test]
fn names_and_large_numbers_come_back_as_strings() {
    for (table, flags, best) in [
        ("child,parent\nb,a\nNew York,b\nc,New York\n", "-x b", json!("New York")),
        ("child,parent\nb,-\nRen\u{e9},b\nc,Rene\u{301}\n", "-x b", json!("Ren\u{e9}")),
        ("name;boss\na;NULL\nb;a\nNA;b\nc;NA\nN;c\n", "-x b", json!("NA")),
        ("team unit\nb a\nc b\nd c\n", "-x b --columns 1,2 --skip-rows 1 --root a", json!("c")),
        ("id,parent\n18446744073709551615,\n7,18446744073709551615\n8,7.0\n", "-x 8", json!("7")),
        ("id,parent\n2147483648,\n7,2147483648\n", "-x 7", json!("2147483648")),
        ("id,parent\n2147483647,\n7,2147483647\n", "-x 07", json!(2147483647)),
    ] {
        assert_eq!(solve(table, flags).json()[0]["best_move"], best, "{table}");
    }
    let table = "child,parent\nb,a\nc,b\nd,c\n";
    check(table, "-x a -y d --moves b", &[2]);
    refused(table, "-x e", r#"x is \"e\""#);
    refused(table, "-x a -y a", r#"y is \"a\", on the second player's turn"#);
    refused(table, "-x a -y d --moves c", r#"moves[0] is \"c\""#);
    let run = solve("1 2\n2 3\n", "-x e");
    assert!(run.status == 2 && run.stdout.contains("its nodes are numbers"), "{run:?}");
    let run = solve(b"child,parent\ncaf\xe9,top\ncaf\xe8,top\n", "--opening");
    assert!(run.status == 1 && run.stdout.contains("not UTF-8"), "{run:?}");
}

#[test]
fn a_long_table_of_names() {
    let rows: String = (1..200_000).map(|it| format!("n{it},n{},[{it}]\n", it / 2)).collect();
    let answer = &solve(format!("name,parent,tags\n{rows}"), "-x n0 --root n0").json()[0];
    assert_eq!((&answer["best_move"], &answer["score"]["second"]), (&json!("n1"), &json!(199_999)));
}
