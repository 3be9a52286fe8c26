//! word2vec's binary and text formats.

use std::io::{self, BufRead, Read, Write};
use std::path::{Path, PathBuf};

use crate::io::{AtomicFile, Input, extension, without_compression};
use crate::vectors::{Embeddings, Keys};
use crate::{Error, Result};

pub const MAX_DIMENSIONS: usize = 4096;
/// In bytes: a key, or a line of the text format.
pub(super) const MAX_KEY: u64 = 1 << 12;
const MAX_LINE: u64 = 1 << 18;

/// Reads either format, whatever the file is called.
pub fn read(Input { name, mut reader }: Input) -> Result<Embeddings> {
    let failed = |cause| Error::io(&name, cause);
    let mut line = Vec::new();
    reader.by_ref().take(100).read_until(b'\n', &mut line).map_err(failed)?;
    let (count, dimensions, _) = header(&name, &line)?;

    line.clear();
    reader.by_ref().take(MAX_LINE).read_until(b'\n', &mut line).map_err(failed)?;
    let is_text = is_text(&line, dimensions);
    let mut reader = line.as_slice().chain(reader);
    let (mut words, mut values, mut bytes) = (Vec::new(), Vec::new(), Vec::new());
    for number in 1..=count {
        bytes.clear();
        let start = values.len();
        if is_text {
            reader.by_ref().take(MAX_LINE).read_until(b'\n', &mut bytes).map_err(failed)?;
            let expected =
                || format!("expected a word and {dimensions} numbers, as row {number} of {count}");
            let row = text_row(&bytes, dimensions);
            let (word, row) =
                row.ok_or_else(|| Error::line(&name, number as u64 + 1, expected()))?;
            words.push(word);
            values.extend(row);
        } else {
            reader.by_ref().take(MAX_KEY).read_until(b' ', &mut bytes).map_err(failed)?;
            let is_whole = bytes.ends_with(b" ");
            words.push(String::from_utf8_lossy(bytes.trim_ascii()).into_owned());
            bytes.resize(4 * dimensions, 0);
            if !is_whole || reader.read_exact(&mut bytes).is_err() {
                return Err(broken(&name, number, count, dimensions));
            }
            values.extend(bytes.as_chunks().0.iter().map(|&four| f32::from_le_bytes(four)));
        }
        if !values[start..].iter().all(|value| value.is_finite()) {
            return Err(Error::invalid(format!(
                "{name}: vector {number} holds a value that is not a number"
            )));
        }
    }
    bytes.clear();
    reader.take(MAX_KEY).read_to_end(&mut bytes).map_err(failed)?;
    if !bytes.trim_ascii().is_empty() {
        return Err(overlong(&name, count, dimensions));
    }
    Ok(Embeddings { dimensions, values, keys: Keys::Words(words) })
}

fn first_line(bytes: &[u8], most: usize) -> &[u8] {
    bytes[..bytes.len().min(most)].split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default()
}

/// The number of vectors and of dimensions that a file starts with, and the length of that line.
pub(super) fn header(name: &str, bytes: &[u8]) -> Result<(usize, usize, usize)> {
    let line = first_line(bytes, 100);
    let header = String::from_utf8_lossy(line);
    let sizes = header.trim_start_matches('\u{feff}').split_whitespace().map(|n| n.parse().ok());
    let Some(&[count, dimensions @ 1..=MAX_DIMENSIONS]) =
        Option::<Vec<_>>::from_iter(sizes).as_deref()
    else {
        let expected = format!("the number of words and of dimensions (at most {MAX_DIMENSIONS})");
        return Err(Error::line(name, 1, format!("not a word2vec file: expected {expected}")));
    };
    Ok((count, dimensions, line.len()))
}

/// Only in the text format does the line after the header hold as many numbers as that says.
pub(super) fn is_text(body: &[u8], dimensions: usize) -> bool {
    text_row(first_line(body, MAX_LINE as usize), dimensions).is_some()
}

pub(super) fn broken(name: &str, number: usize, count: usize, dimensions: usize) -> Error {
    Error::invalid(format!(
        "{name} breaks off at vector {number} of {count}: it is truncated, or its vectors do not have {dimensions} dimensions"
    ))
}

pub(super) fn overlong(name: &str, count: usize, dimensions: usize) -> Error {
    Error::invalid(format!(
        "{name} holds more than the {count} vectors of {dimensions} dimensions that its first line says"
    ))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Binary,
    Text,
}

