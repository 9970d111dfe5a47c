//! The methods that the server offers.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    Solve,
    SolveOne,
    HealthCheck,
    HealthWatch,
    Reflection,
    AlphaReflection,
    /// Any other path. These share one name, so that a caller cannot add series to the metrics.
    Unknown,
}

impl Method {
    pub(super) const ALL: [Self; 7] = [
        Self::Solve,
        Self::SolveOne,
        Self::HealthCheck,
        Self::HealthWatch,
        Self::Reflection,
        Self::AlphaReflection,
        Self::Unknown,
    ];

    pub(crate) fn at(path: &str) -> Self {
        let named = path.strip_prefix('/').and_then(|path| path.split_once('/'));
        let is_named = |method: &Self| named == Some((method.service(), method.name()));
        Self::ALL.into_iter().find(is_named).unwrap_or(Self::Unknown)
    }

    pub(crate) fn is_health(self) -> bool {
        matches!(self, Self::HealthCheck | Self::HealthWatch)
    }

    pub(super) fn service(self) -> &'static str {
        match self {
            Self::Solve | Self::SolveOne => "treecolor.v1.SolverService",
            Self::HealthCheck | Self::HealthWatch => "grpc.health.v1.Health",
            Self::Reflection => "grpc.reflection.v1.ServerReflection",
            Self::AlphaReflection => "grpc.reflection.v1alpha.ServerReflection",
            Self::Unknown => "unknown",
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Solve => "Solve",
            Self::SolveOne => "SolveOne",
            Self::HealthCheck => "Check",
            Self::HealthWatch => "Watch",
            Self::Reflection | Self::AlphaReflection => "ServerReflectionInfo",
            Self::Unknown => "unknown",
        }
    }

    /// Which sides stream, as go-grpc-middleware spells it.
    pub(super) fn kind(self) -> &'static str {
        match self {
            Self::SolveOne | Self::HealthCheck => "unary",
            Self::HealthWatch => "server_stream",
            Self::Solve | Self::Reflection | Self::AlphaReflection => "bidi_stream",
            Self::Unknown => "unknown",
        }
    }
}
