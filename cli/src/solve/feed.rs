//! Reading the inputs on a thread of their own, which runs only a bounded distance ahead of the
//! answers.
//!
//! Games are sent on in batches, since waking another thread costs more than a small game does.

use std::{
    cell::RefCell,
    io::{self, Read},
    mem,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread,
};

use indicatif::ProgressBar;
use tokio::{
    runtime::Handle,
    sync::{
        OwnedSemaphorePermit, Semaphore,
        mpsc::{self, UnboundedReceiver, UnboundedSender},
    },
};
use treecolor_client::Game;

use crate::{
    input::{self, DraftForm, Fault, FoundGame, Given, Origin},
    position::InputPosition,
};

/// The most memory that games may take between being read and being printed. One batch counts for
/// at most half, so that the next is read while it is solved.
const READ_AHEAD_BYTES: usize = 8 << 20;
/// The bytes that are counted for each game on top of its tree. This limits the small games in
/// flight to a few thousand.
const BYTES_PER_GAME: usize = 2 << 10;
/// A batch is sent once it holds this many bytes, or sooner if the reader needs more input.
const BATCH_BYTES: usize = READ_AHEAD_BYTES / 8;

/// What is to be reported next.
#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "nearly every item is the large one")]
pub(super) enum ReportItem {
    /// A game, whose answer is the next from the server.
    Sent(GameTag, InputPosition),
    /// A game that was refused without being sent.
    Refused(GameTag, Fault),
    /// An input that could not be read to its end.
    Unreadable(String),
}

/// What identifies a game in the output.
#[derive(Debug)]
pub(super) struct GameTag {
    /// The game's own id, or else its number in the run.
    pub(super) id: String,
    pub(super) origin: Arc<Origin>,
    pub(super) line: u64,
}

/// Items to report. Their permit holds their share of [`READ_AHEAD_BYTES`] until they have been
/// printed.
#[derive(Debug)]
pub(super) struct Batch {
    pub(super) items: Vec<ReportItem>,
    pub(super) permit: Option<OwnedSemaphorePermit>,
}

/// What is to be read, and how.
#[derive(Debug)]
pub(super) struct Inputs {
    pub(super) origins: Vec<Origin>,
    pub(super) options: input::Options,
    pub(super) flags: Given,
    /// The report needs each game's tree, and not only its answer.
    pub(super) keeps_trees: bool,
}

struct Feed {
    flags: Given,
    keeps_trees: bool,
    to_solve: UnboundedSender<Vec<Game>>,
    to_report: UnboundedSender<Batch>,
    read_ahead: Arc<Semaphore>,
    runtime: Handle,
    count: u64,
    /// These three are the batch that is being filled: its games to solve, its items to report, and
    /// its size.
    games: Vec<Game>,
    items: Vec<ReportItem>,
    bytes: usize,
}

/// Starts reading. Returns the games to be solved, and all that is to be reported, in order.
pub(super) fn start(
    inputs: Inputs,
    progress: ProgressBar,
) -> (UnboundedReceiver<Vec<Game>>, UnboundedReceiver<Batch>) {
    let ((to_solve, games), (to_report, batches)) =
        (mpsc::unbounded_channel(), mpsc::unbounded_channel());
    let Inputs { origins, options, flags, keeps_trees } = inputs;
    let feed = RefCell::new(Feed {
        flags,
        keeps_trees,
        to_solve,
        to_report,
        read_ahead: Arc::new(Semaphore::new(READ_AHEAD_BYTES)),
        runtime: Handle::current(),
        count: 0,
        games: Vec::new(),
        items: Vec::new(),
        bytes: 0,
    });
    thread::spawn(move || {
        for origin in origins.into_iter().map(Arc::new) {
            let read = AssertUnwindSafe(|| {
                let bytes = SendBeforeRead(progress.wrap_read(origin.open()?), &feed);
                input::read(bytes, &options, &mut |found| feed.borrow_mut().add(&origin, found))
            });
            // A bug in a reader must not pass for the end of its input.
            let read =
                catch_unwind(read).unwrap_or_else(|_| Err(io::Error::other("reading it failed")));
            let mut feed = feed.borrow_mut();
            feed.items.extend(
                read.err().map(|cause| ReportItem::Unreadable(format!("{origin}: {cause}"))),
            );
            if feed.send_batch().is_err() {
                break;
            }
        }
    });
    (games, batches)
}

