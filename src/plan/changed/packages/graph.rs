//! What each tested package uses: by its manifest, and by the paths and names in its files.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Bound;
use std::path::{Component, Path, PathBuf};

use super::Repo;
use super::mentions::{self, Mention, TextKind};
use super::owners::Owners;
use crate::base::files;
use crate::runners::workspace::Workspace;
use crate::select::packages::{Graph, Link};
use crate::source::language::{Language, is_prose};
use crate::usecases::testmap::role::Role;

/// A larger file is data, or a bundle.
const LARGEST_FILE: u64 = 4 * files::MIB;

/// `None` if a changed file may matter to any package, or a file cannot be read.
pub fn read(workspace: &Workspace, repo: &Repo) -> Option<Graph> {
    let owners = Owners::of(workspace);
    let mut graph = Graph::new();
    for file in &repo.changed {
        if owners.is_manifest(file) || owners.at(file).is_some() {
            return None;
        } else if !owners.is_documentation(file, &repo.root) {
            let uses = graph.entry(owners.owner(file)?.to_owned()).or_default();
            uses.insert((Link::Holds, file.clone()));
        }
    }
    let reader = Reader::new(workspace, repo, owners);
    let shared = reader.shared();
    let tested = workspace.packages.iter().filter(|it| it.is_tested);
    let mut pending = Vec::from_iter(tested.map(|it| it.dir.clone()));
    let mut seen = HashSet::new();
    while let Some(user) = pending.pop() {
        if !seen.insert(user.clone()) {
            continue;
        }
        let mut uses = reader.uses_of(&user)?;
        if reader.owners.at(&user).is_some() {
            uses.extend(shared.iter().map(|used| (Link::Shares, used.clone())));
        }
        let further = uses.iter().map(|(_, used)| used);
        pending.extend(further.filter(|it| !repo.changed.contains(*it)).cloned());
        graph.entry(user).or_default().extend(uses);
    }
    Some(graph)
}

/// What a mention stands for.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Target {
    /// A package that is imported, without its documents and the packages inside it.
    Package(PathBuf),
    /// A package whose program is started.
    Program(PathBuf),
    /// A file, or a folder with all that is in it.
    Path(PathBuf),
}

struct Reader<'a> {
    workspace: &'a Workspace,
    repo: &'a Repo<'a>,
    owners: Owners<'a>,
    /// Every file, with the deleted ones.
    files: BTreeSet<&'a Path>,
    /// Those and their folders.
    known: HashSet<&'a Path>,
    files_by_owner: HashMap<&'a Path, Vec<&'a Path>>,
    imports: BTreeMap<&'a str, Vec<&'a Path>>,
    programs: HashMap<&'a str, Vec<&'a Path>>,
}

impl<'a> Reader<'a> {
    fn new(workspace: &'a Workspace, repo: &'a Repo, owners: Owners<'a>) -> Self {
        let all = repo
            .listed
            .iter()
            .chain(&repo.changed)
            .chain(&workspace.sources);
        let files = BTreeSet::from_iter(all.map(PathBuf::as_path));
        let mut reader = Self {
            workspace,
            repo,
            known: files.iter().flat_map(|file| file.ancestors()).collect(),
            files,
            owners,
            files_by_owner: HashMap::new(),
            imports: BTreeMap::new(),
            programs: HashMap::new(),
        };
        for &file in &reader.files {
            if let Some(owner) = reader.owners.owner(file) {
                reader.files_by_owner.entry(owner).or_default().push(file);
            }
        }
        for (name, path) in &workspace.import_names {
            reader.imports.entry(name).or_default().push(path);
        }
        for package in &workspace.packages {
            for name in &package.programs {
                reader.programs.entry(name).or_default().push(&package.dir);
            }
        }
        reader
    }

    /// What the workspace's settings and the steps before the tests name.
    fn shared(&self) -> BTreeSet<PathBuf> {
        let workspace = self.workspace;
        let steps = self
            .repo
            .preparations
            .iter()
            .map(|it| (&it.source, &it.scope.dir));
        let texts = steps.chain([(&workspace.shared_settings, &workspace.root)]);
        let named = texts
            .flat_map(|(text, dir)| self.targets(mentions::of(text, TextKind::Other), dir, dir));
        let paths = workspace.shared_paths.iter().cloned().map(Target::Path);
        named.chain(paths).flat_map(|it| self.nodes(it)).collect()
    }

