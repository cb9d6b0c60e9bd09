//! A location's signature: a hash of what was asked when its tests were last looked for.

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::schema::{MapContent, MapLocation, MapRepo};
use crate::base::text;

/// The order of the fields is part of the format.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Signed<'a> {
    product_repo: &'a str,
    tokens: Vec<&'a String>,
    repos: Vec<&'a MapRepo>,
    repo: &'a str,
    paths: Vec<&'a String>,
    config: Vec<&'a String>,
}

/// Whether `signature` is that of `location` as the map has it now.
fn holds(map: &MapContent, location: &MapLocation, signature: &str) -> bool {
    [u32::from, collated]
        .into_iter()
        .any(|rank| sign(map, location, rank).eq_ignore_ascii_case(signature))
}

/// Whether the map has a signature for `location` that holds.
pub fn is_current(map: &MapContent, location: &MapLocation) -> bool {
    let signed = map.discovery.as_ref().and_then(|all| all.get(&location.id));
    signed.is_some_and(|signed| holds(map, location, signed))
}

pub fn of(map: &MapContent, location: &MapLocation) -> String {
    sign(map, location, u32::from)
}

/// `rank` orders the characters of repo IDs.
fn sign(map: &MapContent, location: &MapLocation, rank: fn(char) -> u32) -> String {
    let mut repos: Vec<_> = map.repos.iter().collect();
    repos.sort_by_cached_key(|repo| Vec::from_iter(repo.id.to_lowercase().chars().map(rank)));
    let signed = Signed {
        product_repo: &map.product_repo,
        tokens: sorted(&map.tokens),
        repos,
        repo: &location.repo,
        paths: sorted(&location.paths),
        config: sorted(&location.config),
    };
    // Strings and lists of them always serialise.
    let digest = Sha256::digest(serde_json::to_vec(&signed).unwrap_or_default());
    text::hex(&digest)
}

/// The make-it-work plugin sorts IDs with `localeCompare`, which puts `_` before other marks and digits.
fn collated(c: char) -> u32 {
    if c == '_' { 0 } else { c.into() }
}

/// In JavaScript's order.
fn sorted(list: &[String]) -> Vec<&String> {
    let mut list: Vec<_> = list.iter().collect();
    list.sort_by(|a, b| a.encode_utf16().cmp(b.encode_utf16()));
    list
}
