//! Sparv's XML.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memchr;

use super::scan::{Malformed, Node, Scanner, special_length};
use super::{
    Kind, LONG_RECORD, ROLES, Role, Values, add_token, bounds_context, is_sentence, push_escaped,
    push_set, senses, unescaped,
};
use crate::formats::xml::declared_encoding;
use crate::formats::{Fault, Labels, Record, Tagged};
use crate::io::{Chunk, Piece, count_lines};

fn is_token(name: &[u8]) -> bool {
    matches!(name, b"token" | b"w") || name.ends_with(b".token")
}

/// Where the first record ends: after the end tag of a sentence or text.
fn record_end(bytes: &[u8]) -> Option<usize> {
    let mut after = 0;
    for at in memchr::memchr_iter(b'<', bytes) {
        match bytes[at + 1..] {
            _ if at < after => {}
            [b'/', b't', b'o', ..] | [b'/', b'w', ..] if at <= LONG_RECORD => {}
            [b'/', ..] => {
                let end = at + memchr(b'>', &bytes[at..])?;
                let name = bytes[at + 2..end].trim_ascii_end();
                if bounds_context(name) || (at > LONG_RECORD && is_token(name)) {
                    return Some(end + 1);
                }
                after = end;
            }
            [b'!' | b'?', ..] => after = at + special_length(&bytes[at..])?,
            _ => {}
        }
    }
    None
}

pub fn cut(bytes: &[u8]) -> Option<usize> {
    super::whole_records(bytes, record_end)
}

pub fn split(chunk: &Chunk) -> Vec<(u64, &[u8])> {
    super::split(chunk, record_end)
}

/// A fault in `bytes`, which start at `offset` in their input. A corpus may be one long line, so
/// the message has the byte too.
pub fn locate(bytes: &[u8], offset: u64, (at, message): Malformed) -> Fault {
    let message = format!("{message} (at byte {})", offset + at as u64);
    Fault { line: count_lines(&bytes[..at]), message }
}

pub fn parse(source: &str, labels: Labels, record: &mut Record) -> Result<(), Fault> {
    read(source, labels, record)
        .map_err(|malformed| locate(source.as_bytes(), record.markup.offset, malformed))
}

fn read(source: &str, labels: Labels, record: &mut Record) -> Result<(), Malformed> {
    let (bytes, mut scanner) = (source.as_bytes(), Scanner::new(source)?);
    if record.markup.offset == 0 && source.starts_with('\u{feff}') {
        scanner.at = '\u{feff}'.len_utf8();
    }
    while let Some(node) = scanner.node()? {
        let (kind, name) = match node {
            Node::Open { name, end, empty } if is_token(&bytes[name.clone()]) => {
                if record.markup.marks.last().is_none_or(|mark| mark.kind != Kind::Token) {
                    record.markup.mark(Kind::Token, name.clone());
                }
                let values = values(bytes, &scanner);
                let text = if empty { "".into() } else { content(source, &name, &mut scanner)? };
                let word = values[Role::Word as usize].clone().filter(|_| text.trim().is_empty());
                let form = word.map_or(text, |range| unescaped(&source[range]));
                add_token(source, form.trim_ascii(), &values, end, labels, record)
                    .map_err(|message| (name.start, message))?;
                continue;
            }
            Node::Open { name, empty, .. } => (if empty { Kind::Empty } else { Kind::Open }, name),
            Node::Close(name) => (Kind::Close, name),
            Node::Text(range) => match bytes[range.clone()].trim_ascii_start().len() {
                0 => continue,
                rest => (Kind::Text, range.end - rest..range.end - rest),
            },
            Node::Literal(range) => (Kind::Text, range.start..range.start),
            Node::Prolog(range) => {
                let encoding = declared_encoding(&bytes[range.clone()]);
                if encoding.is_some_and(|encoding| encoding != encoding_rs::UTF_8) {
                    let message = "this declares another encoding; save the file as UTF-8";
                    return Err((range.start, message.into()));
                }
                (Kind::Prolog, range.start..range.start)
            }
            Node::Remark => continue,
        };
        if bounds_context(&bytes[name.clone()]) {
            record.passage.end_sentence();
            if kind == Kind::Open && is_sentence(&bytes[name.clone()]) && record.passage.is_empty()
            {
                let id = scanner.attributes.iter().find(|(key, _)| &source[key.clone()] == "id");
                id.inspect(|(_, id)| record.id.push_str(&unescaped(&source[id.clone()])));
            }
        }
        record.markup.mark(kind, name);
    }
    record.passage.end_sentence();
    Ok(())
}

fn values(bytes: &[u8], scanner: &Scanner) -> Values {
    let (mut values, mut ranks) = (Values::default(), [u8::MAX; ROLES]);
    for (name, value) in &scanner.attributes {
        if let Some((role, rank)) = Role::of(&bytes[name.clone()], b".")
            && rank < ranks[role as usize]
        {
            (values[role as usize], ranks[role as usize]) = (Some(value.clone()), rank);
        }
    }
    values
}

/// The text up to the end tag of the token whose name is at `token`. Other elements may be in it.
fn content<'a>(
    source: &'a str,
    token: &Range<usize>,
    scanner: &mut Scanner,
) -> Result<Cow<'a, str>, Malformed> {
    let (mut text, mut inner) = (Cow::Borrowed(""), Vec::new());
    let token_name = &source[token.clone()];
    loop {
        let unclosed = || (token.start, format!("<{token_name}> is never closed"));
        match scanner.node()?.ok_or_else(unclosed)? {
            Node::Text(range) => text += unescaped(&source[range]),
            Node::Literal(range) => text += &source[range],
            Node::Open { name, .. } if is_token(source[name.clone()].as_bytes()) => {
                return Err(unclosed());
            }
            Node::Open { name, empty, .. } => inner.extend((!empty).then_some(&source[name])),
            Node::Close(name) => {
                let (found, within) = (&source[name.clone()], inner.pop());
                let expected = within.unwrap_or(token_name);
                if found != expected {
                    return Err((name.start, format!("expected </{expected}>, found </{found}>")));
                }
                if within.is_none() {
                    return Ok(text);
                }
            }
            Node::Prolog(_) => return Err(unclosed()),
            Node::Remark => {}
        }
    }
}

/// Writes the source with each token's sense attribute, and every other byte as it was.
pub fn annotate(tagged: &Tagged, out: &mut Piece) {
    super::annotate(tagged, 0, [" sense=\"", "\""], out);
}

pub fn write(tagged: &Tagged, out: &mut Piece) {
    let ranked = tagged.ranked();
    super::write_sentences(tagged, out, |index, out| {
        let token = tagged.token(index);
        ["  <token upos=\"", token.pos().universal(), "\" baseform=\""]
            .iter()
            .for_each(|part| out.push(part));
        push_set(Some(token.lemma()), b'"', out);
        out.push("\" lex=\"");
        push_set(token.lemgram(), b'"', out);
        out.push("\" sense=\"");
        if ranked(index) {
            senses::write(tagged, index, b'"', out)
        } else {
            out.push("|")
        }
        if let Some(classes) = token.classes() {
            out.push("\" classes=\"");
            super::push_members(classes.filter(|_| ranked(index)), b'"', out);
        }
        out.push("\">");
        push_escaped(token.form(), 0, out);
        out.push("</token>\n");
    });
}
