//! The ledger's invariants, first by example and then in random schedules.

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
        let (sender, grant) = oneshot::channel();
        Asking { id: self.open(holder, length, sender), grant }
    }

    fn solve(&mut self, request: &Asking, memory: usize, reply: usize) -> Asking {
        assert!(request.is_granted());
        let (sender, grant) = oneshot::channel();
        self.grow(request.id, Need { memory, reply }, sender);
        Asking { id: request.id, grant }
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
}

#[test]
fn uploads_share_a_quarter_of_the_budget() {
    let mut ledger = Ledger::new(1600);
    let held = [(); 3].map(|()| {
        let holder = Holder::unique();
        (0..1000).filter(|_| ledger.upload(holder, 1).is_granted()).count()
    });
    assert_eq!(held, [300, 75, 19]);
}

#[test]
fn an_upload_past_any_share_is_admitted_alone_and_leaves_a_share_for_others() {
    let mut ledger = Ledger::new(1600);
    let earlier = ledger.upload(Holder::unique(), 10);
    let huge = ledger.upload(Holder::unique(), 1400);
    assert!(!huge.is_granted());
    ledger.close(earlier.id);
    assert!(huge.is_granted() && ledger.upload(Holder::unique(), 75).is_granted());
}

#[test]
fn an_upload_past_any_share_is_not_starved_by_small_ones_that_overlap() {
    let mut ledger = Ledger::new(1600);
    let earlier = ledger.upload(Holder::unique(), 10);
    let huge = ledger.upload(Holder::unique(), 500);
    let later = ledger.upload(Holder::unique(), 10);
    assert!(later.is_granted() && !huge.is_granted());
    ledger.close(earlier.id);
    assert!(huge.is_granted());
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
    let mut ledger = Ledger::new(1600);
    let other = Holder::unique();
    let [running, later] = [(); 2].map(|()| ledger.upload(other, 10));
    let running = ledger.solve(&running, 300, 0);
    let large = ledger.upload(Holder::unique(), 100);
    let large = ledger.solve(&large, 1400, 0);
    let later = ledger.solve(&later, 30, 0);
    let upload = ledger.upload(Holder::unique(), 10);
    assert!(!large.is_granted() && !later.is_granted() && !upload.is_granted());
    ledger.close(running.id);
    assert!(large.is_granted() && later.is_granted() && upload.is_granted());
}

#[test]
fn a_solve_that_waits_for_a_slow_caller_lets_each_other_caller_pass_with_one_request() {
    let mut ledger = Ledger::new(1600);
    let other = Holder::unique();
    let _slow = ledger.upload(Holder::unique(), 250);
    let large = ledger.upload(Holder::unique(), 100);
    let large = ledger.solve(&large, 1400, 0);
    let [first, second] = [(); 2].map(|()| ledger.upload(other, 10));
    assert!(ledger.solve(&first, 30, 0).is_granted() && !second.is_granted());
    ledger.close(first.id);
    assert!(second.is_granted() && !large.is_granted());
}

#[test]
fn a_game_that_needs_nearly_all_is_not_starved_by_streams_of_smaller_ones() {
    let mut ledger = Ledger::new(1600);
    let callers = [(); 4].map(|()| Holder::unique());
    let large = ledger.upload(Holder::unique(), 100);
    let mut small: Vec<_> =
        (0..20).map(|it| (it % 4, ledger.upload(callers[it % 4], 60))).collect();
    let large = ledger.solve(&large, 1400, 0);
    let mut running = None::<(usize, Asking)>;
    let mut finished = 0;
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
    let uploads = [(); 3].map(|()| ledger.upload(Holder::unique(), 110));
    let [mut first, mut second, mut third] = uploads.map(|it| ledger.solve(&it, 1400, 0));
    assert!(!first.is_refused() && !second.is_refused() && third.is_refused());
    ledger.close(third.id);
    assert!(first.is_granted() && !second.is_granted());
}

#[test]
fn a_solve_that_needs_less_than_its_message_cannot_lead_to_an_overdraft() {
    let mut ledger = Ledger::new(1600);
    let unsized_body = ledger.upload(Holder::unique(), 300);
    assert!(ledger.try_to_grow(unsized_body.id, Need { memory: 50, reply: 0 }));
    let other = ledger.upload(Holder::unique(), 10);
    assert!(!ledger.try_to_grow(other.id, Need { memory: 1400, reply: 0 }));
    assert_eq!(ledger.in_use(), 310);
}

