//! Reading the inputs on a thread of their own, a bounded way ahead of the answers.

use std::{
    io,
    ops::ControlFlow,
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

use super::args::Question;
use crate::input::{self, Draft, Entry, Fault, Origin};

/// The bytes that games may take between being read and being printed. One game counts for at most
/// half, so that the next is read while it is solved.
const ROOM: usize = 8 << 20;
/// What a game counts for beside its tree. It keeps some thousands of small ones in flight.
const OVERHEAD: usize = 2 << 10;

/// What is to be reported next.
#[derive(Debug)]
pub(super) enum Item {
    /// A game, whose answer is the next from the server.
    Sent(Label),
    Bad(Label, Fault),
    Unreadable(Arc<Origin>, io::Error),
}

/// Which game it is.
#[derive(Debug)]
pub(super) struct Label {
    /// Its own, or its number in the run.
    pub(super) id: String,
    pub(super) origin: Arc<Origin>,
    pub(super) line: u64,
    /// The opening and the reply, if it has them.
    pub(super) x: Option<i32>,
    pub(super) y: Option<i32>,
    /// The game itself, kept only if it is to be drawn.
    pub(super) draft: Option<Box<Draft>>,
    _room: Option<OwnedSemaphorePermit>,
}

struct Feed {
    question: Question,
    keeps_drafts: bool,
    games: UnboundedSender<Game>,
    items: UnboundedSender<Item>,
    room: Arc<Semaphore>,
    runtime: Handle,
    count: u64,
}

/// Starts reading. Returns the games to be solved, and all that is to be reported, in order.
pub(super) fn start(
    origins: Vec<Origin>,
    options: input::Options,
    question: Question,
    keeps_drafts: bool,
    progress: ProgressBar,
) -> (UnboundedReceiver<Game>, UnboundedReceiver<Item>) {
    let ((games, to_solve), (items, to_report)) =
        (mpsc::unbounded_channel(), mpsc::unbounded_channel());
    let room = Arc::new(Semaphore::new(ROOM));
    let mut feed =
        Feed { question, keeps_drafts, games, items, room, runtime: Handle::current(), count: 0 };
    thread::spawn(move || {
        for origin in origins.into_iter().map(Arc::new) {
            let take = |entry| feed.add(&origin, entry);
            let read = AssertUnwindSafe(|| {
                input::read(&origin, options, |bytes| progress.inc(bytes), take)
            });
            // A bug in a reader must not pass for the end of its input.
            let read =
                catch_unwind(read).unwrap_or_else(|_| Err(io::Error::other("reading it failed")));
            if let Err(cause) = read {
                _ = feed.items.send(Item::Unreadable(origin, cause));
            }
        }
    });
    (to_solve, to_report)
}

impl Feed {
    fn add(&mut self, origin: &Arc<Origin>, entry: Entry) -> ControlFlow<()> {
        self.count += 1;
        let id = entry.id.unwrap_or_else(|| self.count.to_string());
        let bytes =
            OVERHEAD + id.len() + entry.game.as_ref().map_or(0, |draft| draft.shape.bytes());
        let room =
            self.runtime.block_on(self.room.clone().acquire_many_owned(bytes.min(ROOM / 2) as u32));
        let mut label = Label {
            id,
            origin: origin.clone(),
            line: entry.line,
            x: None,
            y: None,
            draft: None,
            _room: room.ok(),
        };
        let item = match entry.game {
            Ok(mut draft) => {
                self.question.apply(&mut draft);
                (label.x, label.y) = (draft.given.x, draft.given.y);
                _ = self.games.send(self.question.game(&draft));
                label.draft = self.keeps_drafts.then(|| Box::new(draft));
                Item::Sent(label)
            }
            Err(fault) => Item::Bad(label, fault),
        };
        if self.items.send(item).is_ok() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }
}
