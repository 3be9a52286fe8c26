use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use entydig::formats::{semcor, treebank};
use entydig::text::train_pos_tagger;

use crate::common::{ModelChoice, open};

/// Train a part-of-speech tagger for a model's lexicon
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig train tagger treebank.conllu -o full.tagger")]
pub struct Args {
    /// Treebanks in CoNLL-U, with UD's or Eukalyptus's tags, or SemCor. Name one twice to give it more weight
    #[arg(required = true)]
    treebanks: Vec<PathBuf>,
    /// The file to write the weights to
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Passes over the treebanks
    #[arg(long, value_name = "N", default_value_t = 12)]
    passes: usize,
    /// Running text to learn from as well, as a first tagger tags it
    #[arg(long, value_name = "FILE")]
    text: Option<PathBuf>,
    /// The model whose lexicon that first tagger uses [default: full, once it is set up]
    #[arg(long, value_name = "NAME")]
    teacher: Option<String>,
    #[command(flatten)]
    model: ModelChoice,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut sentences = Vec::new();
        for path in &self.treebanks {
            sentences.extend(match semcor::is_semcor(path) {
                true => semcor::read_tags(path)?,
                false => treebank::read(open(path)?)?,
            });
        }
        ensure!(!sentences.is_empty(), "the treebanks have no sentences");
        let mut text = String::new();
        if let Some(path) = &self.text {
            open(path)?.reader.read_to_string(&mut text).context(path.display().to_string())?;
        }
        let (student, teacher) = (self.model.load()?, entydig_sv::load(self.teacher.as_deref())?);
        Ok(train_pos_tagger(
            &student.morphology,
            &teacher.morphology,
            &sentences,
            &text,
            self.passes,
        )
        .save(&self.output)?)
    }
}
