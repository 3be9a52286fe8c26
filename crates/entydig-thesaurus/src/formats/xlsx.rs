//! Excel workbooks. Writing changes cells in one sheet's XML and copies all else, so that styles,
//! formulas and other sheets stay.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{Cursor, Write};

use calamine::{Data, Dimensions, Reader as _, SheetVisible, Xlsx};
use entydig::formats::xml::{self, Node};
use entydig::io::Input;
use entydig::{Error, Result};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::edit::Edit;
use super::{MAX_SIZE, PROBABILITY, Recogniser, Row, read_whole, table, too_large};

const MAX_SHEET_ROWS: u64 = 1 << 20;
const SCHEMAS: &str = "http://schemas.openxmlformats.org";

#[derive(Clone)]
pub(super) struct Workbook {
    bytes: Vec<u8>,
    sheet: String,
}

/// Cells to set, by row number and column.
type Changes = BTreeMap<u64, BTreeMap<usize, String>>;
type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// The rows of the visible sheet that is `wanted`, or else of the first.
pub(super) fn read(name: &str, bytes: Vec<u8>, wanted: Recogniser) -> Result<(Vec<Row>, Workbook)> {
    let damaged = |cause: &dyn std::fmt::Display| {
        Error::invalid(format!("{name} cannot be read as an .xlsx workbook: {cause}"))
    };
    let mut archive = ZipArchive::new(Cursor::new(&bytes)).map_err(|e| damaged(&e))?;
    if archive.index_for_name("xl/workbook.xml").is_none() {
        let kinds = "it is another kind of zip file, such as .ods, .docx or .numbers";
        return Err(damaged(&format!("{kinds}; save it as .xlsx or CSV")));
    }
    // The sizes that an archive states need not be true.
    let mut left = MAX_SIZE as u64;
    for at in 0..archive.len() {
        let mut part = std::io::Read::take(archive.by_index(at).map_err(|e| damaged(&e))?, left);
        left -= std::io::copy(&mut part, &mut std::io::sink()).map_err(|e| damaged(&e))?;
        if left == 0 {
            return Err(too_large(name));
        }
    }
    let mut workbook = Xlsx::new(Cursor::new(&bytes)).map_err(|e| damaged(&e))?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.visible == SheetVisible::Visible);
    let mut rows_of = |sheet: &str, most: usize| {
        let (mut rows, mut width) = (Vec::<Row>::new(), 0);
        // Any number of cells may share one long string.
        let mut left = MAX_SIZE;
        // A chart may have a sheet of its own.
        let Ok(mut cells) = workbook.worksheet_cells_reader(sheet) else { return Ok(rows) };
        while rows.len() <= most
            && let Some(cell) = cells.next_cell().map_err(|e| damaged(&e))?
        {
            let text = Data::from(cell.get_value().clone()).to_string();
            let (line, column) = (u64::from(cell.get_position().0) + 1, cell.get_position().1);
            if text.is_empty() {
                continue;
            } else if rows.last().is_none_or(|row| row.line != line) {
                rows.push(Row { line, ..Row::default() });
            }
            left = left.checked_sub(text.len()).ok_or_else(|| too_large(name))?;
            width = width.max(column as usize + 1);
            table::check_size(name, rows.len(), width)?;
            let own = &mut rows.last_mut().expect("a row was added").cells;
            own.resize(own.len().max(column as usize + 1), String::new());
            own[column as usize] = text;
        }
        Ok::<_, Error>(rows)
    };
    let mut found = None;
    for sheet in sheets.iter().map(|sheet| &sheet.name) {
        if wanted(&rows_of(sheet, table::HEADER_WITHIN)?)
            && let Some(other) = found.replace(sheet)
        {
            return Err(Error::invalid(format!(
                "{name} has a table on both the sheets {other:?} and {sheet:?}; put them on one, or hide the sheet that is not meant"
            )));
        }
    }
    let sheet = found.or(sheets.first().map(|first| &first.name)).cloned().unwrap_or_default();
    let mut rows = rows_of(&sheet, usize::MAX)?;
    if found.is_some() {
        fill_merged(
            &mut rows,
            &workbook.merge_cells_by_sheet_name(&sheet).map_err(|e| damaged(&e))?,
        );
    }
    Ok((rows, Workbook { bytes, sheet }))
}

