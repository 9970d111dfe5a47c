//! How long games are retried, and what they get when the client gives up.

use super::{
    network::{DOWN, Mode, NOT_TREECOLOR, ms, secs},
    world::{LARGE, SMALL, World},
};
use crate::{ErrorKind, failure::FailureKind};

#[test]
fn the_client_gives_up_after_retry_for_then_fails_fast_and_recovers_by_itself() {
    let mut world = World::new(2, secs(3));
    world.solve(SMALL).0.unwrap();
    for server in 0..2 {
        world.set_mode(server, DOWN);
    }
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
    assert_eq!(world.servers[0].connects, 1);
    assert!(world.is_asleep());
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
        FailureKind::Unexplained,
        FailureKind::Broken,
    ];
    for mode in kinds.map(Mode::FailingGames).into_iter().chain([Mode::Stalled]) {
        for (count, bytes) in [(1000, SMALL), (4, LARGE)] {
            let mut world = World::new(2, secs(3));
            for server in 0..2 {
                world.set_mode(server, mode);
            }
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
fn a_name_that_never_resolves_is_an_outage() {
    for retry_for in [secs(0), secs(3)] {
        let mut world = World::new(0, retry_for);
        let (result, time) = world.solve(SMALL);
        assert!(result.unwrap_err().to_string().contains("no such name"));
        assert!((retry_for..retry_for + ms(10)).contains(&time), "{time:?}");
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
    assert!(world.finish(game).0.is_ok());
    assert_eq!(world.games[game].sends, 4);
}
