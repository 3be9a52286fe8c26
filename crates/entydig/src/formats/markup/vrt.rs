//! VRT, the input of Korp and the Corpus Workbench: a token or a tag on each line.

use std::str::FromStr;

use super::{
    Kind, LONG_RECORD, ROLES, Role, Values, add_token, bounds_context, push_escaped, push_set,
    senses, unescaped,
};
use crate::formats::{Fault, Labels, Record, Tagged};
use crate::io::{Chunk, Piece};
use crate::{Error, Result};

const NAMES: &str = "<!-- #vrt positional-attributes:";
pub const HEADER: &str = "<!-- #vrt positional-attributes: word upos lemma/ lex/ sense/ -->\n";
const BOM: &str = "\u{feff}";

/// What the columns of VRT hold. By default, all that is known is that the first is the word.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Columns {
    /// Zero if they have no names.
    count: usize,
    places: [Option<usize>; ROLES],
    /// Whether the names are the user's, which hold whatever the file says.
    chosen: bool,
}

impl FromStr for Columns {
    type Err = Error;

    /// Reads names such as `word,pos,msd,lemma,lex,sense`.
    fn from_str(names: &str) -> Result<Self> {
        let columns = Self { chosen: true, ..Self::named(names) };
        let has_word = columns.places[Role::Word as usize].is_some();
        has_word.then_some(columns).ok_or_else(|| Error::invalid("one column must be named word"))
    }
}

impl Columns {
    fn named(names: &str) -> Self {
        let (mut columns, mut ranks) = (Self::default(), [u8::MAX; ROLES]);
        for name in names.split([' ', ',', '\t']).filter(|name| !name.is_empty()) {
            // A slash marks a column of sets.
            let role = Role::of(name.trim_end_matches('/').to_lowercase().as_bytes(), b"._-");
            if let Some((role, rank)) = role.filter(|&(role, rank)| rank < ranks[role as usize]) {
                (columns.places[role as usize], ranks[role as usize]) = (Some(columns.count), rank);
            }
            columns.count += 1;
        }
        columns
    }

    pub(crate) fn are_named(self) -> bool {
        self.count > 0
    }

    /// These if they are named, or else those of a header before the first token in `bytes`.
    pub(crate) fn or_declared(self, bytes: &[u8]) -> Self {
        let lines = Chunk::split_lines(bytes).map_while(|line| std::str::from_utf8(line).ok());
        let mut head = (lines.map(|line| line.trim_start_matches(BOM).trim()))
            .take_while(|line| line.is_empty() || is_tag(line.as_bytes()));
        head.find_map(header_names).filter(|_| !self.chosen).map_or(self, Self::named)
    }
}

fn header_names(line: &str) -> Option<&str> {
    let names = line.strip_prefix(NAMES)?.strip_suffix("-->")?.trim_end();
    Columns::named(names).are_named().then_some(names)
}

/// A token `<` is not always escaped.
fn is_tag(line: &[u8]) -> bool {
    let opens = |b: &u8| b.is_ascii_alphabetic() || matches!(b, b'/' | b'!' | b'?' | b'_');
    matches!(line, [b'<', second, .., b'>'] if opens(second))
}

/// Where the first record ends: after the end tag of a sentence or text, or a blank line.
fn record_end(bytes: &[u8]) -> Option<usize> {
    let mut end = 0;
    for line in Chunk::split_lines(bytes) {
        end += line.len();
        let ends = match line.trim_ascii() {
            [b'<', b'/', name @ .., b'>'] => bounds_context(name),
            content => content.is_empty(),
        };
        if ends || end > LONG_RECORD {
            return Some(end);
        }
    }
    None
}

pub fn cut(bytes: &[u8]) -> Option<usize> {
    super::whole_records(&bytes[..crate::io::cut::lines(bytes)?], record_end)
}

pub fn split(chunk: &Chunk) -> Vec<(u64, &[u8])> {
    super::split(chunk, record_end)
}

