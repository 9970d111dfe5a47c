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
    input::{self, Draft, DraftForm, Fault, FoundGame, Given, Origin},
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
    /// A game that could not be read, and so was not sent.
    Faulty(GameTag, Fault),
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

/// The reading thread's state.
struct Feed {
    flags: Given,
    keeps_trees: bool,
    to_solve: UnboundedSender<Vec<Game>>,
    to_report: UnboundedSender<Batch>,
    read_ahead: Arc<Semaphore>,
    runtime: Handle,
    games_found: u64,
    unsent: Unsent,
}

/// The batch that is being filled.
#[derive(Default)]
struct Unsent {
    games: Vec<Game>,
    items: Vec<ReportItem>,
    bytes: usize,
}

/// Starts reading. Returns the games to be solved, and all that is to be reported, in order.
pub(super) fn start(
    inputs: Inputs,
    progress: ProgressBar,
) -> (UnboundedReceiver<Vec<Game>>, UnboundedReceiver<Batch>) {
    let (to_solve, games) = mpsc::unbounded_channel();
    let (to_report, batches) = mpsc::unbounded_channel();
    let Inputs { origins, options, flags, keeps_trees } = inputs;
    let feed = RefCell::new(Feed {
        flags,
        keeps_trees,
        to_solve,
        to_report,
        read_ahead: Arc::new(Semaphore::new(READ_AHEAD_BYTES)),
        runtime: Handle::current(),
        games_found: 0,
        unsent: Unsent::default(),
    });
    thread::spawn(move || {
        for origin in origins.into_iter().map(Arc::new) {
            if let Err(cause) = read_games(&origin, &options, &progress, &feed) {
                let item = ReportItem::Unreadable(format!("{origin}: {cause}"));
                feed.borrow_mut().unsent.items.push(item);
            }
            if feed.borrow_mut().send_batch().is_err() {
                break;
            }
        }
    });
    (games, batches)
}

/// Gives the feed every game of one input.
fn read_games(
    origin: &Arc<Origin>,
    options: &input::Options,
    progress: &ProgressBar,
    feed: &RefCell<Feed>,
) -> io::Result<()> {
    let read = AssertUnwindSafe(|| {
        let bytes = SendBeforeRead { input: progress.wrap_read(origin.open()?), feed };
        input::read(bytes, options, &mut |found| feed.borrow_mut().add(origin, found))
    });
    // A bug in a reader must not pass for the end of its input.
    catch_unwind(read).unwrap_or_else(|_| Err(io::Error::other("reading it failed")))
}

/// Sends the batch before each read, since the input's writer may be waiting for its answers.
struct SendBeforeRead<'a, R> {
    input: R,
    feed: &'a RefCell<Feed>,
}

impl<R: Read> Read for SendBeforeRead<'_, R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.feed.borrow_mut().send_batch()?;
        self.input.read(bytes)
    }
}

impl Feed {
    /// Adds a game to the batch, and sends the batch if that fills it.
    fn add(&mut self, origin: &Arc<Origin>, found: FoundGame) -> io::Result<()> {
        self.games_found += 1;
        let id = found.id.unwrap_or_else(|| self.games_found.to_string());
        self.unsent.bytes += BYTES_PER_GAME + id.len();
        let tag = GameTag { id, origin: origin.clone(), line: found.line };
        match found.game {
            Ok(draft) => self.add_to_solve(tag, draft),
            Err(fault) => self.unsent.items.push(ReportItem::Faulty(tag, fault)),
        }
        if self.unsent.bytes >= BATCH_BYTES { self.send_batch() } else { Ok(()) }
    }

    fn add_to_solve(&mut self, tag: GameTag, mut draft: Draft) {
        draft.given.replace_with(&self.flags);
        let mut position = InputPosition::new(draft);
        self.unsent.games.push(position.game());
        self.unsent.bytes += held_bytes(&position);
        if !self.keeps_trees {
            position.tree.form = DraftForm::LevelOrder(Vec::new());
        }
        self.unsent.items.push(ReportItem::Sent(tag, position));
    }

    /// Waits until the batch fits within the read-ahead, and sends it. It fails if the run has
    /// ended.
    fn send_batch(&mut self) -> io::Result<()> {
        if self.unsent.items.is_empty() {
            return Ok(());
        }
        let Unsent { games, items, bytes } = self.unsent.take();
        let share = bytes.min(READ_AHEAD_BYTES / 2) as u32;
        let permit = self.runtime.block_on(self.read_ahead.clone().acquire_many_owned(share)).ok();
        _ = self.to_solve.send(games);
        self.to_report.send(Batch { items, permit }).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

impl Unsent {
    /// Takes the batch, and leaves an empty one with room for as many games again.
    fn take(&mut self) -> Self {
        let games = Vec::with_capacity(self.games.len());
        let items = Vec::with_capacity(self.items.len());
        mem::replace(self, Self { games, items, bytes: 0 })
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

#[cfg(test)]
mod tests {
    use clap::{Args, Command, FromArgMatches};

    use super::*;

    #[test]
    fn a_long_name_counts_toward_the_read_ahead_by_its_length() {
        let flags = input::Options::augment_args(Command::new("")).get_matches_from([""]);
        let options = input::Options::from_arg_matches(&flags).unwrap();
        let bytes = |node: &str, x: &str| {
            let game = format!("edges = [('a', '{node}')], x = {x}");
            let mut bytes = 0;
            let mut weigh = |found: FoundGame| {
                bytes = held_bytes(&InputPosition::new(found.game.unwrap()));
                Ok(())
            };
            input::read(game.as_bytes(), &options, &mut weigh).unwrap();
            bytes
        };
        let short = bytes("b", "b");
        let long_name = "b".repeat(1001);
        assert_eq!(bytes(&long_name, "a"), short + 1000);
        assert_eq!(bytes(&long_name, &long_name), short + 2000);
    }
}
