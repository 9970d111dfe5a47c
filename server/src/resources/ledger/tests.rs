use tokio::sync::oneshot::Receiver;

use super::*;

const MIB: usize = 1 << 20;

/// A request, and the grant that it has asked for last.
struct Asking {
    id: AccountId,
    grant: Receiver<()>,
}

impl Asking {
    fn is_granted(&self) -> bool {
        !self.grant.is_empty()
    }
}

impl Ledger {
    fn upload(&mut self, holder: Holder, length: usize, worst_case: usize) -> Asking {
        let id = self.open(holder, length, worst_case);
        self.asking(id, Purpose::Upload, length)
    }

    fn lone_upload(&mut self, length: usize, worst_case: usize) -> Asking {
        self.upload(Holder::unique(), length, worst_case)
    }

    fn asking(&mut self, id: AccountId, purpose: Purpose, bytes: usize) -> Asking {
        let (sender, grant) = oneshot::channel();
        self.ask(id, purpose, bytes, sender);
        Asking { id, grant }
    }
}

#[test]
fn one_request_can_have_seven_eighths() {
    let mut ledger = Ledger::new(160 * MIB);
    let request = ledger.lone_upload(140 * MIB, usize::MAX);
    assert_eq!(ledger.largest_permit(), 140 * MIB);
    assert!(request.is_granted() && ledger.try_to_grow(request.id, 140 * MIB));
}

#[test]
fn an_upload_waits_only_if_it_could_lead_to_a_deadlock() {
    for (length, is_admitted) in [(10 * MIB, true), (10 * MIB + 1, false)] {
        let mut ledger = Ledger::new(160 * MIB);
        assert!(ledger.lone_upload(20 * MIB, usize::MAX).is_granted());
        assert_eq!(ledger.lone_upload(length, usize::MAX).is_granted(), is_admitted);
    }
    let mut ledger = Ledger::new(160 * MIB);
    assert!(ledger.lone_upload(20 * MIB, usize::MAX).is_granted());
    assert!(ledger.lone_upload(50 * MIB, 130 * MIB).is_granted(), "it can be solved first");
}

#[test]
fn a_whole_message_that_waits_holds_back_all_but_modest_requests() {
    let mut ledger = Ledger::new(160 * MIB);
    let [running, whole] = [(); 2].map(|()| ledger.lone_upload(10 * MIB, 100 * MIB));
    assert!(ledger.try_to_grow(running.id, 100 * MIB));
    let whole = ledger.asking(whole.id, Purpose::Solve, 100 * MIB);
    let large = ledger.lone_upload(5 * MIB + 1, 20 * MIB);
    let modest = ledger.lone_upload(MIB, 20 * MIB);
    assert!(!whole.is_granted() && !large.is_granted() && modest.is_granted());
    assert!(!ledger.try_to_grow(modest.id, 5 * MIB + 1) && ledger.try_to_grow(modest.id, 5 * MIB));

    ledger.shrink_to_reply(running.id, MIB);
    assert!(whole.is_granted() && large.is_granted());
}

#[test]
fn one_caller_cannot_fill_the_budget_with_uploads() {
    let (mut ledger, hog) = (Ledger::new(160 * MIB), Holder::unique());
    (0..1000).for_each(|_| _ = ledger.upload(hog, MIB, 30 * MIB));
    assert_eq!(ledger.in_use(), 60 * MIB + 5 * MIB);
    let bystander = ledger.lone_upload(20 * MIB, 60 * MIB);
    assert!(bystander.is_granted() && ledger.try_to_grow(bystander.id, 60 * MIB));
}

#[test]
fn uploads_that_could_need_all_the_budget_leave_room_for_others() {
    let (mut ledger, hog) = (Ledger::new(288 * MIB), Holder::unique());
    (0..8).for_each(|_| _ = ledger.upload(hog, 10 * MIB, usize::MAX));
    assert!(ledger.lone_upload(10 * MIB, usize::MAX).is_granted(), "the hog has only one");
    assert!(!ledger.lone_upload(10 * MIB, usize::MAX).is_granted());
    assert!(ledger.lone_upload(20 * MIB, 200 * MIB).is_granted(), "it can be solved before them");
}

#[test]
fn one_caller_cannot_fill_the_budget_with_unread_replies() {
    let (mut ledger, hog) = (Ledger::new(160 * MIB), Holder::unique());
    for _ in 0..20 {
        let request = ledger.upload(hog, MIB, 30 * MIB);
        if ledger.try_to_grow(request.id, 30 * MIB) {
            ledger.shrink_to_reply(request.id, 10 * MIB);
        }
    }
    assert_eq!(ledger.in_use(), 9 * 10 * MIB + 11 * MIB);
}

#[test]
fn a_waiter_is_kept_waiting_only_by_those_whose_leaving_would_let_it_in() {
    let mut ledger = Ledger::new(160 * MIB);
    let [large, small, waiter] = [(); 3].map(|()| Holder::unique());
    for (holder, length) in [(large, 120 * MIB), (small, MIB), (waiter, 40 * MIB)] {
        assert_eq!(ledger.upload(holder, length, length).is_granted(), holder != waiter);
    }
    assert_eq!(ledger.kept_waiting_by(&[large].into()), Some(waiter));
    assert_eq!(ledger.kept_waiting_by(&[small].into()), None);
}

/// Requests take their steps in a random order. Some are cancelled, and some, as compressed ones
/// do, learn in two steps what they need.
#[test]
fn in_any_schedule_every_request_finishes_within_the_budget() {
    const CAPACITY: usize = 16 * MIB;
    for seed in 0..1500 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut ledger = Ledger::new(CAPACITY);
        let connections = [(); 3].map(|()| Holder::unique());
        let (mut to_come, mut requests) = (40, Vec::<(Asking, Vec<usize>)>::new());
        while to_come > 0 || !requests.is_empty() {
            assert!(ledger.in_use() <= CAPACITY, "seed {seed}");
            if to_come > 0 && (requests.is_empty() || rng.bool()) {
                let worst_case = ledger.largest_permit() >> rng.u32(0..4);
                let length = rng.usize(1024..=worst_case) >> rng.u32(0..6);
                let most = if rng.bool() { worst_case } else { rng.usize(length..=worst_case) };
                let needs = vec![most, rng.usize(length..=most)];
                let connection = connections[rng.usize(..3)];
                requests.push((ledger.upload(connection, length, worst_case), needs));
                to_come -= 1;
                continue;
            }
            if rng.u8(..30) == 0 {
                ledger.close(requests.swap_remove(rng.usize(..requests.len())).0.id);
                continue;
            }
            let able = (0..requests.len()).filter(|&index| requests[index].0.is_granted());
            let index = rng.choice(able.collect::<Vec<_>>());
            let index = index.unwrap_or_else(|| panic!("a deadlock with seed {seed}"));
            let (request, needs) = &mut requests[index];
            match needs.pop() {
                Some(bytes) if ledger.try_to_grow(request.id, bytes) => {}
                Some(bytes) => *request = ledger.asking(request.id, Purpose::Solve, bytes),
                None if rng.bool() => ledger.shrink_to_reply(request.id, rng.usize(..MIB)),
                None => ledger.close(requests.swap_remove(index).0.id),
            }
        }
        assert_eq!(ledger.in_use(), 0);
    }
}
