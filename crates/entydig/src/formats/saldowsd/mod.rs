//! saldowsd's input, scoring and output, and its vector files.
//!
//! Sparv sends a whole file as one sentence, so the input is cut between any two rows, and each
//! piece is given the rows around it.

mod rows;
mod score;
mod vectors;

use std::io::Write;

pub use vectors::{Vectors, export};

use crate::io::{Chunk, Chunks, Input, cut, in_order};
use crate::{Error, Result};

pub const MAX_WIDTH: usize = 1000;

/// `VectorWSD`, with its settings.
pub struct VectorWsd {
    pub vectors: Vectors,
    /// What the senses with the lowest number start at.
    pub prior: f32,
    /// Whether a row's weight falls with its distance.
    pub decay: bool,
    /// Rows of context to each side.
    pub width: usize,
}

/// Whole lines, of which the first and last may be there only as context.
struct Job {
    chunk: Chunk,
    before: usize,
    after: usize,
    is_last: bool,
}

struct Jobs {
    chunks: Chunks,
    width: usize,
    /// The end of the previous job: the lines that it left unanswered, and their context.
    rest: Option<Job>,
    sentences_left: Option<u64>,
    ended: bool,
}

impl Jobs {
    fn next(&mut self) -> Result<Option<Job>> {
        if self.ended {
            return Ok(None);
        }
        let mut new = if self.sentences_left == Some(0) { None } else { self.chunks.read()? };
        if let (Some(chunk), Some(left)) = (&mut new, &mut self.sentences_left) {
            let wanted = |line: &&[u8]| {
                let wanted = *left > 0;
                *left -= u64::from(wanted && line.trim_ascii().is_empty());
                wanted
            };
            let length = Chunk::split_lines(&chunk.bytes).take_while(wanted).map(<[u8]>::len).sum();
            chunk.bytes.truncate(length);
        }
        let Some(new) = new else {
            self.ended = true;
            return Ok(self.rest.take().map(|rest| Job { after: 0, is_last: true, ..rest }));
        };
        let (chunk, before) = match self.rest.take() {
            Some(Job { mut chunk, before, .. }) => {
                chunk.bytes.extend_from_slice(&new.bytes);
                (chunk, before)
            }
            None => (new, 0),
        };
        // Keep the rows that still wait for context, theirs, and one to tell that a sentence is open.
        let (mut start, mut kept) = (chunk.bytes.len(), 0);
        while kept <= 2 * self.width && start > 0 {
            let line = last_line(&chunk.bytes[..start]);
            if line.trim_ascii().is_empty() {
                break;
            }
            (start, kept) = (start - line.len(), kept + 1);
        }
        let (bytes, after) = (chunk.bytes[start..].to_vec(), kept.min(self.width));
        let whole =
            u64::from(!bytes.is_empty() && !bytes.ends_with(b"\n") && !bytes.ends_with(b"\r"));
        let first_line = self.chunks.line() + whole - kept as u64;
        let rest = Chunk { file: chunk.file.clone(), first_line, bytes };
        self.rest = Some(Job { chunk: rest, before: kept - after, after, is_last: false });
        Ok(Some(Job { chunk, before, after, is_last: false }))
    }
}

/// The last line, with its end.
fn last_line(bytes: &[u8]) -> &[u8] {
    let body = bytes.strip_suffix(b"\r\n").unwrap_or(&bytes[..bytes.len() - 1]);
    &bytes[memchr::memrchr2(b'\n', b'\r', body).map_or(0, |at| at + 1)..]
}

/// Answers `input` on `out`, in order, as `VectorWSD` or else as `FirstSenseWSD`.
pub fn run(
    method: Option<&VectorWsd>,
    input: Input,
    max_sentences: Option<u64>,
    threads: usize,
    out: &mut (dyn Write + Send),
) -> Result<()> {
    if method.is_some_and(|method| method.width > MAX_WIDTH || !method.prior.is_finite()) {
        return Err(Error::invalid(format!(
            "the context width must be at most {MAX_WIDTH}, and the prior a number"
        )));
    }
    let (chunks, width) = (Chunks::new(input, cut::lines), method.map_or(0, |method| method.width));
    let mut jobs = Jobs { chunks, width, rest: None, sentences_left: max_sentences, ended: false };
    in_order(
        &mut vec![(); threads.max(1)],
        || jobs.next(),
        |(), job| score::answer(method, &job),
        |bytes| {
            out.write_all(&bytes)
                .and_then(|()| out.flush())
                .map_err(|cause| Error::io("output", cause))
        },
    )
}
