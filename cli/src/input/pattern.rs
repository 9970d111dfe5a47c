//! Regular expressions that are written in the source.

/// A [`Regex`](regex::Regex) that is compiled when it is first used.
macro_rules! pattern {
    ($text:literal) => {{
        #[allow(clippy::expect_used, reason = "the pattern is a constant")]
        static REGEX: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($text).expect("a valid pattern"));
        &*REGEX
    }};
}

pub(super) use pattern;
