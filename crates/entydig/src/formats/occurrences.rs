//! Finding senses in a corpus that is tagged already. This takes no model.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Deserialize;
use serde_json::Value;

use super::markup::scan::Scanner;
use super::markup::{Kind, senses, unescaped};
pub use super::query::{Occurrence, Query};
use super::source::{Records, Source, Wholeness};
use super::{Format, Labels, Record, conllu};
use crate::io::{Input, count_lines, in_order};
use crate::store::key;
use crate::text::tokenise;
use crate::{Error, Result};

/// In bytes. A longer value of the query's attribute is cut, since every occurrence repeats it.
const MAX_VALUE: usize = 4096;
/// Elements that are open at once. VRT need not nest them, so its reader does not count them.
const MAX_OPEN: usize = 256;

/// What a corpus has, in order. Each comes with the value of the query's attribute, if it has one.
pub enum Event {
    /// This many more tokens.
    Tokens(usize),
    Occurrence(Occurrence),
}

/// What a worker finds. Only the reader of all steps in order knows which elements are open.
enum Step {
    Event(Event),
    /// An element's name as a key, and its value of the attribute.
    Open(u64, Option<String>),
    Close(u64),
    /// The first sign in a chunk that the corpus is tagged.
    Tagged,
}

#[derive(Deserialize)]
struct Sense<'a> {
    #[serde(borrow)]
    id: Cow<'a, str>,
    p: Option<f32>,
}

/// A record of JSON Lines, or one of its tokens.
#[derive(Deserialize)]
struct Object<'a> {
    #[serde(borrow, default)]
    text: Cow<'a, str>,
    start: Option<f64>,
    end: Option<f64>,
    senses: Option<Vec<Sense<'a>>>,
    tokens: Option<Vec<Object<'a>>>,
}

/// A sense that the query wants.
struct Match<'a> {
    sense: &'a str,
    p: Option<f32>,
    line: u64,
    span: Range<usize>,
}

struct Finder<'a> {
    query: &'a Query,
    format: Format,
    steps: Vec<Step>,
    tagged: bool,
    /// The multiword that was last met in this record, and how many more of its words are to come.
    unit: (String, usize),
}

