//! The user's own way to open a connection, from `Builder::with_connector`.

use std::{fmt, io, sync::Arc};

use futures_util::future::BoxFuture;

use super::socket::Io;

#[derive(Clone)]
pub(crate) struct Connector(Arc<dyn Fn() -> ConnectFuture + Send + Sync>);

type ConnectFuture = BoxFuture<'static, io::Result<Box<dyn Io>>>;

impl Connector {
    pub(crate) fn new<F, T>(open: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = io::Result<T>> + Send + 'static,
        T: Io + 'static,
    {
        Self(Arc::new(move || {
            let connecting = open();
            Box::pin(async { Ok(Box::new(connecting.await?) as Box<dyn Io>) })
        }))
    }

    pub(super) fn open(&self) -> ConnectFuture {
        (self.0)()
    }
}

impl fmt::Debug for Connector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connector").finish_non_exhaustive()
    }
}
