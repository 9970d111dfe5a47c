//! For the tests of code that is compiled for several sets of vector instructions.

use fearless_simd::Level;

/// Each set of instructions that this processor can run.
pub(crate) fn all() -> impl Iterator<Item = Level> {
    let best = Level::new();
    let between = cfg_select! {
        target_arch = "x86_64" => {
            [best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)]
        }
        _ => [None],
    };
    between.into_iter().flatten().chain([Level::baseline(), best])
}
