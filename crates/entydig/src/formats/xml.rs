//! Walking through an XML resource an element at a time.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, BufRead, Read};
use std::path::Path;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::io::{Input, MAX_RECORD, NOT_UTF8, too_long};
use crate::{Error, Result};

/// No lexicon or corpus nests deeper.
const MAX_DEPTH: usize = 256;
/// In bytes. An entity that stands for more is not expanded, so expansion is bounded.
const MAX_ENTITY: usize = 32;

/// The encoding that an XML declaration at the start of `head` names.
pub(super) fn declared_encoding(head: &[u8]) -> Option<&'static Encoding> {
    let Ok(Event::Decl(declaration)) = Reader::from_reader(head).read_event() else { return None };
    Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())
}

/// Opens an XML file as UTF-8, from the encoding that it declares.
pub fn open(path: &Path) -> Result<Input> {
    let mut input = Input::binary(path)?;
    let head = input.reader.fill_buf().map_err(|cause| Error::io(path.display(), cause))?;
    let declared = declared_encoding(head).filter(|encoding| encoding.is_single_byte());
    let Some(encoding) = declared else { return Ok(input.decoded()) };
    // An editor that saves the file anew writes a byte order mark, and leaves the declaration.
    let mut decoder = DecodeReaderBytesBuilder::new();
    let decoded = decoder.encoding(Some(encoding)).bom_override(true).build(input.reader);
    Ok(Input::new(input.name, decoded))
}

/// The entities that a document type declares as short, plain text: letters such as `&ccaron;`.
fn declared_entities(doctype: &str) -> impl Iterator<Item = (String, String)> {
    doctype.split("<!ENTITY").skip(1).filter_map(|declaration| {
        let (name, rest) = declaration.trim_start().split_once(char::is_whitespace)?;
        let quote = rest.trim_start().chars().next().filter(|c| matches!(c, '"' | '\''))?;
        let text = unescape(rest.split(quote).nth(1)?).ok()?;
        (text.len() <= MAX_ENTITY).then(|| (name.to_owned(), text.into_owned()))
    })
}

/// A start tag.
pub struct Element<'a>(pub(super) &'a BytesStart<'a>);

impl<'a> Element<'a> {
    /// The name, with any namespace prefix.
    pub fn name(&self) -> &str {
        self.0.name().0
    }

    pub fn attribute(&self, name: &str) -> Result<Option<Cow<'a, str>>, String> {
        let found = self.0.try_get_attribute(name).map_err(|error| error.to_string())?;
        let value = found.map(|found| found.normalized_value(XmlVersion::default())).transpose();
        value.map_err(|error| error.to_string())
    }

    pub fn required(&self, name: &str) -> Result<Cow<'a, str>, String> {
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
    /// The bytes so far of the current tag or text, which the parser holds whole.
    held: usize,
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
        if self.held > MAX_RECORD {
            return Err(io::Error::other(too_long()));
        }
        self.reader.fill_buf()
    }

    fn consume(&mut self, length: usize) {
        let passed = self.reader.fill_buf().unwrap_or_default().iter().take(length);
        self.line += passed.filter(|&&byte| byte == b'\n').count() as u64;
        self.held += length;
        self.reader.consume(length);
    }
}

/// Calls `visit` with each node, and adds file and line to its error. The document's root must be
/// one of `roots`. An entity is expanded only if it is XML's own or declared as short, plain text,
/// and nothing is fetched.
pub fn walk(
    input: Input,
    roots: &[&str],
    mut visit: impl FnMut(Node) -> Result<(), String>,
) -> Result<()> {
    let mut reader = Reader::from_reader(Lines { reader: input.reader, line: 1, held: 0 });
    reader.config_mut().expand_empty_elements = true;
    let (mut buffer, mut depth, mut rooted) = (Vec::new(), 0, false);
    let mut entities = HashMap::new();
    let expected = || format!("expected an XML document with the root <{}>", roots.join("> or <"));
    loop {
        buffer.clear();
        reader.get_mut().held = 0;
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
            Ok(Event::GeneralRef(name)) => (unescape(&format!("&{};", &*name)).ok())
                .or_else(|| entities.get(&*name).map(Cow::from))
                .ok_or_else(|| format!("the entity &{}; is not one of XML's own", &*name))
                .and_then(|text| visit(Node::Text(&text))),
            Ok(Event::DocType(doctype)) => {
                entities.extend(declared_entities(&doctype));
                Ok(())
            }
            Ok(Event::Eof) if depth > 0 => Err("the file ends in the middle of an element".into()),
            Ok(Event::Eof) if rooted => return Ok(()),
            Ok(Event::Eof) => Err(expected()),
            Ok(_) => Ok(()),
            Err(quick_xml::Error::Encoding(_)) => Err(NOT_UTF8.into()),
            Err(quick_xml::Error::Io(cause)) => Err(cause.to_string()),
            Err(error) => Err(error.to_string()),
        };
        outcome.map_err(|message| Error::line(&input.name, reader.get_ref().line, message))?;
    }
}
