//! Finding tokens and sentence ends.
//!
//! Whether a gap ends a sentence depends only on the text next to it. A stream can therefore be cut
//! at any such gap, and gives the same sentences wherever it is cut.

use std::ops::Range;

use super::english::{self, AFTER_NAMES, APOSTROPHES, BEFORE_NUMBERS, TITLES};
use super::swedish::{
    ABBREVIATIONS, ALSO_WORDS, CLOSING_ABBREVIATIONS, COLON_ENDINGS, COORDINATORS,
};
use crate::io::is_invisible;

/// A stretch of a stream without a sentence end is broken at a space within this many bytes.
pub(crate) const MAX_SENTENCE: usize = 256 << 10;

/// In bytes.
const MAX_ABBREVIATION: usize = 12;
/// What starts an item of a list. Word's own is in the private use area.
const BULLETS: [char; 8] = ['•', '◦', '▪', '‣', '●', '■', '·', '\u{f0b7}'];

#[inline]
fn is_space(c: char) -> bool {
    c.is_whitespace() || c.is_control()
}

#[inline]
fn is_letter(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || matches!(c, 'å' | 'ä' | 'ö' | '\u{300}'..='\u{36f}')
        || (!c.is_ascii() && c.is_alphanumeric())
}

fn is_terminator(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '…')
}

fn listed(list: &[&str], word: &str) -> bool {
    list.iter().any(|entry| entry.eq_ignore_ascii_case(word))
}

fn length_while(text: &str, keep: impl Fn(char) -> bool) -> usize {
    text.find(|c| !keep(c)).unwrap_or(text.len())
}

/// The byte ranges of the tokens in `text[within]`.
pub fn tokens(text: &str, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let (text, mut at, mut word_end) = (&text[..within.end], within.start, 0);
    std::iter::from_fn(move || {
        if at < word_end {
            return Some(std::mem::replace(&mut at, word_end)..word_end);
        }
        let start = at + length_while(&text[at..], |c| is_space(c) || is_invisible(c));
        let rest = &text[start..];
        let length = match rest.chars().next()? {
            first if is_letter(first) => {
                let (length, has_apostrophe) = word_length(rest);
                word_end = start + length;
                has_apostrophe
                    .then(|| english::clitic_start(&rest[..length]))
                    .flatten()
                    .unwrap_or(length)
            }
            first if is_terminator(first) => length_while(rest, is_terminator),
            '-' => length_while(rest, |c| c == '-'),
            first if first.is_ascii() => 1,
            _ => symbol_length(rest),
        };
        at = start + length;
        Some(start..at)
    })
}

/// An emoji keeps its skin tone, its variation selector and the emoji that are joined to it.
fn symbol_length(text: &str) -> usize {
    let mut joined = true;
    let stop = text.char_indices().find(|&(_, c)| {
        let goes_on = matches!(c, '\u{200d}' | '\u{fe0e}' | '\u{fe0f}' | '🏻'..='🏿');
        let was_joined = std::mem::replace(&mut joined, c == '\u{200d}');
        !goes_on && (!was_joined || is_letter(c) || is_space(c))
    });
    stop.map_or(text.len(), |stop| stop.0)
}

/// Whether `text` starts with a capital and a small letter.
fn is_capitalised(text: &str) -> bool {
    let mut letters = text.chars();
    letters.next().is_some_and(char::is_uppercase) && letters.next().is_some_and(char::is_lowercase)
}

fn address_length(text: &str) -> usize {
    let address = &text[..length_while(text, |c| !is_space(c))];
    address.trim_end_matches(|c| !is_letter(c) && c != '/').len()
}

