//! Reading a server's metrics.

use std::{
    io::{Read, Write},
    net::{SocketAddr, TcpStream},
};

/// The value of `treecolor_{name}` at a metrics endpoint. This blocks until the server answers.
pub fn scrape(endpoint: SocketAddr, name: &str) -> f64 {
    let prefix = format!("treecolor_{name} ");
    page(endpoint).lines().find_map(|line| line.strip_prefix(&prefix)).unwrap().parse().unwrap()
}

pub fn page(endpoint: SocketAddr) -> String {
    let mut socket = TcpStream::connect(endpoint).unwrap();
    socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
    let mut page = String::new();
    socket.read_to_string(&mut page).unwrap();
    page
}
