//! The engine among make-believe servers, on a virtual clock.

mod callers;
mod failures;
mod network;
mod simulation;
mod speeds;
mod world;
