//! Tables as text, with tabs, semicolons or commas.

use entydig::io::{Chunk, is_formula};
use entydig::{Error, Result};

use super::edit::Edit;
use super::table;
use super::{Recogniser, Row};

const DELIMITERS: [u8; 4] = *b"\t;,|";

/// A text file, and how it is written.
#[derive(Clone)]
pub(super) struct Text {
    content: String,
    pub delimiter: u8,
    quoted: bool,
    /// Whether it began with a byte order mark, which Excel needs to see UTF-8.
    marked: bool,
}

/// The rows by the delimiter that gives the `wanted` table, or else the first rows by the likeliest.
pub(super) fn read(
    name: &str,
    content: &str,
    marked: bool,
    wanted: Recogniser,
) -> Result<(Vec<Row>, Text)> {
    let (mut text, mut tried) = (Text::new(content, b'\t', marked), Vec::new());
    for delimiter in DELIMITERS {
        text.delimiter = delimiter;
        let top = Vec::from_iter(text.records().take(table::HEADER_WITHIN));
        if wanted(&top) {
            return Ok((text.rows(name)?, text));
        }
        tried.push(top);
    }
    let cells = |top: &Vec<Row>| top.iter().map(|row| row.cells.len()).sum::<usize>();
    Ok((tried.into_iter().max_by_key(cells).unwrap_or_default(), text))
}

impl Text {
    pub fn new(content: &str, delimiter: u8, marked: bool) -> Self {
        Self { content: content.to_owned(), delimiter, quoted: true, marked }
    }

    /// For a format in which a quotation mark is a character like any other.
    pub fn unquoted(self) -> Self {
        Self { quoted: false, ..self }
    }

    fn records(&self) -> impl Iterator<Item = Row> {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(self.delimiter).quoting(self.quoted).has_headers(false).flexible(true);
        let (mut reader, mut record) =
            (builder.from_reader(self.content.as_bytes()), csv::StringRecord::new());
        let (mut line, mut counted, mut end) = (1, 0, 0);
        std::iter::from_fn(move || {
            // Valid text in memory cannot fail to be read.
            reader.read_record(&mut record).ok().filter(|&found| found)?;
            let from = std::mem::replace(&mut end, reader.position().byte() as usize);
            let rest = self.content[from..end].trim_start_matches(['\r', '\n']);
            let start = end - rest.len();
            line += Chunk::split_lines(&self.content.as_bytes()[counted..start]).count() as u64;
            counted = start;
            let span = start..start + rest.trim_end_matches(['\r', '\n']).len();
            Some(Row { line, cells: record.iter().map(String::from).collect(), span, entry: None })
        })
    }

    pub fn rows(&self, name: &str) -> Result<Vec<Row>> {
        let (mut rows, mut width, delimiter) = (Vec::new(), 0, char::from(self.delimiter));
        for row in self.records() {
            // A quotation mark that opens a cell by mistake swallows the rows after it.
            let swallows = |cell: &String| {
                let mut lines = cell.split(['\r', '\n']).skip(1);
                lines.any(|line| line.matches(delimiter).count() + 1 >= width.max(2))
            };
            let unclosed = row.cells.iter().any(|cell| cell.contains(['\r', '\n']))
                && self.content[row.span.clone()].matches('"').count() % 2 == 1;
            if unclosed || row.cells.iter().any(swallows) {
                return Err(Error::line(name, row.line, "a quotation mark is not closed"));
            }
            width = width.max(row.cells.len());
            rows.push(row);
            table::check_size(name, rows.len(), width)?;
        }
        Ok(rows)
    }

    /// The file with its edits. Rows that only gain cells keep their bytes.
    pub fn write_back(&self, rows: &[Row], edits: Vec<Edit>, defuse: bool) -> Vec<u8> {
        let first_end = Chunk::split_lines(self.content.as_bytes()).next().unwrap_or_default();
        let line_end = ["\r\n", "\r"].into_iter().find(|end| first_end.ends_with(end.as_bytes()));
        let line_end = line_end.unwrap_or("\n");
        let (mut out, mut copied) = (String::from(if self.marked { "\u{feff}" } else { "" }), 0);
        for edit in edits {
            let row = edit.row.map(|at| &rows[at]);
            let (cells, mut written) = (edit.cells(rows, defuse), 0);
            match row {
                // A header that the file lacks has no bytes.
                Some(row) if row.span.is_empty() => {
                    self.push_cells(&cells, 0, &mut out);
                    out.push_str(line_end);
                    continue;
                }
                Some(row) => {
                    out.push_str(&self.content[copied..row.span.start]);
                    copied = row.span.end;
                    if cells.iter().zip(&row.cells).all(|(new, old)| new == old) {
                        out.push_str(&self.content[row.span.clone()]);
                        written = row.cells.len();
                    }
                }
                None => out.push_str(line_end),
            }
            self.push_cells(&cells, written, &mut out);
        }
        let rest = &self.content[copied..];
        out.push_str(if rest.is_empty() { line_end } else { rest });
        out.into_bytes()
    }

    fn push_cells(&self, cells: &[String], from: usize, out: &mut String) {
        let delimiter = char::from(self.delimiter);
        for (at, cell) in cells.iter().enumerate().skip(from) {
            out.extend((at > 0).then_some(delimiter));
            let special = [delimiter, '\r', '\n'];
            if !self.quoted {
                out.push_str(&cell.replace(special, " "));
            } else if cell.contains(special) || cell.contains('"') {
                out.extend(["\"", &cell.replace('"', "\"\""), "\""]);
            } else {
                out.push_str(cell);
            }
        }
    }
}

/// Text that a spreadsheet will not take for a formula.
pub(super) fn defused(text: &str) -> String {
    if is_formula(text) { format!("'{text}") } else { text.to_owned() }
}

/// Rows from a file of another kind. A cell that was text there stays text in a spreadsheet.
pub(super) fn write(rows: &[Row], edits: Vec<Edit>, delimiter: u8) -> Vec<u8> {
    let (style, mut out) = (Text::new("", delimiter, false), String::new());
    for edit in edits {
        style.push_cells(&edit.cells(rows, true), 0, &mut out);
        out.push('\n');
    }
    out.into_bytes()
}

/// A line of TSV whose cells stay text in a spreadsheet.
pub(crate) fn tsv_row(cells: &[String]) -> String {
    let (cells, mut out) = (Vec::from_iter(cells.iter().map(|cell| defused(cell))), String::new());
    Text::new("", b'\t', false).push_cells(&cells, 0, &mut out);
    out + "\n"
}
