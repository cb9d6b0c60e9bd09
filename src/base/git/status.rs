//! A working tree's commit and what differs from it, by one call of git.

use std::path::{Path, PathBuf};

use super::{GitError, answer, git, path_of, records};

pub struct TreeStatus {
    /// `None` before the first commit.
    pub head: Option<String>,
    /// The files that may differ from it, untracked ones too. A submodule is its folder.
    pub files: Vec<PathBuf>,
}

impl TreeStatus {
    pub fn read(root: &Path) -> Result<Self, GitError> {
        let options = "status --porcelain=v2 -z --branch --no-ahead-behind --no-renames \
            --untracked-files=all --ignore-submodules=none";
        let output = answer(git(root).args(options.split_whitespace()))?;
        let (mut head, mut files) = (None, Vec::new());
        for record in records(&output) {
            let fields_before_path = match record {
                [b'1', ..] => 8,
                [b'u', ..] => 10,
                [b'?', ..] => 1,
                _ => {
                    let id = record.strip_prefix(b"# branch.oid ");
                    let id = id.filter(|id| *id != b"(initial)");
                    head = head.or(id.map(|id| String::from_utf8_lossy(id).into_owned()));
                    continue;
                }
            };
            let fields = record.splitn(fields_before_path + 1, |&byte| byte == b' ');
            files.extend(fields.last().map(path_of));
        }
        files.sort();
        files.dedup();
        Ok(Self { head, files })
    }
}