/// Gives a merged part of speech or paragraph to the rows that it reaches down into, where a blank
/// would mean none. A blank class is always the one above.
fn fill_merged(rows: &mut [Row], merged: &[Dimensions]) {
    let Some(header) = table::find_header(rows) else { return };
    let columns = ["pos", "paragraph"].map(|name| table::column(&rows[header], name));
    // A long text in a long range must not take more memory than a file that spelled it out.
    let mut left = MAX_SIZE;
    for Dimensions { start: (top, column), end: (bottom, _) } in merged {
        let (column, line) = (*column as usize, |row: &u32| u64::from(*row) + 1);
        let Ok(first) = rows.binary_search_by_key(&line(top), |row| row.line) else { continue };
        let text = rows[first].cell(column).to_owned();
        if text.is_empty() || first <= header || !columns.contains(&Some(column)) {
            continue;
        }
        for row in rows[first + 1..].iter_mut().take_while(|row| row.line <= line(bottom)) {
            let Some(rest) = left.checked_sub(text.len() + size_of::<String>()) else { return };
            left = rest;
            row.cells.resize(row.cells.len().max(column + 1), String::new());
            row.cells[column].clone_from(&text);
        }
    }
}

/// A new workbook of rows from a file of another kind.
pub(super) fn write(rows: &[Row], edits: Vec<Edit>) -> Result<Vec<u8>> {
    let related = |kind: &str, target: &str| {
        format!(
            r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships"><Relationship Id="rId1" Type="{SCHEMAS}/officeDocument/2006/relationships/{kind}" Target="{target}"/></Relationships>"#
        )
    };
    let (kinds, main) =
        ("application/vnd.openxmlformats", format!("{SCHEMAS}/spreadsheetml/2006/main"));
    let types = format!(
        r#"<Types xmlns="{SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="{kinds}-package.relationships+xml"/><Override PartName="/xl/workbook.xml" ContentType="{kinds}-officedocument.spreadsheetml.sheet.main+xml"/><Override PartName="/xl/worksheets/sheet1.xml" ContentType="{kinds}-officedocument.spreadsheetml.worksheet+xml"/></Types>"#
    );
    let book = format!(
        r#"<workbook xmlns="{main}" xmlns:r="{SCHEMAS}/officeDocument/2006/relationships"><sheets><sheet name="Thesaurus" sheetId="1" r:id="rId1"/></sheets></workbook>"#
    );
    let cells = |edit: &Edit| edit.cells_with(rows, str::to_owned, str::to_owned);
    let changes = (1..).zip(edits.iter().map(|edit| cells(edit).into_iter().enumerate().collect()));
    let blank = format!(r#"<worksheet xmlns="{main}"><sheetData></sheetData></worksheet>"#);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in [
        ("[Content_Types].xml", types),
        ("_rels/.rels", related("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", book),
        ("xl/_rels/workbook.xml.rels", related("worksheet", "worksheets/sheet1.xml")),
        ("xl/worksheets/sheet1.xml", changed(&blank, changes.collect(), numeric(rows, &edits))?),
    ] {
        add_part(&mut archive, path, &content)?;
    }
    Ok(archive.finish().map_err(Error::invalid)?.into_inner())
}

fn add_part(archive: &mut ZipWriter<Cursor<Vec<u8>>>, path: &str, content: &str) -> Result<()> {
    // A fixed date makes the same workbook the same bytes.
    let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
    archive.start_file(path, options).map_err(Error::invalid)?;
    archive.write_all(content.as_bytes()).map_err(Error::invalid)
}

/// The column of probabilities, which are numbers so that people can sort by them.
fn numeric(rows: &[Row], edits: &[Edit]) -> Option<usize> {
    let header = edits.iter().find(|edit| edit.row == table::find_header(rows))?;
    table::column(&Row { cells: header.cells(rows, false), ..Row::default() }, PROBABILITY)
}

impl Workbook {
    /// New entries go below the last row, since moving rows would break what refers to them.
    pub fn write_back(&self, rows: &[Row], edits: Vec<Edit>) -> Result<Vec<u8>> {
        let mut source = ZipArchive::new(Cursor::new(&self.bytes[..])).map_err(Error::invalid)?;
        let (path, numeric) = (self.sheet_path(&mut source)?, numeric(rows, &edits));
        let mut below = rows.iter().map(|row| row.line).max().unwrap_or_default() + 1..;
        let changes = edits.into_iter().map(|Edit { row, mut changes }| {
            changes.retain(|(column, text)| row.map_or("", |at| rows[at].cell(*column)) != text);
            let line = row.map(|at| rows[at].line).or_else(|| below.next());
            (line.unwrap_or_default(), changes.into_iter().collect())
        });
        let sheet = changed(&part(&mut source, &path)?, changes.collect(), numeric)?;
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        let replaced = source.index_for_name(&path);
        for at in (0..source.len()).filter(|&at| Some(at) != replaced) {
            let part = source.by_index_raw(at).map_err(Error::invalid)?;
            archive.raw_copy_file(part).map_err(Error::invalid)?;
        }
        add_part(&mut archive, &path, &sheet)?;
        Ok(archive.finish().map_err(Error::invalid)?.into_inner())
    }

    fn sheet_path(&self, archive: &mut Archive) -> Result<String> {
        let mut look_up = |path, root, (key, value): (&str, &str), wanted| {
            let mut found = None;
            xml::walk(Input::text(path, part(archive, path)?), root, |node| {
                if let Node::Open(element) = node
                    && found.is_none()
                    && element.attribute(key)?.is_some_and(|own| own == value)
                {
                    found = element.attribute(wanted)?.map(String::from);
                }
                Ok(())
            })?;
            found.ok_or_else(|| Error::invalid("the sheet cannot be written back; try --to tsv"))
        };
        let id =
            look_up("xl/workbook.xml", &["workbook", "x:workbook"], ("name", &self.sheet), "r:id")?;
        let path =
            look_up("xl/_rels/workbook.xml.rels", &["Relationships"], ("Id", &id), "Target")?;
        Ok(path.strip_prefix('/').map_or_else(|| format!("xl/{path}"), String::from))
    }
}

fn part(archive: &mut Archive, path: &str) -> Result<String> {
    let bytes = read_whole(path, archive.by_name(path).map_err(Error::invalid)?)?;
    let text = String::from_utf8(bytes).map_err(Error::invalid)?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// The attribute `r` of a row or cell, which says where it is.
fn place(tag: &BytesStart) -> Option<String> {
    let attribute = tag.try_get_attribute("r").ok()??;
    Some(attribute.normalized_value(Default::default()).ok()?.into_owned())
}

fn column_number(reference: &str) -> Option<usize> {
    let letters = reference.bytes().take_while(u8::is_ascii_uppercase).take(4);
    letters.fold(0, |sum, letter| sum * 26 + usize::from(letter - b'A') + 1).checked_sub(1)
}

fn column_letters(column: usize) -> String {
    let before = if column < 26 { String::new() } else { column_letters(column / 26 - 1) };
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}

/// A sheet's XML on its way out.
struct Sheet {
    out: String,
    /// The namespace prefix of its elements, with its colon.
    prefix: String,
    numeric: Option<usize>,
}

impl Sheet {
    /// Writes and removes the cells before column `end`.
    fn cells(&mut self, line: u64, cells: &mut BTreeMap<usize, String>, end: usize) {
        let (x, later) = (&self.prefix, cells.split_off(&end));
        for (column, text) in std::mem::replace(cells, later).iter().filter(|c| !c.1.is_empty()) {
            let _ = write!(self.out, "<{x}c r=\"{}{line}\"", column_letters(*column));
            let _ = match text.parse::<f64>() {
                Ok(number) if Some(*column) == self.numeric && number.is_finite() => {
                    write!(self.out, "><{x}v>{number}</{x}v></{x}c>")
                }
                _ => {
                    let forbidden = |c| matches!(c, '\0'..='\u{8}' | '\u{b}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}');
                    let text = quick_xml::escape::escape(text.replace(forbidden, ""));
                    let open = "t=\"inlineStr\"";
                    write!(
                        self.out,
                        " {open}><{x}is><{x}t xml:space=\"preserve\">{text}</{x}t></{x}is></{x}c>"
                    )
                }
            };
        }
    }

    /// Writes and removes the rows before row `end`.
    fn rows(&mut self, changes: &mut Changes, end: u64) {
        while let Some(first) = changes.first_entry().filter(|first| *first.key() < end) {
            let (line, mut cells) = first.remove_entry();
            let _ = write!(self.out, "<{}row r=\"{line}\">", self.prefix);
            self.cells(line, &mut cells, usize::MAX);
            let _ = write!(self.out, "</{}row>", self.prefix);
        }
    }
}

fn changed(source: &str, mut changes: Changes, numeric: Option<usize>) -> Result<String> {
    if changes.last_key_value().is_some_and(|last| *last.0 > MAX_SHEET_ROWS) {
        return Err(Error::invalid("there are more rows than a sheet holds; try --to tsv"));
    }
    let mut sheet = Sheet { out: String::new(), prefix: String::new(), numeric };
    let (mut reader, mut copied) = (Reader::from_str(source), 0);
    let (mut line, mut next_column, mut cells) = (0u64, 0, BTreeMap::new());
    let local = |name: &str| name.rsplit(':').next().unwrap_or_default().to_owned();
    loop {
        let event = reader.read_event().map_err(Error::invalid)?;
        let (is_empty, mut dropped) = (matches!(event, Event::Empty(_)), false);
        match &event {
            Event::Start(tag) | Event::Empty(tag) => match &*local(tag.name().0) {
                // It is optional, and would no longer be true.
                "dimension" => dropped = true,
                "sheetData" => sheet.prefix = tag.name().0.replace("sheetData", ""),
                "row" => {
                    line =
                        place(tag).and_then(|r| r.parse().ok()).unwrap_or(line.saturating_add(1));
                    sheet.rows(&mut changes, line);
                    (cells, next_column) = (changes.remove(&line).unwrap_or_default(), 0);
                    if is_empty && !cells.is_empty() {
                        changes.insert(line, std::mem::take(&mut cells));
                        dropped = true;
                    }
                }
                "c" => {
                    let column = place(tag).and_then(|r| column_number(&r)).unwrap_or(next_column);
                    (next_column, dropped) = (column + 1, cells.contains_key(&column));
                    sheet.cells(line, &mut cells, next_column);
                }
                _ => {}
            },
            Event::End(tag) => match &*local(tag.name().0) {
                "row" => sheet.cells(line, &mut cells, usize::MAX),
                "sheetData" => sheet.rows(&mut changes, u64::MAX),
                _ => {}
            },
            Event::Eof => return Ok(sheet.out),
            _ => {}
        }
        if let (true, Event::Start(tag)) = (dropped, &event) {
            reader.read_to_end(tag.name()).map_err(Error::invalid)?;
        }
        let end = reader.buffer_position() as usize;
        let own = &source[std::mem::replace(&mut copied, end)..end];
        sheet.out.push_str(if dropped { "" } else { own });
    }
}
