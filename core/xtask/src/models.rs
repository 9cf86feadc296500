//! The tests against a real server of small models.

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{self, Path};
use std::process::Child;
use std::time::Duration;
use std::{io, thread};

use crate::browser::with_test_home;
use crate::conda::Tool;
use crate::shell::{Failure, Result, cargo, run};
use crate::tools::{ensure_venv, in_venv};

const VENV: &str = "target/test-tools/transformers";

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub fn install() -> Result {
    // PyPI's build of PyTorch brings gigabytes for graphics cards.
    let (torch, venv) =
        (Tool::ensure("pytorch-cpu torchvision pip", "torchrun")?, path::absolute(VENV).unwrap_or_default());
    if !venv.exists() {
        run(torch.command("python", "-m venv --system-site-packages").arg(&venv))?;
    }
    ensure_venv(&venv, Path::new("core/tests/goals/requirements.txt"))
}

pub fn test() -> Result {
    let venv = path::absolute(VENV).unwrap_or_default();
    let (_server, port) = serve(&venv).map_err(|error| Failure::new(format!("transformers serve: {error}")))?;
    let mut test = cargo("test --workspace --locked --test goals -- --ignored --show-output --test-threads 1");
    run(with_test_home(&mut test).env("MODEL_SERVER", format!("http://127.0.0.1:{port}/v1")))
}

/// It fetches each model as that is first asked for.
fn serve(venv: &Path) -> io::Result<(Server, u16)> {
    let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
    let arguments =
        format!("-m transformers.cli.transformers serve --host 127.0.0.1 --port {port} --device cpu --dtype float32");
    let mut server = Server(in_venv(venv, "python", &arguments).env("HF_HUB_DISABLE_TELEMETRY", "1").spawn()?);
    while TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_err() {
        if let Some(status) = server.0.try_wait()? {
            return Err(io::Error::other(format!("it ended ({status})")));
        }
        thread::sleep(Duration::from_millis(200));
    }
    Ok((server, port))
}
