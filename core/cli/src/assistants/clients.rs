//! The MCP clients, and where each keeps its list of servers.

use std::path::PathBuf;
use std::{env, fmt, fs};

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
    Devin,
    Codex,
    #[value(alias = "gemini-cli")]
    Gemini,
}

impl Client {
    pub fn installed() -> Result<Vec<Self>> {
        User::current()?;
        let is_there = |path: Result<PathBuf>| path.is_ok_and(|path| path.exists());
        Ok(Self::value_variants().iter().copied().filter(|it| is_there(it.folder()) || is_there(it.config())).collect())
    }

    /// The folder that the client creates on its first run.
    pub(super) fn folder(self) -> Result<PathBuf> {
        Ok(self.folder_of(&User::current()?))
    }

    fn folder_of(self, user @ User { os, home, .. }: &User) -> PathBuf {
        let xdg = user.folder("XDG_CONFIG_HOME", ".config");
        let settings = match *os {
            "windows" => user.folder("APPDATA", "AppData/Roaming"),
            "macos" => home.join("Library/Application Support"),
            _ => xdg.clone(),
        };
        match (self, *os) {
            (Self::ClaudeCode, _) => user.folder("CLAUDE_CONFIG_DIR", ".claude"),
            (Self::ClaudeDesktop, "windows") => user.msix_settings("Claude").unwrap_or(settings).join("Claude"),
            (Self::ClaudeDesktop, _) => settings.join("Claude"),
            (Self::Cursor, _) => home.join(".cursor"),
            (Self::Vscode, _) => settings.join("Code/User"),
            (Self::Zed, "windows") => settings.join("Zed"),
            (Self::Zed, _) => xdg.join("zed"),
            (Self::Continue, _) => home.join(".continue"),
            (Self::Windsurf, _) => home.join(".codeium/windsurf"),
            (Self::Devin, "windows") => settings.join("devin"),
            (Self::Devin, _) => home.join(".config/devin"),
            (Self::Codex, _) => user.folder("CODEX_HOME", ".codex"),
            (Self::Gemini, _) => user.folder("GEMINI_CLI_HOME", "").join(".gemini"),
        }
    }

    pub fn config(self) -> Result<PathBuf> {
        Ok(self.folder()?.join(match self {
            Self::ClaudeCode => return Ok(User::current()?.folder("CLAUDE_CONFIG_DIR", "").join(".claude.json")),
            Self::ClaudeDesktop => "claude_desktop_config.json",
            Self::Cursor | Self::Vscode => "mcp.json",
            Self::Zed | Self::Gemini => "settings.json",
            Self::Continue => "mcpServers/surehand.json",
            Self::Windsurf | Self::Devin => "mcp_config.json",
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

/// What decides where a user's settings are.
struct User {
    os: &'static str,
    home: PathBuf,
    variable: fn(&str) -> Option<PathBuf>,
}

impl User {
    fn current() -> Result<Self> {
        let variable = |name: &str| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        Ok(Self { os: env::consts::OS, home: env::home_dir().ok_or("this user has no home folder")?, variable })
    }

    fn folder(&self, variable: &str, in_home: &str) -> PathBuf {
        (self.variable)(variable).unwrap_or_else(|| self.home.join(in_home))
    }

    /// An app that was installed as an MSIX package has a private `%APPDATA%`. Its publisher's id follows its name.
    fn msix_settings(&self, app: &str) -> Option<PathBuf> {
        let mut packages = fs::read_dir(self.folder("LOCALAPPDATA", "AppData/Local").join("Packages")).ok()?.flatten();
        let package = packages.find(|it| it.file_name().to_string_lossy().starts_with(&format!("{app}_")))?;
        Some(package.path().join("LocalCache/Roaming"))
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn folder(client: Client, os: &'static str, home: &Path) -> PathBuf {
        client.folder_of(&User { os, home: home.into(), variable: |_| None }).strip_prefix(home).unwrap().into()
    }

    #[test]
    fn each_system_has_its_own_folders() {
        for (client, on_linux, on_macos, on_windows) in [
            (Client::ClaudeDesktop, ".config/Claude", "Library/Application Support/Claude", "AppData/Roaming/Claude"),
            (Client::Zed, ".config/zed", ".config/zed", "AppData/Roaming/Zed"),
            (Client::Devin, ".config/devin", ".config/devin", "AppData/Roaming/devin"),
            (Client::Gemini, ".gemini", ".gemini", ".gemini"),
        ] {
            let folders = ["linux", "macos", "windows"].map(|os| folder(client, os, Path::new("nobody")));
            assert_eq!(folders, [on_linux, on_macos, on_windows].map(Path::new));
        }
    }

    #[test]
    fn claude_desktop_from_an_msix_package_reads_its_private_folder() {
        let (home, package) = (tempfile::tempdir().unwrap(), Path::new("AppData/Local/Packages/Claude_abc123"));
        for name in [package, &package.with_file_name("ClaudeNotes_abc123")] {
            fs::create_dir_all(home.path().join(name)).unwrap();
        }
        assert_eq!(folder(Client::ClaudeDesktop, "windows", home.path()), package.join("LocalCache/Roaming/Claude"));
    }
}
