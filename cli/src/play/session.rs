//! The dialogue of a game between a person and the solver.

use std::{
    cmp::Ordering,
    fmt::Display,
    io::{self, IsTerminal, Write},
};

use terminal_size::terminal_size_of;
use treecolor_client::{Error, Player, Reason};

use super::{
    prompt::{self, Typed},
    state::{Checkpoint, PlayState},
};
use crate::{
    exit::CommandError,
    picture::{Board, View, text},
    terminal::{self, count},
};

const HELP: &str = "Enter a node, or hint, undo or quit.";
/// How many legal moves the prompt names.
const LISTED_MOVES: usize = 12;
/// How many forced moves are made in a row. A long chain would otherwise scroll past without end.
const FORCED_IN_A_ROW: usize = 50;

#[derive(Debug)]
pub(super) struct Session {
    state: PlayState,
    you: Player,
    /// The position before each move that you chose.
    checkpoints: Vec<Checkpoint>,
    /// How many of your moves have been forced since you were last asked.
    forced: usize,
}

/// What comes after a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum AfterTurn {
    Turn,
    End,
    Quit,
}

impl Session {
    /// Starts a session in which the person plays `side`, or by default the side that is to move.
    /// In this file, "you" is that person.
    pub(super) fn new(state: PlayState, side: Option<Player>) -> Self {
        let you = side.or(state.solution.to_move()).unwrap_or(Player::First);
        Self { state, you, checkpoints: Vec::new(), forced: 0 }
    }

    pub(super) async fn play(mut self) -> Result<(), CommandError> {
        say(format_args!("You are the {} player. {HELP}", self.you))?;
        loop {
            let next = match self.state.solution.to_move().zip(self.state.solution.best_move()) {
                None => AfterTurn::End,
                Some((mover, best)) if mover == self.you => self.your_turn(best).await?,
                Some((_, best)) => self.solvers_turn(best).await?,
            };
            match next {
                AfterTurn::Quit => return say("You left the game."),
                AfterTurn::End if self.end()? == AfterTurn::Quit => return Ok(()),
                AfterTurn::End | AfterTurn::Turn => {}
            }
        }
    }

    async fn solvers_turn(&mut self, best: i32) -> Result<AfterTurn, CommandError> {
        self.state.take(best).await?;
        say(format_args!("The solver takes node {}.", self.state.position.name(best)))?;
        // A player who must pass once must pass to the end, so there is nothing more to ask.
        if self.state.solution.to_move() == Some(self.you.opponent()) {
            let rest = count(self.state.uncolored_nodes(), "more node");
            say(format_args!("You have no move and must pass. The solver takes {rest}."))?;
            return Ok(AfterTurn::End);
        }
        Ok(AfterTurn::Turn)
    }

    /// Makes your move if you have only one, and otherwise asks until the position changes.
    async fn your_turn(&mut self, best: i32) -> Result<AfterTurn, CommandError> {
        let board = self.state.board(View::SoFar)?;
        let is_forced = board.legal_moves.len() == 1;
        if is_forced && self.forced < FORCED_IN_A_ROW {
            self.forced += 1;
            say(format_args!("You take node {}, your only move.", self.state.position.name(best)))?;
            self.state.take(best).await?;
            return Ok(AfterTurn::Turn);
        }
        self.forced = 0;
        show(&board)?;
        let have_met = board.have_colors_met;
        if have_met {
            say(
                "The colors have met, so no move can change the score. To finish, press Enter or type finish.",
            )?;
        } else if is_forced {
            say("You have only one move. To make it, and the next forced ones, press Enter.")?;
        }
        let prompt = self.prompt(&board.legal_moves);
        loop {
            let typed = match prompt::ask(&prompt, &self.state.position.tree)? {
                Typed::Nothing if is_forced && !have_met => Typed::Take(best),
                typed => typed,
            };
            let remark = match typed {
                Typed::Quit => return Ok(AfterTurn::Quit),
                Typed::Finish | Typed::Nothing if have_met => return Ok(AfterTurn::End),
                Typed::Finish => "The colors have not met, so the score is still open.".to_owned(),
                Typed::Unclear | Typed::Nothing => format!("That is not a move. {HELP}"),
                Typed::Hint => self.hint(best),
                Typed::Undo if self.undo()? => return Ok(AfterTurn::Turn),
                Typed::Undo => "You have made no move to undo.".to_owned(),
                Typed::Take(node) => match self.state.take(node).await {
                    Err(error) => self.why_illegal(node, error)?,
                    Ok(checkpoint) => {
                        self.checkpoints.push(checkpoint);
                        if self.state.solution.to_move() == Some(self.you) {
                            say("The solver has no move and must pass.")?;
                        }
                        return Ok(AfterTurn::Turn);
                    }
                },
            };
            say(remark)?;
        }
    }

