//! A product repo with all that a scoped run needs: a strategy, an inventory, a map and its snapshots.

use std::ops::Deref;

use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::{Dir, shop};

pub const MAP: &str = ".claude/testing/test-map.json";

/// What [`Dir::with_shell_runner`] makes of a scoped run, before the files.
pub const RUN_FILES: &str = "./run-files";

const SKILLS: [(&str, &str); 4] = [
    ("uc-01-place-order", "UC-01"),
    ("uc-08-refund-order", "UC-08"),
    ("uc-10-track-parcel", "UC-10"),
    ("domain-billing", "domain-billing"),
];

/// It has the tokens `UC-01`, `UC-08`, `UC-10` and `domain-billing`. Nothing is on disk of `map` before `stamp` or `save`.
pub struct Product {
    dir: Dir,
    id: String,
    pub map: Value,
}

/// The repo `shop`, whose one row runs shell files.
pub fn shell_shop() -> Product {
    let shop = shop();
    shop.with_shell_runner();
    shop.product(&[[".", "shop", "./run-all", "."]], "")
}

impl Dir {
    /// Adds `./run-all`, which logs that the whole suite ran, and a `scoped_command` that runs shell files.
    pub fn with_shell_runner(&self) -> &Self {
        self.script("run-all", r#"echo everything >> "$RAN_LOG""#)
            .script("run-files", r#"for file; do sh "$file" || exit; done"#)
            .file(
                "regress.toml",
                format!("scoped_command = \"{RUN_FILES} {{files}}\"\n"),
            )
    }

    /// Makes this repo a product. `rows` and `more` are those of [`Dir::strategy_rows`].
    ///
    /// Each repo that a row names gets one map location for all its files. Those other than this one lie beside it.
    pub fn product(&self, rows: &[[&str; 4]], more: &str) -> Product {
        self.strategy_rows(rows, more)
            .file("src/rules.txt", "The rules.\n");
        for (folder, _) in SKILLS {
            self.file(&format!(".claude/skills/{folder}/SKILL.md"), "");
        }
        let id = self.path.file_name().unwrap().to_str().unwrap().to_owned();
        let tokens = SKILLS.map(|(_, name)| format!("{id}:{name}"));
        let mut names: Vec<_> = rows.iter().map(|row| row[1]).chain([&*id]).collect();
        names.sort_unstable();
        names.dedup();
        let repo = |name: &&str| json!({"id": name, "root": if *name == id { ".".into() } else { format!("../{name}") }});
        let location = |name: &&str| json!({"id": name, "repo": name, "paths": ["."], "config": [], "complete": true, "assessedTokens": tokens});
        let map = json!({
            "schemaVersion": 1,
            "productRepo": id,
            "tokens": tokens,
            "repos": Vec::from_iter(names.iter().map(repo)),
            "locations": Vec::from_iter(names.iter().map(location)),
            "tests": [],
            "mappings": [],
            "decisions": [],
            "snapshots": {},
        });
        Product {
            dir: self.clone(),
            id,
            map,
        }
    }
}

impl Product {
    /// Writes a shell test that logs `path`, and maps it as [`Product::maps`] does.
    pub fn shell_test(&mut self, path: &str, tokens: &[&str]) -> &mut Self {
        self.file(path, format!("cat >> \"$RAN_LOG\" <<'END'\n{path}\nEND\n"));
        self.maps(path, tokens)
    }

    /// Maps a separate test file, such as `tests/a.js` or `../qa/b.js`, to tokens such as `UC-08`.
    pub fn maps(&mut self, path: &str, tokens: &[&str]) -> &mut Self {
        self.maps_test(path, json!({}), tokens)
    }

    /// [`Product::maps`], with `fields` such as `placement`, `identity` and `selector`. The IDs are `t0`, `t1` and so on.
    pub fn maps_test(&mut self, path: &str, fields: Value, tokens: &[&str]) -> &mut Self {
        let beside = path
            .strip_prefix("../")
            .and_then(|rest| rest.split_once('/'));
        let (repo, file) = beside.unwrap_or((&self.id, path));
        let id = format!("t{}", self.map["tests"].as_array().unwrap().len());
        let granularity = if fields["identity"].is_null() {
            "file"
        } else {
            "test"
        };
        let mut test = json!({
            "id": id, "location": repo, "file": file, "identity": file,
            "placement": "separate", "granularity": granularity, "selector": null,
        });
        test.as_object_mut()
            .unwrap()
            .extend(fields.as_object().unwrap().clone());
        self.push("tests", test);
        for token in tokens {
            let evidence = json!({"repo": self.id, "file": "src/rules.txt", "symbol": "rules", "reason": "Checks them."});
            let token = format!("{}:{token}", self.id);
            let mapping = json!({"test": id, "token": token, "status": "mapped", "source": "inferred", "evidence": [evidence]});
            self.push("mappings", mapping);
        }
        self
    }

    /// Appends to one of the map's lists.
    pub fn push(&mut self, list: &str, item: Value) -> &mut Self {
        self.map[list].as_array_mut().unwrap().push(item);
        self
    }

    /// Records the files of each repo as they are now, signs the locations, and saves the map.
    pub fn stamp(&mut self) -> &mut Self {
        for repo in self.map["repos"].as_array().unwrap().clone() {
            let dir = self.dir.dir(repo["root"].as_str().unwrap());
            self.map["snapshots"][repo["id"].as_str().unwrap()] = snapshot(&dir);
        }
        for location in self.map["locations"].as_array().unwrap().clone() {
            self.map["discovery"][location["id"].as_str().unwrap()] =
                self.signature(&location).into();
        }
        self.save()
    }

    pub fn save(&mut self) -> &mut Self {
        self.file(MAP, format!("{:#}\n", self.map));
        self
    }

    fn signature(&self, location: &Value) -> String {
        let sorted = |list: &Value| {
            let mut list = list.as_array().unwrap().clone();
            list.sort_by_key(Value::to_string);
            list
        };
        let signed = json!({
            "productRepo": self.id, "tokens": sorted(&self.map["tokens"]), "repos": sorted(&self.map["repos"]),
            "repo": location["repo"], "paths": sorted(&location["paths"]), "config": sorted(&location["config"]),
        });
        let digest = Sha256::digest(signed.to_string());
        digest.iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

impl Deref for Product {
    type Target = Dir;

    fn deref(&self) -> &Dir {
        &self.dir
    }
}

/// What `git add -A` would store, by way of an index of its own.
fn snapshot(repo: &Dir) -> Value {
    let git = |args: &[&str]| {
        let mut git = repo.program("git");
        let index = repo.path.join(".git/snapshot-index");
        repo.run(git.args(args).env("GIT_INDEX_FILE", index))
            .exits(0)
            .stdout
            .clone()
    };
    git(&["add", "-A"]);
    let files: Map<_, _> = git(&["ls-files", "--stage", "-z"])
        .split_terminator('\0')
        .map(|record| record.split_once('\t').unwrap())
        .filter(|(_, path)| *path != MAP)
        .map(|(entry, path)| (path.to_owned(), entry.split(' ').nth(1).unwrap().into()))
        .collect();
    json!({"head": "unborn", "files": files})
}
