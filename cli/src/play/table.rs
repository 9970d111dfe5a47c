//! A game between a person and the solver. Whose turn it is, and what is legal, the solver says.

use std::{
    cmp::Ordering,
    fmt::Display,
    io::{self, Write},
    mem,
    ops::ControlFlow,
};

use terminal_size::terminal_size_of;
use treecolor_client::{Client, Error, Player, Reason, Solution, Tree};

use super::entry::Entry;
use crate::{
    exit::Failure,
    input::{Draft, Given, Shape},
    picture::{Board, View, text},
    terminal::{self, count},
};

const HELP: &str = "Enter a node's value, or hint, undo or quit.";
/// How many legal moves the prompt names.
const LISTED: usize = 12;

#[derive(Debug)]
pub(super) struct Table {
    client: Client,
    shape: Shape,
    tree: Tree,
    you: Player,
    played: Vec<i32>,
    /// That of the position after `played`.
    solution: Solution,
    /// Before each of your moves: how many had been played, and the solution then.
    turns: Vec<(usize, Solution)>,
}

impl Table {
    /// Sets up the draft's position. Without a side, you take the one that is to move.
    pub(super) async fn set(
        client: Client,
        draft: Draft,
        side: Option<Player>,
    ) -> Result<Self, Error> {
        let Draft { shape, given } = draft;
        let (tree, played) = (shape.to_tree(), given.played());
        let solution = client.solve(given.game(tree.clone(), true)).await?;
        let you = side.or(solution.to_move()).unwrap_or(Player::First);
        Ok(Self { client, shape, tree, you, played, solution, turns: Vec::new() })
    }

    pub(super) async fn play(mut self) -> Result<(), Failure> {
        say(format_args!("You are the {} player. {HELP}", self.you))?;
        while let Some((mover, best)) = self.solution.to_move().zip(self.solution.best_move()) {
            if mover == self.you {
                if self.your_turn(best).await?.is_break() {
                    return say("You left the game.");
                }
                continue;
            }
            self.color(best).await?;
            say(format_args!("The solver takes node {best}."))?;
            // Who must pass once must pass to the end, so there is nothing more to ask.
            if self.solution.to_move() == Some(mover) {
                let score = self.solution.score();
                let rest = u64::from(score.first + score.second) - self.played.len() as u64;
                let rest = count(rest, "more node");
                say(format_args!("You have no move and must pass. The solver takes {rest}."))?;
                break;
            }
        }
        self.show(View::End)?;
        let (standing, score) = self.standing();
        say(match standing {
            Ordering::Greater => format!("You win {score}."),
            Ordering::Less => format!("You lose {score}."),
            Ordering::Equal => format!("It is a draw, {score}."),
        })
    }

    /// Asks until the position changes, or breaks off if you leave.
    async fn your_turn(&mut self, best: i32) -> Result<ControlFlow<()>, Failure> {
        let board = self.show(View::SoFar)?;
        let prompt = self.prompt(&board);
        loop {
            let remark = match Entry::ask(&prompt)? {
                Entry::Quit => return Ok(ControlFlow::Break(())),
                Entry::Unclear => format!("That is not a move. {HELP}"),
                Entry::Hint => self.hint(best),
                Entry::Undo => match self.turns.pop() {
                    None => "You have made no move to undo.".to_owned(),
                    Some((length, solution)) => {
                        say(format_args!("You take back node {}.", self.played[length]))?;
                        self.played.truncate(length);
                        self.solution = solution;
                        return Ok(ControlFlow::Continue(()));
                    }
                },
                Entry::Node(node) => match self.color(node).await {
                    Err(error) => self.objection(node, error)?,
                    Ok(before) => {
                        self.turns.push((self.played.len() - 1, before));
                        if self.solution.to_move() == Some(self.you) {
                            say("The solver has no move and must pass.")?;
                        }
                        return Ok(ControlFlow::Continue(()));
                    }
                },
            };
            say(remark)?;
        }
    }

    /// Plays `node` if that is legal, and returns the solution that held before.
    async fn color(&mut self, node: i32) -> Result<Solution, Error> {
        let mut nodes = self.played.iter().copied().chain([node]);
        let given =
            Given { n: None, x: nodes.next(), y: nodes.next(), moves: Some(nodes.collect()) };
        let solution = self.client.solve(given.game(self.tree.clone(), true)).await?;
        self.played.push(node);
        Ok(mem::replace(&mut self.solution, solution))
    }

    /// Why `node` cannot be played, if that is what the error is about.
    fn objection(&self, node: i32, error: Error) -> Result<String, Error> {
        Ok(match error.rejection().map(|rejection| rejection.reason) {
            Some(Reason::UnknownNode) => format!("The tree has no node {node}."),
            Some(Reason::IllegalMove) if self.played.contains(&node) => {
                format!("Node {node} is already colored.")
            }
            Some(Reason::IllegalMove) => format!("Node {node} is not next to any of yours."),
            _ => return Err(error),
        })
    }

    fn prompt(&self, board: &Board) -> String {
        let reach = board.reach(self.you);
        let mut choices: Vec<_> = reach.iter().take(LISTED).map(i32::to_string).collect();
        match reach.len() {
            0 => choices.push("any uncolored node".to_owned()),
            1..=LISTED => {}
            all => choices.push(format!("and {} more", all - LISTED)),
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
        format!("Take node {best}. With perfect play you {result} {score}.")
    }

    /// How you fare under perfect play, and the score with yours first.
    fn standing(&self) -> (Ordering, String) {
        let [yours, theirs] =
            [self.you, self.you.opponent()].map(|it| self.solution.score().of(it));
        (yours.cmp(&theirs), format!("{yours} to {theirs}"))
    }

    fn show(&self, view: View) -> Result<Board, Failure> {
        let board = Board::new(&self.shape, &self.played, &self.solution, view)?;
        let mut drawing = vec![b'\n'];
        text::draw(&mut drawing, &board, terminal::columns(terminal_size_of(io::stdout())))
            .and_then(|()| writeln!(drawing))
            .and_then(|()| anstream::stdout().write_all(&drawing))
            .map_err(Failure::writing)?;
        Ok(board)
    }
}

pub(super) fn say(line: impl Display) -> Result<(), Failure> {
    writeln!(io::stdout(), "{line}").map_err(Failure::writing)
}
