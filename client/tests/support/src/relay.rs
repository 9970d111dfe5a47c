//! A TCP relay that simulates a bad link.

use std::{io, time::Duration};

use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    runtime::Runtime,
    sync::mpsc,
    time::{Instant, sleep, sleep_until},
};

/// What the link does to each connection. By default it is perfect.
#[derive(Clone, Copy, Default)]
pub struct Link {
    /// The delay that is added in each direction.
    pub delay: Duration,
    /// The bytes a second toward the server.
    pub rate: Option<f64>,
    /// After this many bytes toward the server, a connection carries no more but stays open.
    pub freezes_after: Option<u64>,
    /// A connection that carries these bytes toward the server is cut.
    pub cuts_at: Option<&'static [u8]>,
}

/// A relay, which runs on a thread of its own until it is dropped.
pub struct Relay {
    pub address: String,
    runtime: Option<Runtime>,
}

impl Relay {
    pub fn start(server: &str, link: Link) -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let server = server.to_owned();
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        let runtime = builder.worker_threads(1).enable_all().build().unwrap();
        runtime.spawn(async move {
            let listener = TcpListener::from_std(listener).unwrap();
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(relay(client, server.clone(), link));
            }
        });
        Self { address, runtime: Some(runtime) }
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.runtime.take().unwrap().shutdown_background();
    }
}

async fn relay(mut client: TcpStream, server: String, link: Link) -> io::Result<()> {
    let mut server = TcpStream::connect(server).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let (from_client, to_client) = client.split();
    let (from_server, to_server) = server.split();
    let back = Link { delay: link.delay, ..Link::default() };
    tokio::try_join!(carry(from_client, to_server, link), carry(from_server, to_client, back))?;
    Ok(())
}

async fn carry(
    from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    link: Link,
) -> io::Result<()> {
    let (sender, mut under_way) = mpsc::unbounded_channel();
    let reading = async move {
        let mut from = from.take(link.freezes_after.unwrap_or(u64::MAX));
        let chunk_size = link.rate.map_or(120 << 10, |rate| (rate / 50.0) as usize);
        let mut recent = Vec::new();
        loop {
            let mut chunk = Vec::with_capacity(chunk_size);
            if from.read_buf(&mut chunk).await? == 0 {
                break;
            }
            if let Some(mark) = link.cuts_at {
                // The mark may lie across two reads.
                recent = [&recent[recent.len().saturating_sub(mark.len())..], &chunk].concat();
                if recent.windows(mark.len()).any(|bytes| bytes == mark) {
                    return Err(io::Error::from(io::ErrorKind::ConnectionAborted));
                }
            }
            if let Some(rate) = link.rate {
                sleep(Duration::from_secs_f64(chunk.len() as f64 / rate)).await;
            }
            _ = sender.send((Instant::now() + link.delay, chunk));
        }
        if from.limit() == 0 { std::future::pending().await } else { Ok(()) }
    };
    let writing = async {
        while let Some((due, chunk)) = under_way.recv().await {
            if Instant::now() < due {
                sleep_until(due).await;
            }
            to.write_all(&chunk).await?;
        }
        to.shutdown().await
    };
    tokio::try_join!(reading, writing)?;
    Ok(())
}
