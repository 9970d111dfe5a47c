//! Any bytes as an input of the command line: no panic, and the same games and messages however
//! the bytes are cut into reads.
#![no_main]
#![allow(dead_code, unused_imports, reason = "the command line uses the rest")]

// The command line is a binary and no library, so its reader can be reached only by its path.
#[path = "../../../cli/src/flags.rs"]
mod flags;
#[path = "../../../cli/src/input/mod.rs"]
mod input;

use std::io::{self, Read};

use clap::Parser;

/// An input is read with one of these. The empty one is repeated, so that it is chosen most often.
const FLAGS: [&str; 12] = [
    "",
    "",
    "",
    "--format=edges",
    "--format=parents",
    "--format=preorder",
    "--format=nary",
    "--columns=1,2",
    "--root=0",
    "--no-parent=1",
    "--skip-rows=1",
    "--max-game-size=40",
];

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    options: input::Options,
}

/// A reader that returns only a few bytes at a time.
struct ShortReads<'a> {
    bytes: &'a [u8],
    rng: fastrand::Rng,
}

impl Read for ShortReads<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = buffer.len().min(self.rng.usize(1..8));
        self.bytes.read(&mut buffer[..length])
    }
}

/// Reads `bytes`, and returns a line for each game and for the error that ended the reading.
fn describe(bytes: impl Read, options: &input::Options) -> Vec<String> {
    let mut games = Vec::new();
    let result = input::read(bytes, options, &mut |found| {
        // The names are left out, since their table is in no fixed order.
        let game = found.game.map(|game| (game.tree.form, game.given));
        games.push(format!("{:?} {} {game:?}", found.id, found.line));
        Ok(())
    });
    if let Err(error) = result {
        games.push(error.to_string());
    }
    games
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The last byte chooses the flag, and where the reads end.
    if let Some((&seed, text)) = bytes.split_last() {
        let flag = FLAGS[usize::from(seed) % FLAGS.len()];
        let Flags { options } =
            Flags::parse_from(["treecolor"].into_iter().chain(flag.split_whitespace()));
        let short_reads = ShortReads { bytes: text, rng: fastrand::Rng::with_seed(seed.into()) };
        assert_eq!(describe(text, &options), describe(short_reads, &options), "{flag}");
    }
});
