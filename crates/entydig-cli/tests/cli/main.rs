//! The command line, run as users run it.

mod setup;
mod support;
