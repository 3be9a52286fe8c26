//! Sparv's sense attribute: `|fil..4:0.661|fil..5:0.194|`.

use super::{push_escaped, unescaped};
use crate::formats::Tagged;
use crate::io::Piece;

const UNSCORED: &str = ":-1.000|";

/// A member of the set.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub id: &'a str,
    /// Whether the token is a later word of the multiword that has the sense.
    continues: bool,
    /// The id and any reference to the multiword's first word.
    name: &'a str,
    score: &'a str,
}

impl<'a> Entry<'a> {
    /// An id may have colons of its own: `S:t_Eriksplan..1`, `bank%1:14:00::`.
    #[inline]
    fn parse(member: &'a str) -> Self {
        let number_at_end = |text: &'a str, points: usize| {
            let mut seen = 0;
            let at = text.bytes().rposition(|byte| {
                seen += usize::from(byte == b'.');
                !matches!(byte, b'0'..=b'9' | b'.' | b'-')
            })?;
            (text.as_bytes()[at] == b':' && seen == points).then(|| (&text[..at], &text[at + 1..]))
        };
        let (name, score) = number_at_end(member, 1).unwrap_or((member, ""));
        let head = number_at_end(name, 0).map(|parts| parts.0).filter(|id| id.contains(".."));
        Self { id: head.unwrap_or(name), continues: head.is_some(), name, score }
    }

    pub fn probability(self) -> Option<f32> {
        self.score.parse().ok().filter(|&p| p >= 0.0)
    }

    fn is_multiword(self) -> bool {
        self.id.bytes().any(|byte| byte == b'_')
    }
}

#[inline]
pub fn members(mut set: &str) -> impl Iterator<Item = &str> {
    // Members are too short for `split` to pay off.
    std::iter::from_fn(move || {
        set = &set[set.bytes().position(|byte| byte != b'|')?..];
        let end = set.bytes().position(|byte| byte == b'|').unwrap_or(set.len());
        let member;
        (member, set) = set.split_at(end);
        Some(member)
    })
}

/// The sense with the highest score, or the only one. A multiword has it on its first word alone.
pub fn best(set: &str) -> Option<Entry<'_>> {
    let mut entries = members(set).map(Entry::parse);
    let (mut best, mut alone) = (entries.next()?, true);
    for entry in entries {
        alone = false;
        if entry.probability() > best.probability() {
            best = entry;
        }
    }
    Some(best).filter(|best| !best.continues && (alone || best.probability().is_some()))
}

/// Replaces `out` by the ids to rank. Sparv lists every multiword that the token might start, so
/// like Sparv's own tagger we leave those unscored where the word has senses of its own.
pub fn candidates(set: &str, out: &mut String) {
    out.clear();
    for multiwords in [false, true] {
        let entries = members(set).map(Entry::parse);
        for entry in entries.filter(|e| !e.continues && (multiwords || !e.is_multiword())) {
            out.push_str(if out.is_empty() { "" } else { "|" });
            out.push_str(entry.id);
        }
        if !out.is_empty() {
            return;
        }
    }
}

fn push_score(p: f32, out: &mut Piece) {
    let n = (p.clamp(0.0, 1.0) * 1000.0 + 0.5) as u32;
    let digit = |place: u32| b'0' + (n / place % 10) as u8;
    out.bytes.extend_from_slice(&[b':', digit(1000), b'.', digit(100), digit(10), digit(1), b'|']);
}

/// Writes the token's own senses.
pub fn write(tagged: &Tagged, index: usize, quote: u8, out: &mut Piece) {
    let passage = tagged.passage;
    let head = passage.tokens[index].multiword.map_or(index, |unit| unit.first as usize);
    out.push("|");
    for (id, p) in tagged.token(index).senses() {
        push_escaped(id, quote, out);
        if head != index {
            out.push(":");
            match tagged.markup.slots.get(head).and_then(|slot| slot.reference.clone()) {
                Some(range) => push_escaped(&unescaped(&tagged.source[range]), quote, out),
                None => {
                    let sentence = passage.sentences().find(|s| s.end > head).unwrap_or_default();
                    out.push(itoa::Buffer::new().format(head - sentence.start + 1));
                }
            }
        }
        push_score(p, out);
    }
}

/// Writes the members of `set`, which is still escaped: the ranked first, and then the rest.
pub fn rescore(tagged: &Tagged, index: usize, set: &str, out: &mut Piece) {
    let (token, mut left) = (tagged.token(index), members(set).count());
    let entries = || members(set).map(Entry::parse);
    // A sense is not certain just because the model lacks its rivals.
    let is_unopposed = token.senses().len() == 1
        && left > 1
        && !tagged.markup.slots[index].pinned
        && entries()
            .any(|e| !e.is_multiword() && tagged.model.lexicon().sense(&unescaped(e.id)).is_none());
    let ranked = || token.senses().filter(|_| !is_unopposed);
    let is = |entry: &Entry, id: &str| !entry.continues && unescaped(entry.id) == id;
    out.push("|");
    for (id, p) in ranked() {
        if let Some(entry) = entries().find(|entry| is(entry, id)) {
            out.push(entry.name);
            push_score(p, out);
            left = left.saturating_sub(1);
        }
    }
    if left == 0 {
        return;
    }
    for entry in entries().filter(|entry| !ranked().any(|(id, _)| is(entry, id))) {
        out.push(entry.name);
        // A later word's score is its multiword's, and not this token's to change.
        match entry.probability().filter(|_| entry.continues) {
            Some(p) => push_score(p, out),
            None => out.push(UNSCORED),
        }
    }
}
