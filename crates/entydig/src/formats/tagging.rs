//! Tagging whole streams: read, tag and write on several threads.

use std::io::Write;

use super::documents::{self, Documents, Section};
use super::source::{Records, Source, Wholeness};
use super::{Columns, Format, Labels, Record, Tagged, markup};
use crate::io::{Input, in_order};
use crate::model::home;
use crate::text::Passage;
use crate::{Error, Options, Result, Tagger};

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
    /// Whether to leave out and count records that cannot be read, rather than stop. VRT keeps such
    /// a sentence untagged, and malformed XML is always an error.
    pub skip_bad: bool,
}

#[derive(Debug, Default)]
pub struct Totals {
    pub tokens: u64,
    /// Whether some VRT had no names for its columns, so that only its words were read.
    pub unnamed_columns: bool,
    pub skipped: u64,
    /// Why the first record was skipped.
    pub first_skipped: Option<Error>,
}

impl Totals {
    fn add(&mut self, other: Self) {
        self.tokens += other.tokens;
        self.unnamed_columns |= other.unnamed_columns;
        self.skipped += other.skipped;
        self.first_skipped = self.first_skipped.take().or(other.first_skipped);
    }
}

struct Worker {
    tagger: Tagger,
    passages: Vec<Passage>,
    /// The rest of each passage's record.
    records: Vec<Record>,
}

impl Worker {
    fn tag(
        &mut self,
        records: &mut Records,
        conversion: Conversion,
    ) -> Result<(Vec<Section>, Totals)> {
        let Conversion { from, to, labels, skip_bad } = conversion;
        let (mut out, mut done, mut totals) = (Section::default(), Vec::new(), Totals::default());
        out.piece.bytes.reserve(records.part.chunk.bytes.len() * 2);
        let (mut first, mut sources) = (records.part.first, Vec::new());
        while !records.is_done() {
            let mut size = 0;
            sources.clear();
            while size < GROUP
                && let Some(next) = records.next()
            {
                if self.passages.len() == sources.len() {
                    self.passages.push(Passage::default());
                    self.records.push(Record::default());
                }
                let (passage, record) =
                    (&mut self.passages[sources.len()], &mut self.records[sources.len()]);
                match records.parse(next, labels, record) {
                    Ok(source) => sources.push(source),
                    Err(error) if skip_bad && from != Format::Sparv => {
                        totals.add(Totals {
                            skipped: 1,
                            first_skipped: Some(error),
                            ..Totals::default()
                        });
                        // Without the record's tags, the elements around it would be broken.
                        let Some(source) =
                            str::from_utf8(next.1).ok().filter(|_| from == Format::Vrt)
                        else {
                            continue;
                        };
                        record.clear();
                        sources.push(source);
                    }
                    Err(error) => return Err(error),
                }
                size += record.passage.len() + 1;
                std::mem::swap(&mut record.passage, passage);
            }
            self.tagger.tag(&mut self.passages[..sources.len()])?;
            let (model, method) = (self.tagger.model(), self.tagger.method().name());
            for ((passage, record), source) in
                self.passages.iter_mut().zip(&self.records).zip(&sources)
            {
                let Record { id, markup, .. } = record;
                let tagged = Tagged { passage, id, source, markup, first, model, method };
                if passage.classes.is_some() {
                    if let start @ Some(_) = documents::start(&tagged, from, to) {
                        done.push(std::mem::replace(
                            &mut out,
                            Section { start, ..Section::default() },
                        ));
                    }
                    out.tally.add(passage);
                }
                to.write(from, &tagged, &mut out.piece);
                first &= passage.is_empty();
                totals.tokens += passage.len() as u64;
                if passage.len() > MAX_KEPT {
                    *passage = Passage::default();
                }
            }
        }
        done.push(out);
        Ok((done, totals))
    }
}

/// Tags inputs one after another, with workers that keep their caches between them.
pub struct Pipeline {
    workers: Vec<Worker>,
    /// Records written so far; those without an id are numbered.
    serial: u64,
    pub totals: Totals,
    /// What the columns of VRT input hold, if not what its header says.
    pub columns: Columns,
}

impl Pipeline {
    pub fn new(tagger: &Tagger, threads: usize) -> Self {
        let worker =
            |_| Worker { tagger: tagger.clone(), passages: Vec::new(), records: Vec::new() };
        Self::of((0..threads.max(1)).map(worker).collect(), Columns::default())
    }

    fn of(workers: Vec<Worker>, columns: Columns) -> Self {
        Self { workers, serial: 0, totals: Totals::default(), columns }
    }

    pub(super) fn restart_numbers(&mut self) {
        self.serial = 0;
    }

    /// Lends the workers out as pipelines of one thread each.
    pub(super) fn apart<T>(&mut self, work: impl FnOnce(&mut [Self]) -> T) -> T {
        let single = |worker| Self::of(vec![worker], self.columns);
        let mut singles = Vec::from_iter(self.workers.drain(..).map(single));
        let result = work(&mut singles);
        for single in singles {
            self.workers.extend(single.workers);
            self.totals.add(single.totals);
        }
        result
    }

    /// A text that changes with all that decides the output, but for the input and the conversion.
    pub(super) fn settings(&self) -> String {
        let tagger = &self.workers[0].tagger;
        let (model, method) = (tagger.model(), tagger.method());
        // These two change no result, and a function's address differs from run to run.
        let options = Options { progress: None, threads: None, ..tagger.options().clone() };
        // The fingerprint covers the lexicon alone, and neither profiles nor what was trained.
        let changed = |extension: &str| {
            let path = home::folder().ok()?.join(&model.name).with_extension(extension);
            path.metadata().ok()?.modified().ok()
        };
        let data =
            (&model.name, model.fingerprint, &model.weights, ["model", method.name()].map(changed));
        format!("{} {data:?} {method} {:?} {:?}", env!("CARGO_PKG_VERSION"), options, self.columns)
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
        let Conversion { from, to, .. } = conversion;
        let is_framed = to != from && matches!(to, Format::Sparv | Format::Vrt);
        let classes = self.workers[0].tagger.options().classes.clone();
        if classes.is_some() && matches!(to, Format::Key | Format::Raganato) {
            return Err(Error::invalid("this output format has no place for classes"));
        }
        let frame =
            is_framed.then(|| markup::frame(to == Format::Sparv, classes.is_some(), &input.name));
        let ([head, tail], failed) =
            (frame.unwrap_or_default(), |cause| Error::io("output", cause));
        let mut documents = Documents::new(classes.as_deref(), from, to);
        let mut write = |section| documents.write(section, out, &mut self.serial).map_err(failed);
        let mut wholeness = Wholeness::new(&input, from);
        let mut source = Source::new(input, from, self.columns)?;
        write(Section { start: is_framed.then_some(1), piece: head, ..Section::default() })?;
        in_order(
            &mut self.workers,
            || source.read(),
            |worker, mut part| Ok((part.records(|records| worker.tag(records, conversion))?, part)),
            |((sections, totals), part)| {
                wholeness.follow(&part)?;
                self.totals.add(totals);
                progress(&self.totals);
                sections.into_iter().try_for_each(&mut write)
            },
        )?;
        wholeness.end()?;
        self.totals.unnamed_columns |= from == Format::Vrt && !source.columns.are_named();
        write(Section { piece: tail, ..Section::default() })?;
        documents.end(out).map_err(failed)
    }
}
