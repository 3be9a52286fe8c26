//! Writing each document's dominant classes at its start, which holds its output back to its end.
//!
//! A document is a `<text>` element, what follows `# newdoc`, a record of JSON Lines, or else an input.

use std::io::{self, Seek, Write};

use tempfile::SpooledTempFile;

use super::markup::{self, Kind};
use super::record::push_one_line;
use super::{Format, Tagged};
use crate::io::Piece;
use crate::text::{Classes, Tally};

pub const NAME: &str = "dominant_classes";
/// The comment that has them in CoNLL-U.
pub const COMMENT: &str = "# dominant_classes = ";
const TEXT: &str = "<text";
/// In bytes. More of a document's output than this waits in a temporary file.
const IN_MEMORY: usize = 32 << 20;

/// Output within one document.
#[derive(Default)]
pub struct Section {
    /// Whether it starts the document, and then which `<text` in it, from 1, is the element's.
    pub start: Option<usize>,
    pub piece: Piece,
    pub tally: Tally,
}

/// The [`Section::start`] of a record.
pub fn start(tagged: &Tagged, from: Format, to: Format) -> Option<usize> {
    match from {
        // Such output has one element around the whole input.
        _ if from != to && matches!(to, Format::Sparv | Format::Vrt) => None,
        Format::Jsonl | Format::Lines => Some(0),
        Format::Conllu => {
            let mut comments = tagged.source.lines().filter_map(|line| line.strip_prefix('#'));
            comments.any(|comment| comment.trim_start().starts_with("newdoc")).then_some(0)
        }
        Format::Sparv | Format::Vrt => {
            let mut opened =
                tagged.markup.marks.iter().filter(|m| m.kind == Kind::Open && m.tokens == 0);
            let element = opened.rfind(|mark| tagged.source[mark.name.clone()] == TEXT[1..])?;
            Some(tagged.source[..element.name.end].matches(TEXT).count())
        }
        _ => None,
    }
}

/// Takes an input's sections in order. Without classes, it writes them at once.
pub struct Documents<'a> {
    classes: Option<&'a Classes>,
    from: Format,
    to: Format,
    element: usize,
    /// The document's first output, where the classes go, and the rest.
    head: Vec<u8>,
    body: SpooledTempFile,
    tally: Tally,
}

impl<'a> Documents<'a> {
    pub fn new(classes: Option<&'a Classes>, from: Format, to: Format) -> Self {
        let body = SpooledTempFile::new(IN_MEMORY);
        Self { classes, from, to, element: 0, head: Vec::new(), body, tally: Tally::default() }
    }

    pub fn write(
        &mut self,
        section: Section,
        out: &mut dyn Write,
        serial: &mut u64,
    ) -> io::Result<()> {
        if self.classes.is_none() {
            return section.piece.write_to(out, serial);
        } else if let Some(element) = section.start {
            self.end(out)?;
            self.element = element;
        }
        self.tally.merge(section.tally);
        match self.head.trim_ascii().is_empty() {
            true => section.piece.write_to(&mut self.head, serial),
            false => section.piece.write_to(&mut self.body, serial),
        }?;
        // A record is a whole document, and a program at the other end of a pipe may wait for it.
        let is_whole = section.start == Some(0) && self.from != Format::Conllu;
        if is_whole { self.end(out) } else { Ok(()) }
    }

    /// Writes the document that has been held back.
    pub fn end(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let done = std::mem::replace(self, Self::new(self.classes, self.from, self.to));
        let Self { classes: Some(classes), to, element, head, mut body, tally, .. } = done else {
            return Ok(());
        };
        let head = String::from_utf8_lossy(&head);
        let (place, added) =
            insertion(&head, to, element, &classes.dominant(&tally)).unwrap_or_default();
        for part in [head[..place.start].as_bytes(), &added.bytes, head[place.end..].as_bytes()] {
            out.write_all(part)?;
        }
        body.rewind()?;
        io::copy(&mut body, out).map(drop)
    }
}

/// What to replace in a document's first output, and with what.
fn insertion(
    head: &str,
    to: Format,
    element: usize,
    dominant: &[(&str, f32)],
) -> Option<(std::ops::Range<usize>, Piece)> {
    let mut added = Piece::default();
    let rounded =
        dominant.iter().map(|&(name, score)| (name, (f64::from(score) * 1e3).round() / 1e3));
    let scored = Vec::from_iter(rounded.clone().map(|(name, score)| format!("{name}:{score}")));
    let place = match to {
        Format::Jsonl => {
            let object = |(name, score)| serde_json::json!({"class": name, "score": score});
            added.push(&format!(
                ",\"{NAME}\":{}",
                serde_json::Value::from_iter(rounded.map(object))
            ));
            let end = head.find("}\n")?;
            end..end
        }
        Format::Conllu => {
            let is_word = |at: &usize| head[*at..].starts_with(|c: char| c.is_ascii_digit());
            let starts = head.match_indices(['\r', '\n']).map(|end| end.0 + 1);
            let first = [0].into_iter().chain(starts).find(is_word)?;
            added.push(COMMENT);
            push_one_line(
                &if scored.is_empty() { "_".into() } else { scored.join("|") },
                &mut added,
            );
            added.push(if head[..first].ends_with("\r\n") { "\r\n" } else { "\n" });
            first..first
        }
        Format::Sparv | Format::Vrt => {
            let start = head.match_indices(TEXT).nth(element.checked_sub(1)?)?.0 + TEXT.len();
            let (tag, opening) = (head[start..].split('<').next()?, format!(" {NAME}=\""));
            added.push(&opening);
            markup::push_members(scored.iter().map(String::as_str), b'"', &mut added);
            added.push("\"");
            match tag.find(&opening) {
                Some(old) => {
                    start + old
                        ..start + old + opening.len() + tag[old + opening.len()..].find('"')? + 1
                }
                None => start..start,
            }
        }
        _ if scored.is_empty() => return None,
        _ => {
            push_one_line(&format!("Dominant classes: {}", scored.join(", ")), &mut added);
            added.push("\n\n");
            0..0
        }
    };
    Some((place, added))
}
