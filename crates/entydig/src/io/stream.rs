//! Cutting a stream into chunks of whole records, and working on them in parallel and in order.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::{Input, refuse_foreign};
use crate::{Error, Result};

/// The longest record, in bytes: a line of JSON, a CoNLL-U sentence, a word of plain text.
pub const MAX_RECORD: usize = 64 << 20;

pub(crate) fn too_long() -> String {
    format!("a record is over {} MiB long", MAX_RECORD >> 20)
}

pub(crate) const NOT_UTF8: &str = "this is not UTF-8 text; save the file as UTF-8";

/// Given bytes that start with a record, the length of the whole records among them, if any.
pub type Cut = fn(&[u8]) -> Option<usize>;

/// Cuts that several formats share.
pub mod cut {
    /// After the last line break. A carriage return counts once we see that no line feed follows.
    pub fn lines(bytes: &[u8]) -> Option<usize> {
        let settled = bytes.strip_suffix(b"\r").unwrap_or(bytes);
        memchr::memrchr2(b'\n', b'\r', settled).map(|at| at + 1)
    }

    /// After the last blank line.
    pub fn blocks(bytes: &[u8]) -> Option<usize> {
        let mut end = lines(bytes)?;
        loop {
            let line = bytes[..end].strip_suffix(b"\r\n").unwrap_or(&bytes[..end - 1]);
            let start = memchr::memrchr2(b'\n', b'\r', line)? + 1;
            if line[start..].trim_ascii().is_empty() {
                return Some(end);
            }
            end = start;
        }
    }
}

/// Whole records from one input.
pub struct Chunk {
    pub file: Arc<str>,
    pub first_line: u64,
    pub bytes: Vec<u8>,
}

impl Chunk {
    pub fn error(&self, line: u64, message: impl Display) -> Error {
        Error::line(&self.file, line, message)
    }

    /// A part of this chunk that starts on `line`, as text.
    pub fn decode<'a>(&self, line: u64, bytes: &'a [u8]) -> Result<&'a str> {
        std::str::from_utf8(bytes).map_err(|error| {
            let line = line + count_lines(&bytes[..error.valid_up_to()]);
            self.error(line, NOT_UTF8)
        })
    }

    pub fn text(&self) -> Result<&str> {
        self.decode(self.first_line, &self.bytes)
    }

    /// Like [`Chunk::text`], for a format whose own syntax would not give binary data away.
    pub fn plain_text(&self) -> Result<&str> {
        let Some(at) = memchr::memchr(0, &self.bytes) else { return self.text() };
        let line = self.first_line + count_lines(&self.bytes[..at]);
        Err(self.error(line, "this is not plain text; save the file as UTF-8 text"))
    }

    /// Numbered lines, without their ends.
    pub fn lines(&self) -> Result<impl Iterator<Item = (u64, &str)>> {
        let (text, mut at) = (self.text()?, 0);
        Ok(self.raw_lines().map(move |(number, line)| {
            at += line.len();
            (number, text[at - line.len()..at].trim_end_matches(['\r', '\n']))
        }))
    }

    /// Numbered lines with their ends, which may be LF, CRLF or CR.
    pub fn raw_lines(&self) -> impl Iterator<Item = (u64, &[u8])> {
        (self.first_line..).zip(Self::split_lines(&self.bytes))
    }

    pub fn split_lines(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
        std::iter::from_fn(move || {
            let end = memchr::memchr2(b'\n', b'\r', rest)
                .map_or(rest.len(), |at| at + 1 + usize::from(rest[at..].starts_with(b"\r\n")));
            rest.split_off(..end).filter(|line| !line.is_empty())
        })
    }
}

pub(crate) fn count_lines(bytes: &[u8]) -> u64 {
    let lone = memchr::memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n'));
    (memchr::memchr_iter(b'\n', bytes).count() + lone.count()) as u64
}

/// Reads an input a chunk at a time. It hands on what has arrived, so a pipe is answered promptly.
pub struct Chunks {
    input: Input,
    file: Arc<str>,
    cut: Cut,
    pending: Vec<u8>,
    line: u64,
    begun: bool,
    ended: bool,
}

impl Chunks {
    pub fn new(input: Input, cut: Cut) -> Self {
        let file = input.name.as_str().into();
        Self { input, file, cut, pending: Vec::new(), line: 1, begun: false, ended: false }
    }

    /// The number of the line that the next chunk starts on.
    pub fn line(&self) -> u64 {
        self.line
    }

    pub fn read(&mut self) -> Result<Option<Chunk>> {
        let mut searched = 0;
        let length = loop {
            if !self.ended {
                let bytes = self.input.reader.fill_buf().map_err(|e| Error::io(&self.file, e))?;
                let length = bytes.len();
                self.pending.extend_from_slice(bytes);
                self.input.reader.consume(length);
                self.ended = length == 0;
                if !self.begun {
                    refuse_foreign(&self.file, &self.pending)?;
                }
            }
            // Searching a huge record again after every read would take quadratic time.
            let size = self.pending.len();
            if self.ended || size < 1 << 20 || size > searched * 5 / 4 || size > MAX_RECORD {
                searched = size;
                match (self.cut)(&self.pending) {
                    Some(length) => break length,
                    None if self.ended => break size,
                    None if size > MAX_RECORD => {
                        return Err(Error::line(&self.file, self.line, too_long()));
                    }
                    None => {}
                }
            }
        };
        let rest = self.pending.split_off(length);
        let bytes = std::mem::replace(&mut self.pending, rest);
        let first_line = self.line;
        self.begun = true;
        self.line += count_lines(&bytes);
        Ok((length > 0).then(|| Chunk { file: self.file.clone(), first_line, bytes }))
    }
}