/// The length of the word that `text` starts with, and whether it has an apostrophe.
fn word_length(text: &str) -> (usize, bool) {
    let (mut end, mut has_apostrophe) = (0, false);
    loop {
        let part = length_while(&text[end..], |c| is_letter(c) || is_invisible(c));
        end += part;
        let (word, rest) = text.split_at(end);
        let mut after = rest.chars();
        let Some(mark) = after.next().filter(|&c| c != ' ') else { return (end, has_apostrophe) };
        let following = after.as_str();
        let next = after.next().unwrap_or(' ');
        let joins = match mark {
            ':' if following.starts_with("//") => return (address_length(text), false),
            '.' if word == "www" => return (address_length(text), false),
            '-' | '‐' | '‑' | '\'' | '’' | '_' | '@' => is_letter(next),
            ':' => {
                next.is_lowercase()
                    || next.is_ascii_digit()
                    || COLON_ENDINGS.contains(&&following[..length_while(following, is_letter)])
            }
            ',' => next.is_ascii_digit() && word.ends_with(|c: char| c.is_ascii_digit()),
            // A capital after a whole word is a sentence that lacks its space.
            '.' if next.is_uppercase() => {
                let is_short_word = part == end && word.chars().all(char::is_lowercase);
                part <= 2
                    && !(is_short_word && is_capitalised(following) && !following.starts_with("Kr"))
            }
            '.' => is_letter(next),
            _ => false,
        };
        if !joins {
            let (gap, ahead) = following.split_at(length_while(following, is_space));
            let ahead = if is_paragraph_break(gap) { "" } else { ahead };
            let coordinates = || {
                let word = &ahead[..length_while(ahead, is_letter)];
                listed(COORDINATORS, word) || listed(english::COORDINATORS, word)
            };
            // A word that is divided at the end of a line goes on in the next.
            let is_divided = match mark {
                '-' => gap.contains(['\n', '\r']) && !coordinates(),
                '\n' | '\r' => {
                    word.ends_with('\u{ad}') && !is_paragraph_break(&rest[..1 + gap.len()])
                }
                _ => false,
            };
            if is_divided && ahead.starts_with(char::is_lowercase) && ahead.starts_with(is_letter) {
                end += 1 + gap.len();
                continue;
            }
            let keeps = match mark {
                '.' => !is_terminator(next) && is_abbreviation(word, ahead.chars().next()),
                '-' => next == ',' || coordinates(),
                _ => false,
            };
            return (end + usize::from(keeps), has_apostrophe);
        }
        has_apostrophe |= APOSTROPHES.contains(&mark);
        end += mark.len_utf8();
    }
}

/// Whether a stop after `word` belongs to it, given the first character after any space.
fn is_abbreviation(word: &str, next: Option<char>) -> bool {
    if word.len() > MAX_ABBREVIATION {
        return false;
    }
    if word.contains('.') {
        let short = |part: &str| part.len() <= 4 && part.chars().all(char::is_alphabetic);
        return word.split('.').all(short);
    }
    let mut letters = word.chars();
    if letters.next().is_some_and(char::is_uppercase) && letters.next().is_none() {
        return next.is_some();
    }
    let goes_on = next.is_some_and(|c| c.is_ascii_digit() || c.is_lowercase());
    if (TITLES.contains(&word) && next.is_some_and(char::is_uppercase))
        || (BEFORE_NUMBERS.contains(&word) && next.is_some_and(|c| c.is_ascii_digit()))
        || (AFTER_NAMES.contains(&word) && (goes_on || next == Some(',')))
    {
        return true;
    }
    if listed(ALSO_WORDS, word) {
        return goes_on && (word.len() < 3 || next.is_some_and(|c| c.is_ascii_digit()));
    }
    listed(ABBREVIATIONS, word) || (goes_on && listed(CLOSING_ABBREVIATIONS, word))
}

/// Whether the white space at `gap` holds a blank line.
pub(crate) fn is_paragraph_break(gap: &str) -> bool {
    gap.len() > 1
        && (gap.contains('\u{2029}')
            || gap.matches('\n').count().max(gap.matches('\r').count()) > 1)
}

