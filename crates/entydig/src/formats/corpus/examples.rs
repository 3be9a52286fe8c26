//! The example sentences of SALDO and of the Swedish FrameNet, both in LMF.

use std::ops::Range;

use super::Builder;
use crate::Result;
use crate::formats::xml::{Node, walk};
use crate::io::{Input, MAX_RECORD, too_long};
use crate::profile::Example;

/// One of a frame's examples.
#[derive(Default)]
struct Sentence {
    text: String,
    /// The stretches that are marked as the lexical unit.
    units: Vec<Range<usize>>,
}

#[derive(Default)]
struct Entry {
    /// The id of the `Sense` element: a sense in SALDO, and a frame in SweFN.
    id: String,
    /// The frame's senses.
    units: Vec<String>,
    sentences: Vec<Sentence>,
}

pub(super) fn read(input: Input, builder: &mut Builder) -> Result<()> {
    let (mut entry, mut in_example) = (Entry::default(), false);
    // While in a frame's example: for each open part, where it starts if it is the unit.
    let (mut sentence, mut parts, mut glued) = (None::<Sentence>, Vec::new(), false);
    walk(input, &["LexicalResource"], |node| {
        match (node, &mut sentence) {
            (_, Some(Sentence { text, .. })) if text.len() > MAX_RECORD => return Err(too_long()),
            (Node::Open(element), None) => match element.name() {
                "Sense" => entry.id = element.required("id")?.into(),
                "SenseExample" => in_example = true,
                "karp:example" if builder.analyser.is_none() => {
                    return Err("SweFN's examples can be read only with a model".into());
                }
                "karp:example" => sentence = Some(Sentence::default()),
                "feat" => match element.attribute("att")?.as_deref() {
                    Some("LU") => entry.units.push(element.required("val")?.trim().into()),
                    Some("text") if in_example => {
                        let gold = std::slice::from_ref(&entry.id);
                        match Example::from_marked(&element.required("val")?) {
                            Some(e) => builder.add_marked(&e.text, e.target, None, gold),
                            None => builder.left_out += 1,
                        }
                    }
                    _ => {}
                },
                _ => {}
            },
            (Node::Close("SenseExample"), None) => in_example = false,
            (Node::Close("Sense"), None) => add_frame(std::mem::take(&mut entry), builder),
            (Node::Close("karp:example"), Some(_)) if parts.is_empty() => {
                entry.sentences.extend(sentence.take());
            }
            (Node::Open(element), Some(Sentence { text, .. })) => {
                // Parts are words apart, unless `karp:g` glues them into one.
                if element.name() == "karp:g" {
                    text.truncate(text.trim_end().len());
                    glued = true;
                } else if !glued && !text.is_empty() && !text.ends_with(' ') {
                    text.push(' ');
                }
                let is_unit = element.attribute("name")?.is_some_and(|name| name == "LU");
                parts.push(is_unit.then_some(text.len()));
            }
            (Node::Text(more), Some(Sentence { text, .. }))
                if !(glued && more.trim().is_empty()) =>
            {
                glued = false;
                for c in more.chars().map(|c| if c.is_whitespace() { ' ' } else { c }) {
                    text.extend((c != ' ' || !text.ends_with(' ')).then_some(c));
                }
            }
            (Node::Close(_), Some(Sentence { text, units })) => {
                units.extend(parts.pop().flatten().map(|start| start..text.trim_end().len()));
            }
            _ => {}
        }
        Ok(())
    })
}

/// An example does not name its sense: it is that of the frame's senses which the marked word has.
fn add_frame(entry: Entry, builder: &mut Builder) {
    let senses = builder.senses(&entry.units);
    for Sentence { text, units } in &entry.sentences {
        // A unit in several pieces is a multiword.
        let word = if let [unit] = &units[..] { text.get(unit.clone()) } else { None };
        let found = word.map(|word| builder.readings(word.trim(), &senses)).unwrap_or_default();
        let own = found.into_iter().next().map(|reading| reading.1);
        match own.zip(builder.analyser.as_ref().map(|analyser| analyser.0.lexicon())) {
            Some((own, lexicon)) => {
                let gold = Vec::from_iter(own.iter().map(|&s| lexicon.sense_name(s).to_owned()));
                builder.add_marked(text, units[0].clone(), None, &gold);
            }
            None => builder.left_out += 1,
        }
    }
}
