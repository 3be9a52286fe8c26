//! How often senses are used in a tagged corpus, by group.
//!
//! [`formats::occurrences`](crate::formats::occurrences) finds them in files.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::Result;
use crate::chart::{Chart, MAX_SERIES, Point, Series};
use crate::formats::occurrences::Event;

/// The counts in one part of a corpus.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Counts {
    pub tokens: u64,
    pub senses: BTreeMap<String, u64>,
}

/// What a table or chart of frequencies shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Count,
    PerMillion,
    /// Per cent of the occurrences of all the senses.
    Share,
}

impl Measure {
    pub const ALL: &[(Self, &str)] =
        &[(Self::Count, "count"), (Self::PerMillion, "per-million"), (Self::Share, "share")];

    pub fn of(self, sense: &str, counts: &Counts) -> f64 {
        let count = counts.senses.get(sense).map_or(0.0, |&count| count as f64);
        match self {
            Self::Count => count,
            Self::PerMillion => 1e6 * count / counts.tokens.max(1) as f64,
            Self::Share => 100.0 * count / counts.senses.values().sum::<u64>().max(1) as f64,
        }
    }
}

/// Counts by group, such as a file or a year.
#[derive(Clone, Debug, Default)]
pub struct Frequencies(BTreeMap<String, Counts>);

impl Frequencies {
    /// The group of what lacks the attribute.
    pub const NO_GROUP: &str = "(none)";

    pub fn add(&mut self, group: &str, event: Event) {
        if !self.0.contains_key(group) {
            self.0.insert(group.to_owned(), Counts::default());
        }
        let counts = self.0.get_mut(group).expect("it was just added");
        match event {
            Event::Tokens(count) => counts.tokens += count as u64,
            Event::Occurrence(found) => *counts.senses.entry(found.sense).or_default() += 1,
        }
    }

    /// Numbers in their order, and then names in theirs.
    pub fn groups(&self) -> Vec<(&str, &Counts)> {
        let mut groups =
            Vec::from_iter(self.0.iter().map(|(name, counts)| (name.as_str(), counts)));
        groups.sort_by_key(|group| group.0.parse::<i64>().unwrap_or(i64::MAX));
        groups
    }

    /// The senses that occur, the commonest first.
    pub fn senses(&self) -> Vec<&str> {
        let all = BTreeSet::from_iter(self.0.values().flat_map(|counts| counts.senses.keys()));
        let mut senses = Vec::from_iter(all.into_iter().map(String::as_str));
        let total = |sense: &str| self.0.values().filter_map(|c| c.senses.get(sense)).sum::<u64>();
        senses.sort_by_cached_key(|sense| std::cmp::Reverse(total(sense)));
        senses
    }

    /// An SVG chart of the commonest senses: lines if the groups are numbers, and otherwise bars.
    pub fn chart(&self, title: &str, measure: Measure) -> Result<String> {
        let mut groups = self.groups();
        let named = groups.iter().filter(|group| group.0 != Self::NO_GROUP);
        let places = named.map(|group| group.0.parse().ok().map(|n: i32| f64::from(n)));
        let places = Option::<Vec<f64>>::from_iter(places).filter(|places| places.len() > 2);
        groups.truncate(places.as_ref().map_or(groups.len(), Vec::len));
        let series = self.senses().into_iter().take(MAX_SERIES).map(|sense| {
            let point = |group: &(&str, &Counts)| Point {
                value: measure.of(sense, group.1),
                interval: None,
            };
            Series { name: sense.to_owned(), points: groups.iter().map(point).collect() }
        });
        let unit = match measure {
            Measure::Count => "occurrences",
            Measure::PerMillion => "per million tokens",
            Measure::Share => "% of occurrences",
        };
        let names = groups.iter().map(|group| group.0.to_owned()).collect();
        let chart = Chart {
            title: title.into(),
            unit: unit.into(),
            groups: names,
            series: series.collect(),
        };
        places.map_or_else(|| chart.bars(), |places| chart.lines(&places))
    }
}
