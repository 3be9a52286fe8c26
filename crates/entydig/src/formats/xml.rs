//! Walking through an XML resource an element at a time.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::io::Input;
use crate::{Error, Result};

/// No lexicon or corpus nests deeper.
const MAX_DEPTH: usize = 256;

/// A start tag.
pub struct Element<'a>(&'a BytesStart<'a>);

impl Element<'_> {
    /// The name, with any namespace prefix.
    pub fn name(&self) -> &str {
        self.0.name().0
    }

    pub fn attribute(&self, name: &str) -> Result<Option<Cow<'_, str>>, String> {
        let found = self.0.try_get_attribute(name).map_err(|error| error.to_string())?;
        let value = found.map(|found| found.normalized_value(XmlVersion::default())).transpose();
        value.map_err(|error| error.to_string())
    }

    pub fn required(&self, name: &str) -> Result<Cow<'_, str>, String> {
        self.attribute(name)?.ok_or_else(|| format!("<{}> lacks the attribute {name}", self.name()))
    }
}

pub enum Node<'a> {
    Open(Element<'a>),
    Text(&'a str),
    Close(&'a str),
}

/// Counts the lines that the parser has consumed.
struct Lines {
    reader: Box<dyn BufRead + Send>,
    line: u64,
}

impl Read for Lines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}

impl BufRead for Lines {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.reader.fill_buf()
    }

    fn consume(&mut self, length: usize) {
        let passed = self.reader.fill_buf().unwrap_or_default().iter().take(length);
        self.line += passed.filter(|&&byte| byte == b'\n').count() as u64;
        self.reader.consume(length);
    }
}

/// Calls `visit` with each node, and adds file and line to its error. The document's root must be
/// one of `roots`. Only XML's own entities are expanded, and nothing is fetched.
pub fn walk(
    input: Input,
    roots: &[&str],
    mut visit: impl FnMut(Node) -> Result<(), String>,
) -> Result<()> {
    let mut reader = Reader::from_reader(Lines { reader: input.reader, line: 1 });
    reader.config_mut().expand_empty_elements = true;
    let (mut buffer, mut depth, mut rooted) = (Vec::new(), 0, false);
    let expected = || format!("expected an XML document with the root <{}>", roots.join("> or <"));
    loop {
        buffer.clear();
        let outcome = match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(tag)) if depth == 0 && !roots.contains(&tag.name().0) => {
                Err(format!("{}, found <{}>", expected(), tag.name().0))
            }
            Ok(Event::Start(_)) if depth == MAX_DEPTH => {
                Err(format!("elements nest over {MAX_DEPTH} deep"))
            }
            Ok(Event::Start(tag)) => {
                (depth, rooted) = (depth + 1, true);
                visit(Node::Open(Element(&tag)))
            }
            Ok(Event::End(tag)) => {
                depth -= 1;
                visit(Node::Close(tag.name().0))
            }
            Ok(Event::Text(text)) if depth == 0 && !text.trim().is_empty() => Err(expected()),
            Ok(Event::Text(text)) => visit(Node::Text(&text)),
            Ok(Event::CData(text)) => visit(Node::Text(&text)),
            Ok(Event::GeneralRef(name)) => quick_xml::escape::unescape(&format!("&{};", &*name))
                .map_err(|_| format!("the entity &{}; is not one of XML's own", &*name))
                .and_then(|text| visit(Node::Text(&text))),
            Ok(Event::Eof) if depth > 0 => Err("the file ends in the middle of an element".into()),
            Ok(Event::Eof) if rooted => return Ok(()),
            Ok(Event::Eof) => Err(expected()),
            Ok(_) => Ok(()),
            Err(error) => Err(error.to_string()),
        };
        outcome.map_err(|message| Error::line(&input.name, reader.get_ref().line, message))?;
    }
}
