use std::collections::BTreeMap;
use std::io::{IsTerminal, stdin};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use entydig::formats::weights;
use entydig::io::Input;
use entydig_server::Decisions;
use entydig_thesaurus::formats::STATUS;
use entydig_thesaurus::{
    Annotations, Format, LinkMethod, LinkOptions, Linker, Representation, Status, Thesaurus,
};

use crate::common::{ModelChoice, Output, one_of, say};

/// Link the words of a thesaurus to their senses
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig link thesaurus.xlsx -o linked.xlsx
  entydig link blingbring.txt --narrow -o disambiguated.txt
  entydig link thesaurus.tsv --method classifier --to skos")]
pub struct Args {
    /// A table with the columns class and word (TSV, CSV or xlsx), blingbring.txt, or swefn.xml
    thesaurus: PathBuf,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    model: ModelChoice,
    /// How senses are ranked
    #[arg(long, default_value = "auto", value_parser = one_of(LinkMethod::ALL), ignore_case = true)]
    method: LinkMethod,
    /// How a sense is represented [default: paths for the classifier, vectors for the prototype]
    #[arg(long, value_name = "KIND", value_parser = one_of(Representation::ALL), ignore_case = true)]
    representation: Option<Representation>,
    /// Train the classifier or prototype without the senses that are in several classes
    #[arg(long)]
    no_overlap: bool,
    /// Rank anew the links that an earlier run marked as automatic or unambiguous
    #[arg(long)]
    relink: bool,
    /// Apply the decisions that were made in `entydig serve`, and use them as evidence
    #[arg(long, value_name = "FILE")]
    decisions: Option<PathBuf>,
    /// Add each candidate's probability, and the words that decided the link
    #[arg(long)]
    explain: bool,
    /// Also put each entry's sense in place of the input's candidates
    #[arg(long)]
    narrow: bool,
    /// Weights for the method auto, from `entydig train links`
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// The seed of the method random
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

/// Where and how a thesaurus is written.
#[derive(clap::Args)]
pub struct Target {
    #[command(flatten)]
    pub output: Output,
    /// The output's format [default: by the extension of -o, or the input's own]
    #[arg(long, value_name = "FORMAT", value_parser = one_of(Format::ALL), ignore_case = true)]
    pub to: Option<Format>,
}

impl Target {
    pub fn format(&self) -> Option<Format> {
        self.to.or_else(|| Format::of_path(self.output.path()?))
    }

    pub fn write(&self, thesaurus: &Thesaurus, annotations: &Annotations) -> Result<()> {
        let format = self.format().unwrap_or(thesaurus.format());
        if format == Format::Xlsx && self.output.is_terminal() {
            bail!("a workbook cannot be shown here; name a file with -o, or use --to tsv");
        }
        let bytes = thesaurus.write(annotations, format)?;
        self.output.write(|out| Ok(out.write_all(&bytes)?))
    }
}

/// Reads a thesaurus from a file, or from standard input for `-`.
pub fn read(path: &Path) -> Result<Thesaurus> {
    if path != "-" {
        return Ok(Thesaurus::open(path)?);
    } else if stdin().is_terminal() {
        say("Paste a table, and end with Ctrl-D.");
    }
    Ok(Thesaurus::read(Input::new("standard input", stdin()))?)
}

impl Args {
    pub fn run(self) -> Result<()> {
        let Self { method, representation, no_overlap, relink, seed, .. } = self;
        let is_papers = matches!(method, LinkMethod::Prototype | LinkMethod::Classifier);
        if !is_papers && (no_overlap || representation.is_some()) {
            bail!("--representation and --no-overlap go with --method classifier or prototype");
        }
        let weights = self.weights.map(|path| weights::read(Input::open(&path)?)).transpose()?;
        let options = LinkOptions { method, representation, no_overlap, relink, seed, weights };
        let (thesaurus, model) = (Arc::new(read(&self.thesaurus)?), Arc::new(self.model.load()?));
        let read = |path: PathBuf| Decisions::read(&path, model.clone(), thesaurus.clone());
        let decisions = self.decisions.map(read).transpose()?;
        let linker = match &decisions {
            Some(decisions) => decisions.linker(&options)?,
            None => Linker::new(model, thesaurus, &options)?,
        };
        let mut annotations = Annotations { narrow: self.narrow, ..linker.annotations() };
        if let Some(decisions) = &decisions {
            decisions.annotate(&mut annotations);
            say(decisions.summary());
        }
        if self.explain {
            linker.explain(&mut annotations)?;
        }
        self.target.write(linker.thesaurus(), &annotations)?;
        let mut counts = BTreeMap::<_, usize>::new();
        let status = |at| Status::parse(annotations.get(STATUS, at)?);
        (0..).map_while(status).for_each(|status| *counts.entry(status).or_default() += 1);
        let counts = counts.iter().map(|(status, count)| format!("{count} {}", status.name()));
        say(format_args!("Entries: {}.", Vec::from_iter(counts).join(", ")));
        if !linker.model().lexicon().complete {
            say(
                "This model knows only the commonest ambiguous words; `entydig setup` adds the rest.",
            );
        }
        Ok(())
    }
}
