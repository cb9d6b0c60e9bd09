//! Hands bytes to the readers. `run` builds this for libFuzzer, and `cargo test` tries it on the seeds.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::base::{files, shell};
use crate::command::{Follower, ShellCommand};
use crate::discover;
use crate::discover::checks::Finder;
use crate::model::target::{Placement, Target, TestName};
use crate::project::manifest::justfile::Justfile;
use crate::project::manifest::makefile::Makefile;
use crate::project::manifest::taskfile::Taskfile;
use crate::project::strategy::{self, StrategyFile};
use crate::runners::{Caches, Probe, lines};
use crate::select::changed::{self, Difference, FileReader};
use crate::source::parts::CodeParts;
use crate::store::format;
use crate::store::outcomes::{History, LastWholeRun, Unsettled};
use crate::store::uses::{ChangedFile, KnownFile, UseRecord};
use crate::usecases::documents;
use crate::usecases::inventory::Inventory;
use crate::usecases::state::StateFile;
use crate::usecases::testmap::edit::Draft;
use crate::usecases::testmap::{self, TestMap};
use crate::workflows::accept::Checklist;
use crate::workflows::hook::{self, Agent, Event};
use crate::workflows::run::Vanished;
use crate::workflows::triage::WorkPlan;
use crate::workflows::verdict::{Baseline, Frames};

/// Reads one input, and tells whether it made anything of it.
type Reader = Box<dyn Fn(&[u8]) -> bool>;

