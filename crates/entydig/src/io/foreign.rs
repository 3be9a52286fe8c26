//! Files that people take for text, which would otherwise give nonsense or a puzzling message.

use crate::{Error, Result};

const SAVE: &str = "save it as plain text or CSV, in UTF-8";

/// How such a file starts, what it is, and what to do. A decoder hands on three bytes first, and
/// bytes that are not UTF-8 must be known by those.
const KINDS: [(&[u8], &str, &str); 6] = [
    (b"PK\x03\x04", "a zip archive, or a document such as .docx, .odt, .ods or .xlsx", SAVE),
    (b"\xD0\xCF\x11", "an old or encrypted Word or Excel file", SAVE),
    (b"%PDF-", "a PDF", SAVE),
    (b"{\\rtf", "rich text (RTF)", SAVE),
    (b"\x1F\x8B", "compressed", "unpack it, or give a file whose name ends in .gz"),
    (b"\x28\xB5\x2F", "compressed", "unpack it, or give a file whose name ends in .zst"),
];

/// Fails, and says what the file is, if its first bytes are those of something other than text.
pub fn refuse_foreign(name: &str, head: &[u8]) -> Result<()> {
    let (kind, advice) = match (KINDS.iter().find(|kind| head.starts_with(kind.0)), head) {
        (Some(&(_, kind, advice)), _) => (kind, advice),
        (None, [0, 1..=255, 0, ..] | [1..=255, 0, 1..=255, 0, ..]) => {
            ("UTF-16 without a byte order mark", "save the file as UTF-8")
        }
        _ => return Ok(()),
    };
    Err(Error::invalid(format!("{name} is {kind}; {advice}")))
}
