//! The small HTTP/1 server on the metrics port.

use std::{collections::VecDeque, fmt, future, pin::pin, sync::Arc, time::Duration};

use futures_util::{Stream, StreamExt};
use http::{
    HeaderMap, Request, Response, StatusCode,
    header::{ACCEPT, CONTENT_TYPE},
};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use prometheus_client::{
    encoding::{prometheus_text, text},
    registry::Registry,
};
use tokio::{
    net::TcpStream,
    time::{Instant, timeout, timeout_at},
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use crate::limits::HTTP1_BUFFER;

const MAX_SOCKETS: usize = 16;
/// Beyond [`MAX_SOCKETS`], the oldest socket is closed once it has had this long. So idle sockets
/// cannot keep a probe out, and probes that come all at once do not cut each other off.
const TIME_WHEN_FULL: Duration = Duration::from_millis(50);
const SCRAPE_TIMEOUT: Duration = Duration::from_secs(10);
const PLAIN_TEXT: &str = "text/plain; charset=utf-8";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum MetricsFormat {
    OpenMetrics,
    /// The classic text format, which every tool reads.
    Prometheus,
}

impl MetricsFormat {
    /// OpenMetrics if the scraper names it, and likes it no less than plain text.
    fn accepted_by(headers: &HeaderMap) -> Self {
        let open_metrics = quality_of("application/openmetrics-text", headers);
        if open_metrics > 0.0 && open_metrics >= quality_of("text/plain", headers) {
            Self::OpenMetrics
        } else {
            Self::Prometheus
        }
    }

    fn encode(self, registry: &Registry) -> Result<String, fmt::Error> {
        let mut page = String::new();
        match self {
            Self::OpenMetrics => text::encode(&mut page, registry)?,
            Self::Prometheus => prometheus_text::encode(&mut page, registry)?,
        }
        Ok(page)
    }

    fn content_type(self) -> &'static str {
        match self {
            Self::OpenMetrics => "application/openmetrics-text; version=1.0.0; charset=utf-8",
            Self::Prometheus => "text/plain; version=0.0.4; charset=utf-8",
        }
    }
}

/// How much the `accept` headers like a media type: its `q`, or 0 if they do not name it.
fn quality_of(media_type: &str, headers: &HeaderMap) -> f32 {
    let mut best = 0.0_f32;
    for list in headers.get_all(ACCEPT) {
        for offer in list.to_str().unwrap_or_default().split(',') {
            let mut parts = offer.split(';').map(str::trim);
            if parts.next().is_some_and(|name| name.eq_ignore_ascii_case(media_type)) {
                let quality = parts.find_map(|part| part.strip_prefix("q=")?.parse().ok());
                best = best.max(quality.unwrap_or(1.0));
            }
        }
    }
    best
}

/// Answers one request on each socket. `registry` gives the series as they stand.
pub(crate) async fn serve_metrics(
    sockets: impl Stream<Item = TcpStream>,
    draining: CancellationToken,
    registry: impl Fn() -> Registry + Send + Sync + 'static,
) {
    let registry = Arc::new(registry);
    let mut sockets = pin!(sockets);
    // Each open socket's task, with the time at which it began. The oldest is first.
    let mut scrapes = VecDeque::<(Instant, AbortOnDropHandle<_>)>::new();
    while let Some(socket) = sockets.next().await {
        scrapes.retain(|(_, scrape)| !scrape.is_finished());
        if scrapes.len() == MAX_SOCKETS
            && let Some((began, oldest)) = scrapes.pop_front()
        {
            _ = timeout_at(began + TIME_WHEN_FULL, oldest).await;
        }
        let registry = registry.clone();
        let draining = draining.clone();
        let service =
            service_fn(move |request| future::ready(respond(&request, &*registry, &draining)));
        let scrape = http1::Builder::new()
            .keep_alive(false)
            .max_buf_size(HTTP1_BUFFER)
            .serve_connection(TokioIo::new(socket), service);
        let scrape = AbortOnDropHandle::new(tokio::spawn(timeout(SCRAPE_TIMEOUT, scrape)));
        scrapes.push_back((Instant::now(), scrape));
    }
}

fn respond(
    request: &Request<Incoming>,
    registry: impl Fn() -> Registry,
    draining: &CancellationToken,
) -> http::Result<Response<String>> {
    let text = |code: StatusCode, text: &str| {
        Response::builder().status(code).header(CONTENT_TYPE, PLAIN_TEXT).body(format!("{text}\n"))
    };
    match request.uri().path() {
        "/metrics" => {
            let format = MetricsFormat::accepted_by(request.headers());
            match format.encode(&registry()) {
                Ok(page) => {
                    Response::builder().header(CONTENT_TYPE, format.content_type()).body(page)
                }
                Err(_) => text(StatusCode::INTERNAL_SERVER_ERROR, "the metrics cannot be written"),
            }
        }
        "/healthz" if draining.is_cancelled() => text(StatusCode::SERVICE_UNAVAILABLE, "draining"),
        "/healthz" => text(StatusCode::OK, "serving"),
        _ => text(StatusCode::NOT_FOUND, "see /metrics and /healthz"),
    }
}
