//! The `entydig` command, as a library so that other packages can ship it.
//!
//! ```no_run
//! let line = ["entydig", "tag", "corpus.txt", "-o", "corpus.conllu"];
//! std::process::exit(entydig_cli::run(line.map(Into::into)).into());
//! ```

mod add;
mod check;
mod common;
mod encoder;
mod eval;
mod export;
mod link;
mod lookup;
mod manual;
mod overwrite;
mod saldowsd;
mod serve;
mod setup;
mod setup_wordnet;
mod similarity;
mod suggest;
mod tag;
mod thesaurus;
mod train;
mod ukb;
mod usage;

use std::ffi::OsString;
use std::io;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

/// Tells which sense of a word is meant.
#[derive(Parser)]
#[command(name = "entydig", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", display_order = 900)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    Tag(tag::Args),
    Concordance(usage::concordance::Args),
    Frequencies(usage::frequencies::Args),
    Lookup(lookup::Args),
    Link(link::Args),
    Suggest(suggest::Args),
    Similarity(similarity::Args),
    #[command(subcommand)]
    Thesaurus(thesaurus::Command),
    Serve(serve::Args),
    Setup(setup::Args),
    Add(add::Args),
    Eval(eval::Args),
    #[command(subcommand)]
    Train(train::Command),
    Check(check::Args),
    Export(export::Args),
    Saldowsd(saldowsd::Args),
    Ukb(ukb::Args),
    Completions(manual::Completions),
    Man(manual::Man),
}

/// Runs a command line, the program's name first, and returns the exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments = saldowsd::translate(arguments.into_iter().collect());
    let matches = match Cli::command().try_get_matches_from(arguments) {
        Ok(matches) => matches,
        Err(error) => {
            let _ = error.print();
            return error.exit_code() as u8;
        }
    };
    match dispatch(&matches) {
        Err(error) if !is_closed_pipe(&error) => {
            common::say(format_args!("error: {error:#}"));
            1
        }
        _ => 0,
    }
}

fn dispatch(matches: &ArgMatches) -> anyhow::Result<()> {
    let Cli { command, threads } = Cli::from_arg_matches(matches)?;
    overwrite::check(matches)?;
    if let Some(count) = threads {
        common::limit_threads(count.into())?;
    }
    match command {
        Command::Tag(args) => args.run(),
        Command::Concordance(args) => args.run(),
        Command::Frequencies(args) => args.run(),
        Command::Completions(args) => args.run(),
        Command::Man(args) => args.run(),
        Command::Lookup(args) => args.run(),
        Command::Link(args) => args.run(),
        Command::Suggest(args) => args.run(),
        Command::Similarity(args) => args.run(),
        Command::Thesaurus(command) => command.run(),
        Command::Serve(args) => args.run(),
        Command::Setup(args) => args.run(),
        Command::Add(args) => args.run(),
        Command::Eval(args) => args.run(),
        Command::Train(command) => command.run(),
        Command::Check(args) => args.run(),
        Command::Export(args) => args.run(),
        Command::Saldowsd(args) => args.run(),
        Command::Ukb(args) => args.run(),
    }
}

/// A reader that has seen enough, such as `head`, is no fault.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    common::unnamed_io(error).is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