impl Finder<'_> {
    fn wants(&mut self, sense: &str) -> bool {
        if !std::mem::replace(&mut self.tagged, true) {
            self.steps.push(Step::Tagged);
        }
        self.query.wants(sense)
    }

    /// Like `wants`, where each word of a multiword has its sense. Only the first counts.
    fn wants_once(&mut self, sense: &str) -> bool {
        if !self.wants(sense) {
            return false;
        }
        if self.unit.0 == sense && self.unit.1 > 0 {
            self.unit.1 -= 1;
            return false;
        }
        if sense.contains('_') {
            self.unit = (sense.to_owned(), sense.matches('_').count());
        }
        true
    }

    fn add(&mut self, text: &str, Match { sense, p, line, span }: Match) {
        if p.is_none_or(|p| p >= self.query.threshold) {
            let found = Occurrence::new(sense, p, line, text, span, self.query.width);
            self.steps.push(Step::Event(Event::Occurrence(found)));
        }
    }

    fn count(&mut self, tokens: usize) {
        self.steps.extend((tokens > 0).then_some(Step::Event(Event::Tokens(tokens))));
    }

    fn markup(&mut self, source: &str, mut line: u64, record: &Record) -> Result<(), String> {
        let (Record { passage, markup, .. }, mut done, mut counted) = (record, 0, 0);
        let is_row = self.format == Format::Vrt;
        for mark in markup.marks.iter().map(Some).chain([None]) {
            let tokens = done..mark.map_or(markup.slots.len(), |mark| mark.tokens);
            done = tokens.end;
            self.count(tokens.len());
            for (index, slot) in tokens.clone().zip(&markup.slots[tokens]) {
                // Tagging VRT whose columns have no names adds a last one.
                let before = &source[..slot.place.start];
                let set = match slot.is_new && !markup.columns.are_named() && is_row {
                    true => before
                        .rsplit(['\t', '\n', '\r'])
                        .next()
                        .filter(|last| last.starts_with('|') && last.contains(':')),
                    false => Some(&source[slot.place.clone()]),
                };
                let set = unescaped(set.unwrap_or_default());
                if let Some(best) = senses::best(&set).filter(|best| self.wants(best.id)) {
                    line += count_lines(&before.as_bytes()[counted..]);
                    counted = before.len();
                    let (sense, p, span) = (best.id, best.probability(), passage.span(index));
                    self.add(passage.text(), Match { sense, p, line, span });
                }
            }
            let Some(mark) = mark.filter(|_| self.query.attribute.is_some()) else { continue };
            let element = &source[mark.name.clone()];
            if mark.kind == Kind::Open {
                let mut scanner = Scanner::lenient(source);
                scanner.at = mark.name.start - 1;
                scanner.node().map_err(|malformed| format!("in <{element}>: {}", malformed.1))?;
                let value = self.query.value(element, |name| {
                    let found = scanner
                        .attributes
                        .iter()
                        .find(|a| source[a.0.clone()].eq_ignore_ascii_case(name))?;
                    Some(unescaped(&source[found.1.clone()]).into_owned())
                });
                self.steps.push(Step::Open(key(element), value));
            } else if mark.kind == Kind::Close {
                self.steps.push(Step::Close(key(element)));
            }
        }
        Ok(())
    }

    /// A comment's value holds for the rest of its document.
    fn conllu(&mut self, source: &str, line: u64, Record { passage, .. }: &Record) {
        if self.query.attribute.is_some() {
            let comments =
                || source.lines().filter_map(|line| Some(line.strip_prefix('#')?.trim()));
            let value = self.query.value("text", |name| {
                let mut pairs = comments().filter_map(|comment| comment.split_once('='));
                // Sparv's export writes `text_year`.
                let is_named = |key: &str| {
                    let mut bare = ["", "meta::", "text_"]
                        .into_iter()
                        .filter_map(|p| key.trim().strip_prefix(p));
                    bare.any(|key| key.eq_ignore_ascii_case(name))
                };
                Some(pairs.find(|pair| is_named(pair.0))?.1.trim().to_owned())
            });
            if value.is_some() || comments().any(|comment| comment.starts_with("newdoc")) {
                self.steps.extend([Step::Close(0), Step::Open(0, value)]);
            }
        }
        self.count(passage.len());
        let mut scores = None;
        for (index, token) in passage.tokens.iter().enumerate() {
            if let Some(sense) = passage.given(token.given_senses).filter(|s| self.wants_once(s)) {
                let (offset, p) = scores.get_or_insert_with(|| conllu::scores(source))[index];
                self.add(
                    passage.text(),
                    Match { sense, p, line: line + offset, span: passage.span(index) },
                );
            }
        }
    }

    fn json(&mut self, source: &str, line: u64) -> Result<(), String> {
        let object: Object = serde_json::from_str(source).map_err(|error| error.to_string())?;
        if self.query.attribute.is_some() {
            let fields: HashMap<Cow<str>, &serde_json::value::RawValue> =
                serde_json::from_str(source).map_err(|error| error.to_string())?;
            let value = self.query.value("text", |name| {
                let field = fields.iter().find(|field| field.0.eq_ignore_ascii_case(name))?;
                match serde_json::from_str(field.1.get()).ok()? {
                    Value::String(text) => Some(text),
                    other => Some(other).filter(|value| !value.is_null()).map(|v| v.to_string()),
                }
            });
            self.steps.extend([Step::Close(0), Step::Open(0, value)]);
        }
        let (text, mut bounds) = (&*object.text, None);
        let tokens = object.tokens.as_deref().filter(|_| object.senses.is_none());
        self.count(
            tokens.map_or_else(|| tokenise::tokens(text, 0..text.len()).count(), <[_]>::len),
        );
        for word in tokens.unwrap_or(std::slice::from_ref(&object)) {
            let best = word.senses.iter().flatten().next();
            let Some(Sense { id, p }) = best.filter(|best| self.wants_once(&best.id)) else {
                continue;
            };
            let bounds = bounds.get_or_insert_with(|| {
                Vec::from_iter(text.char_indices().map(|c| c.0).chain([text.len()]))
            });
            let byte = |point: Option<f64>| bounds.get(point? as usize).copied();
            let span = byte(word.start).zip(byte(word.end)).filter(|(start, end)| start <= end);
            let (start, end) = span.ok_or("`start` and `end` mark no word in `text`")?;
            self.add(text, Match { sense: id, p: *p, line, span: start..end });
        }
        Ok(())
    }
}

