//! Corpora as Sparv writes them and Korp reads them: tokens with attributes, inside elements.
//!
//! Reading notes where each token's senses go, so that writing can copy all other bytes.

mod nesting;
pub(super) mod scan;
pub(super) mod senses;
pub(super) mod sparv;
pub(super) mod vrt;

use std::borrow::Cow;
use std::ops::Range;

pub(super) use nesting::Nesting;
pub use vrt::Columns;

use super::{Labels, Record, Tagged};
use crate::io::{Cut, Piece};
use crate::lexicon::Pos;
use crate::text::Given;

/// Past this many bytes without a sentence's end, a record ends after its next token.
const LONG_RECORD: usize = 1 << 18;
/// In bytes. The Corpus Workbench takes no longer value.
const MAX_VALUE: usize = 1 << 16;

/// Whether `name` is `bare` after an annotator, which Sparv adds where names clash or when asked
/// to: `segment.sentence`, and in VRT `segment-sentence`.
#[inline]
fn is_prefixed(name: &[u8], bare: &[u8]) -> bool {
    matches!(name.strip_suffix(bare), Some([.., b'.' | b'-']))
}

#[inline]
fn is_sentence(name: &[u8]) -> bool {
    matches!(name, b"sentence" | b"s") || is_prefixed(name, b"sentence")
}

/// The elements that no context reaches across.
fn bounds_context(name: &[u8]) -> bool {
    is_sentence(name) || name == b"text"
}

/// What a token's attribute or column holds.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Word,
    Tag,
    UniversalTag,
    Lemma,
    Senses,
    Classes,
    Reference,
}

const ROLES: usize = Role::Reference as usize + 1;

impl Role {
    /// Also ranks the name among those for the role, from 0 for a bare one. The name may have an
    /// annotator before it, which ends in one of `joints`: `wsd.sense`.
    #[inline]
    fn of(name: &[u8], joints: &[u8]) -> Option<(Self, u8)> {
        let (role, length) = match name {
            [.., b's', b'e', b'n', b's', b'e'] => (Self::Senses, 5),
            [.., b'u', b'p', b'o', b's'] => (Self::UniversalTag, 4),
            [.., b'x', b'p', b'o', b's'] => (Self::Tag, 4),
            [.., b'p', b'o', b's'] => (Self::Tag, 3),
            [.., b'l', b'e', b'm', b'm', b'a'] => (Self::Lemma, 5),
            [.., b'f', b'o', b'r', b'm'] if name.ends_with(b"baseform") => (Self::Lemma, 8),
            [.., b'r', b'e', b'f'] if !name.ends_with(b"dephead_ref") => (Self::Reference, 3),
            b"word" => (Self::Word, 4),
            b"classes" => (Self::Classes, 7),
            _ => return None,
        };
        match name[..name.len() - length].split_last() {
            None => Some((role, 0)),
            // `saldo.sense` has no scores, and Sparv writes it before `wsd.sense`.
            Some((joint, annotator)) => {
                let is_unscored = role == Self::Senses && annotator == b"saldo";
                joints.contains(joint).then_some((role, 1 + u8::from(is_unscored)))
            }
        }
    }
}

/// Where a token's attributes are in its record, by [`Role`].
type Values = [Option<Range<usize>>; ROLES];

/// Where a token's senses go.
#[derive(Clone)]
pub(super) struct Slot {
    /// The old value, or the empty range where one is to be added.
    pub place: Range<usize>,
    pub is_new: bool,
    /// Whether the old value lists the candidates.
    rules: bool,
    /// Whether its best sense is kept.
    pinned: bool,
    /// The token's number in its sentence, as the input writes it.
    reference: Option<Range<usize>>,
    /// The old value of its classes, or else where one would be added.
    classes: Result<Range<usize>, usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Open,
    Close,
    /// An element that closes itself.
    Empty,
    /// The first token since the last tag.
    Token,
    /// Text outside tokens.
    Text,
    /// An XML declaration or a document type.
    Prolog,
    /// The end of the column names in a header of VRT.
    Names,
}

/// A landmark in the structure around the tokens.
#[derive(Clone, Debug)]
pub(super) struct Mark {
    pub kind: Kind,
    /// The element's name in the record, or an empty range at the landmark.
    pub name: Range<usize>,
    /// How many of the record's tokens come before it.
    pub tokens: usize,
}

