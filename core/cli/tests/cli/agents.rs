//! `init`, `install-rules`, `launch` and `doctor`, in a scratch home.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use serde_json::Value;

use crate::support::{Home, Ran, names_in, run};

const PROGRAM: &str = env!("CARGO_BIN_EXE_surehand");
const CURSOR: &str = ".cursor/mcp.json";
const CODEX: &str = ".codex/config.toml";
const CONFIGS: [(&str, &str); 9] = [
    (
        ".claude.json",
        "{\n  \"numStartups\": 412,\n  \"projects\": {\n    \"/srv/café\": { \"lastCost\": 0.10, \"mcpServers\": {} }\n  }\n}",
    ),
    (".config/Claude/claude_desktop_config.json", "\u{feff}{\r\n    \"globalShortcut\": \"Ctrl+Space\"\r\n}\r\n"),
    (
        CURSOR,
        "{\n\t\"mcpServers\": {\n\t\t\"notes\": { \"command\": \"notes\", \"env\": { \"KEY\": \"k\" } }\n\t}\n}\n",
    ),
    (
        ".config/Code/User/mcp.json",
        "{\n  // For work\n  \"servers\": {\n    /* none yet */\n  },\n  \"inputs\": [],\n}\n",
    ),
    (
        ".config/zed/settings.json",
        "// Zed settings\n{\n  \"ui_font_size\": 16, // big\n  \"theme\": { \"mode\": \"system\" },\n}\n",
    ),
    (".codeium/windsurf/mcp_config.json", ""),
    (".config/devin/mcp_config.json", "{}"),
    (".gemini/settings.json", "{ \"ui\": { \"hideTips\": true } }\n"),
    (
        CODEX,
        "# Mine\r\nmodel = \"large\"  # for now\r\n\r\n[mcp_servers.notes]\r\ncommand = \"notes\"\r\n\r\n[tui]\r\nbell = true\r\n",
    ),
];

struct User(Home);

