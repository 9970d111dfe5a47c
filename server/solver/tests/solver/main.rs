//! The solver, through its public interface.
#![cfg(test)]

mod board;
mod checks;
mod forms;
mod locations;
mod minimax;
mod perfect_play;
mod rejections;
mod shapes;
mod spellings;
