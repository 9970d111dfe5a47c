//! Finding replicas, and setting aside those that refuse the client.

use super::{
    network::{DOWN, Mode, NOT_TREECOLOR, SLOW_LOOKUP, ms, secs},
    world::{FOREVER, SMALL, World},
};
use crate::ErrorKind;

#[test]
fn connecting_needs_one_replica_and_otherwise_names_each_cause() {
    let mut world = World::new(2, FOREVER);
    world.set_mode(0, DOWN);
    world.set_mode(1, NOT_TREECOLOR);
    let error = world.check_reachable().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Protocol);
    assert!(error.to_string().contains("server 0: Unavailable; server 1: Refused"), "{error}");
    world.set_mode(0, Mode::Up);
    world.check_reachable().unwrap();
}

#[test]
fn a_slow_name_delays_no_other_replica() {
    let mut world = World::with_names(2, 2, FOREVER);
    world.slow_name = Some(0);
    world.check_reachable().unwrap();
    world.solve(SMALL).0.unwrap();
    assert!(world.now < ms(20), "{:?}", world.now);
}

#[test]
fn a_slow_name_is_waited_for_when_the_other_replicas_fail() {
    for (mode, retry_for) in [(DOWN, secs(0)), (DOWN, secs(1)), (NOT_TREECOLOR, secs(1))] {
        let mut world = World::with_names(2, 2, retry_for);
        world.slow_name = Some(0);
        world.set_mode(1, mode);
        let game = world.start(SMALL);
        world.check_reachable().unwrap();
        assert!(matches!(world.finish(game), (Ok(()), time) if time >= SLOW_LOOKUP));
    }
}

#[test]
fn a_refusal_sets_a_replica_aside_for_a_while_but_not_for_ever() {
    let mut world = World::new(1, FOREVER);
    world.set_mode(0, NOT_TREECOLOR);
    assert_eq!(world.solve(SMALL).0.unwrap_err().kind(), ErrorKind::Protocol);
    world.set_mode(0, Mode::Up);
    world.run_for(ms(1990));
    assert_eq!(world.solve(SMALL).0.unwrap_err().kind(), ErrorKind::Protocol);
    world.run_for(ms(10));
    world.solve(SMALL).0.unwrap();
}

#[test]
fn replicas_follow_what_a_name_resolves_to() {
    let mut world = World::new(2, secs(3));
    world.servers[1].is_in_dns = false;
    let solve_for = |world: &mut World, seconds| {
        let before = [world.servers[0].games, world.servers[1].games];
        for _ in 0..seconds * 4 {
            world.solve(SMALL).0.unwrap();
            world.run_for(ms(250));
        }
        [0, 1].map(|server| world.servers[server].games > before[server])
    };
    assert_eq!(solve_for(&mut world, 1), [true, false]);
    world.servers[0].is_in_dns = false;
    world.servers[1].is_in_dns = true;
    assert_eq!(solve_for(&mut world, 8), [true, false]);
    solve_for(&mut world, 2);
    assert_eq!(solve_for(&mut world, 1), [false, true]);

    // A name that fails to resolve keeps its replicas.
    world.servers[1].is_in_dns = false;
    assert_eq!(solve_for(&mut world, 20), [false, true]);
    assert_eq!(world.servers[1].connects, 1);
}
