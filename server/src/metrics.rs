//! Prometheus metrics, and the small HTTP server that shows them.

use std::{fmt, sync::Arc, time::Duration};

use http::{Response, StatusCode, header::CONTENT_TYPE};
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use prometheus_client::{
    encoding::text,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::ConstGauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use tokio::{net::TcpListener, time::timeout};
use treecolor_solver::{Outcome, Score};

use crate::transport::Listener;

const RESULTS: [&str; 4] = ["first_wins", "second_wins", "draw", "rejected"];

#[derive(Clone, Debug)]
pub(crate) struct Metrics {
    games: Family<[(&'static str, &'static str); 1], Counter>,
    /// The members of `games`, in the order of [`RESULTS`], so that counting takes no lock.
    by_result: [Counter; 4],
    nodes: Counter,
    solve_seconds: Histogram,
}

/// What is read afresh at each scrape.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gauges {
    pub(crate) open_streams: usize,
    pub(crate) budget_in_use: usize,
    pub(crate) budget: usize,
}

impl Metrics {
    pub(crate) fn new() -> Self {
        let games = Family::<_, Counter>::default();
        Self {
            by_result: RESULTS.map(|result| games.get_or_create(&[("result", result)]).clone()),
            games,
            nodes: Counter::default(),
            solve_seconds: Histogram::new(exponential_buckets(1e-6, 4.0, 13)),
        }
    }

    /// A rejected game has no score.
    pub(crate) fn count_game(&self, score: Option<Score>) {
        let [first_wins, second_wins, draw, rejected] = &self.by_result;
        let games = match score.map(Score::outcome) {
            Some(Outcome::FirstWins) => first_wins,
            Some(Outcome::SecondWins) => second_wins,
            Some(Outcome::Draw) => draw,
            None => rejected,
        };
        games.inc();
        self.nodes.inc_by(score.map_or(0, |score| score.first + score.second).into());
    }

    pub(crate) fn observe_solve_time(&self, time: Duration) {
        self.solve_seconds.observe(time.as_secs_f64());
    }

    pub(crate) fn render(&self, gauges: Gauges) -> Result<String, fmt::Error> {
        let mut registry = Registry::with_prefix("treecolor");
        registry.register("games", "Games answered, by result", self.games.clone());
        registry.register("nodes", "Nodes in the games solved", self.nodes.clone());
        let help = "Time to decode, check and solve a game";
        registry.register("solve_seconds", help, self.solve_seconds.clone());
        for (name, help, value) in [
            ("open_streams", "Calls open, health apart", gauges.open_streams),
            ("budget_used_bytes", "Memory budget in use", gauges.budget_in_use),
            ("budget_bytes", "The whole memory budget", gauges.budget),
        ] {
            registry.register(name, help, ConstGauge::new(value as f64));
        }
        let mut page = String::new();
        text::encode(&mut page, &registry).map(|()| page)
    }
}

pub(crate) async fn serve(
    listener: TcpListener,
    render: impl Fn() -> Result<String, fmt::Error> + Send + Sync + 'static,
) {
    const MAX_SCRAPERS: usize = 16;
    const SCRAPE_TIMEOUT: Duration = Duration::from_secs(10);
    const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

    let (listener, render) = (Listener::new(listener, MAX_SCRAPERS), Arc::new(render));
    loop {
        let ((socket, slot), render) = (listener.accept().await, render.clone());
        let page = service_fn(move |request| {
            let response = Response::builder();
            std::future::ready(match (request.uri().path() == "/metrics").then(&*render) {
                Some(Ok(page)) => response.header(CONTENT_TYPE, OPEN_METRICS).body(page),
                Some(Err(_)) => {
                    response.status(StatusCode::INTERNAL_SERVER_ERROR).body(String::new())
                }
                None => response.status(StatusCode::NOT_FOUND).body("see /metrics\n".to_owned()),
            })
        });
        let scrape =
            http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(socket), page);
        tokio::spawn(async {
            _ = timeout(SCRAPE_TIMEOUT, scrape).await;
            drop(slot);
        });
    }
}