/// What Sparv's XML and VRT note about a record beside its passage.
#[derive(Clone, Default)]
pub struct Markup {
    /// The record's first byte in its input.
    pub(super) offset: u64,
    pub(super) columns: Columns,
    pub(super) slots: Vec<Slot>,
    pub(super) marks: Vec<Mark>,
    candidates: String,
}

impl Markup {
    pub(super) fn clear(&mut self) {
        self.slots.clear();
        self.marks.clear();
    }

    fn mark(&mut self, kind: Kind, name: Range<usize>) {
        self.marks.push(Mark { kind, name, tokens: self.slots.len() });
    }
}

/// VRT may have a bare `&`, which then stands for itself.
#[inline]
pub(super) fn unescaped(text: &str) -> Cow<'_, str> {
    match text.bytes().any(|byte| byte == b'&') {
        true => quick_xml::escape::unescape(text).unwrap_or(Cow::Borrowed(text)),
        false => Cow::Borrowed(text),
    }
}

/// The lemma of a set such as `|lägga|lägga fram:3|`, if only one is the token's own.
fn only_lemma<'a>(value: &'a str, form: &str) -> Option<&'a str> {
    if !value.starts_with('|') {
        return Some(value).filter(|value| !matches!(*value, "" | "_" | "__UNDEF__"));
    }
    let is_own = |lemma: &&str| {
        !lemma.bytes().any(|byte| matches!(byte, b' ' | b'_')) || form.contains([' ', '_'])
    };
    let mut own = senses::members(value).filter(is_own);
    own.next().filter(|_| own.next().is_none())
}

/// Adds a token. Without an attribute for senses, one goes at `end`.
fn add_token(
    source: &str,
    form: &str,
    values: &Values,
    end: usize,
    labels: Labels,
    record: &mut Record,
) -> Result<(), String> {
    let Record { passage, gold, markup, .. } = record;
    let range = |role: Role| values[role as usize].clone();
    let value = |role| range(role).map(|range| &source[range]);
    let pos = [Role::UniversalTag, Role::Tag].into_iter().filter_map(value).find_map(Pos::parse);
    let (lemma, listed) = (value(Role::Lemma).map(unescaped), value(Role::Senses).map(unescaped));
    if listed.as_ref().is_some_and(|listed| listed.len() > MAX_VALUE) {
        return Err(format!("a token's senses take over {} KiB", MAX_VALUE >> 10));
    }
    let listed = listed.filter(|value| !matches!(&**value, "" | "_" | "__UNDEF__"));
    let listed = listed.as_deref().filter(|_| labels != Labels::Replace);
    let lemma = lemma.as_deref().and_then(|value| only_lemma(value, form));
    let mut given = Given { lemma, pos, ..Given::default() };
    let chosen = listed.filter(|_| labels != Labels::Ignore).and_then(senses::best);
    match (chosen, listed) {
        (Some(best), _) if labels == Labels::Gold => {
            given.target = true;
            gold.push((markup.slots.len(), vec![best.id.to_owned()]));
        }
        (Some(best), _) => given.senses = Some(best.id),
        (None, Some(listed)) => {
            senses::candidates(listed, &mut markup.candidates);
            given.senses = Some(&markup.candidates);
        }
        (None, None) => {}
    }
    passage.push(form, given);
    markup.slots.push(Slot {
        place: range(Role::Senses).unwrap_or(end..end),
        is_new: range(Role::Senses).is_none(),
        rules: listed.is_some(),
        pinned: chosen.is_some(),
        reference: range(Role::Reference),
        classes: range(Role::Classes).ok_or(end),
    });
    Ok(())
}

/// Copies the source from `from` on, with each token's senses in their place. A new value goes
/// between the parts of `frame`.
fn annotate(tagged: &Tagged, mut from: usize, frame: [&str; 2], out: &mut Piece) {
    let source = tagged.source;
    for (index, slot) in tagged.markup.slots.iter().enumerate() {
        let classes_first = slot.classes.as_ref().is_ok_and(|old| old.end < slot.place.start);
        if classes_first {
            from = annotate_classes(tagged, index, from, frame, out);
        }
        out.push(&source[from..slot.place.start]);
        let [before, after] = if slot.is_new { frame } else { ["", ""] };
        let quote = if slot.is_new { before } else { &source[..slot.place.start] }.bytes().last();
        out.push(before);
        match slot.rules {
            true => senses::rescore(tagged, index, &source[slot.place.clone()], out),
            false => senses::write(tagged, index, quote.unwrap_or_default(), out),
        }
        out.push(after);
        from = slot.place.end;
        if !classes_first {
            from = annotate_classes(tagged, index, from, frame, out);
        }
    }
    out.push(&source[from..]);
}