/// What an input may refer to.
const PROJECT: &[(&str, &str)] = &[
    (".git/HEAD", ""),
    ("Cargo.toml", "[package]\nname = 'a'\n"),
    ("src/lib.rs", "mod tests { #[test] fn adds() {} }\n"),
    ("go.mod", "module a\n"),
    ("a_test.go", "package a\nfunc TestAdds(t *testing.T) {}\n"),
    ("test_a.py", "def adds(): pass\n"),
    ("a.test.js", "test('adds', () => {})\n"),
    (
        "package.json",
        r#"{"workspaces": ["web"], "scripts": {"test": "jest", "lint": "eslint ."}}"#,
    ),
    ("web/package.json", r#"{"scripts": {"test": "vitest"}}"#),
    ("composer.json", r#"{"scripts": {"test": "phpunit"}}"#),
    ("deno.json", r#"{"tasks": {"test": "deno test"}}"#),
];

/// The reader `name`, with the empty folder `root` as its project.
fn reader(name: &str, root: &Path) -> Reader {
    for (file, text) in PROJECT {
        save(&root.join(file), text.as_bytes());
    }
    let from_files = |files: &'static [&str], read: fn(&Path) -> bool| -> Reader {
        let root = root.to_owned();
        Box::new(move |bytes| {
            files.iter().for_each(|file| save(&root.join(file), bytes));
            read(&root)
        })
    };
    match name {
        "strategy" => from_files(
            &[
                strategy::PATH,
                ".claude/rules/product.md",
                ".claude/rules/architecture.md",
            ],
            strategy,
        ),
        "makefile" => from_files(&["Makefile"], makefile),
        "recipes" => from_files(&["justfile", "Taskfile.yml"], recipes),
        "shell" => from_files(&["test.sh"], script),
        "ci" => from_files(
            &[
                ".github/workflows/ci.yml",
                ".gitlab-ci.yml",
                ".circleci/config.yml",
            ],
            ci,
        ),
        "map" => from_files(&[testmap::PATH], map),
        "plan" => from_files(&["plan.md"], plan),
        "state" => from_files(&["state.md"], |root| {
            StateFile::read(&root.join("state.md")).is_ok()
        }),
        "reports" => reports(root),
        "output" => output(root),
        "hook" => Box::new(hook),
        "lines" => {
            let root = root.to_owned();
            Box::new(move |bytes| lines::read_any(&String::from_utf8_lossy(bytes), &root))
        }
        "store" => Box::new(|bytes| {
            stored::<Unsettled>(bytes)
                | stored::<History>(bytes)
                | stored::<LastWholeRun>(bytes)
                | stored::<Vanished>(bytes)
                | use_record(bytes)
        }),
        _ => panic!("there is no reader named `{name}`"),
    }
}

fn save(file: &Path, bytes: &[u8]) {
    // Some file systems write a file out at once if it was truncated, but not if it is new.
    if fs::remove_file(file).is_err() {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
    }
    fs::write(file, bytes).unwrap();
}

/// An agent's event, or its settings.
fn hook(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let undone = |agent| hook::without_hook(agent, &hook::with_hook(agent, &text).ok()?).ok();
    Event::parse(bytes).is_ok() | undone(Agent::Claude).is_some() | undone(Agent::Cursor).is_some()
}

fn strategy(root: &Path) -> bool {
    let tokens = Inventory::load(root).and_then(|inventory| documents::read(root, &inventory));
    matches!(strategy::load(root), Ok(StrategyFile::Current(_)))
        || tokens.is_ok_and(|tokens| !tokens.is_empty())
}

fn runs_tests(command: &str, root: &Path) -> bool {
    let tree = Follower::default().follow(command, root);
    tree.is_ok_and(|tree| tree.runs_tests())
}

fn makefile(root: &Path) -> bool {
    let Ok(makefile) = Makefile::read(&root.join("Makefile"), root, &[]) else {
        return false;
    };
    for target in makefile.targets() {
        makefile.recipe(target);
    }
    runs_tests("make; make test", root)
}

fn recipes(root: &Path) -> bool {
    if let Ok(justfile) = Justfile::read(&root.join("justfile")) {
        for name in justfile.names() {
            justfile.recipe(name, &["a".to_owned()]);
        }
    }
    if let Ok(taskfile) = Taskfile::read(&root.join("Taskfile.yml")) {
        for name in taskfile.names() {
            taskfile.recipe(name);
        }
    }
    runs_tests("just test", root) | runs_tests("task test", root)
}

fn script(root: &Path) -> bool {
    let Ok(Some(text)) = files::read_text(&root.join("test.sh")) else {
        return false;
    };
    assert!(!shell::one_line(&text).contains('\n'));
    let (command, _) = ShellCommand::new(&text, root, BTreeMap::new()).unattended();
    command.hidden_status();
    let targets = ["a.test.js", "a_test.go", "src/lib.rs", "test_a.py"].map(|file| Target {
        file: root.join(file),
        placement: Placement::Separate,
        test: Some(TestName {
            identity: "adds".to_owned(),
            selector: None,
        }),
    });
    command.narrow(&targets, None);
    let thorough = Follower::thorough().follow(&text, root);
    runs_tests(&text, root) && thorough.is_ok()
}

fn ci(root: &Path) -> bool {
    let checks = Finder::new(root).discover(&[]).unwrap_or_default();
    let is_from_ci = |file: &Path| file.extension().is_some_and(|ending| ending == "yml");
    discover::discover(root).is_ok() && checks.iter().any(|check| is_from_ci(&check.found.file))
}

fn map(root: &Path) -> bool {
    TestMap::load(&root.join(testmap::PATH))
        .and_then(|_| Draft::open(root)?.to_map())
        .is_ok_and(|map| map.tests(root).count() * map.ties(root).len() * map.standing().len() > 0)
}

fn plan(root: &Path) -> bool {
    let file = root.join("plan.md");
    let ticked = Checklist::read(&file).and_then(|checklist| checklist.tick(&[]));
    WorkPlan::read(&file).is_ok() && ticked.is_ok()
}

/// A file of the store. No fuzzer finds a checksum, so the bytes are also read as what follows one.
fn stored<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> bool {
    format::decode::<T>("entry", bytes).is_some() || format::decode_body::<T>(bytes).is_some()
}

/// A record is also asked what a change to each of its files reaches.
fn use_record(bytes: &[u8]) -> bool {
    struct Unchanged;
    impl FileReader for Unchanged {
        fn text(&self, _: &KnownFile) -> String {
            String::new()
        }

        fn code(&self, file: &KnownFile) -> Option<CodeParts> {
            file.code()
        }
    }
    let Some(UseRecord {
        files,
        usage: Some(usage),
        ..
    }) = format::decode_body(bytes)
    else {
        return stored::<CodeParts>(bytes);
    };
    for (index, file) in files.iter().enumerate() {
        let (before, code) = (file.state.content, Some(CodeParts::default()));
        let difference = Difference {
            files: &files,
            changed: &[ChangedFile {
                index,
                before,
                code,
            }],
            variables: &["A"],
            surroundings_differ: false,
            folder: Path::new(""),
            language: None,
            prepares: false,
            spares_documentation: true,
            reader: &Unchanged,
        };
        let _ = changed::select(&usage, &difference);
    }
    true
}

fn probe(command: &str, root: &Path) -> Probe {
    let command = ShellCommand::new(command, root, BTreeMap::new());
    Probe::new(
        command.tree().cloned(),
        root,
        &BTreeMap::new(),
        Caches::Allowed,
    )
    .unwrap()
}

fn has_tests(probe: &Probe) -> bool {
    let results = probe.read(Some(0), || None);
    let mut frames = Frames::new(&probe.cwd, &probe.cwd);
    for test in results.tests() {
        frames.of(&test.message, &test.trace, test);
    }
    results.tests().count() > 0
}

/// A file given to `--reports` or `--baseline`.
fn reports(root: &Path) -> Reader {
    let probe = probe("jest", root).with_reports(&["report".parse().unwrap()], root);
    let file = root.join("report");
    Box::new(move |bytes| {
        save(&file, bytes);
        has_tests(&probe) || Baseline::read(&file).is_ok()
    })
}

/// What a run prints, and what hooks and shims record.
fn output(root: &Path) -> Reader {
    let probe = probe(
        "cargo test; cargo nextest run; go test; bats .; jest; meson test; ctest; bazel test; dotnet test; dart test",
        root,
    );
    Box::new(move |bytes| {
        let go_folder = format!("{}\n", serde_json::json!({"dir": probe.cwd}));
        save(&probe.path("go/1"), &[go_folder.as_bytes(), bytes].concat());
        save(&probe.path("events/jest.1.1.jsonl"), bytes);
        for runner in ["bazel", "ctest", "dart", "dotnet"] {
            for file in ["began", "report", "listing", "a.project", "a.trx"] {
                save(&probe.path(&format!("{runner}/1/{file}")), bytes);
            }
        }
        for log in ["testlog.json", "testlog.txt"] {
            save(&probe.cwd.join("meson-logs").join(log), bytes);
        }
        save(&probe.output_file(), bytes);
        has_tests(&probe)
    })
}

/// An input may name any path, so the current folder becomes the root: nothing else can be read or started.
#[cfg(fuzzing)]
fn confined_reader() -> Reader {
    std::os::unix::fs::chroot(".").expect("tests/fuzz/run gives the right to change the root");
    fs::remove_dir_all("/project").ok();
    fs::create_dir_all(std::env::temp_dir()).unwrap();
    reader(&std::env::var("READER").unwrap(), Path::new("/project"))
}

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    thread_local!(static READER: Reader = confined_reader());
    READER.with(|read| read(bytes));
});

#[test]
fn every_seed_reaches_its_reader() {
    let entries = |dir: &Path| {
        fs::read_dir(dir)
            .unwrap()
            .map(|entry| entry.unwrap().path())
    };
    for seeds in entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fuzz/seeds")) {
        let root = tempfile::tempdir().unwrap();
        let name = seeds.file_name().unwrap().to_str().unwrap();
        let read = reader(name, &root.path().canonicalize().unwrap());
        for seed in entries(&seeds) {
            assert!(read(&fs::read(&seed).unwrap()), "{}", seed.display());
        }
    }
}
