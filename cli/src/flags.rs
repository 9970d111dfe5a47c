//! Reading the values of limits. None of them can be zero.

use std::time::Duration;

use bytesize::ByteSize;
use clap::builder::RangedU64ValueParser;

pub(crate) fn count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..)
}

pub(crate) fn size(text: &str) -> Result<usize, &'static str> {
    let bytes = text.parse::<ByteSize>().ok().and_then(|size| usize::try_from(size.0).ok());
    bytes.filter(|&bytes| bytes > 0).ok_or("give a size above 0, such as 512MiB")
}

pub(crate) fn time(text: &str) -> Result<Duration, &'static str> {
    let time = humantime::parse_duration(text).ok();
    time.filter(|time| !time.is_zero()).ok_or("give a time above 0, such as 30s")
}