/// Copies the source up to a token's classes, if it has any, writes them, and returns how far it got.
#[inline]
fn annotate_classes(
    tagged: &Tagged,
    index: usize,
    from: usize,
    frame: [&str; 2],
    out: &mut Piece,
) -> usize {
    let Some(classes) = tagged.token(index).classes() else { return from };
    let (place, before, after) = match tagged.markup.slots[index].classes.clone() {
        Ok(old) => (old, "", ""),
        Err(end) => {
            (end..end, if frame[1].is_empty() { frame[0] } else { " classes=\"" }, frame[1])
        }
    };
    out.push(&tagged.source[from..place.start]);
    out.push(before);
    push_members(classes, out.bytes.last().copied().unwrap_or_default(), out);
    out.push(after);
    place.end
}

/// Writes text with markup characters escaped, and `quote` too if it is a quotation mark.
/// Characters that XML or a row cannot hold become spaces.
#[inline]
fn push_escaped(text: &str, quote: u8, out: &mut Piece) {
    let is_special = |b: u8| b < b' ' || matches!(b, b'&' | b'<' | b'>' | b'"' | b'\'' | 0xEF);
    if !text.bytes().any(is_special) {
        return out.push(text);
    }
    for c in text.chars() {
        match c {
            '&' => out.push("&amp;"),
            '<' => out.push("&lt;"),
            '>' => out.push("&gt;"),
            '"' if quote == b'"' => out.push("&quot;"),
            '\'' if quote == b'\'' => out.push("&apos;"),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => out.push(" "),
            c => out.push(c.encode_utf8(&mut [0; 4])),
        }
    }
}

/// Writes a record of another format as sentence elements, with `token` for each token.
fn write_sentences(tagged: &Tagged, out: &mut Piece, token: impl Fn(usize, &mut Piece)) {
    let several = tagged.passage.sentences().len() > 1;
    for (number, sentence) in (1..).zip(tagged.passage.sentences()) {
        out.push("<sentence id=\"");
        if tagged.id.is_empty() {
            out.push_serial()
        } else {
            push_escaped(tagged.id, b'"', out)
        }
        if several {
            out.push(".");
            out.push(itoa::Buffer::new().format::<usize>(number));
        }
        out.push("\">\n");
        sentence.for_each(|index| token(index, out));
        out.push("</sentence>\n");
    }
}

/// Writes a set of at most one member.
fn push_set(member: Option<&str>, quote: u8, out: &mut Piece) {
    push_members(member.filter(|member| !member.contains('|')), quote, out);
}

pub(super) fn push_members<'a>(
    members: impl IntoIterator<Item = &'a str>,
    quote: u8,
    out: &mut Piece,
) {
    out.push("|");
    for member in members {
        push_escaped(member, quote, out);
        out.push("|");
    }
}

/// What goes before and after the sentences of an input in another format.
pub(super) fn frame(xml: bool, classes: bool, name: &str) -> [Piece; 2] {
    let [mut head, mut tail] = [Piece::default(), Piece::default()];
    let names = vrt::HEADER.replace(" -->", if classes { " classes/ -->" } else { " -->" });
    head.push(if xml { "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n" } else { &names });
    head.push("<text name=\"");
    let file = std::path::Path::new(name).file_name().unwrap_or_default();
    push_escaped(&file.to_string_lossy(), b'"', &mut head);
    head.push("\">\n");
    tail.push("</text>\n");
    [head, tail]
}

/// The length of the whole records at the start of `bytes`, given how to find one's end.
fn whole_records(bytes: &[u8], record_end: Cut) -> Option<usize> {
    let next = |&end: &usize| Some(end + record_end(&bytes[end..])?);
    std::iter::successors(record_end(bytes), next).last()
}

/// A chunk's records, each with the line that it starts on.
fn split(chunk: &crate::io::Chunk, record_end: Cut) -> Vec<(u64, &[u8])> {
    let (mut records, mut rest, mut line) = (Vec::new(), &chunk.bytes[..], chunk.first_line);
    while !rest.is_empty() {
        let (record, after) = rest.split_at(record_end(rest).unwrap_or(rest.len()));
        records.push((line, record));
        (rest, line) = (after, line + crate::io::count_lines(record));
    }
    records
}
