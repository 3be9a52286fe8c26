//! Tagging batches on several threads, without the GIL.

use std::num::NonZero;
use std::sync::{Mutex, MutexGuard, PoisonError};

use entydig::io::in_order;
use entydig::lexicon::{Lexicon, Pos};
use entydig::text::{Given, Passage};
use entydig::{Method, Options, Result};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use crate::error::OrRaise;
use crate::interrupt::{Signals, wait_for};
use crate::model::Model;
use crate::source::{Extent, Piece, Source, copy};
use crate::tokens::Classes;

/// Texts are tagged together up to this many bytes, few enough to stay in the cache.
const JOB: usize = 1 << 13;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    method: String,
    threshold: f32,
    window: Option<usize>,
    seed: u64,
    explain: bool,
    encoder: Option<String>,
    encoder_below: Option<f32>,
    threads: Option<usize>,
}

#[pyclass(frozen, module = "entydig._native")]
pub struct Tagger {
    pub original: entydig::Tagger,
    /// Copies that no call is using. They keep their caches from one call to the next.
    idle: Mutex<Vec<entydig::Tagger>>,
    #[pyo3(get)]
    pub threads: usize,
}

struct Worker {
    tagger: entydig::Tagger,
    passages: Vec<Passage>,
    /// The first worker has them, as it runs on the calling thread.
    signals: Option<Signals>,
}

impl Tagger {
    /// Locked only with the GIL held, so that a fork from Python never finds it locked.
    fn idle(&self, _: Python) -> MutexGuard<'_, Vec<entydig::Tagger>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self, py: Python) -> entydig::Tagger {
        self.idle(py).pop().unwrap_or_else(|| self.original.clone())
    }

    /// Runs a step that is too short to share out or to interrupt.
    fn with<T: Send>(
        &self,
        py: Python,
        step: impl FnOnce(&mut entydig::Tagger) -> Result<T> + Send,
    ) -> PyResult<T> {
        let mut tagger = self.take(py);
        let result = py.detach(|| step(&mut tagger));
        self.idle(py).push(tagger);
        result.or_raise()
    }

    /// Tags `sources`. On each thread, `digest` takes what is needed from some tagged passages,
    /// and `sink` gets that in order, with the pieces that the passages were read from.
    pub fn run<R: Send>(
        &self,
        py: Python,
        sources: &[Source],
        digest: impl Fn(&mut [Passage], &Lexicon) -> R + Sync,
        mut sink: impl FnMut(Vec<Piece>, R) + Send,
    ) -> PyResult<()> {
        let pieces = sources.iter().enumerate().flat_map(|(number, source)| source.pieces(number));
        let (mut jobs, mut size) = (Vec::<Vec<Piece>>::new(), JOB);
        for piece in pieces {
            let full = size >= JOB;
            size = piece.size() + if full { 0 } else { size };
            match jobs.last_mut() {
                Some(job) if !full => job.push(piece),
                _ => jobs.push(vec![piece]),
            }
        }
        let worker = |number| {
            let signals = (number == 0).then(Signals::new);
            Worker { tagger: self.take(py), passages: Vec::new(), signals }
        };
        let mut workers = Vec::from_iter((0..jobs.len().clamp(1, self.threads)).map(worker));
        let mut jobs = jobs.into_iter();
        let result = py.detach(|| {
            in_order(
                &mut workers,
                || Ok(jobs.next()),
                |Worker { tagger, passages, signals }, job| {
                    signals.as_mut().map_or(Ok(()), Signals::check)?;
                    passages.resize_with(passages.len().max(job.len()), Passage::default);
                    let passages = &mut passages[..job.len()];
                    job.iter().zip(&mut *passages).for_each(|(piece, to)| piece.read_into(to));
                    tagger.tag(passages)?;
                    Ok((job, digest(passages, tagger.lexicon())))
                },
                |(job, digested)| {
                    sink(job, digested);
                    Ok(())
                },
            )
        });
        let raised = workers[0].signals.take().and_then(|signals| signals.raised);
        self.idle(py).extend(workers.into_iter().rev().map(|worker| worker.tagger));
        raised.map_or_else(|| result.or_raise(), Err)
    }
}

#[pymethods]
impl Tagger {
    #[new]
    fn new(py: Python, model: &Model, settings: Settings) -> PyResult<Self> {
        let Settings { method, threshold, window, seed, explain, threads, .. } = settings;
        let (model, mut options) = (model.0.clone(), Options::default());
        (options.threshold, options.window, options.threads) = (threshold, window, threads);
        (options.seed, options.explain) = (seed, explain);
        (options.encoder, options.encoder_below) = (settings.encoder, settings.encoder_below);
        let method = method.parse().or_raise()?;
        let make = move || entydig::Tagger::new(model, method, options);
        // An encoder may have to be downloaded; the other methods are ready at once.
        let original =
            if method == Method::Encoder { wait_for(py, make)? } else { make().or_raise()? };
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        let threads = threads.unwrap_or_else(cores).max(1);
        Ok(Self { original, idle: Mutex::default(), threads })
    }

    #[getter]
    fn method(&self) -> &'static str {
        self.original.method().name()
    }

    /// The tokens of each text or sentence.
    fn tag<'py>(&self, batch: &Bound<'py, PyList>) -> PyResult<Vec<Bound<'py, PyList>>> {
        let (py, sources, mut tagged) = (batch.py(), Source::all(batch)?, Vec::new());
        self.run(
            py,
            &sources,
            |passages, _| Vec::from_iter(passages.iter_mut().map(std::mem::take)),
            |pieces, passages| tagged.extend(pieces.iter().map(Piece::is_first).zip(passages)),
        )?;
        let (classes, mut texts, mut before) = (Classes::get(py)?, Vec::new(), Extent::default());
        for (is_first, passage) in tagged {
            if is_first {
                texts.push(classes.no_tokens(py)?);
                before = Extent::default();
            }
            classes.extend(&texts[texts.len() - 1], &passage, before, self.original.lexicon())?;
            before.add(Extent::of(&passage));
            py.check_signals()?;
        }
        Ok(texts)
    }

    fn document(&self, text: &Bound<PyString>, format: &str, to: Option<&str>) -> PyResult<String> {
        crate::document::tag(text.py(), self, copy(text)?, format, to)
    }

    /// The senses of `word`, between the other two.
    fn senses<'py>(
        &self,
        before: &Bound<'py, PyString>,
        word: &Bound<'py, PyString>,
        after: &Bound<'py, PyString>,
        lemma: Option<&str>,
        pos: Option<&str>,
    ) -> PyResult<Bound<'py, PyList>> {
        let (py, parts) = (word.py(), [copy(before)?, copy(word)?, copy(after)?]);
        let (text, span) = (parts.concat(), parts[0].len()..parts[0].len() + parts[1].len());
        let given =
            Given { lemma, pos: pos.and_then(Pos::parse), target: true, ..Given::default() };
        let mut passage = Passage::default();
        self.with(py, |tagger| {
            passage.read_with(&text, [(span, given)]);
            tagger.tag(std::slice::from_mut(&mut passage))
        })?;
        let target = passage.targets().next().unwrap_or_default();
        Classes::get(py)?.senses(py, passage.token(target, self.original.lexicon()))
    }
}
