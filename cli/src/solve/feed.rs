//! Reading the inputs on a thread of their own, a bounded way ahead of the answers.
//!
//! Games are handed over in batches, since waking another thread costs more than a small game does.

use std::{
    cell::RefCell,
    io, mem,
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
use treecolor_client::{Game, Rejection};

use crate::{
    input::{self, Event, Form, Given, InputError, Origin, Record},
    position::Position,
};

/// The bytes that games may take between being read and being printed. One batch counts for at most
/// half, so that the next is read while it is solved.
const ROOM: usize = 8 << 20;
/// What a game counts for beside its tree. It keeps some thousands of small ones in flight.
const OVERHEAD: usize = 2 << 10;
/// A batch is handed over when it counts for this much, if not before.
const FULL: usize = ROOM / 8;

/// What is to be reported next.
#[derive(Debug)]
pub(super) enum Queued {
    /// A game, whose answer is the next from the server.
    Sent(Tag, Position),
    /// A game that was not sent. If it could not be read, this has the column of the error.
    Rejected(Tag, Rejection, Option<u64>),
    Warning(String),
    /// An input that could not be read to its end.
    Unreadable(String),
    /// The input has gone quiet.
    Quiet,
}

/// Which game it is.
#[derive(Debug)]
pub(super) struct Tag {
    /// Its own id, or its number in the run.
    pub(super) id: String,
    pub(super) origin: Arc<Origin>,
    pub(super) line: u64,
}

/// Some items, which hold their share of [`ROOM`] until they are dropped.
#[derive(Debug)]
pub(super) struct Batch {
    pub(super) items: Vec<Queued>,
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
    keeps_trees: bool,
    to_solve: UnboundedSender<Vec<Game>>,
    to_report: UnboundedSender<Batch>,
    room: Arc<Semaphore>,
    runtime: Handle,
    count: u64,
    /// The batch that is being filled, and what it counts for.
    games: Vec<Game>,
    items: Vec<Queued>,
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
        keeps_trees,
        to_solve,
        to_report,
        room: Arc::new(Semaphore::new(ROOM)),
        runtime: Handle::current(),
        count: 0,
        games: Vec::new(),
        items: Vec::new(),
        bytes: 0,
    });
    thread::spawn(move || {
        for origin in origins.into_iter().map(Arc::new) {
            let read = AssertUnwindSafe(|| {
                let (bytes, is_live) =
                    (progress.wrap_read(origin.open()?), origin.length().is_none());
                input::read(bytes, is_live, &options, &flags, &|it| {
                    feed.borrow_mut().add(&origin, it)
                })
            });
            // A bug in a reader must not pass for the end of its input.
            let read =
                catch_unwind(read).unwrap_or_else(|_| Err(io::Error::other("reading it failed")));
            let mut feed = feed.borrow_mut();
            feed.items
                .extend(read.err().map(|cause| Queued::Unreadable(format!("{origin}: {cause}"))));
            if feed.hand_over().is_err() {
                break;
            }
        }
    });
    (games, batches)
}

impl Feed {
    fn add(&mut self, origin: &Arc<Origin>, event: Event) -> io::Result<()> {
        let is_due = matches!(event, Event::CaughtUp | Event::Quiet);
        let item = match event {
            Event::Game(record) => Some(self.game(origin, record)),
            Event::Warning { line, message } => {
                Some(Queued::Warning(format!("{origin}:{line}: {message}")))
            }
            Event::Quiet => Some(Queued::Quiet),
            Event::CaughtUp => None,
        };
        self.bytes += item.as_ref().map_or(0, |_| OVERHEAD);
        self.items.extend(item);
        if is_due || self.bytes >= FULL { self.hand_over() } else { Ok(()) }
    }

    fn game(&mut self, origin: &Arc<Origin>, Record { id, line, game }: Record) -> Queued {
        self.count += 1;
        let id = id.unwrap_or_else(|| self.count.to_string());
        self.bytes += id.len();
        let tag = Tag { id, origin: origin.clone(), line };
        let mut position = match game.map(Position::new) {
            Ok(Ok(position)) => position,
            Ok(Err(rejection)) => return Queued::Rejected(tag, rejection, None),
            Err(InputError { reason, place, message }) => {
                let tag = Tag { line: place.line, ..tag };
                return Queued::Rejected(
                    tag,
                    Rejection::new(reason, "", message),
                    Some(place.column),
                );
            }
        };
        self.games.push(position.game());
        self.bytes += size_of_val(&position.moves[..])
            + match &position.tree.form {
                Form::LevelOrder(slots) => size_of_val(&slots[..]),
                Form::Edges(edges) => size_of_val(&edges[..]),
            };
        // A name takes about this much, with its share of the table that numbers it.
        self.bytes += position.tree.keys.as_ref().map_or(0, |keys| 80 * keys.node_count());
        if !self.keeps_trees {
            position.tree.form = Form::LevelOrder(Vec::new());
        }
        Queued::Sent(tag, position)
    }

    /// Waits for room, and sends the batch. It fails if the run has ended.
    fn hand_over(&mut self) -> io::Result<()> {
        if self.items.is_empty() {
            return Ok(());
        }
        let share = mem::take(&mut self.bytes).min(ROOM / 2) as u32;
        let permit = self.runtime.block_on(self.room.clone().acquire_many_owned(share)).ok();
        _ = self.to_solve.send(take_with_room(&mut self.games));
        let batch = Batch { items: take_with_room(&mut self.items), permit };
        self.to_report.send(batch).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

/// Takes a batch, and leaves room for another of its size.
fn take_with_room<T>(batch: &mut Vec<T>) -> Vec<T> {
    mem::replace(batch, Vec::with_capacity(batch.len()))
}
