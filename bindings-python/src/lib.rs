//! `surehand._native`: the engine, as JSON in and JSON out. `python/surehand/_native.pyi` describes it.
//!
//! No Rust thread ever calls Python. So the engine never waits for the GIL, and nothing runs into an interpreter that
//! is shutting down.

mod job;
mod logs;

use std::ffi::OsString;

use job::{Job, raised};
use logs::Logs;
use pyo3::prelude::*;
use surehand::embed::{self, Embedded};

#[pyclass(frozen, module = "surehand._native")]
struct Engine {
    embedded: Embedded,
    logs: Logs,
}

#[pymethods]
impl Engine {
    #[new]
    fn new(config: &str) -> PyResult<Self> {
        let logs = Logs::default();
        let embedded = logs.collect_from(|| Embedded::open(config)).map_err(raised)?;
        Ok(Self { embedded, logs })
    }

    #[staticmethod]
    fn browser(config: &str) -> PyResult<Self> {
        Embedded::open_browser(config).map(|embedded| Self { embedded, logs: Logs::default() }).map_err(raised)
    }

    fn session(&self, config: &str) -> PyResult<Self> {
        let logs = Logs::default();
        let embedded = logs.collect_from(|| self.embedded.open_session(config)).map_err(raised)?;
        Ok(Self { embedded, logs })
    }

    fn launch(&self) -> Job {
        self.embedded.launch().into()
    }

    fn request(&self, name: String, arguments: String) -> Job {
        self.embedded.request(name, arguments).into()
    }

    fn tools(&self, format: &str) -> PyResult<String> {
        self.embedded.tools(format).map_err(raised)
    }

    fn call(&self, name: String, arguments: String) -> Job {
        self.embedded.call(name, arguments).into()
    }

    fn computer(&self, tool: &str) -> PyResult<Computer> {
        self.embedded.computer(tool).map(Computer).map_err(raised)
    }

    fn listen(&self) -> PyResult<Listener> {
        self.embedded.events().map(Listener).map_err(raised)
    }

    fn take_approvals(&self) -> PyResult<()> {
        self.embedded.take_approvals().map_err(raised)
    }

    fn is_asking(&self, id: u64) -> bool {
        self.embedded.is_asking(id)
    }

    fn answer_approval(&self, id: u64, is_approved: bool, lasts: bool) {
        self.embedded.answer_approval(id, is_approved, lasts);
    }

    fn take_logs(&self) -> Vec<(u8, String)> {
        self.logs.take()
    }

    fn close(&self) -> Job {
        self.embedded.close().into()
    }

    fn panic(&self) -> Job {
        self.embedded.panic().into()
    }
}

#[pyclass(frozen, module = "surehand._native")]
struct Computer(embed::Computer);

#[pymethods]
impl Computer {
    fn tools(&self) -> Job {
        self.0.tools().into()
    }

    fn answer(&self, fields: String) -> Job {
        self.0.answer(fields).into()
    }
}

#[pyclass(frozen, module = "surehand._native")]
struct Listener(embed::Listener);

#[pymethods]
impl Listener {
    fn want(&self, kind: &str) {
        self.0.want(kind);
    }

    fn take(&self) -> String {
        self.0.take()
    }

    fn news(&self, since: u64) -> Job {
        self.0.news(since).into()
    }
}

#[pyfunction]
fn compact(verify: &str) -> PyResult<String> {
    embed::compact(verify).map_err(raised)
}

#[pyfunction]
fn run_command(python: Python<'_>, itself: Vec<OsString>, arguments: Vec<OsString>) -> u8 {
    python.detach(|| surehand_cli::run(itself, arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::job::{Job, Mailbox, Refusal};
    #[pymodule_export]
    use super::{Computer, Engine, Listener, compact, run_command};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
