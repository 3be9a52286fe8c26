mod classes;
mod destination;
mod options;

use std::io::IsTerminal;
use std::path::{PathBuf, is_separator};

use anyhow::{Result, bail};
use entydig::formats::tagging::{Conversion, Pipeline};
use entydig::formats::{Columns, Format, Labels, folder};
use entydig::{Method, Tagger};
pub use options::MethodOptions;

use crate::common::{ModelChoice, Output, one_of, say, threads};

/// Tag text with word senses
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig tag --text \"Han spelar i ett band.\"
  entydig tag corpus.txt.gz -o corpus.conllu
  entydig tag parsed.conllu --explain --threshold 0.8
  entydig tag export.xml.bz2 -o tagged.xml.zst
  entydig tag corpus.vrt --columns word,pos,msd,lemma,lex,sense
  entydig tag texts/ -o tagged/ --compress gz")]
pub struct Args {
    /// Files to tag, plain or compressed, or folders of them; -o may then be a folder [default: standard input]
    files: Vec<PathBuf>,
    /// Tag this text
    #[arg(long, conflicts_with = "files", allow_hyphen_values = true)]
    text: Option<String>,
    /// The input's format [default: by its extension, or text]
    #[arg(long, value_parser = one_of(Format::ALL), ignore_case = true)]
    format: Option<Format>,
    /// The output's format [default: by the extension of -o, or the input's own; for text, conllu,
    /// or a readable view on a terminal]
    #[arg(long, value_name = "FORMAT", value_parser = one_of(Format::ALL), ignore_case = true)]
    to: Option<Format>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    model: ModelChoice,
    /// How senses are ranked
    #[arg(long, default_value = "auto", value_parser = one_of(Method::ALL), ignore_case = true)]
    method: Method,
    #[command(flatten)]
    tuning: MethodOptions,
    /// Show the words that decided each choice
    #[arg(long)]
    explain: bool,
    /// Keep the senses that CoNLL-U, XML or VRT input has, and let them inform their neighbours
    #[arg(long)]
    pin: bool,
    /// Find candidate senses anew, rather than rank those that XML or VRT input lists
    #[arg(long, conflicts_with = "pin")]
    own_candidates: bool,
    /// The names of VRT's columns, such as word,pos,lemma,sense [default: from its header]
    #[arg(long, value_name = "NAMES")]
    columns: Option<Columns>,
    /// How to compress the files of an output folder [default: each as its input]
    #[arg(long, value_name = "KIND", value_parser = ["gz", "bz2", "zst", "none"], requires = "output")]
    compress: Option<String>,
    /// Tag again the files that an output folder has finished
    #[arg(long, requires = "output")]
    again: bool,
    /// Skip and count records that cannot be read
    #[arg(long)]
    skip_bad: bool,
    #[command(flatten)]
    classes: classes::ClassChoice,
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        self.check_names()?;
        if self.files.is_empty() {
            if self.text.is_none() && std::io::stdin().is_terminal() {
                say("Type or paste text, and end with Ctrl-D.");
            }
            self.files.push("-".into());
        }
        let (model, mut options) = (self.model.load()?, self.tuning.options());
        options.explain = self.explain;
        options.classes = self.classes.load(&model)?;
        let tagger = Tagger::new(model, self.method, options)?;
        let mut pipeline = Pipeline::new(&tagger, threads());
        pipeline.columns = self.columns.unwrap_or_default();
        let (files, passed) = folder::find(&self.files, self.format, self.output.path())?;
        if passed > 0 {
            say(format_args!("Passed over {passed} files of unknown kind; --format takes all."));
        }
        match self.output_folder() {
            Some(folder) => self.to_folder(&mut pipeline, &files, folder)?,
            None => self.to_stream(&mut pipeline, &files)?,
        }
        if pipeline.totals.unnamed_columns {
            say(
                "Only the words of the VRT were read; name its columns with --columns to use the rest.",
            );
        }
        if let Some(first) = pipeline.totals.first_skipped {
            say(format_args!(
                "Skipped {} of the records. The first: {first}",
                pipeline.totals.skipped
            ));
        }
        if self.model.model.is_none() && !tagger.lexicon().complete {
            say(
                "The embedded model knows the commonest ambiguous words; `entydig setup` adds all of SALDO, compounds and word vectors.",
            );
        }
        Ok(())
    }

    fn check_names(&self) -> Result<()> {
        if let [only] = &self.files[..]
            && only.to_str().is_some_and(|name| name.contains(' ') && !name.contains(is_separator))
            && !only.exists()
        {
            bail!("there is no file {only:?}; to tag those words, put --text before them");
        }
        let extension = self.output.extension();
        if self.to.is_none() && matches!(extension.as_str(), "csv" | "xlsx") {
            bail!(
                "tag writes no .{extension} files; end the name in .conllu, .jsonl, .xml or .vrt"
            );
        }
        Ok(())
    }

    fn conversion(&self, from: Format, to: Format) -> Conversion {
        let labels = match (self.pin, self.own_candidates) {
            (true, _) => Labels::Pin,
            (_, true) => Labels::Replace,
            _ => Labels::Ignore,
        };
        Conversion { from, to, labels, skip_bad: self.skip_bad }
    }
}