/// Sends the batch before each read, since the input's writer may be waiting for its answers.
struct SendBeforeRead<'a, R>(R, &'a RefCell<Feed>);

impl<R: Read> Read for SendBeforeRead<'_, R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.1.borrow_mut().send_batch()?;
        self.0.read(bytes)
    }
}

impl Feed {
    fn add(&mut self, origin: &Arc<Origin>, found: FoundGame) -> io::Result<()> {
        let item = self.item(origin, found);
        self.items.push(item);
        if self.bytes >= BATCH_BYTES { self.send_batch() } else { Ok(()) }
    }

    fn item(
        &mut self,
        origin: &Arc<Origin>,
        FoundGame { id, line, game }: FoundGame,
    ) -> ReportItem {
        self.count += 1;
        let id = id.unwrap_or_else(|| self.count.to_string());
        self.bytes += BYTES_PER_GAME + id.len();
        let tag = GameTag { id, origin: origin.clone(), line };
        let mut game = match game {
            Ok(game) => game,
            Err(refusal) => return ReportItem::Refused(tag, refusal),
        };
        game.given.replace_with(&self.flags);
        let mut position = InputPosition::new(game);
        self.games.push(position.game());
        self.bytes += held_bytes(&position);
        if !self.keeps_trees {
            position.tree.form = DraftForm::LevelOrder(Vec::new());
        }
        ReportItem::Sent(tag, position)
    }

    /// Waits until the batch fits within the read-ahead, and sends it. It fails if the run has
    /// ended.
    fn send_batch(&mut self) -> io::Result<()> {
        if self.items.is_empty() {
            return Ok(());
        }
        let share = mem::take(&mut self.bytes).min(READ_AHEAD_BYTES / 2) as u32;
        let permit = self.runtime.block_on(self.read_ahead.clone().acquire_many_owned(share)).ok();
        _ = self.to_solve.send(take_keeping_capacity(&mut self.games));
        let batch = Batch { items: take_keeping_capacity(&mut self.items), permit };
        self.to_report.send(batch).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

/// About how much memory a game's tree and moves take.
fn held_bytes(InputPosition { tree, moves, given, .. }: &InputPosition) -> usize {
    /// What a name takes beside its text, with its share of the table that numbers it.
    const BYTES_PER_NAME: usize = 24;
    let form = match &tree.form {
        DraftForm::LevelOrder(slots) => size_of_val(&slots[..]),
        DraftForm::Edges(edges) => size_of_val(&edges[..]),
    };
    let node_names = tree.names.iter().flat_map(|names| (1..).map_while(|node| names.name(node)));
    let move_names = given.played().map(String::as_str);
    let names: usize = node_names.chain(move_names).map(|name| BYTES_PER_NAME + name.len()).sum();
    form + size_of_val(&moves[..]) + names
}

/// Takes the items, and leaves an empty vector with the capacity for as many again.
fn take_keeping_capacity<T>(batch: &mut Vec<T>) -> Vec<T> {
    mem::replace(batch, Vec::with_capacity(batch.len()))
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command, FromArgMatches};

    use super::*;

    #[test]
    fn a_long_name_counts_toward_the_read_ahead_by_its_length() {
        let flags = input::Options::augment_args(Command::new("")).get_matches_from([""]);
        let options = input::Options::from_arg_matches(&flags).unwrap();
        let bytes = |node: &str, x: &str| {
            let (game, mut bytes) = (format!("edges = [('a', '{node}')], x = {x}"), 0);
            let mut weigh = |found: FoundGame| {
                bytes = held_bytes(&InputPosition::new(found.game.unwrap()));
                Ok(())
            };
            input::read(game.as_bytes(), &options, &mut weigh).unwrap();
            bytes
        };
        let (short, long) = (bytes("b", "b"), "b".repeat(1001));
        assert_eq!([bytes(&long, "a"), bytes(&long, &long)], [short + 1000, short + 2000]);
    }
}
