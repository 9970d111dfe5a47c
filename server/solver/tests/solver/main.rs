//! The solver, through its public interface.
#![cfg(test)]

mod board;
mod checks;
mod forms;
mod minimax;
mod perfect_play;
mod places;
mod rejections;
mod shapes;
mod spellings;
