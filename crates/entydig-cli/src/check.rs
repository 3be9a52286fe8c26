use std::path::PathBuf;

use anyhow::{Result, ensure};
use entydig::formats::profiles::ProfileFile;
use entydig::profile_check::{confusions, faults};

use crate::common::{ModelChoice, say, to_stdout};

/// Check profile files: ids, shares, marks and forms, and examples that score as a sibling sense
#[derive(clap::Args)]
#[command(after_help = "Example:
  entydig check crates/entydig-sv/profiles --siblings 0.9")]
pub struct Args {
    /// A profile file, or a folder of them
    path: PathBuf,
    /// Also list examples that, when held out, go to a sibling sense with this probability or more
    #[arg(long, value_name = "P", value_parser = crate::common::probability, num_args = 0..=1, default_missing_value = "0.9")]
    siblings: Option<f32>,
    #[command(flatten)]
    model: ModelChoice,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (model, files) = (self.model.load()?, ProfileFile::read_all(&self.path)?);
        let faults = Vec::from_iter(files.iter().flat_map(|file| faults(file, &model)));
        to_stdout(|out| Ok(faults.iter().try_for_each(|fault| writeln!(out, "{fault}"))?))?;
        ensure!(faults.is_empty(), "faults found: {}", faults.len());
        if let Some(limit) = self.siblings {
            let found = confusions(&files, &model, limit)?;
            to_stdout(|out| {
                Ok(found.iter().try_for_each(|finding| writeln!(out, "{finding}"))?)
            })?;
        }
        let senses: usize =
            files.iter().flat_map(|file| &file.lemmas).map(|lemma| lemma.senses.len()).sum();
        say(format_args!("No faults in {senses} profiles."));
        Ok(())
    }
}
