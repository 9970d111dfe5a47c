//! Decoding a `SolveRequest`.

use treecolor_solver::{Question, Reason, Rejection};

use super::{
    field::{self, Field, Payload, Undecodable},
    tree::{MeasuredTree, ROOT, TREE},
};

// The numbers of the fields. The two that hold a tree are in `tree`.
const ID: u32 = 1;
const N: u32 = 3;
const X: u32 = 4;
const Y: u32 = 5;
const MOVES: u32 = 6;
const FIND_OPENING: u32 = 7;
const TOP_MOVES: u32 = 8;
const INCLUDE_LINE: u32 = 9;
const ONLY_WINNING: u32 = 11;
const INCLUDE_PLAYED: u32 = 12;
const INCLUDE_BOARD: u32 = 13;

const MAX_ID_LENGTH: usize = 1024;

/// A request that borrows from its message. Decoding it allocates nothing.
#[derive(Debug)]
pub(crate) struct Request<'a> {
    pub(crate) id: &'a str,
    pub(crate) tree: MeasuredTree<'a>,
    /// The question lacks its `moves` until [`Self::read_moves`] adds them.
    pub(crate) question: Question,
    pub(crate) message: &'a [u8],
    /// How many `moves` the message lists.
    pub(crate) moves: usize,
    top_moves: i32,
}

impl<'a> Request<'a> {
    /// An empty request, which [`Self::decode`] fills. It is filled in place because it is large, and
    /// moving it out of a result would show in a small game's time.
    #[inline]
    pub(crate) fn undecoded(message: &'a [u8]) -> Self {
        Self {
            id: "",
            tree: MeasuredTree::new(message),
            question: Question::default(),
            message,
            moves: 0,
            top_moves: 0,
        }
    }

    pub(crate) fn decode(&mut self) -> Result<(), Rejection> {
        for field in field::all(self.message) {
            let field = field.map_err(|fault| fault.in_field(""))?;
            let locate = |fault: Undecodable| fault.in_field(name(field.number));
            match field.number {
                TREE => self.tree.merge(field.payload.bytes().map_err(locate)?)?,
                ROOT => self.tree.merge_root(field.payload.bytes().map_err(locate)?)?,
                _ => self.set(field).map_err(locate)?,
            }
        }
        if self.id.len() > MAX_ID_LENGTH {
            let length = self.id.len();
            let message = format!("id is {length} bytes long; the limit is {MAX_ID_LENGTH}");
            return Err(Rejection::new(Reason::Malformed, "id", message));
        }
        self.question.top_moves = self.top_moves.try_into().unwrap_or(0);
        Ok(())
    }

    #[inline]
    fn set(&mut self, Field { number, payload }: Field<'a>) -> Result<(), Undecodable> {
        match number {
            ID => self.id = payload.text()?,
            N => self.question.n = Some(payload.int32()?),
            X => self.question.x = Some(payload.int32()?),
            Y => self.question.y = Some(payload.int32()?),
            MOVES => self.moves += count_moves(payload),
            FIND_OPENING => self.question.find_opening = payload.bool()?,
            TOP_MOVES => self.top_moves = payload.int32()?,
            INCLUDE_LINE => self.question.include_line = payload.bool()?,
            ONLY_WINNING => self.question.only_winning = payload.bool()?,
            INCLUDE_PLAYED => self.question.include_played = payload.bool()?,
            INCLUDE_BOARD => self.question.include_board = payload.bool()?,
            _ => {}
        }
        Ok(())
    }

    /// Whether only the regions around x are asked for.
    pub(crate) fn is_classic(&self) -> bool {
        self.moves == 0 && self.question.classic().is_some()
    }

    /// Adds the `moves` to the question. They take memory, so this is left until the limits allow.
    pub(crate) fn read_moves(&mut self) -> Result<(), Rejection> {
        let Self { tree, question, message, moves, .. } = self;
        // No game has as many moves as nodes, so a longer list has its first fault among these.
        let kept = tree.most_nodes().min(*moves);
        if kept == 0 {
            return Ok(());
        }
        question.moves.reserve_exact(kept);
        for field in field::readable(message).filter(|field| field.number == MOVES) {
            let keep = |node| {
                if question.moves.len() < kept {
                    question.moves.push(node);
                }
            };
            each_move(field.payload, keep).map_err(|fault| fault.in_field("moves"))?;
        }
        Ok(())
    }

    /// A fault to report if the tree and the question have none.
    pub(crate) fn late_fault(&self) -> Option<Rejection> {
        (self.top_moves < 0).then(|| {
            let message = format!("top_moves is {}; give 0 or more", self.top_moves);
            Rejection::new(Reason::Malformed, "top_moves", message)
        })
    }
}

/// The id of a request that cannot be decoded whole, or nothing if the id is at fault too.
pub(crate) fn salvage_id(message: &[u8]) -> &str {
    let field = field::readable(message).filter(|field| field.number == ID).last();
    let id = field.and_then(|field| field.payload.text().ok());
    id.filter(|id| id.len() <= MAX_ID_LENGTH).unwrap_or("")
}

/// How many moves a field holds. A broken one counts too, so that [`each_move`] will meet it.
fn count_moves(payload: Payload<'_>) -> usize {
    match payload {
        Payload::Delimited([]) => 0,
        Payload::Delimited([packed @ .., _]) => {
            // A byte whose top bit is clear ends a varint. The last byte ends one in any case.
            1 + packed.iter().map(|&byte| u32::from(byte < 0x80)).sum::<u32>() as usize
        }
        _ => 1,
    }
}

fn each_move(payload: Payload<'_>, mut visit: impl FnMut(i32)) -> Result<(), Undecodable> {
    let Payload::Delimited(mut packed) = payload else {
        return payload.int32().map(visit);
    };
    while !packed.is_empty() {
        visit(field::varint(&mut packed)? as i32);
    }
    Ok(())
}

fn name(number: u32) -> &'static str {
    match number {
        ID => "id",
        TREE => "tree",
        N => "n",
        X => "x",
        Y => "y",
        MOVES => "moves",
        FIND_OPENING => "find_opening",
        TOP_MOVES => "top_moves",
        INCLUDE_LINE => "include_line",
        ROOT => "root",
        ONLY_WINNING => "only_winning",
        INCLUDE_PLAYED => "include_played",
        INCLUDE_BOARD => "include_board",
        _ => "",
    }
}
