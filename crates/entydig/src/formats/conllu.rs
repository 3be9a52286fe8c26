//! CoNLL-U.

use super::record::{push_one_line, push_probability};
use super::{Fault, Labels, Record, Tagged};
use crate::io::{Chunk, Piece};
use crate::lexicon::Pos;
use crate::text::{Given, TokenRef};

const COLUMNS: usize = 10;
const NAMES: &str = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC";
const STAMP: &str = "# entydig = ";
/// What tagging adds to MISC, and so replaces there.
const ATTRIBUTES: [&str; 4] = ["Sense=", "SenseProb=", "SenseCues=", "SenseClasses="];

/// Sentences, each with the blank line after it.
pub fn split(chunk: &Chunk) -> Vec<(u64, &[u8])> {
    let (mut sentences, mut first, mut start, mut end) = (Vec::new(), chunk.first_line, 0, 0);
    for (number, line) in chunk.raw_lines() {
        end += line.len();
        if line.trim_ascii().is_empty() || end == chunk.bytes.len() {
            sentences.push((first, &chunk.bytes[start..end]));
            (first, start) = (number + 1, end);
        }
    }
    sentences
}

/// Each line, and its line end.
fn lines(mut source: &str) -> impl Iterator<Item = (&str, &str)> {
    Chunk::split_lines(source.as_bytes()).map(move |line| {
        let (line, rest) = source.split_at(line.len());
        source = rest;
        line.split_at(line.trim_end_matches(['\r', '\n']).len())
    })
}

/// Whether the line is a word, and not a comment, a range of words or an empty node.
fn is_word(line: &str) -> bool {
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    digits > 0 && line.as_bytes().get(digits) == Some(&b'\t')
}

fn filled(column: &str) -> Option<&str> {
    Some(column.trim_ascii()).filter(|text| !matches!(*text, "_" | ""))
}

/// A token of several words, such as `1-2 don't`.
struct Multiword<'a> {
    last: u32,
    /// What its words have not yet spelled; none once they depart from its form, as in *zum*.
    rest: Option<&'a str>,
    begun: bool,
    gap_after: &'static str,
}

pub fn parse(source: &str, labels: Labels, record: &mut Record) -> Result<(), Fault> {
    let (mut gap, mut words, mut multiword) = ("", 0, None);
    for ((line, _), number) in lines(source).zip(0..) {
        let fault = |message: String| Err(Fault { line: number, message });
        if let Some(comment) = line.strip_prefix('#') {
            match comment.split_once('=').map(|(name, value)| (name.trim(), value.trim())) {
                Some(("sent_id", id)) => id.clone_into(&mut record.id),
                Some(("global.columns", names))
                    if !names.split_whitespace().eq(NAMES.split(' ')) =>
                {
                    return fault(format!("CoNLL-U Plus is read only with the columns {NAMES}"));
                }
                _ => {}
            }
            continue;
        }
        if line.trim_ascii().is_empty() {
            continue;
        }
        let (mut columns, mut found, mut from) = ([""; COLUMNS], 0, 0);
        for (at, _) in
            line.bytes().enumerate().filter(|byte| byte.1 == b'\t').chain([(line.len(), 0)])
        {
            columns[found.min(COLUMNS - 1)] = &line[from..at];
            (found, from) = (found + 1, at + 1);
        }
        let [id, form, lemma, upos, xpos, .., misc] = columns;
        if found != COLUMNS {
            return fault(format!("expected {COLUMNS} columns separated by tabs, found {found}"));
        }
        let misc = filled(misc);
        let attribute = |name| misc?.split('|').find_map(|item| item.strip_prefix(name));
        let mut gap_after = if attribute("SpaceAfter=") == Some("No") { "" } else { " " };
        if !is_word(line) {
            match id.split_once(['-', '.']).map(|(a, b)| (a.parse::<u32>(), b.parse::<u32>())) {
                Some((Ok(_), Ok(last))) if id.contains('-') => {
                    multiword = Some(Multiword { last, rest: Some(form), begun: false, gap_after });
                }
                Some((Ok(_), Ok(_))) => {}
                _ => return fault(format!("{id:?} is not a CoNLL-U id")),
            }
            continue;
        }
        // Spreadsheets and filters drop the blank lines between sentences.
        if id == "1" {
            record.passage.end_sentence();
        }
        if let Some(token) = &mut multiword {
            token.rest = token.rest.and_then(|rest| rest.strip_prefix(form));
            if std::mem::replace(&mut token.begun, true) && token.rest.is_some() {
                gap = "";
            }
            if id.parse() == Ok(token.last) {
                (gap_after, multiword) = (token.gap_after, None);
            }
        }
        let label = matches!(labels, Labels::Pin | Labels::Gold)
            .then(|| attribute(ATTRIBUTES[0]))
            .flatten();
        let pos = [upos, xpos].into_iter().filter_map(filled).find_map(Pos::parse);
        let mut given = Given { lemma: filled(lemma), pos, ..Given::default() };
        match label {
            Some(senses) if labels == Labels::Gold => {
                given.target = true;
                record.gold.push((words, vec![senses.to_owned()]));
            }
            senses => given.senses = senses,
        }
        record.passage.push_joined(form, given, gap);
        gap = gap_after;
        words += 1;
    }
    record.passage.end_sentence();
    Ok(())
}