    /// Shows the result. At a terminal, the last move that you chose can still be taken back.
    fn end(&mut self) -> Result<AfterTurn, CommandError> {
        show(&self.state.board(View::End)?)?;
        let (standing, score) = self.standing();
        say(match standing {
            Ordering::Greater => format!("You win {score}."),
            Ordering::Less => format!("You lose {score}."),
            Ordering::Equal => format!("It is a draw, {score}."),
        })?;
        while io::stdin().is_terminal() && !self.checkpoints.is_empty() {
            let prompt = "Type undo to try another move, or press Enter to leave: ";
            match prompt::ask(prompt, &self.state.position.tree)? {
                Typed::Undo if self.undo()? => return Ok(AfterTurn::Turn),
                Typed::Quit | Typed::Nothing => break,
                _ => {}
            }
        }
        Ok(AfterTurn::Quit)
    }

    /// Takes back the last move that you chose, and all after it. Returns false if there is none.
    fn undo(&mut self) -> Result<bool, CommandError> {
        let Some(checkpoint) = self.checkpoints.pop() else { return Ok(false) };
        let node = self.state.restore(checkpoint);
        // You are asked again, even if that move was the only one.
        self.forced = FORCED_IN_A_ROW;
        say(format_args!("You take back node {}.", self.state.position.name(node)))?;
        Ok(true)
    }

    /// Explains why `node` cannot be played. An error that has another cause is returned as it is.
    fn why_illegal(&self, node: i32, error: Error) -> Result<String, Error> {
        let (position, name) = (&self.state.position, self.state.position.name(node));
        Ok(match error.rejection().map(|rejection| rejection.reason) {
            Some(Reason::UnknownNode) => format!("The tree has no node {name}."),
            Some(Reason::IllegalMove) if position.played().contains(&node) => {
                format!("Node {name} is already colored.")
            }
            Some(Reason::IllegalMove) => format!("Node {name} is not next to any of yours."),
            _ => return Err(error),
        })
    }

    fn prompt(&self, legal_moves: &[i32]) -> String {
        let name = |&node: &i32| self.state.position.name(node).to_string();
        let mut choices: Vec<_> = legal_moves.iter().take(LISTED_MOVES).map(name).collect();
        match legal_moves.len() {
            _ if self.state.position.y.is_none() => choices = vec!["any uncolored node".to_owned()],
            ..=LISTED_MOVES => {}
            all => choices.push(format!("and {} more", all - LISTED_MOVES)),
        }
        format!("Your move ({}): ", choices.join(", "))
    }

    fn hint(&self, best: i32) -> String {
        let (standing, score) = self.standing();
        let result = match standing {
            Ordering::Greater => "win",
            Ordering::Less => "still lose",
            Ordering::Equal => "draw",
        };
        format!(
            "Take node {}. With perfect play you {result} {score}.",
            self.state.position.name(best)
        )
    }

    /// How you fare under perfect play, and the score with yours first.
    fn standing(&self) -> (Ordering, String) {
        let [yours, theirs] =
            [self.you, self.you.opponent()].map(|it| self.state.solution.score().of(it));
        (yours.cmp(&theirs), format!("{yours} to {theirs}"))
    }
}

fn show(board: &Board<'_>) -> Result<(), CommandError> {
    let mut drawing = vec![b'\n'];
    text::draw(&mut drawing, board, terminal::columns(terminal_size_of(io::stdout())))
        .and_then(|()| writeln!(drawing))
        .and_then(|()| anstream::stdout().write_all(&drawing))
        .map_err(CommandError::writing)
}

pub(super) fn say(line: impl Display) -> Result<(), CommandError> {
    writeln!(io::stdout(), "{line}").map_err(CommandError::writing)
}
