//! Tagging whole streams: read, tag and write on several threads.

use std::io::Write;

use super::{Format, Labels, Record, Tagged};
use crate::io::{Chunk, Chunks, Input, Piece, in_order};
use crate::text::Passage;
use crate::{Error, Result, Tagger};

/// Records are tagged together up to this many tokens, few enough to stay in the cache.
const GROUP: usize = 1024;
/// A passage that grew past this many tokens is freed rather than reused.
const MAX_KEPT: usize = 4096;

/// How to read an input and write its result.
#[derive(Clone, Copy, Debug)]
pub struct Conversion {
    pub from: Format,
    pub to: Format,
    pub labels: Labels,
    /// Whether to leave out and count records that cannot be read, rather than stop.
    pub skip_bad: bool,
}

#[derive(Debug, Default)]
pub struct Totals {
    pub tokens: u64,
    pub skipped: u64,
    /// Why the first record was skipped.
    pub first_skipped: Option<Error>,
}

impl Totals {
    fn add(&mut self, other: Self) {
        self.tokens += other.tokens;
        self.skipped += other.skipped;
        self.first_skipped = self.first_skipped.take().or(other.first_skipped);
    }
}

/// Parses one of [`Format::split`]'s records, and returns its text.
pub(super) fn parse<'a>(
    format: Format,
    chunk: &Chunk,
    (line, bytes): (u64, &'a [u8]),
    labels: Labels,
    record: &mut Record,
) -> Result<&'a str> {
    record.clear();
    let source = chunk.decode(line, bytes)?;
    let parsed = format.parse(source, labels, record);
    parsed.map(|()| source).map_err(|fault| chunk.error(line + fault.line, fault.message))
}

struct Worker {
    tagger: Tagger,
    passages: Vec<Passage>,
    ids: Vec<String>,
    record: Record,
}

impl Worker {
    fn tag(
        &mut self,
        chunk: &Chunk,
        mut first: bool,
        conversion: Conversion,
    ) -> Result<(Piece, Totals)> {
        let Conversion { from, to, labels, skip_bad } = conversion;
        let (mut out, mut totals) = (Piece::default(), Totals::default());
        out.bytes.reserve(chunk.bytes.len() * 2);
        let (mut records, mut sources) = (from.split(chunk)?.into_iter().peekable(), Vec::new());
        while records.peek().is_some() {
            let mut size = 0;
            sources.clear();
            while size < GROUP
                && let Some(record) = records.next()
            {
                match parse(from, chunk, record, labels, &mut self.record) {
                    Ok(source) => sources.push(source),
                    Err(error) if skip_bad => {
                        totals.add(Totals { tokens: 0, skipped: 1, first_skipped: Some(error) });
                        continue;
                    }
                    Err(error) => return Err(error),
                }
                if self.passages.len() < sources.len() {
                    self.passages.push(Passage::default());
                    self.ids.push(String::new());
                }
                size += self.record.passage.len() + 1;
                std::mem::swap(&mut self.record.passage, &mut self.passages[sources.len() - 1]);
                std::mem::swap(&mut self.record.id, &mut self.ids[sources.len() - 1]);
            }
            self.tagger.tag(&mut self.passages[..sources.len()])?;
            let (model, method) = (self.tagger.model(), self.tagger.method().name());
            for ((passage, id), source) in self.passages.iter_mut().zip(&self.ids).zip(&sources) {
                to.write(from, &Tagged { passage, id, source, first, model, method }, &mut out);
                first &= passage.is_empty();
                totals.tokens += passage.len() as u64;
                if passage.len() > MAX_KEPT {
                    *passage = Passage::default();
                }
            }
        }
        Ok((out, totals))
    }
}

/// Tags inputs one after another, with workers that keep their caches between them.
pub struct Pipeline {
    workers: Vec<Worker>,
    /// Records written so far; those without an id are numbered.
    serial: u64,
    pub totals: Totals,
}

impl Pipeline {
    pub fn new(tagger: &Tagger, threads: usize) -> Self {
        let worker = |_| Worker {
            tagger: tagger.clone(),
            passages: Vec::new(),
            ids: Vec::new(),
            record: Record::default(),
        };
        Self {
            workers: (0..threads.max(1)).map(worker).collect(),
            serial: 0,
            totals: Totals::default(),
        }
    }

    /// Tags `input` to `out`, in order. `progress` hears of the totals as they grow.
    pub fn run(
        &mut self,
        input: Input,
        conversion: Conversion,
        out: &mut (dyn Write + Send),
        progress: &(dyn Fn(&Totals) + Sync),
    ) -> Result<()> {
        if conversion.to == Format::Raganato && conversion.from != Format::Raganato {
            return Err(Error::invalid("Raganato's XML is written only for input in that format"));
        }
        let (mut chunks, mut begun) = (Chunks::new(input, conversion.from.cut()?), false);
        in_order(
            &mut self.workers,
            || {
                let Some(chunk) = chunks.read()? else { return Ok(None) };
                let first = !begun;
                begun = begun || !chunk.bytes.trim_ascii().is_empty();
                Ok(Some((chunk, first)))
            },
            |worker, (chunk, first)| worker.tag(&chunk, first, conversion),
            |(piece, totals)| {
                self.totals.add(totals);
                progress(&self.totals);
                piece.write_to(out, &mut self.serial).map_err(|cause| Error::io("output", cause))
            },
        )
    }
}
