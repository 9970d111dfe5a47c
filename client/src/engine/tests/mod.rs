//! The engine among make-believe servers, on a virtual clock.

mod callers;
mod failures;
mod simulation;
mod speeds;
mod world;