/// Writes keys with their vectors. A space in a key, which would end it, becomes `_`.
pub fn write<'a>(
    out: &mut impl Write,
    layout: Layout,
    dimensions: usize,
    rows: impl ExactSizeIterator<Item = (&'a str, &'a [f32])>,
) -> io::Result<()> {
    writeln!(out, "{} {dimensions}", rows.len())?;
    let (mut line, mut number) = (Vec::new(), zmij::Buffer::new());
    for (key, vector) in rows {
        if key.is_empty() || key.len() + 2 > MAX_KEY as usize {
            return Err(io::Error::other("a key is empty, or too long to be read back"));
        }
        line.clear();
        line.extend(key.bytes().map(|byte| if byte <= b' ' { b'_' } else { byte }));
        if layout == Layout::Binary {
            line.push(b' ');
            line.extend(vector.iter().flat_map(|value| value.to_le_bytes()));
        } else {
            for &value in vector {
                line.push(b' ');
                line.extend_from_slice(number.format(value).as_bytes());
            }
        }
        line.push(b'\n');
        out.write_all(&line)?;
    }
    Ok(())
}

/// A file that vectors will be written to: as text if it ends in `.txt` or `.vec`, else as binary.
pub struct Destination(PathBuf);

impl Destination {
    /// Fails if the file could not be written, and leaves nothing behind.
    pub fn create(path: &Path) -> Result<Self> {
        if path.file_name().is_some_and(|name| name != without_compression(path)) {
            let path = path.display();
            return Err(Error::invalid(format!("{path}: vectors are not written compressed")));
        }
        // Opening and closing a pipe would end it.
        if path.is_file() || path.is_dir() || !path.exists() {
            AtomicFile::create(path)?;
        }
        Ok(Self(path.to_owned()))
    }

    pub fn save(self, vectors: &Embeddings) -> Result<()> {
        let Keys::Words(words) = &vectors.keys else {
            return Err(Error::invalid("floret vectors have no words to write"));
        };
        let is_text = matches!(extension(&self.0).as_str(), "txt" | "vec");
        let layout = if is_text { Layout::Text } else { Layout::Binary };
        let rows = words.iter().map(String::as_str).zip(vectors.values.chunks(vectors.dimensions));
        let mut file = AtomicFile::create(&self.0)?;
        write(&mut file, layout, vectors.dimensions, rows)
            .map_err(|cause| Error::io(self.0.display(), cause))?;
        file.commit()
    }
}

fn text_row(line: &[u8], dimensions: usize) -> Option<(String, Vec<f32>)> {
    let line = String::from_utf8_lossy(line);
    let mut fields = line.split_ascii_whitespace();
    let word = fields.next()?.to_owned();
    let row: Vec<f32> = fields.map(|field| field.parse().ok()).collect::<Option<_>>()?;
    (row.len() == dimensions).then_some((word, row))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(bytes: Vec<u8>) -> Result<(Vec<String>, Vec<f32>), String> {
        let found =
            read(Input::new("v", std::io::Cursor::new(bytes))).map_err(|e| e.to_string())?;
        let Keys::Words(words) = found.keys else { unreachable!() };
        Ok((words, found.values))
    }

    #[test]
    fn text_and_both_binary_layouts_agree() {
        let binary = |end: &[u8]| {
            let row = |a: f32, b: f32| [a.to_le_bytes(), b.to_le_bytes()].concat();
            [b"2 2\nfil ", &row(1.0, -2.5)[..], end, "år ".as_bytes(), &row(0.0, 3.0), end].concat()
        };
        let expected = Ok((vec!["fil".into(), "år".into()], vec![1.0, -2.5, 0.0, 3.0]));
        assert_eq!(parse("2 2\r\nfil 1 -2.5\r\når 0 3 ".into()), expected);
        assert_eq!(parse(binary(b"\n")), expected);
        assert_eq!(parse(binary(b"")), expected);
        assert!(parse(binary(b"")[..22].to_vec()).unwrap_err().contains("vector 2 of 2"));
        assert!(
            parse("2 2\nfil 1 2\når 1\n".into()).unwrap_err().starts_with("v:3: expected a word")
        );
        assert!(parse("fil 1 2\n".into()).unwrap_err().contains("not a word2vec file"));
    }
}
