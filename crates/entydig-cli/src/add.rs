use std::path::PathBuf;

use anyhow::{Result, ensure};
use entydig::formats::corpus;
use entydig::formats::profiles::ProfileFile;
use entydig::io::extension;
use entydig::model::home;

use crate::common::{ModelChoice, say};

/// Make a model that also knows your own annotated corpora or profiles
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig add corrections.jsonl medicine.txt --name mine
  entydig tag --model mine notes.txt")]
pub struct Args {
    /// Sense-annotated corpora, and profile files (*.txt) or folders of them
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The new model's name. If that model exists and --model is not given, it is added to
    #[arg(long)]
    name: String,
    #[command(flatten)]
    model: ModelChoice,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let name = &self.name;
        ensure!(
            name != entydig_sv::setup::NAME,
            "`entydig setup` replaces the model {name}; choose another name"
        );
        let (path, _turn) = (home::path(name)?, crate::setup::wait_for_turn()?);
        let exists = path.exists();
        ensure!(
            !exists || self.model.model.as_ref().is_none_or(|base| base == name),
            "there is a model {name} already; leave out --model to add to it, or choose another name"
        );
        let mut model = if exists { home::open(name)? } else { self.model.load()? };
        let (mut profiles, lexicon) = (model.profiles.to_set(), model.lexicon());
        for path in &self.files {
            if path.is_dir() || extension(path) == "txt" {
                let before = profiles.senses.clone();
                for file in ProfileFile::read_all(path)? {
                    file.add_to(&mut profiles, lexicon)?;
                }
                let changed = profiles.senses.iter().filter(|new| before.get(new.0) != Some(new.1));
                say(format_args!(
                    "{}: new or changed profiles: {}",
                    path.display(),
                    changed.count()
                ));
                continue;
            }
            let mut reader = corpus::Reader::default();
            reader.model = Some(&model);
            let (corpus, mut unknown) = (reader.read(path)?.0, Vec::new());
            let known = Vec::from_iter(
                corpus.examples(lexicon).filter_map(|e| e.map_err(|id| unknown.push(id)).ok()),
            );
            let path = path.display();
            ensure!(!known.is_empty(), "the model {} has none of the senses in {path}", model.name);
            say(format_args!("{path}: {} new examples", profiles.observe(known)));
            if let Some(first) = unknown.first() {
                say(format_args!(
                    "{path}: skipped {} with senses that the model lacks, such as {first}",
                    unknown.len()
                ));
            }
        }
        model.set_profiles(&profiles)?;
        model.name.clone_from(name);
        say(format_args!(
            "The model is at {}. Use it with --model {name}.",
            home::save(&model)?.display()
        ));
        Ok(())
    }
}
