//! Stand-ins for PyPI and the npm registry, on loopback, that have our packages and no others.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::{npm, tools};
use crate::files;
use crate::shell::{Failure, Result, command};

/// It stops when it is dropped.
pub struct Registry {
    server: Child,
    pub url: String,
}

impl Registry {
    /// A PEP 503 index is a page of links for each project, which is just how Python lists a folder.
    pub fn for_python(packages: &Path, folder: &Path) -> Result<Self> {
        for package in files::within(packages.join("pypi"))? {
            files::copy(&package, &folder.join("surehand").join(package.file_name().unwrap_or_default()))?;
        }
        Self::start(tools::program("python", "-u -m http.server --bind 127.0.0.1 0").current_dir(folder))
    }

    pub fn for_npm(packages: &Path, folder: &Path) -> Result<Self> {
        let settings = folder.join("npmrc");
        files::write(&settings, "")?;
        let registry = Self::start(command("node", "").arg(tools::file("npm-registry.mjs")).current_dir(folder))?;
        // npm publishes nothing without a token, though this registry asks for none.
        let address = registry.url.trim_start_matches("http:");
        files::write(&settings, format!("{address}:_authToken=trial\nupdate-notifier=false\nloglevel=warn\n"))?;
        let npm_here = |args: &str| {
            let mut npm = command("npm", &format!("{args} --registry {}", registry.url));
            npm.arg("--userconfig").arg(&settings).env("npm_config_cache", folder.join("cache")).current_dir(folder);
            npm
        };
        npm::publish(packages, npm_here)?;
        // As when a release is run again. A registry refuses a version that it has.
        npm::publish(packages, npm_here)?;
        Ok(registry)
    }

    /// Waits until the server prints its URL.
    fn start(server: &mut Command) -> Result<Self> {
        let failed = |reason| Failure::new(format!("could not start a registry on loopback: {reason}"));
        let server = server.stdout(Stdio::piped()).spawn().map_err(|error| failed(error.to_string()))?;
        let mut registry = Self { server, url: String::new() };
        let url = registry.server.stdout.as_mut().and_then(|output| {
            BufReader::new(output).lines().map_while(|line| line.ok()).find_map(|line| {
                line.split([' ', '(', ')']).find(|word| word.starts_with("http://127.0.0.1:")).map(String::from)
            })
        });
        registry.url = url.ok_or_else(|| failed("it ended before it gave its URL".into()))?;
        Ok(registry)
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
