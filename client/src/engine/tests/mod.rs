//! Tests of the engine against simulated servers, on a virtual clock.

mod callers;
mod failures;
mod network;
mod simulation;
mod speeds;
mod world;
