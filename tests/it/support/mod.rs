//! A sandbox to build projects in and to run `regress` on them.

pub mod inputs;
mod logged;
mod process;
#[path = "../../../src/base/files/program.rs"]
mod program;
pub mod projects;
mod ran;
pub mod results;
pub mod scoped;
pub mod terminal;

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::time::{Duration, Instant};

pub use ran::Ran;

pub const STRATEGY: &str = ".claude/skills/test-strategy/SKILL.md";

/// A folder in a temporary sandbox, which lives as long as any of its folders.
///
/// Commands started here get a private `HOME`, store and `TMPDIR` and inherit no git or CI variables.
/// `$RAN_LOG` names a file to which fixture tests append a line, to prove that they ran.
#[derive(Clone)]
pub struct Dir {
    sandbox: Rc<tempfile::TempDir>,
    pub path: PathBuf,
}

const STAND_INS: &str = "stand-ins";

/// An empty folder that is no repo.
pub fn sandbox() -> Dir {
    let base = std::env::temp_dir().canonicalize().unwrap();
    let sandbox = tempfile::Builder::new()
        .prefix("regress-test-")
        .tempdir_in(base)
        .unwrap();
    for folder in ["home", "tmp", "work"] {
        fs::create_dir(sandbox.path().join(folder)).unwrap();
    }
    Dir {
        path: sandbox.path().join("work"),
        sandbox: Rc::new(sandbox),
    }
}

/// An empty git repo named `shop`.
pub fn shop() -> Dir {
    sandbox().repo("shop")
}

/// The folder into which `.ci/test` installed the real runners.
pub fn runners() -> PathBuf {
    std::env::var_os("REGRESS_RUNNERS")
        .expect("real runners are installed by .ci/test")
        .into()
}

/// Waits for something that another process is about to do.
#[track_caller]
pub fn wait_until(what: &str, mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(
            start.elapsed() < Duration::from_secs(60),
            "gave up waiting until {what}"
        );
        std::thread::sleep(Duration::from_millis(10));
    }
}

impl Dir {
    /// The folder at `path`, created if need be.
    pub fn dir(&self, path: &str) -> Dir {
        let path = self.path.join(path);
        fs::create_dir_all(&path).unwrap();
        Dir {
            sandbox: Rc::clone(&self.sandbox),
            path: path.canonicalize().unwrap(),
        }
    }

    pub fn repo(&self, path: &str) -> Dir {
        let repo = self.dir(path);
        repo.git(&["init", "-q", "-b", "main", "--template="]);
        repo
    }

    pub fn file(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// An executable shell script.
    pub fn script(&self, path: &str, body: &str) -> &Self {
        program::write_program(&self.path.join(path), &format!("#!/bin/sh\n{body}\n")).unwrap();
        self
    }

    /// A script in the place of `program`, first on `PATH`.
    pub fn stand_in(&self, program: &str, body: &str) -> &Self {
        let path = self.sandbox.path().join(STAND_INS).join(program);
        self.script(&path.to_string_lossy(), body)
    }

    /// A `regress.toml` that holds just this full-suite command.
    pub fn suite(&self, command: &str) -> &Self {
        self.file(
            "regress.toml",
            format!("command = {}\n", serde_json::json!(command)),
        )
    }

    /// A `package.json` that holds just these scripts.
    pub fn scripts(&self, scripts: &[(&str, &str)]) -> &Self {
        let scripts: serde_json::Map<_, _> = scripts
            .iter()
            .map(|&(name, body)| (name.to_owned(), body.into()))
            .collect();
        self.file(
            "package.json",
            format!("{:#}\n", serde_json::json!({ "scripts": scripts })),
        )
    }

    /// Gives the project Jest, Vitest, Mocha and the other JavaScript tools.
    pub fn with_node_modules(&self) -> &Self {
        symlink(
            runners().join("node_modules"),
            self.path.join("node_modules"),
        )
        .unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path.join(path)).unwrap()
    }

    pub fn has(&self, path: &str) -> bool {
        self.path.join(path).exists()
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let output = self.program("git").args(args).output().unwrap();
        assert!(
            output.status.success(),
            "git {args:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn commit(&self) -> &Self {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "Change"]);
        self
    }

    /// The lines of `$RAN_LOG`, in the order in which they were written.
    pub fn logged(&self) -> Vec<String> {
        let log = fs::read_to_string(self.sandbox.path().join("ran.log")).unwrap_or_default();
        log.lines().map(str::to_owned).collect()
    }

    pub fn regress(&self, args: &[&str]) -> Ran {
        self.run(&mut self.command(args))
    }

    /// `regress` with these arguments, to adjust before [`Dir::run`] or to spawn.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_regress"));
        command.args(args);
        command
    }

    pub fn run(&self, command: &mut Command) -> Ran {
        self.ran(command.output().unwrap())
    }

    /// What a command that the test spawned itself left behind.
    pub fn ran(&self, output: std::process::Output) -> Ran {
        Ran::new(output, &self.sandbox.path().join("work"))
    }

    /// Any program, started in this folder with the sandbox's environment.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let sandbox = self.sandbox.path();
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(&self.path)
            .stdin(Stdio::null())
            .env_clear()
            .envs(toolchain_variables())
            .env("HOME", sandbox.join("home"))
            .env("TMPDIR", sandbox.join("tmp"))
            .env("REGRESS_CACHE_DIR", sandbox.join("store"))
            .env("RAN_LOG", sandbox.join("ran.log"))
            .env("LANG", "C.UTF-8")
            .env("npm_config_update_notifier", "false")
            .env("GIT_CONFIG_NOSYSTEM", "1");
        if sandbox.join(STAND_INS).exists() {
            let path = std::env::var("PATH").unwrap();
            command.env("PATH", format!("{}/{STAND_INS}:{path}", sandbox.display()));
        }
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "Test");
            command.env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command
    }
}

/// What the toolchains need to be found, and to share their caches, under a private `HOME`.
fn toolchain_variables() -> Vec<(&'static str, OsString)> {
    let home = PathBuf::from(std::env::var_os("HOME").unwrap_or_default());
    let inherited =
        |name, default: PathBuf| (name, std::env::var_os(name).unwrap_or(default.into()));
    vec![
        inherited("PATH", "/usr/bin:/bin".into()),
        inherited("RUSTUP_HOME", home.join(".rustup")),
        inherited("CARGO_HOME", home.join(".cargo")),
        inherited(
            "GOCACHE",
            Path::new(env!("CARGO_TARGET_TMPDIR")).join("go-cache"),
        ),
    ]
}
