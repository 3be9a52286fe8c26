//! An XML scanner for a stretch of a document. It gives byte ranges, so that a value can be
//! replaced in place, and it checks all that can be checked without the rest of the document.

use std::ops::Range;

use memchr::{memchr, memmem};

const MAX_ATTRIBUTES: usize = 1024;

/// A byte offset, and what is wrong there.
pub type Malformed = (usize, String);

pub enum Node {
    /// Its attributes are in [`Scanner::attributes`]; `end` is just after the last of them.
    Open {
        name: Range<usize>,
        end: usize,
        empty: bool,
    },
    Close(Range<usize>),
    /// Still escaped.
    Text(Range<usize>),
    /// A CDATA section's content.
    Literal(Range<usize>),
    /// An XML declaration or a document type.
    Prolog(Range<usize>),
    /// A comment or a processing instruction.
    Remark,
}

pub struct Scanner<'a> {
    source: &'a str,
    pub at: usize,
    /// Whether text and values have to be looked into.
    strict: bool,
    /// The names and values of the last start tag.
    pub attributes: Vec<(Range<usize>, Range<usize>)>,
}

static IN_NAME: [bool; 256] = {
    let (mut table, mut byte) = ([true; 256], 0u8);
    while byte < 128 {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b':' | b'.' | b'-');
        byte += 1;
    }
    table
};

fn is_allowed(c: char) -> bool {
    matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}

#[inline]
fn name_at(bytes: &[u8], start: usize) -> Option<Range<usize>> {
    let rest = bytes.get(start..)?;
    let length = rest.iter().position(|&byte| !IN_NAME[usize::from(byte)]).unwrap_or(rest.len());
    (length > 0 && rest[0] > b'9').then_some(start..start + length)
}

#[inline]
fn after_space(bytes: &[u8], mut at: usize) -> usize {
    while bytes.get(at).is_some_and(|&byte| byte <= b' ') {
        at += 1;
    }
    at
}

/// `memchr`, eight bytes at a time: most values end before a call to that would have started.
#[inline]
fn find(needle: u8, bytes: &[u8], mut at: usize) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    while let Some(eight) = bytes[at..].first_chunk() {
        let apart = u64::from_le_bytes(*eight) ^ (ONES * u64::from(needle));
        let zeros = apart.wrapping_sub(ONES) & !apart & (ONES << 7);
        if zeros != 0 {
            return Some(at + zeros.trailing_zeros() as usize / 8);
        }
        at += 8;
    }
    Some(at + bytes[at..].iter().position(|&byte| byte == needle)?)
}

/// The length of what starts with `<!` or `<?`, if it ends within `bytes`.
pub fn special_length(bytes: &[u8]) -> Option<usize> {
    let after =
        |from: usize, end: &[u8]| Some(from + memmem::find(&bytes[from..], end)? + end.len());
    let delimited = |at: usize| match &bytes[at..] {
        [b'<', b'!', b'-', b'-', ..] => Some(after(at + 4, b"-->")),
        [b'<', b'?', ..] => Some(after(at + 2, b"?>")),
        [b'<', b'!', b'[', ..] => Some(after(at + 3, b"]]>")),
        [quote @ (b'"' | b'\''), ..] => Some(after(at + 1, &[*quote])),
        _ => None,
    };
    if let Some(end) = delimited(0) {
        return end;
    }
    let (mut at, mut in_subset) = (2, false);
    loop {
        match bytes.get(at)? {
            b'>' if !in_subset => return Some(at + 1),
            bracket @ (b'[' | b']') => in_subset = *bracket == b'[',
            _ => {}
        }
        at = delimited(at).unwrap_or(Some(at + 1))?;
    }
}

impl<'a> Scanner<'a> {
    /// A scanner that lets a bare `&` pass.
    pub fn lenient(source: &'a str) -> Self {
        Self { source, at: 0, strict: false, attributes: Vec::new() }
    }

    pub fn new(source: &'a str) -> Result<Self, Malformed> {
        let bytes = source.as_bytes();
        let is_control = |b: u8| (b < b' ') & (b != b'\n') & (b != b'\t') & (b != b'\r');
        // 0xEF starts U+FFFE and U+FFFF.
        let suspect = bytes.iter().fold(false, |any, &b| any | is_control(b) | (b == 0xEF));
        if suspect && let Some((at, c)) = source.char_indices().find(|c| !is_allowed(c.1)) {
            return Err((at, format!("XML cannot hold the character U+{:04X}", u32::from(c))));
        }
        Ok(Self { strict: memchr::memchr2(b'&', b']', bytes).is_some(), ..Self::lenient(source) })
    }

    /// Only XML's own entities are known, so nothing is ever fetched or expanded.
    fn check_references(&self, range: Range<usize>) -> Result<(), Malformed> {
        let text = &self.source[range.clone()];
        for at in memchr::memchr_iter(b'&', text.as_bytes()) {
            let length = text.as_bytes()[at..].iter().take(32).position(|&byte| byte == b';');
            let Some(reference) = length.map(|length| &text[at..=at + length]) else {
                return Err((range.start + at, "& must be written &amp;".into()));
            };
            let message = match quick_xml::escape::unescape(reference) {
                Ok(text) if text.chars().all(is_allowed) => continue,
                _ if reference.starts_with("&#") => format!("XML has no character {reference}"),
                _ => format!("the entity {reference} is not one of XML's own"),
            };
            return Err((range.start + at, message));
        }
        Ok(())
    }

