use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use entydig::formats::saldowsd::{self, VectorWsd, Vectors};
use entydig::io::Input;

use crate::common::{threads, to_stdout};

const NAME: &str = "saldowsd";
/// The Java tool's options, and what they are called here.
const JAVA: [(&str, &str); 9] = [
    ("-format", "--format"),
    ("-svFile", "--sv-file"),
    ("-cvFile", "--cv-file"),
    ("-s1Prior", "--s1-prior"),
    ("-decay", "--decay"),
    ("-contextWidth", "--context-width"),
    ("-batchSize", "--batch-size"),
    ("-maxSen", "--max-sen"),
    ("-saldo", "--saldo"),
];

/// Score senses with saldowsd's files, flags and output
#[derive(clap::Args)]
#[command(version, args_override_self = true)]
#[command(after_help = "The Java tool's spellings work too, and so does a link named saldowsd.

Examples:
  entydig saldowsd --format tab vector-wsd --sv-file S.bin --cv-file C.bin --s1-prior 1 --decay --context-width 10 < in.tsv
  entydig saldowsd -appName=se.gu.spraakbanken.wsd.FirstSenseWSD -format=tab < in.tsv")]
pub struct Args {
    /// How to score (-appName)
    #[arg(requires_ifs = ["sv_file", "cv_file", "context_width"].map(|id| ("vector-wsd", id)))]
    application: Application,
    /// The format of input and output; both names mean the same
    #[arg(long, default_value = "tab", value_parser = ["tab", "eval"])]
    format: String,
    /// Sense vectors, keyed by sense id
    #[arg(long, value_name = "FILE")]
    sv_file: Option<PathBuf>,
    /// Context vectors, keyed by short lemgram
    #[arg(long, value_name = "FILE")]
    cv_file: Option<PathBuf>,
    /// What is added to the score of the first sense
    #[arg(long, value_name = "X", default_value_t = 0.0, allow_negative_numbers = true)]
    s1_prior: f32,
    /// Give nearer rows more weight
    #[arg(long, num_args = 0..=1, require_equals = true, ignore_case = true)]
    #[arg(default_value_t = false, default_missing_value = "true", action = clap::ArgAction::Set)]
    decay: bool,
    /// Rows of context to each side
    #[arg(long, value_name = "N")]
    context_width: Option<usize>,
    /// Stop after this many sentences
    #[arg(long, value_name = "N")]
    max_sen: Option<u64>,
    /// Accepted and ignored
    #[arg(long, value_name = "N")]
    batch_size: Option<u64>,
    /// Accepted and ignored: the input has the candidate senses
    #[arg(long, value_name = "FILE")]
    saldo: Option<PathBuf>,
    /// Accepted and ignored: only errors go to standard error
    #[arg(short, long, action = clap::ArgAction::Count)]
    verbose: u8,
}

#[derive(Clone, clap::ValueEnum)]
enum Application {
    VectorWsd,
    FirstSense,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let method = match (self.application, self.sv_file, self.cv_file, self.context_width) {
            (Application::VectorWsd, Some(senses), Some(contexts), Some(width)) => {
                let vectors = Vectors::open(&senses, &contexts)?;
                Some(VectorWsd { vectors, prior: self.s1_prior, decay: self.decay, width })
            }
            _ => None,
        };
        to_stdout(|out| {
            Ok(saldowsd::run(method.as_ref(), Input::stdin(), self.max_sen, threads(), out)?)
        })
    }
}

/// A command line for saldowsd, by the program's name or by its command, in this one's spelling.
pub fn translate(mut arguments: Vec<OsString>) -> Vec<OsString> {
    if arguments
        .first()
        .is_some_and(|name| Path::new(name).file_stem().is_some_and(|stem| stem == NAME))
    {
        arguments.splice(..1, ["entydig".into(), NAME.into()]);
    }
    if arguments.get(1).is_some_and(|command| command == NAME) {
        for argument in &mut arguments[2..] {
            if let Some(own) = argument.to_str().and_then(from_java) {
                *argument = own.into();
            }
        }
    }
    arguments
}

fn from_java(argument: &str) -> Option<String> {
    let (flag, value) = argument.split_once('=').unwrap_or((argument, "true"));
    match (flag, value.trim_start_matches("se.gu.spraakbanken.wsd.")) {
        ("-appName", "VectorWSD") => Some("vector-wsd".into()),
        ("-appName", "FirstSenseWSD") => Some("first-sense".into()),
        ("-appName", _) => Some(value.into()),
        ("-verbose", _) => Some("--verbose".into()),
        _ => match JAVA.iter().find(|names| names.0 == flag) {
            Some((_, own)) => Some(format!("{own}={value}")),
            // As a long option, an unknown one is named in full in the error.
            None => (flag.len() > 4
                && flag.starts_with('-')
                && flag[1..].starts_with(char::is_alphabetic))
            .then(|| format!("-{argument}")),
        },
    }
}
