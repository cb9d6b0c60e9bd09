//! Servers that the tests are pointed at and that no run starts. One that runs today's code answers the base too.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::mirror::name_of;
use crate::base::files;
use crate::base::git::listing;
use crate::execute::services::port;
use crate::plan::Job;
use crate::source::language::Language;

/// Those of Selenium, LocalStack, CouchDB, Neo4j, MailHog, ClickHouse, Vault, Solr, MinIO and Elasticsearch.
const INFRASTRUCTURE_PORTS: [u16; 10] =
    [4444, 4566, 5984, 7474, 8025, 8123, 8200, 8983, 9000, 9200];

/// Parts of the names of variables that hold the address of a CI system, a proxy or a registry.
const TOOLS: [&str; 7] = [
    "GITHUB_", "ACTIONS_", "CI_", "PROXY", "REGISTRY", "INDEX", "MIRROR",
];

/// It completes "It fails at the base too, but". Call it once the run's own services are down.
pub fn doubt(job: &Job, copies: &[PathBuf]) -> Option<String> {
    let inherited = env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let is_given = |(name, value): &(String, String)| {
        (value.starts_with("http://") || value.starts_with("https://"))
            && !TOOLS.iter().any(|part| name.to_uppercase().contains(part))
            && (local_ports(value).next().is_none() || local_ports(value).any(is_served))
            && code_holding(copies, &[name]).next().is_some()
    };
    let by_variable = inherited.chain(job.command().env.clone()).find(is_given);
    let by_variable = by_variable.map(|(name, _)| format!("the server that {name} names"));
    let in_code = || {
        let settings = [&job.command().dir, &job.suite.root].map(|dir| {
            files::entries_named(dir, |name| name.to_string_lossy().starts_with(".env"))
        });
        let mut files = code_holding(copies, &["://localhost:", "://127.0.0.1:"])
            .chain(settings.into_iter().flatten());
        files.find_map(|file| {
            local_ports(&files::text_or_empty(&file)).find(|port| is_served(*port))
        })
    };
    let server = by_variable.or_else(|| Some(format!("the server on port {}", in_code()?)))?;
    Some(format!(
        "{server} may be running today's code. Stop it and define it as a `[[service]]` in regress.toml, or give --baseline"
    ))
}

fn is_served(port: u16) -> bool {
    !INFRASTRUCTURE_PORTS.contains(&port) && port::accepts(port)
}

fn local_ports(text: &str) -> impl Iterator<Item = u16> {
    static URL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:http|ws)s?://(?:localhost|127\.0\.0\.1):(\d+)").expect("it is valid")
    });
    URL.captures_iter(text)
        .filter_map(|found| found[1].parse().ok())
}

/// The sources and settings files in `copies` that hold one of `texts`.
fn code_holding(copies: &[PathBuf], texts: &[&str]) -> impl Iterator<Item = PathBuf> {
    let is_code = |file: &Path| Language::of(file).is_some() || name_of(file).contains("config");
    copies.iter().flat_map(move |copy| {
        let found = listing::files_holding(copy, texts).unwrap_or_default();
        found
            .into_iter()
            .filter(move |file| is_code(file))
            .map(|file| copy.join(file))
    })
}
