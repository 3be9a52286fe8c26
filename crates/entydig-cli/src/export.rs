use std::path::PathBuf;

use anyhow::Result;
use entydig::Method;
use entydig::formats::saldowsd;
use entydig::formats::word2vec::Layout;
use entydig::sense_vectors::SenseVectors;

use crate::common::{ModelChoice, one_of};

/// Write a method's trained vectors in the layout that saldowsd reads
#[derive(clap::Args)]
#[command(after_help = "Example:
  entydig export pp vectors")]
pub struct Args {
    /// The method whose vectors to write
    #[arg(value_parser = one_of(SenseVectors::METHODS), ignore_case = true)]
    method: Method,
    /// The folder to write senses.bin and contexts.bin in
    folder: PathBuf,
    /// Write word2vec's text format, in senses.txt and contexts.txt
    #[arg(long)]
    text: bool,
    #[command(flatten)]
    model: ModelChoice,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let model = self.model.load()?;
        let layout = if self.text { Layout::Text } else { Layout::Binary };
        Ok(saldowsd::export(
            &SenseVectors::open(&model, self.method)?,
            &model,
            &self.folder,
            layout,
        )?)
    }
}