impl User {
    fn with(files: &[(&str, &str)]) -> Self {
        let user = Self(Home::new());
        files.iter().for_each(|(name, text)| user.write(name, text));
        user
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn run(&self, line: &str) -> Ran {
        let mut command = self.0.command(line);
        for chosen in ["XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"] {
            command.env_remove(chosen);
        }
        if line.starts_with("launch") {
            command.env("PATH", self.path("bin"));
        }
        run(command.env("HOME", self.path("")).current_dir(self.path("")))
    }
}

/// Whether all of `old` is in `new`, in its order.
fn keeps(old: &str, new: &str) -> bool {
    let mut rest = new.chars();
    old.chars().all(|letter| rest.any(|other| other == letter))
}

#[test]
fn init_only_adds_to_each_file_and_a_second_run_changes_nothing() {
    let user = User::with(&[&CONFIGS[..], &[(".continue/config.yaml", "name: Mine\n")]].concat());
    user.run("init").assert_refused("--yes");
    assert_eq!(user.run("init --dry-run").output().matches("would be registered").count(), CONFIGS.len() + 1);
    assert!(CONFIGS.iter().all(|(name, text)| user.read(name) == *text));

    assert_eq!(user.run("init --yes").output().matches("registered").count(), CONFIGS.len() + 1);
    let written = CONFIGS.map(|(name, _)| user.read(name));
    for ((name, old), new) in CONFIGS.iter().zip(&written) {
        assert!(keeps(old, new) && new.contains(PROGRAM) && new.contains("SUREHAND_HOME"), "{name}:\n{new}");
        assert_eq!(new.contains("\r\n"), !new.replace("\r\n", "").contains('\n'), "{name} has mixed line ends");
        assert_eq!(user.read(&format!("{name}.surehand-1.bak")), *old);
    }
    let claude: Value = serde_json::from_str(&written[0]).unwrap();
    assert_eq!(claude["mcpServers"]["surehand"]["args"][0], "mcp");

    assert_eq!(user.run("init --yes").output().matches("is up to date").count(), CONFIGS.len() + 1);
    assert_eq!(CONFIGS.map(|(name, _)| user.read(name)), written);
    assert_eq!(names_in(&user.path(".cursor")).len(), 2);
    assert_eq!(user.run("doctor").output().matches("has the server").count(), CONFIGS.len() + 1);
}

#[test]
fn a_client_gets_the_shells_home_and_its_tighter_rules() {
    let user = User::with(&[]);
    let mut init = user.0.command("init --yes --client codex");
    init.env_remove("SUREHAND_HOME").env_remove("CODEX_HOME").env("HOME", user.path(""));
    run(init.env("XDG_DATA_HOME", user.path("data")).env("SUREHAND_READ_ONLY", "1").env("SUREHAND_APPROVALS", "off"))
        .output();
    let entry = &toml_edit::de::from_str::<Value>(&user.read(CODEX)).unwrap()["mcp_servers"]["surehand"];
    let home =
        user.path(if cfg!(target_os = "macos") { "Library/Application Support/surehand" } else { "data/surehand" });
    assert_eq!(entry["env"], serde_json::json!({ "SUREHAND_HOME": home, "SUREHAND_READ_ONLY": "1" }));
    assert_eq!(entry["env_vars"][0], "DISPLAY");
}

#[test]
fn a_refresh_keeps_the_users_flags_and_the_files_link_and_mode() {
    let entry = r#"{ "command": "/old/node", "args": ["/old/command.js", "mcp", "--read-only"], "env": { "A": "b" } }"#;
    let toml = "[mcp_servers.surehand]\ncommand = '/old/surehand' # moved\nargs = ['mcp', '--tools=files']\n";
    let user = User::with(&[
        ("dotfiles/mcp.json", &format!(r#"{{ "mcpServers": {{ "surehand": {entry} }} }}"#)),
        (CODEX, toml),
    ]);
    fs::create_dir(user.path(".cursor")).unwrap();
    symlink(user.path("dotfiles/mcp.json"), user.path(CURSOR)).unwrap();
    fs::set_permissions(user.path(CURSOR), PermissionsExt::from_mode(0o640)).unwrap();
    user.run("doctor").assert_says(1, "would start /old/node, which is not there");

    assert_eq!(user.run("init --yes --client Cursor,codex").output().matches("refreshed").count(), 2);
    let entry = &serde_json::from_str::<Value>(&user.read("dotfiles/mcp.json")).unwrap()["mcpServers"]["surehand"];
    assert_eq!(
        serde_json::json!([entry["command"], entry["args"], entry["env"]["A"]]),
        serde_json::json!([PROGRAM, ["mcp", "--read-only"], "b"])
    );
    assert_eq!(user.path(CURSOR).metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert!(user.read(CODEX).contains(&format!("\"{PROGRAM}\" # moved\nargs = [\"mcp\", \"--tools=files\"]")));
}

#[test]
fn a_config_that_is_not_understood_is_named_and_left_and_the_others_go_on() {
    for (name, text) in [
        (CURSOR, r#"{ "a": 1 "b": 2 }"#),
        (CURSOR, "[]"),
        (CURSOR, r#"{ "mcpServers": [] }"#),
        (CURSOR, r#"{ "mcpServers": {}, "mcpServers": {} }"#),
        (CURSOR, r#"{ "mcpServers": { "surehand": { "url": "http://127.0.0.1:8931/mcp" } } }"#),
        (CURSOR, r#"{ "mcpServers": { "surehand": { "command": "sudo", "args": ["surehand", "mcp"] } } }"#),
        (CODEX, "key = \"s3cret\nmodel = 1"),
    ] {
        let user = User::with(&[(name, text), CONFIGS[0]]);
        let ran = user.run("init --yes");
        assert!(ran.stdout.contains("registered") && !ran.stdout.contains("s3cret"), "{ran:#?}");
        ran.assert_says(1, &format!("left untouched: {}", user.path(name).display()));
        assert_eq!(user.read(name), text);
    }
}

#[test]
fn the_rules_take_their_own_part_of_a_shared_file() {
    let user = User::with(&[("AGENTS.md", "# Shop\n\nRun the tests.")]);
    user.run("install-rules").output();
    let written = user.read("AGENTS.md");
    assert!(written.starts_with("# Shop\n\nRun the tests.\n\n") && written.contains("unsettled"));
    assert!(user.read(".claude/agents/browser-worker.md").starts_with("---\nname: browser-worker\n"));
    assert!(user.read(".claude/skills/surehand/SKILL.md").contains("Read the verdict"));

    user.write("AGENTS.md", &(written.replace("unsettled", "outdated") + "More.\n"));
    assert_eq!(user.run("install-rules").output().matches("is up to date").count(), 3);
    assert_eq!(user.read("AGENTS.md"), written + "More.\n");
}

#[test]
fn launch_hands_over_the_task_as_text_and_turns_no_prompt_off() {
    let user = User::with(&[]);
    user.run("launch task").assert_refused("there is no claude or codex on PATH");
    user.write("bin/.keep", "");
    for (agent, server) in [("claude", "--mcp-config {\"mcpServers\""), ("codex", "-c mcp_servers.surehand.command=")] {
        symlink(which::which("echo").unwrap(), user.path(&format!("bin/{agent}"))).unwrap();
        let given = user.run(&format!("launch --agent {agent} -- '--yolo $(id)'")).output();
        assert!(
            given.starts_with(server) && given.ends_with("Task: --yolo $(id)\n") && given.contains(" -- "),
            "{given}"
        );
        assert!(["dangerous", "permission", "allowed", "bypass"].iter().all(|word| !given.contains(word)), "{given}");
    }
}

#[test]
fn launch_leaves_a_projects_own_server_in_force() {
    let entry = r#"{ "mcpServers": { "surehand": { "command": "surehand", "args": ["mcp", "--read-only"] } } }"#;
    let user = User::with(&[(".mcp.json", entry), ("bin/.keep", "")]);
    symlink(which::which("echo").unwrap(), user.path("bin/claude")).unwrap();
    assert!(user.run("launch task").output().starts_with("--append-system-prompt"));
}

#[test]
fn doctor_gives_a_remedy_for_each_fault() {
    let user = User::with(&[("config.toml", "browser = '/no/such/browser'"), CONFIGS[2]]);
    fs::set_permissions(user.path(""), PermissionsExt::from_mode(0o755)).unwrap();
    let ran = run(user
        .0
        .command("doctor --json")
        .env("HOME", user.path(""))
        .env_remove("SUREHAND_BROWSER")
        .env_remove("SUREHAND_VAULT_PASSPHRASE"));
    let findings: Vec<Value> = serde_json::from_str(&ran.stdout).unwrap();
    for check in ["browser", "keychain", "permissions", "client"] {
        assert!(findings.iter().any(|it| it["check"] == check && it["remedy"].is_string()), "{check}: {findings:#?}");
    }
    assert_eq!(ran.code, Some(1));
}
