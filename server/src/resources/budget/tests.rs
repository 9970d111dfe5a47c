use tokio::sync::oneshot::{Receiver, error::TryRecvError};

use super::*;

/// A request, and the grant that it has asked for last.
struct Asking {
    id: AccountId,
    grant: Receiver<()>,
}

impl Asking {
    fn is_granted(&self) -> bool {
        !self.grant.is_empty()
    }

    fn is_refused(&mut self) -> bool {
        !self.is_granted() && self.grant.try_recv() == Err(TryRecvError::Closed)
    }
}

impl Ledger {
    fn upload(&mut self, holder: Holder, length: usize) -> Asking {
        let id = self.open(holder, length);
        self.asking(id, Claim::Upload(length))
    }

    fn solve(&mut self, request: &Asking, memory: usize, reply: usize) -> Asking {
        assert!(request.is_granted());
        self.asking(request.id, Claim::Solve(Need { memory, reply }))
    }

    /// Takes a request as far as it can go: to an unread reply, if nothing makes it wait.
    fn leave_unread(&mut self, holder: Holder, length: usize, memory: usize, reply: usize) -> bool {
        let upload = self.upload(holder, length);
        let is_solved = upload.is_granted() && self.solve(&upload, memory, reply).is_granted();
        if is_solved {
            self.shrink_to_reply(upload.id, reply);
        }
        is_solved
    }

    fn asking(&mut self, id: AccountId, claim: Claim) -> Asking {
        let (sender, grant) = oneshot::channel();
        self.ask(id, claim, sender);
        Asking { id, grant }
    }
}

#[test]
fn uploads_share_half_of_the_budget() {
    let mut ledger = Ledger::new(1600);
    let held = [(); 3].map(|()| {
        let holder = Holder::unique();
        (0..1000).filter(|_| ledger.upload(holder, 1).is_granted()).count()
    });
    assert_eq!(held, [600, 150, 38]);
}

#[test]
fn an_upload_past_any_share_is_admitted_alone_and_leaves_a_share_for_others() {
    let mut ledger = Ledger::new(1600);
    let earlier = ledger.upload(Holder::unique(), 10);
    let huge = ledger.upload(Holder::unique(), 1400);
    assert!(!huge.is_granted());
    ledger.close(earlier.id);
    assert!(huge.is_granted() && ledger.upload(Holder::unique(), 150).is_granted());
}

#[test]
fn a_slow_upload_keeps_no_other_of_its_size_waiting() {
    let mut ledger = Ledger::new(256);
    assert!(ledger.upload(Holder::unique(), 20).is_granted());
    assert!(ledger.leave_unread(Holder::unique(), 20, 65, 0));
}

#[test]
fn three_callers_who_leave_replies_unread_do_not_block_a_fourth() {
    let mut ledger = Ledger::new(1600);
    let replies = [(); 3].map(|()| {
        let holder = Holder::unique();
        (0..100).filter(|_| ledger.leave_unread(holder, 10, 200, 50)).count()
    });
    assert_eq!(replies, [12, 3, 1]);
    assert!(ledger.leave_unread(Holder::unique(), 100, 700, 300));
}

#[test]
fn a_solve_that_waits_for_running_ones_is_not_passed() {
    let (mut ledger, other) = (Ledger::new(1600), Holder::unique());
    let [running, later] = [(); 2].map(|()| ledger.upload(other, 10));
    let running = ledger.solve(&running, 300, 0);
    let large = ledger.upload(Holder::unique(), 100);
    let large = ledger.solve(&large, 1400, 0);
    let (later, upload) = (ledger.solve(&later, 30, 0), ledger.upload(Holder::unique(), 10));
    assert!(!large.is_granted() && !later.is_granted() && !upload.is_granted());
    ledger.close(running.id);
    assert!(large.is_granted() && later.is_granted() && upload.is_granted());
}

