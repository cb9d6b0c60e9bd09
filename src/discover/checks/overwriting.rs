//! Steps that would replace or remove files that git tracks, or that are the user's own.

use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Regex, regex};

use super::judge;
use crate::base::files;
use crate::base::git::listing;
use crate::base::words::{lists, mentions};
use crate::runners::{NonTestCommand, Step};
use crate::source::language::Language;

/// The target of a redirection, and the value of `outDir` in a tool's settings.
static REDIRECTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:^|[^=<>-])>>?\s*([^\s&|;>()]+)"#));
static OUT_DIR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)^[^/\n]*outDir"?\s*:[^'"\n]*['"]([^'"]+)"#));

pub fn pattern(text: &'static str) -> Regex {
    Regex::new(text).expect("the pattern is a constant")
}

/// Whether `step` writes or removes such a file, as `cp .env.example .env` does, or a build whose output is committed.
pub fn harms_a_file(step: &Step) -> bool {
    let redirected = REDIRECTED
        .captures_iter(&step.source)
        .map(|it| it[1].to_owned());
    let mut targets = redirected
        .chain(operands(step))
        .chain(build_output(step))
        .chain(script_output(step));
    targets.any(|target| {
        let target = target.trim_matches(['"', '\'']);
        let is_scratch = target.starts_with("/dev/") || target.starts_with("/tmp/");
        let is_outside = target.starts_with(['~', '/']) && !is_in_repo(target, step);
        let is_users = is_outside
            || ["$HOME", "${HOME"].iter().any(|it| target.starts_with(it))
            || mentions(target, "env npmrc")
            || target.ends_with("node_modules");
        !(is_scratch && is_outside) && (is_users || holds_tracked_files(target, step))
    })
}

/// Those that a general tool writes or removes.
fn operands(step: &Step) -> Vec<String> {
    let words = judge::words(step);
    let words = words.strip_prefix(&["shx"]).unwrap_or(&words);
    let own = words.iter().skip(1).take_while(|word| !word.contains('>'));
    let mut operands = own
        .filter(|word| !word.starts_with('-'))
        .map(|word| (*word).to_owned());
    match words.first().copied().unwrap_or_default() {
        "rm" | "rimraf" | "del" | "del-cli" | "mv" | "tee" => operands.collect(),
        "cp" | "ln" | "install" => Vec::from_iter(operands.by_ref().last()),
        _ => Vec::new(),
    }
}

fn build_output(step: &Step) -> Vec<String> {
    if step.non_test() != Some(NonTestCommand::Build) {
        return Vec::new();
    }
    let words = Vec::from_iter(step.source.split([' ', '=']));
    let given = (words.windows(2))
        .filter(|pair| lists("-o --output --outDir --outdir --out-dir --outfile", pair[0]))
        // `go build -o . ./cmd` adds a file to the folder.
        .filter(|pair| !(judge::has_word(step, "go") && step.scope.path(pair[1]).is_dir()));
    let given = Vec::from_iter(given.map(|pair| pair[1].to_owned()));
    let (settings, default): (&[&str], _) = match () {
        () if !given.is_empty() => return given,
        () if judge::has_word(step, "tsc") => (&["tsconfig.json"], None),
        () if judge::has_word(step, "vite") => (
            &["vite.config.ts", "vite.config.js", "vite.config.mjs"],
            Some("dist"),
        ),
        () if judge::has_word(step, "webpack rollup tsup tsdown parcel astro") => {
            (&[], Some("dist"))
        }
        () => return Vec::new(),
    };
    let set = settings.iter().find_map(|name| {
        let text = files::text_or_empty(&step.scope.path(name));
        Some(OUT_DIR.captures(&text)?[1].to_owned())
    });
    Vec::from_iter(set.or(default.map(str::to_owned)))
}

/// The usual folders for output that a build script of the project's own names.
fn script_output(step: &Step) -> Vec<String> {
    let is_script = |word: &&str| {
        Language::of(Path::new(word)).is_some() && mentions(word, "build generate render")
    };
    let script = judge::words(step).into_iter().take(2).find(is_script);
    let code = |word: &str| files::text_or_empty(&step.scope.path(word));
    let own = script.map(code).unwrap_or_default();
    // It may leave the work to others.
    let started = own.split(['"', '\'']).filter(is_script).map(code);
    let text = Some(started.chain([own.clone()]).join("\n"));
    let text = text.filter(|it| regex!(r"writeFile|write_text|\.write\(").is_match(it));
    let folders = regex!(r#"["'`](?:\./)?(_?site|dist|public|docs|out)["'`/]"#);
    let named = text.iter().flat_map(|it| folders.captures_iter(it));
    named.map(|it| it[1].to_owned()).unique().collect()
}

fn is_in_repo(target: &str, step: &Step) -> bool {
    let root = crate::project::manifest::folders_up_to_repo(&step.scope.dir).last();
    !target.starts_with('~') && root.is_some_and(|root| step.scope.path(target).starts_with(root))
}

/// A file that only keeps an empty folder in git does not count.
fn holds_tracked_files(target: &str, step: &Step) -> bool {
    let is_content =
        |file: &std::path::PathBuf| !lists(".gitkeep .keep .gitignore", &files::name_of(file));
    step.scope.path(target.trim_end_matches('*')).exists()
        && listing::tracked(&step.scope.dir, &[target])
            .is_ok_and(|files| files.iter().any(is_content))
}
