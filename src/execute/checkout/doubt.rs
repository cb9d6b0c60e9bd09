//! Signs that a test failed at the base for want of something, or against today's code.
//!
//! Each sentence completes "It fails at the base too, but".

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use regex::Regex;

use super::layout::Layout;
use super::mirror::name_of;
use crate::base::files;
use crate::base::git::{GitError, listing};
use crate::plan::{Job, Location};
use crate::source::language::Language;
use crate::source::outline::without_comments;

const INFRASTRUCTURE: &str = "postgres postgresql pg postgis mysql mariadb mssql sqlserver oracle sqlite \
    cockroachdb clickhouse redis valkey memcached mongo mongodb cassandra dynamodb couchdb neo4j elasticsearch \
    opensearch solr kafka zookeeper rabbitmq nats etcd consul vault minio s3 localstack azurite mailhog mailpit \
    smtp docker podman selenium chrome chromium firefox xvfb database db";

/// Words that may stand beside the name of some infrastructure.
const FILLERS: &str =
    "a an the test local server service daemon container instance cluster broker cache";

/// Words of a line that works with files.
const FILE_WORDS: &str = "(?i:path|dir|join|open|read|exist|file|resolve|require|import|load|glob)";

pub fn foreign(path: &Path) -> String {
    format!(
        "it may use today's code in {}, which has no base here. Make that a member of the workspace",
        path.display()
    )
}

/// A running service stays as it is today, whichever checkout calls it.
pub fn service(job: &Job) -> Option<String> {
    let mut services = (job.locations.iter()).flat_map(Location::outside_services);
    let own = services.find(|service| !is_infrastructure(&service.name))?;
    Some(format!(
        "the service `{}` may be running today's code. Define it as a `[[service]]` in regress.toml, or let the suite start it",
        own.name
    ))
}

/// So does one that the base run would have started, had it not been up.
pub fn found_up(names: &[String]) -> Option<String> {
    let own = names.iter().find(|name| !is_infrastructure(name))?;
    Some(format!(
        "the service `{own}` was already up, and may be running today's code. Stop it, so that the base can start its own"
    ))
}

fn is_infrastructure(name: &str) -> bool {
    let name = name.to_lowercase();
    let is_in = |list: &str, word: &str| {
        let unversioned = word.trim_end_matches(|c: char| c.is_ascii_digit());
        (list.split_whitespace()).any(|own| own == word || own == unversioned)
    };
    let mut words = (name.split(|c: char| !c.is_alphanumeric()))
        .filter(|word| word.contains(char::is_alphabetic) && !is_in(FILLERS, word))
        .peekable();
    words.peek().is_some() && words.all(|word| is_in(INFRASTRUCTURE, word))
}

/// The first of the ignored files `lacking`, of the repo at `root`, that is still absent and that code in `copies` names.
pub fn ignored_file(
    root: &Path,
    lacking: &[PathBuf],
    copies: &[PathBuf],
    layout: &Layout,
) -> Result<Option<String>, GitError> {
    let absent = lacking
        .iter()
        .filter(|path| !layout.mirrored(path).exists());
    let mentions: Vec<Mention> = absent.filter_map(|path| Mention::of(path)).collect();
    let words: Vec<&str> = mentions.iter().map(|mention| mention.word).collect();
    for copy in copies {
        for file in listing::files_holding(copy, &words)? {
            let text = is_code(&file).then(|| files::read_text(&copy.join(&file)).ok());
            let text = text.flatten().flatten().unwrap_or_default();
            let code = LazyCell::new(|| without_comments(&file, &text));
            if let Some(mention) = mentions
                .iter()
                .find(|it| it.is_in(&text) && it.is_in(&code))
            {
                return Ok(Some(format!(
                    "the base lacks the ignored {}, which {} names. Create it with `setup` in regress.toml",
                    files::relative(mention.path, root).display(),
                    file.display()
                )));
            }
        }
    }
    Ok(None)
}

/// How code would name one path.
struct Mention<'a> {
    path: &'a Path,
    /// Every such name holds it.
    word: &'a str,
    pattern: Regex,
}

impl<'a> Mention<'a> {
    fn of(path: &'a Path) -> Option<Self> {
        let (mut word, name) = (name_of(path), regex::escape(name_of(path)));
        let quote = "[\"'`]";
        let mut forms = vec![
            format!(r"(^|[^\w.:/-]|[\w.}})]/){name}/"),
            format!(r"[^/]/{name}($|[^\w.-])"),
            format!(r"{FILE_WORDS}.*{quote}{name}{quote}"),
            format!(r"^\s*(from|import|//go:embed)\s[\w. ]*\b{name}\b"),
        ];
        if word.contains('.') {
            forms.push(format!(r#"(^|["'`\s<=]){name}($|[^\w.(-])"#));
        }
        if word.starts_with(".env") {
            word = "env";
            forms.push("dotenv".to_owned());
        } else if Language::of(path).is_some() || word.ends_with(".json") || word.ends_with(".so") {
            // A module is imported without its extension.
            word = word.split('.').find(|part| !part.is_empty())?;
            let stem = regex::escape(path.file_stem()?.to_str()?);
            forms.push(format!("/{stem}{quote}"));
            if !name.ends_with("json") {
                let module = regex::escape(word);
                forms.push(format!(
                    r"^\s*(from|import|(pub )?mod)\s[\w., ]*\b{module}\b"
                ));
            }
        }
        let pattern = Regex::new(&forms.join("|")).ok()?;
        Some(Self {
            path,
            word,
            pattern,
        })
    }

    fn is_in(&self, text: &str) -> bool {
        (text.lines().filter(|line| line.contains(self.word)))
            .any(|line| self.pattern.is_match(line))
    }
}

/// Source and tests. The settings of a tool name folders mostly to skip them or to write there.
fn is_code(file: &Path) -> bool {
    let name = name_of(file);
    let is_setting = name.starts_with('.')
        || name.contains(".config.")
        || [
            "setup.py",
            "noxfile.py",
            "conf.py",
            "gulpfile.js",
            "Gruntfile.js",
        ]
        .contains(&name);
    let endings = [".sh", ".bash", ".vue", ".svelte", ".ex", ".h"];
    !is_setting && (Language::of(file).is_some() || endings.iter().any(|end| name.ends_with(end)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_counts_only_where_it_reads_as_a_path() {
        for (path, line, expected) in [
            ("dist", "require('../dist')", true),
            ("dist", "open('dist/app.js')", true),
            ("build", "path.join(root, 'build', 'a')", true),
            ("build", "it('build', () => build())", false),
            ("build", "// See build/notes.", false),
            ("rates.csv", "RATES = 'rates.csv'", true),
            ("rates.csv", "RATES = 'old-rates.csv'", false),
            (".env", "process.env.PORT", false),
            (".env", "require('dotenv').config()", true),
            ("local.js", "require('./local')", true),
            ("_version.py", "from ._version import number", true),
            ("result.json", "import result", false),
        ] {
            let mention = Mention::of(Path::new(path)).unwrap();
            let code = without_comments(Path::new("a.js"), line);
            assert_eq!(mention.is_in(&code), expected, "{path} in {line}");
        }
    }

    #[test]
    fn only_well_known_services_are_infrastructure() {
        for name in ["PostgreSQL 16", "redis-server", "test_db", "S3", "mysql8"] {
            assert!(is_infrastructure(name), "{name}");
        }
        for name in ["api", "server", "redis-proxy", "local service"] {
            assert!(!is_infrastructure(name), "{name}");
        }
    }
}
