//! The command line, run as users run it.

mod encoder;
mod profiles;
mod setup;
mod support;
mod tag;
mod thesaurus;
mod ukb;
