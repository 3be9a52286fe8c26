use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use entydig::Model;
use entydig::io::Input;
use entydig::text::Classes;
use entydig_thesaurus::{ClassOptions, Frequencies, Hierarchy, Level, Thesaurus};

use crate::common::one_of;

/// Options for tagging with a thesaurus's classes.
#[derive(clap::Args)]
#[command(next_help_heading = "Classes")]
pub struct ClassChoice {
    /// Give each word the classes of its sense in this thesaurus, and each document its dominant ones
    #[arg(long, value_name = "LINKED")]
    classes: Option<PathBuf>,
    /// What to name the classes by [default: class]
    #[arg(long, requires = "classes", value_parser = one_of(Level::ALL), ignore_case = true)]
    level: Option<Level>,
    /// Roget's upper levels (roget_hierarchy.xml)
    #[arg(long, value_name = "FILE", requires = "classes")]
    hierarchy: Option<PathBuf>,
    /// Each class's share of a reference corpus's tokens, which dominance is measured against
    #[arg(long, value_name = "FILE", requires = "classes")]
    class_frequencies: Option<PathBuf>,
}

impl ClassChoice {
    pub fn load(&self, model: &Model) -> Result<Option<Arc<Classes>>> {
        let Some(path) = &self.classes else { return Ok(None) };
        let frequencies = |path: &PathBuf| Frequencies::read(Input::open(path)?);
        let options = ClassOptions {
            level: self.level.unwrap_or_default(),
            hierarchy: self
                .hierarchy
                .as_deref()
                .map(Hierarchy::open)
                .transpose()?
                .unwrap_or_default(),
            frequencies: self.class_frequencies.as_ref().map(frequencies).transpose()?,
        };
        Ok(Some(Thesaurus::open(path)?.into_classes(model.clone(), &options)?.into()))
    }
}
