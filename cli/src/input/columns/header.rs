//! Finding the columns that may hold the edges, by the names in a header.

use std::collections::HashSet;

use super::{
    Column, Columns, Hint, MOST_TRIED, Sample, prefer,
    vocabulary::{self, PARENTS, SOURCES_AND_TARGETS, is_word, simplify},
    with_flags,
};
use crate::input::{
    edges::{ChildColumn, Ends},
    fault::quote,
    keys::Allowed,
    word::{self, Word},
};

/// The columns that may hold the edges, the likeliest first, or why the header cannot be read.
type Candidates = Result<Vec<Columns>, String>;

/// Finds the columns that `--columns` gives, each as a position or as a name in the `header`.
pub(in crate::input) fn by_flag(
    [child, parent]: &[String; 2],
    header: &[&str],
) -> Result<Columns, String> {
    let parent = Column::at(position_of(parent, header)?, header);
    let child = Column::at(position_of(child, header)?, header);
    let are_links = !Header::new(&[&parent.name, &child.name], &[]).links().is_empty();
    let ends = if are_links { Ends::SourceAndTarget } else { Ends::ParentAnd(ChildColumn::Chosen) };
    Ok(Columns::new(parent, child, ends, Allowed::Any))
}

fn position_of(wanted: &str, header: &[&str]) -> Result<usize, String> {
    if let Ok(position @ 1..) = wanted.parse::<usize>() {
        return Ok(position - 1);
    }
    let is_alike = |name: &&str| !name.is_empty() && simplify(name) == simplify(wanted);
    let exact = header.iter().position(|&name| name == wanted);
    exact.or_else(|| header.iter().position(is_alike)).ok_or_else(|| {
        let advice = "give --columns names from the header, or positions from 1";
        format!("no column is named {}; {advice}", quote(wanted))
    })
}

/// Finds the candidates by a `header` and a `sample` of the other rows. There are none if it is no
/// header.
pub(in crate::input) fn by_header(header: &[&str], sample: &Sample<'_>) -> Candidates {
    let mut readings = Header::new(header, sample).readings();
    // With `from,to,manager_id`, only the cells show that the first two are dates.
    prefer(&mut readings, |reading| match reading {
        Ok(candidates) => candidates.iter().any(|columns| may_join(columns, sample)),
        Err(_) => true,
    });
    let Some(reading) = readings.into_iter().next() else { return Ok(Vec::new()) };

    let mut candidates = reading?;
    prefer(&mut candidates, |columns| may_join(columns, sample));
    prefer(&mut candidates, |columns| {
        columns.hint == Hint::Strong || !repeats_child(columns, sample)
    });
    if candidates.len() > MOST_TRIED {
        return Err(with_flags("many columns may fit", &candidates));
    }
    Ok(candidates)
}

/// Whether these cells name the columns of a tree, even if in a way that is refused.
pub(in crate::input) fn is_header(cells: &[&str]) -> bool {
    !Header::new(cells, &[]).readings().is_empty()
}

struct Header<'a> {
    as_written: &'a [&'a str],
    simplified: Vec<String>,
    sample: &'a Sample<'a>,
}

/// A column's position, with its simplified name.
#[derive(Clone, Copy)]
struct Heading<'a> {
    position: usize,
    name: &'a str,
}

/// A column whose name holds a word for a parent. The examples are for `parent_dept`.
struct Parent<'a> {
    column: Heading<'a>,
    /// Its name with `child` for that word: `childdept`.
    as_child: String,
    /// Its name without that word: `dept`.
    subject: String,
    /// Its name does not say of what it is the parent, as `parent_id` does not. So it goes with any
    /// key, while `parent_dept` goes only with `child_dept` or `dept`.
    is_general: bool,
    /// The header has a column that is called its child.
    has_child: bool,
}

/// The ways to find the child's column for a parent's. The first that any column meets is used.
#[derive(Clone, Copy)]
enum ChildRule {
    /// A column that is called the child is meant, even beside an `id`, which then numbers the edges.
    CalledChild,
    /// Any key of the row may be what the parents refer to: `id`, `code`, `name`.
    Key,
    /// Without a key, `left` or `children` holds what is below the parent.
    Slot,
    /// In a table of two columns the other one is the child, whatever it is called.
    OnlyOther,
}

