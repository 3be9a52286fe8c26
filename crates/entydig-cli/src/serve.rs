use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

use anyhow::Result;
use entydig::Method;
use entydig::io::without_compression;
use entydig::model::home;
use entydig_server::{Server, Settings};

use crate::common::{ModelChoice, one_of, say, threads, to_stdout};
use crate::tag::MethodOptions;

/// Serve the review page and the HTTP API
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig serve
  entydig serve bring.xlsx --reviewer Astrid
  ENTYDIG_TOKEN=$(openssl rand -hex 16) entydig serve --host 0.0.0.0")]
pub struct Args {
    /// The thesaurus to review [default: the one that was last uploaded, if any]
    thesaurus: Option<PathBuf>,
    /// The SQLite file for decisions [default: NAME.decisions.sqlite beside the thesaurus, or
    /// decisions.sqlite in the data folder]
    #[arg(long, value_name = "FILE")]
    decisions: Option<PathBuf>,
    /// Who makes the decisions, unless the page is given another name [default: your login name]
    #[arg(long, value_name = "NAME")]
    reviewer: Option<String>,
    /// The port; 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = 8765)]
    port: u16,
    /// The IP address to listen on. Beyond loopback it needs a token
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    host: IpAddr,
    /// What requests must carry. Prefer the variable: other users can read a command line
    #[arg(long, env = "ENTYDIG_TOKEN", hide_env_values = true)]
    token: Option<String>,
    #[command(flatten)]
    model: ModelChoice,
    /// How the senses in text are ranked
    #[arg(long, default_value = "auto", value_parser = one_of(Method::ALL), ignore_case = true)]
    method: Method,
    #[command(flatten)]
    tuning: MethodOptions,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let model = self.model.load()?;
        if self.thesaurus.is_some() && model.graph.is_none() {
            say(model.lacks("Review", "all of the lexicon", "entydig setup"));
        }
        let decisions = match (self.decisions, &self.thesaurus) {
            (Some(path), _) => path,
            (None, Some(path)) => {
                path.with_file_name(without_compression(path).with_extension("decisions.sqlite"))
            }
            (None, None) => home::writable()?.join("decisions.sqlite"),
        };
        let login = || ["USER", "USERNAME"].into_iter().find_map(|name| std::env::var(name).ok());
        let settings = Settings {
            address: SocketAddr::new(self.host, self.port),
            token: self.token,
            method: self.method,
            options: self.tuning.options(),
            threads: threads(),
            thesaurus: self.thesaurus,
            decisions: decisions.clone(),
            reviewer: self.reviewer.or_else(login).unwrap_or_else(|| "anonymous".into()),
        };
        let server = Server::bind(model, settings)?;
        say(format_args!(
            "Decisions are kept in {}. Open this address in a browser, and stop with Ctrl-C.",
            decisions.display()
        ));
        to_stdout(|out| Ok(writeln!(out, "http://{}/", server.address()?)?))?;
        Ok(server.run()?)
    }
}
