//! What a command is seen to install or to need, and where installers write.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::base::files;
use crate::plan::Job;
use crate::runners::{NonTestCommand, Step, StepKind};
use crate::source::language::Language::{self, Go, JavaScript, Jvm, Php, Python, Ruby, Rust};

type Variables = BTreeMap<String, String>;

/// They work through a daemon, and so not within a private view of the files.
const USES_A_DAEMON: &str = r"(^|[\s/])(docker|docker-compose|nerdctl|bazel|bazelisk)(\s|$)";

/// They raise their rights, which neither a private view nor a filter of system calls allows.
const RAISES_RIGHTS: &str = r"(^|[\s/])(podman|sudo|doas)(\s|$)";

/// Installs for the whole machine, which no overlay catches.
const SYSTEM_INSTALL: &str = r"(^|[\s/])(apt|apt-get|dnf|yum|apk|brew|snap|rustup|rustup (toolchain|component|target))( -\S+)* (install|add|update|upgrade)\b|\bsudo\b.* install\b";

/// Installs into the user's environment that no variable can send elsewhere without hiding them from later steps.
const USER_INSTALL: &str = r"(^|[\s/])(?x:
      (npm|pnpm|yarn|bun)\s+(link|global)\b
    | (npm|pnpm|bun)\s+((i|install|add)\s(.*\s)?)?(-g|--global)\b
    | (go\s+install|cargo\s+install\s.*--path)\b[^@]*$
    | (mvnw?|gem|conda|mamba|micromamba|pipx|uv\s+tool)\s(.*\s)?install(\s|$)
    | (conda|mamba|micromamba)\s+(env\s+)?(update|create)\b
    | gradlew?\s.*publishToMavenLocal
    | composer\s+global\b
    | uv\s+pip\s.*--system\b
)";

/// Where installers write by default: each with the variable that moves it, and its place under `HOME`.
const HOMES: &[(Language, &str, &str)] = &[
    (Python, "PYTHONUSERBASE", ".local/lib"),
    (Python, "", ".local/bin"),
    (Python, "", "Library/Python"),
    (Python, "UV_TOOL_DIR", ".local/share/uv/tools"),
    (Python, "PIPX_HOME", ".local/share/pipx"),
    (JavaScript, "PNPM_HOME", ".local/share/pnpm/global"),
    (JavaScript, "", ".config/yarn"),
    (JavaScript, "", ".bun/install/global"),
    (Go, "GOBIN", "go/bin"),
    (Rust, "CARGO_INSTALL_ROOT", ""),
    (Ruby, "GEM_HOME", ".gem"),
    (Ruby, "", ".local/share/gem"),
    (Jvm, "", ".m2/repository"),
    (Php, "COMPOSER_HOME", ".config/composer"),
];

/// Each interpreter, with the starts of the names of its folders in the `lib` beside its `bin`.
const INTERPRETERS: [(Language, &str, &str); 4] = [
    (Python, "python3", "python"),
    (Python, "python", "python"),
    (JavaScript, "node", "node_modules"),
    (Ruby, "ruby", "ruby"),
];

/// What the steps of a command show.
#[derive(Default)]
pub struct Needs {
    /// It must see the files as every other process does.
    pub system_view: bool,
    pub(super) raises_rights: bool,
    /// It runs a package manager.
    pub installs: bool,
    /// A step that installs for the whole machine.
    pub(super) system_install: Option<String>,
    /// A step that installs into the user's environment.
    pub(super) user_install: Option<String>,
    /// `None` if it may use any.
    languages: Option<BTreeSet<Language>>,
    /// The words of its steps, each with the folder from which it may be a path.
    pub(super) words: Vec<(String, PathBuf)>,
}

