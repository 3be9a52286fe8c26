//! Roget's Thesaurus of 1911, as Project Gutenberg's text has it (no. 22).
//!
//! A head starts `#1. Existence.-- N.`, an indented line starts a paragraph, and commas and
//! semicolons part the words. Notes, cross-references and quotations are left out.

use crate::Record;

/// The marks that open a part of speech. Those without a tag open sayings and affixes.
const PARTS: [(&str, Option<&str>); 10] = [
    ("N.", Some("n")),
    ("V.", Some("v")),
    ("Adj.", Some("av")),
    ("Adv.", Some("ab")),
    ("Int.", Some("o")),
    ("Pron.", Some("o")),
    ("Prep.", Some("o")),
    ("Phr.", None),
    ("Pref.", None),
    ("Suff.", None),
];
const NOTES: [(char, char); 4] = [('[', ']'), ('(', ')'), ('{', '}'), ('<', '>')];
/// A longer run of words is a saying or a remark.
const MAX_WORDS: usize = 8;

/// The head's number and the rest of the line, if the line starts a head.
fn head(line: &str) -> Option<(&str, &str)> {
    let rest = line.trim_start().strip_prefix('#')?;
    let (number, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric())?);
    number.starts_with(|c: char| c.is_ascii_digit()).then_some((number, rest))
}

pub fn is(text: &str) -> bool {
    let opens =
        |line: &str| head(line).is_some_and(|(_, rest)| rest.contains("--") && rest.contains("N."));
    text.split(['\r', '\n']).take(2000).any(opens)
}

/// The text between the editor's comments, less the section headings and the licence.
fn body(text: &str) -> String {
    let text = text.split("End of the Project Gutenberg").next().unwrap_or(text);
    let mut parts = text.split("<--");
    let first = parts.next();
    let kept =
        first.into_iter().chain(parts.map(|part| part.split_once("-->").map_or(part, |p| p.1)));
    String::from_iter(kept)
}

pub fn records(text: &str) -> Vec<Record> {
    // Each head's number and paragraphs.
    let (mut heads, mut is_open) = (Vec::<(&str, Vec<String>)>::new(), false);
    let body = body(text);
    for line in body.split(['\r', '\n']).filter(|line| !line.trim().is_empty()) {
        if let Some((number, rest)) = head(line) {
            heads.push((number, vec![rest.to_owned()]));
            is_open = true;
        } else if line.starts_with('%') || line.trim() == "%" {
            is_open = false;
        } else if let Some((_, paragraphs)) = heads.last_mut().filter(|_| is_open) {
            match paragraphs.last_mut().filter(|_| !line.starts_with("   ")) {
                Some(paragraph) => paragraph.extend([" ", line]),
                None => paragraphs.push(line.to_owned()),
            }
        }
    }
    let mut records = Vec::new();
    for (number, paragraphs) in heads {
        let text = Vec::from_iter(paragraphs.iter().map(|p| without_notes(p))).join("\n");
        let (name, text) = text.split_once("--").or(text.split_once(" N.")).unwrap_or((&text, ""));
        let name =
            name.split(['.', '\n']).map(clean).find(|name| !name.is_empty()).unwrap_or_default();
        let (class, mut pos) = (format!("{number} {name}"), Some("n"));
        for (paragraph, text) in (1..).zip(text.lines()) {
            for mut item in text.split([',', ';', ':', '!', '?']) {
                // A mark may follow the last word of the part before it on the same line.
                loop {
                    let found = item.split_ascii_whitespace().find_map(|word| {
                        let part = PARTS.iter().find(|part| word.starts_with(part.0))?;
                        Some((word.as_ptr().addr() - item.as_ptr().addr(), part))
                    });
                    let word = clean(&item[..found.map_or(item.len(), |found| found.0)]);
                    let is_word = !word.is_empty() && word.split(' ').count() <= MAX_WORDS;
                    records.extend(pos.filter(|_| is_word).map(|pos| Record {
                        class: class.clone(),
                        roget: number.to_owned(),
                        pos: pos.to_owned(),
                        paragraph: paragraph.to_string(),
                        word,
                        ..Record::default()
                    }));
                    let Some((at, &(mark, next))) = found else { break };
                    (item, pos) = (&item[at + mark.len()..], next);
                }
            }
        }
    }
    records
}

fn without_notes(paragraph: &str) -> String {
    let (mut kept, mut closers) = (String::new(), Vec::new());
    // `|!` marks an obsolete word, and does not end it.
    for c in paragraph.replace("|!", "").chars() {
        let opened = NOTES.iter().chain([&('"', '"')]).find(|note| note.0 == c);
        match opened {
            _ if closers.last() == Some(&c) => drop(closers.pop()),
            Some(&(_, closer)) if c != '"' || closers.is_empty() => closers.push(closer),
            _ if closers.is_empty() && !matches!(c, '|' | '*') => kept.push(c),
            _ => {}
        }
    }
    kept
}

/// The word without its cross-reference (`truth &c. 494`) or the stop that ends its paragraph.
fn clean(item: &str) -> String {
    let own = item.split(['&', '@']).next().unwrap_or_default();
    let mut words = Vec::from_iter(own.split(|c: char| c.is_whitespace() || c.is_control()));
    let is_filler =
        |word: &&str| !word.contains(char::is_alphabetic) || word.starts_with(char::is_numeric);
    words.retain(|word| !is_filler(word));
    let word = words.join(" ");
    let is_abbreviation = word.matches('.').count() > 1 && word.len() <= 6;
    word.trim_matches(|c: char| !(c.is_alphanumeric() || c == '.' && is_abbreviation)).to_owned()
}

#[cfg(test)]
mod tests {
    use crate::Thesaurus;

    #[test]
    fn heads_paragraphs_and_parts_of_speech() {
        let text = "A title\r\n<-- a note\r\n#9. Not a head.-- N. no -->\r\n%\r\nSECTION I\r\n%\r\n\
            \x20    #1a. [Wet things.] Water.-- N. {ant. 2} water, aqua[Lat]; running\r\n\
            <--  p.  1  -->\r\nwater; flood &c. (excess) 641; lymph|!.\r\n\
            \x20    [Sea] brine*; \"a line, quoted\" [Poet]. V. wet, soak\r\nthrough.\r\n\
            \x20    Adj. wet &c. v.; damp.\r\n     Phr. a saying.\r\n%\r\nSECTION II\r\n%\r\n\
            \x20    #2. Dryness -- N. drought.\r\nEnd of the Project Gutenberg EBook, and more";
        let thesaurus = Thesaurus::from_bytes("roget.txt", text.into()).unwrap();
        let entries = thesaurus.entries().iter();
        let rows = entries.map(|e| format!("{}/{}/{}/{}", e.class, e.pos, e.paragraph, e.word));
        let expected = [
            "1a Water/n/1/water",
            "1a Water/n/1/aqua",
            "1a Water/n/1/running water",
            "1a Water/n/1/flood",
            "1a Water/n/1/lymph",
            "1a Water/n/2/brine",
            "1a Water/v/2/wet",
            "1a Water/v/2/soak through",
            "1a Water/av/3/wet",
            "1a Water/av/3/damp",
            "2 Dryness/n/1/drought",
        ];
        assert_eq!(Vec::from_iter(rows), expected);
    }
}
