//! How to run this command again, which in the pip and npm packages takes an interpreter.

use std::ffi::OsString;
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

    /// The program and arguments of its MCP server, for a client's config.
    pub fn mcp_server(&self) -> Result<(String, Vec<String>)> {
        let text = |word: &OsString| word.to_str().map(String::from).ok_or("the path of surehand is not Unicode");
        let arguments = self.arguments.iter().map(text).chain([Ok("mcp".into())]);
        Ok((text(&self.program)?, arguments.collect::<std::result::Result<_, _>>()?))
    }
}
