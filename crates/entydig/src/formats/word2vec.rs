//! word2vec's binary and text formats, and their relatives: GloVe's, fastText's `.vec` and floret's.

use std::io::{self, BufRead, Read, Write};
use std::path::{Path, PathBuf};

use crate::io::{AtomicFile, Input, extension, without_compression};
use crate::vectors::{Embeddings, Floret, Keys, MAX_DIMENSIONS};
use crate::{Error, Result};

/// In bytes: a key, or a line of the text format.
pub(super) const MAX_KEY: u64 = 1 << 12;
const MAX_LINE: u64 = 1 << 18;
const BOM: &str = "\u{feff}";

/// Of numbers in a table: 16 GiB, and seven times the largest that fastText publishes.
const MAX_VALUES: usize = u32::MAX as usize;

/// Makes room for one more row, in a table that is to have at least `rows`.
pub(super) fn grow(values: &mut Vec<f32>, rows: usize, dimensions: usize) -> io::Result<()> {
    if rows.saturating_mul(dimensions) > MAX_VALUES {
        return Err(io::Error::other("the vectors take over 16 GiB; keep the commonest words"));
    }
    values.try_reserve(dimensions).map_err(|_| io::Error::other("the vectors do not fit in memory"))
}

/// What the first line says of the rows.
struct Shape {
    /// GloVe has no header, and so no count.
    count: Option<usize>,
    dimensions: usize,
    floret: Option<Floret>,
}

/// Reads any of the formats, whatever the file is called.
pub fn read(Input { name, mut reader }: Input) -> Result<Embeddings> {
    let failed = |cause| Error::io(&name, cause);
    let mut line = Vec::new();
    reader.by_ref().take(MAX_LINE).read_until(b'\n', &mut line).map_err(failed)?;
    let Shape { count, dimensions, floret } = shape(&name, &line)?;
    if count.is_some() {
        line.clear();
        reader.by_ref().take(MAX_LINE).read_until(b'\n', &mut line).map_err(failed)?;
    }
    let first = line.strip_prefix(BOM.as_bytes()).unwrap_or(&line);
    let mut reader = first.chain(reader);
    let mut rows = Rows { name: &name, dimensions, words: Vec::new(), values: Vec::new() };
    match count {
        Some(count) if !is_text(first, dimensions) => rows.read_binary(&mut reader, count)?,
        _ => rows.read_text(&mut reader, count)?,
    }
    let (Rows { words, values, .. }, mut rest) = (rows, Vec::new());
    reader.take(MAX_KEY).read_to_end(&mut rest).map_err(failed)?;
    if !rest.trim_ascii().is_empty() {
        return Err(overlong(&name, words.len(), dimensions));
    }
    if let Some(at) = values.iter().position(|value| !value.is_finite()) {
        let number = at / dimensions + 1;
        return Err(Error::invalid(format!(
            "{name}: vector {number} holds a value that is not a number"
        )));
    }
    floret.iter().try_for_each(check_floret).map_err(failed)?;
    let keys = floret.map_or(Keys::Words(words), Keys::Floret);
    Ok(Embeddings { dimensions, values, keys })
}

/// Each word is hashed with its marks, in all n-grams.
pub(super) fn check_floret(floret: &Floret) -> io::Result<()> {
    if floret.start.len().max(floret.end.len()) > 16 {
        return Err(io::Error::other("floret's marks for a word's ends are over 16 bytes long"));
    }
    Ok(())
}

struct Rows<'a> {
    name: &'a str,
    dimensions: usize,
    words: Vec<String>,
    values: Vec<f32>,
}

