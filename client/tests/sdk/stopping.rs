//! Stopping and cancelling a stream without losing a game.

#[allow(dead_code, reason = "the test gives it a queue in place of its `main`")]
#[path = "../../examples/streaming_service.rs"]
mod example;

use std::{future::pending, time::Duration};

use futures_util::{FutureExt, StreamExt};
use tokio::{
    runtime,
    sync::mpsc,
    time::{Instant, sleep, timeout},
};
use tokio_stream::wrappers::ReceiverStream;
use treecolor_client::ErrorKind;

use crate::{
    fixtures::{assert_numbered, numbered},
    in_memory_server::InMemoryServer,
    tcp_server::TcpServer,
};

const JOBS: u64 = 10_000;

/// A full queue. While its sender lives, it does not end.
fn queue<T>(job: impl Fn(u64) -> T) -> (mpsc::Sender<T>, mpsc::Receiver<T>) {
    let (sender, queue) = mpsc::channel(JOBS as usize);
    for index in 0..JOBS {
        sender.try_send(job(index)).unwrap();
    }
    (sender, queue)
}

#[tokio::test]
async fn after_a_stop_every_job_is_answered_or_still_in_the_queue() {
    let mut server = TcpServer::started(|_| {});
    let client = server.builder().connect().await.unwrap();
    let (_sender, jobs) = queue(|index| (index, numbered(index)));
    let mut answers = client.solve_tagged(ReceiverStream::new(jobs));
    let mut answered = 0;
    let mut unread = None;
    while let Some((tag, answer)) = answers.next().await {
        assert_eq!(tag, answered);
        assert_numbered(Some(answer), tag);
        answered += 1;
        if answered == 100 {
            unread = answers.stop();
            // The games in flight are still sent again when their server restarts.
            server.kill();
            server.start();
        }
    }
    assert!((101..=100 + 4096).contains(&answered), "{answered}");
    let mut unread = unread.unwrap().into_inner();
    assert!(std::iter::from_fn(|| unread.try_recv().ok()).map(|job| job.0).eq(answered..JOBS));
    assert!(answers.stop().is_none());
}

#[tokio::test]
async fn a_stream_that_is_stopped_before_it_starts_reads_nothing() {
    let client = TcpServer::stopped(|_| {}).builder().connect_lazy().unwrap();
    let mut answers = client.solve_all((0..9).map(numbered));
    assert_eq!(answers.stop().unwrap().into_inner().count(), 9);
    assert!(answers.next().await.is_none());
}