/// Each word's line within the sentence, and the probability of its sense.
pub fn scores(source: &str) -> Vec<(u64, Option<f32>)> {
    let score = |line: &str| {
        let mut misc = filled(line.rsplit_once('\t')?.1)?.split('|');
        misc.find_map(|item| item.strip_prefix(ATTRIBUTES[1]))?.parse().ok()
    };
    let words = (0..).zip(lines(source)).filter(|(_, (line, _))| is_word(line));
    words.map(|(number, (line, _))| (number, score(line))).collect()
}

fn push_stamp(tagged: &Tagged, line_end: &str, out: &mut Piece) {
    [STAMP, "model ", &tagged.model.name, ", method ", tagged.method, line_end]
        .iter()
        .for_each(|part| out.push(part));
}

/// The MISC column being written.
struct Misc<'a> {
    out: &'a mut Piece,
    start: usize,
}

impl<'a> Misc<'a> {
    fn new(out: &'a mut Piece) -> Self {
        Self { start: out.bytes.len(), out }
    }

    fn add(&mut self, item: &str) {
        if self.out.bytes.len() > self.start {
            self.out.push("|");
        }
        self.out.push(item);
    }

    fn add_list<'b>(&mut self, name: &str, values: impl Iterator<Item = &'b str>) {
        for (index, value) in values.enumerate() {
            if index == 0 {
                self.add(name)
            } else {
                self.out.push(",")
            }
            push_one_line(&value.replace('|', "¦"), self.out);
        }
    }

    fn add_sense(&mut self, token: TokenRef) {
        if let Some((id, p)) = token.senses().next() {
            self.add(ATTRIBUTES[0]);
            self.out.push(id);
            self.add(ATTRIBUTES[1]);
            push_probability(p, &mut self.out.bytes);
            self.add_list(ATTRIBUTES[2], token.reasons());
            if let Some(classes) = token.classes() {
                // Roget has commas in its names.
                let names = Vec::from_iter(classes.map(|name| name.replace(',', ";")));
                self.add_list(ATTRIBUTES[3], names.iter().map(String::as_str));
            }
        }
    }

    fn finish(self, line_end: &str) {
        if self.out.bytes.len() == self.start {
            self.out.push("_");
        }
        self.out.push(line_end);
    }
}

/// Writes the source with senses in MISC, and every other byte as it was.
pub fn annotate(tagged: &Tagged, out: &mut Piece) {
    let (mut tokens, mut stamped) = (tagged.passage.tokens(tagged.model.lexicon()), !tagged.first);
    let is_added =
        |line: &str| line.starts_with(STAMP) || line.starts_with(super::documents::COMMENT);
    for (line, end) in lines(tagged.source).filter(|(line, _)| !is_added(line)) {
        if !stamped && line.starts_with(|c: char| c.is_ascii_digit()) {
            push_stamp(tagged, if end.is_empty() { "\n" } else { end }, out);
            stamped = true;
        }
        let word = line.rsplit_once('\t').filter(|_| is_word(line));
        let Some(((columns, old), token)) = word.and_then(|word| Some((word, tokens.next()?)))
        else {
            out.push(line);
            out.push(end);
            continue;
        };
        out.push(columns);
        out.push("\t");
        let mut misc = Misc::new(out);
        let items = filled(old).into_iter().flat_map(|old| old.split('|'));
        items
            .filter(|item| !ATTRIBUTES.iter().any(|name| item.starts_with(name)))
            .for_each(|i| misc.add(i));
        misc.add_sense(token);
        misc.finish(end);
    }
    // A file's last sentence may lack its blank line, and would run into the next file's first.
    if let Some((line, end)) = lines(tagged.source).last().filter(|last| !last.0.trim().is_empty())
    {
        out.push(if end.is_empty() && !line.is_empty() { "\n\n" } else { end });
    }
}

pub fn write(tagged: &Tagged, out: &mut Piece) {
    let (passage, ranked) = (tagged.passage, tagged.ranked());
    let several = passage.sentences().len() > 1;
    let has_breaks = memchr::memchr3(b'\t', b'\n', b'\r', passage.text().as_bytes()).is_some();
    let mut digits = itoa::Buffer::new();
    for (number, sentence) in passage.sentences().enumerate() {
        if tagged.first && number == 0 {
            push_stamp(tagged, "\n", out);
        }
        out.push("# sent_id = ");
        tagged.push_id(out);
        if several {
            out.push(".");
            out.push(digits.format(number + 1));
        }
        out.push("\n# text = ");
        let text = passage.span(sentence.start).start..passage.span(sentence.end - 1).end;
        push_one_line(&passage.text()[text], out);
        out.push("\n");
        for index in sentence.clone() {
            let token = tagged.token(index);
            out.push(digits.format(index - sentence.start + 1));
            let is_given = passage.is_given(index) || !passage.tokens[index].given_lemma.is_empty();
            for column in [token.form(), token.lemma()] {
                out.push("\t");
                if has_breaks || is_given || column.is_empty() {
                    let start = out.bytes.len();
                    push_one_line(column, out);
                    out.push(if out.bytes.len() == start { "_" } else { "" });
                } else {
                    out.push(column);
                }
            }
            for part in ["\t", token.pos().universal(), "\t", token.pos_code(), "\t_\t_\t_\t_\t"] {
                out.push(part);
            }
            let mut misc = Misc::new(out);
            misc.add_list("Compound=", token.compound().into_iter().flatten().map(|part| part.0));
            if ranked(index) {
                misc.add_sense(token);
            }
            if index + 1 < sentence.end && passage.span(index + 1).start == token.span().end {
                misc.add("SpaceAfter=No");
            }
            misc.finish("\n");
        }
        out.push("\n");
    }
}
