//! A table with named columns, as lexicographers keep it.

use entydig::io::{is_formula, tidy};
use entydig::lexicon::fold;
use entydig::{Error, Result};

use super::{Origin, Row, Source};
use crate::thesaurus::{Located, MAX_ROWS};
use crate::{Record, Status, Thesaurus};

/// The columns that links are written in.
pub const SENSE: &str = "sense";
pub const PROBABILITY: &str = "probability";
pub const STATUS: &str = "link_status";

/// Titles and notes may stand above the header, on up to this many rows.
pub(crate) const HEADER_WITHIN: usize = 50;
const MAX_CELLS: usize = 20_000_000;
/// In bytes. The name of a class or paragraph is copied to each of its entries.
const MAX_NAME: usize = 1000;

/// Each column's own name and then its other ones, the preferred first.
const NAMES: [&[&str]; 9] = [
    &["class", "klass", "begreppsklass"],
    &["pos", "part_of_speech", "ordklass"],
    &["paragraph", "stycke", "paragraf"],
    &["word", "ord", "lemma", "form", "uppslagsord"],
    &["roget", "roget_head"],
    &["candidates", "saldo_sense"],
    &[SENSE],
    &[PROBABILITY],
    &[STATUS],
];

/// Where a header has the column with this name, or with another name for it.
pub(crate) fn column(header: &Row, name: &str) -> Option<usize> {
    let own = [name];
    let names = NAMES.into_iter().find(|names| names[0] == name).unwrap_or(&own);
    let plain = |cell: &str| fold(&clean(cell.trim_start_matches('#'))).replace([' ', '-'], "_");
    names.iter().find_map(|name| header.cells.iter().position(|cell| plain(cell) == plain(name)))
}

pub(super) fn find_header(rows: &[Row]) -> Option<usize> {
    let names_both = |row| column(row, "class").is_some() && column(row, "word").is_some();
    rows.iter().take(HEADER_WITHIN).position(names_both)
}

pub(super) fn has_header(rows: &[Row]) -> bool {
    find_header(rows).is_some()
}

fn no_header(name: &str, rows: &[Row]) -> Error {
    let has = |wanted| rows.iter().take(HEADER_WITHIN).find(|row| column(row, wanted).is_some());
    let lacks = |row: &Row, wanted| {
        Error::line(name, row.line, format!("the header has no column named {wanted}"))
    };
    match (has("class"), has("word")) {
        (Some(row), _) => lacks(row, "word"),
        (_, Some(row)) => lacks(row, "class"),
        _ => Error::invalid(format!("{name} has no header row with the columns class and word")),
    }
}

/// Refuses a table that has grown past the limits.
pub(super) fn check_size(name: &str, rows: usize, columns: usize) -> Result<()> {
    if rows > MAX_ROWS || rows.saturating_mul(columns) > MAX_CELLS {
        return Err(Error::invalid(format!(
            "{name} has over {MAX_ROWS} rows or {MAX_CELLS} cells"
        )));
    }
    Ok(())
}

pub(super) fn check_names(file: &str, row: &Row, names: &[&str]) -> Result<()> {
    if names.iter().any(|name| name.len() > MAX_NAME) {
        let message = format!("a class or paragraph has a name of over {MAX_NAME} bytes");
        return Err(Error::line(file, row.line, message));
    }
    Ok(())
}

/// Whether this is what a spreadsheet shows for a formula that failed: `#REF!`, `#NAMN?`, `#N/A`.
fn is_error(text: &str) -> bool {
    let shape = text.starts_with('#') && text.ends_with(['!', '?']);
    text == "#N/A" || (shape && !text.contains(char::is_lowercase))
}

/// A cell's text, tidy and with single spaces, and without the apostrophe that keeps a formula as text.
pub(crate) fn clean(cell: &str) -> String {
    let cell = cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell);
    Vec::from_iter(tidy(cell).split_whitespace()).join(" ")
}

