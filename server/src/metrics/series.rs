//! Every series that the server exports.
//!
//! Every label has few values: callers are bounded by `callers`, and the other labels are constants.

use std::{
    fmt,
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use prometheus_client::{
    encoding::{prometheus_text, text},
    metrics::{
        counter::{ConstCounter, Counter},
        family::Family,
        gauge::{ConstGauge, Gauge},
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use tonic::Code;

use super::{endpoint::MetricsFormat, solve_times::SharedSolveTimes};

type ByFixedLabel = Family<[(&'static str, &'static str); 1], Counter>;
type ByCaller = Family<[(&'static str, String); 2], Counter>;

pub(super) const RESULTS: [&str; 4] = ["first_wins", "second_wins", "draw", "rejected"];

/// gRPC's names for its status codes, by number.
const CODES: [&str; 17] = [
    "OK",
    "CANCELLED",
    "UNKNOWN",
    "INVALID_ARGUMENT",
    "DEADLINE_EXCEEDED",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED",
    "FAILED_PRECONDITION",
    "ABORTED",
    "OUT_OF_RANGE",
    "UNIMPLEMENTED",
    "INTERNAL",
    "UNAVAILABLE",
    "DATA_LOSS",
    "UNAUTHENTICATED",
];

pub(crate) struct Metrics {
    pub(crate) dropped_log_lines: OnceLock<Box<dyn Fn() -> u64 + Send + Sync>>,
    pub(super) games: ByFixedLabel,
    pub(super) caller_games: ByCaller,
    pub(super) rejections: ByCaller,
    pub(super) nodes: Counter,
    pub(super) solve_seconds: SharedSolveTimes,
    calls: ByFixedLabel,
    refusals: ByFixedLabel,
    reload_failures: ByFixedLabel,
    pub(crate) budget_wait_seconds: Histogram,
    /// Whether games are timed. Reading the clock adds a tenth to a small game's time, so this is
    /// set only once metrics are served.
    pub(super) is_timing: AtomicBool,
}

/// What is read afresh at each scrape.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gauges {
    pub(crate) open_streams: usize,
    pub(crate) connections: usize,
    pub(crate) budget_in_use: usize,
    pub(crate) budget: usize,
    /// In seconds since 1970.
    pub(crate) certificate_expiry: Option<i64>,
}

impl Metrics {
    pub(crate) fn new() -> Self {
        // A series that exists from the start lets an alert see its first increase.
        let starting_with = |label, values: &[&'static str]| {
            let family = ByFixedLabel::default();
            values.iter().for_each(|&value| _ = family.get_or_create(&[(label, value)]));
            family
        };
        Self {
            dropped_log_lines: OnceLock::new(),
            games: starting_with("result", &RESULTS),
            caller_games: Family::default(),
            rejections: Family::default(),
            nodes: Counter::default(),
            solve_seconds: SharedSolveTimes::default(),
            calls: Family::default(),
            refusals: Family::default(),
            reload_failures: starting_with("files", &["tokens", "tls"]),
            budget_wait_seconds: Histogram::new(exponential_buckets(1e-3, 4.0, 9)),
            is_timing: AtomicBool::new(false),
        }
    }

    pub(crate) fn start_timing(&self) {
        self.is_timing.store(true, Relaxed);
    }

    pub(crate) fn count_call(&self, code: Code) {
        let code = CODES.get(code as usize).unwrap_or(&"UNKNOWN");
        self.calls.get_or_create(&[("code", code)]).inc();
    }

    pub(crate) fn count_refusal(&self, cause: &'static str) {
        self.refusals.get_or_create(&[("cause", cause)]).inc();
    }

    pub(crate) fn count_reload_failure(&self, files: &'static str) {
        self.reload_failures.get_or_create(&[("files", files)]).inc();
    }

    pub(crate) fn render(
        &self,
        gauges: Gauges,
        format: MetricsFormat,
    ) -> Result<String, fmt::Error> {
        let mut registry = Registry::with_prefix("treecolor");
        self.register(&mut registry);
        gauges.register(&mut registry);
        let mut page = String::new();
        match format {
            MetricsFormat::OpenMetrics => text::encode(&mut page, &registry)?,
            MetricsFormat::Prometheus => prometheus_text::encode(&mut page, &registry)?,
        }
        Ok(page)
    }

    fn register(&self, registry: &mut Registry) {
        for (name, help, family) in [
            ("games", "Games answered, by result", &self.games),
            ("calls", "Calls ended, by status code", &self.calls),
            ("refusals", "Calls and connections turned away, by cause", &self.refusals),
            ("reload_failures", "Changed files that could not be used", &self.reload_failures),
        ] {
            registry.register(name, help, family.clone());
        }
        for (name, help, family) in [
            ("caller_games", "Games answered, by caller and result", &self.caller_games),
            ("rejections", "Games rejected, by caller and reason", &self.rejections),
        ] {
            registry.register(name, help, family.clone());
        }
        registry.register("nodes", "Nodes in the games solved", self.nodes.clone());
        let help = "Time to decode, check and solve a game";
        registry.register("solve_seconds", help, self.solve_seconds.snapshot());
        let help = "Time that a large request waited for memory";
        registry.register("budget_wait_seconds", help, self.budget_wait_seconds.clone());

        if let Some(count) = self.dropped_log_lines.get() {
            let help = "Log lines dropped because the log was not read";
            registry.register("log_lines_dropped", help, ConstCounter::new(count()));
        }
        let build = Family::<_, Gauge>::default();
        build.get_or_create(&[("version", env!("CARGO_PKG_VERSION"))]).set(1);
        registry.register("build_info", "The server's version", build);
    }
}

impl fmt::Debug for Metrics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Metrics").finish_non_exhaustive()
    }
}

impl Gauges {
    fn register(self, registry: &mut Registry) {
        for (name, help, value) in [
            ("open_streams", "Calls open, health apart", self.open_streams),
            ("connections", "Connections open", self.connections),
            ("budget_used_bytes", "Memory budget in use", self.budget_in_use),
            ("budget_bytes", "The whole memory budget", self.budget),
        ] {
            registry.register(name, help, ConstGauge::new(value as f64));
        }
        if let Some(expiry) = self.certificate_expiry {
            let name = "certificate_expiry_timestamp_seconds";
            registry.register(name, "When the TLS certificate expires", ConstGauge::new(expiry));
        }
    }
}
