//! Asking the standard gRPC health service.

use futures_util::{
    FutureExt,
    future::{join_all, select_ok},
};
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};

use super::{Transport, status};
use crate::{
    Error, ErrorKind,
    engine::ReplicaAddress,
    failure::{Failure, FailureKind},
};

impl Transport {
    /// Succeeds if each target has an address at which a server says that it is serving.
    pub(crate) async fn check_health(&self) -> Result<(), Error> {
        let check_target = async |addresses: Result<Vec<ReplicaAddress>, Error>| {
            let check = |address| self.check_address(address).boxed();
            select_ok(addresses?.into_iter().map(check)).await.map(drop)
        };
        let results = join_all(self.resolve().await.into_iter().map(check_target)).await;
        let causes: Vec<_> = results.iter().filter_map(|it| it.as_ref().err()).collect();
        let kind = causes.first().map_or(ErrorKind::Unavailable, |cause| cause.kind());
        let causes: Vec<_> = causes.iter().map(ToString::to_string).collect();
        if causes.is_empty() { Ok(()) } else { Err(Error::new(kind, causes.join("; "))) }
    }

    async fn check_address(&self, address: ReplicaAddress) -> Result<(), Error> {
        let check = self.within_connect_timeout(async {
            let (connection, _task) = self.open(&address).await?;
            let service = tower::service_fn(|request| connection.clone().send(request));
            let mut stub = HealthClient::with_origin(service, connection.origin());
            let reply = stub.check(HealthCheckRequest::default()).await;
            match reply.map_err(|status| status::failure_of(&status, false))?.get_ref().status() {
                ServingStatus::Serving => Ok(()),
                other => {
                    let message = format!("reports {}", other.as_str_name());
                    Err(Failure::new(FailureKind::Unavailable, message))
                }
            }
        });
        check.await.map_err(|failure| failure.at(&address))
    }
}
