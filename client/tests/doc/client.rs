// An expression for the examples in the API reference: a client of a server in the same process.
{
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let server = treecolor_server::Server::new(Default::default()).unwrap();
    tokio::spawn(server.serve(listener, std::future::pending()));
    treecolor_client::Client::connect(address).await.unwrap()
}
