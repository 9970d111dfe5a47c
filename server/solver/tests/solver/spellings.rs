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
    for (list, location, words) in [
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
        assert_eq!((error.line, error.column), location, "{list}: {error}");
        assert!(error.cause.contains(words), "{list}: {error}");
    }
}

#[test]
fn an_error_quotes_only_a_short_excerpt() {
    assert!(text::read(&"é".repeat(10_000)).unwrap_err().cause.len() < 200);
}

/// Semicolons separate as commas do, but turn off the fast reader.
#[test]
fn the_fast_reader_reads_what_the_general_one_does() {
    let oddities = [
        "0",
        "00000000007",
        "000000000000007",
        ":",
        "/",
        "2147483647",
        "2147483648",
        "4294967297",
        "999999999999",
        "null",
        "0null",
        "None",
        "-1",
        "1.0",
        ",",
        " ,",
        " ",
        "n",
        "\"",
        "é",
        "\0",
    ];
    let mut rng = Rng::with_seed(9);
    let mut accepted = 0;
    for _ in 0..10_000 {
        let null = rng.choice(["null", "null", "None", "-1", "#", "'nullptr'"]).unwrap();
        let separator = rng.choice([",", ", ", ",\r\n\t", ",\n    "]).unwrap();
        let item = |_| match rng.bool() {
            true => (rng.i32(0..) >> rng.u8(..32)).to_string(),
            false => null.to_owned(),
        };
        let mut items: Vec<_> = (0..300).map(item).collect();
        items.truncate(1 + (rng.usize(..300) >> rng.u8(..6)));
        for _ in 0..rng.u8(..3) {
            let index = rng.usize(..items.len());
            items[index].truncate(rng.usize(..2) * 99);
            items[index] += rng.choice(oddities).unwrap();
        }
        let list = format!("[{}]", items.join(separator));
        let [fast, general] = [list.clone(), list.replace(',', ";")]
            .map(|list| text::read(&list).map_err(|error| error.offset));
        assert_eq!(fast, general, "{list}");
        accepted += usize::from(fast.is_ok());
    }
    assert!((3000..9000).contains(&accepted), "both outcomes must be common: {accepted}");
}

#[test]
fn a_minus_1_beside_a_null_is_found_however_far_apart_they_are() {
    for (early, late) in [("null", "-1"), ("-1", "null"), ("None", "-1")] {
        let list =
            format!("[{}{}9]", format!("7,{early},").repeat(99), format!("7,{late},").repeat(99));
        assert_eq!(text::read(&list).unwrap_err().offset, list.find("-1").unwrap());
    }
}
