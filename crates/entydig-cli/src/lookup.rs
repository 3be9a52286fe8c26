use std::io::Write;

use anyhow::{Result, bail};
use entydig::model::Entry;

use crate::common::{ModelChoice, to_stdout};

/// Show a word's senses: glosses, descriptors, the path to the root and examples
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig lookup fil
  entydig lookup fil..4 --examples 10")]
pub struct Args {
    /// A lemma, an inflected form, a multiword or a sense id
    #[arg(required = true)]
    word: Vec<String>,
    /// How many examples to show of each sense
    #[arg(long, value_name = "N", default_value_t = 2)]
    examples: usize,
    /// Write JSON, with all examples
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelChoice,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (model, word) = (self.model.load()?, self.word.join(" "));
        let entries = model.lookup(&word);
        if entries.is_empty() {
            let advice =
                if model.lexicon().complete { "" } else { "; `entydig setup` adds all of SALDO" };
            bail!("the model {} has no word {word:?}{advice}", model.name);
        }
        to_stdout(|out| {
            if self.json {
                return Ok(writeln!(out, "{}", serde_json::to_string(&entries)?)?);
            }
            Ok(entries.iter().try_for_each(|entry| self.write(entry, out))?)
        })
    }

    fn write(&self, entry: &Entry, out: &mut dyn Write) -> std::io::Result<()> {
        let share =
            entry.share.map_or(String::new(), |share| format!(", about {:.0}%", 100.0 * share));
        let Entry { id, lemma, pos, gloss, .. } = entry;
        writeln!(
            out,
            "{}",
            format!("{id}  ({lemma}, {pos}{share})  {}", gloss.unwrap_or_default()).trim_end()
        )?;
        let lists = [
            ("path", entry.path.join(" → ")),
            ("secondary", entry.secondaries.join(" ")),
            ("cues", entry.cues.join(" ")),
        ];
        for (label, list) in lists.iter().filter(|list| !list.1.is_empty()) {
            writeln!(out, "  {label}: {list}")?;
        }
        entry
            .examples
            .iter()
            .take(self.examples)
            .try_for_each(|example| writeln!(out, "  > {example}"))?;
        writeln!(out)
    }
}
