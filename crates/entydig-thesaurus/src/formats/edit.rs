//! What is to be added to a thesaurus's file, and where in its rows that goes.

use rustc_hash::FxHashMap;

use super::delimited::defused;
use super::{Origin, Row, SENSE, blingbring, table};
use crate::{Record, Thesaurus};

/// Columns and entries to add to a thesaurus when it is written.
#[derive(Clone, Debug, Default)]
pub struct Annotations {
    /// Each column's name, and a cell for each entry. A column that the file has is filled anew.
    pub columns: Vec<(String, Vec<String>)>,
    pub additions: Vec<Addition>,
    /// In TSV and CSV, an added cell that a spreadsheet would take for a formula gets a leading
    /// apostrophe. This gives one to the file's own cells too.
    pub defuse: bool,
    /// Also puts each entry's sense in place of its candidates, for tools that read only those.
    pub narrow: bool,
}

/// A new entry.
#[derive(Clone, Debug)]
pub struct Addition {
    /// An entry of the paragraph that it joins.
    pub beside: usize,
    pub record: Record,
    /// Further cells, by the names of their columns.
    pub cells: Vec<(String, String)>,
}

impl Annotations {
    /// Sets one entry's cell, in a new column if need be.
    pub fn set(&mut self, column: &str, entry: usize, text: impl Into<String>) {
        let at = self.columns.iter().position(|known| known.0 == column).unwrap_or_else(|| {
            self.columns.push((column.to_owned(), Vec::new()));
            self.columns.len() - 1
        });
        let cells = &mut self.columns[at].1;
        cells.resize(cells.len().max(entry + 1), String::new());
        cells[entry] = text.into();
    }

    /// An entry's cell, if that column is among the annotations.
    pub fn get(&self, column: &str, entry: usize) -> Option<&str> {
        let cells = &self.columns.iter().find(|known| known.0 == column)?.1;
        Some(cells.get(entry).map_or("", String::as_str))
    }
}

/// A row of output.
pub(super) struct Edit {
    /// The source's row, unless it is a new one.
    pub row: Option<usize>,
    /// Cells to set, by column.
    pub changes: Vec<(usize, String)>,
}

impl Edit {
    /// The row as it becomes, for a text file.
    pub fn cells(&self, rows: &[Row], defuse_own: bool) -> Vec<String> {
        self.cells_with(rows, if defuse_own { defused } else { str::to_owned }, defused)
    }

    pub fn cells_with(
        &self,
        rows: &[Row],
        own: fn(&str) -> String,
        new: fn(&str) -> String,
    ) -> Vec<String> {
        let old = self.row.iter().flat_map(|&at| &rows[at].cells);
        let mut cells = Vec::from_iter(old.map(|cell| own(cell)));
        for (column, text) in &self.changes {
            cells.resize(cells.len().max(column + 1), String::new());
            cells[*column] = new(text);
        }
        cells
    }
}

/// The columns of the output, which grow as names are asked for.
struct Layout<'a> {
    header: &'a Row,
    width: usize,
    places: FxHashMap<String, usize>,
    added: Vec<(usize, String)>,
}

impl Layout<'_> {
    fn place(&mut self, name: &str) -> usize {
        if let Some(&place) = self.places.get(name) {
            return place;
        }
        let place = table::column(self.header, name).unwrap_or_else(|| {
            self.added.push((self.width, name.to_owned()));
            self.width += 1;
            self.width - 1
        });
        self.places.insert(name.to_owned(), place);
        place
    }
}

/// Every row of the output, in order. A new entry follows the last row of its paragraph.
pub(super) fn edits(thesaurus: &Thesaurus, annotations: &Annotations) -> Vec<Edit> {
    let source = &thesaurus.source;
    let (rows, header) = (&source.rows, &source.rows[source.header]);
    let used = rows.iter().filter(|row| row.entry.is_some()).chain([header]);
    let width = used.map(|row| row.cells.len()).max().unwrap_or_default();
    let mut layout = Layout { header, width, places: FxHashMap::default(), added: Vec::new() };
    let places = Vec::from_iter(annotations.columns.iter().map(|column| layout.place(&column.0)));
    let narrowed = table::column(header, "candidates").filter(|_| annotations.narrow);

    let mut last_rows = vec![0; thesaurus.entries().len()];
    for (at, entry) in rows.iter().enumerate().filter_map(|(at, row)| Some((at, row.entry?))) {
        last_rows[thesaurus.paragraph(entry)[0]] = at;
    }
    let is_blingbring = matches!(source.origin, Origin::Blingbring(_));
    let mut following = FxHashMap::<usize, Vec<Edit>>::default();
    for Addition { beside, record, cells } in &annotations.additions {
        let after = last_rows[thesaurus.paragraph(*beside)[0]];
        let added = following.entry(after).or_default();
        let (mut record, mut changes) = (record.clone(), Vec::new());
        if is_blingbring {
            changes = blingbring::new_row(&rows[after], added.len() + 1, &mut record);
        } else if table::column(header, "pos").is_none() {
            record.pos.clear();
        }
        let own = table::cells_of(record).filter(|cell| !cell.1.is_empty());
        changes.extend(own.map(|(name, text)| (layout.place(name), text)));
        changes.extend(cells.iter().map(|(name, text)| (layout.place(name), text.clone())));
        added.push(Edit { row: None, changes });
    }

    let mut edits = Vec::new();
    for (at, row) in rows.iter().enumerate() {
        let mut changes = if at == source.header { layout.added.clone() } else { Vec::new() };
        if let Some(entry) = row.entry {
            let cells = annotations.columns.iter().map(|c| c.1.get(entry).cloned());
            changes.extend(places.iter().copied().zip(cells.map(Option::unwrap_or_default)));
            let sense = annotations.get(SENSE, entry).filter(|sense| !sense.is_empty());
            let joined = |ids: &str| ids.replace('|', if is_blingbring { ":" } else { "|" });
            changes.extend(narrowed.zip(sense.map(joined)));
        }
        edits.push(Edit { row: Some(at), changes });
        edits.extend(following.remove(&at).into_iter().flatten());
    }
    // Entries are as wide as the header, as strict readers of tables want.
    for edit in &mut edits {
        let own = edit.row.map(|at| &rows[at]);
        let is_short = own.map_or(0, |row| row.cells.len()) < layout.width
            && edit.changes.iter().all(|change| change.0 + 1 < layout.width);
        if is_short && own.is_none_or(|row| row.entry.is_some()) {
            edit.changes.push((layout.width - 1, String::new()));
        }
    }
    edits
}
