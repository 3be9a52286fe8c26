//! Shell completions and man pages, made from the commands' own definitions.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::Shell;

use crate::Cli;
use crate::common::{say, to_stdout};

/// Write a script that completes commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig completions bash > ~/.local/share/bash-completion/completions/entydig
  entydig completions zsh > ~/.zfunc/_entydig
  entydig completions fish > ~/.config/fish/completions/entydig.fish

The folder must exist, and for zsh be in $fpath.")]
pub struct Completions {
    /// The shell to write for
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<()> {
        // The generator panics if it cannot write, as into a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "entydig", &mut script);
        to_stdout(|out| Ok(out.write_all(&script)?))
    }
}

/// Write the man page
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig man | man -l -
  entydig man --folder ~/.local/share/man/man1")]
pub struct Man {
    /// Write a page for each command into this folder
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
}

impl Man {
    pub fn run(self) -> Result<()> {
        let Some(folder) = self.folder else {
            return to_stdout(|out| Ok(clap_mangen::Man::new(Cli::command()).render(out)?));
        };
        std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .with_context(|| folder.display().to_string())?;
        say(format_args!("The pages are in {}.", folder.display()));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    /// The words of a shell line, up to any pipe or redirection.
    fn words(line: &str) -> Vec<&str> {
        let parts = line.split('"').enumerate();
        let words = parts.flat_map(|(at, part)| match at % 2 {
            0 => part.split_whitespace().collect(),
            _ => vec![part],
        });
        words.take_while(|word| !matches!(*word, "|" | "<" | ">" | "&&")).collect()
    }

    fn faults(command: &clap::Command, found: &mut Vec<String>) {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let examples = Vec::from_iter(help.lines().filter(|line| line.starts_with("  entydig ")));
        if examples.is_empty() && !command.has_subcommands() {
            found.push(format!("{} has no example", command.get_name()));
        }
        for example in examples {
            let arguments =
                crate::saldowsd::translate(words(example).iter().map(Into::into).collect());
            found.extend(Cli::try_parse_from(arguments).err().map(|e| format!("{example}: {e}")));
        }
        command.get_subcommands().for_each(|inner| faults(inner, found));
    }

    #[test]
    fn every_command_has_examples_that_parse() {
        let mut found = Vec::new();
        faults(&Cli::command(), &mut found);
        assert!(found.is_empty(), "{found:#?}");
    }
}
