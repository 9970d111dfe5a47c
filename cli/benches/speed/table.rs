//! The server's CPU time on one stream, beside a plain server's, for every kind of request.

use futures_util::stream;
use prost::{Message, bytes::Bytes};
use tonic::transport::Channel;
use treecolor_proto::{raw::solver_service_client::SolverServiceClient, v1};

use crate::{
    baselines,
    cpu::CpuClock,
    kinds::{self, KINDS, TREES},
    load::channel,
    median,
    process::Process,
    trees::Tree,
};

const SIZES: [usize; 3] = [99, 10_001, 1_000_001];
const ROUNDS: usize = 3;
const NODES_A_ROUND: usize = 1_000_000;

/// A server, with the replies that it has given to the requests at hand.
struct Contender {
    process: Process,
    client: SolverServiceClient<Channel>,
    checked: Vec<Bytes>,
}

/// Prints each measurement, and then for each kind and size the range over the four kinds of tree.
pub async fn run(sizes: &[usize]) {
    let sizes = if sizes.is_empty() { &SIZES } else { sizes };
    let ours = Process::serve(&["--max-listed-moves", &sizes.iter().max().unwrap().to_string()]);
    let mut both = [Contender::new(ours).await, Contender::new(baselines::start("plain")).await];
    let mut cells = vec![vec![Vec::new(); sizes.len()]; KINDS.len()];
    println!(
        "\n| request | nodes | tree | ns a node | plain | times as fast |\n|---|---|---|---|---|---|"
    );
    for (column, &nodes) in sizes.iter().enumerate() {
        for trees in TREES {
            let openings = kinds::openings(nodes, trees);
            for (&(name, form, question), row) in KINDS.iter().zip(&mut cells) {
                if kinds::is_within_plain(form, trees.0, nodes) {
                    let request = |(tree, x): &(Tree, _)| kinds::request(tree, *x, form, question);
                    let requests: Vec<_> = openings.iter().map(request).collect();
                    let [ours, plain] = compare(&mut both, &openings, &requests).await;
                    let ratio = plain / ours;
                    println!(
                        "| {name} | {nodes} | {trees:?} | {ours:.1} | {plain:.1} | {ratio:.1} |"
                    );
                    row[column].push([ours, ratio]);
                }
            }
        }
    }

    let heads: String = sizes.iter().map(|nodes| format!(" {nodes} nodes |")).collect();
    println!("\n| ns a node (times as fast) |{heads}\n|---|{}", "---|".repeat(sizes.len()));
    for ((name, ..), row) in KINDS.iter().zip(cells) {
        let range = |cell: &[[f64; 2]], figure: usize, digits: usize| {
            let figures = || cell.iter().map(|figures| figures[figure]);
            let (low, high) = (figures().fold(f64::MAX, f64::min), figures().fold(0.0, f64::max));
            format!("{low:.digits$}–{high:.digits$}")
        };
        let cell = |cell: &Vec<_>| format!(" {} ({}) |", range(cell, 0, 0), range(cell, 1, 1));
        println!("| {name} |{}", row.iter().map(cell).collect::<String>());
    }
}

/// Each server's nanoseconds a node. They take turns, so that both meet the same noise.
async fn compare(
    both: &mut [Contender; 2],
    openings: &[(Tree, usize)],
    requests: &[Bytes],
) -> [f64; 2] {
    // This round also warms the servers up.
    for contender in &mut *both {
        contender.checked = contender.send(requests, 1).await;
    }
    for (index, (tree, x)) in openings.iter().enumerate() {
        let mut replies = both.each_ref().map(|it| it.checked[index].clone()).to_vec();
        replies.dedup();
        for reply in replies {
            match v1::SolveResponse::decode(reply).unwrap().result.unwrap() {
                v1::solve_response::Result::Solution(solution) => {
                    kinds::check(tree, *x, &requests[index], solution);
                }
                rejection => panic!("{rejection:?}"),
            }
        }
    }

    let nodes = openings.len() * openings[0].0.values.len();
    let repeats = NODES_A_ROUND.div_ceil(nodes);
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (contender, times) in both.iter_mut().zip(&mut times) {
            let clock = CpuClock::start(&contender.process);
            let replies = contender.send(requests, repeats).await;
            times.push(clock.seconds() * 1e9 / (nodes * repeats) as f64);
            assert!(replies.chunks(requests.len()).all(|it| it == contender.checked));
        }
    }
    times.map(median)
}

impl Contender {
    async fn new(process: Process) -> Self {
        let client = SolverServiceClient::new(channel(&process.address).await);
        Self { process, client: client.max_decoding_message_size(usize::MAX), checked: Vec::new() }
    }

    async fn send(&mut self, requests: &[Bytes], repeats: usize) -> Vec<Bytes> {
        let requests = vec![requests; repeats].concat();
        let (count, mut replies) = (requests.len(), Vec::new());
        let mut stream = self.client.solve(stream::iter(requests)).await.unwrap().into_inner();
        while let Some(reply) = stream.message().await.unwrap() {
            replies.push(reply);
        }
        assert_eq!(replies.len(), count);
        replies
    }
}