pub fn needs(job: &Job) -> Needs {
    static PATTERNS: LazyLock<[Option<Regex>; 4]> = LazyLock::new(|| {
        [USES_A_DAEMON, RAISES_RIGHTS, SYSTEM_INSTALL, USER_INSTALL]
            .map(|pattern| Regex::new(pattern).ok())
    });
    let (tree, steps) = (job.command().tree(), job.command().steps());
    let leaves: Vec<&Step> = steps.filter(|step| step.children().is_empty()).collect();
    let services = job.all_services();
    let sources = (leaves.iter().map(|step| &step.source))
        .filter(|source| !source.starts_with("echo ") && !source.starts_with("printf "))
        .chain(tree.is_none().then_some(&job.command().text))
        .chain(services.iter().map(|service| &service.start));
    let [daemon, raises_rights, system_install, user_install] =
        PATTERNS.each_ref().map(|pattern| {
            let pattern = pattern.as_ref()?;
            sources.clone().find(|it| pattern.is_match(it)).cloned()
        });
    let language = |step: &&Step| match &step.kind {
        StepKind::Tests(suite) => suite.language.map(Some),
        StepKind::NonTest(NonTestCommand::Provision) | StepKind::Unknown(_) => None,
        _ => Some(None),
    };
    let languages: Option<Vec<_>> = leaves.iter().map(language).collect();
    let words_of = |step: &&Step| {
        let set = step.scope.variables.iter().map(|it| &*it.value.text);
        let words = step.source.split_whitespace().chain(set);
        Vec::from_iter(words.map(|word| (word.to_owned(), step.scope.dir.clone())))
    };
    let is_snap = |step: &&Step| {
        let program = step.source.split(' ').next().unwrap_or_default();
        find_program(program, &job.command().env).is_some_and(|path| path.starts_with("/snap"))
    };
    let raises_rights = raises_rights.is_some() || leaves.iter().any(is_snap);
    Needs {
        system_view: daemon.is_some() || raises_rights,
        raises_rights,
        installs: (leaves.iter())
            .any(|step| matches!(step.kind, StepKind::NonTest(NonTestCommand::Provision))),
        system_install,
        user_install: user_install.clone(),
        languages: (languages.filter(|_| tree.is_some() && user_install.is_none()))
            .map(|languages| languages.into_iter().flatten().collect()),
        words: leaves.iter().flat_map(words_of).collect(),
    }
}

