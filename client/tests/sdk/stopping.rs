//! Stopping a stream without losing a game.

#[allow(dead_code, reason = "the test gives it a queue in place of its `main`")]
#[path = "../../examples/streaming_service.rs"]
mod example;

use std::{future::pending, time::Duration};

use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use crate::{
    fixtures::{assert_numbered, numbered},
    tcp_server::TcpServer,
};

const JOBS: u64 = 10_000;

/// A full queue. While its sender lives, it does not end.
fn queue<T>(job: impl Fn(u64) -> T) -> (mpsc::Sender<T>, mpsc::Receiver<T>) {
    let (sender, queue) = mpsc::channel(JOBS as usize);
    (0..JOBS).for_each(|index| sender.try_send(job(index)).unwrap());
    (sender, queue)
}

#[tokio::test]
async fn after_a_stop_every_job_is_answered_or_still_in_the_queue() {
    let mut server = TcpServer::started(|_| {});
    let client = server.builder().connect().await.unwrap();
    let (_sender, jobs) = queue(|index| (index, numbered(index)));
    let mut answers = client.solve_tagged(ReceiverStream::new(jobs));
    let (mut answered, mut unread) = (0, None);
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

#[cfg(feature = "blocking")]
#[test]
fn the_blocking_forms_stop_too() {
    let server = TcpServer::started(|_| {});
    let client = treecolor_client::blocking::Client::connect(server.address()).unwrap();

    let mut answers = client.solve_all((0..JOBS).map(numbered));
    assert_eq!(answers.by_ref().take(100).count(), 100);
    let unread = answers.stop().unwrap();
    assert_eq!(100 + answers.count() + unread.count(), JOBS as usize);

    let mut answers = client.solve_tagged((0..JOBS).map(|index| (index, numbered(index))));
    assert_eq!(answers.by_ref().take(100).count(), 100);
    let unread = answers.stop().unwrap();
    assert!(answers.map(|it| it.0).chain(unread.map(|it| it.0)).eq(100..JOBS));
}

#[tokio::test]
async fn the_example_service_keeps_every_job_in_an_outage() {
    let server = TcpServer::stopped(|_| {});
    let client = server.builder().retry_for(Duration::ZERO).connect_lazy().unwrap();
    let (_sender, jobs) = queue(|index| (index.to_string(), numbered(index)));
    let left = example::work(&client, jobs, pending::<()>()).await;
    assert!(left.into_iter().eq((0..JOBS).map(|index| index.to_string())));
}
