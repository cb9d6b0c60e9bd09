//! Which packages a change reaches, in a graph of packages and files.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

/// How one package or file uses another. The plainest comes first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    Holds,
    /// By its manifest, or by an import.
    DependsOn,
    /// This file of it has the other's path or program in its text, or is a link to it.
    Names(PathBuf),
    /// Settings or steps that all packages share name it.
    Shares,
    /// This file of it finds its own way out of the package.
    Roams(PathBuf),
}

/// For each package's folder, or file outside the packages, what it uses.
pub type Graph = BTreeMap<PathBuf, BTreeSet<(Link, PathBuf)>>;

/// All that uses a `changed` file, however indirectly, each with its first step on a shortest way to one.
pub fn reached<'a>(
    graph: &'a Graph,
    changed: &'a BTreeSet<PathBuf>,
) -> BTreeMap<&'a Path, (&'a Link, &'a Path)> {
    let mut users: BTreeMap<&Path, Vec<(&Path, &Link)>> = BTreeMap::new();
    for (user, uses) in graph {
        for (link, used) in uses.iter().filter(|(_, used)| used != user) {
            users.entry(used).or_default().push((user, link));
        }
    }
    let mut found = BTreeMap::new();
    let mut pending = VecDeque::from_iter(changed.iter().map(PathBuf::as_path));
    while let Some(used) = pending.pop_front() {
        for (user, link) in users.remove(used).into_iter().flatten() {
            found.entry(user).or_insert((link, used));
            pending.push_back(user);
        }
    }
    found
}

/// Every use by `users` and by what they use, however indirectly.
pub fn uses<'a>(
    graph: &'a Graph,
    users: impl IntoIterator<Item = &'a Path>,
) -> Vec<&'a (Link, PathBuf)> {
    let (mut found, mut seen, mut pending) = (Vec::new(), BTreeSet::new(), Vec::from_iter(users));
    while let Some(user) = pending.pop() {
        if let Some(uses) = graph.get(user).filter(|_| seen.insert(user)) {
            found.extend(uses);
            pending.extend(uses.iter().map(|(_, used)| used.as_path()));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn graph() -> Graph {
        let mut graph = Graph::new();
        for (user, link, used) in [
            ("base", Link::Holds, "base/lib"),
            ("base", Link::DependsOn, "kit"),
            ("kit", Link::DependsOn, "base"),
            ("app", Link::DependsOn, "kit"),
            ("app", Link::Roams("app/test".into()), "kit"),
            ("apart", Link::Names("apart/test".into()), "README.md"),
        ] {
            (graph.entry(user.into()).or_default()).insert((link, used.into()));
        }
        graph
    }

    #[test]
    fn a_change_reaches_its_users_through_cycles_by_the_plainest_way() {
        let (graph, changed) = (graph(), ["base/lib".into()].into());
        let expected = [
            ("app", &Link::DependsOn, "kit"),
            ("base", &Link::Holds, "base/lib"),
            ("kit", &Link::DependsOn, "base"),
        ];
        let expected =
            expected.map(|(user, link, used)| (Path::new(user), (link, Path::new(used))));
        assert_eq!(reached(&graph, &changed), expected.into());
    }

    #[test]
    fn a_file_that_nothing_uses_reaches_nothing() {
        assert!(reached(&graph(), &["NOTES.md".into()].into()).is_empty());
    }

    #[test]
    fn uses_lead_the_other_way() {
        let graph = graph();
        let used = uses(&graph, [Path::new("kit")]).into_iter();
        let used = BTreeSet::from_iter(used.map(|(_, path)| path.to_str().unwrap()));
        assert_eq!(used, ["base", "base/lib", "kit"].into());
    }
}