impl<'a> Header<'a> {
    fn new(as_written: &'a [&'a str], sample: &'a Sample<'a>) -> Self {
        let simplified = as_written.iter().map(|name| simplify(name)).collect();
        Self { as_written, simplified, sample }
    }

    /// The candidates for each word that the header has, in order of preference: `parent`, then a
    /// source and its target, and then the other words for a parent.
    fn readings(&self) -> Vec<Candidates> {
        let [best_word, other_words @ ..] = PARENTS;
        let mut readings = vec![self.parents_and_children(best_word)];
        readings.extend(self.links().into_iter().map(|link| Ok(vec![link])));
        readings.extend(other_words.map(|word| self.parents_and_children(word)));
        readings.retain(|reading| !reading.as_ref().is_ok_and(Vec::is_empty));
        readings
    }

    /// Each source with its target, which must be named alike: `from_node` goes with `to_node`.
    fn links(&self) -> Vec<Columns> {
        let mut links = Vec::new();
        for [source_word, target_word] in SOURCES_AND_TARGETS {
            for source in self.containing(source_word) {
                if let Some(target) = self.find(&source.name.replace(source_word, target_word)) {
                    links.push(self.pair(source, target, Ends::SourceAndTarget));
                }
            }
        }
        links
    }

    /// Each column whose name holds `word`, a word for a parent, with each candidate for its child.
    fn parents_and_children(&self, word: &str) -> Candidates {
        let parents = self.containing(word);
        if parents.is_empty() {
            return Ok(Vec::new());
        }
        let is_other =
            |column: &Heading<'_>| !column.name.is_empty() && !column.name.contains(word);
        let others: Vec<_> = self.columns().filter(is_other).collect();

        let mut candidates = Vec::new();
        for (rank, column) in parents.into_iter().enumerate() {
            let parent = self.parent(column, word, &others);
            let children = self.children_of(&parent, &others);
            self.refuse_several_children(&parent, &children)?;
            for child in children {
                let ends = Ends::ParentAnd(vocabulary::child_column(child.name));
                let hint = if rank == 0 { hint(&parent, child, &others) } else { Hint::None };
                candidates.push(Columns { hint, ..self.pair(column, child, ends) });
            }
        }
        candidates.sort_by_key(|columns| {
            let name = &self.simplified[columns.child.position];
            (columns.hint != Hint::Strong, !is_usual(name))
        });
        Ok(candidates)
    }

    fn parent(&self, column: Heading<'a>, word: &str, others: &[Heading<'_>]) -> Parent<'a> {
        let name = column.name;
        // Without a `parent_id` beside it, `parent_org_id` may well refer to `id`.
        let stands_for_id = name.starts_with(word)
            && name.ends_with("id")
            && self.find(&format!("{word}id")).is_none();
        let is_general = is_word(name, word) || stands_for_id;
        let as_child = name.replacen(word, "child", 1);
        let has_general_child = has_name(others, "child") || has_name(others, "childid");
        let has_child = has_name(others, &as_child) || (is_general && has_general_child);
        Parent { column, as_child, subject: name.replacen(word, "", 1), is_general, has_child }
    }

    /// The columns among the `others` that may hold the children of `parent`.
    fn children_of<'c>(&self, parent: &Parent<'_>, others: &[Heading<'c>]) -> Vec<Heading<'c>> {
        use ChildRule::{CalledChild, Key, OnlyOther, Slot};
        for rule in [CalledChild, Key, Slot, OnlyOther] {
            let mut children = others.to_vec();
            children.retain(|&child| self.meets(rule, parent, child, others.len()));
            if !children.is_empty() {
                return children;
            }
        }
        Vec::new()
    }

    fn meets(
        &self,
        rule: ChildRule,
        parent: &Parent<'_>,
        child: Heading<'_>,
        others: usize,
    ) -> bool {
        let name = child.name;
        match rule {
            ChildRule::CalledChild => {
                parent.has_child
                    && (name == parent.as_child
                        || is_word(name, "child")
                        || vocabulary::is_one_of_children(name))
            }
            ChildRule::Key => {
                let is_key = vocabulary::is_key(name) && !vocabulary::is_child_slot(name);
                name == parent.subject || (parent.is_general && is_key)
            }
            ChildRule::Slot => parent.is_general && vocabulary::is_child_slot(name),
            ChildRule::OnlyOther => {
                parent.is_general
                    && others == 1
                    && !self.is_also_a_cell(child)
                    && !self.is_also_a_cell(parent.column)
            }
        }
    }

    /// Refuses a table with several children in a row, since reading one column would lose the rest.
    fn refuse_several_children(
        &self,
        parent: &Parent<'_>,
        children: &[Heading<'_>],
    ) -> Result<(), String> {
        let is_slot = |name: &str| vocabulary::is_child_slot(name) || name == parent.as_child;
        let slots: Vec<_> = children.iter().filter(|child| is_slot(child.name)).collect();
        if slots.len() <= 1 && !slots.iter().any(|slot| vocabulary::is_all_children(slot.name)) {
            return Ok(());
        }
        let names = slots.iter().take(3).map(|slot| quote(self.as_written[slot.position]));
        Err(format!(
            "a row is one edge, so give each child in {} its own row, in one column named child",
            names.collect::<Vec<_>>().join(" and ")
        ))
    }

    /// Whether its name comes again in the rows. Then `ann,boss` is an edge, and no header.
    fn is_also_a_cell(&self, column: Heading<'_>) -> bool {
        self.sample.iter().any(|row| row.contains(&self.as_written[column.position]))
    }

    fn pair(&self, parent: Heading<'_>, child: Heading<'_>, ends: Ends) -> Columns {
        let parent = Column::at(parent.position, self.as_written);
        let child = Column::at(child.position, self.as_written);
        Columns::new(parent, child, ends, Allowed::Unmixed)
    }

    fn columns(&self) -> impl Iterator<Item = Heading<'_>> {
        self.simplified.iter().enumerate().map(|(position, name)| Heading { position, name })
    }

    fn find(&self, name: &str) -> Option<Heading<'_>> {
        self.columns().find(|column| column.name == name)
    }

    /// The columns whose names hold `word`, the plainest first.
    fn containing(&self, word: &str) -> Vec<Heading<'_>> {
        let mut found: Vec<_> = self.columns().filter(|it| it.name.contains(word)).collect();
        found.sort_by_key(|column| (!is_word(column.name, word), column.name.len()));
        found.truncate(MOST_TRIED);
        found
    }
}

