//! Selects tests with VSTest's `--filter`, which knows their names but not their files.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::source::{DotNetSource, outermost};
use crate::base::files;
use crate::base::shell::Word;
use crate::model::target::Target;
use crate::runners::{NarrowedCall, RunnerCall, TestCase};

/// How far below a solution its project files are looked for.
const PROJECT_DEPTH: usize = 4;

pub fn narrow(call: &RunnerCall, targets: &[&Target]) -> Option<NarrowedCall> {
    let (mut conditions, mut served) = (BTreeSet::new(), Vec::new());
    for &target in targets.iter().filter(|it| runs_under_vstest(&it.file)) {
        let own = conditions_for(target);
        served.extend((!own.is_empty()).then_some(target));
        conditions.extend(own);
    }
    let words = filtered(call, Vec::from_iter(conditions).join("|"))?;
    (!served.is_empty()).then(|| NarrowedCall::exact(words, [], &served))
}

pub fn by_name(call: &RunnerCall, text: &str) -> Option<Vec<Word>> {
    let is_project = |name: &OsStr| name.to_string_lossy().ends_with("proj");
    let below = walkdir::WalkDir::new(call.dir()).max_depth(PROJECT_DEPTH);
    let mut projects = (below.into_iter().flatten()).filter(|it| is_project(it.file_name()));
    let is_filtered = projects.all(|it| runs_under_vstest(it.path()));
    filtered(call, condition('~', text)).filter(|_| is_filtered)
}

/// `call` for those of its own tests that match `filter`.
fn filtered(call: &RunnerCall, mut filter: String) -> Option<Vec<Word>> {
    if let Some(own) = call.arguments.value("--filter") {
        filter = format!("({own})&({filter})");
    }
    let has_variable = |(_, words): &(_, Vec<Word>)| {
        words[0].text.starts_with("--filter") && words.iter().any(|word| word.expands)
    };
    (!call.arguments.iter().any(has_variable))
        .then(|| call.with_options("--filter", &["--filter", &filter]))
}

fn condition(operator: char, name: &str) -> String {
    format!("FullyQualifiedName{operator}{}", escaped(name))
}

/// Under Microsoft.Testing.Platform, each framework has filters of its own, and ignores or refuses this one.
fn runs_under_vstest(file: &Path) -> bool {
    let opts_out = |settings: &PathBuf| {
        let text = files::text_or_empty(settings).to_lowercase();
        text.contains("<testingplatformdotnettestsupport>true")
    };
    let is_settings = |name: &OsStr| {
        let name = name.to_string_lossy();
        name.ends_with("proj") || name.starts_with("Directory.Build.")
    };
    let mut above = file.ancestors().skip(1);
    !super::uses_testing_platform(file)
        && !above.any(|dir| files::entries_named(dir, is_settings).iter().any(opts_out))
}

fn conditions_for(target: &Target) -> Vec<String> {
    let source = DotNetSource::read(&target.file);
    if source.has_fixture_arguments() {
        return (source.classes.iter().map(|class| condition('~', class))).collect();
    }
    if let Some((class, method, has_parameters)) = method_of(target, &source) {
        // NUnit puts the arguments behind the name.
        let operator = if has_parameters { '~' } else { '=' };
        let of = |class: &str| condition(operator, &format!("{class}.{method}"));
        return match source.classes.iter().any(|own| own == outermost(class)) {
            true => vec![of(class)],
            false => source.classes.iter().map(|class| of(class)).collect(),
        };
    }
    // A nested class follows its outer one after a `+`.
    let joints = &[".", "+"][..source.classes.len().min(2)];
    let of = |class| (joints.iter()).map(move |joint| condition('~', &format!("{class}{joint}")));
    source.classes.iter().flat_map(of).collect()
}

/// A name that is no method of its file, such as a display name, stands for the file.
fn method_of<'a>(target: &'a Target, source: &DotNetSource) -> Option<(&'a str, &'a str, bool)> {
    let name = target.selector()?.split('(').next()?;
    let (class, method) = name.rsplit_once('.').unwrap_or(("", name));
    let (_, has_parameters) = source.declaration(method)?;
    Some((class, method, has_parameters))
}

pub fn belongs_to(test: &TestCase, target: &Target) -> bool {
    target.test.is_none()
        || method_of(target, &DotNetSource::read(&target.file))
            .is_none_or(|(_, method, _)| test.selector_or_name().rsplit('.').next() == Some(method))
}

/// For the filter, and for MSBuild, which hands it on.
fn escaped(name: &str) -> String {
    let escape = |c| match c {
        '\\' | '(' | ')' | '&' | '|' | '=' | '!' | '~' => format!("\\{c}"),
        ',' => "%2C".to_owned(),
        _ => c.to_string(),
    };
    name.chars().map(escape).collect()
}
