//! Tests of the engine against simulated servers, on a virtual clock.

mod failures;
mod network;
mod simulation;
mod speeds;
mod submitters;
mod world;
