//! Which variables are secret, and the masking of their values in all that `regress` shows or writes.
//!
//! The values are remembered for the whole process, like the environment that most of them come from, so that no
//! output has to be handed them and none can forget to ask.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::env;
use std::sync::{LazyLock, PoisonError, RwLock};

use itertools::Itertools;

const MASK: &str = "***";

/// A shorter value is too likely to be an ordinary word or number. It is masked only beside its name.
const SHORTEST: usize = 6;

/// A word of a name that ends in one of these marks a secret, as in `PGPASSWORD`.
const ENDINGS: [&str; 11] = [
    "TOKEN",
    "SECRET",
    "SECRETS",
    "PASSWORD",
    "PASSWD",
    "PASSPHRASE",
    "KEY",
    "KEYS",
    "CREDENTIAL",
    "CREDENTIALS",
    "AUTHORIZATION",
];

/// These mark a secret as a whole word, anywhere but at the start of the name.
const WORDS: [&str; 8] = ["PASS", "PWD", "PW", "PAT", "DSN", "CREDS", "SALT", "JWT"];

/// These mark a secret only as the last word: `AUTH_URL` is none.
const LAST_WORDS: [&str; 5] = ["AUTH", "COOKIE", "BEARER", "WEBHOOK", "DSN"];

/// A name that ends in one of these says where a secret is, or what it is called.
const POINTERS: [&str; 5] = ["FILE", "PATH", "DIR", "NAME", "HEADER"];

static KNOWN: LazyLock<RwLock<Masks>> = LazyLock::new(|| {
    let mut masks = Masks::default();
    for (name, value) in env::vars_os() {
        masks.add(&name.to_string_lossy(), &value.to_string_lossy());
    }
    RwLock::new(masks)
});

/// Whether a variable should be passed to a command without being shown.
pub fn looks_secret(name: &str, value: &str) -> bool {
    is_secret_name(name) || !logins(value).is_empty()
}

/// From now on, masks what is secret in this variable. Those of our own environment are known already.
pub fn remember(name: &str, value: &str) {
    if looks_secret(name, value) {
        let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
        known.add(name, value);
    }
}

/// `text` with `***` in the place of each secret.
pub fn masked(text: &str) -> Cow<'_, str> {
    let known = KNOWN.read().unwrap_or_else(PoisonError::into_inner);
    known.apply(text)
}

/// Whether a string in the JSON `document` may hold a secret.
pub fn may_be_in_json(document: &str) -> bool {
    let known = KNOWN.read().unwrap_or_else(PoisonError::into_inner);
    known.0.iter().any(|(secret, _)| {
        let quoted = serde_json::Value::from(secret.as_str()).to_string();
        document.contains(&quoted[1..quoted.len() - 1])
    })
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_uppercase();
    let words: Vec<&str> = name.split(|c: char| !c.is_ascii_alphabetic()).collect();
    let last = words.iter().rfind(|word| !word.is_empty());
    let is_last = |list: &[&str]| last.is_some_and(|last| list.contains(last));
    let has_ending = |word: &&str| ENDINGS.iter().any(|ending| word.ends_with(ending));
    // Git's `GIT_CONFIG_KEY_0` holds the name of a setting.
    !name.starts_with("GIT_CONFIG_KEY_")
        && !is_last(&POINTERS)
        && (words.iter().any(has_ending)
            || words.iter().skip(1).any(|word| WORDS.contains(word))
            || is_last(&LAST_WORDS))
}

/// What stands right before a secret inside a longer value, the secret, and what stands right after it.
struct Login<'a>(&'a str, &'a str, &'a str);

/// The passwords in the URLs, connection strings and HTTP headers that `value` holds.
fn logins(value: &str) -> Vec<Login<'_>> {
    let in_urls = value.split("://").skip(1).filter_map(|rest| {
        let authority = rest.split(['/', ' ']).next()?;
        let (user, _) = authority.rsplit_once('@')?;
        match user.split_once(':') {
            Some((_, password)) => Some(Login(":", password, "@")),
            // No user has a name this long, but an access token does.
            None => (user.len() >= 20).then_some(Login("/", user, "@")),
        }
    });
    let in_settings = value.split([';', '&', '?', ' ']).filter_map(|setting| {
        let (key, secret) = setting.split_once('=')?;
        let key = key.trim_start_matches('-');
        let is_secret = key.eq_ignore_ascii_case("pwd") || is_secret_name(key);
        is_secret.then_some(Login(setting.strip_suffix(secret)?, secret, ""))
    });
    let in_headers = value
        .split(' ')
        .tuple_windows()
        .filter_map(|(scheme, secret)| {
            let is_scheme = ["bearer", "basic"].contains(&&*scheme.to_ascii_lowercase());
            (is_scheme && secret.len() >= 16).then_some(Login(" ", secret, ""))
        });
    let all = in_urls.chain(in_settings).chain(in_headers);
    all.filter(|Login(_, secret, _)| !secret.is_empty())
        .collect()
}

