//! A display of a test's own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use surehand::Config;

pub struct Screen {
    pub display: String,
    server: Child,
}

impl Screen {
    pub fn new() -> Self {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp", "-noreset"]);
        let mut server =
            command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("`cargo xtask setup` installs Xvfb");
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { display: format!(":{number}"), server }
    }

    /// Has the browser's windows, if it has any, come up here.
    pub fn show(&self, config: Config) -> Config {
        config.browser_arg(format!("--display={}", self.display))
    }

    pub fn xdotool(&self, words: &str) {
        assert!(
            Command::new("xdotool").args(words.split(' ')).env("DISPLAY", &self.display).status().unwrap().success()
        );
    }

    /// With no window manager, nothing else gives a window the focus.
    pub fn activate(&self, title: &str) {
        self.xdotool(&format!("search --sync --onlyvisible --name {title} windowfocus --sync"));
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
