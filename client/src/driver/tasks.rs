//! The tasks that do a driver's I/O. Dropping [`Tasks`] ends them all.

use std::{
    panic::AssertUnwindSafe,
    sync::{Arc, OnceLock},
    task::{Context, Poll},
    time::Duration,
};

use futures_util::FutureExt;
use rustc_hash::FxHashMap;
use tokio::{
    sync::mpsc::{self, UnboundedReceiver, UnboundedSender},
    task::JoinSet,
    time::timeout,
};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tokio_util::task::AbortOnDropHandle;

use crate::{
    engine::{CallId, ConnectionId, Event, ReplicaAddress},
    failure::{Failure, FailureKind},
    transport::{Connection, Transport},
    wire::request::Request,
};

/// How long a call gets to end with OK once its requests have ended.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) struct Tasks {
    transport: Arc<Transport>,
    event_sender: UnboundedSender<Event>,
    events: UnboundedReceiver<Event>,
    /// The latest lookup of each target.
    lookups: FxHashMap<usize, AbortOnDropHandle<()>>,
    connections: FxHashMap<ConnectionId, RunningConnection>,
    calls: FxHashMap<CallId, RunningCall>,
    /// The calls whose requests have ended. Each keeps its connection open.
    finishing: JoinSet<()>,
}

struct RunningConnection {
    /// The connection's task sets this before it reports [`Event::Connected`].
    handle: Arc<OnceLock<Connection>>,
    _task: AbortOnDropHandle<()>,
}

struct RunningCall {
    /// Dropping this ends the call's requests.
    requests: UnboundedSender<Vec<Request>>,
    task: AbortOnDropHandle<()>,
}

impl Tasks {
    pub(super) fn new(transport: Arc<Transport>) -> Self {
        let (event_sender, events) = mpsc::unbounded_channel();
        Self {
            transport,
            event_sender,
            events,
            lookups: FxHashMap::default(),
            connections: FxHashMap::default(),
            calls: FxHashMap::default(),
            finishing: JoinSet::new(),
        }
    }

    /// Adds what the tasks have reported to `events`.
    pub(super) fn poll_events(&mut self, cx: &mut Context<'_>, events: &mut Vec<Event>) {
        let _: Poll<usize> = self.events.poll_recv_many(cx, events, usize::MAX);
    }

    pub(super) fn resolve(&mut self, target: usize) {
        let transport = self.transport.clone();
        let events = self.event_sender.clone();
        let task = spawn(async move {
            let found = transport.resolve(target).await;
            _ = events.send(Event::Resolved { target, found });
        });
        self.lookups.insert(target, task);
    }

    pub(super) fn connect(&mut self, id: ConnectionId, address: ReplicaAddress) {
        let transport = self.transport.clone();
        let events = self.event_sender.clone();
        let handle = Arc::new(OnceLock::new());
        let slot = handle.clone();
        let task = spawn(async move {
            let connect_and_watch = async {
                match transport.connect(&address).await {
                    Ok(connection) => watch(id, slot.get_or_init(|| connection), &events).await,
                    Err(failure) => failure,
                }
            };
            let failure = without_panic(connect_and_watch).await;
            _ = events.send(Event::Disconnected { connection: id, failure });
        });
        self.connections.insert(id, RunningConnection { handle, _task: task });
    }

    pub(super) fn disconnect(&mut self, id: ConnectionId) {
        self.connections.remove(&id);
    }

    pub(super) fn send(&mut self, id: CallId, requests: Vec<Request>) {
        if !self.calls.contains_key(&id) {
            self.open_call(id);
        }
        if let Some(call) = self.calls.get(&id) {
            // If the call has ended, the engine is about to hear of it, and sends the games again.
            _ = call.requests.send(requests);
        }
    }

    fn open_call(&mut self, call: CallId) {
        let Some(running) = self.connections.get(&call.connection) else { return };
        let Some(connection) = running.handle.get().cloned() else { return };
        let transport = self.transport.clone();
        let events = self.event_sender.clone();
        let (requests, batches) = mpsc::unbounded_channel();
        let task = spawn(async move {
            let report = |event| _ = events.send(event);
            let solving = transport.solve(
                &connection,
                UnboundedReceiverStream::new(batches),
                |replies| report(Event::Replies { call, replies }),
                || report(Event::Progress { call }),
            );
            // Even a call that ends with OK is reported as failed. The engine ignores the report if
            // it had finished the call itself.
            let solving = solving.map(|result| match result {
                Ok(()) => Failure::new(FailureKind::Unexplained, "ended the call early (OK)"),
                Err(failure) => failure,
            });
            let failure = without_panic(solving).await;
            report(Event::CallFailed { call, failure });
        });
        self.calls.insert(call, RunningCall { requests, task });
    }

    /// Ends a call's requests, so that the server ends it with OK.
    pub(super) fn finish(&mut self, id: CallId) {
        // The set keeps each task that has ended until it is joined.
        while self.finishing.try_join_next().is_some() {}
        if let Some(RunningCall { requests, task }) = self.calls.remove(&id) {
            drop(requests);
            self.finishing.spawn(async { _ = timeout(CLOSE_TIMEOUT, task).await });
        }
    }

    pub(super) fn abort(&mut self, id: CallId) {
        self.calls.remove(&id);
    }

    /// Finishes every call, and waits for them to end.
    pub(super) async fn close(mut self) {
        let open: Vec<_> = self.calls.keys().copied().collect();
        for call in open {
            self.finish(call);
        }
        while self.finishing.join_next().await.is_some() {}
    }
}

fn spawn(work: impl Future<Output = ()> + Send + 'static) -> AbortOnDropHandle<()> {
    AbortOnDropHandle::new(tokio::spawn(work))
}

/// Reports a new connection and its limit on calls, and returns why it ended.
async fn watch(
    id: ConnectionId,
    connection: &Connection,
    events: &UnboundedSender<Event>,
) -> Failure {
    let mut max_calls = connection.max_calls();
    let report = |limit: Option<usize>| {
        if let Some(limit) = limit {
            _ = events.send(Event::MaxCalls { connection: id, limit });
        }
    };
    // The limit comes first, since games are sent as soon as the engine hears of the connection.
    report(*max_calls.borrow_and_update());
    _ = events.send(Event::Connected { connection: id });
    loop {
        tokio::select! {
            failure = connection.ended() => return failure,
            Ok(()) = max_calls.changed() => report(*max_calls.borrow_and_update()),
        }
    }
}

/// Turns a panic in `work` into a failure. A connector and a token source are the user's code, and
/// if one panics, games must not wait for ever on a task that is gone.
async fn without_panic(work: impl Future<Output = Failure>) -> Failure {
    let panicked =
        |_| Failure::new(FailureKind::NotStarted, "the connector or the token source panicked");
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(panicked)
}
