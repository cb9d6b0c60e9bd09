//! The families of languages whose tests share runners.

use std::fmt;
use std::path::Path;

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
    C,
    Shell,
}

impl Language {
    pub fn of(file: &Path) -> Option<Self> {
        Some(match file.extension()?.to_str()? {
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "coffee" => {
                Self::JavaScript
            }
            "py" => Self::Python,
            "rs" => Self::Rust,
            "go" => Self::Go,
            "java" | "kt" | "scala" | "groovy" => Self::Jvm,
            "cs" | "fs" | "vb" => Self::DotNet,
            "rb" => Self::Ruby,
            "php" => Self::Php,
            "exs" => Self::Elixir,
            "c" | "cc" | "cpp" | "cxx" => Self::C,
            "bats" => Self::Shell,
            _ => return None,
        })
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::JavaScript => "JavaScript",
            Self::Python => "Python",
            Self::Rust => "Rust",
            Self::Go => "Go",
            Self::Jvm => "JVM",
            Self::DotNet => ".NET",
            Self::Ruby => "Ruby",
            Self::Php => "PHP",
            Self::Elixir => "Elixir",
            Self::C => "C or C++",
            Self::Shell => "Bats",
        })
    }
}
