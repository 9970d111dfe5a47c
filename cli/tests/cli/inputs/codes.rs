//! Keys with leading zeros, which are codes and not numbers.

use serde_json::json;

use super::{check, refused, solve};

/// Each of these is the chain 4, 04, 004, 0710.
#[test]
fn a_code_is_a_name_as_it_is_written() {
    for text in [
        "code,parent\n4,\n04,4\n004,04\n0710,004\n",
        "source,target\n4,04\n04,004\n004,0710\n",
        "4,04\n04,004\n004,0710\n",
        "4\n4 04\n04 004\n004 0710\n",
        "edges = [[4,04],[04,004],[004,0710]]",
        r#"{"edges":[["4","04"],["04","004"],["004","0710"]]}"#,
        r#"[{"id":4},{"id":"04","parent":4},{"id":"004","parent":"04"},{"id":"0710","parent":"004"}]"#,
        r#"{"id":4,"left":{"id":"04","left":{"id":"004","left":{"id":"0710"}}}}"#,
    ] {
        let answer = &solve(text, "-x 004").json()[0];
        assert_eq!(
            (&answer["best_move"], &answer["score"]["second"]),
            (&json!("04"), &json!(2)),
            "{text}"
        );
        assert_eq!(solve(text, "-x 0710").json()[0]["best_move"], "004", "{text}");
        for no_node in ["710", "0004"] {
            refused(text, &format!("-x {no_node}"), "no such node");
        }
    }
}

#[test]
fn numbers_keep_their_spellings_where_there_is_no_code() {
    check("[01,02,03]", "-x 2", &[2]);
    check("id,parent\n1,\n2,1.0\n3,1e0\n", "-x 02", &[2]);
    check("id,parent\n1,00\n2,1.0\n", "-x 2 --no-parent 00", &[1]);
}

#[test]
fn among_codes_a_word_is_still_a_typo_and_a_null_still_a_null() {
    let mixed = "id,parent\n01,\n02,01\n0x3,01\n";
    refused(mixed, "-x 02", "--columns");
    check(mixed, "-x 02 --columns id,parent", &[2]);
    for text in
        ["01,-1\n02,01\n03,01\n", "[[-1,01],[01,02],[01,03]]", "from,to\nNULL,01\n01,02\n01,03"]
    {
        check(text, "-x 02", &[2]);
    }
    refused("id,parent\n01,\nNULL,01\n", "-x 01", "not a whole number");
}

#[test]
fn a_parent_00_without_a_row_needs_a_flag() {
    for text in ["id,parent\n01,00\n02,01\n", "child,parent\n01,00\n02,01\n", "01,00\n02,01\n"] {
        refused(text, "-x 02", "--root 00 if it is a node, or --no-parent 00 if");
        refused(text, "-x 02 --root 0", "--root 00");
        check(text, "-x 02 --root 00", &[2]);
        check(text, "-x 02 --no-parent 00", &[1]);
    }
    refused("name,parent\n01,00\n02,00\n", "-x 02", "--root 00");
    check("id,parent\n00,\n01,00\n", "-x 01", &[1]);
    check("id,parent\n01,0\n02,01\n", "-x 02", &[1]);
}

#[test]
fn zeros_that_one_column_has_lost_are_pointed_out() {
    for text in [
        "id,parent\n001,\n002,1\n003,1\n",
        "source,target\n005,001\n1,002\n1,003\n",
        r#"{"edges":[["005","001"],[1,"002"],[1,"003"]]}"#,
    ] {
        refused(text, "--opening", r#"\"001\" and 1 are different keys"#);
    }
}

#[test]
fn of_two_keys_the_one_that_is_spelled_as_the_parents_are_is_read() {
    let text = "id,code,parent\n1,01,\n2,02,01\n3,03,01\n";
    assert_eq!(solve(text, "-x 02").json()[0]["best_move"], "01");
}
