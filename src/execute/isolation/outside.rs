//! What a run at the base shares with today's code: servers that it did not start, and files outside the repos.
//!
//! Either can make the base fail just as today's tree does, and so make a regression look old.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

use crate::base::files;
use crate::base::git::listing;
use crate::base::platform::Reached;
use crate::plan::Job;
use crate::source::language::Language;

/// Where programs keep their data, from `HOME`.
const DATA_FOLDERS: [&str; 7] = [
    "",
    ".cache",
    ".config",
    ".local/share",
    ".local/state",
    "Library/Caches",
    "Library/Application Support",
];

/// Tools keep downloads and builds in these, or in folders below them. Those are keyed by content, and so are no state.
const TOOL_FOLDERS: &str = ".cache .config .local Library .bun .cargo .gem .gradle .m2 .npm .nuget .rustup .yarn \
    bazel deno go go-build jest node node_modules pip pnpm site-packages uv yarn __pycache__";

/// Of one folder that the project names.
const MOST_FILES: usize = 10_000;

/// Each sentence completes "It fails at the base too, but".
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Shared {
    #[error(
        "only while it can reach {0}, which may run today's code or hold what that wrote. Stop the server and define it as a `[[service]]` in regress.toml, or give --baseline"
    )]
    Server(String),
    #[error(
        "its connections cannot be watched here, and a server may run today's code or hold what that wrote. Give --baseline"
    )]
    UnseenServer,
    #[error(
        "it read {0}, which today's code wrote. Let the tests keep that in the project or in a temporary folder of their own, or give --baseline"
    )]
    File(PathBuf),
}

impl From<Reached> for Shared {
    fn from(reached: Reached) -> Self {
        match reached {
            Reached::Server(address) => Self::Server(address),
            Reached::Unseen => Self::UnseenServer,
        }
    }
}

/// The files outside the folders `ours` that were written `since`, in places that the code or the variables of `job` name.
pub fn written_files(job: &Job, ours: &[PathBuf], since: SystemTime) -> Vec<PathBuf> {
    let inherited = env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let variables = BTreeMap::from_iter(inherited.chain(job.command().env.clone()));
    let home = variables
        .get("HOME")
        .into_iter()
        .flat_map(|home| DATA_FOLDERS.map(|it| Path::new(home).join(it)));
    let temporary = ["/tmp", "/var/tmp"]
        .into_iter()
        .chain(variables.get("TMPDIR").map(String::as_str));
    let folders = BTreeSet::from_iter(home.chain(temporary.map(PathBuf::from)));
    let entries = Vec::from_iter(folders.iter().flat_map(|it| files::entries(it)));
    let names = names_in_code(
        job,
        &entries.iter().filter_map(|it| it.file_name()).collect(),
    );
    let is_named = |entry: &&PathBuf| entry.file_name().is_some_and(|name| names.contains(name));
    // A variable may name a file anywhere, as `sqlite:////srv/shop.db` does.
    let given = variables
        .values()
        .filter_map(|value| Some(PathBuf::from(&value[value.find('/')?..])));
    let is_apart = |place: &PathBuf| {
        let place = files::real_path(place);
        !ours
            .iter()
            .any(|root| root.starts_with(&place) || place.starts_with(root))
    };
    let is_data = |entry: &DirEntry| {
        !TOOL_FOLDERS
            .split_whitespace()
            .any(|name| entry.file_name() == name)
    };
    let is_new = |entry: &DirEntry| {
        let modified = entry.path().metadata().and_then(|it| it.modified());
        entry.file_type().is_file() && modified.is_ok_and(|time| time >= since)
    };
    (entries.iter().filter(is_named).cloned())
        .chain(given.filter(|it| it.is_file()))
        .filter(is_apart)
        .flat_map(|place| {
            WalkDir::new(place)
                .into_iter()
                .filter_entry(is_data)
                .flatten()
                .take(MOST_FILES)
        })
        .filter(is_new)
        .map(DirEntry::into_path)
        .collect()
}

/// Those of `names` that the sources, `.env` files or variables of `job` hold as a string or as a part of a path.
fn names_in_code<'a>(job: &Job, names: &HashSet<&'a OsStr>) -> HashSet<&'a OsStr> {
    let root = &job.suite.root;
    let sources = listing::tracked(root, &[])
        .unwrap_or_default()
        .into_iter()
        .filter(|it| Language::of(it).is_some());
    let settings = files::entries_named(&job.command().dir, |name| {
        name.to_string_lossy().starts_with(".env")
    });
    let texts = sources
        .map(|it| root.join(it))
        .chain(settings)
        .map(|file| files::text_or_empty(&file));
    let named = |text: String| {
        let parts = text.split(['"', '\'', '`', '/', '\n']);
        Vec::from_iter(parts.filter_map(|part| names.get(OsStr::new(part)).copied()))
    };
    texts
        .chain(job.command().env.values().cloned())
        .flat_map(named)
        .collect()
}
