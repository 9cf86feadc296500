//! How to run this command again, which in the pip and npm packages takes an interpreter.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use crate::exit::Result;

#[derive(Clone)]
pub(crate) struct SelfCommand {
    program: OsString,
    arguments: Vec<OsString>,
}

impl SelfCommand {
    pub fn new(words: Vec<OsString>) -> Result<Self> {
        let mut words = words.into_iter();
        Ok(Self {
            program: words.next().ok_or("the command does not know its own program")?,
            arguments: words.collect(),
        })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        command
    }

    /// If it runs from the cache of uvx or npx, which may be emptied at any time: the command that installs it for good.
    pub fn lasting_install(&self) -> Option<&'static str> {
        let mut folders = self.arguments.iter().chain([&self.program]).flat_map(Path::new);
        folders.find_map(|folder| match folder.to_str()? {
            "_npx" => Some("npm install --global surehand"),
            "archive-v0" => Some("uv tool install surehand"),
            _ => None,
        })
    }

    /// The program and arguments of its MCP server, for a client's config.
    pub fn mcp_server(&self) -> Result<(String, Vec<String>)> {
        let text = |word: &OsString| word.to_str().map(String::from).ok_or("the path of surehand is not Unicode");
        let arguments = self.arguments.iter().map(text).chain([Ok("mcp".into())]);
        Ok((text(&self.program)?, arguments.collect::<std::result::Result<_, _>>()?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_from_a_cache_is_told_from_an_install() {
        let advice =
            |line: &str| SelfCommand::new(line.split(' ').map(Into::into).collect()).unwrap().lasting_install();
        assert_eq!(advice("node .npm/_npx/3f1/node_modules/.bin/surehand"), Some("npm install --global surehand"));
        assert_eq!(advice(".cache/uv/archive-v0/Xq/bin/python -c main()"), Some("uv tool install surehand"));
        assert_eq!(advice(".local/share/uv/tools/surehand/bin/python -c main()"), None);
    }
}