/// Whether a line is an item of a list. A dash before a small letter may be wrapped running text.
fn is_item(line: &str) -> bool {
    let marked = line.strip_prefix(['-', '*']).and_then(|rest| rest.strip_prefix([' ', '\t']));
    line.starts_with(BULLETS) || marked.is_some_and(|item| item.starts_with(char::is_uppercase))
}

/// Whether a sentence ends at `text[gap]`, which is the white space, if any, between two tokens.
pub(crate) fn ends_sentence(text: &str, gap: Range<usize>) -> bool {
    let (bytes, space) = (text.as_bytes(), &text.as_bytes()[gap.clone()]);
    let last = bytes[..gap.start].last();
    match space {
        b" " if last.is_some_and(u8::is_ascii_alphabetic) => return false,
        b" " => {}
        // The space may be forgotten.
        b"" if matches!(last, Some(b'.' | b'!' | b'?')) && is_capitalised(&text[gap.end..]) => {}
        b"" => return false,
        _ if is_paragraph_break(&text[gap.clone()]) => return true,
        _ if text[gap.clone()].contains(['\n', '\r']) && is_item(&text[gap.end..]) => return true,
        _ => {}
    }
    let closed = text[..gap.start].trim_end_matches(['"', '”', '’', '\'', '»', ')', ']']);
    let before = closed.trim_end_matches(is_terminator);
    let marks = &closed[before.len()..];
    let Some(next) = text[gap.end..].chars().next().filter(|_| !marks.is_empty()) else {
        return false;
    };
    if matches!(next, ',' | ';' | ':' | ')') || is_terminator(next) {
        return false;
    }
    if marks != "." {
        // *Kommer du? frågade hon* is one sentence.
        return !next.is_lowercase();
    }
    // No abbreviation is longer, and text without spaces must not be searched again at each stop.
    let letters = before.char_indices().rev().take(MAX_ABBREVIATION + 1);
    let start = letters.take_while(|&(_, c)| is_letter(c) || c == '.').last();
    let word = start.map_or("", |start| &before[start.0..]);
    if is_abbreviation(word, Some(next)) {
        return next.is_uppercase() && listed(CLOSING_ABBREVIATIONS, word);
    }
    !next.is_lowercase() || (word.len() > 2 && !word.ends_with(|c: char| c.is_ascii_digit()))
}

/// The sentences of `text`, each with the white space after it.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at;
        while at < text.len() {
            let gap = at + length_while(&text[at..], |c| !is_space(c));
            at = gap + length_while(&text[gap..], is_space);
            if ends_sentence(text, gap..at) {
                break;
            }
        }
        (at > start).then(|| &text[start..at])
    })
}

/// The [`Cut`](crate::io::Cut) for running text: after its last sentence end.
pub fn cut(bytes: &[u8]) -> Option<usize> {
    let window = &bytes[..bytes.len().min(MAX_SENTENCE)];
    let text = match std::str::from_utf8(window) {
        Ok(text) => text,
        // Let the reader of the chunk report it.
        Err(error) if error.error_len().is_some() => return Some(window.len()),
        Err(error) => std::str::from_utf8(&window[..error.valid_up_to()]).ok()?,
    };
    let mut rest = text;
    let mut gaps = std::iter::from_fn(|| {
        let end = rest.trim_end_matches(|c| !is_space(c)).len();
        rest = rest[..end].trim_end_matches(is_space);
        (end > 0).then_some(rest.len()..end)
    });
    // A final CR may be half of a line end, which must not be counted twice.
    if let Some(gap) = gaps.find(|gap| ends_sentence(text, gap.clone())) {
        return Some(gap.end - usize::from(gap.end == text.len() && text.ends_with('\r')));
    }
    let space = |byte: &u8| matches!(byte, b' ' | b'\n' | b'\t');
    let overlong = || window.iter().rposition(space).or_else(|| bytes.iter().position(space));
    (bytes.len() >= MAX_SENTENCE).then(overlong).flatten().map(|at| at + 1)
}

