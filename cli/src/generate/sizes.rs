//! How large the trees are.

use std::str::FromStr;

use fastrand::Rng;

/// The largest tree that a server takes by default. A tree is held whole, so this bounds the memory.
const MOST_NODES: u32 = 20_000_000;

/// The sizes from `min` to `max` in steps of two, both included.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sizes {
    min: u32,
    max: u32,
}

impl Sizes {
    /// The sizes at which solutions go wrong most often: the smallest, the next, and the largest.
    pub(super) fn edge_cases(self) -> [u32; 3] {
        [self.min, self.max.min(self.min + 2), self.max]
    }

    /// Picks a random size. It is at least `fewest`, which must be odd, unless every size is
    /// smaller.
    pub(super) fn pick(self, fewest: u32, rng: &mut Rng) -> u32 {
        let min = fewest.clamp(self.min, self.max);
        min + 2 * rng.u32(..=(self.max - min) / 2)
    }
}

impl FromStr for Sizes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((min, max)) = text.split_once("..") else {
            return size(text).map(|size| Self { min: size, max: size });
        };
        let min = size(min)?;
        let max = size(max)?;
        if min > max {
            return Err(format!("the smaller size comes first, as in {max}..{min}"));
        }
        // The range is narrowed to odd sizes.
        let min = if min % 2 == 0 { min + 1 } else { min };
        let max = if max % 2 == 0 { max - 1 } else { max };
        if min > max {
            return Err("that range holds no odd size; give one such as 5..15, or one size".into());
        }
        Ok(Self { min, max })
    }
}

/// Reads a number of nodes.
pub(crate) fn size(text: &str) -> Result<u32, String> {
    let size = text.trim().parse().ok().filter(|size| (1..=MOST_NODES).contains(size));
    size.ok_or_else(|| format!("a size is a number from 1 to {MOST_NODES}"))
}
