//! `treecolor solve`: the [`feed`] reads games, the SDK answers them, and the [`report`] prints them.

mod args;
mod feed;
mod json;
mod pictures;
mod report;
mod words;

use std::{pin::pin, time::Duration};

use futures_util::{FutureExt, Stream, StreamExt};
use tokio::time::timeout;
use tokio_stream::wrappers::UnboundedReceiverStream;
use treecolor_client::{Answers, ErrorKind, Game};

pub(crate) use self::args::Args;
use self::{
    feed::Item,
    report::{Refusal, Report},
};
use crate::{
    exit::{Exit, Failure},
    input::Origin,
};

/// How long a result waits to learn whether it is one of a batch.
const BATCH_WAIT: Duration = Duration::from_millis(100);

pub(crate) async fn run(args: Args) -> Result<Exit, Failure> {
    let client = args.connection.connect().await?;
    let mut origins: Vec<_> = args.inputs.into_iter().map(Origin::of).collect();
    if origins.is_empty() {
        origins.push(Origin::Stdin);
    }
    if let Some(path) = &args.output.svg {
        pictures::spare_inputs(path, &origins)?;
    }
    let progress = report::progress_bar(&origins);
    let keeps_drafts = args.output.has_pictures();
    let (games, items) =
        feed::start(origins, args.reading, args.question, keeps_drafts, progress.clone());
    let answers = client.solve_stream(UnboundedReceiverStream::new(games));

    let mut report = Report::new(args.output, progress);
    let result = relay(UnboundedReceiverStream::new(items), answers, &mut report).await;
    match result.and(report.finish()) {
        Ok(()) => Ok(report.exit),
        Err(failure) => Ok(failure.report().max(report.exit)),
    }
}

async fn relay(
    items: impl Stream<Item = Item>,
    mut answers: Answers<impl Stream<Item = Game>>,
    report: &mut Report,
) -> Result<(), Failure> {
    let mut items = pin!(items.peekable());
    while let Some(item) = flushing(report, items.next()).await? {
        if report.is_undecided() {
            report.is_batch =
                matches!(timeout(BATCH_WAIT, items.as_mut().peek()).await, Ok(Some(_)));
        }
        let label = match item {
            Item::Sent(label) => label,
            Item::Bad(label, fault) => {
                report.rejected(&label, &Refusal::of_reader(&fault))?;
                continue;
            }
            Item::Unreadable(origin, cause) => {
                report.complain(Exit::Failed, format_args!("{origin}: {cause}"))?;
                continue;
            }
        };
        let lost = || Failure::new(Exit::Unreachable, format!("game {} got no answer", label.id));
        match flushing(report, answers.next()).await?.ok_or_else(lost)?.result {
            Ok(solution) => report.solved(&label, &solution)?,
            Err(error) => {
                let game = format_args!("{}:{}: game {}", label.origin, label.line, label.id);
                match (error.rejection(), error.kind()) {
                    (Some(rejection), _) => {
                        report.rejected(&label, &Refusal::of_server(rejection, label.line))?
                    }
                    (None, ErrorKind::DeadlineExceeded) => {
                        report.complain(Exit::Unreachable, format_args!("{game}: {error}"))?;
                    }
                    (None, _) => {
                        let message = format!("{game} and all after it are unanswered: {error}");
                        return Err(Failure::new(Exit::Unreachable, message));
                    }
                }
            }
        }
    }
    Ok(())
}

/// Awaits `next`, but first writes out the results so far if that means waiting.
async fn flushing<T>(report: &mut Report, next: impl Future<Output = T>) -> Result<T, Failure> {
    let mut next = pin!(next);
    if let Some(ready) = next.as_mut().now_or_never() {
        return Ok(ready);
    }
    report.flush()?;
    Ok(next.await)
}
