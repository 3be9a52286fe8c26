mod formats;
mod linking;
mod suggesting;
mod support;
mod workbooks;
