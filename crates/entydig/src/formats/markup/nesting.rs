//! The checks of XML that span records, which are made in order after each chunk is read.

use super::scan::Malformed;
use super::{Kind, Mark};

/// No corpus nests deeper.
const MAX_DEPTH: usize = 256;

#[derive(Default)]
pub struct Nesting {
    open: Vec<String>,
    rooted: bool,
    has_tokens: bool,
    has_text: bool,
}

impl Nesting {
    /// Follows marks whose ranges are in `bytes`.
    pub fn follow(&mut self, bytes: &[u8], marks: &[Mark]) -> Result<(), Malformed> {
        for Mark { kind, name, .. } in marks {
            let (at, name) = (name.start, String::from_utf8_lossy(&bytes[name.clone()]));
            let fault = |message: String| Err((at, message));
            match kind {
                Kind::Open | Kind::Empty if self.rooted && self.open.is_empty() => {
                    return fault(format!("<{name}> is outside the root element"));
                }
                Kind::Open if self.open.len() == MAX_DEPTH => {
                    return fault(format!("elements nest over {MAX_DEPTH} deep"));
                }
                Kind::Open | Kind::Empty => {
                    self.rooted = true;
                    self.open.extend((*kind == Kind::Open).then(|| name.into_owned()));
                }
                Kind::Close => match self.open.pop() {
                    Some(open) if open == name => {}
                    Some(open) => return fault(format!("expected </{open}>, found </{name}>")),
                    None => return fault(format!("</{name}> closes no element")),
                },
                Kind::Token | Kind::Text if self.open.is_empty() => {
                    return fault("there is text outside the root element".into());
                }
                Kind::Token => self.has_tokens = true,
                Kind::Text => self.has_text = true,
                Kind::Prolog if self.rooted => {
                    return fault("a second document starts here; put each in a file".into());
                }
                Kind::Prolog | Kind::Names => {}
            }
        }
        Ok(())
    }

    /// What is wrong if the input ends here.
    pub fn end(&self) -> Result<(), String> {
        match self.open.last() {
            Some(open) => Err(format!("the file ends before </{open}>")),
            None if !self.rooted => Err("expected an XML document".into()),
            None if self.has_text && !self.has_tokens => {
                Err("there are no <token> or <w> elements; the XML must be tokenised".into())
            }
            None => Ok(()),
        }
    }
}