    #[inline]
    pub fn node(&mut self) -> Result<Option<Node>, Malformed> {
        let (bytes, start) = (self.source.as_bytes(), self.at);
        Ok(Some(match bytes[start..] {
            [] => return Ok(None),
            [b'<', b'/', ..] => {
                let name = name_at(bytes, start + 2);
                let end = name.as_ref().map(|name| after_space(bytes, name.end));
                match name.zip(end.filter(|&end| bytes.get(end) == Some(&b'>'))) {
                    Some((name, end)) => {
                        self.at = end + 1;
                        Node::Close(name)
                    }
                    None => return Err((start, "this end tag is broken".into())),
                }
            }
            [b'<', b'!' | b'?', ..] => self.special()?,
            [b'<', ..] => self.start_tag()?,
            _ => {
                self.at = find(b'<', bytes, start).unwrap_or(bytes.len());
                if self.strict {
                    self.check_references(start..self.at)?;
                    if let Some(at) = self.source[start..self.at].find("]]>") {
                        return Err((start + at, "]]> must be written ]]&gt;".into()));
                    }
                }
                Node::Text(start..self.at)
            }
        }))
    }

    fn special(&mut self) -> Result<Node, Malformed> {
        let (rest, start) = (&self.source[self.at..], self.at);
        let length = special_length(rest.as_bytes());
        self.at += length.ok_or((start, "this comment or declaration never ends".to_owned()))?;
        match rest.as_bytes() {
            [b'<', b'?', b'x', b'm', b'l', 0..=b' ', ..] => Ok(Node::Prolog(start..self.at)),
            [b'<', b'?', ..] => match name_at(rest.as_bytes(), 2).map(|name| &rest[name.end..]) {
                Some(after)
                    if after.starts_with([' ', '\t', '\r', '\n']) || after.starts_with("?>") =>
                {
                    Ok(Node::Remark)
                }
                _ => Err((start, "expected a name after <?".into())),
            },
            [b'<', b'!', b'-', b'-', ..] => {
                match self.source[start + 4..self.at - 2].contains("--") {
                    true => Err((start, "a comment cannot have -- in it".into())),
                    false => Ok(Node::Remark),
                }
            }
            _ if rest.starts_with("<!DOCTYPE") => Ok(Node::Prolog(start..self.at)),
            _ if rest.starts_with("<![CDATA[") => Ok(Node::Literal(start + 9..self.at - 3)),
            _ => Err((start, "expected a comment, CDATA or a document type after <!".into())),
        }
    }

    #[inline]
    fn start_tag(&mut self) -> Result<Node, Malformed> {
        let (whole, start) = (self.source.as_bytes(), self.at);
        // No tag has another `<` in it.
        let bytes =
            &whole[..memchr(b'<', &whole[start + 1..]).map_or(whole.len(), |n| start + 1 + n)];
        let fault = |at: usize, message: &str| (at, message.to_owned());
        let name =
            name_at(bytes, start + 1).ok_or_else(|| fault(start, "< must be written &lt;"))?;
        let (mut end, mut seen) = (name.end, 0u64);
        self.attributes.clear();
        loop {
            let at = after_space(bytes, end);
            let empty = match bytes[at..] {
                [b'>', ..] => false,
                [b'/', b'>', ..] => true,
                [] => return Err(fault(start, "this tag never ends")),
                _ => {
                    let key = name_at(bytes, at).filter(|_| at > end);
                    let key =
                        key.ok_or_else(|| fault(at, "expected a space and an attribute, or >"))?;
                    let equals = after_space(bytes, key.end);
                    let open = after_space(bytes, equals + 1);
                    let (Some(b'='), Some(&quote @ (b'"' | b'\''))) =
                        (bytes.get(equals), bytes.get(open))
                    else {
                        return Err(fault(at, "expected = and a quoted value after the attribute"));
                    };
                    let close = find(quote, bytes, open + 1).ok_or_else(|| {
                        fault(open, "this value has a < or lacks its closing quote")
                    })?;
                    // Names are compared only where their lengths and ends agree.
                    let (first, last) = (usize::from(bytes[at]), usize::from(bytes[key.end - 1]));
                    let bit = 1 << ((key.len() * 11 + first * 5 + last) % 64);
                    if seen & bit != 0 {
                        self.check_new(key.clone())?;
                    }
                    if self.strict {
                        self.check_references(open + 1..close)?;
                    }
                    self.attributes.push((key, open + 1..close));
                    (end, seen) = (close + 1, seen | bit);
                    continue;
                }
            };
            self.at = at + 1 + usize::from(empty);
            return Ok(Node::Open { name, end, empty });
        }
    }

    fn check_new(&self, key: Range<usize>) -> Result<(), Malformed> {
        let (bytes, name) = (self.source.as_bytes(), &self.source[key.clone()]);
        if self.attributes.len() >= MAX_ATTRIBUTES {
            return Err((key.start, format!("an element has over {MAX_ATTRIBUTES} attributes")));
        }
        match self.attributes.iter().any(|known| bytes[known.0.clone()] == *name.as_bytes()) {
            true => Err((key.start, format!("the attribute {name} is repeated"))),
            false => Ok(()),
        }
    }
}
