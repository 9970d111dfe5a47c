//! Retrying, isolating and giving up.

use super::{
    network::{DOWN, Mode, SLOW_LOOKUP, ms, secs},
    world::{FOREVER, LARGE, SMALL, World},
};
use crate::{ErrorKind, failure::FailureKind};

const NOT_TREECOLOR: Mode = Mode::Failing(FailureKind::Refused(ErrorKind::Protocol));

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
fn the_client_gives_up_after_retry_for_then_fails_fast_and_recovers_by_itself() {
    let mut world = World::new(2, secs(3));
    world.solve(SMALL).0.unwrap();
    (0..2).for_each(|server| world.set_mode(server, DOWN));
    let (result, time) = world.solve(SMALL);
    assert!(result.is_err_and(|error| error.kind() == ErrorKind::Unavailable && error.is_outage()));
    assert!((secs(3)..ms(3010)).contains(&time), "{time:?}");

    let connects = world.servers[0].connects;
    world.run_for(secs(100));
    assert!((100..200).contains(&(world.servers[0].connects - connects)));
    assert!(matches!(world.solve(SMALL), (Err(_), time) if time.is_zero()));

    world.set_mode(1, Mode::Up);
    world.run_for(ms(1010));
    world.solve(SMALL).0.unwrap();
}

#[test]
fn an_outage_gives_the_time_that_has_really_passed() {
    for (mode, bytes) in [(DOWN, SMALL), (Mode::Frozen, SMALL), (Mode::Frozen, LARGE)] {
        let mut world = World::new(1, secs(30));
        world.solve(SMALL).0.unwrap();
        // An idle client has waited for nothing.
        world.run_for(secs(1000));
        world.set_mode(0, mode);
        let (result, waited) = world.solve(bytes);
        assert!(mode == DOWN || waited > secs(75), "{waited:?}");
        let message = result.unwrap_err().to_string();
        assert!(
            message.starts_with(&format!("no server answered for {waited:.1?}: ")),
            "{message}"
        );

        world.run_for(secs(100));
        let message = world.solve(SMALL).0.unwrap_err().to_string();
        assert!(message.contains(&format!("for {:.1?}: ", waited + secs(100))), "{message}");
    }
}

#[test]
fn a_server_that_is_back_just_in_time_gets_the_last_try() {
    let mut world = World::new(1, secs(30));
    world.set_mode(0, DOWN);
    let game = world.start(SMALL);
    world.run_for(secs(30));
    world.set_mode(0, Mode::Up);
    world.finish(game).0.unwrap();
}

#[test]
fn a_client_that_was_suspended_tries_again_before_it_gives_up() {
    let mut world = World::new(1, secs(3));
    world.set_mode(0, DOWN);
    let game = world.start(SMALL);
    world.run_for(ms(100));
    world.suspend_for(secs(60));
    world.set_mode(0, Mode::Up);
    world.finish(game).0.unwrap();
}

#[test]
fn an_idle_client_has_no_outage() {
    let mut world = World::new(1, secs(3));
    world.solve(SMALL).0.unwrap();
    world.set_mode(0, DOWN);
    world.run_for(secs(60));
    assert_eq!((world.servers[0].connects, world.is_asleep()), (1, true));
    assert!(world.solve(SMALL).1 >= secs(3));
}

#[test]
fn a_long_upload_is_no_outage() {
    let mut world = World::new(1, secs(3));
    world.servers[0].rate = 1e5;
    world.set_mode(0, DOWN);
    let game = world.start(LARGE);
    for (mode, time) in [(DOWN, ms(500)), (Mode::Up, secs(30)), (DOWN, ms(500))] {
        world.set_mode(0, mode);
        world.run_for(time);
    }
    world.set_mode(0, Mode::Up);
    world.finish(game).0.unwrap();
}

#[test]
fn games_that_expire_one_after_another_add_up_to_an_outage() {
    let mut world = World::new(1, secs(3));
    world.set_mode(0, DOWN);
    let kinds = [(); 5].map(|()| {
        world.run_for(ms(10));
        let submitter = world.new_submitter();
        let game = world.submit(submitter, SMALL, Some(ms(900)), true);
        world.finish(game).0.unwrap_err().kind()
    });
    assert_eq!(kinds[..3], [ErrorKind::DeadlineExceeded; 3]);
    assert_eq!(kinds[3..], [ErrorKind::Unavailable; 2]);
}

