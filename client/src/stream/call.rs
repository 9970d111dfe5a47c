//! One `Solve` call to one replica, run by a task of its own. The task reads responses as they come,
//! so a caller who is slow to take them never holds up the connection.

use std::{
    future::poll_fn,
    sync::Arc,
    task::{Context, Poll},
};

use bytes::Bytes;
use futures_util::{
    FutureExt, StreamExt,
    stream::{self, Flatten, FuturesUnordered},
};
use tokio::{
    sync::mpsc::{self, UnboundedReceiver, UnboundedSender},
    task::{JoinHandle, coop},
    time::timeout,
};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{CancellationHandle, Request};
use treecolor_proto::raw::solver_service_client::SolverServiceClient;

use super::fault::Fault;
use crate::{
    Error, ErrorKind,
    fleet::{Fleet, Replica},
};

type Batch = stream::Iter<std::vec::IntoIter<Bytes>>;

/// Dropping this ends the input, and lets the call finish by itself. The window bounds both channels.
#[derive(Debug)]
pub(super) struct Call {
    requests: UnboundedSender<Batch>,
    events: UnboundedReceiver<Event>,
    task: JoinHandle<()>,
    cancellation: CancellationHandle,
}

#[derive(Debug)]
pub(super) enum Event {
    Accepted,
    Response(Bytes),
    Ended(Fault),
}

impl Call {
    pub(super) fn start(fleet: Arc<Fleet>, replica: Arc<Replica>) -> Self {
        let (requests, batches) = mpsc::unbounded_channel();
        let (report, events) = mpsc::unbounded_channel();
        let mut request = Request::new(UnboundedReceiverStream::new(batches).flatten());
        let cancellation = request.cancellation_handle();
        let task = tokio::spawn(async move {
            let fault = run(&fleet, &replica, request, &report).await;
            if let Some(fault) = fault {
                if !matches!(fault, Fault::TooLarge { .. }) {
                    replica.failed();
                }
                _ = report.send(Event::Ended(fault));
            }
        });
        Self { requests, events, task, cancellation }
    }

    /// If the call has ended, that is about to be reported, and the games will be taken back.
    pub(super) fn send(&self, requests: Vec<Bytes>) {
        _ = self.requests.send(stream::iter(requests));
    }

    /// Adds all that has happened to `events`. If tokio's budget could hide some, games that have
    /// been answered would pass their deadlines.
    pub(super) fn poll_events(&mut self, cx: &mut Context<'_>, events: &mut Vec<Event>) {
        let receive = poll_fn(|cx| self.events.poll_recv_many(cx, events, usize::MAX));
        let mut receive = coop::unconstrained(receive);
        while let Poll::Ready(count) = receive.poll_unpin(cx) {
            if count == 0 {
                let stopped =
                    Error::new(ErrorKind::Unavailable, "the client's runtime has stopped");
                return events.push(Event::Ended(Fault::Passing(stopped)));
            }
        }
    }

    async fn first_event(mut self) -> Option<Event> {
        self.events.recv().await
    }

    /// Stops the server's work on the games that were sent.
    pub(super) fn cancel(self) {
        self.cancellation.cancel();
        self.task.abort();
    }
}

/// Returns no fault if the call ended because it was dropped.
async fn run(
    fleet: &Fleet,
    replica: &Replica,
    mut request: Request<Flatten<UnboundedReceiverStream<Batch>>>,
    report: &UnboundedSender<Event>,
) -> Option<Fault> {
    let (settings, connection) = (&fleet.settings, replica.connection());
    let mut stub =
        SolverServiceClient::new(connection.channel.clone()).max_decoding_message_size(usize::MAX);
    if let Some(compression) = settings.compression {
        stub = stub.send_compressed(compression);
    }
    if let Some(authorization) = &settings.authorization {
        request.metadata_mut().insert("authorization", authorization.clone());
    }

    let limit = settings.connect_timeout;
    let mut responses = match timeout(limit, stub.solve(request)).await {
        Ok(Ok(response)) => response.into_inner(),
        Ok(Err(status)) => return Some(Fault::of(&status, replica, &connection)),
        Err(_) => return Some(Fault::passing(replica, format_args!("no answer within {limit:?}"))),
    };
    replica.accepted_a_call();
    _ = report.send(Event::Accepted);
    loop {
        match responses.message().await {
            Ok(Some(response)) => _ = report.send(Event::Response(response)),
            Ok(None) if report.is_closed() => return None,
            Ok(None) => return Some(Fault::passing(replica, "the call ended early")),
            Err(status) => return Some(Fault::of(&status, replica, &connection)),
        }
    }
}

/// Calls every replica, and succeeds as soon as one accepts.
pub(crate) async fn reach_any(fleet: &Arc<Fleet>) -> Result<(), Error> {
    fleet.look_up().await?;
    let attempt = |replica| Call::start(fleet.clone(), replica).first_event();
    let mut attempts: FuturesUnordered<_> = fleet.replicas().into_iter().map(attempt).collect();
    let (mut kind, mut causes) = (ErrorKind::Unavailable, Vec::new());
    while let Some(event) = attempts.next().await {
        match event {
            Some(Event::Ended(fault)) => {
                if let Fault::Lasting(error) = &fault {
                    kind = error.kind();
                }
                causes.push(fault.error().to_string());
            }
            Some(_) => return Ok(()),
            None => {}
        }
    }
    causes.sort();
    Err(Error::new(kind, format!("cannot connect: {}", causes.join("; "))))
}
