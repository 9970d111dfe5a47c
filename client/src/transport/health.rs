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
        let checks = (0..self.target_count()).map(|target| self.check_target(target));
        let results = join_all(checks).await;
        let causes: Vec<_> = results.into_iter().filter_map(Result::err).collect();
        if causes.is_empty() { Ok(()) } else { Err(Error::outage(&causes)) }
    }

    async fn check_target(&self, target: usize) -> Result<(), Error> {
        let check_address = |address: ReplicaAddress| async move {
            let result = self.within_connect_timeout(self.ask_health(&address)).await;
            result.map_err(|failure| failure.at(&address))
        };
        let addresses = self.resolve(target).await?;
        select_ok(addresses.into_iter().map(|address| check_address(address).boxed())).await?;
        Ok(())
    }

    async fn ask_health(&self, address: &ReplicaAddress) -> Result<(), Failure> {
        let connection = self.open(address).await?;
        let headers = self.current_headers().await?;
        let send = |request| connection.clone().send(headers.clone(), request);
        let mut client = HealthClient::new(tower::service_fn(send));
        let reply = client.check(HealthCheckRequest::default()).await;
        let reply = reply.map_err(|status| status::failure_of(status, None))?;
        match reply.get_ref().status() {
            ServingStatus::Serving => Ok(()),
            other => {
                let message = format!("reports {}", other.as_str_name());
                Err(Failure::new(FailureKind::Unavailable, message))
            }
        }
    }
}
