//! A linked thesaurus as the classes that tagging gives to words and documents.

use std::collections::BTreeMap;
use std::sync::Arc;

use entydig::io::Input;
use entydig::lexicon::fold;
use entydig::text::Classes;
use entydig::{Error, Model, Result};

use crate::{Hierarchy, Level, Link, LinkOptions, Linker, Thesaurus};

#[derive(Clone, Debug, Default)]
pub struct ClassOptions {
    pub level: Level,
    /// Needed for the levels above Roget's heads.
    pub hierarchy: Hierarchy,
    /// What a document's classes are compared with.
    pub frequencies: Option<Frequencies>,
}

/// Classes' occurrences per token in a reference corpus.
#[derive(Clone, Debug)]
pub struct Frequencies(BTreeMap<String, f32>);

impl Frequencies {
    /// Reads lines of a name, a tab and a number.
    pub fn read(input: Input) -> Result<Self> {
        let (mut frequencies, mut is_first) = (BTreeMap::new(), true);
        input.rows(|line| {
            let (name, number) = line.trim().rsplit_once('\t').unwrap_or_default();
            let may_be_header = std::mem::take(&mut is_first);
            match number.trim().replace(',', ".").parse::<f32>() {
                Ok(share) if (0.0..=1.0).contains(&share) => {
                    _ = frequencies.insert(plain(name), share)
                }
                Err(_) if may_be_header => {}
                _ => {
                    return Err(
                        "expected a class, a tab, and its share of tokens from 0 to 1".into()
                    );
                }
            }
            Ok(())
        })?;
        Ok(Self(frequencies))
    }

    fn of(&self, name: &str) -> Option<f32> {
        self.0.get(&plain(name)).copied()
    }
}

fn plain(name: &str) -> String {
    fold(name.trim()).replace('_', " ")
}

impl Thesaurus {
    /// The classes of each sense, for [`entydig::Options::classes`]. Entries that are still
    /// ambiguous are linked first.
    pub fn into_classes(
        self,
        model: impl Into<Arc<Model>>,
        options: &ClassOptions,
    ) -> Result<Classes> {
        let mut linker = Linker::unranked(model.into(), self.into(), false);
        if linker.links().iter().any(Link::is_open) {
            linker.rank(&LinkOptions::default())?;
        }
        linker.classes(options)
    }
}

impl Linker {
    /// Like [`Thesaurus::into_classes`], by the links as they are now.
    pub fn classes(&self, options: &ClassOptions) -> Result<Classes> {
        let thesaurus = self.thesaurus();
        let names = options.hierarchy.names(thesaurus, options.level)?;
        let reference = options.frequencies.as_ref().map(|known| {
            let mut reference = BTreeMap::<&str, f32>::new();
            for (class, name) in thesaurus.classes().iter().zip(&names) {
                // A group that has no frequency of its own gets the sum of its classes'.
                match name.map(|name| (name, known.of(name), known.of(&class.name))) {
                    Some((name, Some(own), _)) => _ = reference.insert(name, own),
                    Some((name, None, Some(part))) => *reference.entry(name).or_default() += part,
                    _ => {}
                }
            }
            reference
        });
        if reference.as_ref().is_some_and(BTreeMap::is_empty) {
            let file = &thesaurus.name;
            return Err(Error::invalid(format!(
                "the frequencies name none of the classes of {file}"
            )));
        }
        let linked = self.links().iter().zip(thesaurus.entries());
        let named = linked.filter_map(|(link, entry)| Some((link, names[entry.class_index]?)));
        let members = named.flat_map(|(link, name)| link.senses.iter().map(move |&s| (s, name)));
        Ok(Classes::new(self.model().lexicon(), members, reference.as_ref()))
    }
}