/// The folders in which the interpreters and installers of a command keep packages and programs. Some may not exist.
pub(super) fn environments(needs: &Needs, own: &Variables) -> Vec<PathBuf> {
    let uses =
        |language: Language| (needs.languages.as_ref()).is_none_or(|used| used.contains(&language));
    let named = |name: &str| variable(name, own).map(PathBuf::from);
    let home = named("HOME").unwrap_or_default();
    let mut found = search_path(own);
    // The system's package manager owns these.
    found.retain(|dir| {
        !matches!(
            dir.to_str(),
            Some("/bin" | "/sbin" | "/usr/bin" | "/usr/sbin")
        )
    });

    let programs = (needs.words.iter())
        .filter(|(word, _)| word.contains("bin/"))
        .filter_map(|(word, dir)| Some(dir.join(word).parent()?.to_owned()));
    let bins: Vec<PathBuf> = search_path(own).into_iter().chain(programs).collect();
    for bin in &bins {
        let Some(prefix) = bin.parent() else { continue };
        let is_environment = |mark: &&str| prefix.join(mark).exists();
        if uses(Python) && ["pyvenv.cfg", "conda-meta"].iter().any(is_environment) {
            found.push(prefix.to_owned());
        } else if bin.ends_with("shims") {
            // pyenv, rbenv, asdf and mise.
            found.extend(["versions", "installs"].map(|name| prefix.join(name)));
        }
    }
    for (_, program, library) in INTERPRETERS.iter().filter(|(it, ..)| uses(*it)) {
        let real = (bins.iter()).filter_map(|bin| bin.join(program).canonicalize().ok());
        let prefixes = real.filter_map(|path| Some(path.parent()?.parent()?.to_owned()));
        for prefix in prefixes.chain(["/usr/local".into(), "/opt/homebrew".into()]) {
            let is_its = |name: &std::ffi::OsStr| name.to_string_lossy().starts_with(library);
            found.extend(files::entries_named(&prefix.join("lib"), is_its));
            found.extend((prefix != Path::new("/usr")).then(|| prefix.join("bin")));
        }
    }
    for (_, name, default) in HOMES.iter().filter(|(it, ..)| uses(*it)) {
        found.extend((!name.is_empty()).then(|| named(name)).flatten());
        found.extend((!default.is_empty()).then(|| home.join(default)));
    }
    if uses(Python) {
        let names = ["VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "CONDA_PREFIX"];
        found.extend(names.into_iter().filter_map(named));
    }
    if uses(JavaScript) {
        let prefixes = ["npm_config_prefix", "NPM_CONFIG_PREFIX"].map(named);
        let prefixes = prefixes.into_iter().flatten();
        // A prefix from an `.npmrc` shows by its `bin` on the search path.
        let on_path = bins.iter().filter_map(|bin| Some(bin.parent()?.to_owned()));
        found.extend(prefixes.clone().map(|prefix| prefix.join("bin")));
        found.extend((prefixes.chain(on_path)).map(|prefix| prefix.join("lib/node_modules")));
        found.extend(named("NODE_PATH").iter().flat_map(env::split_paths));
    }
    found.extend(named("GOPATH").map(|path| path.join("bin")));
    found.extend(uses(Ruby).then(|| "/var/lib/gems".into()));
    found.retain(|path| path.is_absolute());
    found
}

/// Sends to `folder` the installs that no overlay would catch. `is_exposed` says that some environment has none.
pub(super) fn redirect(own: &mut Variables, folder: &Path, is_exposed: bool) {
    let text = |path: &Path| path.display().to_string();
    let named = |name: &str| variable(name, own).map(PathBuf::from);
    let home = named("HOME").unwrap_or_default();
    let mut changes = Vec::new();
    // Cargo keeps its list of installed programs beside its downloads, which are not covered.
    if named("CARGO_INSTALL_ROOT").is_none_or(|root| is_exposed || !root.exists()) {
        changes.push(("CARGO_INSTALL_ROOT", text(folder)));
    }
    let go_path = named("GOPATH").unwrap_or_else(|| home.join("go"));
    if is_exposed || !named("GOBIN").unwrap_or(go_path.join("bin")).exists() {
        changes.push(("GOBIN", text(&folder.join("bin"))));
    }
    if is_exposed {
        let searched = ["GEM_HOME", "GEM_PATH"].map(|name| variable(name, own));
        // An empty last entry stands for the default folders.
        let searched = searched.into_iter().flatten().map(|path| path + ":");
        changes.push(("GEM_PATH", searched.collect()));
        changes.push(("GEM_HOME", text(folder)));
    }
    let path = variable("PATH", own).unwrap_or_default();
    changes.push(("PATH", format!("{}:{path}", text(&folder.join("bin")))));
    changes.retain(|(_, value)| !value.is_empty());
    own.extend((changes.into_iter()).map(|(name, value)| (name.to_owned(), value)));
}

fn variable(name: &str, own: &Variables) -> Option<String> {
    let value = own.get(name).cloned().or_else(|| env::var(name).ok());
    value.filter(|value| !value.is_empty())
}

fn search_path(own: &Variables) -> Vec<PathBuf> {
    env::split_paths(&variable("PATH", own).unwrap_or_default()).collect()
}

fn find_program(name: &str, own: &Variables) -> Option<PathBuf> {
    let mut places = search_path(own).into_iter().map(|dir| dir.join(name));
    places.find(|path| path.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn installs_outside_the_project_are_told_from_those_inside() {
        let outside = Regex::new(&format!("{SYSTEM_INSTALL}|{USER_INSTALL}")).unwrap();
        for command in [
            "npm link",
            "npm install -g .",
            "go install ./cmd/shop",
            "cargo install --locked --path .",
            "./mvnw -q clean install",
            "gem install shop.gem",
            "sudo make install",
            "apt-get -y install jq",
        ] {
            assert!(outside.is_match(command), "{command}");
        }
        for command in [
            "npm ci",
            "npm test -- -g slow",
            "go install example.com/lint@v1",
            "cargo test install",
            "mvn test -Dtest=install",
            "uv pip install -e .",
        ] {
            assert!(!outside.is_match(command), "{command}");
        }
    }
}
