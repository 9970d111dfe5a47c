//! gRPC's reflection service.
//!
//! tonic's own ends the stream at an unknown symbol, where the protocol wants an error response and
//! a stream that goes on. It also hides why a request stream failed. So tonic's service is asked
//! one request at a time, in memory.

use futures_util::{StreamExt, TryStreamExt, stream, stream::BoxStream};
use tonic::{Request, Response, Status, Streaming};
use tonic_reflection::pb::v1::{
    ErrorResponse, ServerReflectionRequest, ServerReflectionResponse,
    server_reflection_client::ServerReflectionClient,
    server_reflection_response::MessageResponse,
    server_reflection_server::{ServerReflection, ServerReflectionServer},
};

use crate::{Error, guards::Handler};

const V1_PATH: &str = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
const V1ALPHA_PATH: &str = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";

#[derive(Clone, Debug)]
struct Reflection(Handler);

/// Serves both versions. Their messages are the same on the wire.
pub(crate) fn service() -> Result<Handler, Error> {
    let builder = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(treecolor_proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
    };
    let version = |stock| Handler::new(ServerReflectionServer::new(Reflection(stock)));
    let v1 = version(Handler::new(builder().build_v1().map_err(Error::new)?));
    let stock_v1alpha = Handler::new(builder().build_v1alpha().map_err(Error::new)?);
    let v1alpha = version(redirect(V1_PATH, V1ALPHA_PATH, stock_v1alpha));
    let v1alpha = redirect(V1ALPHA_PATH, V1_PATH, v1alpha);
    Ok(Handler::from_fn(move |request| {
        if request.uri().path() == V1_PATH { &v1 } else { &v1alpha }.run(request)
    }))
}

fn redirect(from: &'static str, to: &'static str, service: Handler) -> Handler {
    Handler::from_fn(move |mut request| {
        if request.uri().path() == from {
            *request.uri_mut() = http::Uri::from_static(to);
        }
        service.run(request)
    })
}

impl Reflection {
    async fn answer(self, request: ServerReflectionRequest) -> ServerReflectionResponse {
        let asking = async {
            let mut stock = ServerReflectionClient::new(self.0);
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
        let answer =
            move |request| futures_util::FutureExt::map(reflection.clone().answer(request), Ok);
        Ok(Response::new(requests.into_inner().and_then(answer).boxed()))
    }
}
