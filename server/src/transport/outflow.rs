//! Sending a call's response, no faster than the caller reads it.

use std::{
    future::poll_fn,
    pin::pin,
    task::{Context, Poll},
};

use bytes::{Buf, Bytes};
use h2::{Reason, SendStream, server::SendResponse};
use http::{HeaderMap, HeaderValue, Response};
use http_body::Body as _;
use http_body_util::BodyExt;
use tonic::{Status, body::Body};

use super::{PREFIX, Parcels, inflate, prefix, stall::Activity};

/// The most of a large reply that is copied for h2 at a time. A slice would keep all of it alive.
const PIECE: usize = 128 << 10;

/// The caller has cancelled, or the connection is lost.
#[derive(Debug)]
pub(super) struct Gone;

impl From<h2::Error> for Gone {
    fn from(_: h2::Error) -> Self {
        Self
    }
}

#[derive(Debug)]
pub(super) struct Outflow<'a> {
    respond: SendResponse<Bytes>,
    /// Set once the headers have gone.
    stream: Option<SendStream<Bytes>>,
    /// Bytes that wait for room. They are kept here so that they outlive an interrupted relay.
    unsent: Bytes,
    activity: &'a Activity,
}

impl<'a> Outflow<'a> {
    pub(super) fn new(respond: SendResponse<Bytes>, activity: &'a Activity) -> Self {
        Self { respond, stream: None, unsent: Bytes::new(), activity }
    }

    /// Sends the handler's response, from its headers to its trailers.
    pub(super) async fn relay(
        &mut self,
        response: impl Future<Output = Response<Body>>,
        parcels: &Parcels,
    ) -> Result<(), Gone> {
        let (head, mut body) = self.unless_gone(response).await?.into_parts();
        self.send_head(Response::from_parts(head, ()), body.is_end_stream())?;
        while let Some(frame) = self.unless_gone(body.frame()).await? {
            match frame.map(|frame| frame.into_data()) {
                Ok(Ok(messages)) => self.send_messages(messages, parcels).await?,
                Ok(Err(last)) => {
                    return self.send_trailers(last.into_trailers().unwrap_or_default());
                }
                Err(status) => return self.end(status).await,
            }
        }
        Ok(())
    }

    /// Ends the call with `status`, behind the answers already made. Only a large reply is cut off.
    pub(super) async fn end(&mut self, status: Status) -> Result<(), Gone> {
        if self.stream.is_none() {
            return self.send_head(status.into_http(), true);
        }
        self.flush().await?;
        let mut trailers = HeaderMap::new();
        status.add_header(&mut trailers).map_err(|_| Gone)?;
        self.send_trailers(trailers)
    }

    /// Sends whole messages, with each large reply in the place of its empty stand-in.
    async fn send_messages(&mut self, mut messages: Bytes, parcels: &Parcels) -> Result<(), Gone> {
        while let Some(reply) = parcels.take_reply() {
            let mut place = 0;
            while let length @ 1.. = (&messages[place + 1..]).get_u32() as usize {
                place += PREFIX + length;
            }
            self.send(messages.split_to(place)).await?;
            messages.advance(PREFIX);
            self.send(Bytes::copy_from_slice(&prefix(reply.len()))).await?;
            for piece in reply.chunks(PIECE) {
                self.send(Bytes::copy_from_slice(piece)).await?;
            }
        }
        self.send(messages).await
    }

    async fn send(&mut self, bytes: Bytes) -> Result<(), Gone> {
        self.unsent = bytes;
        self.flush().await
    }

    async fn flush(&mut self) -> Result<(), Gone> {
        let stream = self.stream.as_mut().ok_or(Gone)?;
        while !self.unsent.is_empty() {
            stream.reserve_capacity(self.unsent.len());
            while stream.capacity() == 0 {
                poll_fn(|cx| stream.poll_capacity(cx)).await.ok_or(Gone)??;
            }
            let piece = self.unsent.split_to(stream.capacity().min(self.unsent.len()));
            self.activity.moved(piece.len());
            stream.send_data(piece, false)?;
        }
        Ok(())
    }

    fn send_head(&mut self, mut head: Response<()>, is_all: bool) -> Result<(), Gone> {
        head.headers_mut()
            .insert("grpc-accept-encoding", HeaderValue::from_static(inflate::ACCEPTED));
        self.stream = Some(self.respond.send_response(head, is_all)?);
        Ok(())
    }

    fn send_trailers(&mut self, trailers: HeaderMap) -> Result<(), Gone> {
        Ok(self.stream.as_mut().ok_or(Gone)?.send_trailers(trailers)?)
    }

    async fn unless_gone<T>(&mut self, step: impl Future<Output = T>) -> Result<T, Gone> {
        let mut step = pin!(step);
        poll_fn(|cx| match self.poll_reset(cx) {
            Poll::Ready(_) => Poll::Ready(Err(Gone)),
            Poll::Pending => step.as_mut().poll(cx).map(Ok),
        })
        .await
    }

    fn poll_reset(&mut self, cx: &mut Context<'_>) -> Poll<Result<Reason, h2::Error>> {
        match &mut self.stream {
            Some(stream) => stream.poll_reset(cx),
            None => self.respond.poll_reset(cx),
        }
    }
}
