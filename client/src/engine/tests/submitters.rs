//! Submitters share calls, and none holds up another.

use super::{
    network::{DOWN, Mode, ms, secs},
    world::{FOREVER, LARGE, SMALL, World},
};
use crate::{ErrorKind, Reason};

#[test]
fn many_submitters_share_one_connection_and_one_call() {
    let mut world = World::new(1, FOREVER);
    for _ in 0..1000 {
        _ = world.start(SMALL);
    }
    world.run_until(|world| world.all_unanswered() == 0);
    assert_eq!(world.failed(), [0; 0]);
    assert_eq!(world.servers[0].connects, 1);
    assert_eq!(world.most_calls, 1);
    assert_eq!(world.servers[0].games, 1000);
}

#[test]
fn an_idle_client_finishes_its_calls_and_then_sleeps() {
    let mut world = World::new(1, FOREVER);
    world.solve(SMALL).0.unwrap();
    world.run_for(ms(4900));
    assert_eq!(world.open_calls(), 1);
    world.run_for(ms(1200));
    assert_eq!(world.open_calls(), 0);
    assert!(world.is_asleep());
    assert_eq!(world.footprint(), 0);

    world.solve(SMALL).0.unwrap();
    assert_eq!(world.servers[0].connects, 1);
}

#[test]
fn a_huge_game_holds_up_neither_a_small_one_nor_another_submitters_large_one() {
    let mut world = World::new(1, FOREVER);
    world.servers[0].rate_of_a_call = 1e6;
    let submitter = world.new_submitter();
    let _ = world.check_reachable();
    let huge = [(); 2].map(|()| world.submit(submitter, 2 * LARGE, None, false));
    world.run_for(ms(100));
    assert!(world.solve(SMALL).1 < ms(10));
    assert!(world.solve(100_000).1 < ms(200));
    assert!(world.finish(huge[0]).1 > secs(8));
}

#[test]
fn a_lone_game_does_not_wait_behind_a_long_stream_on_a_slow_link() {
    let mut world = World::new(1, FOREVER);
    world.servers[0].rate = 1e6;
    let mut lone = 0;
    world.stream(10_000, SMALL, |world, index| {
        if index == 6000 {
            lone = world.start(SMALL);
        }
    });
    assert!(world.finish(lone).1 < ms(150));
}

#[test]
fn cancelling_keeps_the_answers_that_wait_behind_an_unanswered_game_and_spares_other_submitters() {
    let mut world = World::new(1, FOREVER);
    world.servers[0].rate_of_a_call = 1e6;
    let submitter = world.new_submitter();
    let games = [LARGE, SMALL].map(|bytes| world.submit(submitter, bytes, None, false));
    let other = world.start(LARGE);
    world.run_for(ms(100));
    assert_eq!(world.unanswered(submitter), 2);

    world.cancel(submitter);
    let (result, time) = world.finish(games[0]);
    assert_eq!(result.unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(time, ms(100));
    world.finish(games[1]).0.unwrap();
    world.finish(other).0.unwrap();
}

#[test]
fn abandoning_a_large_game_ends_its_call() {
    let mut world = World::new(1, FOREVER);
    world.servers[0].rate = 1e6;
    let submitter = world.new_submitter();
    world.submit(submitter, LARGE, None, true);
    world.run_for(ms(100));
    assert_eq!(world.open_calls(), 1);
    world.leave(submitter);
    world.run_for(ms(50));
    assert_eq!(world.open_calls(), 0);
    assert_eq!(world.footprint(), 0);
}

#[test]
fn submitters_that_leave_during_an_outage_leave_nothing_behind() {
    let mut world = World::new(1, FOREVER);
    world.set_mode(0, DOWN);
    for _ in 0..1000 {
        let submitter = world.new_submitter();
        world.submit(submitter, SMALL, Some(secs(3600)), true);
        world.run_for(ms(1));
        world.leave(submitter);
    }
    world.run_for(ms(1));
    assert_eq!(world.footprint(), 0);
}

#[test]
fn each_game_has_its_own_deadline_and_an_answer_just_in_time_counts() {
    let mut world = World::new(1, FOREVER);
    world.servers[0].round_trip = ms(99);
    world.check_reachable().unwrap();
    let submitter = world.new_submitter();
    let games =
        [99, 5000, 100, 1].map(|time| world.submit(submitter, SMALL, Some(ms(time)), false));
    let kinds = games.map(|game| world.finish(game).0.err().map(|error| error.kind()));
    let late = Some(ErrorKind::DeadlineExceeded);
    assert_eq!(kinds, [late, None, None, late]);
    assert_eq!(world.finish(games[0]).1, ms(99));
}

#[test]
fn a_call_that_has_stalled_at_an_expired_game_is_replaced() {
    let mut world = World::new(1, FOREVER);
    world.set_mode(0, Mode::Stalled);
    let submitter = world.new_submitter();
    world.submit(submitter, SMALL, Some(ms(100)), true);
    world.run_for(ms(900));
    assert_eq!(world.open_calls(), 1);
    world.run_for(ms(300));
    assert_eq!(world.open_calls(), 0);
    world.set_mode(0, Mode::Up);
    world.solve(SMALL).0.unwrap();
    assert_eq!(world.servers[0].connects, 2);
}

#[test]
fn a_game_too_large_for_the_server_is_rejected_alone() {
    let mut world = World::new(1, secs(0));
    world.servers[0].max_bytes = 1000;
    let games = [1000, 1001, 1000].map(|bytes| world.start(bytes));
    let reasons =
        games.map(|game| world.finish(game).0.err().map(|error| error.rejection().unwrap().reason));
    assert_eq!(reasons, [None, Some(Reason::TooLarge), None]);
    assert_eq!(world.servers[0].connects, 1);
}

#[test]
fn a_busy_call_is_replaced_every_thirty_seconds_with_no_pause_in_the_answers() {
    for max_calls in [usize::MAX, 1] {
        let mut world = World::new(1, secs(0));
        world.servers[0].rate = 1e5;
        world.servers[0].max_calls = max_calls;
        let time = world.stream(12_500, SMALL, |_, _| {});
        assert!(time < ms(100_100), "{time:?}");
        assert_eq!(world.failed(), [0; 0]);
        assert_eq!(world.servers[0].connects, 1);
        assert!(world.servers[0].calls == 4 || max_calls == 1);
    }
}

#[test]
fn with_few_calls_allowed_neither_size_keeps_the_other_out() {
    for limit in [1, 2, 4] {
        for (streamed, count, other) in [(SMALL, 50_000, LARGE), (100_000, 1000, SMALL)] {
            let mut world = World::new(1, FOREVER);
            world.servers[0].announced_calls = limit;
            world.servers[0].round_trip = ms(100);
            let mut lone = 0;
            let streaming = world.stream(count, streamed, |world, index| {
                if index == count / 2 {
                    lone = world.start(other);
                }
            });
            let (result, time) = world.finish(lone);
            assert!(result.is_ok() && time < ms(300), "{limit} calls: {time:?}");
            assert!(streaming > secs(1) && world.failed().is_empty(), "{streaming:?}");
        }
    }
}