#[cfg(test)]
mod tests {
    use crate::text::Passage;

    fn split(text: &str) -> Vec<String> {
        let mut passage = Passage::default();
        passage.read(text);
        let forms =
            |range: std::ops::Range<usize>| range.map(|i| passage.form(i)).collect::<Vec<_>>();
        passage.sentences().map(|sentence| forms(sentence).join("|")).collect()
    }

    #[test]
    fn tokens_and_sentences() {
        for (text, expected) in [
            ("Hon kom. Han gick!", &["Hon|kom|.", "Han|gick|!"][..]),
            ("Se t.ex. Lund, bl.a. kl. 3,5.", &["Se|t.ex.|Lund|,|bl.a.|kl.|3,5|."]),
            ("EU:s barn- och u-landsfond", &["EU:s|barn-|och|u-landsfond"]),
            ("”Kommer du?” sa hon.", &["”|Kommer|du|?|”|sa|hon|."]),
            ("Rubrik\r\n\r\nEn rad\r\nsom bryts", &["Rubrik", "En|rad|som|bryts"]),
            ("Hon har bil. Bra.", &["Hon|har|bil|.", "Bra|."]),
            ("Mjölk m.m. Sedan kom A. Ek.", &["Mjölk|m.m.", "Sedan|kom|A.|Ek|."]),
            ("Se https://a.se/b?c=1.", &["Se|https://a.se/b?c=1|."]),
            ("under\u{ad}sökning ", &["under\u{ad}sökning"]),
            (" \n", &[]),
            ("spa-\nra barn-\noch u-\n\nland", &["spa-\nra|barn-|och|u|-", "land"]),
            ("Hon kom.Han gick in.Vi sov!Bra", &["Hon|kom|.", "Han|gick|in|.", "Vi|sov|!", "Bra"]),
            ("År 44 f.Kr. kom A.Ek", &["År|44|f.Kr.|kom|A.Ek"]),
            ("EU:S FOND:TIO", &["EU:S|FOND|:|TIO"]),
            ("Köp\n• fil\n- Ost\n- sa hon", &["Köp", "•|fil", "-|Ost|-|sa|hon"]),
            ("Se www.a.se/band.", &["Se|www.a.se/band|."]),
            ("Kul👍🏽❤\u{fe0f}👩\u{200d}💻!", &["Kul|👍🏽|❤\u{fe0f}|👩\u{200d}💻|!"]),
            ("I didn't, WON’T; it's John's", &["I|did|n't|,|WO|N’T|;|it|'s|John's"]),
            ("Ta't se'n på McDonald's", &["Ta't|se'n|på|McDonald's"]),
            ("Gen. Lee of Acme Inc. left Jan. 5.", &["Gen.|Lee|of|Acme|Inc.|left|Jan.|5|."]),
            ("Det är en gen. Fråga Jan. Han vet", &["Det|är|en|gen|.", "Fråga|Jan|.", "Han|vet"]),
        ] {
            assert_eq!(split(text), expected);
        }
    }

    #[test]
    fn cutting_anywhere_keeps_the_sentences_and_loses_no_character() {
        let pieces = [
            "Å", "bil", "t.ex", ".", " ", " ", "\n", "\r\n", "?", "”", "-", "3", "och", ",", "•",
            "Gen", "it", "'s", "www",
        ];
        let mut rng = fastrand::Rng::with_seed(4);
        for _ in 0..3000 {
            let text: String = (0..25).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let whole = split(&text);
            let kept = whole.concat().replace(['|', ' ', '\n', '\r'], "");
            assert_eq!(kept, text.replace([' ', '\n', '\r'], ""));
            if let Some(at) = super::cut(&text.as_bytes()[..rng.usize(..=text.len())]) {
                assert_eq!([split(&text[..at]), split(&text[at..])].concat(), whole, "{text:?}");
            }
        }
    }
}
