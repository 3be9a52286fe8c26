//! Letting Ctrl-C stop work that runs without the GIL.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::error::OrRaise;

/// Taking the GIL may mean waiting for another thread, so it is done seldom.
const INTERVAL: Duration = Duration::from_millis(50);

/// Runs Python's signal handlers between steps of work. Only the calling thread can do that.
pub struct Signals {
    checked: Instant,
    pub raised: Option<PyErr>,
}

impl Signals {
    pub fn new() -> Self {
        Self { checked: Instant::now(), raised: None }
    }

    /// Fails if a handler raised an exception, which is then in `raised`.
    pub fn check(&mut self) -> entydig::Result<()> {
        if self.raised.is_none() && self.checked.elapsed() > INTERVAL {
            self.raised = Python::attach(|py| py.check_signals()).err();
            self.checked = Instant::now();
        }
        self.raised.as_ref().map_or(Ok(()), |_| Err(entydig::Error::invalid("interrupted")))
    }
}

/// Waits for work that has no steps to stop between. After Ctrl-C it runs on unseen until it is
/// done, so it must leave the caller's files alone.
pub fn wait_for<T: Send + 'static>(
    py: Python,
    work: impl FnOnce() -> entydig::Result<T> + Send + 'static,
) -> PyResult<T> {
    wait_on(py, None, work)
}

/// [`wait_for`] on this many threads, if not on one for each core.
pub fn wait_on<T: Send + 'static>(
    py: Python,
    threads: Option<usize>,
    work: impl FnOnce() -> entydig::Result<T> + Send + 'static,
) -> PyResult<T> {
    let (sender, receiver) = mpsc::channel();
    // Rayon's global pool would have no threads in a forked process, which would then hang.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or(0))
        .build()
        .map_err(std::io::Error::other)?;
    std::thread::Builder::new().spawn(move || sender.send(pool.install(work)).is_ok())?;
    py.detach(move || {
        loop {
            match receiver.recv_timeout(INTERVAL) {
                Ok(result) => return result.or_raise(),
                Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("a worker failed; please report this"));
                }
            }
        }
    })
}