#[test]
fn replicas_that_answer_only_probes_are_given_up_on_too() {
    let kinds = [
        FailureKind::Unavailable,
        FailureKind::NotStarted,
        FailureKind::TurnedAway,
        FailureKind::Broken,
    ];
    for mode in kinds.map(Mode::FailingGames).into_iter().chain([Mode::Stalled]) {
        for (count, bytes) in [(1000, SMALL), (4, LARGE)] {
            let mut world = World::new(2, secs(3));
            (0..2).for_each(|server| world.set_mode(server, mode));
            let time = world.stream(count, bytes, |_, _| {});
            assert_eq!(world.failed().len(), count);
            assert!(
                time < if mode == Mode::Stalled { secs(100) } else { secs(10) },
                "{mode:?}: {time:?}"
            );
            assert!(world.servers[0].connects < 100, "{mode:?}");
        }
    }
}

#[test]
fn without_retries_each_game_gets_one_try_of_its_own() {
    for mode in [DOWN, NOT_TREECOLOR] {
        let mut world = World::new(1, secs(0));
        world.set_mode(0, mode);
        for tries in 1..=3 {
            assert!(matches!(world.solve(SMALL), (Err(_), time) if time < ms(10)));
            assert_eq!(world.servers[0].connects, tries);
        }
        world.set_mode(0, Mode::Up);
        world.solve(SMALL).0.unwrap();
    }
}

#[test]
fn without_retries_a_break_fails_only_the_games_that_were_sent() {
    let mut world = World::new(1, secs(0));
    world.servers[0].rate = 1e6;
    world.stream(5000, SMALL, |world, index| {
        if index == 4500 {
            world.cut(0);
        }
    });
    assert!((1..200).contains(&world.failed().len()));
    assert!(world.games.iter().all(|game| game.sends == 1));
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
    (world.servers[0].is_in_dns, world.servers[1].is_in_dns) = (false, true);
    assert_eq!(solve_for(&mut world, 8), [true, false]);
    solve_for(&mut world, 2);
    assert_eq!(solve_for(&mut world, 1), [false, true]);

    // A name that fails to resolve keeps its replicas.
    world.servers[1].is_in_dns = false;
    assert_eq!(solve_for(&mut world, 20), [false, true]);
    assert_eq!(world.servers[1].connects, 1);
}

#[test]
fn a_name_that_never_resolves_is_an_outage() {
    for retry_for in [secs(0), secs(3)] {
        let mut world = World::new(0, retry_for);
        let (result, time) = world.solve(SMALL);
        assert!(result.unwrap_err().to_string().contains("no such name"));
        assert!((retry_for..retry_for + ms(10)).contains(&time), "{time:?}");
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
fn a_large_game_that_is_uploaded_and_then_turned_away_is_given_up_on() {
    let mut world = World::new(2, secs(3));
    for server in 0..2 {
        world.servers[server].rate = LARGE as f64;
        world.set_mode(server, Mode::FailingGames(FailureKind::Unavailable));
    }
    let (result, time) = world.solve(LARGE);
    assert_eq!(result.unwrap_err().kind(), ErrorKind::Unavailable);
    assert!((secs(3)..secs(7)).contains(&time), "{time:?}");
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
fn a_game_of_any_size_gets_two_tries_on_a_replica_that_answers_only_probes() {
    for bytes in [SMALL, 70_000, LARGE] {
        let mut world = World::new(1, secs(5));
        world.set_mode(0, Mode::Stalled);
        let mut games = vec![world.start(bytes)];
        for _ in 0..20 {
            world.run_for(secs(13));
            games.push(world.start(bytes));
        }
        assert_eq!(world.games[games[0]].sends, 2);
        for game in games {
            let (result, time) = world.finish(game);
            assert!(result.unwrap_err().to_string().contains("no answer for"));
            assert!(time < secs(120), "game {game} of {bytes} bytes: {time:?}");
        }
    }
}

#[test]
fn an_upload_that_moves_may_take_any_time_and_a_long_solve_gets_longer_tries() {
    let mut world = World::new(1, secs(0));
    world.servers[0].rate = 30e3;
    assert!(matches!(world.solve(3 * LARGE), (Ok(()), time) if time > secs(400)));

    let mut world = World::new(1, secs(300));
    world.set_mode(0, Mode::Stalled);
    let game = world.start(LARGE);
    world.run_for(secs(45 + 45 + 90 + 170));
    world.set_mode(0, Mode::Up);
    assert_eq!((world.finish(game).0.is_ok(), world.games[game].sends), (true, 4));
}

#[test]
fn a_status_is_retried_for_the_whole_time_and_blames_no_game() {
    for count in [1, 500] {
        let mut world = World::new(1, secs(30));
        world.set_mode(0, Mode::FailingGames(FailureKind::TurnedAway));
        let games: Vec<_> = (0..count).map(|_| world.start(SMALL)).collect();
        world.run_for(secs(29));
        world.set_mode(0, Mode::Up);
        games.into_iter().for_each(|game| world.finish(game).0.unwrap());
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
