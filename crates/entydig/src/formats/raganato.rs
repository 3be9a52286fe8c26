//! The XML and key files of Raganato et al. 2017, which XL-WSD uses too.
//!
//! A record is a whole `<text>`, so that a word's context can reach past its sentence.

use std::ops::Range;
use std::path::Path;

use memchr::memmem;
use quick_xml::Reader;
use quick_xml::escape::{escape, unescape};
use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashMap;

use super::record::push_probability;
use super::xml::Element;
use super::{Fault, Labels, Record, Tagged};
use crate::corpus::Corpus;
use crate::io::{Chunk, Input, Piece, count_lines, tidy, without_compression};
use crate::lexicon::Pos;
use crate::text::Given;
use crate::{Error, Result};

const DATA: &str = ".data.xml";
const KEYS: &str = ".gold.key.txt";
const TEXT_END: &[u8] = b"</text>";
const SENTENCE_END: &[u8] = b"</sentence>";
/// A longer text, in bytes, is taken in parts.
const MAX_TEXT: usize = 1 << 20;
/// The attributes that tagging gives an instance.
const ADDED: [&str; 2] = ["sense", "probability"];

/// `ALL` for `ALL.data.xml`, compressed or not.
pub fn stem(path: &Path) -> Option<&str> {
    let name = without_compression(path).to_str()?;
    let (stem, ending) = name.split_at_checked(name.len().checked_sub(DATA.len())?)?;
    ending.eq_ignore_ascii_case(DATA).then_some(stem)
}

/// The length of the first record, if it is whole.
fn first_record(bytes: &[u8]) -> Option<usize> {
    let window = &bytes[..bytes.len().min(MAX_TEXT)];
    memmem::find(window, TEXT_END).map(|at| at + TEXT_END.len()).or_else(|| {
        Some(MAX_TEXT + memmem::find(bytes.get(MAX_TEXT..)?, SENTENCE_END)? + SENTENCE_END.len())
    })
}

pub fn cut(bytes: &[u8]) -> Option<usize> {
    let next = |&end: &usize| Some(end + first_record(&bytes[end..])?);
    std::iter::successors(first_record(bytes), next).last()
}

pub fn split(chunk: &Chunk) -> Vec<(u64, &[u8])> {
    let (mut rest, mut line, mut records) = (&chunk.bytes[..], chunk.first_line, Vec::new());
    while !rest.is_empty() {
        let record;
        (record, rest) = rest.split_at(first_record(rest).unwrap_or(rest.len()));
        records.push((line, record));
        line += count_lines(record);
    }
    records
}

enum Item<'a> {
    /// With the bytes of its start tag.
    Word {
        tag: &'a BytesStart<'a>,
        bytes: Range<usize>,
        form: &'a str,
        is_instance: bool,
    },
    SentenceEnd,
}

fn scan(source: &str, mut each: impl FnMut(Item) -> Result<(), String>) -> Result<(), Fault> {
    // The parser would pass over a second byte order mark without counting it.
    let body = source.trim_start_matches('\u{feff}');
    let (mut reader, skipped) = (Reader::from_str(body), source.len() - body.len());
    // A record has the start or the end of the elements around it.
    (reader.config_mut().allow_unmatched_ends, reader.config_mut().check_end_names) = (true, false);
    let (mut word, mut form, mut in_sentence) = (None, String::new(), false);
    loop {
        let start = skipped + reader.buffer_position() as usize;
        let event = reader.read_event();
        let end = skipped + reader.buffer_position() as usize;
        let outcome = match event {
            Ok(Event::Start(tag) | Event::Empty(tag)) if word.is_some() => {
                Err(format!("<{}> stands inside a word", tag.name().0))
            }
            Ok(Event::Start(tag)) if matches!(tag.name().0, "wf" | "instance") => {
                word = Some((tag, start..end));
                Ok(())
            }
            Ok(Event::Empty(tag)) if tag.name().0 == "instance" => {
                Err("<instance> is empty".into())
            }
            Ok(Event::Start(tag) | Event::Empty(tag)) => match tag.name().0 {
                name @ ("corpus" | "text" | "sentence" | "wf") => {
                    in_sentence |= name == "sentence" && !source[..end].ends_with("/>");
                    Ok(())
                }
                name => Err(format!("<{name}> is no element of Raganato's format")),
            },
            Ok(Event::End(closing)) => match word.take() {
                Some((tag, bytes)) if tag.name() == closing.name() => {
                    let (form, is_instance) = (std::mem::take(&mut form), tag.name().0 != "wf");
                    each(Item::Word { tag: &tag, bytes, form: form.trim(), is_instance })
                }
                Some((tag, _)) => Err(format!("<{}> is not closed", tag.name().0)),
                None => {
                    in_sentence = false;
                    each(Item::SentenceEnd)
                }
            },
            Ok(Event::Text(text)) if word.is_none() && !text.trim().is_empty() => {
                Err("expected XML with the words in <wf> and <instance>".into())
            }
            Ok(Event::Text(_)) if word.is_none() => Ok(()),
            Ok(Event::Text(text)) => {
                form.push_str(&text);
                Ok(())
            }
            Ok(Event::CData(text)) => {
                form.push_str(&text);
                Ok(())
            }
            Ok(Event::GeneralRef(_)) => unescape(&source[start..end])
                .map(|text| form.push_str(&text))
                .map_err(|error| error.to_string()),
            Ok(Event::Eof) if in_sentence || word.is_some() => {
                Err("the file ends in the middle of a sentence".into())
            }
            Ok(Event::Eof) => return each(Item::SentenceEnd).map_err(Fault::from),
            Ok(_) => Ok(()),
            Err(error) => Err(error.to_string()),
        };
        outcome
            .map_err(|message| Fault { line: count_lines(&source.as_bytes()[..end]), message })?;
    }
}

