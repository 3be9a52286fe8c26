//! word2vec's binary and text formats.

use std::io::{BufRead, Read};

use crate::io::Input;
use crate::vectors::{Embeddings, Keys};
use crate::{Error, Result};

pub const MAX_DIMENSIONS: usize = 4096;
/// In bytes: a key, or a line of the text format.
const MAX_KEY: u64 = 1 << 12;
const MAX_LINE: u64 = 1 << 18;

/// Reads either format, whatever the file is called.
pub fn read(Input { name, mut reader }: Input) -> Result<Embeddings> {
    let failed = |cause| Error::io(&name, cause);
    let mut line = Vec::new();
    reader.by_ref().take(100).read_until(b'\n', &mut line).map_err(failed)?;
    let header = String::from_utf8_lossy(&line);
    let sizes = header.trim_start_matches('\u{feff}').split_whitespace().map(|n| n.parse().ok());
    let Some(&[count, dimensions @ 1..=MAX_DIMENSIONS]) =
        Option::<Vec<_>>::from_iter(sizes).as_deref()
    else {
        let expected = format!("the number of words and of dimensions (at most {MAX_DIMENSIONS})");
        return Err(Error::line(&name, 1, format!("not a word2vec file: expected {expected}")));
    };

    // Only in the text format does the first line hold as many numbers as the header says.
    line.clear();
    reader.by_ref().take(MAX_LINE).read_until(b'\n', &mut line).map_err(failed)?;
    let is_text = text_row(&line, dimensions).is_some();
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
                return Err(Error::invalid(format!(
                    "{name} breaks off at vector {number} of {count}: it is truncated, or its vectors do not have {dimensions} dimensions"
                )));
            }
            values.extend(bytes.as_chunks().0.iter().map(|&four| f32::from_le_bytes(four)));
        }
        if !values[start..].iter().all(|value| value.is_finite()) {
            return Err(Error::invalid(format!(
                "{name}: vector {number} holds a value that is not a number"
            )));
        }
    }
    Ok(Embeddings { dimensions, values, keys: Keys::Words(words) })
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
