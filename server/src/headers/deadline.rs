//! A call's deadline. tonic's ends at the response headers, and ours holds for the whole of a stream.

use std::time::Duration;

use http::HeaderMap;
use tokio::time::Instant;

/// A `grpc-timeout` that cannot be read sets no deadline.
pub(crate) fn of(headers: &HeaderMap) -> Option<Instant> {
    let timeout = parse(headers.get("grpc-timeout")?.to_str().ok()?)?;
    Instant::now().checked_add(timeout)
}

fn parse(timeout: &str) -> Option<Duration> {
    let (count, unit) = timeout.split_at_checked(timeout.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unit_of_the_protocol_is_read() {
        for timeout in ["1H", "60M", "3600S", "3600000m"] {
            assert_eq!(parse(timeout), Some(Duration::from_secs(3600)));
        }
        assert_eq!(parse("1500u"), parse("1500000n"));
        assert_eq!(["", "S", "5", "-5S", "5s", "5é"].map(parse), [None; 6]);
    }
}