/// With [`Labels::Gold`], each instance's id stands in for its senses until [`add_keys`].
pub fn parse(source: &str, labels: Labels, record: &mut Record) -> Result<(), Fault> {
    let mut count = 0;
    scan(source, |item| {
        let Item::Word { tag, form, is_instance, .. } = item else {
            record.passage.end_sentence();
            return Ok(());
        };
        let element = Element(tag);
        if is_instance {
            // Its attributes are written anew, so none may be malformed.
            tag.attributes()
                .try_for_each(|own| own.map(drop))
                .map_err(|error| error.to_string())?;
            let id = element.required("id")?.into_owned();
            record.gold.extend((labels == Labels::Gold).then(|| (count, vec![id])));
        }
        let (lemma, pos) = (element.attribute("lemma")?, element.attribute("pos")?);
        let (lemma, pos) = (lemma.as_deref(), pos.as_deref().and_then(Pos::parse));
        let form = if form.len() > 1 { form.replace('_', " ") } else { form.to_owned() };
        record.passage.push(&form, Given { lemma, pos, senses: None, target: is_instance });
        count += 1;
        Ok(())
    })
}

/// Calls `each` with every instance's start tag, its bytes, and its best sense.
fn instances(
    tagged: &Tagged,
    mut each: impl FnMut(&BytesStart, Range<usize>, Option<(&str, f32)>),
) {
    let mut targets = tagged.passage.targets();
    let scanned = scan(tagged.source, |item| {
        if let Item::Word { tag, bytes, is_instance: true, .. } = item {
            each(tag, bytes, targets.next().and_then(|at| tagged.token(at).senses().next()));
        }
        Ok(())
    });
    scanned.expect("the record was read once already");
}

pub fn write_keys(tagged: &Tagged, out: &mut Piece) {
    instances(tagged, |tag, _, best| {
        if let (Ok(Some(id)), Some((sense, _))) = (Element(tag).attribute("id"), best) {
            let id = id.replace(char::is_whitespace, "_");
            [&id, " ", sense, "\n"].iter().for_each(|part| out.push(part));
        }
    });
}

/// Writes the source with each instance's best sense, in place of one from an earlier run.
pub fn annotate(tagged: &Tagged, out: &mut Piece) {
    let mut from = 0;
    instances(tagged, |tag, bytes, best| {
        out.push(&tagged.source[from..bytes.start]);
        out.push("<instance");
        for kept in tag.attributes().flatten().filter(|kept| !ADDED.contains(&kept.key.0)) {
            out.push(&format!(" {}=\"{}\"", kept.key.0, kept.value.replace('"', "&quot;")));
        }
        if let Some((sense, p)) = best {
            out.push(&format!(" {}=\"{}\" {}=\"", ADDED[0], escape(sense), ADDED[1]));
            push_probability(p, &mut out.bytes);
            out.push("\"");
        }
        out.push(">");
        from = bytes.end;
    });
    out.push(&tagged.source[from..]);
}

/// Replaces the ids that [`parse`] left by the senses in the key file beside `data`. As for the
/// framework's scorer, the key file says which instances count.
pub fn add_keys(mut corpus: Corpus, data: &Path) -> Result<Corpus> {
    if let Some(stem) = stem(data) {
        stem.clone_into(&mut corpus.name);
    }
    let plain = data.with_file_name([&corpus.name, KEYS].concat());
    let packed = ["gz", "bz2", "zst"].map(|ending| plain.with_added_extension(ending));
    let path = [&plain].into_iter().chain(&packed).find(|path| path.exists()).ok_or_else(|| {
        let (data, plain) = (data.display(), plain.display());
        Error::invalid(format!("the gold senses of {data} belong in {plain}, which is missing"))
    })?;
    let mut keys = FxHashMap::<String, (u64, Vec<String>)>::default();
    Input::open(path)?.numbered_rows(|line, row| {
        let row = tidy(row);
        let mut fields = row.split_whitespace().map(String::from).peekable();
        let id = fields.next().filter(|_| fields.peek().is_some());
        let id = id.ok_or("expected an instance's id and then its senses")?;
        keys.entry(id).or_insert((line, Vec::new())).1.extend(fields);
        Ok(())
    })?;
    for item in &mut corpus.items {
        item.gold.retain_mut(|(_, ids)| keys.remove(&ids[0]).map(|key| *ids = key.1).is_some());
    }
    corpus.items.retain(|item| !item.gold.is_empty());
    match keys.iter().min_by_key(|(_, key)| key.0) {
        Some((id, (line, _))) => {
            let message = format!("{} has no instance {id}", data.display());
            Err(Error::line(path.display(), *line, message))
        }
        None if corpus.items.is_empty() => {
            Err(Error::invalid(format!("{} has no keys", path.display())))
        }
        None => Ok(corpus),
    }
}
