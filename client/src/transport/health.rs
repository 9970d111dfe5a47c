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
    Error,
    engine::ReplicaAddress,
    failure::{Failure, FailureKind},
};

impl Transport {
    /// Succeeds if each target has an address at which a server says that it is serving.
    pub(crate) async fn check_health(&self) -> Result<(), Error> {
        let check_target = async |target| {
            let check = |address| self.check_address(address).boxed();
            select_ok(self.resolve(target).await?.into_iter().map(check)).await.map(drop)
        };
        let results = join_all((0..self.target_count()).map(check_target)).await;
        let causes: Vec<_> = results.iter().filter_map(|it| it.as_ref().err()).collect();
        if causes.is_empty() { Ok(()) } else { Err(Error::outage("", &causes)) }
    }

    async fn check_address(&self, address: ReplicaAddress) -> Result<(), Error> {
        let check = self.within_connect_timeout(async {
            let (connection, headers) = (self.open(&address).await?, self.current_headers().await?);
            let send = |request| connection.clone().send(headers.clone(), request);
            let mut client = HealthClient::new(tower::service_fn(send));
            let reply = client.check(HealthCheckRequest::default()).await;
            match reply.map_err(|status| status::failure_of(status, None))?.get_ref().status() {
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
