// An expression for the examples in the API reference: a client of a server in the same process.
{
    let server = treecolor_server::Server::new(Default::default()).unwrap();
    let serve = move |io| server.clone().serve_connection(io);
    treecolor_client::Builder::in_process(serve).connect().await.unwrap()
}
