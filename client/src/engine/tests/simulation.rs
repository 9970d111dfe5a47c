//! Thousands of random schedules of failures. [`World`] checks at every step that each result is
//! for its submitter's next game. This test checks that every game gets a result, even if
//! servers stay broken, and that each error has a cause in the schedule.

use std::time::Duration;

use fastrand::Rng;

use super::{
    network::{DOWN, Mode, ms, secs},
    world::{FOREVER, LARGE, SMALL, World},
};
use crate::{ErrorKind, engine::SubmitterId, failure::FailureKind};

const SCHEDULES: u64 = 3000;
const REFUSED: FailureKind = FailureKind::Refused(ErrorKind::Refused);

const MODES: [Mode; 11] = [
    Mode::Up,
    Mode::Up,
    Mode::Up,
    DOWN,
    Mode::Frozen,
    Mode::Stalled,
    Mode::Failing(REFUSED),
    Mode::FailingGames(FailureKind::Unavailable),
    Mode::FailingGames(FailureKind::Unexplained),
    Mode::FailingGames(FailureKind::NotStarted),
    Mode::FailingGames(FailureKind::Broken),
];

/// What may happen next in a schedule.
#[derive(Clone, Copy)]
enum Step {
    SubmitGames,
    CancelStream,
    DropStream,
    CutConnections,
    ChangeMode,
    ChangeRate,
    ToggleDns,
    LimitCalls,
    Wait,
}

/// A step that is listed several times is that much likelier.
const STEPS: [Step; 13] = {
    use Step::*;
    [
        SubmitGames,
        SubmitGames,
        SubmitGames,
        SubmitGames,
        CancelStream,
        DropStream,
        CutConnections,
        ChangeMode,
        ChangeMode,
        ChangeRate,
        ToggleDns,
        LimitCalls,
        Wait,
    ]
};

#[test]
fn every_game_gets_exactly_one_answer_in_order_within_bounded_memory() {
    for seed in 0..SCHEDULES {
        let outcome = std::panic::catch_unwind(|| run(&mut Rng::with_seed(seed)));
        assert!(outcome.is_ok(), "the schedule of seed {seed} failed");
    }
}

fn run(rng: &mut Rng) {
    let retry_for = rng.choice([secs(0), ms(200), secs(3), secs(30), FOREVER]).unwrap();
    let mut world = World::new(rng.usize(1..=4), retry_for);
    let mut streams = Vec::new();
    let mut was_refused = false;
    let mut most_unanswered = 0;
    for _ in 0..rng.usize(5..40) {
        let server = rng.usize(..world.servers.len());
        match rng.choice(STEPS).unwrap() {
            Step::SubmitGames => submit_some(&mut world, &mut streams, rng),
            Step::CancelStream | Step::DropStream if streams.is_empty() => {}
            Step::DropStream => world.leave(streams.swap_remove(rng.usize(..streams.len()))),
            Step::CutConnections => world.cut(server),
            Step::ChangeMode => {
                let mode = rng.choice(MODES).unwrap();
                was_refused |= mode == Mode::Failing(REFUSED);
                world.set_mode(server, mode);
            }
            Step::ChangeRate => world.servers[server].rate = rng.choice([1e6, 1e7, 2e8]).unwrap(),
            Step::ToggleDns => world.servers[server].is_in_dns ^= true,
            Step::LimitCalls => {
                world.servers[server].max_calls = rng.choice([1, 3, usize::MAX]).unwrap();
                world.servers[server].announced_calls = rng.choice([1, 2, 4, usize::MAX]).unwrap();
            }
            Step::CancelStream => {
                let stream = streams[rng.usize(..streams.len())];
                world.cancel(stream);
                world.run_for(Duration::ZERO);
                assert_eq!(world.unanswered(stream), 0);
            }
            Step::Wait => world.run_for(secs(rng.choice([1, 6, 50]).unwrap())),
        }
        most_unanswered = most_unanswered.max(world.all_unanswered() + streams.len());
        world.run_for(ms(rng.choice([0, 1, 5, 60, 400]).unwrap()));
        assert!(world.footprint() <= 8 * most_unanswered, "the engine keeps too much");
    }

    // All servers are healed, or one, or none. A client that retries for ever needs one.
    let healed = rng.choice([world.servers.len(), 1, usize::from(retry_for == FOREVER)]).unwrap();
    heal(&mut world, healed);
    world.run_until(|world| world.all_unanswered() == 0);
    check_errors(&world, retry_for, was_refused);

    heal(&mut world, usize::MAX);
    for stream in streams {
        world.leave(stream);
    }
    world.run_for(secs(60));
    assert_eq!(world.footprint(), 0);
    assert_eq!(world.open_calls(), 0);
    assert!(world.is_asleep());
    world.solve(SMALL).0.expect("the client has recovered");
}

fn heal(world: &mut World, servers: usize) {
    for server in 0..servers.min(world.servers.len()) {
        world.set_mode(server, Mode::Up);
        world.servers[server].is_in_dns = true;
        world.servers[server].max_calls = usize::MAX;
    }
}

fn submit_some(world: &mut World, streams: &mut Vec<SubmitterId>, rng: &mut Rng) {
    if streams.is_empty() || rng.u8(..3) == 0 {
        streams.push(world.new_submitter());
    }
    let stream = rng.choice(&*streams).copied().unwrap();
    let deadline = rng.choice([None, None, None, Some(ms(30)), Some(secs(2))]).unwrap();
    for _ in 0..rng.choice([1, 3, 40]).unwrap() {
        let bytes = if rng.u8(..20) == 0 { rng.usize(SMALL..LARGE) } else { rng.usize(4..9000) };
        let is_lone = rng.u8(..5) == 0;
        let submitter = if is_lone { world.new_submitter() } else { stream };
        let game = world.submit(submitter, bytes, deadline, is_lone);
        world.games[game].is_poison = rng.u8(..) == 0;
    }
}

fn check_errors(world: &World, retry_for: Duration, was_refused: bool) {
    for game in &world.games {
        let Some((at, Err(error))) = &game.result else { continue };
        let has_cause = match error.kind() {
            ErrorKind::DeadlineExceeded => {
                game.deadline.is_some_and(|deadline| *at >= game.submitted_at + deadline)
            }
            ErrorKind::Refused => was_refused,
            ErrorKind::Cancelled => game.was_cancelled,
            ErrorKind::Unavailable if error.to_string().contains("breaks every") => {
                game.breaks >= 2
            }
            ErrorKind::Unavailable => *at >= retry_for,
            _ => false,
        };
        assert!(has_cause, "{game:?}");
    }
}
