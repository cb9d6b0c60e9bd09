//! The rules of a map that its types cannot state. A broken rule is reported with its field, as in `tests[3].file`.

use std::collections::HashSet;

use super::schema::{
    MapContent, MapLocation, Mapping, MappingEvidence, MappingStatus, Test, normalized,
};

pub const SCHEMA_VERSION: u64 = 1;

/// The field at fault, and what is wrong with it.
struct BrokenRule(String, String);

type RuleResult = Result<(), BrokenRule>;

/// The IDs of one kind that the map defines.
struct Ids<'a> {
    list: &'static str,
    known: HashSet<&'a str>,
}

pub fn check(map: &MapContent) -> Result<(), String> {
    rules(map).map_err(|BrokenRule(field, problem)| format!("`{field}` {problem}"))
}

fn rules(map: &MapContent) -> RuleResult {
    require(
        map.schema_version == SCHEMA_VERSION,
        "schemaVersion",
        || {
            format!(
                "is {}, but only {SCHEMA_VERSION} is known",
                map.schema_version
            )
        },
    )?;
    let tokens = Ids::of("tokens", &map.tokens, "", |token| token)?;
    let repos = Ids::of("repos", &map.repos, "id", |repo| &repo.id)?;
    let locations = Ids::of("locations", &map.locations, "id", |location| &location.id)?;
    let tests = Ids::of("tests", &map.tests, "id", |test| &test.id)?;
    each("repos", &map.repos, |repo| relative("root", &repo.root))?;
    repos.has("productRepo", &map.product_repo)?;
    product(map)?;
    each("locations", &map.locations, |entry| {
        location(entry, &repos, &tokens)
    })?;
    each("tests", &map.tests, |entry| test(entry, &locations))?;
    let mut pairs = HashSet::with_capacity(map.mappings.len());
    each("mappings", &map.mappings, |mapping| {
        tests.has("test", &mapping.test)?;
        tokens.has("token", &mapping.token)?;
        first_pair(&mut pairs, &mapping.test, &mapping.token)?;
        support(mapping, &repos)
    })?;
    pairs.clear();
    each("decisions", &map.decisions, |decision| {
        first_pair(&mut pairs, &decision.test, &decision.token)
    })?;
    for (repo, snapshot) in &map.snapshots {
        repos.has("snapshots", repo)?;
        // These paths come from git and are never opened, so any name inside the repo will do.
        if let Some((file, _)) = snapshot.files.iter().find(|(file, _)| leaves(file)) {
            inside(&format!("snapshots.{repo}.files"), file)?;
        }
    }
    (map.discovery.iter().flatten()).try_for_each(|(id, _)| locations.has("discovery", id))
}

fn product(map: &MapContent) -> RuleResult {
    let id = &map.product_repo;
    let is_rooted =
        (map.repos.iter()).any(|repo| repo.id == *id && normalized(&repo.root).is_empty());
    require(is_rooted, "repos", || {
        format!("must give the product repo `{id}` the root `.`")
    })?;
    let has_location = map.locations.iter().any(|location| location.repo == *id);
    require(has_location, "locations", || {
        format!("has none in the product repo `{id}`")
    })
}

fn location(location: &MapLocation, repos: &Ids, tokens: &Ids) -> RuleResult {
    repos.has("repo", &location.repo)?;
    require(!location.paths.is_empty(), "paths", || "is empty".into())?;
    each("paths", &location.paths, |path| inside("", path))?;
    each("config", &location.config, |path| inside("", path))?;
    each("assessedTokens", &location.assessed_tokens, |token| {
        tokens.has("", token)
    })
}

fn test(test: &Test, locations: &Ids) -> RuleResult {
    locations.has("location", &test.location)?;
    inside("file", &test.file)?;
    filled("identity", &test.identity)?;
    (test.selector.iter()).try_for_each(|selector| filled("selector", selector))
}

/// Checks what a relationship rests on.
fn support(mapping: &Mapping, repos: &Ids) -> RuleResult {
    match mapping.status {
        MappingStatus::Mapped => require(!mapping.evidence.is_empty(), "evidence", || {
            "is empty, but a mapped relationship needs some".into()
        })?,
        MappingStatus::Unresolved => {
            filled("reason", mapping.reason.as_deref().unwrap_or_default())?
        }
    }
    each(
        "evidence",
        &mapping.evidence,
        |evidence: &MappingEvidence| {
            repos.has("repo", &evidence.repo)?;
            inside("file", &evidence.file)?;
            filled("symbol", &evidence.symbol)?;
            filled("reason", &evidence.reason)
        },
    )
}

fn first_pair<'a>(
    seen: &mut HashSet<(&'a str, &'a str)>,
    test: &'a str,
    token: &'a str,
) -> RuleResult {
    require(seen.insert((test, token)), "", || {
        format!("repeats the pair of `{test}` and `{token}`")
    })
}

impl<'a> Ids<'a> {
    fn of<T>(
        list: &'static str,
        items: &'a [T],
        field: &str,
        id: fn(&T) -> &String,
    ) -> Result<Self, BrokenRule> {
        let mut known = HashSet::with_capacity(items.len());
        each(list, items, |item| {
            let id = id(item);
            filled(field, id)?;
            require(known.insert(&**id), field, || format!("repeats `{id}`"))
        })?;
        Ok(Self { list, known })
    }

    fn has(&self, field: &str, id: &str) -> RuleResult {
        require(self.known.contains(id), field, || {
            format!("names `{id}`, which is not in `{}`", self.list)
        })
    }
}

fn each<'a, T>(
    list: &str,
    items: &'a [T],
    mut check: impl FnMut(&'a T) -> RuleResult,
) -> RuleResult {
    items.iter().enumerate().try_for_each(|(at, item)| {
        check(item).map_err(|BrokenRule(field, problem)| {
            let dot = if field.is_empty() { "" } else { "." };
            BrokenRule(format!("{list}[{at}]{dot}{field}"), problem)
        })
    })
}

fn require(holds: bool, field: &str, problem: impl FnOnce() -> String) -> RuleResult {
    if holds {
        return Ok(());
    }
    Err(BrokenRule(field.to_owned(), problem()))
}

fn filled(field: &str, text: &str) -> RuleResult {
    require(!text.trim().is_empty(), field, || "is empty".into())?;
    require(!text.contains('\0'), field, || {
        "holds a NUL character".into()
    })
}

fn relative(field: &str, path: &str) -> RuleResult {
    filled(field, path)?;
    let has_drive =
        matches!(path.as_bytes(), [drive, b':', b'/', ..] if drive.is_ascii_alphabetic());
    require(!path.starts_with('/') && !has_drive, field, || {
        format!("has the absolute path `{path}`")
    })?;
    require(!path.contains('\\'), field, || {
        format!("has the path `{path}`, which must use `/`")
    })
}

fn inside(field: &str, path: &str) -> RuleResult {
    relative(field, path)?;
    require(!leaves(path), field, || {
        format!("has the path `{path}`, but `..` could leave its repo")
    })
}

fn leaves(path: &str) -> bool {
    path.starts_with('/') || (path.contains("..") && path.split('/').any(|part| part == ".."))
}