    /// `user` is a package's folder, or a file outside the packages.
    fn uses_of(&self, user: &Path) -> Option<BTreeSet<(Link, PathBuf)>> {
        let mut links = BTreeMap::new();
        let (mut home, mut own_files) = (user.parent()?, vec![user]);
        if let Some(package) = self.owners.at(user).map(|at| &self.workspace.packages[at]) {
            // Git does not list the files of a submodule.
            if user.starts_with(&self.repo.root) && !self.known.contains(user) {
                return None;
            }
            home = user;
            own_files = self.files_by_owner.get(user).cloned().unwrap_or_default();
            let declared = package.dependencies.iter().cloned().map(Target::Package);
            links.extend(declared.map(|target| (target, Link::DependsOn)));
            let named = self.targets(mentions::of(&package.settings, TextKind::Other), user, user);
            links.extend(
                named
                    .into_iter()
                    .map(|it| (it, Link::Names(user.to_owned()))),
            );
        }
        for file in own_files {
            for (target, link) in self.links_of(file, home)? {
                links.entry(target).or_insert(link);
            }
        }
        let uses = links.into_iter().flat_map(|(target, link)| {
            let is_import = matches!(target, Target::Package(_));
            let link = if is_import { Link::DependsOn } else { link };
            self.nodes(target)
                .into_iter()
                .map(move |used| (link.clone(), used))
        });
        Some(uses.filter(|(_, used)| used != user).collect())
    }

    /// What `file` names. Its tests run in `home`.
    fn links_of(&self, file: &Path, home: &Path) -> Option<Vec<(Target, Link)>> {
        let names = |target| (target, Link::Names(file.to_owned()));
        let mut links = Vec::new();
        if file.is_symlink() {
            links.push(names(Target::Path(files::real_path(file))));
        }
        let is_source = Language::of(file).is_some_and(|it| it != Language::Shell);
        let is_listing = self.workspace.manifests.contains(file)
            || Language::of_lock(&files::name_of(file)).is_some();
        let size = file
            .metadata()
            .ok()
            .filter(|it| it.is_file())
            .map(|it| it.len());
        if is_listing || is_prose(file) || size.is_none_or(|size| !is_source && size > LARGEST_FILE)
        {
            return Some(links);
        }
        let bytes = files::read_bytes(file, 16 * LARGEST_FILE).ok()??;
        if !is_source && bytes.contains(&0) {
            return Some(links);
        }
        let text = files::decode(bytes);
        let roams = is_source && self.workspace.roams.is_some_and(|roams| roams(&text));
        if roams || text.contains("--show-toplevel") {
            links.push((
                Target::Path(self.repo.root.clone()),
                Link::Roams(file.to_owned()),
            ));
        }
        let kind = if is_source {
            TextKind::Source
        } else {
            TextKind::Other
        };
        let mut mentions = mentions::of(&text, kind);
        if self.owners.owner(file).is_none() && Role::of(file) == Role::Configuration {
            mentions.retain(|it| !self.is_each_packages_own(it, file));
        }
        let targets = self.targets(mentions, file.parent()?, home);
        links.extend(targets.into_iter().map(names));
        Some(links)
    }

    /// A tool reads a path such as `src/index.ts` in shared `settings` from the folder of the package that it works on.
    fn is_each_packages_own(&self, mention: &Mention, settings: &Path) -> bool {
        let path = Path::new(&mention.text);
        let is_in = |dir: &Path| self.known.contains(&*dir.join(path));
        let holders = self.workspace.packages.iter().filter(|it| is_in(&it.dir));
        path.extension().is_some()
            && path
                .components()
                .all(|it| matches!(it, Component::Normal(_)))
            && !settings.ancestors().skip(1).any(is_in)
            && holders.count() > 1
    }

    /// What the `mentions` of a text in `folder` stand for.
    fn targets(&self, mentions: BTreeSet<Mention>, folder: &Path, home: &Path) -> Vec<Target> {
        let mut targets = Vec::new();
        for mention in mentions {
            let name = mention.text.rsplit('/').next().unwrap_or_default();
            // Where several packages have a program of that name, each means its own.
            let providers = self.programs.get(name).filter(|it| !it.contains(&home));
            let providers = providers.into_iter().flatten();
            targets.extend(providers.map(|dir| Target::Program(dir.to_path_buf())));
            if mention.may_be_import {
                targets.extend(self.imported(&mention.text));
            }
            targets.extend(
                self.paths(&mention, folder, home)
                    .into_iter()
                    .map(Target::Path),
            );
        }
        targets
    }

