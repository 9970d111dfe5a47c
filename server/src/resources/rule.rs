//! The one rule for all that is scarce: when there is no room, the caller that holds the most gives
//! way, and among its connections the one that holds the most.

use std::{cmp::Reverse, collections::HashMap, time::Duration};

use super::holder::Holder;

/// Nothing is taken away that has been in use within this time.
pub(super) const MIN_IDLE: Duration = Duration::from_secs(1);

/// A call or a connection, and how much it holds of what is scarce.
#[derive(Clone, Debug)]
pub(super) struct Holding<T> {
    pub(super) item: T,
    pub(super) holder: Holder,
    pub(super) amount: usize,
    pub(super) idle: Duration,
}

/// All holdings in the order of the rule, whether they are in use or not.
pub(super) fn ranked<T>(mut holdings: Vec<Holding<T>>) -> Vec<Holding<T>> {
    let totals = totals(&holdings);
    holdings.sort_by_cached_key(|it| Reverse((totals(it.holder), it.idle)));
    holdings
}

/// The holdings that may be taken away, in the order in which they give way. They give way to a
/// `claimant` only if their holder has more than it has.
pub(super) fn giving_way<T>(
    holdings: Vec<Holding<T>>,
    claimant: Option<Holder>,
) -> Vec<Holding<T>> {
    let totals = totals(&holdings);
    let has_more_than_the_claimant = |holder: Holder| match claimant {
        None => true,
        Some(other) if other.caller == holder.caller => totals(holder) > totals(other),
        Some(other) => totals(holder).caller > totals(other).caller,
    };
    let may_go = |it: &Holding<T>| it.idle >= MIN_IDLE && has_more_than_the_claimant(it.holder);
    ranked(holdings).into_iter().filter(may_go).collect()
}

/// What a holder's caller has in all, and what it has on this connection.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Totals {
    caller: usize,
    connection: usize,
}

fn totals<T>(holdings: &[Holding<T>]) -> impl Fn(Holder) -> Totals + use<T> {
    let (mut by_caller, mut by_connection) = (HashMap::new(), HashMap::new());
    for Holding { holder, amount, .. } in holdings {
        *by_caller.entry(holder.caller).or_insert(0) += amount;
        *by_connection.entry(*holder).or_insert(0) += amount;
    }
    move |holder| Totals {
        caller: by_caller.get(&holder.caller).copied().unwrap_or(0),
        connection: by_connection.get(&holder).copied().unwrap_or(0),
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    const PLACES: usize = 24;

    fn place(item: usize, holder: Holder, idle_seconds: u64) -> Holding<usize> {
        Holding { item, holder, amount: 1, idle: Duration::from_secs(idle_seconds) }
    }

    #[test]
    fn the_largest_caller_is_first_then_its_largest_connection_then_the_longest_idle() {
        let (small, large) = (Holder::unique(), Holder::unique());
        let other = large.reconnected();
        let held = [(small, 99), (other, 50), (large, 2), (large, 0), (large, 3)];
        let held = || (0..).zip(held).map(|(item, (holder, idle))| place(item, holder, idle));
        let order = |claimant| {
            let holdings = giving_way(held().collect(), claimant);
            holdings.iter().map(|it| it.item).collect::<Vec<_>>()
        };
        assert_eq!(order(None), [4, 2, 1, 0]);
        assert_eq!(order(Some(small)), [4, 2, 1]);
        assert_eq!(order(Some(other)), [4, 2]);
        assert_eq!(order(Some(large)), [0; 0]);
    }

    /// Callers of very different greed ask for places, use them and let them lie, in a random order.
    #[test]
    fn in_any_sequence_a_caller_below_its_even_share_gets_a_place_unless_the_larger_are_busy() {
        for seed in 0..300 {
            let mut rng = Rng::with_seed(seed);
            let callers = [(); 4].map(|()| Holder::unique());
            let holders = [callers, callers.map(Holder::reconnected)].concat();
            let mut held = Vec::<Holding<usize>>::new();
            for step in 0..400 {
                for holding in &mut held {
                    holding.idle = (holding.idle + MIN_IDLE / 4) * u32::from(rng.u8(..10) > 0);
                }
                held.retain(|_| rng.u8(..100) > 0);
                let claimant = holders[rng.usize(..holders.len()) >> rng.u8(..4)];
                if held.len() == PLACES {
                    let count =
                        |of: Holder| held.iter().filter(|it| it.holder.caller == of.caller).count();
                    let idle = held.iter().filter(|it| it.idle >= MIN_IDLE);
                    let most_with_idle = idle.map(|it| count(it.holder)).max().unwrap_or(0);
                    let Some(loser) = giving_way(held.clone(), Some(claimant)).into_iter().next()
                    else {
                        assert!(most_with_idle <= count(claimant), "seed {seed}: locked out");
                        continue;
                    };
                    assert!(loser.idle >= MIN_IDLE && loser.holder != claimant, "seed {seed}");
                    assert_eq!(count(loser.holder), most_with_idle, "seed {seed}");
                    assert!(count(loser.holder) >= count(claimant), "seed {seed}");
                    held.retain(|it| it.item != loser.item);
                }
                held.push(place(step, claimant, 0));
            }
        }
    }
}
