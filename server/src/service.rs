//! The two calls of `treecolor.v1.SolverService`.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::{
    StreamExt,
    future::{self, Either},
    stream::BoxStream,
};
use tonic::{Request, Response, Status, Streaming};
use treecolor_proto::raw::solver_service_server::SolverService;

use crate::{
    answer::{Answerer, Rpc},
    status,
    transport::Parcels,
};

/// Answers small requests on the spot, which lets tonic join their replies into one write. Large
/// ones are already being solved by the time that their turn comes.
#[derive(Debug)]
pub(crate) struct Solver(pub(crate) Arc<Answerer>);

#[tonic::async_trait]
impl SolverService for Solver {
    type SolveStream = BoxStream<'static, Result<Bytes, Status>>;

    async fn solve(
        &self,
        request: Request<Streaming<Bytes>>,
    ) -> Result<Response<Self::SolveStream>, Status> {
        let (answerer, parcels) = (self.0.clone(), parcels(&request)?);
        let replies =
            request.into_inner().enumerate().then(move |(index, message)| {
                match message.as_ref().ok().and_then(|message| parcels.claim(index, message)) {
                    Some(reply) => Either::Left(reply),
                    None => Either::Right(future::ready(
                        message.and_then(|message| answerer.answer(Rpc::Solve, &message, None)),
                    )),
                }
            });
        Ok(Response::new(replies.boxed()))
    }

    async fn solve_one(&self, request: Request<Bytes>) -> Result<Response<Bytes>, Status> {
        let reply = match parcels(&request)?.claim(0, request.get_ref()) {
            Some(reply) => reply.await,
            None => self.0.answer(Rpc::SolveOne, request.get_ref(), None),
        };
        reply.map(Response::new)
    }
}

fn parcels<T>(request: &Request<T>) -> Result<Parcels, Status> {
    request.extensions().get().cloned().ok_or_else(|| status::internal("a call has no parcels"))
}
