//! What Maven and Gradle share: tests are selected and reported by class, and classes are found in source files.

pub mod commands;
pub mod gradle;
pub mod gradle_projects;
pub mod maven;
pub mod maven_modules;
mod pom;
pub mod shim;
mod source;
pub mod source_sets;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use regex::regex;
use walkdir::{DirEntry, WalkDir};

use self::source::JvmSource;
use crate::base::files;
use crate::base::words::lists;
use crate::model::target::Target;
use crate::runners::results::junit::{self, Case};
use crate::runners::results::{Tally, Unlisted};
use crate::runners::{Invocation, Status, TestCase};
use crate::source::language::Language;

/// Whether the source `text` climbs out of the folder in which its tests start.
fn roams(text: &str) -> bool {
    regex!(r#"user\.dir|basedir|(File|get|of|Path)\("\.?"\)"#).is_match(text)
        && regex!(r"getParent|\.parent|resolveSibling").is_match(text)
}

/// A class with its package, and one of its methods or all.
pub struct Selector {
    pub class: String,
    pub method: Option<String>,
    pub has_nested_tests: bool,
}

/// The one invocation of a build, unless nothing is known of its tests.
pub fn known_invocation(
    invocation: Invocation,
    has_spoken: bool,
    ends_with_tests: bool,
) -> Vec<Invocation> {
    let is_known = has_spoken || !invocation.tests.is_empty() || !invocation.finished;
    Vec::from_iter(is_known.then(|| invocation.stopping(!ends_with_tests)))
}

/// What selects `target`. A name that is no method of its file, such as a display name, selects the file.
pub fn selectors(target: &Target) -> Vec<Selector> {
    let source = JvmSource::read(&target.file);
    let has_nested_tests = source.text.contains("@Nested");
    let named = method_of(target).filter(|(_, method)| source.declaration(method).is_some());
    let (class, method) = named.unzip();
    let nested = class.and_then(|class| Some(&class[class.find('$')?..]));
    let is_named = |own: &String| Some(outer_name(own)) == class.map(outer_name);
    let has_named = source.classes().iter().any(is_named);
    let selector = |own: &String| Selector {
        class: format!("{own}{}", nested.unwrap_or_default()),
        method: method.map(str::to_owned),
        has_nested_tests,
    };
    let classes = source
        .classes()
        .iter()
        .filter(|own| !has_named || is_named(own));
    classes.map(selector).collect()
}

/// The tests of a `file` that is not parsed, as `Class#method`. `None` unless JUnit's annotations show them all.
pub fn annotated_tests(file: &Path) -> Option<Vec<String>> {
    let (text, class) = (files::text_or_empty(file), file.file_stem()?.to_str()?);
    let test = regex!(r"(?m)^\s*@\w*Test\b(?s:.*?)\b(?:fun|def|void) +(?:`([^`]+)`|(\w+)) *\(");
    let methods = test.captures_iter(&text).map(|found| found.extract().1);
    let tests = Vec::from_iter(methods.map(|[method]| format!("{class}#{method}")));
    (!tests.is_empty() && !text.contains("@Nested")).then_some(tests)
}

/// The `Cart` of `shop.Cart$Item`.
fn outer_name(class: &str) -> &str {
    let name = class.rsplit('.').next().unwrap_or(class);
    name.split('$').next().unwrap_or(name)
}

pub fn belongs_to(test: &TestCase, target: &Target) -> bool {
    let own = test.selector.as_deref().map(split);
    method_of(target).is_none_or(|(_, method)| {
        own.is_some_and(|(_, own)| own == method)
            || JvmSource::read(&target.file).declaration(method).is_none()
    })
}

fn method_of(target: &Target) -> Option<(&str, &str)> {
    let (class, method) = split(target.selector()?);
    (target.file.file_stem()? != method).then_some((class, method))
}

/// The class and method of `pkg.Class#method`, `pkg.Class.method(int)[1]` or a bare `method`.
fn split(name: &str) -> (&str, &str) {
    let name = name.split(['(', '[', '{']).next().unwrap_or(name).trim();
    name.split_once('#')
        .or(name.split_once("::"))
        .or(name.rsplit_once('.'))
        .unwrap_or(("", name))
}

/// The source files of one module, read when a class is looked for.
struct ModuleSources {
    files: Vec<PathBuf>,
    sources: HashMap<PathBuf, JvmSource>,
    found: HashMap<String, Option<PathBuf>>,
}

impl ModuleSources {
    fn new(dir: &Path) -> Self {
        let walk = WalkDir::new(dir).sort_by_file_name().into_iter();
        let is_output = |entry: &DirEntry| {
            entry.depth() == 1
                && ["target", "build", "node_modules", ".git"]
                    .contains(&&*files::name_of(entry.path()))
        };
        let entries = walk.filter_entry(|entry| !is_output(entry)).flatten();
        let mut files = Vec::from_iter(entries.map(DirEntry::into_path));
        files.retain(|file| Language::of(file) == Some(Language::Jvm));
        // A class of the module's own comes before its namesake in a module below.
        files.sort_by_key(|file| !file.starts_with(dir.join("src")));
        Self {
            files,
            sources: HashMap::new(),
            found: HashMap::new(),
        }
    }

    fn source_of(&mut self, class: &str) -> Option<(PathBuf, &JvmSource)> {
        let class = class.split('$').next()?;
        if !self.found.contains_key(class) {
            let is_namesake =
                |file: &&PathBuf| file.file_stem() == Some(outer_name(class).as_ref());
            let namesakes = self.files.iter().filter(is_namesake);
            let mut declares = |file: &&PathBuf| {
                let source = self.sources.entry((*file).clone());
                let source = source.or_insert_with(|| JvmSource::read(file));
                source.declares(class, outer_name(class))
            };
            let file = namesakes.chain(&self.files).find(&mut declares).cloned();
            self.found.insert(class.to_owned(), file);
        }
        let file = self.found.get(class)?.clone()?;
        self.sources.get(&file).map(|source| (file, source))
    }

    fn test(&mut self, mut case: Case, dir: &Path) -> TestCase {
        let method = case
            .test
            .name
            .split(['(', '[', '{'])
            .next()
            .unwrap_or_default()
            .to_owned();
        // With display names, only the suite is still named after the class.
        let classes = [Some(&case.class), case.suites.last().map(|call| &call.name)];
        let class = classes
            .into_iter()
            .flatten()
            .find(|class| self.source_of(class).is_some());
        if let Some((class, (file, source))) =
            class.and_then(|class| Some((class, self.source_of(class)?)))
        {
            case.test.line = source.declaration(&method);
            case.test.file = Some(file);
            case.test.selector = Some(format!("{class}#{method}"));
        }
        // A class that could not be set up or torn down is reported as a test without a name of its own.
        if case.test.has_failed()
            && [
                "",
                &case.class,
                "classMethod",
                "initializationError",
                "executionError",
            ]
            .contains(&case.test.name.as_str())
        {
            (case.test.status, case.test.outside_tests) = (Status::Error, true);
        }
        case.into_test(dir)
    }
}

/// The tests of `reports`, each of which lies in a folder named `output` in its module.
///
/// `counted` is what the build's summary says of them.
pub fn read_reports(reports: &[PathBuf], output: &str, counted: Tally) -> Invocation {
    let (mut tests, mut unlisted, mut finished) = (Vec::new(), Unlisted::default(), true);
    let mut modules = HashMap::new();
    for report in reports {
        let dir = module_of(report, output);
        let module = modules
            .entry(dir)
            .or_insert_with(|| ModuleSources::new(dir));
        let variant = variant_of(report);
        let read = junit::read(report, |case| {
            tests.push(TestCase {
                variant: variant.clone(),
                ..module.test(case, dir)
            });
        });
        finished &= read.is_ok();
        unlisted = unlisted.plus(read.unwrap_or_default());
    }
    let unlisted = unlisted.max(counted.beyond(&tests));
    Invocation::of_report(tests, finished, Some(unlisted))
}

/// The task or execution that wrote `report`, unless that is the usual one.
fn variant_of(report: &Path) -> Option<String> {
    let folder = report.parent()?.file_name()?.to_str()?;
    let usual = "test test-results surefire-reports failsafe-reports";
    (!lists(usual, folder)).then(|| folder.to_owned())
}

/// Whether `report` is that of a sample project which a test has built: one among a module's output or test sources.
pub fn is_of_a_sample(report: &Path, output: &str, manifests: &[&str]) -> bool {
    let is_module = |dir: &Path| manifests.iter().any(|name| dir.join(name).exists());
    let holds_samples = |dir: &Path| match dir.parent() {
        Some(module) if dir.ends_with(output) => is_module(module),
        Some(src) if dir.ends_with("src/test") || dir.ends_with("src/it") => {
            src.parent().is_some_and(is_module)
        }
        _ => false,
    };
    let mut above = module_of(report, output)
        .ancestors()
        .take_while(|dir| !dir.join(".git").exists());
    above.any(holds_samples)
}

pub fn module_of<'a>(report: &'a Path, output: &str) -> &'a Path {
    let output = report.ancestors().find(|dir| dir.ends_with(output));
    output.and_then(Path::parent).unwrap_or(report)
}

/// A diagnostic of javac or kotlinc, as Maven or Gradle prints it.
pub fn compile_error(line: &str) -> Option<TestCase> {
    let diagnostic = regex!(
        r"^(?<mark>\[ERROR\] |e: )?(?:file://)?(?<file>/.+?\.(?:java|kt|scala|groovy)): ?[\[(]?(?<line>[0-9]+)(?:[,:] ?[0-9]+)?[\])]?:? (?<error>error: )?(?<message>.+)"
    );
    let found = diagnostic.captures(line)?;
    found.name("mark").or(found.name("error"))?;
    Some(TestCase {
        file: Some(found["file"].into()),
        line: found["line"].parse().ok(),
        ..TestCase::outside("compilation", &found["message"])
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::runners::results::tests::soup;

    proptest! {
        #![proptest_config(crate::base::seeded::config())]

        #[test]
        fn no_line_or_name_makes_the_readers_panic(text in soup(&["[ERROR] ", "/A.java", ":", "[1,2] ", "7", " error: ", "#", "(", "void ", "."])) {
            prop_assert!(compile_error(&text).is_none_or(|error| error.outside_tests));
            prop_assert!(text.contains(split(&text).1));
        }
    }
}
