//! `treecolor solve`: the [`feed`] reads games, the SDK answers them, and the [`report`] prints them.

mod args;
mod feed;
mod json;
mod output;
mod pictures;
mod report;
mod whole_file;
mod words;

use std::{
    io::{self, Write},
    pin::pin,
    time::Duration,
};

use futures_util::{FutureExt, Stream, StreamExt, stream};
use tokio::time::timeout;
use tokio_stream::wrappers::UnboundedReceiverStream;
use treecolor_client::{Answer, Answers, Error, Game};

pub(crate) use self::args::Args;
use self::{
    feed::{Batch, GameTag, Inputs, ReportItem},
    output::Output,
    report::Report,
};
use crate::{
    exit::{self, CommandError, Exit},
    input::{Given, Origin},
    position::InputPosition,
};

/// How long the answer to a pipe's game waits for the next game, which would make the two a batch.
const WAIT_FOR_BATCH: Duration = Duration::from_millis(150);

pub(crate) async fn run(mut args: Args) -> Result<Exit, CommandError> {
    args.reading.max_nodes = args.client.max_nodes();
    let mut origins =
        Origin::all(args.inputs).map_err(|cause| CommandError::new(Exit::Usage, cause))?;
    if origins.is_empty() {
        origins.push(Origin::Stdin);
    }
    if let Some(path) = &args.output.svg {
        pictures::check_is_no_input(path, &origins)?;
    }
    let client = args.client.connect().await?;
    if output::reads_from_terminal(&origins) {
        _ = writeln!(io::stderr(), "Paste or type games, and then press Ctrl-D on an empty line.");
    }

    // The form of a file's answers must not depend on the machine's speed, so only a pipe's wait is
    // limited.
    let has_pipe = origins.iter().any(|origin| origin.length().is_none());
    let wait_for_batch = if has_pipe { WAIT_FOR_BATCH } else { Duration::MAX };
    let output = Output::new(&origins, args.output.json);
    let keeps_trees = !args.output.json || args.output.has_pictures();
    let flags = Given::from(args.question);
    let names_a_node = flags.played().any(|key| key.parse::<i32>().is_err());
    let inputs = Inputs { origins, options: args.reading, flags, keeps_trees };
    let (games, batches) = feed::start(inputs, output.progress_bar());
    let answers = client.solve_stream(UnboundedReceiverStream::new(games).flat_map(stream::iter));

    let mut report = Report::new(args.output, output, names_a_node);
    let batches = UnboundedReceiverStream::new(batches);
    let result = report_in_order(batches, answers, &mut report, wait_for_batch).await;
    // After a failure, the games that are still in flight are not waited for.
    if result.is_ok() {
        client.close().await;
    }
    // The answers so far are written out even after a failure.
    let finished = report.finish();
    if let Err(error) = result.and(finished) {
        report.output.fail(error.report());
    }
    Ok(report.output.exit)
}

/// Reports each item in order, with its answer if it is a game that was sent.
async fn report_in_order(
    batches: impl Stream<Item = Batch>,
    mut answers: Answers<impl Stream<Item = Game>>,
    report: &mut Report,
    wait_for_batch: Duration,
) -> Result<(), CommandError> {
    let mut batches = pin!(batches.peekable());
    while let Some(batch) = flush_before_waiting(report, batches.next()).await? {
        let mut items = batch.items.into_iter();
        while let Some(item) = items.next() {
            // A game is explained in full only if nothing follows it.
            let is_game = !matches!(item, ReportItem::Unreadable(_));
            if is_game && report.needs_to_know_if_batch() {
                let next_batch = timeout(wait_for_batch, batches.as_mut().peek());
                report.is_batch = items.len() > 0
                    || matches!(flush_before_waiting(report, next_batch).await?, Ok(Some(_)));
            }
            match item {
                ReportItem::Sent(tag, position) => {
                    let answer = flush_before_waiting(report, answers.next()).await?;
                    report_answer(report, &tag, &position, answer)?;
                }
                ReportItem::Faulty(tag, fault) => report.rejected(&tag, fault)?,
                ReportItem::Unreadable(message) => report.error(Exit::Failed, message)?,
            }
        }
        // The reader may now run further ahead.
        drop(batch.permit);
    }
    Ok(())
}

fn report_answer(
    report: &mut Report,
    tag: &GameTag,
    position: &InputPosition,
    answer: Option<Answer>,
) -> Result<(), CommandError> {
    let Some(answer) = answer else {
        return Err(CommandError::new(Exit::Unreachable, format!("game {} got no answer", tag.id)));
    };
    match answer.result {
        Ok(solution) => report.solved(tag, position, solution),
        Err(error) => match error.rejection() {
            Some(rejection) => report.rejected_by_server(tag, position, rejection),
            None => report_unanswered(report, tag, &error),
        },
    }
}

/// Reports a game that got no answer. The run ends only if no server is left.
fn report_unanswered(
    report: &mut Report,
    tag: &GameTag,
    error: &Error,
) -> Result<(), CommandError> {
    let game = format!("{}:{}: game {}", tag.origin, tag.line, tag.id);
    let cause = exit::describe(error);
    if error.is_outage() {
        let message = format!("{game} and all after it are unanswered: {cause}");
        return Err(CommandError::new(Exit::Unreachable, message));
    }
    report.error(Exit::Unreachable, format_args!("{game}: {cause}"))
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
