//! `blingbring.txt`: an id, a Roget head, a word and its candidate senses on each line.
//!
//! The id is a path of nested groups, whose first part is the class. Columns that are added are
//! named in a comment on the first line, so that other readers of the format pass it by.

use entydig::{Error, Result};
use rustc_hash::FxHashMap;

use super::delimited::Text;
use super::table::{Columns, check_names, clean};
use super::{Origin, Row, Source};
use crate::thesaurus::Located;
use crate::{Record, Thesaurus};

const HEADER: [&str; 4] = ["#entydig", "head", "word", "candidates"];

/// Whether the first line that is no comment has the shape of an entry.
pub(super) fn is(text: &str) -> bool {
    let mut lines = text.split(['\r', '\n']);
    let is_comment = |line: &str| line.trim_start_matches('"').starts_with('#');
    lines.find(|line| !line.trim().is_empty() && !is_comment(line)).is_some_and(|line| {
        let cells = Vec::from_iter(line.splitn(5, '\t'));
        cells.len() >= 4 && cells[0].contains('/') && cells[1].contains('/')
    })
}

pub(super) fn read(name: &str, text: Text) -> Result<Thesaurus> {
    let mut rows = text.rows(name)?;
    rows.iter_mut().flat_map(|row| &mut row.cells).for_each(unquote);
    let header = rows.iter().position(|row| row.cell(0) == HEADER[0]).unwrap_or_else(|| {
        rows.insert(0, Row { cells: HEADER.map(String::from).into(), ..Row::default() });
        0
    });
    let columns = Columns::of(&rows[header]);
    let (mut records, mut names) = (Vec::new(), FxHashMap::default());
    for (at, row) in rows.iter().enumerate() {
        if row.cell(0).starts_with('#') || row.cells.iter().all(|cell| cell.trim().is_empty()) {
            continue;
        }
        let (path, mut record) =
            (Vec::from_iter(row.cell(0).trim().split('/')), columns.record(row));
        if path.len() < 2 || record.word.is_empty() {
            let expected = "expected an id with slashes, a Roget head, a word and its senses";
            return Err(Error::line(name, row.line, expected));
        }
        if path[1] == "B" {
            check_names(name, row, &[&record.word])?;
            names.entry(path[0]).or_insert_with(|| record.word.clone());
        }
        record.roget = clean(row.cell(1).rsplit('/').next().unwrap_or_default());
        record.paragraph = path[1..path.len() - 1].join("/");
        record.candidates = split_senses(&clean(row.cell(3)));
        records.push(Located { row: at, class_id: path[0].to_owned(), record });
    }
    for Located { class_id, record, .. } in &mut records {
        record.class.clone_from(names.get(class_id.as_str()).unwrap_or(class_id));
    }
    let source = Source { rows, header, origin: Origin::Blingbring(text) };
    Thesaurus::assemble(name, source, records, false)
}

/// The format has no quoting, but Excel quotes each cell that has a comma or a quotation mark.
fn unquote(cell: &mut String) {
    let inner = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    if let Some(inner) = inner.filter(|inner| inner.contains([',', ';', '"'])) {
        *cell = inner.replace("\"\"", "\"");
    }
}

/// Splits at the colons that end an id; `c:a..1` has one of its own.
fn split_senses(cell: &str) -> Vec<String> {
    let (mut ids, mut id) = (Vec::new(), String::new());
    for part in cell.split_inclusive(':') {
        id.push_str(part);
        if part.contains("..") {
            ids.push(std::mem::take(&mut id).trim().trim_end_matches(':').to_owned());
        }
    }
    ids
}

/// Takes from a new entry's record what goes in the format's own columns.
pub(super) fn new_row(after: &Row, number: usize, record: &mut Record) -> Vec<(usize, String)> {
    let id = format!("{}+{number}", after.cell(0));
    let cells = vec![(0, id), (1, after.cell(1).to_owned()), (3, record.senses.join(":"))];
    let said = [&mut record.class, &mut record.roget, &mut record.pos, &mut record.paragraph];
    said.into_iter().for_each(String::clear);
    cells
}
