//! The command line, run as users run it.

mod profiles;
mod setup;
mod support;
mod tag;
mod ukb;
