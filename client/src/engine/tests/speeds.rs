//! Games go where they are answered soonest.

use super::{
    network::{Mode, ms, secs},
    world::{FOREVER, LARGE, SMALL, World},
};

/// Streams of small, middling and large games, each of about 80 MB or more.
const STREAMS: [(usize, usize); 3] = [(100_000, SMALL), (2000, 100_000), (60, LARGE)];

#[test]
fn equal_replicas_get_about_equal_shares_and_no_copies() {
    for (count, bytes) in STREAMS {
        let mut world = World::new(3, FOREVER);
        world.stream(count, bytes, |_, _| {});
        let shares: Vec<_> = world.servers.iter().map(|server| server.games).collect();
        assert_eq!(shares.iter().sum::<usize>(), count);
        assert!(shares.iter().all(|&share| share > count / 4), "{shares:?}");
    }
}

#[test]
fn lone_games_take_turns_among_fast_replicas_and_avoid_a_far_one() {
    let mut world = World::new(3, FOREVER);
    world.servers[2].round_trip = ms(40);
    for _ in 0..1000 {
        world.solve(SMALL).0.unwrap();
    }
    let shares: Vec<_> = world.servers.iter().map(|server| server.games).collect();
    assert!(shares[0] > 450 && shares[1] > 450 && shares[2] < 10, "{shares:?}");
}

#[test]
fn a_third_replica_that_is_slow_or_frozen_costs_little_whenever_it_turns_so() {
    let troubles: [fn(&mut World); 4] = [
        |world| world.servers[2].rate = 1e5,
        |world| world.servers[2].rate = 1e7,
        |world| world.set_mode(2, Mode::Frozen),
        |world| world.set_mode(2, Mode::Stalled),
    ];
    for (count, bytes) in STREAMS {
        let over_two = World::new(2, FOREVER).stream(count, bytes, |_, _| {});
        for (trouble, from) in
            (0..troubles.len()).flat_map(|trouble| [(trouble, 0), (trouble, count / 2)])
        {
            let mut world = World::new(3, FOREVER);
            world.check_reachable().unwrap();
            let time = world.stream(count, bytes, |world, index| {
                if index == from {
                    troubles[trouble](world);
                }
            });
            assert_eq!(world.failed(), [0; 0]);
            let limit = over_two.mul_f64(1.5) + secs(2);
            assert!(time < limit, "{bytes} bytes, trouble {trouble} from {from}: {time:?}");
        }
    }
}

#[test]
fn a_replica_that_was_slow_gets_its_share_back() {
    let mut world = World::new(2, FOREVER);
    world.servers[1].rate = 1e5;
    world.stream(50_000, SMALL, |_, _| {});
    assert!(world.servers[1].games < 1000);
    world.servers[1].rate = 2e8;
    world.run_for(secs(10));
    world.stream(50_000, SMALL, |_, _| {});
    assert!(world.servers[1].games > 15_000);
}

#[test]
fn copies_stay_a_small_share_when_replicas_are_slow_by_turns() {
    let mut world = World::new(2, FOREVER);
    world.stream(200_000, SMALL, |world, index| {
        let slow = index / 5000 % 2;
        world.servers[slow].rate = 3e6;
        world.servers[1 - slow].rate = 2e8;
    });
    let copies = world.servers[0].games + world.servers[1].games - 200_000;
    assert!((1..23_000).contains(&copies), "{copies}");
}

#[test]
fn a_lone_game_on_a_frozen_replica_is_hedged_unless_retries_are_off() {
    for (retry_for, is_hedged) in [(FOREVER, true), (secs(0), false)] {
        let mut world = World::new(2, retry_for);
        for _ in 0..2 {
            world.solve(SMALL).0.unwrap();
        }
        world.set_mode(0, Mode::Frozen);
        let (result, time) = world.solve(SMALL);
        assert_eq!(result.is_ok(), is_hedged, "{time:?}");
        assert_eq!(time < ms(100), is_hedged, "{time:?}");
    }
}

#[test]
fn a_game_on_a_frozen_replica_is_sent_again_when_its_copy_is_lost() {
    let mut world = World::new(2, FOREVER);
    for _ in 0..2 {
        world.solve(SMALL).0.unwrap();
    }
    world.set_mode(0, Mode::Frozen);
    let game = world.start(SMALL);
    world.run_until(|world| world.games[game].sends == 2);
    world.cut(1);
    assert!(world.finish(game).1 < secs(1));
}

#[test]
fn several_calls_fill_a_long_link() {
    for (count, bytes) in STREAMS {
        let mut world = World::new(1, FOREVER);
        let server = &mut world.servers[0];
        server.round_trip = ms(20);
        server.rate = 1e9;
        server.rate_of_a_call = 5e7;
        let time = world.stream(3 * count, bytes, |_, _| {});
        let on_one_call = (3 * count * bytes) as f64 / 5e7;
        assert!(time.as_secs_f64() < on_one_call / 1.5, "{bytes} bytes: {time:?}");
        assert_eq!(world.servers[0].connects, 1);
    }
}

#[test]
fn a_server_that_allows_one_call_gets_all_games_on_it() {
    for retry_for in [FOREVER, secs(0)] {
        let mut world = World::new(1, retry_for);
        world.servers[0].max_calls = 1;
        world.stream(20, LARGE, |world, _| _ = world.start(SMALL));
        world.run_until(|world| world.all_unanswered() == 0);
        assert_eq!(world.failed(), [0; 0]);
        assert_eq!(world.servers[0].connects, 1);
    }
}

#[test]
fn a_game_finds_the_one_replica_that_is_not_frozen() {
    for healthy in 0..5 {
        let mut world = World::new(5, FOREVER);
        for _ in 0..10 {
            world.solve(SMALL).0.unwrap();
        }
        for server in (0..5).filter(|&server| server != healthy) {
            world.set_mode(server, Mode::Stalled);
        }
        assert!(matches!(world.solve(SMALL), (Ok(()), time) if time < secs(5)), "{healthy}");
    }
}
