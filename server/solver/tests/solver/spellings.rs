//! Lists as people paste them.

use fastrand::Rng;
use treecolor_solver::text;

#[test]
fn every_mix_of_ordinary_spellings_reads_alike() {
    let wrappers = [
        ("[", "]"),
        ("{ ", " }\r\n"),
        ("root = \\[", "\\]"),
        ("\u{feff}Root=［", "］"),
        ("[\n  ", ",\n]"),
        ("root = [", "],"),
        ("\"[", "]\""),
        ("root = '[", "]'"),
        ("“", "”"),
        ("", "\n"),
    ];
    for (open, close) in wrappers {
        for separator in [",", ", ", " ; ", " ", "\t", "，", ",\u{a0}"] {
            for null in ["null", "NULL", "None", "nil", "<nil>", "NaN", "N", "n", "#", "-1", "-1.0"]
            {
                let items = ["40", null, "0", "2147483647", null].join(separator);
                let list = format!("{open}{items}{close}");
                assert_eq!(text::read(&list), Ok(vec![40, -1, 0, i32::MAX, -1]), "{list}");
                assert_eq!(text::count_nodes(&list), 3, "{list}");
            }
        }
    }
    for list in [r#"["4","null","2"]"#, "'4', 'None', '2'", r#""['4','#','2']""#] {
        assert_eq!(text::read(list), Ok(vec![4, -1, 2]), "{list}");
    }
}

#[test]
fn a_whole_number_may_have_a_point_or_an_exponent() {
    let list = "[5.0, 6., 1e+05, 2.5E1, 7.000000000000000000e+00, 1000.000, 300e-2, 0.000]";
    assert_eq!(text::read(list), Ok(vec![5, 6, 100_000, 25, 7, 1000, 3, 0]));
    assert_eq!(text::count_nodes(list), 8);
    for item in
        ["1.000", "2.55e1", "1e-1", "1e", "e5", ".0", "1.0.0", "-0.0", "3e9", "1e99999999999"]
    {
        assert!(text::read(&format!("[{item}]")).unwrap_err().cause.contains(item), "{item}");
    }
}

#[test]
fn a_bad_spelling_is_named_with_its_place() {
    for (list, place, words) in [
        ("[1,,2]", (1, 4), "empty"),
        ("[1, ,2]", (1, 5), "empty"),
        ("[,1]", (1, 2), "empty"),
        (" [1,2,3", (1, 2), "never closed"),
        ("[1,2}", (1, 5), "expected ]"),
        ("1,2]", (1, 4), "expected nothing more"),
        ("[1,2] [3]", (1, 7), "expected nothing more"),
        ("[1,\n 2.5]", (2, 2), "\"2.5\" is neither"),
        ("［1，-2］", (1, 4), "\"-2\" is negative"),
        ("[2147483648,1]", (1, 2), "too large"),
        ("[1,-1,null]", (1, 4), "-1 stands beside"),
        ("[[1,2],[1,3]]", (1, 2), "neither"),
        ("1 2\n1 3", (1, 1), "needs brackets"),
        ("[1,2,3], n = 3", (1, 10), "in the field n"),
        ("1 2 3 N=3", (1, 7), "in the field n"),
        ("x = 1, root = [1]", (1, 1), "in the field x"),
        ("[1,\u{1b}c]", (1, 4), "\\u{1b}c"),
    ] {
        let error = text::read(list).unwrap_err();
        assert_eq!((error.line, error.column), place, "{list}: {error}");
        assert!(error.cause.contains(words), "{list}: {error}");
    }
}

#[test]
fn an_error_quotes_only_a_short_excerpt() {
    assert!(text::read(&"é".repeat(10_000)).unwrap_err().cause.len() < 200);
}

/// A space before each comma turns off the reader's fast paths.
#[test]
fn the_fast_path_reads_what_the_general_one_does() {
    let pieces = [
        "0", "7", "9", ":", "/", "123456", "21474836", "47", "48", "null", "-1", ",", ",", ", ",
        "n", "\"", "é",
    ];
    let mut rng = Rng::with_seed(9);
    for _ in 0..20_000 {
        let items: String = (0..rng.usize(..12)).map(|_| rng.choice(pieces).unwrap()).collect();
        let [fast, general] = [items.clone(), items.replace(',', " ,")]
            .map(|items| text::read(&format!("[{items}]")).map_err(|error| error.cause));
        assert_eq!(fast, general, "{items}");
    }
}
