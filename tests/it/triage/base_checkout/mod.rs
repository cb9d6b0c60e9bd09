//! The base checkout: it never tests today's code, and leaves nothing behind.
//!
//! In each project the test `old` fails on both sides, and the change breaks `sound`.

mod compiled;
mod files;
mod node;
mod partial_clone;
mod python;
mod traces;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use super::{BREAKS_SOUND, HARMLESS, node_check};
use crate::support::results::Analysed;
use crate::support::{Dir, shop};

impl Analysed {
    #[track_caller]
    pub(super) fn tells_old_from_new(&self) -> &Self {
        self.judges("sound", "regression")
            .judges("old", "pre-existing");
        self.ran.exits(1);
        self
    }

    /// The failure `name` is `unknown`, for a reason that holds `text`, and blocks.
    #[track_caller]
    pub(super) fn doubts(&self, name: &str, text: &str) -> &Self {
        self.judges(name, "unknown").ran.exits(1);
        let evidence = self.failure(name)["verdict_evidence"].as_str().unwrap();
        assert!(evidence.contains(text), "{evidence}");
        self
    }
}

impl Dir {
    /// `node --test` checks of the module that the JavaScript expression `module` names.
    pub(super) fn checks_of(&self, module: &str) -> &Self {
        for name in ["old", "sound"] {
            let check = node_check(name).replace("'../rules'", module);
            self.file(&format!("test/{name}.test.js"), check);
        }
        self.suite("node --test")
    }

    pub(super) fn with_setup(&self, command: &str) -> &Self {
        let setup = format!("setup = {}\n", serde_json::json!(command));
        self.file("regress.toml", self.read("regress.toml") + &setup)
    }

    pub(super) fn link(&self, path: &str, target: impl AsRef<Path>) -> &Self {
        let path = self.path.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        symlink(target, path).unwrap();
        self
    }

    #[track_caller]
    pub(super) fn shell(&self, script: &str) -> &Self {
        self.run(self.program("sh").args(["-ec", script])).exits(0);
        self
    }

    /// Every folder, file and link in it, `.git` included, with its content.
    pub(super) fn contents(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let content = |path: &Path| match fs::read_link(path) {
            Ok(target) => target.into_os_string().into_encoded_bytes(),
            Err(_) => fs::read(path).unwrap_or_default(),
        };
        (walkdir::WalkDir::new(&self.path).into_iter())
            .map(|entry| entry.unwrap().into_path())
            .map(|path| (path.clone(), content(&path)))
            .collect()
    }

    #[track_caller]
    pub(super) fn still_holds(&self, before: &BTreeMap<PathBuf, Vec<u8>>) {
        let now = self.contents();
        let differs = |path: &&PathBuf| before.get(*path) != now.get(*path);
        let changed: Vec<_> = before.keys().chain(now.keys()).filter(differs).collect();
        assert!(changed.is_empty(), "{changed:#?}");
    }
}

/// `shop` with checks of its `rules.js`, not yet committed.
pub(super) fn node_shop() -> Dir {
    let repo = shop();
    repo.checks_of("'../rules'").file("rules.js", HARMLESS);
    repo
}
