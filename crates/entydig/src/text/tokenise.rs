//! Finding tokens and sentence ends.
//!
//! Whether a gap ends a sentence depends only on the text next to it. A stream can therefore be cut
//! at any such gap, and gives the same sentences wherever it is cut.

use std::ops::Range;

use super::swedish::{ABBREVIATIONS, ALSO_WORDS, CLOSING_ABBREVIATIONS, COORDINATORS};
use crate::lexicon::is_invisible;

/// A stretch of a stream without a sentence end is broken at a space within this many bytes.
pub const MAX_SENTENCE: usize = 256 << 10;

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
    let (text, mut at) = (&text[..within.end], within.start);
    std::iter::from_fn(move || {
        let start = at + length_while(&text[at..], |c| is_space(c) || is_invisible(c));
        let rest = &text[start..];
        let length = match rest.chars().next()? {
            first if is_letter(first) => word_length(rest),
            first if is_terminator(first) => length_while(rest, is_terminator),
            '-' => length_while(rest, |c| c == '-'),
            first => first.len_utf8(),
        };
        at = start + length;
        Some(start..at)
    })
}

fn word_length(text: &str) -> usize {
    let mut end = 0;
    loop {
        let part = length_while(&text[end..], |c| is_letter(c) || is_invisible(c));
        end += part;
        let (word, rest) = text.split_at(end);
        let mut after = rest.chars();
        let Some(mark) = after.next().filter(|&c| c != ' ') else { return end };
        let following = after.as_str();
        let next = after.next().unwrap_or(' ');
        let joins = match mark {
            ':' if following.starts_with("//") => {
                let address = &text[..length_while(text, |c| !is_space(c))];
                return address.trim_end_matches(|c| !is_letter(c) && c != '/').len();
            }
            '-' | '‐' | '‑' | '\'' | '’' | '_' | '@' => is_letter(next),
            ':' => next.is_lowercase() || next.is_ascii_digit(),
            ',' => next.is_ascii_digit() && word.ends_with(|c: char| c.is_ascii_digit()),
            // A capital after a whole word is a sentence that lacks its space.
            '.' => is_letter(next) && !(next.is_uppercase() && part > 2),
            _ => false,
        };
        if !joins {
            let (gap, ahead) = following.split_at(length_while(following, is_space));
            let ahead = if is_paragraph_break(gap) { "" } else { ahead };
            let keeps = match mark {
                '.' => !is_terminator(next) && is_abbreviation(word, ahead.chars().next()),
                '-' => {
                    next == ',' || listed(COORDINATORS, &ahead[..length_while(ahead, is_letter)])
                }
                _ => false,
            };
            return end + usize::from(keeps);
        }
        end += mark.len_utf8();
    }
}

/// Whether a stop after `word` belongs to it, given the first character after any space.
fn is_abbreviation(word: &str, next: Option<char>) -> bool {
    if word.len() > 12 {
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
    if listed(ALSO_WORDS, word) {
        return goes_on && (word.len() < 3 || next.is_some_and(|c| c.is_ascii_digit()));
    }
    listed(ABBREVIATIONS, word) || (goes_on && listed(CLOSING_ABBREVIATIONS, word))
}

/// Whether the white space at `gap` holds a blank line.
pub fn is_paragraph_break(gap: &str) -> bool {
    gap.len() > 1
        && (gap.contains('\u{2029}')
            || gap.matches('\n').count().max(gap.matches('\r').count()) > 1)
}

/// Whether a sentence ends at the white space `text[gap]`.
pub fn ends_sentence(text: &str, gap: Range<usize>) -> bool {
    let after_letter = text.as_bytes()[..gap.start].last().is_some_and(u8::is_ascii_alphabetic);
    if gap.len() <= usize::from(after_letter) {
        return false;
    }
    if is_paragraph_break(&text[gap.clone()]) {
        return true;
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
    let word = &before[before.trim_end_matches(|c| is_letter(c) || c == '.').len()..];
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
        ] {
            assert_eq!(split(text), expected);
        }
    }

    #[test]
    fn cutting_anywhere_keeps_the_sentences_and_loses_no_character() {
        let pieces =
            ["Å", "bil", "t.ex", ".", " ", " ", "\n", "\r\n", "?", "”", "-", "3", "och", ","];
        let mut rng = fastrand::Rng::with_seed(4);
        for _ in 0..3000 {
            let text: String = (0..25).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let whole = split(&text);
            assert_eq!(whole.concat().replace('|', ""), text.replace([' ', '\n', '\r'], ""));
            if let Some(at) = super::cut(&text.as_bytes()[..rng.usize(..=text.len())]) {
                assert_eq!([split(&text[..at]), split(&text[at..])].concat(), whole, "{text:?}");
            }
        }
    }
}
