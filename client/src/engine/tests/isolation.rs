//! A game that causes failures fails alone, and no other is blamed.

use super::{
    network::{Mode, ms, secs},
    world::{FOREVER, LARGE, SMALL, World},
};
use crate::{ErrorKind, failure::FailureKind};

#[test]
fn a_game_that_breaks_every_connection_fails_alone() {
    for (servers, count, bytes) in [(1, 3000, SMALL), (3, 20_000, SMALL), (2, 50, LARGE)] {
        for poison in [0, count / 2, count - 1] {
            let mut world = World::new(servers, secs(30));
            let time = world.stream(count, bytes, |world, index| {
                world.games[index].is_poison = index == poison;
            });
            assert_eq!(world.failed(), [poison]);
            let error = world.finish(poison).0.unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Unavailable);
            assert!(error.to_string().contains("breaks every connection"), "{error}");
            assert!(time < secs(5) && world.games[poison].sends < 20, "{time:?}");
            assert!(world.most_connections <= servers + 3);
        }
    }
}

#[test]
fn drains_never_count_against_a_game_and_three_breaks_are_forgiven() {
    for (kind, failures, is_solved) in [
        (FailureKind::Unavailable, 20, true),
        (FailureKind::Broken, 3, true),
        (FailureKind::Broken, 4, false),
    ] {
        let mut world = World::new(1, FOREVER);
        let game = world.start(SMALL);
        for sends in 1..=failures {
            world.run_until(|world| world.games[game].sends == sends);
            world.set_mode(0, Mode::Failing(kind));
            world.set_mode(0, Mode::Up);
        }
        assert_eq!(world.finish(game).0.is_ok(), is_solved, "{failures} times {kind:?}");
    }
}

#[test]
fn harmless_games_are_not_blamed_for_failing_replicas_while_one_is_healthy() {
    for (servers, count) in [(3, 1), (3, 3000), (4, 3000), (6, 600)] {
        let mut world = World::new(servers, secs(30));
        for failing in 0..servers - 1 {
            world.set_mode(failing, Mode::FailingGames(FailureKind::Broken));
        }
        world.servers[servers - 1].rate = 1e6;
        world.stream(count, SMALL, |_, _| {});
        assert_eq!(world.failed(), [0; 0], "{servers} servers");
    }
}

#[test]
fn a_game_that_a_proxy_always_turns_away_fails_alone_while_others_are_answered() {
    let mut world = World::new(1, secs(3));
    world.servers[0].max_bytes_of_proxy = LARGE - 1;
    let large = world.start(LARGE);
    for _ in 0..50 {
        world.solve(SMALL).0.unwrap();
        world.run_for(ms(100));
    }
    assert_eq!(world.failed(), [large]);
    assert!(world.finish(large).1 >= secs(3));
}

#[test]
fn a_status_is_retried_for_the_whole_time_and_blames_no_game() {
    for count in [1, 500] {
        let mut world = World::new(1, secs(30));
        world.set_mode(0, Mode::FailingGames(FailureKind::Unexplained));
        let games: Vec<_> = (0..count).map(|_| world.start(SMALL)).collect();
        world.run_for(secs(29));
        world.set_mode(0, Mode::Up);
        for game in games {
            world.finish(game).0.unwrap();
        }
    }
}

#[test]
fn a_small_game_that_a_proxy_turns_away_fails_alone_in_its_stream() {
    let mut world = World::new(1, secs(5));
    world.servers[0].max_bytes_of_proxy = SMALL;
    let stream = world.new_submitter();
    for index in 0..3000 {
        world.submit(stream, SMALL + usize::from(index == 1000), None, false);
    }
    world.run_until(|world| world.all_unanswered() == 0);
    assert_eq!(world.failed(), [1000]);
    let (result, time) = world.finish(1000);
    let error = result.unwrap_err();
    assert!(!error.is_outage() && time >= secs(5), "{time:?}");
    assert!(error.to_string().contains(&format!("took the game for {time:.1?}")), "{error}");
    world.solve(SMALL).0.unwrap();
}
