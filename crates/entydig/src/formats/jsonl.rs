//! JSON Lines.

use std::borrow::Cow;
use std::ops::Range;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use serde_json::error::Category;
use serde_json::value::RawValue;

use super::json::{push_string, write_senses, write_tokens};
use super::{Fault, Labels, Record, Tagged};
use crate::io::{Piece, tidy};
use crate::lexicon::Pos;
use crate::text::Given;

#[derive(Deserialize)]
#[serde(expecting = "an object with the field `text`")]
struct Line<'a> {
    #[serde(borrow)]
    text: Cow<'a, str>,
    start: Option<Offset>,
    end: Option<Offset>,
    lemma: Option<String>,
    pos: Option<String>,
    id: Option<Value>,
    #[serde(borrow)]
    sense: Option<&'a RawValue>,
    pinned: Option<Vec<Pinned>>,
}

#[derive(Deserialize)]
struct Pinned {
    start: Offset,
    end: Offset,
    sense: String,
}

/// In code points. Data frames write `7` as `7.0` in a column with gaps, and CSV converters as `"7"`.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
struct Offset(f64);

impl TryFrom<Value> for Offset {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        number.map(Self).ok_or("`start` and `end` must be numbers")
    }
}

/// `last` is a code point and its byte. Counting goes on from there, so words in order cost one pass.
fn byte_range(
    text: &str,
    start: Offset,
    end: Offset,
    last: &mut (usize, usize),
) -> Result<Range<usize>, String> {
    let mut byte = |Offset(point)| {
        let (from, rest) = if point as usize >= last.0 { *last } else { (0, 0) };
        let mut bounds = text[rest..].char_indices().map(|c| rest + c.0).chain([text.len()]);
        let byte =
            bounds.nth(point as usize - from).filter(|_| point >= 0.0 && point.fract() == 0.0)?;
        *last = (point as usize, byte);
        Some(byte)
    };
    let range = byte(start).zip(byte(end)).map(|(start, end)| start..end);
    let (start, end) = (start.0, end.0);
    let marked = range.and_then(|range| Some((text.get(range.clone())?, range)));
    let Some((word, range)) = marked.filter(|marked| !marked.0.trim().is_empty()) else {
        let length = text.chars().count();
        return Err(format!(
            "start {start} and end {end} mark no word in a text of {length} code points"
        ));
    };
    // A part of one word may be meant, in a compound. With a space too, the offsets have slipped.
    let splits = |at: usize| {
        text[..at].ends_with(char::is_alphabetic) && text[at..].starts_with(char::is_alphabetic)
    };
    if word.contains(char::is_whitespace) && (splits(range.start) || splits(range.end)) {
        let shown = String::from_iter(word.chars().take(40));
        return Err(format!(
            "start {start} and end {end} mark {shown:?}; they must count code points from 0, not bytes or UTF-16 units"
        ));
    }
    Ok(range.end - word.trim_start().len()..range.start + word.trim_end().len())
}

/// Words a parser's error for a record of one line.
fn explain(error: &serde_json::Error, source: &str) -> String {
    let rest = source.get(error.column().saturating_sub(1)..).unwrap_or_default();
    let advice = match error.classify() {
        Category::Eof => "; each object must be whole, and on one line",
        Category::Syntax if rest.starts_with("NaN") => "; JSON has no NaN, so write null",
        Category::Syntax if rest.starts_with(['“', '”', '\'']) => {
            "; JSON's quotation mark is \""
        }
        _ => "",
    };
    error.to_string().replace(" at line 1 column ", " at column ") + advice
}

