//! Noticing that games of two nodes each may be meant as the edges of one tree.

use treecolor_solver::Tree;

use crate::input::{
    draft::{Draft, DraftForm},
    options::{ListFormat, Options},
};

pub(super) struct PairLines {
    /// The first and the second item of each game so far. It becomes `None` at the first game that
    /// is not just a list of two items.
    columns: Option<[Vec<i32>; 2]>,
    /// The most pairs that are kept, so that they take no more memory than one game may.
    most: usize,
}

impl PairLines {
    pub(super) fn new(options: &Options) -> Self {
        let columns = (options.format == ListFormat::Auto).then(Default::default);
        Self { columns, most: options.max_game_size / size_of::<[i32; 2]>() }
    }

    pub(super) fn add(&mut self, game: Option<&Draft>) {
        let form = game.filter(|game| game.given.x.is_none()).map(|game| &game.tree.form);
        match (&mut self.columns, form) {
            (Some([sources, targets]), Some(DraftForm::LevelOrder(slots)))
                if slots.len() == 2 && sources.len() < self.most =>
            {
                sources.push(slots[0]);
                targets.push(slots[1]);
            }
            _ => self.columns = None,
        }
    }

    pub(super) fn form_a_tree(&self) -> bool {
        self.columns.iter().any(|[sources, targets]| {
            sources.len() > 1 && Tree::from_edges(sources, targets).is_ok()
        })
    }
}
