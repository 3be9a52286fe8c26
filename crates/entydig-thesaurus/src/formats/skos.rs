//! SKOS in Turtle: a concept for each class, with a narrower one for each entry.

use std::fmt::Write;

use super::{Annotations, PROBABILITY, SENSE, STATUS};
use crate::{Record, Status, Thesaurus};

const PREFIXES: &str = "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix entydig: <urn:entydig:terms:> .

<#scheme> a skos:ConceptScheme";

/// A string literal. Turtle's escapes include JSON's.
fn literal(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Text as part of an IRI.
fn encoded(text: &str) -> String {
    let byte = |byte: u8| match byte {
        b'.' | b'_' | b'-' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    text.bytes().map(byte).collect()
}

pub(super) fn write(thesaurus: &Thesaurus, annotations: &Annotations) -> String {
    let title = std::path::Path::new(&thesaurus.name).file_name().unwrap_or_default();
    let mut out = format!("{PREFIXES} ; skos:prefLabel {} .\n", literal(&title.to_string_lossy()));
    for (class, number) in thesaurus.classes().iter().zip(1..) {
        let _ = write!(out, "\n<#class-{number}> a skos:Concept ; skos:topConceptOf <#scheme>");
        property("skos:prefLabel", &class.name, &mut out);
        property("entydig:roget", &class.roget, &mut out);
        out.push_str(" .\n");
    }
    let own = thesaurus.entries().iter().enumerate().map(|(at, entry)| {
        let mut record = entry.record.clone();
        if let Some(ids) = annotations.get(SENSE, at) {
            record.senses = ids.split_terminator('|').map(String::from).collect();
            record.probability = annotations.get(PROBABILITY, at).and_then(|p| p.parse().ok());
            record.status = annotations.get(STATUS, at).and_then(Status::parse);
        }
        (at, record)
    });
    let added = annotations.additions.iter().map(|new| (new.beside, new.record.clone()));
    for ((beside, record), number) in own.chain(added).zip(1..) {
        push_entry(number, thesaurus.entries()[beside].class_index + 1, &record, &mut out);
    }
    out
}

fn push_entry(number: usize, class: usize, record: &Record, out: &mut String) {
    let _ = write!(out, "\n<#entry-{number}> a skos:Concept ; skos:inScheme <#scheme>");
    let _ = write!(out, " ;\n  skos:broader <#class-{class}>");
    property("skos:prefLabel", &record.word, out);
    property("entydig:pos", &record.pos, out);
    property("entydig:paragraph", &record.paragraph, out);
    property("entydig:status", record.status.map_or("", Status::name), out);
    // An exact match is transitive, and would make all classes of a sense one.
    for sense in &record.senses {
        let _ = write!(out, " ;\n  skos:closeMatch <urn:entydig:sense:{}>", encoded(sense));
    }
    if let Some(p) = record.probability {
        let _ = write!(out, " ;\n  entydig:probability {p:.4}");
    }
    out.push_str(" .\n");
}

fn property(name: &str, text: &str, out: &mut String) {
    if !text.is_empty() {
        let _ = write!(out, " ;\n  {name} {}", literal(text));
    }
}
