//! The command line, run as users run it.

mod encoder;
mod profiles;
mod saldowsd;
mod setup;
mod support;
mod tag;
mod thesaurus;
mod ukb;
mod vectors;
