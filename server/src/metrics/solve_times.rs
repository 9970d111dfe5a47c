//! A histogram of solve times that a call can fill on its own, and add to the shared one in one step.

use std::{fmt, sync::Mutex, time::Duration};

use prometheus_client::{
    encoding::{EncodeMetric, MetricEncoder, NoLabelSet},
    metrics::MetricType,
};

use crate::lock::lock;

/// The buckets end at 1 µs, 4 µs, 16 µs and so on, and the last one never ends.
const BUCKETS: usize = 14;

#[derive(Clone, Debug, Default)]
pub(super) struct SolveTimes {
    counts: [u64; BUCKETS],
    sum: Duration,
}

#[derive(Debug, Default)]
pub(super) struct SharedSolveTimes(Mutex<SolveTimes>);

fn upper_bound(bucket: usize) -> Duration {
    Duration::from_micros(1 << (2 * bucket))
}

impl SolveTimes {
    pub(super) fn observe(&mut self, time: Duration) {
        let bucket = (0..BUCKETS - 1).take_while(|&bucket| time > upper_bound(bucket)).count();
        self.counts[bucket] += 1;
        self.sum += time;
    }
}

impl SharedSolveTimes {
    pub(super) fn add(&self, more: SolveTimes) {
        let mut times = lock(&self.0);
        times.counts.iter_mut().zip(more.counts).for_each(|(count, more)| *count += more);
        times.sum += more.sum;
    }

    pub(super) fn snapshot(&self) -> SolveTimes {
        lock(&self.0).clone()
    }
}

impl EncodeMetric for SolveTimes {
    fn encode(&self, mut encoder: MetricEncoder<'_>) -> fmt::Result {
        let bounds = (0..BUCKETS - 1).map(|bucket| 1e-6 * upper_bound(bucket).as_micros() as f64);
        let buckets: Vec<_> = bounds.chain([f64::INFINITY]).zip(self.counts).collect();
        let (sum, count) = (self.sum.as_secs_f64(), self.counts.iter().sum());
        encoder.encode_histogram::<NoLabelSet>(sum, count, &buckets, None)
    }

    fn metric_type(&self) -> MetricType {
        MetricType::Histogram
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bucket_includes_its_upper_bound() {
        let mut times = SolveTimes::default();
        for nanoseconds in [0, 1000, 1001, 4000, 4001, u64::MAX] {
            times.observe(Duration::from_nanos(nanoseconds));
        }
        assert_eq!(times.counts, [2, 2, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1]);
    }
}