#[test]
fn a_message_that_turns_out_short_gives_the_rest_back_for_good() {
    let mut ledger = Ledger::new(1600);
    let unsized_body = ledger.upload(Holder::unique(), 300);
    ledger.shrink_message(unsized_body.id, 20);
    assert!(ledger.try_to_grow(unsized_body.id, Need { memory: 50, reply: 0 }));
    let other = ledger.upload(Holder::unique(), 10);
    assert!(ledger.solve(&other, 1400, 0).is_granted());

    assert!(!ledger.solve(&unsized_body, 500, 0).is_granted());
    assert_eq!(ledger.in_use(), 1420);
}

const CAPACITY: usize = 16 << 20;

/// A request in a random schedule.
struct Scheduled {
    asking: Asking,
    /// What it takes by its own account, which the ledger must cover.
    bytes_taken: usize,
    /// What it will take once its latest grant has come.
    bytes_asked_for: usize,
    message_length: usize,
    /// The steps that are still to come, the next one last.
    steps: Vec<Step>,
}

enum Step {
    /// The message turns out to be of this length, as a chunked body's does.
    Arrive(usize),
    Solve(Need),
    Reply(usize),
}

impl Scheduled {
    /// It learns in two steps what it needs, as a compressed request does. The first may need less than
    /// the room that it asked for its message.
    fn random(ledger: &mut Ledger, holder: Holder, rng: &mut fastrand::Rng) -> Self {
        let memory = (CAPACITY / 8 * 7) >> rng.u32(0..4);
        let length = rng.usize(1024..=memory) >> rng.u32(0..6);
        let reply = rng.usize(..memory / 2);
        let unpacking = rng.usize(..=memory) >> rng.u32(0..8);
        let mut steps = vec![
            Step::Reply(reply),
            Step::Solve(Need { memory, reply }),
            Step::Solve(Need { memory: unpacking, reply: 0 }),
        ];
        if rng.bool() {
            steps.push(Step::Arrive(rng.usize(..=length)));
        }
        let asking = ledger.upload(holder, length);
        Self { asking, bytes_taken: 0, bytes_asked_for: length, message_length: length, steps }
    }

    fn bytes_held(&self) -> usize {
        if self.asking.is_granted() { self.bytes_asked_for } else { self.bytes_taken }
    }

    fn take(&mut self, step: Step, ledger: &mut Ledger) {
        let id = self.asking.id;
        match step {
            Step::Arrive(length) => {
                ledger.shrink_message(id, length);
                self.message_length = length;
                self.bytes_asked_for = length;
            }
            Step::Solve(need) => {
                self.bytes_asked_for = need.memory.max(self.message_length);
                if !ledger.try_to_grow(id, need) {
                    self.bytes_taken = self.message_length;
                    self.asking = ledger.solve(&self.asking, need.memory, need.reply);
                }
            }
            Step::Reply(length) => {
                ledger.shrink_to_reply(id, length);
                self.bytes_asked_for = length;
            }
        }
    }
}

#[test]
fn in_any_schedule_every_request_ends_within_the_budget() {
    for seed in 0..1500 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut ledger = Ledger::new(CAPACITY);
        let holders = [(); 3].map(|()| Holder::unique());
        let mut to_come = 40;
        let mut requests = Vec::<Scheduled>::new();
        while to_come > 0 || !requests.is_empty() {
            let held: usize = requests.iter().map(Scheduled::bytes_held).sum();
            assert!(held <= CAPACITY && held == ledger.in_use(), "seed {seed}");

            if to_come > 0 && (requests.is_empty() || rng.bool()) {
                let holder = holders[rng.usize(..3)];
                requests.push(Scheduled::random(&mut ledger, holder, &mut rng));
                to_come -= 1;
                continue;
            }
            let refused = requests.iter_mut().position(|request| request.asking.is_refused());
            let cancelled = (rng.u8(..30) == 0).then(|| rng.usize(..requests.len()));
            if let Some(index) = refused.or(cancelled) {
                ledger.close(requests.swap_remove(index).asking.id);
                continue;
            }
            let able = (0..requests.len()).filter(|&index| requests[index].asking.is_granted());
            let index = rng.choice(able.collect::<Vec<_>>());
            let index = index.unwrap_or_else(|| panic!("a deadlock with seed {seed}"));
            match requests[index].steps.pop() {
                Some(step) => requests[index].take(step, &mut ledger),
                None => ledger.close(requests.swap_remove(index).asking.id),
            }
        }
        assert_eq!(ledger.in_use(), 0);
    }
}
