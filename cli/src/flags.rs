//! Parsers and settings that the flags of several commands share. The parsers are for limits, so
//! they refuse zero.

use std::time::Duration;

use bytesize::ByteSize;
use clap::{Arg, builder::RangedU64ValueParser};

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

/// Hides a flag of the "Server" section from `-h`, since a newcomer needs none of them. `--help`
/// still shows it.
pub(crate) fn hide_server_flag(flag: Arg) -> Arg {
    let is_hidden = flag.is_hide_short_help_set() || flag.get_help_heading() == Some("Server");
    flag.hide_short_help(is_hidden)
}
