//! The levels of Roget's Thesaurus above its heads.

use std::path::Path;

use entydig::formats::xml::{self, Node};
use entydig::io::Input;
use entydig::lexicon::fold;
use entydig::{Error, Result};
use rustc_hash::FxHashMap;

use crate::{Class, Thesaurus};

/// A way to name a class: as the thesaurus does, or by a group that it is in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    #[default]
    Class,
    Head,
    Subsection,
    Section,
    /// Roget's own classes, the topmost groups.
    Top,
}

impl Level {
    /// The names of Roget's levels are Sparv's.
    pub const ALL: &[(Self, &str)] = &[
        (Self::Class, "class"),
        (Self::Head, "roget_head"),
        (Self::Subsection, "roget_subsection"),
        (Self::Section, "roget_section"),
        (Self::Top, "roget_class"),
    ];
}

/// A group's number in its hierarchy, and its name, which need not be its alone.
pub type Group = (usize, String);

#[derive(Clone, Debug, Default)]
pub struct Hierarchy {
    /// By a head's number and by its name: the head, subsection, section and class.
    heads: FxHashMap<String, [Group; 4]>,
}

impl Hierarchy {
    /// Reads Sparv's `roget_hierarchy.xml`. A name that two heads share stands for the first.
    pub fn open(path: &Path) -> Result<Self> {
        let (mut heads, mut open, mut count) = (FxHashMap::default(), <[Group; 4]>::default(), 0);
        xml::walk(Input::open(path)?, &["RogetHierarchy"], |node| {
            let Node::Open(element) = node else { return Ok(()) };
            let levels = ["headword", "subsection", "section", "class"];
            let Some(level) = levels.iter().position(|name| *name == element.name()) else {
                return Ok(());
            };
            count += 1;
            // A group without subgroups stands for them too.
            open[..=level].fill((count, element.required("name")?.into_owned()));
            if level == 0 {
                for name in element.attribute("number")?.iter().map(|n| &**n).chain([&*open[0].1]) {
                    heads.entry(fold(name)).or_insert_with(|| open.clone());
                }
            }
            Ok(())
        })?;
        Ok(Self { heads })
    }

    /// The groups that a class is in, from its head upwards.
    pub fn groups(&self, class: &Class) -> Option<&[Group; 4]> {
        self.heads.get(fold(&class.roget).replace('_', " ").trim_start_matches('0'))
    }

    /// Each class's name at a level; none where its head is missing or unknown. Only the levels
    /// above heads need a hierarchy that has been read.
    pub fn names<'a>(
        &'a self,
        thesaurus: &'a Thesaurus,
        level: Level,
    ) -> Result<Vec<Option<&'a str>>> {
        let name = |class: &'a Class| match (level, self.groups(class)) {
            (Level::Class, _) => Some(&*class.name),
            (_, Some(groups)) => Some(&*groups[level as usize - 1].1),
            (Level::Head, None) => Some(&*class.roget).filter(|head| !head.is_empty()),
            _ => None,
        };
        let (names, file) = (Vec::from_iter(thesaurus.classes().iter().map(name)), &thesaurus.name);
        if names.iter().any(Option::is_some) {
            return Ok(names);
        }
        Err(Error::invalid(if thesaurus.classes().iter().all(|class| class.roget.is_empty()) {
            format!("{file} names no Roget heads; give them in a column named roget")
        } else if self.heads.is_empty() {
            "the levels above Roget's heads need a hierarchy, such as Sparv's roget_hierarchy.xml"
                .into()
        } else {
            format!("the hierarchy has none of the Roget heads that {file} names")
        }))
    }
}
