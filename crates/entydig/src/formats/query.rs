//! What is looked for in a tagged corpus, and what is found.

use std::ops::Range;

use serde::Serialize;

use super::Columns;
use crate::lexicon::fold;

/// The attributes that a year is taken from where there is none called `year`.
const DATES: [&str; 3] = ["datefrom", "date", "datum"];

/// What to look for. Only a word's best sense counts.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Query {
    /// Folded sense ids and lemmas.
    wanted: Vec<String>,
    /// The attribute to report with each find: `year`, or with its element `text:year`.
    pub attribute: Option<String>,
    /// Senses that are less probable than this are passed over.
    pub threshold: f32,
    /// Characters of context to each side.
    pub width: usize,
    /// For VRT.
    pub columns: Columns,
}

impl Query {
    /// Each of `words` is a sense id, or a lemma that stands for all ids that start with it.
    pub fn new(words: &[String]) -> Self {
        let wanted = words.iter().map(|word| fold(word.trim()).replace(' ', "_"));
        Self { wanted: wanted.collect(), ..Self::default() }
    }

    #[inline]
    pub(crate) fn wants(&self, sense: &str) -> bool {
        self.wanted.iter().any(|word| {
            let Some((start, rest)) = sense.split_at_checked(word.len()) else { return false };
            let ends = rest.is_empty() || rest.starts_with("..") || rest.starts_with('%');
            ends && start.chars().flat_map(char::to_lowercase).eq(word.chars())
        })
    }

    /// The value of the query's attribute on an element, whose attributes `get` gives.
    pub(crate) fn value(
        &self,
        element: &str,
        get: impl Fn(&str) -> Option<String>,
    ) -> Option<String> {
        let whole = self.attribute.as_deref()?;
        let own = whole.strip_prefix(element).and_then(|rest| rest.strip_prefix([':', '.', '_']));
        let name = own.unwrap_or(whole);
        let year = || {
            let date = DATES.iter().find_map(|name| get(name))?;
            date.get(..4).filter(|year| year.parse::<u16>().is_ok()).map(String::from)
        };
        let found = get(whole).or_else(|| get(own?)).filter(|value| !value.trim().is_empty());
        found.or_else(|| name.eq_ignore_ascii_case("year").then(year)?)
    }
}

/// A line of a concordance.
#[derive(Clone, Debug, Serialize)]
pub struct Occurrence {
    pub line: u64,
    pub left: String,
    pub word: String,
    pub right: String,
    pub sense: String,
    /// None where the corpus gives no score.
    pub p: Option<f32>,
}

impl Occurrence {
    pub(crate) fn new(
        sense: &str,
        p: Option<f32>,
        line: u64,
        text: &str,
        span: Range<usize>,
        width: usize,
    ) -> Self {
        let visible = |c: char| if c.is_control() || c.is_whitespace() { ' ' } else { c };
        let before = text[..span.start].trim_end();
        let from = before.char_indices().rev().take(width).last().map_or(before.len(), |c| c.0);
        Self {
            line,
            left: before[from..].chars().map(visible).collect(),
            word: text[span.clone()].chars().map(visible).collect(),
            right: text[span.end..].trim_start().chars().take(width).map(visible).collect(),
            sense: sense.chars().map(visible).collect(),
            p,
        }
    }
}
