//! The families of languages whose tests share runners, and the files by which each is known.

pub mod rustdoc;
pub mod test_files;

use std::fmt;
use std::path::Path;

use crate::base::files;
use crate::base::words::lists;

/// Folders that hold no file of the project's own. Lock files speak for what is installed there.
pub const INSTALLED: &str = "node_modules .yarn site-packages dist-packages __pycache__ .git";

const PROSE: &str = "md markdown rst adoc";
const NOTICES: &str = "LICENSE LICENCE COPYING NOTICE AUTHORS CODEOWNERS CHANGELOG README .gitignore .gitattributes .editorconfig";

/// Whether a file of this name is for people to read.
pub fn is_prose(file: &Path) -> bool {
    let [stem, ending] =
        [file.file_stem(), file.extension()].map(|it| it.unwrap_or_default().to_string_lossy());
    lists(PROSE, &ending.to_lowercase()) || (lists(NOTICES, &stem) && Language::of(file).is_none())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    JavaScript,
    Python,
    Rust,
    Go,
    Jvm,
    DotNet,
    Ruby,
    Php,
    Elixir,
    Dart,
    C,
    Shell,
}

struct Facts {
    name: &'static str,
    extensions: &'static [&'static str],
    /// Programs that run a project's own scripts or tasks.
    programs: &'static [&'static str],
    /// The files that make a folder a project. `*.x` is any name with that ending.
    manifests: &'static [&'static str],
    locks: &'static [&'static str],
}

impl Language {
    const ALL: [Self; 12] = [
        Self::JavaScript,
        Self::Python,
        Self::Rust,
        Self::Go,
        Self::Jvm,
        Self::DotNet,
        Self::Ruby,
        Self::Php,
        Self::Elixir,
        Self::Dart,
        Self::C,
        Self::Shell,
    ];

    const fn facts(self) -> Facts {
        match self {
            Self::JavaScript => Facts {
                name: "JavaScript",
                extensions: &[
                    "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "coffee",
                ],
                programs: &["node", "tsx", "ts-node", "bun", "deno", "grunt", "gulp"],
                manifests: &["package.json", "deno.json", "deno.jsonc"],
                locks: &[
                    "package-lock.json",
                    "npm-shrinkwrap.json",
                    "pnpm-lock.yaml",
                    "yarn.lock",
                    "bun.lock",
                    "bun.lockb",
                ],
            },
            Self::Python => Facts {
                name: "Python",
                extensions: &["py"],
                programs: &["python", "hatch", "poe"],
                manifests: &[
                    "pyproject.toml",
                    "setup.py",
                    "setup.cfg",
                    "requirements.txt",
                    "tox.ini",
                    "manage.py",
                    "Pipfile",
                ],
                locks: &[
                    "uv.lock",
                    "poetry.lock",
                    "pdm.lock",
                    "pylock.toml",
                    "Pipfile.lock",
                ],
            },
            Self::Rust => Facts {
                name: "Rust",
                extensions: &["rs"],
                programs: &["cargo"],
                manifests: &["Cargo.toml"],
                locks: &["Cargo.lock"],
            },
            Self::Go => Facts {
                name: "Go",
                extensions: &["go"],
                programs: &[],
                manifests: &["go.mod"],
                locks: &["go.sum"],
            },
            Self::Jvm => Facts {
                name: "JVM",
                extensions: &["java", "kt", "scala", "groovy"],
                programs: &[],
                manifests: &["pom.xml", "build.gradle", "build.gradle.kts"],
                locks: &[],
            },
            Self::DotNet => Facts {
                name: ".NET",
                extensions: &["cs", "fs", "vb"],
                programs: &[],
                manifests: &["*.sln", "*.slnx", "*.csproj", "*.fsproj"],
                locks: &[],
            },
            Self::Ruby => Facts {
                name: "Ruby",
                extensions: &["rb"],
                programs: &["ruby"],
                manifests: &["Gemfile"],
                locks: &["Gemfile.lock"],
            },
            Self::Php => Facts {
                name: "PHP",
                extensions: &["php"],
                programs: &["php"],
                manifests: &["composer.json"],
                locks: &["composer.lock"],
            },
            Self::Elixir => Facts {
                name: "Elixir",
                extensions: &["exs"],
                programs: &[],
                manifests: &["mix.exs"],
                locks: &[],
            },
            Self::Dart => Facts {
                name: "Dart",
                extensions: &["dart"],
                programs: &[],
                manifests: &["pubspec.yaml"],
                locks: &["pubspec.lock"],
            },
            Self::C => Facts {
                name: "C or C++",
                extensions: &["c", "cc", "cpp", "cxx"],
                programs: &[],
                manifests: &["CMakeLists.txt"],
                locks: &[],
            },
            Self::Shell => Facts {
                name: "Bats",
                extensions: &["bats"],
                programs: &[],
                manifests: &[],
                locks: &[],
            },
        }
    }

    fn find(matches: impl Fn(Facts) -> bool) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|language| matches(language.facts()))
    }

    pub fn of(file: &Path) -> Option<Self> {
        let extension = file.extension()?.to_str()?;
        Self::find(|facts| facts.extensions.contains(&extension))
    }

    pub fn run_by(program: &str) -> Option<Self> {
        Self::find(|facts| facts.programs.contains(&program))
    }

    /// The language of what `program` runs, or that it is written in.
    pub fn of_program(program: &str) -> Option<Self> {
        Self::run_by(program).or_else(|| Self::of(Path::new(program)))
    }

    pub fn of_manifest(name: &str) -> Option<Self> {
        let is_named = |known: &&str| {
            known
                .strip_prefix('*')
                .map_or(*known == name, |ending| name.ends_with(ending))
        };
        Self::find(|facts| facts.manifests.iter().any(is_named))
    }

    /// The language of each manifest in `dir`.
    pub fn of_manifests_in(dir: &Path) -> impl Iterator<Item = Self> {
        (files::entries(dir).into_iter()).filter_map(|it| Self::of_manifest(&files::name_of(&it)))
    }

    pub fn of_lock(name: &str) -> Option<Self> {
        Self::find(|facts| facts.locks.contains(&name))
    }

    /// The names of its lock files.
    pub fn locks(self) -> &'static [&'static str] {
        self.facts().locks
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.facts().name)
    }
}
