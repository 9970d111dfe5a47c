//! Tests of the engine against simulated servers, on a virtual clock.

mod giving_up;
mod isolation;
mod network;
mod replicas;
mod simulation;
mod speeds;
mod submitters;
mod world;
