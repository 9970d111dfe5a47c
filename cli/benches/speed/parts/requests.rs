//! The server's CPU time on one stream, beside a plain server's, for every kind of request.

use futures_util::{TryStreamExt, stream};
use prost::{Message, bytes::Bytes};
use tonic::transport::Channel;
use treecolor_proto::raw::solver_service_client::SolverServiceClient;

use crate::{
    Options,
    baselines::Baseline,
    games::solution_of,
    kinds::{self, Form, KINDS, Kind, Opening, Question, TREES},
    report,
    server::Server,
    trees::{Shape, Values},
};

const SIZES: [usize; 3] = [99, 10_001, 1_000_001];
const HUGE_SIZES: [usize; 2] = [1_000_001, 10_000_001];
const ROUNDS: usize = 3;
const NODES_A_ROUND: usize = 2_000_000;

const HUGE_ROWS: [(&str, Form, (Shape, Values)); 4] = [
    ("a list, values 1 to n", Form::LevelOrder, (Shape::Bushy, Values::Dense)),
    ("a list, random values", Form::LevelOrder, (Shape::Bushy, Values::Sparse)),
    ("a chain of edges, values 1 to n", Form::Edges, (Shape::Deep, Values::Dense)),
    ("a chain of edges, random values", Form::Edges, (Shape::Deep, Values::Sparse)),
];

#[derive(Clone, Copy)]
struct Measurement {
    /// Our server's CPU time for a node.
    nanoseconds: f64,
    /// How many times as fast as the other server that is.
    speedup: f64,
}

/// A server, and a client of it that leaves messages encoded.
struct Contender {
    server: Server,
    client: SolverServiceClient<Channel>,
}

/// Prints, for each kind of request and each size, the range over the four kinds of tree.
pub async fn every_kind(options: &Options) {
    let sizes = if options.sizes.is_empty() { &SIZES[..] } else { &options.sizes };
    let kinds: Vec<_> = KINDS.into_iter().filter(|kind| is_wanted(kind, options)).collect();
    let mut contenders = contenders(options, sizes).await;
    let mut table = vec![vec![Vec::new(); sizes.len()]; kinds.len()];
    if options.details {
        report::head("request", ["nodes", "tree", "ns a node", "times as fast"]);
    }
    for (column, &nodes) in sizes.iter().enumerate() {
        for trees in TREES {
            // There are too many small trees for a branch predictor to learn.
            let openings = kinds::openings((200_000 / nodes).max(2), nodes, trees);
            for (kind, row) in kinds.iter().zip(&mut table) {
                if !kinds::is_within_plain(kind.form, trees.0, nodes) {
                    continue;
                }
                let measurement = compare(&mut contenders, kind, &openings).await;
                if options.details {
                    let Measurement { nanoseconds, speedup } = measurement;
                    let cells = format!("{nodes} | {trees:?} | {nanoseconds:.1} | {speedup:.2}");
                    report::row(kind.name, [cells]);
                }
                row[column].push(measurement);
            }
        }
    }

    report::head("request", columns(sizes));
    for (kind, row) in kinds.iter().zip(&table) {
        report::row(kind.name, row.iter().map(|measurements| cell(measurements)));
    }
    let all = table.concat().concat();
    let [two, three, four] = [2.0, 3.0, 4.0]
        .map(|least| all.iter().filter(|measurement| measurement.speedup >= least).count());
    let count = all.len();
    println!(
        "\nOf these {count} cases, {two} are at least twice as fast, {three} three times and {four} four times."
    );
}

/// Prints the classic question on trees that do not fit in the cache.
pub async fn huge_trees(options: &Options) {
    let sizes = if options.sizes.is_empty() { &HUGE_SIZES[..] } else { &options.sizes };
    let mut contenders = contenders(options, sizes).await;
    report::head("tree", columns(sizes));
    for (name, form, trees) in HUGE_ROWS {
        let kind = Kind { name, form, question: Question::Classic };
        let mut cells = Vec::new();
        for &nodes in sizes {
            let openings = kinds::openings(1, nodes, trees);
            let Measurement { nanoseconds, speedup } =
                compare(&mut contenders, &kind, &openings).await;
            cells.push(format!("{} ({speedup:.1})", report::figure(nanoseconds)));
        }
        report::row(name, cells);
    }
}

fn is_wanted(kind: &Kind, options: &Options) -> bool {
    let is_among = |texts: &[String]| texts.iter().any(|text| kind.name.contains(text));
    (options.only.is_empty() || is_among(&options.only)) && !is_among(&options.skip)
}

fn columns(sizes: &[usize]) -> impl Iterator<Item = String> {
    sizes.iter().map(|&nodes| format!("{} nodes", report::count(nodes)))
}

fn cell(measurements: &[Measurement]) -> String {
    let times = measurements.iter().map(|measurement| measurement.nanoseconds);
    let speedups = measurements.iter().map(|measurement| measurement.speedup);
    format!("{} ({})", report::range(times, 0), report::range(speedups, 1))
}

/// Our server, and the one that it is compared with.
async fn contenders(options: &Options, sizes: &[usize]) -> [Contender; 2] {
    let largest = sizes.iter().max().unwrap().to_string();
    let treecolor = |binary| Server::treecolor(binary, &["--max-listed-moves", &largest]);
    let other = match &options.against {
        Some(binary) => treecolor(binary),
        None => Server::baseline(Baseline::Plain),
    };
    [Contender::new(treecolor(&options.binary)).await, Contender::new(other).await]
}

/// The servers take turns, so that both meet the same noise.
async fn compare(
    contenders: &mut [Contender; 2],
    kind: &Kind,
    openings: &[Opening],
) -> Measurement {
    let requests: Vec<_> = openings.iter().map(|opening| kind.request(opening)).collect();

    // The first replies are checked, and all later ones must equal them. This warms the servers up too.
    let ours = contenders[0].send(requests.clone()).await;
    let theirs = contenders[1].send(requests.clone()).await;
    for (index, opening) in openings.iter().enumerate() {
        let mut distinct = vec![ours[index].clone(), theirs[index].clone()];
        distinct.dedup();
        for reply in distinct {
            kinds::check(opening, &requests[index], solution_of(Message::decode(reply).unwrap()));
        }
    }

    let nodes = openings.len() * openings[0].tree.values.len();
    let repeats = NODES_A_ROUND.div_ceil(nodes);
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let mut round = Vec::new();
        for (contender, checked) in contenders.iter_mut().zip([&ours, &theirs]) {
            let clock = contender.server.cpu_clock();
            let replies = contender.send(vec![&requests[..]; repeats].concat()).await;
            round.push(clock.seconds() * 1e9 / (nodes * repeats) as f64);
            assert!(replies.chunks(requests.len()).all(|replies| replies == checked));
        }
        rounds.push(round);
    }
    let times = report::medians(&rounds);
    Measurement { nanoseconds: times[0], speedup: times[1] / times[0] }
}

impl Contender {
    async fn new(server: Server) -> Self {
        let client = SolverServiceClient::new(server.endpoint.connect().await);
        Self { server, client: client.max_decoding_message_size(usize::MAX) }
    }

    async fn send(&mut self, requests: Vec<Bytes>) -> Vec<Bytes> {
        let count = requests.len();
        let replies = self.client.solve(stream::iter(requests)).await.unwrap().into_inner();
        let replies: Vec<_> = replies.try_collect().await.unwrap();
        assert_eq!(replies.len(), count);
        replies
    }
}
