//! Measures one package's tests with go's cover profile and its log of opened files.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use regex::regex;
use serde::Deserialize;

use super::PROFILE;
use super::options::{self, spellings};
use crate::base::files;
use crate::base::words::lists;
use crate::runners::ShimCall;
use crate::runners::trace::{self, TraceEvent};
use crate::source::language::test_files::is_go_test;
use crate::source::outline::{Grammar, Outline};

/// The command's own, which give way to ours.
const COVER_OPTIONS: &str = spellings!("cover" "covermode" "coverpkg" "coverprofile" "o");

/// What `go list` says.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct ListedPackage {
    import_path: String,
    dir: PathBuf,
    module: Option<ListedModule>,
    /// Among them the lists of files, such as `GoFiles` and `TestEmbedFiles`.
    #[serde(flatten)]
    fields: BTreeMap<String, serde_json::Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct ListedModule {
    version: String,
    replace: Option<Box<ListedModule>>,
}

impl ListedPackage {
    /// Whether it comes from a folder rather than from a release.
    fn is_local(&self) -> bool {
        (self.module.as_ref()).is_some_and(|module| {
            module
                .replace
                .as_deref()
                .unwrap_or(module)
                .version
                .is_empty()
        })
    }

    /// Without the ` [shop.test]` of a package that is built again for its tests.
    fn path(&self) -> &str {
        self.import_path.split(' ').next().unwrap_or_default()
    }

    fn files(&self, with_tests: bool) -> impl Iterator<Item = PathBuf> {
        (self.fields.iter())
            .filter(move |(name, _)| {
                name.ends_with("Files") && (with_tests || !name.contains("Test"))
            })
            .filter_map(|(_, files)| files.as_array())
            .flatten()
            .filter_map(|file| Some(self.dir.join(file.as_str()?)))
            .filter(move |file| with_tests || !is_go_test(file))
    }
}

pub struct PackageTrace {
    /// For the binary, the profiles and the log.
    scratch: PathBuf,
    record: PathBuf,
    /// The folder of the package under test.
    dir: PathBuf,
    /// The project's packages that the test binary is built from.
    packages: Vec<ListedPackage>,
}

impl PackageTrace {
    /// Changes `arguments`, whose options start at `first`, if the run is traced and tests one package.
    pub fn begin(
        go: &ShimCall,
        records: &Path,
        dir: &Path,
        arguments: &mut Vec<OsString>,
        first: usize,
    ) -> Option<Self> {
        let folder =
            Some(records.with_file_name(trace::FOLDER)).filter(|folder| folder.is_dir())?;
        let given = Given::sort(arguments.get(first..)?);
        let [package] = &given.packages[..] else {
            return None;
        };
        let listed = (go
            .command()
            .current_dir(dir)
            .args(["list", "-deps", "-test", "-json"]))
        .args(&given.build)
        .arg(package)
        .output()
        .ok()
        .filter(|output| output.status.success())?;
        let packages = serde_json::Deserializer::from_slice(&listed.stdout).into_iter();
        let mut packages: Vec<ListedPackage> = packages.collect::<Result<_, _>>().ok()?;
        packages.retain(|package| package.is_local() && !package.import_path.ends_with(".test"));
        let name = format!("go.{}", std::process::id());
        let measure = Self {
            scratch: records.with_file_name(&name),
            record: folder.join(name),
            dir: dir.join(package).canonicalize().ok()?,
            packages,
        };
        fs::create_dir(&measure.scratch).ok()?;
        let covered: Vec<&str> = (measure.packages.iter().map(ListedPackage::path))
            .filter(|path| !path.ends_with("_test"))
            .collect();
        let own = [
            "-covermode=atomic".into(),
            format!("-coverpkg={}", covered.join(",")).into(),
            measure.option("-coverprofile", "tests"),
            measure.option("-o", "binary"),
        ];
        arguments.truncate(first);
        arguments.extend(own.into_iter().chain(given.kept));
        arguments.extend(["-args".into(), measure.option("-test.testlogfile", "log")]);
        arguments.extend(given.passed_on);
        Some(measure)
    }

    fn option(&self, name: &str, file: &str) -> OsString {
        let mut option = OsString::from(format!("{name}="));
        option.push(self.scratch.join(file));
        option
    }

    /// Writes the record, once go has ended.
    pub fn end(self) -> io::Result<()> {
        let mut events = self.calls()?;
        events.extend(
            self.opened()?
                .into_iter()
                .map(|file| TraceEvent::Loaded { file }),
        );
        for package in &self.packages {
            let is_tested = files::real_path(&package.dir) == self.dir;
            for file in package.files(is_tested) {
                events.extend(self.read_before_tests(&file));
                events.push(TraceEvent::Loaded { file });
            }
        }
        events.push(TraceEvent::Measured);
        let lines: Result<Vec<String>, _> = events.iter().map(serde_json::to_string).collect();
        fs::write(&self.record, lines?.join("\n"))
    }

