//! saldowsd's rows, in and out.

use entydig_math::packed::find_bytes;

use crate::Result;
use crate::io::Chunk;
use crate::vectors::keys::suffix;

/// The two columns that matter, of a line that is not blank.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    /// Columns 5 and 6, with the tab between them.
    pub echo: &'a [u8],
    /// The first short lemgram.
    pub lemgram: &'a [u8],
    /// Where its candidates are in [`Rows::senses`]. A lone one is left out.
    pub senses: (u32, u32),
}

pub(super) struct Rows<'a> {
    pub lines: Vec<Option<Row<'a>>>,
    pub senses: Vec<&'a [u8]>,
}

pub(super) fn parse(chunk: &Chunk) -> Result<Rows<'_>> {
    let bytes = chunk.bytes.as_slice();
    if encoding_rs::Encoding::utf8_valid_up_to(bytes) < bytes.len() {
        chunk.text()?;
    }
    let mut marks = find_bytes(bytes, *b"\t\n\r|");
    if !matches!(bytes.last(), None | Some(b'\n' | b'\r')) {
        marks.push(bytes.len() as u32);
    }
    let mut rows = Rows {
        lines: Vec::with_capacity(marks.len() / 6),
        senses: Vec::with_capacity(marks.len() / 4),
    };
    let (mut line, mut item, mut column, mut echo, mut first) = (0, 0, 1, 0..0, 0);
    let mut lemgram = &bytes[..0];
    for at in marks.into_iter().map(|at| at as usize) {
        if at < line {
            continue;
        }
        let mark = bytes.get(at).copied().unwrap_or(b'\n');
        if column == 4 {
            echo.start = at + 1;
        } else if column == 5 && item == echo.start {
            lemgram = &bytes[item..at];
        } else if column == 6 {
            rows.senses.push(&bytes[item..at]);
            echo.end = at;
        }
        item = at + 1;
        column += usize::from(mark == b'\t');
        if mark != b'\n' && mark != b'\r' {
            continue;
        }
        let is_blank = bytes[line..at].iter().all(u8::is_ascii_whitespace);
        if column < 6 && !is_blank {
            let message = format!("expected 6 columns with tabs between them, and found {column}");
            return Err(chunk.error(chunk.first_line + rows.lines.len() as u64, message));
        }
        if rows.senses.len() < first + 2 {
            rows.senses.truncate(first);
        }
        let senses = (first as u32, rows.senses.len() as u32);
        rows.lines.push((!is_blank).then(|| Row { echo: &bytes[echo.clone()], lemgram, senses }));
        line = at + 1 + usize::from(mark == b'\r' && bytes.get(at + 1) == Some(&b'\n'));
        (item, column, first) = (line, 1, rows.senses.len());
    }
    Ok(rows)
}

/// The number in a sense id. What has none comes last.
pub(super) fn sense_number(id: &[u8]) -> u32 {
    let digit =
        |sum: u32, &byte: &u8| sum.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)?);
    suffix(id).and_then(|digits| digits.iter().try_fold(0, digit)).unwrap_or(u32::MAX)
}

pub(super) fn write(row: &Row, probabilities: &[f32], out: &mut Vec<u8>) {
    out.extend_from_slice(b"_\t_\t_\t_\t");
    out.extend_from_slice(row.echo);
    if probabilities.is_empty() {
        return out.extend_from_slice(b"\t_\n");
    }
    for (number, &p) in probabilities.iter().enumerate() {
        out.push(if number == 0 { b'\t' } else { b'|' });
        push_like_java(p, out);
    }
    out.push(b'\n');
}

/// The shortest digits that give the number back: `0.25`, and `2.5E-4` under a thousandth.
fn push_like_java(p: f32, out: &mut Vec<u8>) {
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format_finite(p);
    if p >= 1e-3 || p == 0.0 {
        return out.extend_from_slice(text.as_bytes());
    }
    let mut number = itoa::Buffer::new();
    let (digits, exponent) = text.split_once('e').unwrap_or_else(|| {
        let digits = text.trim_start_matches(['0', '.']);
        (digits, number.format(1 + digits.len() as i32 - text.len() as i32))
    });
    let rest = digits[1..].trim_start_matches('.');
    for part in [&digits[..1], ".", if rest.is_empty() { "0" } else { rest }, "E", exponent] {
        out.extend_from_slice(part.as_bytes());
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_written_as_java_writes_them() {
        for text in [
            "0.0",
            "1.0",
            "0.001",
            "0.06297337",
            "1.0E-4",
            "9.87E-4",
            "2.5E-5",
            "1.0E-7",
            "4.35961E-28",
        ] {
            let mut out = Vec::new();
            super::push_like_java(text.parse().unwrap(), &mut out);
            assert_eq!(String::from_utf8(out).unwrap(), text);
        }
    }
}