pub fn parse(source: &str, labels: Labels, record: &mut Record) -> Result<(), Fault> {
    let source = source.trim_ascii();
    if source.is_empty() {
        return Ok(());
    }
    if !source.starts_with('{') {
        return Err("expected a JSON object with the field `text`, one on each line".into());
    }
    let mut line: Line = serde_json::from_str(source).map_err(|error| explain(&error, source))?;
    let mut words = Vec::new();
    for pinned in line.pinned.iter_mut().flatten() {
        pinned.sense = tidy(&pinned.sense).into();
        words.push((
            pinned.start,
            pinned.end,
            Given { senses: Some(&pinned.sense), ..Given::default() },
        ));
    }
    match (line.start, line.end) {
        (Some(start), Some(end)) => {
            let (lemma, pos) = (line.lemma.as_deref(), line.pos.as_deref().and_then(Pos::parse));
            words.push((start, end, Given { lemma, pos, senses: None, target: true }));
        }
        (None, None) => {}
        _ => return Err("a target needs both `start` and `end`".into()),
    }
    words.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
    if words.windows(2).any(|pair| pair[0].1.0 > pair[1].0.0) {
        return Err("a pinned word overlaps the target or another pinned word".into());
    }
    let mut last = (0, 0);
    let place = |(start, end, given)| Ok((byte_range(&line.text, start, end, &mut last)?, given));
    let kept: Vec<_> = words.into_iter().map(place).collect::<Result<_, String>>()?;
    record.passage.read_with(&line.text, kept);
    match line.id {
        Some(Value::String(id)) => record.id = id,
        Some(id) => record.id = id.to_string(),
        None => {}
    }
    if let (Labels::Gold, Some(sense)) = (labels, line.sense) {
        let target = record.passage.targets().next().ok_or("`sense` needs `start` and `end`")?;
        let senses = serde_json::from_str(sense.get())
            .or_else(|_| serde_json::from_str(sense.get()).map(|one| vec![one]))
            .map_err(|_| "`sense` must be a sense id or a list of them")?;
        record.gold.push((target, senses));
    }
    Ok(())
}

/// Writes the source's own fields, less what an earlier run added, and then the result.
pub fn annotate(tagged: &Tagged, out: &mut Piece) {
    let Some(fields) = tagged.source.trim_ascii().strip_suffix('}') else { return };
    let has_target = tagged.passage.targets().next().is_some();
    let added: &[&str] = if has_target { &["senses", "because"] } else { &["tokens"] };
    let is_class = |name: &str| name == super::documents::NAME || (has_target && name == "classes");
    let has_classes = tagged.passage.classes.is_some();
    let is_added =
        |name: &str| name == "entydig" || added.contains(&name) || (has_classes && is_class(name));
    let may_repeat = fields.split('"').any(is_added);
    match may_repeat.then(|| serde_json::from_str::<IndexMap<String, &RawValue>>(tagged.source)) {
        Some(Ok(mut fields)) => {
            fields.retain(|name, _| !is_added(name));
            serde_json::to_writer(&mut out.bytes, &fields).expect("writing to memory cannot fail");
            out.bytes.pop();
        }
        _ => out.push(fields),
    }
    finish(tagged, out);
}

pub fn write(tagged: &Tagged, out: &mut Piece) {
    out.push("{");
    if !tagged.id.is_empty() {
        out.push("\"id\":");
        push_string(tagged.id, &mut out.bytes);
        out.push(",");
    }
    out.push("\"text\":");
    push_string(tagged.passage.text(), &mut out.bytes);
    finish(tagged, out);
}

fn finish(tagged: &Tagged, out: &mut Piece) {
    let Tagged { passage, model, method, .. } = tagged;
    out.push(",");
    let mut targets = passage.targets();
    match (targets.next(), targets.next()) {
        (Some(target), None) if tagged.source.trim_ascii().starts_with('{') => {
            write_senses(tagged.token(target), &mut out.bytes);
        }
        _ => {
            let ranked = tagged.ranked();
            let tokens = passage.tokens(model.lexicon()).filter(|token| ranked(token.index));
            write_tokens(passage.text(), tokens, &mut out.bytes);
        }
    }
    out.push(",\"entydig\":{\"model\":");
    push_string(&model.name, &mut out.bytes);
    out.push(",\"method\":");
    push_string(method, &mut out.bytes);
    out.push("}}\n");
}
