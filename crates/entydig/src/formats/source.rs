//! An input as chunks of records, with what a record needs to know of those before it.

use super::markup::{Columns, Mark, Nesting, sparv};
use super::{Format, Labels, Record};
use crate::io::{Chunk, Chunks, Input, count_lines};
use crate::{Error, Result};

/// In bytes. Output may repeat a record's id for each of its words.
const MAX_ID: usize = 4 << 10;

pub(super) struct Source {
    chunks: Chunks,
    format: Format,
    pub columns: Columns,
    offset: u64,
    begun: bool,
}

/// A chunk that any thread can read.
pub(super) struct Part {
    pub chunk: Chunk,
    /// Whether nothing but white space came before it.
    pub first: bool,
    format: Format,
    columns: Columns,
    offset: u64,
    /// For XML, the structure of the records that have been parsed, with ranges in the chunk.
    marks: Vec<Mark>,
}

impl Source {
    pub fn new(input: Input, format: Format, columns: Columns) -> Result<Self> {
        Ok(Self {
            chunks: Chunks::new(input, format.cut()?),
            format,
            columns,
            offset: 0,
            begun: false,
        })
    }

    pub fn read(&mut self) -> Result<Option<Part>> {
        let Some(chunk) = self.chunks.read()? else { return Ok(None) };
        let Self { format, offset, begun, .. } = *self;
        if format == Format::Vrt && !begun {
            self.columns = self.columns.or_declared(&chunk.bytes);
        }
        self.begun = begun || !chunk.bytes.trim_ascii().is_empty();
        self.offset += chunk.bytes.len() as u64;
        Ok(Some(Part {
            chunk,
            first: !begun,
            format,
            columns: self.columns,
            offset,
            marks: Vec::new(),
        }))
    }
}

impl Part {
    /// Lets `read` parse the chunk's records in order.
    pub fn records<T>(&mut self, read: impl FnOnce(&mut Records) -> Result<T>) -> Result<T> {
        let rest = self.format.split(&self.chunk)?.into_iter();
        let mut records = Records { part: self, rest, marks: Vec::new() };
        let result = read(&mut records)?;
        self.marks = records.marks;
        Ok(result)
    }
}

pub(super) struct Records<'a> {
    pub part: &'a Part,
    rest: std::vec::IntoIter<(u64, &'a [u8])>,
    marks: Vec<Mark>,
}

impl<'a> Records<'a> {
    pub fn is_done(&self) -> bool {
        self.rest.len() == 0
    }

    /// The next record's first line and its bytes.
    pub fn next(&mut self) -> Option<(u64, &'a [u8])> {
        self.rest.next()
    }

    /// Parses what [`Records::next`] gave, and returns its text.
    pub fn parse(
        &mut self,
        (line, bytes): (u64, &'a [u8]),
        labels: Labels,
        record: &mut Record,
    ) -> Result<&'a str> {
        let Part { chunk, format, columns, offset, .. } = self.part;
        let start = bytes.first().and_then(|first| chunk.bytes.element_offset(first)).unwrap_or(0);
        record.clear();
        (record.markup.offset, record.markup.columns) = (offset + start as u64, *columns);
        let source = chunk.decode(line, bytes)?;
        let parsed = format.parse(source, labels, record);
        parsed.map_err(|fault| chunk.error(line + fault.line, fault.message))?;
        if record.id.len() > MAX_ID {
            return Err(chunk.error(line, format!("an id is over {} KiB long", MAX_ID >> 10)));
        }
        if *format == Format::Sparv {
            let shift = |mark: &Mark| Mark {
                name: mark.name.start + start..mark.name.end + start,
                ..*mark
            };
            self.marks.extend(record.markup.marks.iter().map(shift));
        }
        Ok(source)
    }
}

/// Checks that the parts of an XML input, taken in order, make one document.
pub(super) struct Wholeness {
    file: String,
    nesting: Option<Nesting>,
    last_line: u64,
}

impl Wholeness {
    pub fn new(input: &Input, format: Format) -> Self {
        let nesting = (format == Format::Sparv).then(Nesting::default);
        Self { file: input.name.clone(), nesting, last_line: 1 }
    }

    pub fn follow(&mut self, Part { chunk, marks, offset, .. }: &Part) -> Result<()> {
        let Some(nesting) = &mut self.nesting else { return Ok(()) };
        self.last_line = chunk.first_line + count_lines(chunk.bytes.trim_ascii_end());
        nesting.follow(&chunk.bytes, marks).map_err(|malformed| {
            let fault = sparv::locate(&chunk.bytes, *offset, malformed);
            chunk.error(chunk.first_line + fault.line, fault.message)
        })
    }

    pub fn end(self) -> Result<()> {
        let outcome = self.nesting.map_or(Ok(()), |nesting| nesting.end());
        outcome.map_err(|message| Error::line(self.file, self.last_line, message))
    }
}
