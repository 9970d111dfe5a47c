//! Every series that the server exports.
//!
//! Every label has few values: the callers are bounded, and the other labels are constants. A series
//! that exists from the start lets an alert see its first increase, so most are made at once.

use std::{
    fmt,
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use prometheus_client::{
    metrics::{
        counter::{ConstCounter, Counter},
        family::Family,
        gauge::{ConstGauge, Gauge},
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use tonic::Code;

use super::Method;

type Labels = Vec<(&'static str, String)>;
type Counters = Family<Labels, Counter>;

#[derive(Clone, Copy, Debug)]
pub(super) enum GameResult {
    FirstWins,
    SecondWins,
    Draw,
    Rejected,
}

/// The label of each [`GameResult`].
const RESULTS: [&str; 4] = ["first_wins", "second_wins", "draw", "rejected"];
/// gRPC's status codes in the order of their numbers, as go-grpc-middleware spells them.
const CODES: [&str; 17] = [
    "OK",
    "Canceled",
    "Unknown",
    "InvalidArgument",
    "DeadlineExceeded",
    "NotFound",
    "AlreadyExists",
    "PermissionDenied",
    "ResourceExhausted",
    "FailedPrecondition",
    "Aborted",
    "OutOfRange",
    "Unimplemented",
    "Internal",
    "Unavailable",
    "DataLoss",
    "Unauthenticated",
];
/// The default of Prometheus' clients, which dashboards for gRPC assume.
const CALL_SECONDS: [f64; 11] = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0];

pub(crate) struct Metrics {
    /// Whether anyone can scrape them. Until then, calls and solved games are neither timed nor counted.
    pub(crate) are_served: AtomicBool,
    pub(crate) dropped_log_lines: OnceLock<Box<dyn Fn() -> u64 + Send + Sync>>,
    pub(crate) budget_wait_seconds: Histogram,
    pub(super) nodes: Counter,
    pub(super) solve_seconds: Histogram,
    /// The members of `games`, kept at hand so that counting needs no search.
    pub(super) by_result: [Counter; RESULTS.len()],
    /// The members of `started`, `handled` and `handling_seconds`, kept at hand in the same way.
    by_method: [MethodSeries; Method::ALL.len()],
    games: Counters,
    started: Counters,
    handled: Counters,
    handling_seconds: Family<Labels, Histogram>,
    caller_games: Counters,
    rejections: Counters,
    refusals: Counters,
    closed_connections: Counters,
    reload_failures: Counters,
}

struct MethodSeries {
    started: Counter,
    handled: [Counter; CODES.len()],
    seconds: Histogram,
}

/// What is read afresh at each scrape.
#[derive(Debug)]
pub(crate) struct Gauges {
    /// The caller's name for each open stream.
    pub(crate) open_streams: Vec<String>,
    pub(crate) connections: usize,
    pub(crate) budget_in_use: usize,
    pub(crate) budget: usize,
    pub(crate) max_memory: Option<usize>,
    /// When the certificate expires, in seconds since 1970.
    pub(crate) certificate_expiry: Option<i64>,
}

impl Metrics {
    pub(crate) fn new() -> Self {
        let games = Counters::default();
        let started = Counters::default();
        let handled = Counters::default();
        let closed_connections = Counters::default();
        let reload_failures = Counters::default();
        let handling_seconds: Family<_, _> =
            Family::new_with_constructor(|| Histogram::new(CALL_SECONDS));
        let series_of = |method: Method| {
            let named = [
                ("grpc_type", method.kind()),
                ("grpc_service", method.service()),
                ("grpc_method", method.name()),
            ];
            let with_code = |code| [labels(named), labels([("grpc_code", code)])].concat();
            MethodSeries {
                started: started.get_or_create_owned(&labels(named)),
                handled: CODES.map(|code| handled.get_or_create_owned(&with_code(code))),
                seconds: handling_seconds.get_or_create_owned(&labels(named)),
            }
        };
        for limit in ["max_connections", "max_memory"] {
            closed_connections.get_or_create_owned(&labels([("limit", limit)]));
        }
        for files in ["tokens", "tls"] {
            reload_failures.get_or_create_owned(&labels([("files", files)]));
        }
        Self {
            are_served: AtomicBool::new(false),
            dropped_log_lines: OnceLock::new(),
            budget_wait_seconds: Histogram::new(exponential_buckets(1e-3, 4.0, 9)),
            nodes: Counter::default(),
            solve_seconds: Histogram::new(exponential_buckets(1e-6, 4.0, 13)),
            by_result: RESULTS.map(|name| games.get_or_create_owned(&labels([("result", name)]))),
            by_method: Method::ALL.map(series_of),
            games,
            started,
            handled,
            handling_seconds,
            caller_games: Family::default(),
            rejections: Family::default(),
            refusals: Family::default(),
            closed_connections,
            reload_failures,
        }
    }

    pub(crate) fn are_served(&self) -> bool {
        self.are_served.load(Relaxed)
    }

    pub(super) fn games_of(&self, caller: &str) -> [Counter; RESULTS.len()] {
        let named = |result| labels([("caller", caller), ("result", result)]);
        RESULTS.map(|result| self.caller_games.get_or_create_owned(&named(result)))
    }

    pub(super) fn count_start(&self, method: Method) {
        self.by_method[method as usize].started.inc();
    }

    pub(super) fn count_end(&self, method: Method, code: Code, time: Duration) {
        let series = &self.by_method[method as usize];
        series.handled[code as usize].inc();
        series.seconds.observe(time.as_secs_f64());
    }

    pub(super) fn count_rejection(&self, caller: &str, reason: &str) {
        self.rejections.get_or_create(&labels([("caller", caller), ("reason", reason)])).inc();
    }

    pub(crate) fn count_refusal(&self, cause: &str) {
        self.refusals.get_or_create(&labels([("cause", cause)])).inc();
    }

    pub(crate) fn count_closed_connection(&self, limit: &str) {
        self.closed_connections.get_or_create(&labels([("limit", limit)])).inc();
    }

    pub(crate) fn count_reload_failure(&self, files: &str) {
        self.reload_failures.get_or_create(&labels([("files", files)])).inc();
    }

    /// All series, as they stand now.
    pub(crate) fn registry(&self, gauges: Gauges) -> Registry {
        let mut registry = Registry::default();
        let ours = registry.sub_registry_with_prefix("treecolor");
        self.register(ours);
        gauges.register(ours);

        // These names and their labels are go-grpc-middleware's.
        let grpc = registry.sub_registry_with_prefix("grpc_server");
        grpc.register("started", "Calls started", self.started.clone());
        grpc.register("handled", "Calls ended, by status code", self.handled.clone());
        grpc.register("handling_seconds", "How long calls took", self.handling_seconds.clone());

        register_process(registry.sub_registry_with_prefix("process"));
        registry
    }

    fn register(&self, registry: &mut Registry) {
        for (name, help, family) in [
            ("games", "Games answered, by result", &self.games),
            ("caller_games", "Games answered, by caller and result", &self.caller_games),
            ("rejections", "Games rejected, by caller and reason", &self.rejections),
            ("refusals", "Calls and connections turned away, by cause", &self.refusals),
            ("closed_connections", "Connections closed at a limit", &self.closed_connections),
            ("reload_failures", "Changed files that could not be used", &self.reload_failures),
        ] {
            registry.register(name, help, family.clone());
        }
        registry.register("nodes", "Nodes in the games solved", self.nodes.clone());
        let help = "Time to decode, check and solve a game";
        registry.register("solve_seconds", help, self.solve_seconds.clone());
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
            ("open_streams", "Calls open, health apart", Some(self.open_streams.len())),
            ("connections", "Connections open", Some(self.connections)),
            ("budget_used_bytes", "Memory budget in use", Some(self.budget_in_use)),
            ("budget_bytes", "The whole memory budget", Some(self.budget)),
            ("max_memory_bytes", "The most memory that the process takes", self.max_memory),
        ] {
            if let Some(value) = value {
                registry.register(name, help, ConstGauge::new(value as f64));
            }
        }
        let by_caller = Family::<_, Gauge>::default();
        for caller in self.open_streams {
            by_caller.get_or_create(&[("caller", caller)]).inc();
        }
        registry.register("caller_open_streams", "Calls open, health apart, by caller", by_caller);
        if let Some(expiry) = self.certificate_expiry {
            let name = "certificate_expiry_timestamp_seconds";
            registry.register(name, "When the TLS certificate expires", ConstGauge::new(expiry));
        }
    }
}

fn register_process(registry: &mut Registry) {
    let process = metrics_process::collector::collect();
    if let Some(seconds) = process.cpu_seconds_total {
        registry.register("cpu_seconds", "CPU time used", ConstCounter::new(seconds));
    }
    for (name, help, value) in [
        ("open_fds", "Files open", process.open_fds),
        ("max_fds", "The limit on open files", process.max_fds),
        ("resident_memory_bytes", "Resident memory", process.resident_memory_bytes),
        ("virtual_memory_bytes", "Virtual memory", process.virtual_memory_bytes),
        ("start_time_seconds", "When the process started, since 1970", process.start_time_seconds),
        ("threads", "Threads", process.threads),
    ] {
        if let Some(value) = value {
            registry.register(name, help, ConstGauge::new(value as f64));
        }
    }
}

fn labels<const N: usize>(pairs: [(&'static str, &str); N]) -> Labels {
    pairs.map(|(name, value)| (name, value.to_owned())).into()
}
