//! `treecolor solve`: the [`feed`] reads games, the SDK answers them, and the [`report`] prints them.

mod args;
mod feed;
mod json;
mod output;
mod pictures;
mod report;
mod whole_file;
mod words;

use std::pin::pin;

use futures_util::{FutureExt, Stream, StreamExt, stream};
use tokio_stream::wrappers::UnboundedReceiverStream;
use treecolor_client::{Answers, ErrorKind, Game, Reason};

pub(crate) use self::args::Args;
use self::{
    feed::{Batch, Inputs, ReportItem},
    output::Output,
    report::Report,
};
use crate::{
    exit::{CommandError, Exit},
    input::{Key, Origin},
};

pub(crate) async fn run(args: Args) -> Result<Exit, CommandError> {
    let mut origins =
        Origin::all(args.inputs).map_err(|cause| CommandError::new(Exit::Usage, cause))?;
    if origins.is_empty() {
        origins.push(Origin::Stdin);
    }
    if let Some(path) = &args.output.svg {
        pictures::check_is_no_input(path, &origins)?;
    }
    let client = args.connection.connect().await?;
    let output = Output::new(&origins, args.output.json);
    let keeps_trees = !args.output.json || args.output.has_pictures();
    let inputs =
        Inputs { origins, options: args.reading, flags: args.question.into(), keeps_trees };
    let flags_have_names = inputs.flags.played().any(|key| matches!(key, Key::Text(_)));
    let (games, batches) = feed::start(inputs, output.progress_bar());
    let answers = client.solve_stream(UnboundedReceiverStream::new(games).flat_map(stream::iter));

    let mut report = Report::new(args.output, output);
    let batches = UnboundedReceiverStream::new(batches);
    let result = report_in_order(batches, answers, &mut report, flags_have_names).await;
    let failure = result.and(report.finish()).map_or_else(CommandError::report, |()| Exit::Success);
    Ok(failure.max(report.output.exit))
}

/// Reports each item in order, with its answer if it is a game that was sent.
async fn report_in_order(
    batches: impl Stream<Item = Batch>,
    mut answers: Answers<impl Stream<Item = Game>>,
    report: &mut Report,
    flags_have_names: bool,
) -> Result<(), CommandError> {
    let mut batches = pin!(batches.peekable());
    while let Some(Batch { items, permit: _permit }) =
        flush_before_waiting(report, batches.next()).await?
    {
        let mut items = items.into_iter();
        while let Some(item) = items.next() {
            // A game is explained in full only if no other follows it, so the report waits here for
            // the next item. A timer would make the output depend on the machine's speed.
            if report.needs_to_know_if_batch()
                && matches!(item, ReportItem::Sent(..) | ReportItem::Rejected(..))
            {
                let next = match items.as_slice().first() {
                    None => flush_before_waiting(report, batches.as_mut().peek())
                        .await?
                        .and_then(|it| it.items.first()),
                    next => next,
                };
                report.is_batch = !matches!(next, None | Some(ReportItem::Quiet));
            }
            match item {
                ReportItem::Sent(tag, position) => {
                    let lost = || {
                        CommandError::new(
                            Exit::Unreachable,
                            format!("game {} got no answer", tag.id),
                        )
                    };
                    let answer =
                        flush_before_waiting(report, answers.next()).await?.ok_or_else(lost)?;
                    let error = match answer.result {
                        Ok(solution) => {
                            report.solved(&tag, &position, solution)?;
                            continue;
                        }
                        Err(error) => error,
                    };
                    let game = format_args!("{}:{}: game {}", tag.origin, tag.line, tag.id);
                    match error.kind() {
                        ErrorKind::Rejected => report.rejected_by_server(&tag, &position, error)?,
                        ErrorKind::DeadlineExceeded => {
                            report.error(Exit::Unreachable, format_args!("{game}: {error}"))?;
                        }
                        _ => {
                            let message =
                                format!("{game} and all after it are unanswered: {error}");
                            return Err(CommandError::new(Exit::Unreachable, message));
                        }
                    }
                }
                ReportItem::Rejected(tag, rejection, column) => {
                    // A flag that gives a name for a tree of numbers is wrong usage.
                    if flags_have_names && rejection.reason == Reason::UnknownNode {
                        report.output.fail(Exit::Usage);
                    }
                    report.rejected(&tag, rejection, column)?
                }
                ReportItem::Warning(message) => report.output.warning(message)?,
                ReportItem::Unreadable(message) => report.error(Exit::Failed, message)?,
                ReportItem::Quiet => {}
            }
        }
    }
    Ok(())
}

/// Awaits `next`. If it is not ready, the results so far are written out first, so that they are
/// not held back during the wait.
async fn flush_before_waiting<T>(
    report: &mut Report,
    next: impl Future<Output = T>,
) -> Result<T, CommandError> {
    let mut next = pin!(next);
    if let Some(ready) = next.as_mut().now_or_never() {
        return Ok(ready);
    }
    report.output.flush()?;
    Ok(next.await)
}
