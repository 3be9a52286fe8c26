//! Opening input: decompression, and decoding to UTF-8.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use unicode_normalization::UnicodeNormalization;

use super::{Chunks, cut};
use crate::{Error, Result};

const COMPRESSIONS: [&str; 3] = ["gz", "bz2", "zst"];

/// A source of bytes, and its name for error messages.
pub struct Input {
    pub name: String,
    pub reader: Box<dyn BufRead + Send>,
}

impl Input {
    /// Opens a text file as UTF-8. A byte order mark is dropped, and UTF-16 with one is converted.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::binary(path)?.decoded())
    }

    /// Opens a file, decompressed if its name ends in `.gz`, `.bz2` or `.zst`.
    pub fn binary(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|cause| Error::io(path.display(), cause))?;
        Self::decompressed(path, file)
    }

    /// Like [`Input::binary`], for a caller that has the file at `path` open already.
    pub fn decompressed(path: &Path, file: impl Read + Send + 'static) -> Result<Self> {
        let name = path.display().to_string();
        Ok(match last_extension(path).as_str() {
            "gz" | "tgz" => Self::new(name, flate2::read::MultiGzDecoder::new(file)),
            "bz2" => Self::new(name, bzip2::read::MultiBzDecoder::new(file)),
            "zst" => Self::new(&name, zstd::Decoder::new(file).map_err(|e| Error::io(&name, e))?),
            _ => Self::new(name, file),
        })
    }

    pub fn stdin() -> Self {
        Self::new("standard input", io::stdin()).decoded()
    }

    pub fn text(name: &str, text: impl Into<String>) -> Self {
        Self::new(name, io::Cursor::new(text.into())).decoded()
    }

    pub fn new(name: impl Into<String>, reader: impl Read + Send + 'static) -> Self {
        Self { name: name.into(), reader: Box::new(BufReader::with_capacity(1 << 16, reader)) }
    }

    /// This input as UTF-8 text; see [`Input::open`].
    pub fn decoded(self) -> Self {
        let mut decoder = DecodeReaderBytesBuilder::new();
        Self::new(self.name, decoder.utf8_passthru(true).strip_bom(true).build(self.reader))
    }

    /// Calls `row` with each line that is not blank, and adds file and line to its error.
    pub fn rows(self, mut row: impl FnMut(&str) -> Result<(), String>) -> Result<()> {
        self.numbered_rows(|_, line| row(line))
    }

    /// Like [`Input::rows`], with line numbers.
    pub fn numbered_rows(self, mut row: impl FnMut(u64, &str) -> Result<(), String>) -> Result<()> {
        let mut chunks = Chunks::new(self, cut::lines);
        while let Some(chunk) = chunks.read()? {
            for (number, line) in chunk.lines()?.filter(|(_, line)| !line.trim().is_empty()) {
                row(number, line).map_err(|message| chunk.error(number, message))?;
            }
        }
        Ok(())
    }
}

/// A word or an id as the lexicon spells it: composed, and without invisible marks.
pub fn tidy(text: &str) -> Cow<'_, str> {
    if text.chars().all(|c| c < '\u{300}' && !is_invisible(c)) {
        return text.into();
    }
    text.chars().filter(|&c| !is_invisible(c)).nfc().collect()
}

pub(super) fn last_extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The file name, less the extension of its compression.
pub fn without_compression(path: &Path) -> &Path {
    let compressed = COMPRESSIONS.contains(&last_extension(path).as_str());
    Path::new(if compressed { path.file_stem() } else { path.file_name() }.unwrap_or_default())
}

/// The lower-case extension that tells a file's format: `conllu` for `A.CONLLU.gz`.
pub fn extension(path: &Path) -> String {
    last_extension(without_compression(path))
}

/// Soft hyphens, and zero-width and direction marks, which word processors leave inside words.
pub(crate) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