/// The output for one chunk.
#[derive(Default)]
pub struct Piece {
    pub bytes: Vec<u8>,
    records: u64,
    /// Where record numbers go, and those numbers within the piece. Only the writer knows the rest.
    serials: Vec<(usize, u64)>,
}

impl Piece {
    #[inline]
    pub fn push(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
    }

    pub fn start_record(&mut self) {
        self.records += 1;
    }

    /// Writes the current record's number in the whole output.
    pub fn push_serial(&mut self) {
        self.serials.push((self.bytes.len(), self.records));
    }

    /// Writes the piece; `serial` is the number of the last record before it.
    pub fn write_to(&self, out: &mut dyn Write, serial: &mut u64) -> io::Result<()> {
        let before = std::mem::replace(serial, *serial + self.records);
        if self.serials.is_empty() {
            return out.write_all(&self.bytes).and_then(|()| out.flush());
        }
        let mut numbered = Vec::with_capacity(self.bytes.len() + 12 * self.serials.len());
        let mut from = 0;
        for &(at, number) in &self.serials {
            numbered.extend_from_slice(&self.bytes[from..at]);
            numbered.extend_from_slice(itoa::Buffer::new().format(before + number).as_bytes());
            from = at;
        }
        numbered.extend_from_slice(&self.bytes[from..]);
        out.write_all(&numbered).and_then(|()| out.flush())
    }
}

struct Turns<R, S> {
    next: u64,
    waiting: BTreeMap<u64, Result<R>>,
    sink: S,
    outcome: Result<()>,
}

/// Gives each job from `source` to one of `workers`, a thread each, and passes the results to
/// `sink` in the jobs' order. Memory is bounded, and the error returned is the earliest.
pub fn in_order<W: Send, J, R: Send>(
    workers: &mut [W],
    source: impl FnMut() -> Result<Option<J>> + Send,
    work: impl Fn(&mut W, J) -> Result<R> + Sync,
    sink: impl FnMut(R) -> Result<()> + Send,
) -> Result<()> {
    let backlog = workers.len();
    let source = Mutex::new((Some(source), 0));
    let turns = Mutex::new(Turns { next: 0, waiting: BTreeMap::new(), sink, outcome: Ok(()) });
    let room = Condvar::new();
    let step = |worker: &mut W| {
        let (job, number) = {
            let mut source = source.lock().ok()?;
            let job = source.0.as_mut()?().transpose();
            if !matches!(job, Some(Ok(_))) {
                source.0 = None;
            }
            source.1 += 1;
            (job?, source.1 - 1)
        };
        // A panic must not leave the other threads waiting for this job's turn.
        let attempt = std::panic::AssertUnwindSafe(|| work(worker, job?));
        let result = std::panic::catch_unwind(attempt)
            .unwrap_or_else(|_| Err(Error::invalid("a worker failed; please report this")));
        let mut guard = turns.lock().ok()?;
        let state = &mut *guard;
        state.waiting.insert(number, result);
        while state.outcome.is_ok()
            && let Some(result) = state.waiting.remove(&state.next)
        {
            state.outcome = result.and_then(&mut state.sink);
            state.next += 1;
        }
        room.notify_all();
        let guard = room.wait_while(guard, |s| s.outcome.is_ok() && s.waiting.len() > backlog);
        guard.ok()?.outcome.is_ok().then_some(())
    };
    std::thread::scope(|scope| {
        let (first, others) = workers.split_first_mut().expect("at least one worker");
        for worker in others {
            scope.spawn(|| while step(worker).is_some() {});
        }
        while step(first).is_some() {}
    });
    turns.into_inner().unwrap_or_else(PoisonError::into_inner).outcome
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_and_the_first_error_wins() {
        let (mut jobs, mut seen) = (0..500u64, Vec::new());
        let outcome = in_order(
            &mut [(); 4],
            || Ok(jobs.next()),
            |(), job| {
                std::thread::sleep(std::time::Duration::from_micros(job * 7 % 50));
                if job < 400 { Ok(job) } else { Err(Error::invalid(job)) }
            },
            |job| {
                seen.push(job);
                Ok(())
            },
        );
        assert_eq!(outcome.unwrap_err().to_string(), "400");
        assert_eq!(seen, Vec::from_iter(0..400));
    }

    #[test]
    fn blocks_end_at_blank_lines_of_any_line_end() {
        assert_eq!(cut::blocks(b"a\nb\n"), None);
        assert_eq!(cut::blocks(b"a\r\nb\r\n"), None);
        assert_eq!(cut::blocks(b"a\n \nb\nc"), Some(4));
        assert_eq!(cut::blocks(b"a\r\n\r\nb\r\n"), Some(5));
        assert_eq!(cut::blocks(b"a\r\rb\r"), Some(3));
    }

    #[test]
    fn an_endless_record_is_refused() {
        let mut chunks = Chunks::new(Input::new("endless", io::repeat(b'a')), cut::lines);
        let message = chunks.read().err().unwrap().to_string();
        assert_eq!(message, "endless:1: a record is over 64 MiB long");
    }
}