fn ids(cell: &str) -> Vec<String> {
    // A comma may be part of a word, but after a sense's number it ends the id.
    let mut numbered = false;
    let ends_id = |c: char| {
        let after_number = std::mem::replace(&mut numbered, c.is_ascii_digit());
        matches!(c, '|' | ' ' | ';') || (c == ',' && after_number)
    };
    let ids = cell.split(ends_id).map(|id| id.trim_end_matches(','));
    let ids = ids.filter(|id| !matches!(*id, "" | "_" | "-"));
    ids.map(String::from).collect()
}

/// Reads rows by the names in a header.
pub(super) struct Columns([Option<usize>; 9]);

impl Columns {
    pub fn of(header: &Row) -> Self {
        Self(NAMES.map(|names| column(header, names[0])))
    }

    pub fn record(&self, row: &Row) -> Record {
        let [class, pos, paragraph, word, roget, candidates, senses, probability, status] =
            self.0.map(|at| at.map(|at| clean(row.cell(at))).unwrap_or_default());
        let probability = probability.replace(',', ".").parse().ok();
        Record {
            class,
            roget,
            pos,
            paragraph,
            word,
            senses: ids(&senses),
            candidates: ids(&candidates),
            probability: probability.filter(|p| (0.0..=1.0).contains(p)),
            status: Status::parse(&status),
        }
    }
}

/// The record's cells, by the names of their columns.
pub(super) fn cells_of(record: Record) -> impl Iterator<Item = (&'static str, String)> {
    let cells = [
        record.class,
        record.pos,
        record.paragraph,
        record.word,
        record.roget,
        record.candidates.join("|"),
        record.senses.join("|"),
        record.probability.map(|p| format!("{p:.4}")).unwrap_or_default(),
        record.status.map_or("", Status::name).to_owned(),
    ];
    NAMES.into_iter().map(|names| names[0]).zip(cells)
}

/// A header and a row for each record, without the optional columns that none fills.
pub(super) fn rows_of(records: impl IntoIterator<Item = Record>) -> Vec<Row> {
    let mut table = vec![Vec::from_iter(NAMES.map(|names| names[0].to_owned()))];
    table.extend(records.into_iter().map(|record| cells_of(record).map(|c| c.1).collect()));
    for at in (4..NAMES.len()).rev() {
        if table[1..].iter().all(|cells| cells[at].is_empty()) {
            table.iter_mut().for_each(|cells| drop(cells.remove(at)));
        }
    }
    table.into_iter().zip(1..).map(|(cells, line)| Row { line, cells, ..Row::default() }).collect()
}

pub(super) fn read(name: &str, rows: Vec<Row>, origin: Origin) -> Result<Thesaurus> {
    let header = find_header(&rows).ok_or_else(|| no_header(name, &rows))?;
    let columns = Columns::of(&rows[header]);
    let (mut records, mut above) = (Vec::new(), <[String; 3]>::default());
    for (at, row) in rows.iter().enumerate().skip(header + 1) {
        let mut record = columns.record(row);
        if row.cells == rows[header].cells || row.cell(0).starts_with("# ") {
            continue;
        }
        check_names(name, row, &[&record.class, &record.pos, &record.paragraph])?;
        // Merged cells, and a class that is named only where it begins, leave the rest blank.
        let mut inherits = record.class.is_empty();
        let own = [&mut record.class, &mut record.pos, &mut record.paragraph];
        for (cell, above) in own.into_iter().zip(&mut above) {
            inherits &= cell.is_empty() || cell == above;
            if inherits { cell.clone_from(above) } else { above.clone_from(cell) }
        }
        if record.word.is_empty() {
            continue;
        } else if record.class.is_empty() {
            return Err(Error::line(name, row.line, format!("{} has no class", record.word)));
        } else if is_error(&record.class) {
            let Record { word, class, .. } = record;
            let message = format!("the class of {word} is the spreadsheet error {class}");
            return Err(Error::line(name, row.line, message));
        }
        records.push(Located { row: at, class_id: fold(&record.class), record });
    }
    let row_per_candidate = column(&rows[header], "saldo_sense").is_some();
    Thesaurus::assemble(name, Source { rows, header, origin }, records, row_per_candidate)
}