impl Rows<'_> {
    fn read_text(&mut self, reader: &mut impl BufRead, count: Option<usize>) -> Result<()> {
        let (name, dimensions, mut line) = (self.name, self.dimensions, Vec::new());
        let mut number = u64::from(count.is_some());
        while count != Some(self.words.len()) {
            line.clear();
            number += 1;
            let length = reader.take(MAX_LINE).read_until(b'\n', &mut line);
            if length.map_err(|cause| Error::io(name, cause))? == 0 {
                let found = self.words.len();
                return count.map_or(Ok(()), |count| {
                    Err(Error::invalid(format!(
                        "{name} ends after {found} vectors, but its first line says {count}"
                    )))
                });
            }
            if !line.trim_ascii().is_empty() {
                let rows = count.unwrap_or(self.words.len() + 1);
                grow(&mut self.values, rows, dimensions).map_err(|e| Error::io(name, e))?;
                let expected = || format!("expected a word and {dimensions} numbers");
                let word = text_row(&line, dimensions, &mut self.values);
                self.words.push(word.ok_or_else(|| Error::line(name, number, expected()))?);
            }
        }
        Ok(())
    }

    fn read_binary(&mut self, reader: &mut impl BufRead, count: usize) -> Result<()> {
        let mut bytes = Vec::new();
        for number in 1..=count {
            grow(&mut self.values, count, self.dimensions).map_err(|e| Error::io(self.name, e))?;
            bytes.clear();
            let length = reader.take(MAX_KEY).read_until(b' ', &mut bytes);
            length.map_err(|cause| Error::io(self.name, cause))?;
            let is_whole = bytes.ends_with(b" ");
            self.words.push(String::from_utf8_lossy(bytes.trim_ascii()).into_owned());
            bytes.resize(4 * self.dimensions, 0);
            if !is_whole || reader.read_exact(&mut bytes).is_err() {
                return Err(broken(self.name, number, count, self.dimensions));
            }
            self.values.extend(bytes.as_chunks().0.iter().map(|&four| f32::from_le_bytes(four)));
        }
        Ok(())
    }
}

fn first_line(bytes: &[u8]) -> &[u8] {
    let most = bytes.len().min(MAX_LINE as usize);
    bytes[..most].split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default()
}

fn shape(name: &str, line: &[u8]) -> Result<Shape> {
    let text = String::from_utf8_lossy(line);
    let fields = Vec::from_iter(text.trim_start_matches(BOM).split_ascii_whitespace());
    let is_number = |field: &&str| field.parse::<f32>().is_ok();
    let parse = || match fields[..] {
        [count, dimensions] => Some(Shape {
            count: Some(count.parse().ok()?),
            dimensions: dimensions.parse().ok()?,
            floret: None,
        }),
        [count, dimensions, shortest, longest, hashes, seed, start, end] if !is_number(&end) => {
            let floret = Floret {
                shortest: shortest.parse().ok()?,
                longest: longest.parse().ok()?,
                hashes: hashes.parse().ok()?,
                seed: seed.parse::<u32>().ok()?.into(),
                start: start.into(),
                end: end.into(),
            };
            let count = Some(count.parse().ok().filter(|&count| count > 0)?);
            Some(Shape { count, dimensions: dimensions.parse().ok()?, floret: Some(floret) })
        }
        [_, ref numbers @ ..] if numbers.iter().all(is_number) => {
            Some(Shape { count: None, dimensions: numbers.len(), floret: None })
        }
        _ => None,
    };
    parse().filter(|shape| (1..=MAX_DIMENSIONS).contains(&shape.dimensions)).ok_or_else(|| {
        let problem = match line {
            [0xba, 0x16, 0x4f, 0x2f, ..] => {
                "this is a model of fastText's or floret's; give its .vec or .floret file"
            }
            [0x80, 2..=5, ..] => "this is a pickle; have gensim write it with save_word2vec_format",
            [b'P', b'K', 3, 4, ..] => "this is a zip file or a wheel; unpack it first",
            _ => &format!(
                "expected the number of words and of dimensions (at most {MAX_DIMENSIONS})"
            ),
        };
        Error::line(name, 1, format!("not a word2vec file: {problem}"))
    })
}

