//! The Swedish FrameNet in LMF: each frame is a class, and its lexical units are settled entries.

use entydig::formats::xml::{self, Node};
use entydig::io::Input;
use entydig::{Error, Result};
use quick_xml::events::Event;
use quick_xml::{Reader, XmlVersion};
use rustc_hash::FxHashMap;

use super::{Annotations, Origin, table};
use crate::{Record, Status, Thesaurus};

const FRAME: &str = "swefn--";
/// The feature that proposed units are written as.
const PROPOSED: &str = "suggestionForLU";

pub(super) fn read(name: &str, text: &str) -> Result<Thesaurus> {
    let (mut records, mut frame) = (Vec::new(), None);
    xml::walk(Input::text(name, text), &["LexicalResource", "Lexicon"], |node| {
        match node {
            Node::Open(element) if element.name() == "Sense" => {
                let id = element.attribute("id")?.unwrap_or_default();
                frame = id.strip_prefix(FRAME).map(String::from);
            }
            Node::Open(element) if element.name() == "feat" => {
                let kind = element.attribute("att")?.unwrap_or_default();
                if let Some(frame) = frame.as_ref().filter(|_| kind == "LU" || kind == PROPOSED) {
                    let id = element.required("val")?.trim().to_owned();
                    records.push(Record {
                        class: frame.clone(),
                        word: id.rsplit_once("..").map_or(&*id, |id| id.0).replace('_', " "),
                        senses: vec![id],
                        status: (kind == PROPOSED).then_some(Status::Proposed),
                        ..Record::default()
                    });
                }
            }
            Node::Close("Sense") => frame = None,
            _ => {}
        }
        Ok(())
    })?;
    if records.is_empty() {
        return Err(Error::invalid(format!("{name} is XML, but has none of SweFN's frames")));
    }
    table::read(name, table::rows_of(records), Origin::SweFn(text.to_owned()))
}

/// The file with new units first in their frames. It has no place for columns.
pub(super) fn write_back(text: &str, annotations: &Annotations) -> Result<Vec<u8>> {
    let mut units = FxHashMap::<String, String>::default();
    for record in annotations.additions.iter().map(|addition| &addition.record) {
        let kind = if record.status == Some(Status::Proposed) { PROPOSED } else { "LU" };
        for sense in record.senses.iter().map(quick_xml::escape::escape) {
            let unit = format!("\n<feat att=\"{kind}\" val=\"{sense}\"/>");
            units.entry(format!("{FRAME}{}", record.class)).or_default().push_str(&unit);
        }
    }
    let (mut reader, mut out, mut copied) = (Reader::from_str(text), String::new(), 0);
    loop {
        match reader.read_event().map_err(Error::invalid)? {
            Event::Start(tag) if tag.name().0 == "Sense" => {
                let id = tag.try_get_attribute("id").ok().flatten();
                let id = id.and_then(|id| id.normalized_value(XmlVersion::default()).ok());
                if let Some(added) = id.and_then(|id| units.remove(&*id)) {
                    let end = reader.buffer_position() as usize;
                    out.extend([&text[std::mem::replace(&mut copied, end)..end], &added]);
                }
            }
            Event::Eof => return Ok((out + &text[copied..]).into_bytes()),
            _ => {}
        }
    }
}
