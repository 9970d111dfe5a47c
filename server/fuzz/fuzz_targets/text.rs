//! Any text as a list. Reading it must not panic, and must find as many nodes as were counted
//! beforehand. An error must be short, and must point at a character of the text.
#![no_main]

use treecolor_solver::{LevelOrder, Question, text};

libfuzzer_sys::fuzz_target!(|list: &str| {
    match text::read(list) {
        Err(error) => assert!(list.is_char_boundary(error.offset) && error.cause.len() < 512),
        Ok(slots) => {
            assert_eq!(text::count_nodes(list), slots.iter().filter(|&&slot| slot >= 0).count());
            assert_eq!(text::read(&format!("{slots:?}")).as_ref(), Ok(&slots));
            if let Ok(tree) = LevelOrder::new(&slots) {
                let question = Question::after(slots[slots.len() / 2]);
                assert_eq!(tree.solve(&question), tree.to_tree().solve(&question));
            }
        }
    }
});
