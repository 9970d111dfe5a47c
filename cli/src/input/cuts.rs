//! A check that the tests and the fuzz target share: any bytes are read without a panic, and give
//! the same games and messages however they are cut into reads.

use std::{
    cell::RefCell,
    io::{self, Cursor, Read},
};

use clap::Parser;

use crate::input::{self, Given, InputEvent, Options};

const FLAGS: [&str; 10] = [
    "",
    "",
    "",
    "--format=edges",
    "--format=parents",
    "--format=preorder",
    "--format=nary",
    "--columns=1,2",
    "--skip-rows=1",
    "--max-game-size=40",
];

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    options: Options,
}

/// A reader that returns only a few bytes at a time.
struct ShortReads(Cursor<Vec<u8>>, fastrand::Rng);

impl Read for ShortReads {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = buffer.len().min(self.1.usize(1..8));
        self.0.read(&mut buffer[..length])
    }
}

/// Reads `bytes` whole and in short reads, and asserts that the results agree. `seed` chooses the
/// flags and the lengths of the reads.
pub(crate) fn check(bytes: &[u8], seed: u8) {
    let flag = FLAGS[usize::from(seed) % FLAGS.len()];
    let Flags { options } =
        Flags::parse_from(["treecolor"].into_iter().chain(flag.split_whitespace()));
    let whole = describe(Cursor::new(bytes.to_vec()), &options);
    let short_reads =
        ShortReads(Cursor::new(bytes.to_vec()), fastrand::Rng::with_seed(seed.into()));
    assert_eq!(
        whole,
        describe(short_reads, &options),
        "{flag} {:?}",
        String::from_utf8_lossy(bytes)
    );
}

fn describe(bytes: impl Read + Send + 'static, options: &Options) -> Vec<String> {
    let events = RefCell::new(Vec::new());
    let keep = |event| {
        events
            .borrow_mut()
            .extend((!matches!(event, InputEvent::CaughtUp)).then(|| format!("{event:?}")));
        Ok(())
    };
    let failure = input::read(bytes, false, options, &Given::default(), &keep).err();
    events.into_inner().into_iter().chain(failure.map(|cause| cause.to_string())).collect()
}

#[cfg(test)]
#[test]
fn mangled_samples_are_read_alike_however_they_are_cut() {
    let samples = [
        "Example 1:\r\n**Input:** root = \\[1，2,null\\], n = 2, x = 1\r\ny = 2\nOutput: true é\n[[1,2],(3,'a')]\n",
        "/* [7] A title\n * Input: [1,2,\n * 3]\\n3\\n1 */\n<p>Test 2:<br>&#91;1]</p> # a\n[1,2]\n[2,3]\n",
        "[{\"id\":\"é\\n\",\"root\":{\"val\":1,\"left\":{\"val\":2}},\"moves\":\"1\"},\n{\"edges\":[[1,2]]}]",
        "{\"root\":[1,2],\"x\":1}\n{\"name\":\"a\",\"children\":[{\"name\":\"a\"}]}\n{\"tree\":\n{\"text\":\"1\"}}\n",
        "{\"id\":1}\n{\"id\":2,\"pid\":1}\n{\"nodes\":[{\"id\":\"a\"},7],\"links\":[{\"source\":0,\"target\":1}]}",
        "Titre é;\n\"id\";parent\n1;0\n2;1\n\n3，1\n(2 rows)\n",
        "2\n3\n1 2\n2 3\n1\n,0,1\nchild,parent\na,b\n",
    ];
    let (all, mut rng) = (samples.concat().into_bytes(), fastrand::Rng::with_seed(1));
    for round in 0..2000 {
        let mut text = samples[round % samples.len()].as_bytes().to_vec();
        for _ in 0..rng.usize(..6) {
            let (at, from) = (rng.usize(..text.len()), rng.usize(..all.len() - 8));
            text.splice(at..at + rng.usize(..2), all[from..from + rng.usize(..8)].to_vec());
        }
        if round % 50 == 0 {
            text =
                String::from_utf8_lossy(&text).encode_utf16().flat_map(u16::to_le_bytes).collect();
        }
        check(&text, rng.u8(..));
    }
}
