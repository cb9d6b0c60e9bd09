//! Cargo builds a crate with the features that any package of the call asks of it. Fewer packages may get fewer.

use std::collections::{BTreeMap, BTreeSet};

use super::dependencies::{Dependency, DependencyKind};
use crate::runners::workspace::PackageSet;

/// A package of the repo.
pub struct LocalCrate {
    pub name: String,
    /// The features that it gets by being tested.
    pub own_features: BTreeSet<String>,
    pub has_features: bool,
    /// Its dependencies are built for the compiler, apart from those of the tests.
    pub is_macro: bool,
    pub dependencies: Vec<Dependency>,
}

/// By name, what each crate of `Cargo.lock` depends on.
pub type Locked = BTreeMap<String, BTreeSet<String>>;

/// The packages beside `chosen` that may switch on a feature of a crate that `chosen` are built with.
pub fn bearing_on(crates: &[LocalCrate], locked: &Locked, chosen: &PackageSet) -> PackageSet {
    let local = |name: &str| crates.iter().position(|it| it.name == name);
    let requests = |built: &PackageSet| -> Vec<&Dependency> {
        let of = |&at: &usize| {
            let counts =
                move |it: &&Dependency| it.kind != DependencyKind::Dev || chosen.contains(&at);
            crates[at].dependencies.iter().filter(counts)
        };
        built.iter().flat_map(of).collect()
    };
    let closure = |follows: &dyn Fn(&Dependency) -> bool| {
        let mut built = chosen.clone();
        loop {
            let followed = requests(&built).into_iter().filter(|it| follows(it));
            let more = PackageSet::from_iter(followed.filter_map(|it| local(&it.name)));
            if more.is_subset(&built) {
                return built;
            }
            built.extend(more);
        }
    };
    let maybe_built = closure(&|_| true);
    let mut surely_built =
        closure(&|it| !it.is_optional && it.target.is_none() && it.kind != DependencyKind::Build);
    surely_built.retain(|&at| !crates[at].is_macro);
    let made = requests(&surely_built);
    let asked = requests(&maybe_built);
    let foreign = asked.iter().filter(|it| local(&it.name).is_none());
    let foreign = below(locked, foreign.map(|it| &*it.name));

    let granted = |name: &str, fits: &dyn Fn(&Dependency) -> bool| {
        let alike = || {
            made.iter()
                .filter(|it| it.name == name && !it.is_optional && fits(it))
        };
        alike().next()?;
        Some(BTreeSet::from_iter(
            alike().flat_map(|it| it.features.iter().cloned()),
        ))
    };
    let adds = |owner: &LocalCrate, wish: &Dependency| {
        let is_build = |it: &Dependency| it.kind == DependencyKind::Build;
        let fits = |it: &Dependency| {
            (it.target.is_none() || it.target == wish.target)
                && is_build(it) == (is_build(wish) || owner.is_macro)
                && (it.version == wish.version || it.dir.is_some())
        };
        let wished = &wish.features | &wish.forwarded;
        let is_new = granted(&wish.name, &fits).is_none_or(|all| !wished.is_subset(&all));
        is_new
            && match local(&wish.name) {
                Some(at) if chosen.contains(&at) => {
                    crates[at].has_features && !wished.is_subset(&crates[at].own_features)
                }
                Some(at) => crates[at].has_features && maybe_built.contains(&at),
                // With no lock file, any two crates may share a third.
                None if locked.is_empty() => !foreign.is_empty(),
                None => !below(locked, [&*wish.name]).is_disjoint(&foreign),
            }
    };
    let bears = |&at: &usize| {
        let own = &crates[at];
        let is_plain = |it: &Dependency| it.target.is_none() && it.kind != DependencyKind::Build;
        let has = granted(&own.name, &is_plain).unwrap_or_default();
        let gains = own.has_features && !own.own_features.is_subset(&has);
        // What it needs as a dependency is asked for in any case.
        let is_asked = |it: &&Dependency| {
            it.kind != DependencyKind::Dev
                && (surely_built.contains(&at)
                    || own.is_macro && made.iter().any(|it| it.name == own.name && !it.is_optional))
        };
        (gains && maybe_built.contains(&at))
            || (own.dependencies.iter()).any(|it| !is_asked(&it) && adds(own, it))
    };
    let others = (0..crates.len()).filter(|at| !chosen.contains(at));
    others.filter(bears).collect()
}

/// `names`, and all that they depend on.
fn below<'a>(locked: &'a Locked, names: impl IntoIterator<Item = &'a str>) -> BTreeSet<&'a str> {
    let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(names));
    while let Some(name) = pending.pop() {
        if found.insert(name) {
            pending.extend(locked.get(name).into_iter().flatten().map(String::as_str));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    /// Whether the second package bears on the first. Each has these lines under `[dependencies]`.
    fn bears(first: &str, second: &str) -> bool {
        let local = |(name, lines): (&str, &str)| {
            let manifest = toml::from_str(&format!("[dependencies]\n{lines}")).unwrap();
            let place = (Path::new("/repo"), &manifest);
            LocalCrate {
                name: name.to_owned(),
                own_features: ["default".to_owned()].into(),
                has_features: lines.contains("[features]"),
                is_macro: false,
                dependencies: super::super::dependencies::of(place, place),
            }
        };
        let crates = [("first", first), ("second", second)].map(local);
        let locked = [("web".to_owned(), ["json".to_owned()].into())].into();
        !bearing_on(&crates, &locked, &[0].into()).is_empty()
    }

    #[test]
    fn a_package_bears_on_the_crates_that_it_shares() {
        let (plain, ordered) = (
            "json = '1'",
            "json = { version = '1', features = ['order'] }",
        );
        assert!(bears(plain, ordered));
        assert!(bears(plain, "web = '1'"));
        assert!(bears(plain, "json = '1'\n[features]\nx = ['json/order']"));
        assert!(bears(&ordered.replace('}', ", optional = true }"), ordered));
        assert!(!bears(ordered, plain));
        assert!(!bears(plain, "clock = '1'"));
    }

    #[test]
    fn a_tested_package_gets_its_default_features() {
        let features = "[features]\ndefault = ['x']\nx = []";
        assert!(bears(
            "second = { path = 's', default-features = false }",
            features
        ));
        assert!(!bears("second = { path = 's' }", features));
    }
}
