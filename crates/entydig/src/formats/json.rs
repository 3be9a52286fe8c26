//! Tokens and senses as JSON.

use super::record::push_probability;
use crate::text::TokenRef;

pub(super) fn push_string(text: &str, out: &mut Vec<u8>) {
    serde_json::to_writer(out, text).expect("writing to memory cannot fail");
}

fn push_number(number: usize, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

fn push_array<T>(
    items: impl Iterator<Item = T>,
    out: &mut Vec<u8>,
    mut push: impl FnMut(T, &mut Vec<u8>),
) {
    out.push(b'[');
    for (index, item) in items.enumerate() {
        if index > 0 {
            out.push(b',');
        }
        push(item, out);
    }
    out.push(b']');
}

/// Writes the field `senses`, `because` if the choice is explained, and any `classes`.
pub fn write_senses(token: TokenRef, out: &mut Vec<u8>) {
    out.extend_from_slice(b"\"senses\":");
    push_array(token.senses(), out, |(id, p), out| {
        out.extend_from_slice(b"{\"id\":");
        push_string(id, out);
        out.extend_from_slice(b",\"p\":");
        push_probability(p, out);
        out.push(b'}');
    });
    if token.reasons().next().is_some() {
        out.extend_from_slice(b",\"because\":");
        push_array(token.reasons(), out, push_string);
    }
    if let Some(classes) = token.classes() {
        out.extend_from_slice(b",\"classes\":");
        push_array(classes, out, push_string);
    }
}

/// Writes the field `tokens`, with offsets in code points of `text`.
pub fn write_tokens<'a>(text: &str, tokens: impl Iterator<Item = TokenRef<'a>>, out: &mut Vec<u8>) {
    let (mut bytes, mut points) = (0, 0);
    let mut offset = |byte: usize| {
        points += text[bytes..byte].chars().count();
        bytes = byte;
        points
    };
    let field = |name: &str, value: &str, out: &mut Vec<u8>| {
        out.extend_from_slice(name.as_bytes());
        push_string(value, out);
    };
    out.extend_from_slice(b"\"tokens\":");
    push_array(tokens, out, |token, out| {
        out.extend_from_slice(b"{\"start\":");
        push_number(offset(token.span().start), out);
        out.extend_from_slice(b",\"end\":");
        push_number(offset(token.span().end), out);
        field(",\"form\":", token.form(), out);
        field(",\"lemma\":", token.lemma(), out);
        field(",\"pos\":", token.pos_code(), out);
        if let Some(lemgram) = token.lemgram() {
            field(",\"lemgram\":", lemgram, out);
        }
        if let Some(parts) = token.compound() {
            out.extend_from_slice(b",\"compound\":");
            push_array(parts, out, |(lemma, sense), out| {
                field("{\"lemma\":", lemma, out);
                sense.into_iter().for_each(|sense| field(",\"sense\":", sense, out));
                out.push(b'}');
            });
        }
        if let Some((lemma, first)) = token.multiword() {
            field(",\"multiword\":{\"lemma\":", lemma, out);
            out.extend_from_slice(b",\"first\":");
            push_number(first, out);
            out.push(b'}');
        }
        out.push(b',');
        write_senses(token, out);
        out.push(b'}');
    });
}