fn hint(parent: &Parent<'_>, child: Heading<'_>, others: &[Heading<'_>]) -> Hint {
    let is_referred_to = if has_name(others, &parent.subject) {
        child.name == parent.subject
    } else {
        is_usual(child.name)
    };
    if is_referred_to {
        Hint::Strong
    } else if vocabulary::is_person(child.name) {
        Hint::Weak
    } else {
        Hint::None
    }
}

fn has_name(columns: &[Heading<'_>], name: &str) -> bool {
    columns.iter().any(|column| column.name == name)
}

/// Whether this is what parents refer to when their own name does not say.
fn is_usual(name: &str) -> bool {
    name == "id" || name == "node"
}

/// The parent and the child in each row of the `sample`.
fn cells<'a>(columns: &Columns, sample: &Sample<'a>) -> impl Iterator<Item = [&'a str; 2]> {
    let cell = |row: &[&'a str], position: usize| row.get(position).copied().unwrap_or_default();
    sample.iter().map(move |row| columns.positions().map(|position| cell(row, position)))
}

/// Whether both columns hold numbers in the `sample`, or they have a name in common.
fn may_join(columns: &Columns, sample: &Sample<'_>) -> bool {
    let children: HashSet<_> = cells(columns, sample).map(|[_, child]| child).collect();
    let has_numbers = children.iter().any(|child| word::is_number(child));
    let parents = cells(columns, sample).map(|[parent, _]| Word::new(parent));
    parents
        .filter(|parent| !parent.is_null())
        .any(|parent| children.contains(parent.text) || (has_numbers && parent.number().is_some()))
}

/// Whether two rows of the `sample` have the same child, which no key would allow.
fn repeats_child(columns: &Columns, sample: &Sample<'_>) -> bool {
    let mut seen = HashSet::new();
    let mut edges = cells(columns, sample).filter(|ends| !ends.contains(&""));
    edges.any(|[_, child]| !seen.insert(child))
}
