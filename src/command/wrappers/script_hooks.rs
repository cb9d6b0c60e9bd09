//! Whether a package manager runs `pre<name>` and `post<name>` around the script `<name>`.

use std::path::{Path, PathBuf};

use crate::base::files;
use crate::base::shell::Word;
use crate::project::manifest::package::{Manager, Package};
use crate::project::manifest::{self, folders_up_to_repo, npmrc, yaml};
use crate::runners::Scope;

const IGNORE_SCRIPTS: &str = "ignore-scripts";
const ENABLE_HOOKS: &str = "enable-pre-post-scripts";

/// Only npm heeds `ignore-scripts` here. Bun and Yarn 1 always run them.
pub fn are_run(manager: Manager, package: &Package, scope: &Scope) -> bool {
    match manager {
        Manager::Bun => true,
        Manager::Yarn => !is_modern_yarn(&package.dir),
        Manager::Npm => {
            let project = npm_project(package);
            !(from_variable(IGNORE_SCRIPTS, scope))
                .or_else(|| from_files(IGNORE_SCRIPTS, &[&project], scope))
                .unwrap_or(false)
        }
        Manager::Pnpm => {
            let workspace = manifest::nearest(&package.dir, &["pnpm-workspace.yaml"]);
            let root = (workspace.as_deref().and_then(Path::parent)).unwrap_or(&package.dir);
            from_variable(ENABLE_HOOKS, scope)
                .or_else(|| yaml::read(workspace.as_ref()?).ok()?["enablePrePostScripts"].as_bool())
                .or_else(|| from_files(ENABLE_HOOKS, &[&package.dir, root], scope))
                .unwrap_or_else(|| is_modern_pnpm(&package.dir))
        }
    }
}

/// Turns a manager's own `options` for this into the variables that mean the same, and that its scripts inherit.
pub fn export_options(manager: Manager, options: &[Word], scope: &mut Scope) {
    let setting = match manager {
        Manager::Npm => IGNORE_SCRIPTS,
        Manager::Pnpm => ENABLE_HOOKS,
        Manager::Yarn | Manager::Bun => return,
    };
    for option in options
        .iter()
        .filter_map(|word| word.text.strip_prefix("--"))
    {
        let option = option.trim_start_matches("config.");
        let value = match option.split_once('=') {
            Some((name, value)) if name == setting => value,
            None if option == setting => "true",
            None if option.strip_prefix("no-") == Some(setting) => "false",
            _ => continue,
        };
        scope.export((variable_of(setting), Word::literal(value)));
    }
}

fn variable_of(setting: &str) -> String {
    format!("npm_config_{}", setting.replace('-', "_"))
}

fn variable(setting: &str, scope: &Scope) -> Option<String> {
    let name = variable_of(setting);
    let value = (scope.value(&name)).or_else(|| scope.value(&name.to_uppercase()));
    value.filter(|value| !value.is_empty())
}

fn from_variable(setting: &str, scope: &Scope) -> Option<bool> {
    variable(setting, scope).map(|value| is_on(&value))
}

/// From the `.npmrc` in the first of `dirs` that sets it, else the user's, else the machine's.
fn from_files(setting: &str, dirs: &[&Path], scope: &Scope) -> Option<bool> {
    let home = || Some(Path::new(&scope.value("HOME")?).join(".npmrc"));
    let user = variable("userconfig", scope)
        .map(PathBuf::from)
        .or_else(home);
    let machine = std::iter::once_with(|| {
        let default = || Some(npm_prefix(scope)?.join("etc/npmrc"));
        (variable("globalconfig", scope).map(PathBuf::from)).or_else(default)
    });
    let value_in = |file: PathBuf| npmrc::value(&files::text_or_empty(&file), setting).map(is_on);
    let own = dirs.iter().map(|dir| dir.join(".npmrc"));
    own.chain(user).chain(machine.flatten()).find_map(value_in)
}

fn npm_prefix(scope: &Scope) -> Option<PathBuf> {
    variable("prefix", scope).map(PathBuf::from).or_else(|| {
        let path = scope.inherited("PATH")?;
        let mut dirs = std::env::split_paths(&path);
        let node = dirs.find_map(|dir| dir.join("node").canonicalize().ok())?;
        node.ancestors().nth(2).map(Path::to_owned)
    })
}

fn is_on(value: &str) -> bool {
    !["false", "0", "null"].contains(&value.trim().trim_matches(['"', '\'']))
}

/// npm reads the `.npmrc` of a workspace's root, and not that of a member.
fn npm_project(package: &Package) -> PathBuf {
    let has_member = |dir: &&Path| {
        let root = Package::read(dir).ok().flatten();
        let members = root.and_then(|root| root.member_dirs().ok());
        members.is_some_and(|members| members.contains(&package.dir))
    };
    // To list a workspace's members is slow, and matters only if there is such a file.
    let folders = || folders_up_to_repo(&package.dir);
    let has_settings = folders().any(|dir| dir.join(".npmrc").exists());
    let root = folders().skip(1).filter(|_| has_settings).find(has_member);
    root.unwrap_or(&package.dir).to_owned()
}

/// The major version that the nearest `packageManager` field gives for `program`.
fn declared_major(program: &str, dir: &Path) -> Option<u32> {
    folders_up_to_repo(dir).find_map(|dir| {
        let package = manifest::read_json(&dir.join("package.json")).ok()?;
        let version = package["packageManager"].as_str()?.strip_prefix(program)?;
        version.strip_prefix('@')?.split('.').next()?.parse().ok()
    })
}

/// Yarn 2 dropped the hooks.
fn is_modern_yarn(dir: &Path) -> bool {
    let by_files = || match manifest::nearest(dir, &["yarn.lock"]) {
        Some(lock) if files::text_or_empty(&lock).contains("\n__metadata:") => true,
        lock => manifest::nearest(dir, &[".yarnrc.yml"]).is_some_and(|it| {
            lock.is_none() || manifest::yaml::read(&it).is_ok_and(|it| it.get("yarnPath").is_some())
        }),
    };
    declared_major("yarn", dir).map_or_else(by_files, |major| major >= 2)
}

/// pnpm 9 turned them on by default. It also brought version 9 of the lock file.
fn is_modern_pnpm(dir: &Path) -> bool {
    let of_lock = || {
        let lock = files::text_or_empty(&manifest::nearest(dir, &["pnpm-lock.yaml"])?);
        let version = lock.strip_prefix("lockfileVersion:")?;
        let version = version.trim_start_matches([' ', '\'', '"']);
        version.split('.').next()?.parse().ok()
    };
    (declared_major("pnpm", dir).or_else(of_lock)).is_none_or(|major: u32| major >= 9)
}
