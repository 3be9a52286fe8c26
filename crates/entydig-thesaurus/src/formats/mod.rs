//! Thesaurus files. Each is held as rows of cells, and written back with cells set and rows added.

mod blingbring;
mod delimited;
mod edit;
mod roget;
mod skos;
mod swefn;
mod table;
mod xlsx;

use std::io::{Cursor, Read};
use std::ops::Range;
use std::path::Path;

use entydig::io::{Chunk, Input, extension, refuse_foreign};
use entydig::{Error, Result};

pub(crate) use delimited::tsv_row;
pub use edit::{Addition, Annotations};
pub(crate) use table::{HEADER_WITHIN, clean, column};
pub use table::{PROBABILITY, SENSE, STATUS};

use crate::{Record, Thesaurus};

/// In bytes, uncompressed. Bring takes about 10 MB.
const MAX_SIZE: usize = 256 << 20;
const ZIP: &[u8] = b"PK\x03\x04";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    Tsv,
    /// With commas or semicolons.
    Csv,
    Xlsx,
    /// This and `SweFn` are written only for a thesaurus that was read in the same format.
    Blingbring,
    SweFn,
    /// RDF in Turtle. Output only.
    Skos,
}

impl Format {
    pub const ALL: &[(Self, &str)] = &[
        (Self::Tsv, "tsv"),
        (Self::Csv, "csv"),
        (Self::Xlsx, "xlsx"),
        (Self::Blingbring, "blingbring"),
        (Self::SweFn, "swefn"),
        (Self::Skos, "skos"),
    ];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Tsv => "tsv",
            Self::Csv => "csv",
            Self::Xlsx => "xlsx",
            Self::Blingbring => "txt",
            Self::SweFn => "xml",
            Self::Skos => "ttl",
        }
    }

    /// The format that an output file's extension asks for, if any.
    pub fn of_path(path: &Path) -> Option<Self> {
        let named = |format: &Self| format.extension() == extension(path);
        [Self::Tsv, Self::Csv, Self::Xlsx, Self::Skos].into_iter().find(named)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Row {
    /// In a workbook, the row's number.
    pub line: u64,
    pub cells: Vec<String>,
    /// Its bytes in a text file, without the line end.
    span: Range<usize>,
    pub entry: Option<usize>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

/// The file that a thesaurus was read from.
#[derive(Clone, Default)]
pub(crate) struct Source {
    pub rows: Vec<Row>,
    /// The row that names the columns.
    header: usize,
    origin: Origin,
}

#[derive(Clone, Default)]
enum Origin {
    /// The rows are made from records.
    #[default]
    Records,
    Delimited(delimited::Text),
    Blingbring(delimited::Text),
    Workbook(xlsx::Workbook),
    SweFn(String),
}

/// Tells by a table's first rows whether it is the one wanted, among delimiters or sheets.
type Recogniser = fn(&[Row]) -> bool;

/// A whole file.
pub(crate) enum Content {
    Workbook(Vec<u8>),
    /// With whether it began with a byte order mark.
    Text(String, bool),
}

impl Content {
    pub fn read(input: Input) -> Result<Self> {
        let name = &input.name;
        let bytes = read_whole(name, input.reader)?;
        if bytes.starts_with(ZIP) {
            return Ok(Self::Workbook(bytes));
        }
        refuse_foreign(name, &bytes)?;
        let marked = matches!(bytes.first(), Some(0xEF | 0xFE | 0xFF));
        let bytes = read_whole(name, Input::new(name, Cursor::new(bytes)).decoded().reader)?;
        let chunk = Chunk { file: name.as_str().into(), first_line: 1, bytes };
        Ok(Self::Text(chunk.plain_text()?.to_owned(), marked))
    }

    /// The rows of the table that is `wanted`, or else the first rows of the likeliest.
    pub fn rows(self, name: &str, wanted: Recogniser) -> Result<Vec<Row>> {
        Ok(match self {
            Self::Workbook(bytes) => xlsx::read(name, bytes, wanted)?.0,
            Self::Text(text, marked) => delimited::read(name, &text, marked, wanted)?.0,
        })
    }
}

impl Thesaurus {
    /// Reads a file, plain or compressed. Its content tells its format.
    pub fn open(path: &Path) -> Result<Self> {
        Self::read(Input::binary(path)?)
    }

    /// Like [`Thesaurus::open`], for a file's content. `name` tells its compression, and is used in
    /// messages; no file is opened.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self> {
        Self::read(Input::decompressed(Path::new(name), Cursor::new(bytes))?)
    }

    /// Reads bytes that are not yet decoded as text.
    pub fn read(input: Input) -> Result<Self> {
        let name = &input.name.clone();
        let (text, marked) = match Content::read(input)? {
            Content::Workbook(bytes) => {
                let (rows, workbook) = xlsx::read(name, bytes, table::has_header)?;
                return table::read(name, rows, Origin::Workbook(workbook));
            }
            Content::Text(text, marked) => (text, marked),
        };
        if text.trim_start().starts_with('<') {
            swefn::read(name, &text)
        } else if roget::is(&text) {
            Self::from_records(name, roget::records(&text))
        } else if blingbring::is(&text) {
            blingbring::read(name, delimited::Text::new(&text, b'\t', marked).unquoted())
        } else {
            let (rows, text) = delimited::read(name, &text, marked, table::has_header)?;
            table::read(name, rows, Origin::Delimited(text))
        }
    }

    /// A thesaurus of these records, in list order. It is written as TSV.
    pub fn from_records(name: &str, records: impl IntoIterator<Item = Record>) -> Result<Self> {
        table::read(name, table::rows_of(records), Origin::Records)
    }

    /// Each entry's cell in one of the file's columns; all empty if there is no such column.
    pub fn column(&self, name: &str) -> Vec<String> {
        let Source { rows, header, .. } = &self.source;
        let mut cells = vec![String::new(); self.entries().len()];
        if let Some(column) = table::column(&rows[*header], name) {
            rows.iter().for_each(|row| {
                row.entry.iter().for_each(|&at| cells[at] = row.cell(column).into())
            });
        }
        cells
    }

    /// The format that it was read in.
    pub fn format(&self) -> Format {
        match &self.source.origin {
            Origin::Delimited(text) if text.delimiter != b'\t' => Format::Csv,
            Origin::Records | Origin::Delimited(_) => Format::Tsv,
            Origin::Blingbring(_) => Format::Blingbring,
            Origin::Workbook(_) => Format::Xlsx,
            Origin::SweFn(_) => Format::SweFn,
        }
    }

    /// The file with `annotations`. In [`Thesaurus::format`], all else in it stays as it was.
    pub fn write(&self, annotations: &Annotations, format: Format) -> Result<Vec<u8>> {
        let Source { rows, origin, .. } = &self.source;
        let edits = || edit::edits(self, annotations);
        Ok(match (origin, format) {
            (_, Format::Skos) => skos::write(self, annotations).into_bytes(),
            (Origin::Delimited(text) | Origin::Blingbring(text), _) if format == self.format() => {
                text.write_back(rows, edits(), annotations.defuse)
            }
            (Origin::Workbook(workbook), Format::Xlsx) => workbook.write_back(rows, edits())?,
            (Origin::SweFn(text), Format::SweFn) => swefn::write_back(text, annotations)?,
            (Origin::Blingbring(_), Format::Tsv | Format::Csv | Format::Xlsx) => {
                let records = self.entries().iter().map(|entry| entry.record.clone());
                return Self::from_records(&self.name, records)?.write(annotations, format);
            }
            (_, Format::Tsv) => delimited::write(rows, edits(), b'\t'),
            (_, Format::Csv) => delimited::write(rows, edits(), b','),
            (_, Format::Xlsx) => xlsx::write(rows, edits())?,
            (_, Format::Blingbring | Format::SweFn) => {
                return Err(Error::invalid(format!(
                    "{} was not read in that format; choose tsv, csv, xlsx or skos",
                    self.name
                )));
            }
        })
    }
}

fn too_large(name: &str) -> Error {
    Error::invalid(format!("{name} holds over {} MiB", MAX_SIZE >> 20))
}

fn read_whole(name: &str, reader: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(MAX_SIZE as u64 + 1).read_to_end(&mut bytes).map_err(|e| Error::io(name, e))?;
    if bytes.len() > MAX_SIZE {
        return Err(too_large(name));
    }
    Ok(bytes)
}
