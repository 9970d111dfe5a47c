//! gRPC's reflection service.
//!
//! tonic's own ends the stream at an unknown symbol, where the protocol wants an error response and
//! a stream that goes on. It also hides why a request stream failed. So tonic's service is asked
//! one request at a time, in memory.

use std::convert::Infallible;

use futures_util::{
    FutureExt, StreamExt, TryStreamExt, future::BoxFuture, stream, stream::BoxStream,
};
use tonic::{Request, Response, Status, Streaming, body::Body};
use tonic_reflection::pb::{
    v1::{
        ErrorResponse, ServerReflectionRequest, ServerReflectionResponse,
        server_reflection_client::ServerReflectionClient,
        server_reflection_response::MessageResponse,
        server_reflection_server::{ServerReflection, ServerReflectionServer},
    },
    v1alpha,
};
use tower::{Service, util::BoxCloneSyncService};

use crate::Error;

const V1_PATH: &str = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";

#[derive(Clone, Debug)]
pub(crate) struct Reflection {
    stock: BoxCloneSyncService<http::Request<Body>, http::Response<Body>, Infallible>,
}

impl Reflection {
    pub(crate) fn new() -> Result<Self, Error> {
        let stock = tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(treecolor_proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(v1alpha::FILE_DESCRIPTOR_SET)
            .build_v1();
        Ok(Self { stock: BoxCloneSyncService::new(stock.map_err(Error::new)?) })
    }

    /// Serves both versions, whose messages are the same on the wire.
    pub(crate) fn respond(
        self,
        mut request: http::Request<Body>,
    ) -> BoxFuture<'static, Result<http::Response<Body>, Infallible>> {
        *request.uri_mut() = http::Uri::from_static(V1_PATH);
        ServerReflectionServer::new(self).call(request)
    }

    async fn answer(self, request: ServerReflectionRequest) -> ServerReflectionResponse {
        let asking = async {
            let mut stock = ServerReflectionClient::new(self.stock);
            let responses = stock.server_reflection_info(stream::iter([request.clone()])).await?;
            responses.into_inner().message().await?.ok_or_else(|| Status::internal("no response"))
        };
        asking.await.unwrap_or_else(|status| ServerReflectionResponse {
            valid_host: request.host.clone(),
            message_response: Some(MessageResponse::ErrorResponse(ErrorResponse {
                error_code: status.code().into(),
                error_message: status.message().to_owned(),
            })),
            original_request: Some(request),
        })
    }
}

#[tonic::async_trait]
impl ServerReflection for Reflection {
    type ServerReflectionInfoStream = BoxStream<'static, Result<ServerReflectionResponse, Status>>;

    async fn server_reflection_info(
        &self,
        requests: Request<Streaming<ServerReflectionRequest>>,
    ) -> Result<Response<Self::ServerReflectionInfoStream>, Status> {
        let reflection = self.clone();
        let answer = move |request| reflection.clone().answer(request).map(Ok);
        Ok(Response::new(requests.into_inner().and_then(answer).boxed()))
    }
}
