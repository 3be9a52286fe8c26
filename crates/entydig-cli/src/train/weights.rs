use std::path::PathBuf;

use anyhow::Result;
use entydig::corpus::Corpus;
use entydig::eval::tune;
use entydig::formats::weights;
use entydig::{Method, Tagger};

use crate::common::{ModelChoice, one_of, say};
use crate::eval::Corpora;

/// Fit the weights that combine a method's evidence
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig train weights dev.jsonl --also-raw -o weights.json")]
pub struct Args {
    #[command(flatten)]
    corpora: Corpora,
    /// The file to write the weights to, as JSON
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Fit on the corpora's bare text as well, where lemmas must be told apart too
    #[arg(long)]
    also_raw: bool,
    /// The method to fit
    #[arg(long, default_value = "auto", value_parser = one_of(Method::ALL), ignore_case = true)]
    method: Method,
    #[command(flatten)]
    model: ModelChoice,
    #[command(flatten)]
    encoder: crate::encoder::EncoderOptions,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let model = self.model.load()?;
        let mut corpora = self.corpora.read(&model)?;
        if self.also_raw {
            corpora.extend(Vec::from_iter(corpora.iter().map(Corpus::raw)));
        }
        let tuning = tune(&mut Tagger::new(model, self.method, self.encoder.options())?, &corpora)?;
        for (stage, (accuracy, loss)) in (1..).zip(&tuning.stages) {
            let (percent, n) = (100.0 * accuracy.value, accuracy.n);
            say(format_args!(
                "stage {stage}: {percent:.1}% of {n} right, log loss {loss:.4}, cross-validated by lemma"
            ));
        }
        Ok(weights::write(&tuning.weights, &self.output)?)
    }
}
