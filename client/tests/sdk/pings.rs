//! Keepalive pings, on tokio's paused clock and a connection in memory.

use std::{
    io,
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, DuplexStream},
    time::{Instant, sleep},
};
use treecolor_client::{Builder, Client, ErrorKind};

use crate::fixtures::complete;

const HEADERS: u8 = 1;
const SETTINGS: u8 = 4;
const PING: u8 = 6;
const GOAWAY: u8 = 7;

/// What the mock server does about pings. It answers probes, but never a game.
#[derive(Clone, Copy)]
enum OnPing {
    Answer,
    Ignore,
    Complain,
}

/// For each ping, how many seconds its connection had then been open.
type Pings = Arc<Mutex<Vec<u64>>>;

fn client(on_ping: OnPing, retry_for: Duration) -> (Client, Pings) {
    let pings = Pings::default();
    let seen = pings.clone();
    let builder = Builder::with_connector(move || {
        let (near, far) = tokio::io::duplex(1 << 16);
        tokio::spawn(serve(far, on_ping, seen.clone()));
        async { Ok(near) }
    });
    (builder.retry_for(retry_for).connect_lazy().unwrap(), pings)
}

/// Speaks HTTP/2 frame by frame, since h2 would answer pings without showing them.
async fn serve(mut io: DuplexStream, on_ping: OnPing, pings: Pings) -> io::Result<()> {
    let frame = |kind: u8, flags: u8, stream: u8, payload: &[u8]| {
        [&[0, 0, payload.len() as u8, kind, flags, 0, 0, 0, stream], payload].concat()
    };
    let opened = Instant::now();
    io.read_exact(&mut [0; 24]).await?;
    io.write_all(&frame(SETTINGS, 0, 0, &[])).await?;
    loop {
        let mut header = [0; 9];
        io.read_exact(&mut header).await?;
        let mut payload = vec![0; usize::from(u16::from_be_bytes([header[1], header[2]]))];
        io.read_exact(&mut payload).await?;
        let [_, _, _, kind, _, _, _, _, stream] = header;
        if kind == PING {
            pings.lock().unwrap().push(opened.elapsed().as_secs());
        }
        let reply = match (kind, stream, on_ping) {
            // The probe is the first call. These are `:status: 200` and `grpc-status: 0`.
            (HEADERS, 1, _) => frame(HEADERS, 5, 1, b"\x88\x00\x0bgrpc-status\x010"),
            (PING, _, OnPing::Answer) => frame(PING, 1, 0, &payload),
            (PING, _, OnPing::Complain) => {
                // As gRPC's servers do, it names the game's call as accepted, and hangs up.
                return io
                    .write_all(&frame(GOAWAY, 0, 0, b"\0\0\0\x03\0\0\0\x0btoo_many_pings"))
                    .await;
            }
            _ => Vec::new(),
        };
        io.write_all(&reply).await?;
    }
}

#[tokio::test(start_paused = true)]
async fn pings_go_out_every_ten_seconds_but_only_while_a_call_is_open() {
    let (client, pings) = client(OnPing::Answer, Duration::MAX);
    // The call gets no response headers in all this time, and is not ended for it.
    let game = complete(100_000).deadline(Duration::from_secs(44));
    assert_eq!(client.solve(game).await.unwrap_err().kind(), ErrorKind::DeadlineExceeded);
    sleep(Duration::from_secs(600)).await;
    assert_eq!(*pings.lock().unwrap(), [10, 20, 30, 40]);
}

#[tokio::test(start_paused = true)]
async fn a_frozen_server_is_noticed_after_45_seconds() {
    let (client, _) = client(OnPing::Ignore, Duration::ZERO);
    let started = Instant::now();
    let error = client.solve(complete(100_000)).await.unwrap_err();
    assert!(error.to_string().contains("no answer for 45s"), "{error}");
    assert_eq!(started.elapsed().as_secs(), 45);
}

#[tokio::test(start_paused = true)]
async fn each_complaint_about_pings_doubles_their_interval() {
    let (client, pings) = client(OnPing::Complain, Duration::MAX);
    let game = complete(100_000).deadline(Duration::from_secs(100));
    assert_eq!(client.solve(game).await.unwrap_err().kind(), ErrorKind::DeadlineExceeded);
    assert_eq!(*pings.lock().unwrap(), [10, 20, 40]);
}