pub fn parse(source: &str, labels: Labels, record: &mut Record) -> Result<(), Fault> {
    let (columns, mut next) = (record.markup.columns, 0);
    let mut expected = columns.count;
    for (number, whole) in (0..).zip(Chunk::split_lines(source.as_bytes())) {
        let start = next + if whole.starts_with(BOM.as_bytes()) { BOM.len() } else { 0 };
        next += whole.len();
        let line = source[start..next].trim_end_matches(['\r', '\n', ' ']);
        let (content, fault) = (line.trim_ascii(), |message| Fault { line: number, message });
        if is_tag(content.as_bytes()) {
            let start = start + line.len() - line.trim_ascii_start().len();
            tag(content, start, record).map_err(fault)?;
        } else if let [b'"', quoted @ .., b'"'] = content.as_bytes()
            && is_tag(quoted)
        {
            return Err(fault("this tag is in quotation marks, as a spreadsheet saves it; export the corpus again".into()));
        } else if !content.is_empty() {
            let (mut values, mut found, mut from) = (Values::default(), 0, start);
            let word = columns.places[Role::Word as usize].unwrap_or_default();
            for end in memchr::memchr_iter(b'\t', line.as_bytes()).chain([line.len()]) {
                let role = columns.places.iter().position(|&place| place == Some(found));
                if let Some(role) = role.or((found == word).then_some(Role::Word as usize)) {
                    values[role] = Some(from..start + end);
                }
                (found, from) = (found + 1, start + end + 1);
            }
            if expected == 0 {
                expected = found;
            } else if expected != found {
                return Err(fault(format!(
                    "expected {expected} columns separated by tabs, found {found}"
                )));
            }
            let form = unescaped(&source[values[Role::Word as usize].clone().unwrap_or_default()]);
            add_token(source, &form, &values, start + line.len(), labels, record).map_err(fault)?;
        }
    }
    record.passage.end_sentence();
    Ok(())
}

/// Notes a line of structure that starts at `start`. Elements may overlap, so none is checked.
fn tag(line: &str, start: usize, record: &mut Record) -> Result<(), String> {
    let Record { passage, markup, id, .. } = record;
    if let Some(names) = header_names(line) {
        if !markup.columns.chosen && Columns::named(names) != markup.columns {
            return Err("the columns change here; tag each part by itself".into());
        }
        let end = start + NAMES.len() + names.len();
        markup.mark(Kind::Names, end..end);
        return Ok(());
    }
    let (kind, skip) = match line.as_bytes() {
        [_, b'!' | b'?', ..] => return Ok(()),
        [_, b'/', ..] => (Kind::Close, 2),
        [.., b'/', _] => (Kind::Empty, 1),
        _ => (Kind::Open, 1),
    };
    let name = line[skip..].split([' ', '\t', '/', '>']).next().unwrap_or_default();
    if bounds_context(name.as_bytes()) {
        passage.end_sentence();
        if let Some((_, rest)) =
            line.split_once(" id=\"").filter(|_| name != "text" && passage.is_empty())
        {
            id.push_str(&unescaped(rest.split('"').next().unwrap_or_default()));
        }
    }
    markup.mark(kind, start + skip..start + skip + name.len());
    Ok(())
}

/// Writes the source with each token's senses in their column or in a new last one, and every
/// other byte as it was.
pub fn annotate(tagged: &Tagged, out: &mut Piece) {
    let mut from = 0;
    let headers = tagged.markup.marks.iter().filter(|mark| mark.kind == Kind::Names);
    for header in headers.filter(|mark| mark.tokens == 0) {
        out.push(&tagged.source[from..header.name.end]);
        let lacks = |role: Role| tagged.markup.columns.places[role as usize].is_none();
        out.push(if lacks(Role::Senses) { " sense/" } else { "" });
        out.push(if lacks(Role::Classes) && tagged.passage.classes.is_some() {
            " classes/"
        } else {
            ""
        });
        from = header.name.end;
    }
    super::annotate(tagged, from, ["\t", ""], out);
}

pub fn write(tagged: &Tagged, out: &mut Piece) {
    let ranked = tagged.ranked();
    super::write_sentences(tagged, out, |index, out| {
        let token = tagged.token(index);
        push_escaped(token.form(), 0, out);
        ["\t", token.pos().universal(), "\t"].iter().for_each(|part| out.push(part));
        for member in [Some(token.lemma()), token.lemgram()] {
            push_set(member, 0, out);
            out.push("\t");
        }
        if ranked(index) {
            senses::write(tagged, index, 0, out)
        } else {
            out.push("|")
        }
        if let Some(classes) = token.classes() {
            out.push("\t");
            super::push_members(classes.filter(|_| ranked(index)), 0, out);
        }
        out.push("\n");
    });
}
