//! Tagged passages as the named tuples of `entydig._results`.

use entydig::lexicon::Lexicon;
use entydig::text::{Passage, TokenRef};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyList, PyTuple};

use crate::source::{Extent, places};

/// To four decimals, as the command line writes it.
pub fn probability(p: f32) -> f64 {
    f64::from((p.clamp(0.0, 1.0) * 10_000.0 + 0.5) as u32) / 10_000.0
}

pub struct Classes {
    /// `tuple.__new__`, which makes a named tuple without running any Python code.
    new: Py<PyAny>,
    tokens: Py<PyAny>,
    token: Py<PyAny>,
    sense: Py<PyAny>,
    part: Py<PyAny>,
    multiword: Py<PyAny>,
}

impl Classes {
    pub fn get(py: Python<'_>) -> PyResult<&Self> {
        static CLASSES: PyOnceLock<Classes> = PyOnceLock::new();
        CLASSES.get_or_try_init(py, || {
            let module = py.import("entydig._results")?;
            let class = |name| module.getattr(name).map(Bound::unbind);
            Ok(Self {
                new: py.get_type::<PyTuple>().getattr("__new__")?.unbind(),
                tokens: class("Tokens")?,
                token: class("Token")?,
                sense: class("Sense")?,
                part: class("Part")?,
                multiword: class("Multiword")?,
            })
        })
    }

    fn make<'py>(
        &self,
        py: Python<'py>,
        class: &Py<PyAny>,
        fields: impl PyCallArgs<'py> + IntoPyObject<'py>,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.new.bind(py).call1((class, fields))
    }

    fn make_all<'py, F: PyCallArgs<'py> + IntoPyObject<'py>>(
        &self,
        py: Python<'py>,
        class: &Py<PyAny>,
        items: impl Iterator<Item = F>,
    ) -> PyResult<Bound<'py, PyList>> {
        let list = PyList::empty(py);
        for fields in items {
            list.append(self.make(py, class, fields)?)?;
        }
        Ok(list)
    }

    pub fn senses<'py>(&self, py: Python<'py>, token: TokenRef) -> PyResult<Bound<'py, PyList>> {
        self.make_all(py, &self.sense, token.senses().map(|(id, p)| (id, probability(p))))
    }

    pub fn no_tokens<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        Ok(self.tokens.bind(py).call0()?.cast_into()?)
    }

    /// Appends the tokens of a passage, which has `before` of its text before it.
    pub fn extend(
        &self,
        tokens: &Bound<PyList>,
        passage: &Passage,
        before: Extent,
        lexicon: &Lexicon,
    ) -> PyResult<()> {
        let py = tokens.py();
        for (token, (sentence, points)) in passage.tokens(lexicon).zip(places(passage)) {
            let parts = token.compound().map(|parts| self.make_all(py, &self.part, parts));
            let unit = token.multiword().map(|(lemma, first)| (lemma, before.tokens + first));
            let reasons = Vec::from_iter(token.reasons());
            let fields = (
                token.form(),
                token.lemma(),
                token.pos_code(),
                self.senses(py, token)?,
                before.points + points.start,
                before.points + points.end,
                before.sentences + sentence,
                token.lemgram(),
                parts.transpose()?,
                unit.map(|unit| self.make(py, &self.multiword, unit)).transpose()?,
                (!reasons.is_empty()).then_some(reasons),
            );
            tokens.append(self.make(py, &self.token, fields)?)?;
        }
        Ok(())
    }
}