/// Texts and what replaces each, the longest first: one secret may hold another.
#[derive(Default)]
struct Masks(Vec<(String, String)>);

impl Masks {
    fn add(&mut self, name: &str, value: &str) {
        if is_secret_name(name) && !value.trim().is_empty() {
            self.insert(format!("{name}={value}"), format!("{name}={MASK}"));
            // Reports are cleaned line by line.
            value.lines().for_each(|line| self.add_bare(line.trim()));
        }
        for Login(before, secret, after) in logins(value) {
            let [whole, masked] = [secret, MASK].map(|middle| format!("{before}{middle}{after}"));
            self.insert(whole, masked);
            self.add_bare(secret);
        }
    }

    fn add_bare(&mut self, secret: &str) {
        // A development password is often the project's name, which every path shows.
        let is_in_paths = || env::current_dir().is_ok_and(|dir| dir.iter().any(|it| it == secret));
        if secret.len() >= SHORTEST && !is_in_paths() {
            self.insert(secret.to_owned(), MASK.to_owned());
        }
    }

    fn insert(&mut self, text: String, replacement: String) {
        if self.0.iter().all(|(known, _)| *known != text) {
            self.0.push((text, replacement));
            self.0.sort_by_key(|(text, _)| Reverse(text.len()));
        }
    }

    fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(text);
        for (secret, replacement) in &self.0 {
            if text.contains(secret) {
                text = text.replace(secret, replacement).into();
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked_with(name: &str, value: &str, text: &str) -> String {
        let mut masks = Masks::default();
        masks.add(name, value);
        masks.apply(text).into_owned()
    }

    #[test]
    fn names_are_judged_by_their_words() {
        let secret = "API_TOKEN MYSQL_PWD GH_PAT SENTRY_DSN PGPASSWORD SECRET_KEY_BASE DB_PASS \
            AWS_ACCESS_KEY_ID npm_config__authToken NPM_AUTH APIKEY API_KEY_2 INPUT_REPO-TOKEN";
        for name in secret.split(' ') {
            assert!(looks_secret(name, "x"), "{name}");
        }
        let plain = "PWD OLDPWD PATH GOPATH SSH_AUTH_SOCK GIT_ASKPASS TOKENIZERS_PARALLELISM \
            MAX_TOKENS KEYBOARD AUTH_URL TOKEN_FILE GIT_CONFIG_KEY_0 PASS_RATE PATTERN";
        for name in plain.split(' ') {
            assert!(!looks_secret(name, "x"), "{name}");
        }
    }

    #[test]
    fn a_password_inside_a_value_is_masked_and_the_rest_stays() {
        for (value, shown) in [
            ("pg://kim:s3cr@t-1@db/shop", "pg://kim:***@db/shop"),
            ("redis://:pw@cache", "redis://:***@cache"),
            ("https://0123456789abcdefghij@host", "https://***@host"),
            ("Server=db;Pwd=pw;Port=1", "Server=db;Pwd=***;Port=1"),
            ("https://host?a=1&api_key=k", "https://host?a=1&api_key=***"),
            ("Bearer 0123456789abcdef", "Bearer ***"),
            ("ssh://git@host:22/a@b", "ssh://git@host:22/a@b"),
        ] {
            assert_eq!(masked_with("TARGET", value, value), shown);
        }
        let url = "pg://kim:swordfish@db";
        assert_eq!(masked_with("TARGET", url, "bad swordfish"), "bad ***");
    }

    #[test]
    fn a_short_value_is_masked_only_beside_its_name() {
        let shown = masked_with("DB_PASS", "test", "DB_PASS=test npm test");
        assert_eq!(shown, "DB_PASS=*** npm test");
    }

    #[test]
    fn each_line_of_a_value_is_masked() {
        let shown = masked_with("SSH_KEY", "first-line\nsecond-line", "a second-line b");
        assert_eq!(shown, "a *** b");
    }
}