/// The number of vectors and of dimensions in a binary file, and where the vectors start. None if
/// the file is text.
pub(super) fn binary_header(name: &str, bytes: &[u8]) -> Result<Option<(usize, usize, usize)>> {
    let line = first_line(bytes);
    let Shape { count, dimensions, .. } = shape(name, line)?;
    let count = count.filter(|_| !is_text(first_line(&bytes[line.len()..]), dimensions));
    Ok(count.map(|count| (count, dimensions, line.len())))
}

/// Only in the text format does the line after the header have a field for each dimension, and
/// nothing but text.
fn is_text(line: &[u8], dimensions: usize) -> bool {
    let fields = Vec::from_iter(line.split(u8::is_ascii_whitespace).filter(|f| !f.is_empty()));
    fields.len() > dimensions && fields[1..].iter().all(|f| f.iter().all(u8::is_ascii_graphic))
}

/// Appends the row's numbers, and returns its key. In GloVe's and gensim's files a key may have
/// spaces, and in fastText's it may be a space of some kind.
fn text_row(line: &[u8], dimensions: usize, values: &mut Vec<f32>) -> Option<String> {
    let (line, start) = (String::from_utf8_lossy(line), values.len());
    let mut fields = line.split_ascii_whitespace().rev();
    for _ in 0..dimensions {
        values.push(fields.next()?.parse().ok()?);
    }
    values[start..].reverse();
    let key = Vec::from_iter(fields.rev());
    let is_value = |field: &str| field.contains('.') && field.parse::<f32>().is_ok();
    match key[..] {
        [] if !line.starts_with(char::is_whitespace) => None,
        [_, .., last] if is_value(last) => None,
        _ => Some(key.join(" ")),
    }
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
    }

    #[test]
    fn glove_has_no_header_and_keys_may_have_spaces() {
        let words = ["1999", ". . .", "år 2000", ""].map(String::from).to_vec();
        let expected = Ok((words, vec![1.0, -2.5, 0.0, 3.0, 1e-5, 4.0, 5.0, 6.0]));
        let rows = "1999 1 -2.5\n. . . 0 3 \n\når 2000 1e-05 4\n\x0c 5 6\n\n";
        for start in ["", BOM, "4 2\n"] {
            assert_eq!(parse(format!("{start}{rows}").into()), expected);
        }
    }

    #[test]
    fn florets_text_has_its_settings_in_the_header() {
        let text = "2 1 4 5 2 2166136261 < >\n0 0.5 \n1 -1 \n";
        let found = read(Input::text("v", text)).unwrap();
        let Keys::Floret(Floret { shortest, longest, hashes, seed, start, end }) = found.keys
        else {
            panic!("keyed by words")
        };
        assert_eq!((shortest, longest, hashes, seed), (4, 5, 2, 2_166_136_261));
        assert_eq!((&*start, &*end, found.values), ("<", ">", vec![0.5, -1.0]));
    }

    #[test]
    fn other_files_are_named_for_what_they_are() {
        for (bytes, message) in [
            (&b"3 2\nfil 1 2\n"[..], "v ends after 1 vectors, but its first line says 3"),
            (b"1 2\nfil 0,5 2,5\n", "v:2: expected a word and 2 numbers"),
            (b"1 2\nfil 0.5 2.5 1.5\n", "v:2: expected a word and 2 numbers"),
            (b"fil 1 2\nost 1 nan\n", "vector 2 holds a value that is not a number"),
            (b"\xba\x16\x4f\x2f\x0c\0\0\0", "give its .vec"),
            (b"\x80\x04\x95", "save_word2vec_format"),
            (b"PK\x03\x04\x14", "unpack it"),
            (b"9999999999 2\nfil 1 2\n", "over 16 GiB"),
            (b"1 1 4 5 2 0 <<<<<<<<<<<<<<<<< >\n0 1\n", "over 16 bytes"),
            (b"fil\n", "not a word2vec file"),
        ] {
            let found = parse(bytes.into()).unwrap_err();
            assert!(found.contains(message), "{found}");
        }
    }
}