/// The clock is paused, so it moves only if the client waits for a timer.
#[tokio::test(start_paused = true)]
async fn a_cancel_gives_back_every_job_exactly_once_and_waits_for_no_clock() {
    const JOBS: u64 = 100_000;
    type Trouble = fn(&InMemoryServer);
    let troubles: [(&str, Trouble); 3] =
        [("healthy", |_| {}), ("killed", InMemoryServer::kill), ("frozen", InMemoryServer::freeze)];
    for (state, trouble) in troubles {
        let server = InMemoryServer::started(|_| {}).await;
        let client = server.builder().connect().await.unwrap();
        let jobs = (0..JOBS).map(|job| (job, numbered(job)));
        let mut answers = client.solve_tagged(tokio_stream::iter(jobs));
        let mut next_job = 0;
        while next_job < JOBS / 2 {
            assert_numbered(answers.next().await.map(|(_, answer)| answer), next_job);
            next_job += 1;
        }
        trouble(&server);
        // A server in trouble is left with a full window of games, and no answer for any.
        while state != "healthy"
            && let Ok(next) = timeout(Duration::from_secs(1), answers.next()).await
        {
            assert_numbered(next.map(|(_, answer)| answer), next_job);
            next_job += 1;
        }

        let cancelled_at = Instant::now();
        let unread = answers.cancel().unwrap();
        let mut cancelled = 0;
        while let Some((job, answer)) = answers.next().await {
            assert_eq!(job, next_job, "{state}");
            next_job += 1;
            match &answer.result {
                Ok(_) => assert_numbered(Some(answer), job),
                Err(error) => {
                    assert_eq!(error.kind(), ErrorKind::Cancelled, "{state}");
                    assert!(!error.is_outage());
                    cancelled += 1;
                }
            }
        }
        assert_eq!(cancelled_at.elapsed(), Duration::ZERO, "{state}");
        assert!(state == "healthy" || cancelled == 4096, "{state}: {cancelled}");
        let unread: Vec<_> = unread.map(|(job, _)| job).collect().await;
        assert!(unread.into_iter().eq(next_job..JOBS), "{state}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_cancel_keeps_the_answers_that_have_arrived_and_leaves_the_client_usable() {
    let server = InMemoryServer::started(|_| {}).await;
    let client = server.builder().connect().await.unwrap();
    let mut answers = client.solve_all((0..100).map(numbered));
    assert_numbered(answers.next().await, 0);
    sleep(Duration::from_secs(1)).await;

    assert!(answers.cancel().is_none(), "the input has ended");
    for index in 1..100 {
        assert_numbered(answers.next().await, index);
    }
    assert!(answers.next().await.is_none());
    assert_numbered(client.solve_all([numbered(0)]).next().await, 0);
}

#[test]
fn a_cancelled_game_is_not_sent_again_when_its_runtime_has_gone() {
    let new_runtime = || runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let mut server = TcpServer::stopped(|_| {});
    let client = server.builder().connect_lazy().unwrap();
    let mut answers = client.solve_all([numbered(0)]);
    new_runtime().block_on(async { assert!(answers.next().now_or_never().is_none()) });

    server.start();
    answers.cancel();
    let answer = new_runtime().block_on(answers.next()).unwrap();
    assert_eq!(answer.result.unwrap_err().kind(), ErrorKind::Cancelled);
}

#[cfg(feature = "blocking")]
#[test]
fn the_blocking_forms_stop_and_cancel_too() {
    let mut server = TcpServer::started(|_| {});
    let client = treecolor_client::blocking::Client::connect(server.address()).unwrap();

    let mut answers = client.solve_all((0..JOBS).map(numbered));
    assert_eq!(answers.by_ref().take(100).count(), 100);
    let unread = answers.stop().unwrap();
    assert_eq!(100 + answers.count() + unread.count(), JOBS as usize);

    let mut answers = client.solve_tagged((0..JOBS).map(|job| (job, numbered(job))));
    assert_eq!(answers.by_ref().take(100).count(), 100);
    let unread = answers.stop().unwrap();
    assert!(answers.map(|(job, _)| job).chain(unread.map(|(job, _)| job)).eq(100..JOBS));

    let mut answers = client.solve_tagged((0..JOBS).map(|job| (job, numbered(job))));
    assert_eq!(answers.by_ref().take(100).count(), 100);
    server.kill();
    let unread = answers.cancel().unwrap();
    let read = answers.map(|(job, answer)| {
        assert!(answer.result.err().is_none_or(|error| error.kind() == ErrorKind::Cancelled));
        job
    });
    assert!(read.chain(unread.map(|(job, _)| job)).eq(100..JOBS));
}

#[tokio::test]
async fn the_worker_keeps_every_job_in_an_outage() {
    let server = TcpServer::stopped(|_| {});
    let client = server.builder().retry_for(Duration::ZERO).connect_lazy().unwrap();
    let (_sender, jobs) = queue(|index| (index.to_string(), numbered(index)));
    let left = example::work(&client, jobs, pending::<()>()).await;
    assert!(left.into_iter().eq((0..JOBS).map(|index| index.to_string())));
}

#[tokio::test(start_paused = true)]
async fn the_worker_leaves_a_frozen_server_five_seconds_after_a_shutdown_with_every_job() {
    let server = InMemoryServer::started(|_| {}).await;
    let client = server.builder().connect().await.unwrap();
    server.freeze();
    let (_sender, jobs) = queue(|index| (index.to_string(), numbered(index)));
    let started = Instant::now();
    let left = example::work(&client, jobs, sleep(Duration::from_secs(1))).await;
    assert_eq!(started.elapsed().as_secs(), 1 + 5);
    assert!(left.into_iter().eq((0..JOBS).map(|index| index.to_string())));
}

#[test]
fn the_manual_shows_the_worker_that_is_tested_here() {
    let example = include_str!("../../examples/streaming_service.rs");
    let worker = &example[example.find("/// Answers jobs until").unwrap()..];
    assert!(include_str!("../../../docs/sdk.md").contains(worker));
}
