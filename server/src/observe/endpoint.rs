//! The small HTTP/1 server on the metrics port.

use std::{collections::VecDeque, fmt, future, pin::pin, sync::Arc, time::Duration};

use futures_util::{Stream, StreamExt};
use http::{
    HeaderMap, Response, StatusCode,
    header::{ACCEPT, CONTENT_TYPE},
};
use hyper::{server::conn::http1, service::service_fn};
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
        let quality = |wanted: &str| {
            let lists = headers.get_all(ACCEPT).iter().filter_map(|list| list.to_str().ok());
            let offers = lists.flat_map(|list| list.split(',')).filter_map(|offer| {
                let mut parts = offer.split(';').map(str::trim);
                parts.next().filter(|name| name.eq_ignore_ascii_case(wanted))?;
                Some(parts.find_map(|part| part.strip_prefix("q=")?.parse().ok()).unwrap_or(1.0))
            });
            offers.fold(0.0, f32::max)
        };
        let open_metrics = quality("application/openmetrics-text");
        if open_metrics > 0.0 && open_metrics >= quality("text/plain") {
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

pub(crate) async fn serve_metrics(
    sockets: impl Stream<Item = TcpStream>,
    draining: CancellationToken,
    registry: impl Fn() -> Registry + Send + Sync + 'static,
) {
    let respond = Arc::new(move |path: &str, headers: &HeaderMap| {
        let text = |code, text: &str| (code, PLAIN_TEXT, format!("{text}\n"));
        let format = MetricsFormat::accepted_by(headers);
        let (code, content_type, page) = match path {
            "/metrics" => match format.encode(&registry()) {
                Ok(page) => (StatusCode::OK, format.content_type(), page),
                Err(_) => text(StatusCode::INTERNAL_SERVER_ERROR, "the metrics cannot be written"),
            },
            "/healthz" if draining.is_cancelled() => {
                text(StatusCode::SERVICE_UNAVAILABLE, "draining")
            }
            "/healthz" => text(StatusCode::OK, "serving"),
            _ => text(StatusCode::NOT_FOUND, "see /metrics and /healthz"),
        };
        Response::builder().status(code).header(CONTENT_TYPE, content_type).body(page)
    });
    let (mut sockets, mut scrapes) =
        (pin!(sockets), VecDeque::<(Instant, AbortOnDropHandle<_>)>::new());
    while let Some(socket) = sockets.next().await {
        scrapes.retain(|(_, scrape)| !scrape.is_finished());
        if scrapes.len() == MAX_SOCKETS
            && let Some((began, oldest)) = scrapes.pop_front()
        {
            _ = timeout_at(began + TIME_WHEN_FULL, oldest).await;
        }
        let respond = respond.clone();
        let service = service_fn(move |request: http::Request<_>| {
            future::ready(respond(request.uri().path(), request.headers()))
        });
        let scrape =
            http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(socket), service);
        let scrape = AbortOnDropHandle::new(tokio::spawn(timeout(SCRAPE_TIMEOUT, scrape)));
        scrapes.push_back((Instant::now(), scrape));
    }
}
