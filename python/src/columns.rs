//! Tagged texts as columns, without a Python object for each token.

use std::ops::Range;

use entydig::lexicon::{Lexicon, SenseId};
use entydig::store::key;
use entydig::text::Passage;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyDict, PyList};
use rustc_hash::FxHashMap;

use crate::source::{Extent, Piece, Source, places};
use crate::tagger::Tagger;
use crate::tokens::probability;

/// A column of few values: each row has its value's number, or -1.
struct Coded<T> {
    /// By key, so that a row's look-up need not fetch the value from memory.
    numbers: FxHashMap<u64, i32>,
    values: Vec<T>,
    codes: Vec<i32>,
}

impl<T> Default for Coded<T> {
    fn default() -> Self {
        Self { numbers: FxHashMap::default(), values: Vec::new(), codes: Vec::new() }
    }
}

impl<T> Coded<T> {
    #[inline]
    fn push(&mut self, key: u64, value: impl FnOnce() -> T) {
        self.codes.push(*self.numbers.entry(key).or_insert_with(|| {
            self.values.push(value());
            self.values.len() as i32 - 1
        }));
    }
}

struct Row {
    sentence: usize,
    points: Range<usize>,
    /// The form and the lemma, each as its key and its place in [`Rows::words`].
    words: [(u64, Range<usize>); 2],
    pos: &'static str,
    best: Option<(SenseId, f32)>,
}

/// What a thread takes from its passages.
#[derive(Default)]
struct Rows {
    passages: Vec<Extent>,
    rows: Vec<Row>,
    words: String,
}

impl Rows {
    fn of(passages: &mut [Passage], lexicon: &Lexicon) -> Self {
        let mut all = Self::default();
        all.rows.reserve(passages.iter().map(Passage::len).sum());
        for passage in passages.iter() {
            all.passages.push(Extent::of(passage));
            for (token, (sentence, points)) in passage.tokens(lexicon).zip(places(passage)) {
                let words = [token.form(), token.lemma()].map(|word| {
                    all.words.push_str(word);
                    (key(word), all.words.len() - word.len()..all.words.len())
                });
                let best = passage.senses(token.index).first().map(|best| (best.sense, best.p));
                all.rows.push(Row { sentence, points, words, pos: token.pos_code(), best });
            }
        }
        all
    }
}

#[derive(Default)]
struct Values {
    texts: i64,
    before: Extent,
    text: Vec<i64>,
    sentence: Vec<i32>,
    start: Vec<i32>,
    end: Vec<i32>,
    form: Coded<String>,
    lemma: Coded<String>,
    pos: Coded<&'static str>,
    sense: Coded<SenseId>,
    p: Vec<f64>,
}

impl Values {
    fn add(&mut self, pieces: Vec<Piece>, Rows { passages, rows, words }: Rows) {
        // In a loop of their own, the look-ups' cache misses overlap.
        for (at, column) in [&mut self.form, &mut self.lemma].into_iter().enumerate() {
            for (key, place) in rows.iter().map(|row| &row.words[at]) {
                column.push(*key, || words[place.clone()].to_owned());
            }
        }
        for row in &rows {
            self.pos.push(key(row.pos), || row.pos);
            match row.best {
                Some((sense, _)) => self.sense.push(sense.0.into(), || sense),
                None => self.sense.codes.push(-1),
            }
            self.p.push(row.best.map_or(f64::NAN, |(_, p)| probability(p)));
        }
        let mut rows = rows.into_iter();
        for (piece, extent) in pieces.iter().zip(passages) {
            if piece.is_first() {
                self.before = Extent::default();
            }
            for row in rows.by_ref().take(extent.tokens) {
                self.text.push(self.texts + piece.number as i64);
                self.sentence.push((self.before.sentences + row.sentence) as i32);
                self.start.push((self.before.points + row.points.start) as i32);
                self.end.push((self.before.points + row.points.end) as i32);
            }
            self.before.add(extent);
        }
    }
}

/// A table that grows by a batch of texts at a time.
#[pyclass(module = "entydig._native")]
pub struct Columns {
    tagger: Py<Tagger>,
    values: Values,
}

pub fn buffer<T: bytemuck::Pod>(py: Python<'_>, values: Vec<T>) -> Bound<'_, PyByteArray> {
    PyByteArray::new(py, bytemuck::cast_slice(&values))
}

#[pymethods]
impl Columns {
    #[new]
    fn new(tagger: Py<Tagger>) -> Self {
        Self { tagger, values: Values::default() }
    }

    fn add(&mut self, batch: &Bound<PyList>) -> PyResult<()> {
        let (sources, values) = (Source::all(batch)?, &mut self.values);
        self.tagger.get().run(batch.py(), &sources, Rows::of, |job, rows| values.add(job, rows))?;
        values.texts += sources.len() as i64;
        Ok(())
    }

    /// Empties the table. Each column comes as a NumPy type, its bytes, and what codes stand for.
    fn take<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let Values { text, sentence, start, end, form, lemma, pos, sense, p, .. } =
            std::mem::take(&mut self.values);
        let (columns, lexicon) = (PyDict::new(py), self.tagger.get().original.lexicon());
        let plain = |name, kind, bytes| columns.set_item(name, (kind, bytes, py.None()));
        let coded = |name, codes, values| columns.set_item(name, ("i4", buffer(py, codes), values));
        plain("text", "i8", buffer(py, text))?;
        plain("sentence", "i4", buffer(py, sentence))?;
        plain("start", "i4", buffer(py, start))?;
        plain("end", "i4", buffer(py, end))?;
        coded("form", form.codes, PyList::new(py, form.values)?)?;
        coded("lemma", lemma.codes, PyList::new(py, lemma.values)?)?;
        coded("pos", pos.codes, PyList::new(py, pos.values)?)?;
        let ids = sense.values.iter().map(|&sense| lexicon.sense_name(sense));
        coded("sense", sense.codes, PyList::new(py, ids)?)?;
        plain("p", "f8", buffer(py, p))?;
        Ok(columns)
    }
}