    /// The functions that ran more often than they do when the binary runs no test.
    fn calls(&self) -> io::Result<Vec<TraceEvent>> {
        let counts = read_profile(&self.scratch.join("tests"))?;
        Command::new(self.scratch.join("binary"))
            .args([
                "-test.run=^$".into(),
                self.option("-test.coverprofile", "idle"),
            ])
            .current_dir(&self.dir)
            .stdin(Stdio::null())
            .output()
            .ok();
        let idle = read_profile(&self.scratch.join("idle")).unwrap_or_default();
        let mut lines: BTreeMap<PathBuf, Vec<usize>> = BTreeMap::new();
        for (block, count) in &counts {
            if *count > idle.get(block).copied().unwrap_or_default() {
                let (file, line) = self.place_of(block).ok_or(io::ErrorKind::InvalidData)?;
                lines.entry(file).or_default().push(line);
            }
        }
        let calls = lines.into_iter().flat_map(|(file, lines)| {
            let declarations = declarations(&files::text_or_empty(&file));
            lines.into_iter().filter_map(move |line| {
                let (file, name) = (file.clone(), declarations.get(&line).cloned());
                (name.as_deref() != Some("init")).then_some(TraceEvent::Called { file, name })
            })
        });
        Ok(calls.collect())
    }

    /// The file and first line of a block such as `shop/pay/refund.go:3.20,5.2`.
    fn place_of(&self, block: &str) -> Option<(PathBuf, usize)> {
        let (file, range) = block.rsplit_once(':')?;
        let (path, name) = file.rsplit_once('/')?;
        let package = self.packages.iter().find(|package| package.path() == path);
        let dir = package.map_or(Path::new(path), |package| &package.dir);
        Some((dir.join(name), range.split('.').next()?.parse().ok()?))
    }

    fn opened(&self) -> io::Result<Vec<PathBuf>> {
        let log = files::decode(fs::read(self.scratch.join("log"))?);
        let mut dir = self.dir.clone();
        let mut opened = Vec::new();
        for (action, path) in log.lines().filter_map(|line| line.split_once(' ')) {
            match action {
                "chdir" => dir = dir.join(path),
                "open" | "stat" => opened.push(dir.join(path)),
                _ => {}
            }
        }
        Ok(opened)
    }

    /// The log starts with the first test. What may be read earlier is told from the text of `file`.
    fn read_before_tests(&self, file: &Path) -> Vec<TraceEvent> {
        if file.extension().is_none_or(|extension| extension != "go") {
            return Vec::new();
        }
        let text = files::text_or_empty(file);
        // A string that may be the path of a data file.
        let named = regex!(r#"["`]([\w./-]*[./][\w./-]+)["`]"#)
            .captures_iter(&text)
            .map(|found| self.dir.join(&found[1]))
            .map(|file| TraceEvent::Loaded { file });
        let sets_up =
            is_go_test(file) && (text.contains("func TestMain(") || text.contains("func init("));
        let path = self.dir.join("testdata");
        named
            .chain(sets_up.then_some(TraceEvent::Folder { path }))
            .collect()
    }
}

/// The words after `go test`.
#[derive(Default)]
struct Given {
    packages: Vec<OsString>,
    build: Vec<OsString>,
    /// All that come before `-args`, other than those for coverage.
    kept: Vec<OsString>,
    passed_on: Vec<OsString>,
}

impl Given {
    fn sort(words: &[OsString]) -> Self {
        let mut given = Self::default();
        let mut words = words.iter().cloned();
        while let Some(word) = words.next() {
            let text = word.to_string_lossy().into_owned();
            let name = text.split('=').next().unwrap_or_default();
            if !text.starts_with('-') {
                given
                    .packages
                    .extend(text.starts_with(['.', '/']).then(|| word.clone()));
                given.kept.push(word);
            } else if lists(spellings!("args"), name) {
                break;
            } else {
                let has_value = !text.contains('=') && lists(PROFILE.valued, name);
                let option = [Some(word), has_value.then(|| words.next()).flatten()];
                let option = option.into_iter().flatten();
                if lists(options::BUILD, name) {
                    given.build.extend(option.clone());
                }
                if !lists(COVER_OPTIONS, name) {
                    given.kept.extend(option);
                }
            }
        }
        given.passed_on = words.collect();
        given
    }
}

/// How often each block ran.
fn read_profile(path: &Path) -> io::Result<BTreeMap<String, u64>> {
    let mut counts = BTreeMap::new();
    for line in fs::read_to_string(path)?.lines().skip(1) {
        let (block, count) = line.rsplit_once(' ').ok_or(io::ErrorKind::InvalidData)?;
        *counts.entry(block.to_owned()).or_default() +=
            count.parse::<u64>().map_err(io::Error::other)?;
    }
    Ok(counts)
}

/// For each line of a top-level function or variable in `text`, its name. A method has its type in front.
fn declarations(text: &str) -> BTreeMap<usize, String> {
    let outline = Outline::parse(Grammar::Go, text);
    let mut names = BTreeMap::new();
    for definition in outline.definitions.iter().filter(|it| it.parent.is_none()) {
        let name = outline.qualified_name(definition).join(".");
        names.extend(
            outline
                .lines(&definition.span)
                .map(|line| (line, name.clone())),
        );
    }
    names
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_line_belongs_to_the_declaration_around_it() {
        let text = "package a\nfunc (c *Cart[T]) Total() {\n\tuse(`\nfunc Sample() {\n`)\n}\nvar (\n\tround = func() {}\n)";
        let names = super::declarations(text);
        assert_eq!([&names[&5], &names[&8]], ["Cart.Total", "round"]);
    }
}
