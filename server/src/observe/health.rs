//! gRPC's health service. tonic's own ends a `Watch` on an unknown service, which the protocol
//! says must stay open with `SERVICE_UNKNOWN`.

use futures_util::{
    FutureExt, StreamExt,
    stream::{self, BoxStream},
};
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status};
use tonic_health::pb::{
    HealthCheckRequest, HealthCheckResponse, health_check_response::ServingStatus, health_server,
};
use treecolor_proto::raw::solver_service_server::SERVICE_NAME;

use crate::status;

/// The server is serving until it starts to drain.
#[derive(Debug)]
pub(crate) struct Health {
    pub(crate) draining: CancellationToken,
}

impl Health {
    fn status_of(&self, request: &HealthCheckRequest) -> ServingStatus {
        match &*request.service {
            "" | SERVICE_NAME if self.draining.is_cancelled() => ServingStatus::NotServing,
            "" | SERVICE_NAME => ServingStatus::Serving,
            _ => ServingStatus::ServiceUnknown,
        }
    }
}

fn response(status: ServingStatus) -> HealthCheckResponse {
    HealthCheckResponse { status: status.into() }
}

#[tonic::async_trait]
impl health_server::Health for Health {
    type WatchStream = BoxStream<'static, Result<HealthCheckResponse, Status>>;

    async fn check(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        match self.status_of(request.get_ref()) {
            ServingStatus::ServiceUnknown => Err(Status::not_found("there is no such service")),
            status => Ok(Response::new(response(status))),
        }
    }

    /// The status can change only once, at the start of a drain, so the call ends there.
    async fn watch(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        let now = self.status_of(request.get_ref());
        let mut at_drain = Vec::new();
        if now == ServingStatus::Serving {
            at_drain.push(Ok(response(ServingStatus::NotServing)));
        }
        at_drain.push(Err(status::draining().status));
        let drained = self.draining.clone().cancelled_owned();
        let later = drained.map(|()| stream::iter(at_drain)).flatten_stream();
        Ok(Response::new(stream::iter([Ok(response(now))]).chain(later).boxed()))
    }
}
