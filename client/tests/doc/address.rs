// An expression for the examples in the API reference: the address of a server on a thread of its
// own.
{
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let listener = tokio::net::TcpListener::from_std(listener).unwrap();
            let server = treecolor_server::Server::new(Default::default()).unwrap();
            server.serve(listener, std::future::pending()).await
        })
    });
    address
}
