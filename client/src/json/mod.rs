//! The `serde` feature: the JSON of games, solutions and answers.
//!
//! `treecolor solve --json` prints these shapes, and programs depend on their keys: add to them,
//! but never change one. A type whose JSON is just its fields derives it where it is defined.

mod answer;
mod read_game;
mod solution;
mod write_game;