    fn imported(&self, text: &str) -> Vec<Target> {
        let target = |path: &&Path| match self.owners.at(path) {
            Some(_) => Target::Package(path.to_path_buf()),
            None => Target::Path(path.to_path_buf()),
        };
        let mut targets = Vec::new();
        // The rest of the name is computed.
        if text.len() > 1 && text.ends_with(['/', '-']) {
            let alike = self
                .imports
                .range(text..)
                .take_while(|(name, _)| name.starts_with(text));
            targets.extend(alike.flat_map(|(_, paths)| paths).map(target));
        }
        let ends = text
            .match_indices(['/', '@'])
            .map(|(at, _)| at)
            .chain([text.len()]);
        let longest = ends
            .rev()
            .find_map(|end| Some((self.imports.get(&text[..end])?, end)));
        if let Some((paths, end)) = longest {
            targets.extend(paths.iter().map(target));
            let inner = paths
                .iter()
                .map(|path| path.join(text[end..].trim_start_matches('/')));
            targets.extend(
                inner
                    .filter(|it| self.repo.changed.contains(it))
                    .map(Target::Path),
            );
        }
        targets
    }

    fn paths(&self, mention: &Mention, folder: &Path, home: &Path) -> Vec<PathBuf> {
        let text = mention.text.trim_start_matches('/');
        let from = |base: &Path| files::normalize(&base.join(text));
        let mut near = vec![from(folder)];
        near.extend((!mention.is_from_file && folder != home).then(|| from(home)));
        let is_known = |path: &PathBuf| self.known.contains(&**path);
        if text.split('/').any(|part| part == "..") {
            // It may be built, lack its ending, or go on with a computed part.
            let longer = near
                .iter()
                .filter(|it| !is_known(it))
                .flat_map(|it| self.continuing(it));
            return longer.collect::<Vec<_>>().into_iter().chain(near).collect();
        }
        near.retain(is_known);
        if !near.is_empty() {
            return near;
        }
        // It may start from a folder that the code has found for itself.
        let above = folder
            .ancestors()
            .skip(1)
            .take_while(|dir| dir.starts_with(&self.repo.root));
        let is_long = mention.text.contains('/') && !text.starts_with("./");
        let is_in_package = |path: &PathBuf| {
            let first = Path::new(text).iter().count().saturating_sub(1);
            (path.ancestors().take(first + 1)).any(|dir| self.owners.at(dir).is_some())
        };
        let above = above.filter(|_| is_long).map(from);
        let is_named = |file: &&PathBuf| match text.rsplit_once('.') {
            // An ending alone is the rest of a pattern.
            Some(("", _)) if file.starts_with(home) => files::name_of(file).ends_with(text),
            Some(_) => file.ends_with(text),
            None => false,
        };
        let named = self.repo.changed.iter().filter(is_named).cloned();
        above
            .filter(|it| is_known(it) || is_in_package(it))
            .chain(named)
            .collect()
    }

    /// The files and folders beside `start` whose names go on from its name.
    fn continuing(&self, start: &Path) -> BTreeSet<PathBuf> {
        // TypeScript imports `a.ts` as `a.js`.
        let start = start.with_extension("");
        let (name, depth) = (files::name_of(&start), start.iter().count());
        let entries = self
            .from(&start)
            .map(|file| PathBuf::from_iter(file.iter().take(depth)));
        let goes_on =
            |it: &PathBuf| it.parent() == start.parent() && files::name_of(it).starts_with(&*name);
        entries.take_while(goes_on).collect()
    }

    /// The files that sort at or after `start`.
    fn from(&self, start: &Path) -> impl Iterator<Item = &'a Path> {
        let range = (Bound::Included(start), Bound::Unbounded);
        self.files.range::<Path, _>(range).copied()
    }

    /// The packages, changed files and files outside the packages that `target` takes in.
    fn nodes(&self, target: Target) -> BTreeSet<PathBuf> {
        let path = match target {
            Target::Package(dir) | Target::Program(dir) => return [dir].into(),
            Target::Path(path) => path,
        };
        let changed = self
            .repo
            .changed
            .iter()
            .filter(|it| it.starts_with(&path) || path.starts_with(it));
        let mut nodes = BTreeSet::from_iter(changed.map(PathBuf::as_path));
        // What else it leads to can add nothing once it holds a change.
        let is_settled = !nodes.is_empty();
        nodes.extend(self.owners.owner(&path).filter(|_| !is_prose(&path)));
        for file in self.from(&path).take_while(|file| file.starts_with(&path)) {
            let loose = (!is_settled).then_some(file);
            nodes.extend(
                self.owners
                    .owner(file)
                    .or(loose)
                    .filter(|_| !is_prose(file)),
            );
        }
        nodes.into_iter().map(Path::to_owned).collect()
    }
}
