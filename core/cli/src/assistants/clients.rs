//! The MCP clients, and where each keeps its list of servers.

use std::path::PathBuf;
use std::{env, fmt};

use clap::ValueEnum;

use super::files::TextFile;
use super::registration::Format;
use crate::exit::Result;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Client {
    #[value(alias = "claude")]
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    #[value(alias = "vs-code")]
    Vscode,
    Zed,
    Continue,
    Windsurf,
    Codex,
}

impl Client {
    pub fn installed() -> Result<Vec<Self>> {
        user_home()?;
        let is_there = |path: Result<PathBuf>| path.is_ok_and(|path| path.exists());
        Ok(Self::value_variants().iter().copied().filter(|it| is_there(it.folder()) || is_there(it.config())).collect())
    }

    /// The folder that the client creates on its first run.
    pub(super) fn folder(self) -> Result<PathBuf> {
        let home = user_home()?;
        let xdg = path_from_env("XDG_CONFIG_HOME").unwrap_or(home.join(".config"));
        let settings = match env::consts::OS {
            "windows" => path_from_env("APPDATA").unwrap_or(home.join("AppData/Roaming")),
            "macos" => home.join("Library/Application Support"),
            _ => xdg.clone(),
        };
        Ok(match self {
            Self::ClaudeCode => path_from_env("CLAUDE_CONFIG_DIR").unwrap_or(home.join(".claude")),
            Self::ClaudeDesktop => settings.join("Claude"),
            Self::Cursor => home.join(".cursor"),
            Self::Vscode => settings.join("Code/User"),
            Self::Zed if cfg!(windows) => settings.join("Zed"),
            Self::Zed => xdg.join("zed"),
            Self::Continue => home.join(".continue"),
            Self::Windsurf => home.join(".codeium/windsurf"),
            Self::Codex => path_from_env("CODEX_HOME").unwrap_or(home.join(".codex")),
        })
    }

    pub fn config(self) -> Result<PathBuf> {
        Ok(self.folder()?.join(match self {
            Self::ClaudeCode => {
                return Ok(path_from_env("CLAUDE_CONFIG_DIR").unwrap_or(user_home()?).join(".claude.json"));
            }
            Self::ClaudeDesktop => "claude_desktop_config.json",
            Self::Cursor | Self::Vscode => "mcp.json",
            Self::Zed => "settings.json",
            Self::Continue => "mcpServers/surehand.json",
            Self::Windsurf => "mcp_config.json",
            Self::Codex => "config.toml",
        }))
    }

    pub(super) fn format(self) -> Format {
        match self {
            Self::Codex => Format::Toml,
            Self::ClaudeCode => Format::Json { list: "mcpServers", has_type: true },
            Self::Vscode => Format::Json { list: "servers", has_type: true },
            Self::Zed => Format::Json { list: "context_servers", has_type: false },
            _ => Format::Json { list: "mcpServers", has_type: false },
        }
    }

    /// surehand's entry in its config, if it has one.
    pub fn entry(self) -> Result<Option<serde_json::Value>> {
        let file = TextFile::read(self.config()?)?;
        self.format().entry_in(&file.text).map_err(|error| file.error_at_path(error))
    }
}

impl fmt::Display for Client {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| formatter.pad(value.get_name()))
    }
}

fn user_home() -> Result<PathBuf> {
    Ok(env::home_dir().ok_or("this user has no home folder")?)
}

fn path_from_env(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}
