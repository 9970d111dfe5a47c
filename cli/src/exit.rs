//! How the command ends: its exit statuses, and the errors that lead to them.

use std::{fmt::Display, io, process::ExitCode};

use clap::error::{ContextKind, ErrorKind as ClapErrorKind};
use treecolor_client::{Error, ErrorKind, Setting};

use crate::terminal;

/// The exit statuses. Of several that apply, the highest is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    Success = 0,
    /// A game was rejected, a file could not be used, or the server could not start.
    Failed = 1,
    Usage = 2,
    /// The server could not be reached, refused the client, or did not answer in time.
    Unreachable = 3,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// An error that ends the command early, with the exit status that it leads to.
#[derive(Debug)]
pub(crate) struct CommandError {
    pub(crate) exit: Exit,
    /// Without a message the command ends quietly.
    message: Option<String>,
}

impl CommandError {
    pub(crate) fn new(exit: Exit, message: impl Display) -> Self {
        Self { exit, message: Some(message.to_string()) }
    }

    /// A failure to write to standard output or standard error. A closed pipe only means that its
    /// reader has seen enough.
    pub(crate) fn writing(cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::BrokenPipe => Self { exit: Exit::Success, message: None },
            _ => Self::new(Exit::Failed, format!("cannot write the output: {cause}")),
        }
    }

    /// Turns clap's error into one line, since a service's log may show no more. If it is a request
    /// for help or for the version, this prints that and exits.
    pub(crate) fn from_clap(error: clap::Error) -> Self {
        let is_help = !error.use_stderr()
            || error.kind() == ClapErrorKind::DisplayHelpOnMissingArgumentOrSubcommand;
        if is_help {
            error.exit();
        }
        if is_from_unquoted_list(&error) {
            return Self::new(Exit::Usage, "put the list in quotes, as in '[1, -1, 2]'");
        }
        Self::new(Exit::Usage, format!("{} (see --help)", on_one_line(&error)))
    }

    /// Prints the message, and gives the exit status.
    pub(crate) fn report(self) -> Exit {
        if let Some(message) = self.message {
            // If standard error is closed, there is nowhere left to say so.
            _ = terminal::error(message);
        }
        self.exit
    }
}

/// Whether the shell has split a list into words, so that its -1 looks like a flag.
fn is_from_unquoted_list(error: &clap::Error) -> bool {
    let argument = error.get(ContextKind::InvalidArg).map(ToString::to_string);
    error.kind() == ClapErrorKind::UnknownArgument
        && argument.is_some_and(|argument| argument.starts_with("-1"))
}

/// clap's message and its tips, without the usage that follows them.
fn on_one_line(error: &clap::Error) -> String {
    let text = error.to_string();
    let lines: Vec<_> = text
        .trim_start_matches("error: ")
        .lines()
        .map(str::trim)
        .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"))
        .filter(|line| !line.is_empty())
        .collect();
    lines.join(" ").replace(" tip: ", "; ")
}

impl From<Error> for CommandError {
    fn from(error: Error) -> Self {
        let exit = match error.kind() {
            ErrorKind::Rejected => Exit::Failed,
            ErrorKind::InvalidSetting => Exit::Usage,
            _ => Exit::Unreachable,
        };
        Self::new(exit, describe(&error))
    }
}

/// The SDK's message, with the flags of the command line in place of the settings that it names.
pub(crate) fn describe(error: &Error) -> String {
    let flag = |setting| match setting {
        Setting::Tls => "--tls or --tls-ca",
        Setting::TlsRoots => "--tls-ca",
        Setting::TlsIdentity => "--tls-cert and --tls-key",
        Setting::TlsServerName => "--tls-server-name",
        Setting::Compression => "--compression",
        _ => "--help",
    };
    error.with_setting_names(flag).to_string()
}
