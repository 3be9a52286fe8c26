//! What Python gives to be tagged, copied so that it can be read without the GIL.

use std::ops::Range;

use entydig::lexicon::Pos;
use entydig::text::{Given, Passage, tokenise};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyList, PyString, PyTuple};

use crate::error::Error;

/// In bytes. A longer text is tagged some sentences at a time, on all threads.
const PIECE: usize = 1 << 14;
/// In bytes. Offsets have 32 bits.
const MAX_TEXT: usize = 1 << 30;

/// A token that is already analysed.
#[derive(Default)]
pub struct Word {
    form: String,
    lemma: Option<String>,
    pos: Option<Pos>,
    senses: Option<String>,
    joined: bool,
}

pub enum Source {
    Text(String),
    /// One sentence.
    Words(Vec<Word>),
}

/// A source, or some whole sentences of a long one.
pub struct Piece<'a> {
    source: &'a Source,
    /// The source's place in its batch.
    pub number: usize,
    /// Bytes of a text.
    range: Range<usize>,
}

/// `None`, or what a data frame has in an empty cell.
fn is_missing(value: &Bound<PyAny>) -> PyResult<bool> {
    Ok(value.is_none()
        || value.cast::<PyFloat>().is_ok_and(|number| number.value().is_nan())
        || value.get_type().name()? == "NAType")
}

fn wrong_type<T>(expected: &str, found: &Bound<PyAny>) -> PyResult<T> {
    Err(PyTypeError::new_err(format!("expected {expected}, not {}", found.get_type().name()?)))
}

/// A string's content. Borrowing it instead would make the string keep a copy in UTF-8 for good.
pub fn copy(text: &Bound<PyString>) -> PyResult<String> {
    let bytes = text.encode_utf8()?;
    within_limit(bytes.as_bytes().len())?;
    Ok(String::from_utf8_lossy(bytes.as_bytes()).into_owned())
}

fn within_limit(bytes: usize) -> PyResult<()> {
    if bytes > MAX_TEXT {
        return Err(Error::new_err("a text is over 1 GiB long; give it in parts"));
    }
    Ok(())
}

/// A lemma, tag or sense. As in CoNLL-U, `_` means none.
fn optional(value: &Bound<PyAny>) -> PyResult<Option<String>> {
    match value.cast::<PyString>() {
        Ok(text) => Ok(Some(copy(text)?).filter(|text| !matches!(text.as_str(), "" | "_"))),
        Err(_) if is_missing(value)? => Ok(None),
        Err(_) => wrong_type("a str or None", value),
    }
}

fn is_sequence(value: &Bound<PyAny>) -> bool {
    value.is_instance_of::<PyTuple>() || value.is_instance_of::<PyList>()
}

impl Word {
    fn new(value: &Bound<PyAny>) -> PyResult<Self> {
        const EXPECTED: &str = "a token as a str, an entydig.Word or (form, lemma, pos)";
        let mut word = Self::default();
        if let Ok(form) = value.cast::<PyString>() {
            return Ok(Self { form: copy(form)?, ..word });
        }
        if !is_sequence(value) || !(1..=5).contains(&value.len()?) {
            return wrong_type(EXPECTED, value);
        }
        for (at, field) in value.try_iter()?.enumerate() {
            let field = field?;
            match at {
                0 => word.form = copy(field.cast()?)?,
                1 => word.lemma = optional(&field)?,
                2 => word.pos = optional(&field)?.as_deref().and_then(Pos::parse),
                3 if is_sequence(&field) => {
                    let ids = field.extract::<Vec<String>>()?;
                    word.senses = (!ids.is_empty()).then(|| ids.join("|"));
                }
                3 => word.senses = optional(&field)?,
                _ => word.joined = !field.is_truthy()?,
            }
        }
        Ok(word)
    }

    fn size(&self) -> usize {
        let given = [&self.lemma, &self.senses].into_iter().flatten().map(String::len);
        self.form.len() + 1 + given.sum::<usize>()
    }
}

impl Source {
    pub fn new(value: &Bound<PyAny>) -> PyResult<Self> {
        if let Ok(text) = value.cast::<PyString>() {
            Ok(Self::Text(copy(text)?))
        } else if is_sequence(value) {
            let words = value.try_iter()?.map(|word| Word::new(&word?));
            let words: Vec<_> = words.collect::<PyResult<_>>()?;
            within_limit(words.iter().map(Word::size).sum())?;
            Ok(Self::Words(words))
        } else if is_missing(value)? {
            Ok(Self::Text(String::new()))
        } else {
            wrong_type("a text as a str, or a sentence as a list of tokens", value)
        }
    }

    pub fn all(values: &Bound<PyList>) -> PyResult<Vec<Self>> {
        values.iter().map(|value| Self::new(&value)).collect()
    }

    /// At least one piece, in order.
    pub fn pieces(&self, number: usize) -> impl Iterator<Item = Piece<'_>> {
        let mut next = Some(0);
        std::iter::from_fn(move || {
            let start = next.take()?;
            let end = match self {
                Self::Words(words) => words.iter().map(Word::size).sum(),
                Self::Text(text) => {
                    let rest = &text.as_bytes()[start..];
                    let cut = |most| tokenise::cut(most).or_else(|| tokenise::cut(rest));
                    let end = rest.get(..PIECE).and_then(cut).map_or(text.len(), |at| start + at);
                    next = (end < text.len()).then_some(end);
                    end
                }
            };
            Some(Piece { source: self, number, range: start..end })
        })
    }
}

impl Piece<'_> {
    pub fn size(&self) -> usize {
        self.range.len() + 1
    }

    pub fn is_first(&self) -> bool {
        self.range.start == 0
    }

    pub fn read_into(&self, passage: &mut Passage) {
        match self.source {
            Source::Text(text) => passage.read(&text[self.range.clone()]),
            Source::Words(words) => {
                passage.clear();
                let mut gap = "";
                for Word { form, lemma, pos, senses, joined } in words {
                    let (lemma, senses) = (lemma.as_deref(), senses.as_deref());
                    let given = Given { lemma, pos: *pos, senses, ..Given::default() };
                    passage.push_joined(form, given, gap);
                    gap = if *joined { "" } else { " " };
                }
                passage.end_sentence();
            }
        }
    }
}

/// How much of a text lies before one of its pieces, or in it.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub points: usize,
    pub tokens: usize,
    pub sentences: usize,
}

impl Extent {
    pub fn of(passage: &Passage) -> Self {
        let points = passage.text().chars().count();
        Self { points, tokens: passage.len(), sentences: passage.sentences().len() }
    }

    pub fn add(&mut self, other: Self) {
        self.points += other.points;
        self.tokens += other.tokens;
        self.sentences += other.sentences;
    }
}

/// Each token's sentence and its code points in the passage.
pub fn places(passage: &Passage) -> impl Iterator<Item = (usize, Range<usize>)> {
    let (mut bytes, mut points) = (0, 0);
    let mut offset = move |byte: usize| {
        points += passage.text()[bytes..byte].chars().count();
        bytes = byte;
        points
    };
    let sentences = passage.sentences().enumerate();
    let tokens = sentences.flat_map(|(number, tokens)| tokens.map(move |index| (number, index)));
    tokens.map(move |(sentence, index)| {
        let span = passage.span(index);
        (sentence, offset(span.start)..offset(span.end))
    })
}
