//! The server's CPU time for a POST of JSON over HTTP/1.1, beside `SolveOne` over gRPC.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    path::Path,
};

use prost::{Message, bytes::Bytes};
use serde_json::{Value, json};
use treecolor_proto::{
    raw::solver_service_client::SolverServiceClient,
    v1::{self, tree::Form},
};

use crate::{
    kinds::{self, KINDS, Kind, Opening, Question},
    report,
    server::Server,
    trees::{Shape, Values},
};

const ROUNDS: usize = 5;
/// The nodes of a tree, and the calls of a round.
const SIZES: [(usize, usize); 3] = [(11, 1000), (999, 400), (40_001, 30)];

pub async fn run(binary: &Path) {
    let server = Server::treecolor(binary, &[]);
    let columns = SIZES.map(|(nodes, _)| format!("{} nodes", report::count(nodes)));
    report::head("µs of CPU for a POST (times gRPC's)", columns);
    for kind in KINDS.iter().filter(|kind| kind.question == Question::Classic) {
        let mut cells = Vec::new();
        for (nodes, calls) in SIZES {
            let opening = kinds::openings(1, nodes, (Shape::Bushy, Values::Dense)).remove(0);
            cells.push(compare(&server, kind, &opening, calls).await);
        }
        report::row(kind.name, cells);
    }
}

async fn compare(server: &Server, kind: &Kind, opening: &Opening, calls: usize) -> String {
    let protobuf = kind.request(opening);
    let post = http_request(&to_json(&protobuf));
    let mut client = SolverServiceClient::new(server.endpoint.connect().await);
    let mut socket = BufReader::new(TcpStream::connect(server.address()).unwrap());
    socket.get_ref().set_nodelay(true).unwrap();
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let clock = server.cpu_clock();
        for _ in 0..calls {
            socket.get_mut().write_all(&post).unwrap();
            assert_eq!(read_response(&mut socket)["score"]["second"], opening.score());
        }
        let as_post = clock.seconds();

        let clock = server.cpu_clock();
        for _ in 0..calls {
            let reply = client.solve_one(protobuf.clone()).await.unwrap().into_inner();
            let solution = v1::Solution::decode(reply).unwrap();
            assert_eq!(solution.score.unwrap().second(), opening.score());
        }
        rounds.push(vec![as_post, clock.seconds()]);
    }
    let seconds = report::medians(&rounds);
    let microseconds = seconds[0] * 1e6 / calls as f64;
    format!("{} ({:.1})", report::figure(microseconds), seconds[0] / seconds[1])
}

/// The JSON of a classic question.
fn to_json(protobuf: &Bytes) -> Value {
    let v1::SolveRequest { tree, root, x, .. } = Message::decode(protobuf.clone()).unwrap();
    let tree = match tree.and_then(|tree| tree.form) {
        Some(Form::Text(text)) => json!({"text": text}),
        Some(Form::LevelOrder(list)) => json!({"levelOrder": {"values": list.values}}),
        Some(Form::Root(root)) => json!({"root": nested_json(&root)}),
        Some(Form::Edges(v1::Edges { sources, targets })) => {
            json!({"edges": {"sources": sources, "targets": targets}})
        }
        None => {
            let items = root.unwrap().values.into_iter().map(|item| match item.kind {
                Some(prost_types::value::Kind::NumberValue(number)) => Some(number as i32),
                _ => None,
            });
            return json!({"root": Value::from_iter(items), "x": x});
        }
    };
    json!({"tree": tree, "x": x})
}

fn nested_json(node: &v1::TreeNode) -> Value {
    let mut object = json!({"val": node.val});
    for (key, child) in [("left", &node.left), ("right", &node.right)] {
        if let Some(child) = child {
            object[key] = nested_json(child);
        }
    }
    object
}

fn http_request(body: &Value) -> Vec<u8> {
    let body = body.to_string();
    let length = body.len();
    let request = format!(
        "POST /treecolor.v1.SolverService/SolveOne HTTP/1.1\r\nhost: localhost\r\n\
         content-type: application/json\r\ncontent-length: {length}\r\n\r\n{body}"
    );
    request.into_bytes()
}

fn read_response(socket: &mut BufReader<TcpStream>) -> Value {
    let lines = socket.lines().map(Result::unwrap);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.unwrap().parse().unwrap()];
    socket.read_exact(&mut body).unwrap();
    serde_json::from_slice(&body).unwrap()
}
