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

/// What the session does next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Next {
    /// The player to move takes a turn.
    Turn,
    /// The result is shown.
    End,
    /// The session is over.
    Leave,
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
        let mut next = Next::Turn;
        loop {
            next = match next {
                Next::Turn => self.turn().await?,
                Next::End => self.end()?,
                Next::Leave => return Ok(()),
            };
        }
    }

    async fn turn(&mut self) -> Result<Next, CommandError> {
        let solution = &self.state.solution;
        let Some(best) = solution.best_move() else { return Ok(Next::End) };
        if solution.to_move() == Some(self.you) {
            self.your_turn(best).await
        } else {
            self.solvers_turn(best).await
        }
    }

    async fn solvers_turn(&mut self, best: i32) -> Result<Next, CommandError> {
        self.state.take(best).await?;
        say(format_args!("The solver takes node {}.", self.state.position.name(best)))?;
        // A player who must pass once must pass to the end, so there is nothing more to ask.
        if self.state.solution.to_move() == Some(self.you.opponent()) {
            let rest = count(self.state.uncolored_nodes(), "more node");
            say(format_args!("You have no move and must pass. The solver takes {rest}."))?;
            return Ok(Next::End);
        }
        Ok(Next::Turn)
    }

    /// Makes your move if you have only one, and otherwise asks until the position changes.
    async fn your_turn(&mut self, best: i32) -> Result<Next, CommandError> {
        let board = self.state.board(View::SoFar)?;
        let is_forced = board.legal_moves.len() == 1;
        if is_forced && self.forced < FORCED_IN_A_ROW {
            self.forced += 1;
            say(format_args!("You take node {}, your only move.", self.state.position.name(best)))?;
            self.state.take(best).await?;
            return Ok(Next::Turn);
        }
        self.forced = 0;
        show(&board)?;
        let have_colors_met = board.have_colors_met;
        if have_colors_met {
            say(
                "The colors have met, so no move can change the score. To finish, press Enter or \
                 type finish.",
            )?;
        } else if is_forced {
            say("You have only one move. To make it, and the next forced ones, press Enter.")?;
        }
        let prompt = self.prompt(&board.legal_moves);
        loop {
            let typed = match prompt::ask(&prompt, &self.state.position.tree)? {
                Typed::Nothing if have_colors_met => Typed::Finish,
                Typed::Nothing if is_forced => Typed::Take(best),
                typed => typed,
            };
            match typed {
                Typed::Quit => {
                    say("You left the game.")?;
                    return Ok(Next::Leave);
                }
                Typed::Finish if have_colors_met => return Ok(Next::End),
                Typed::Finish => say("The colors have not met, so the score is still open.")?,
                Typed::Unclear | Typed::Nothing => say(format_args!("That is not a move. {HELP}"))?,
                Typed::Hint => say(self.hint(best))?,
                Typed::Undo => match self.checkpoints.pop() {
                    Some(checkpoint) => return self.undo(checkpoint),
                    None => say("You have made no move to undo.")?,
                },
                Typed::Take(node) => match self.state.take(node).await {
                    Ok(checkpoint) => return self.after_your_move(checkpoint),
                    Err(error) => say(self.why_illegal(node, error)?)?,
                },
            }
        }
    }

    fn after_your_move(&mut self, checkpoint: Checkpoint) -> Result<Next, CommandError> {
        self.checkpoints.push(checkpoint);
        if self.state.solution.to_move() == Some(self.you) {
            say("The solver has no move and must pass.")?;
        }
        Ok(Next::Turn)
    }

    /// Shows the result. At a terminal, the last move that you chose can still be taken back.
    fn end(&mut self) -> Result<Next, CommandError> {
        show(&self.state.board(View::End)?)?;
        let (standing, score) = self.standing();
        say(match standing {
            Ordering::Greater => format!("You win {score}."),
            Ordering::Less => format!("You lose {score}."),
            Ordering::Equal => format!("It is a draw, {score}."),
        })?;
        if !io::stdin().is_terminal() {
            return Ok(Next::Leave);
        }
        let Some(checkpoint) = self.checkpoints.pop() else { return Ok(Next::Leave) };
        loop {
            let prompt = "Type undo to try another move, or press Enter to leave: ";
            match prompt::ask(prompt, &self.state.position.tree)? {
                Typed::Undo => return self.undo(checkpoint),
                Typed::Quit | Typed::Nothing => return Ok(Next::Leave),
                _ => {}
            }
        }
    }

    /// Takes back the move that you chose at `checkpoint`, and all after it.
    fn undo(&mut self, checkpoint: Checkpoint) -> Result<Next, CommandError> {
        let node = self.state.restore(checkpoint);
        // You are asked again, even if that move was the only one.
        self.forced = FORCED_IN_A_ROW;
        say(format_args!("You take back node {}.", self.state.position.name(node)))?;
        Ok(Next::Turn)
    }

    /// Explains why `node` cannot be played. An error that has another cause is returned as it is.
    fn why_illegal(&self, node: i32, error: Error) -> Result<String, Error> {
        let position = &self.state.position;
        let name = position.name(node);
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
        if self.state.position.y.is_none() {
            return "Your move (any uncolored node): ".to_owned();
        }
        let name = |&node: &i32| self.state.position.name(node).to_string();
        let mut choices: Vec<_> = legal_moves.iter().take(LISTED_MOVES).map(name).collect();
        if legal_moves.len() > LISTED_MOVES {
            choices.push(format!("and {} more", legal_moves.len() - LISTED_MOVES));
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
        let node = self.state.position.name(best);
        format!("Take node {node}. With perfect play you {result} {score}.")
    }

    /// How you fare under perfect play, and the score with yours first.
    fn standing(&self) -> (Ordering, String) {
        let score = self.state.solution.score();
        let yours = score.of(self.you);
        let theirs = score.of(self.you.opponent());
        (yours.cmp(&theirs), format!("{yours} to {theirs}"))
    }
}

fn show(board: &Board<'_>) -> Result<(), CommandError> {
    let write = || {
        let mut drawing = vec![b'\n'];
        text::draw(&mut drawing, board, terminal::columns(terminal_size_of(io::stdout())))?;
        writeln!(drawing)?;
        anstream::stdout().write_all(&drawing)
    };
    write().map_err(CommandError::writing)
}

pub(super) fn say(line: impl Display) -> Result<(), CommandError> {
    writeln!(io::stdout(), "{line}").map_err(CommandError::writing)
}