fn steps(
    records: &mut Records,
    format: Format,
    query: &Query,
    record: &mut Record,
) -> Result<Vec<Step>> {
    let mut finder =
        Finder { query, format, steps: Vec::new(), tagged: false, unit: Default::default() };
    let chunk = &records.part.chunk;
    while let Some(next @ (line, bytes)) = records.next() {
        finder.unit.1 = 0;
        let outcome = match format {
            Format::Jsonl if bytes.trim_ascii().is_empty() => Ok(()),
            Format::Jsonl => finder.json(chunk.decode(line, bytes)?, line),
            Format::Conllu => {
                finder.conllu(records.parse(next, Labels::Pin, record)?, line, record);
                Ok(())
            }
            _ => finder.markup(records.parse(next, Labels::Replace, record)?, line, record),
        };
        outcome.map_err(|message| chunk.error(line, message))?;
    }
    Ok(finder.steps)
}

fn shortened(mut value: String) -> String {
    if value.len() > MAX_VALUE {
        value.truncate(value.floor_char_boundary(MAX_VALUE));
        value.push('…');
    }
    value
}

/// Tells `visit` what the input has, in order, until it returns false.
pub fn find(
    input: Input,
    format: Format,
    query: &Query,
    threads: usize,
    mut visit: impl FnMut(Option<&str>, Event) -> Result<bool> + Send,
) -> Result<()> {
    let file = input.name.clone();
    let untagged = Error::invalid(format!("{file} has no senses; run `entydig tag` on it first"));
    if !matches!(format, Format::Jsonl | Format::Conllu | Format::Sparv | Format::Vrt) {
        return Err(untagged);
    }
    let mut wholeness = Wholeness::new(&input, format);
    let mut source = Source::new(input, format, query.columns)?;
    let (mut open, mut tagged, mut tokens) = (Vec::<(u64, Option<String>)>::new(), false, 0);
    let stopped = AtomicBool::new(false);
    let is_stopped = || stopped.load(Ordering::Relaxed);
    let outcome = in_order(
        &mut vec![Record::default(); threads.max(1)],
        || if is_stopped() { Ok(None) } else { source.read() },
        |record, mut part| {
            Ok((part.records(|records| steps(records, format, query, record))?, part))
        },
        |(steps, part)| {
            wholeness.follow(&part)?;
            for step in steps.into_iter().take_while(|_| !is_stopped()) {
                match step {
                    Step::Tagged => tagged = true,
                    Step::Open(name, value) => {
                        // VRT need not close an element before the next of its kind.
                        open.retain(|other| other.0 != name || format != Format::Vrt);
                        if open.len() == MAX_OPEN {
                            let problem = format!("over {MAX_OPEN} elements are open at once");
                            return Err(Error::invalid(format!("{file}: {problem}")));
                        }
                        open.push((name, value.map(shortened)));
                    }
                    Step::Close(name) => {
                        _ = open.iter().rposition(|other| other.0 == name).map(|at| open.remove(at))
                    }
                    Step::Event(event) => {
                        tokens += if let Event::Tokens(count) = event { count } else { 0 };
                        let value = open.iter().rev().find_map(|element| element.1.as_deref());
                        stopped.store(!visit(value, event)?, Ordering::Relaxed);
                    }
                }
            }
            Ok(())
        },
    );
    if is_stopped() {
        return Ok(());
    }
    outcome.and(wholeness.end())?;
    // A few tokens may well have no senses.
    if tagged || tokens < 20 { Ok(()) } else { Err(untagged) }
}
