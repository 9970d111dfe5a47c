//! The `treecolor` command. Each subcommand is a module, and those that solve use the SDK.
//!
//! `solve` and `play` read games with `input`, number their moves in `position`, and ask a server
//! through `client`. `picture` draws the answers, and `exit` says how the command ends.

mod client;
mod exit;
mod flags;
mod generate;
mod health;
mod huge_pages;
mod input;
mod picture;
mod play;
mod position;
mod serve;
mod solve;
mod terminal;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use clap::{CommandFactory, Parser, Subcommand};

use crate::exit::{CommandError, Exit};

/// This allocator reuses the memory of one large tree for the next. The system's would hand it back
/// to the kernel, and pay for every page again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Solves the Binary Tree Coloring Game exactly.
///
/// Two players each color a node of a tree, x and then y, and take turns spreading to uncolored
/// neighbours. More nodes wins.
#[derive(Debug, Parser)]
#[command(version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: CliCommand,
}

const EXAMPLES: &str = "\
Examples:
  treecolor solve '[1,2,3,4,5,6,7,8,9,10,11]' -x 3
  treecolor solve '[1,2,3,4,5,6,7,8,9,10,11]' -x 3 --draw --svg game.svg
  treecolor solve games.jsonl --json
  treecolor play
  treecolor generate --count 100 > games.jsonl
  treecolor serve";

#[derive(Debug, Subcommand)]
enum CliCommand {
    Solve(solve::Args),
    Play(play::Args),
    Generate(generate::Args),
    Serve(serve::Args),
    Health(health::Args),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(treecolor completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let huge_pages = huge_pages::suspend();
    let result = match Cli::try_parse() {
        Ok(Cli { command }) => run(command, huge_pages),
        Err(error) => Err(CommandError::from_clap(error)),
    };
    result.unwrap_or_else(CommandError::report).into()
}

fn run(command: CliCommand, huge_pages: huge_pages::Suspended) -> Result<Exit, CommandError> {
    match command {
        CliCommand::Serve(_) => huge_pages.give_up(),
        _ => huge_pages.resume(),
    }
    match command {
        CliCommand::Solve(args) => block_on(solve::run(args)),
        CliCommand::Play(args) => block_on(play::run(args)),
        CliCommand::Generate(args) => generate::run(&args),
        CliCommand::Serve(args) => block_on(serve::run(args)),
        CliCommand::Health(args) => block_on(health::run(args)),
        CliCommand::Completions { shell } => {
            // clap_complete panics if its writer is a closed pipe, so it gets a buffer.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "treecolor", &mut script);
            io::stdout().write_all(&script).map_err(CommandError::writing)?;
            Ok(Exit::Success)
        }
    }
}

fn block_on(
    command: impl Future<Output = Result<Exit, CommandError>>,
) -> Result<Exit, CommandError> {
    let runtime = tokio::runtime::Runtime::new()
        .map_err(|cause| CommandError::new(Exit::Failed, format!("cannot start: {cause}")))?;
    let result = runtime.block_on(command);
    // A huge tree may still be in the solver, and nobody waits for it any more.
    runtime.shutdown_background();
    result
}