#[test]
fn a_solve_that_waits_for_a_slow_caller_lets_each_other_caller_pass_with_one_request() {
    let (mut ledger, other) = (Ledger::new(1600), Holder::unique());
    let _slow = ledger.upload(Holder::unique(), 300);
    let large = ledger.upload(Holder::unique(), 100);
    let large = ledger.solve(&large, 1400, 0);
    let [first, second] = [(); 2].map(|()| ledger.upload(other, 10));
    assert!(ledger.solve(&first, 30, 0).is_granted() && !second.is_granted());
    ledger.close(first.id);
    assert!(second.is_granted() && !large.is_granted());
}

#[test]
fn a_game_that_needs_nearly_all_is_not_starved_by_streams_of_smaller_ones() {
    let (mut ledger, callers) = (Ledger::new(1600), [(); 4].map(|()| Holder::unique()));
    let large = ledger.upload(Holder::unique(), 100);
    let mut small: Vec<_> =
        (0..20).map(|it| (it % 4, ledger.upload(callers[it % 4], 60))).collect();
    let large = ledger.solve(&large, 1400, 0);
    let (mut running, mut finished) = (None::<(usize, Asking)>, 0);
    while !large.is_granted() {
        // One is always being solved, and each that ends is followed by a new one.
        let next = small.iter().position(|(_, it)| it.is_granted()).map(|it| small.remove(it));
        let next = next.map(|(caller, upload)| (caller, ledger.solve(&upload, 200, 0)));
        if let Some((caller, solved)) = std::mem::replace(&mut running, next) {
            ledger.close(solved.id);
            small.push((caller, ledger.upload(callers[caller], 60)));
        }
        finished += 1;
        assert!(finished < 40, "it is starved");
    }
}

#[test]
fn the_newest_is_refused_if_the_messages_that_wait_could_never_all_be_solved() {
    let mut ledger = Ledger::new(1600);
    let uploads = [(); 3].map(|()| ledger.upload(Holder::unique(), 150));
    let [mut first, mut second, mut third] = uploads.map(|it| ledger.solve(&it, 1400, 0));
    assert!(!first.is_refused() && !second.is_refused() && third.is_refused());
    ledger.close(third.id);
    assert!(first.is_granted() && !second.is_granted());
}

/// Requests take their steps in a random order. Some are cancelled, and some, as compressed ones
/// do, learn in two steps what they need.
#[test]
fn in_any_schedule_every_request_ends_within_the_budget() {
    const CAPACITY: usize = 16 << 20;
    for seed in 0..1500 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut ledger = Ledger::new(CAPACITY);
        let connections = [(); 3].map(|()| Holder::unique());
        let (mut to_come, mut requests) = (40, Vec::<(Asking, Vec<Need>)>::new());
        while to_come > 0 || !requests.is_empty() {
            assert!(ledger.in_use() <= CAPACITY, "seed {seed}");
            if to_come > 0 && (requests.is_empty() || rng.bool()) {
                let most = (CAPACITY / 8 * 7) >> rng.u32(0..4);
                let length = rng.usize(1024..=most) >> rng.u32(0..6);
                let last = Need { memory: most, reply: rng.usize(..most / 2) };
                let needs = vec![last, Need { memory: rng.usize(length..=most), reply: 0 }];
                requests.push((ledger.upload(connections[rng.usize(..3)], length), needs));
                to_come -= 1;
                continue;
            }
            let cancelled = (rng.u8(..30) == 0).then(|| rng.usize(..requests.len()));
            if let Some(index) = requests.iter_mut().position(|it| it.0.is_refused()).or(cancelled)
            {
                ledger.close(requests.swap_remove(index).0.id);
                continue;
            }
            let able = (0..requests.len()).filter(|&index| requests[index].0.is_granted());
            let index = rng.choice(able.collect::<Vec<_>>());
            let index = index.unwrap_or_else(|| panic!("a deadlock with seed {seed}"));
            let (request, needs) = &mut requests[index];
            match needs.pop() {
                Some(need) if ledger.try_to_grow(request.id, need) => {}
                Some(need) => *request = ledger.asking(request.id, Claim::Solve(need)),
                None if rng.bool() => ledger.shrink_to_reply(request.id, rng.usize(..1 << 20)),
                None => ledger.close(requests.swap_remove(index).0.id),
            }
        }
        assert_eq!(ledger.in_use(), 0);
    }
}
