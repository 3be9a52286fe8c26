use std::path::PathBuf;

use anyhow::{Result, bail};
use entydig_thesaurus::suggest::{SuggestOptions, Suggester};
use entydig_thesaurus::{Annotations, Format, LinkOptions, Linker};

use crate::common::{ModelChoice, probability, say};
use crate::link::{Target, read};

/// Suggest classes for words that a thesaurus lacks
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig suggest thesaurus.tsv dator mobiltelefon fil..4
  entydig suggest thesaurus.tsv --top 1 --threshold 0.8 -o proposals.tsv
  entydig suggest thesaurus.xlsx --enlarge -o enlarged.xlsx")]
pub struct Args {
    /// A thesaurus in any format that `link` reads, linked or not
    thesaurus: PathBuf,
    /// Words or sense ids [default: every sense that the thesaurus lacks]
    #[arg(value_name = "WORD")]
    words: Vec<String>,
    /// The most classes for each sense
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..=24))]
    top: u8,
    /// The least probability of a class [default: 0, or 0.5 with --enlarge]
    #[arg(long, value_name = "P", value_parser = probability)]
    threshold: Option<f32>,
    /// Write the linked thesaurus with the suggestions as entries, in place of a list
    #[arg(long)]
    enlarge: bool,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    model: ModelChoice,
}

impl Args {
    pub fn run(self) -> Result<()> {
        if !self.enlarge && self.target.format().is_some_and(|format| format != Format::Tsv) {
            bail!("the list of suggestions is TSV; other formats go with --enlarge");
        }
        let thesaurus = read(&self.thesaurus)?;
        let linker = Linker::new(self.model.load()?, thesaurus, &LinkOptions::default())?;
        let suggester = Suggester::new(&linker)?;
        let subjects = match self.words.is_empty() {
            true => suggester.missing(),
            false => suggester.subjects_of(self.words.iter().map(String::as_str))?,
        };
        let threshold = self.threshold.unwrap_or(if self.enlarge { 0.5 } else { 0.0 });
        let found =
            suggester.suggest(&subjects, SuggestOptions { top: self.top.into(), threshold });
        if !self.enlarge {
            return self
                .target
                .output
                .write(|out| Ok(suggester.write_list(&subjects, &found, out)?));
        }
        let additions = suggester.additions(&subjects, &found);
        let count = additions.len();
        self.target
            .write(linker.thesaurus(), &Annotations { additions, ..linker.annotations() })?;
        say(format_args!("Entries proposed: {count}."));
        Ok(())
    }
}
