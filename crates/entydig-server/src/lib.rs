//! The HTTP API and the review page of entydig, and the file that people's decisions are kept in.
//!
//! ```no_run
//! use entydig_server::{Server, Settings};
//!
//! let settings = Settings {
//!     address: ([127, 0, 0, 1], 8765).into(),
//!     token: None,
//!     method: entydig::Method::Auto,
//!     options: entydig::Options::default(),
//!     threads: 4,
//!     thesaurus: Some("bring.xlsx".into()),
//!     decisions: "bring.decisions.sqlite".into(),
//!     reviewer: "Astrid".into(),
//! };
//! Server::bind(entydig::model::home::open("full")?, settings)?.run()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod api;
mod connections;
mod failure;
mod guard;
mod page;
mod review;
mod store;

use std::io::ErrorKind;
use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use entydig::{Error, Method, Model, Options, Result, Tagger};
use entydig_thesaurus::Thesaurus;
use tokio::sync::Semaphore;

use crate::api::{App, Shared, Taggers};
pub use crate::review::Decisions;
use crate::review::Review;
use crate::store::Store;

/// Shorter tokens can be guessed over a network.
const MIN_TOKEN: usize = 16;

pub struct Settings {
    pub address: SocketAddr,
    /// What requests must carry. An address beyond loopback needs one.
    pub token: Option<String>,
    pub method: Method,
    pub options: Options,
    pub threads: usize,
    /// The one to review. Without it, the last upload in the decisions file is opened.
    pub thesaurus: Option<PathBuf>,
    /// The decisions file, which is made if it is missing.
    pub decisions: PathBuf,
    /// Who makes the decisions that name nobody.
    pub reviewer: String,
}

/// A server that has its port and its data, and has yet to answer.
pub struct Server {
    listener: TcpListener,
    token: Option<Arc<str>>,
    app: App,
}

impl Server {
    pub fn bind(model: Model, settings: Settings) -> Result<Self> {
        let Settings { address, token, method, options, threads, reviewer, .. } = settings;
        check_token(address, token.as_deref())?;
        let listener = TcpListener::bind(address).map_err(|cause| match cause.kind() {
            ErrorKind::AddrInUse => {
                Error::invalid(format!("{address} is in use; choose another port with --port"))
            }
            _ => Error::io(address, cause),
        })?;
        let model = Arc::new(model);
        let taggers = Taggers::new(Tagger::new(model.clone(), method, options.clone())?, options)?;
        let given = settings.thesaurus.as_deref().map(Thesaurus::open).transpose()?;
        let store = Store::open_or_create(&settings.decisions)?;
        let thesaurus = match given {
            // The page then says how to get the full model.
            _ if model.graph.is_none() => None,
            None => store.upload()?.map(|u| Thesaurus::from_bytes(&u.0, u.1)).transpose()?,
            given => given,
        };
        let review = thesaurus.map(|t| Review::start(&model, t, &store)).transpose()?;
        let (review, store) = (Mutex::new(review), Mutex::new(store));
        let turns = Arc::new(Semaphore::new(threads));
        let app = App(Arc::new(Shared { model, taggers, threads, reviewer, review, store, turns }));
        Ok(Self { listener, token: token.map(Arc::from), app })
    }

    pub fn address(&self) -> std::io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Answers requests until the process ends. Whatever was acknowledged is on the disk already,
    /// so there is nothing to shut down.
    pub fn run(self) -> std::io::Result<()> {
        let mut runtime = tokio::runtime::Builder::new_multi_thread();
        let runtime = runtime.worker_threads(self.app.threads).enable_all().build()?;
        let guard = axum::middleware::from_fn_with_state(self.token, guard::guard);
        let routes = api::routes().merge(page::routes()).layer(guard).with_state(self.app);
        runtime.block_on(connections::serve(self.listener, routes))
    }
}

fn check_token(address: SocketAddr, token: Option<&str>) -> Result<()> {
    match token {
        None if !address.ip().is_loopback() => Err(Error::invalid(format!(
            "listening on {} lets others in, so it needs a token; set ENTYDIG_TOKEN",
            address.ip()
        ))),
        Some(token) if token.len() < MIN_TOKEN || !token.chars().all(|c| c.is_ascii_graphic()) => {
            Err(Error::invalid(format!(
                "a token needs at least {MIN_TOKEN} ASCII letters, digits or marks, and no spaces"
            )))
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_goes_without_a_token() {
        let check = |address: &str, token| check_token(address.parse().unwrap(), token).is_ok();
        assert!(check("127.0.0.1:80", None) && check("[::1]:80", None));
        assert!(!check("0.0.0.0:80", None) && !check("[::]:80", None));
        assert!(check("0.0.0.0:80", Some("0123456789abcdef")));
        assert!(!check("0.0.0.0:80", Some("")) && !check("0.0.0.0:80", Some("short")));
    }
}
