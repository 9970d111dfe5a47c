//! The rows choose the child's column, in tables and in JSON alike.

use serde_json::Value;

use super::{check, refused, solve};

/// A table of commas, and the same as JSON rows.
fn both(table: &str) -> [String; 2] {
    let mut rows = table.lines().map(|line| line.split(','));
    let header = rows.next().unwrap();
    let objects = rows.map(|row| Value::from_iter(header.clone().zip(row)));
    [table.to_owned(), Value::from_iter(objects).to_string()]
}

#[test]
fn the_column_that_holds_the_parents_is_the_child() {
    for (table, x) in [
        ("id,code,parent_code\n1,10,\n2,11,10\n3,12,10", "11"),
        ("id,code,parent\n1,10,\n2,11,10\n3,12,11", "12"),
        ("id,name,parent\n1,HQ,\n2,a,HQ\n3,b,HQ", "a"),
        ("Full Name,Manager,Department ID\nAda,,D1\nBo,Ada,D1\nCy,Ada,D2", "Bo"),
        ("id,name,parent_id,parent_name\n1,a,,\n2,b,1,a\n3,b,2,b", "3"),
        ("id,name,parent,parent_id\n1,a,,\n2,b,a,1\n3,c,b,2", "3"),
        ("id,parent_id,position\n2,1,1\n3,1,2", "2"),
        ("id,parent_id,manager_id\n1,,7\n2,1,8\n3,1,9", "2"),
        ("id,parent_id,parent_org_id\n1,,1\n2,1,1\n3,2,1", "3"),
        ("id,child_name,parent_id\n1,a,\n2,b,1\n3,c,1", "2"),
        ("id,child,parent,child_age\n1,2,1,7\n2,3,1,8", "2"),
        ("child_id,child_name,parent_id\n2,b,1\n3,c,1", "2"),
        ("id,parent,left_child,right_child\n1,,2,3\n2,1,,\n3,1,,", "2"),
        ("id,parent_id,children\n1,,2\n2,1,0\n3,1,0", "2"),
        ("unit,parent_unit,sales\na,,1\nb,a,2\nc,a,3", "b"),
        ("id,from,to,manager_id\n1,May,June,\n2,May,July,1\n3,April,July,1", "2"),
    ] {
        for text in both(table) {
            check(text, &format!("-x {x}"), &[2]);
        }
    }
}

#[test]
fn columns_that_give_different_trees_are_refused_with_the_flag_for_each() {
    // The two keys agree for a long time, until a row has been deleted.
    let row = |id: usize| format!("{id},{},{}\n", id + usize::from(id > 900), id / 2);
    let mut long = format!("id,emp_id,boss\n{}", (1..1000).map(row).collect::<String>());
    long += "1000,1001,950";
    for (table, flags) in [
        ("id,code,parent_code\n1,1,\n2,3,1\n3,4,1\n4,2,3", ["id,parent_code", "code,parent_code"]),
        // Only the row numbers hold every parent, but a root needs no row.
        ("id,code,parent_code\n1,2,1\n2,3,1\n3,4,2", ["id,parent_code", "code,parent_code"]),
        ("row_no,id,parent\n1,1,\n2,2,1\n3,2,1\n4,4,2", ["row_no,parent", "id,parent"]),
        // Rows 3 and 4 have been deleted.
        ("id,no,parent_id\n1,1,\n2,2,1\n5,3,2\n6,4,3\n7,5,4", ["id,parent_id", "no,parent_id"]),
        (&long, ["id,boss", "emp_id,boss"]),
    ] {
        for text in both(table) {
            for flag in flags {
                refused(&text, "--opening", &format!("--columns {flag}"));
            }
        }
    }
    refused("a id,b id,parent\n1,1,7\n2,2,8\n", "--opening", "--columns 'b id,parent'");
}

#[test]
fn a_row_is_one_edge() {
    for (table, column) in [
        ("parent,child,child2\n1,2,3", "child2"),
        ("parent_id,child_id_1,child_id_2\n1,2,3", "child_id_2"),
        ("parent,left_child,right_child\n1,2,3", "right_child"),
        ("parent,lchild,rchild\n1,2,3", "rchild"),
        ("parent,children\nAda,Bo;Cy\nAda,Di", "children"),
        ("manager,child_ids,size\n1,2 3,2", "child_ids"),
    ] {
        for text in both(table) {
            refused(&text, "--opening", column);
            refused(&text, "--opening", "a row is one edge");
        }
    }
    refused("parent,left,right\n1,2,3", "--opening", "a row is one edge");
}

#[test]
fn a_refusal_names_the_columns_that_were_read() {
    for rows in ["1,a,\n2,b,1\n3,c,", "1,a,\n2,b,3\n3,c,2", "5,a,\n6,b,5"] {
        for text in both(&format!("id,name,parent\n{rows}")) {
            refused(&text, "-x 1", r#"\"id\" and \"parent\""#);
        }
    }
}

#[test]
fn a_header_of_any_width() {
    for width in [10_000, 150_000] {
        let names: String = (0..width).map(|at| format!("column {at},")).collect();
        let empty = ",".repeat(width);
        check(format!("{names}id,parent\n{empty}1,\n{empty}2,1\n{empty}3,1\n"), "-x 2", &[2]);
    }
}

#[test]
fn parents_that_are_row_numbers_get_the_flag_for_the_unnamed_column() {
    for header in [",code,name,parent_id", "Unnamed: 0,code,name,parent_id", ",a,b,parent_id"] {
        let table = format!("{header}\n0,70,Land,\n1,71,East,0.0\n2,72,West,0.0\n3,73,Town,1.0\n");
        refused(&table, "--opening", "--columns 1,parent_id");
        check(&table, "-x 3 --columns 1,parent_id", &[3]);
    }
    let lost_row = solve(",id,parent\n0,1,\n1,2,1\n2,5,2\n3,6,3\n", "--opening");
    assert!(lost_row.status == 1 && !lost_row.stdout.contains("--columns"), "{lost_row:?}");
}
