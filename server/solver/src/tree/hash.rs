//! A fast hash of node values.
//!
//! Clients choose the values, so each table gets a random key of its own. The hash is no cipher: what
//! uses it must also turn to sorting when too many values collide.

use std::hash::{BuildHasher, RandomState};

#[derive(Clone, Copy, Debug)]
pub(super) struct Key(pub(super) u64);

impl Key {
    #[inline]
    pub(super) fn random() -> Self {
        Self(RandomState::new().hash_one(()))
    }

    /// Each step can be undone, so distinct values have distinct hashes. Unlike the hashes that
    /// multiply into 128 bits, this can be computed a vector at a time.
    #[inline(always)]
    pub(super) fn hash(self, value: i32) -> u32 {
        let mixed = (value as u32 ^ self.0 as u32).wrapping_mul((self.0 >> 32) as u32 | 1);
        let mixed = (mixed ^ mixed >> 16).wrapping_mul(0x9e37_79b1);
        mixed ^ mixed >> 16
    }
}
