//! The files that a call writes or is steered by. They are never part of the change under test.

use std::fs::{self, File};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{self, Path, PathBuf};
use std::{env, io};

use super::args::Args;
use super::fix_tasks;
use crate::base::{files, plugin};

#[derive(Clone, Default)]
pub struct OwnFiles {
    /// Files, and folders with all that they hold.
    paths: Vec<PathBuf>,
    log_dir: Option<PathBuf>,
    task_dir: Option<PathBuf>,
    /// The device and inode of stdout and stderr, which a shell may have pointed into the repo.
    streams: Vec<(u64, u64)>,
}

impl OwnFiles {
    pub fn of(args: &Args, plan: Option<&Path>) -> Self {
        let others = [
            args.analysis.baseline.clone(),
            args.triage.state.clone(),
            plan.map(Path::to_owned),
            env::var_os("GITHUB_STEP_SUMMARY").map(PathBuf::from),
            Some(plugin::FOLDER.into()),
        ];
        let named = args.output_files().into_iter().map(Some).chain(others);
        let (stdout, stderr) = (io::stdout(), io::stderr());
        let streams = [stdout.as_fd(), stderr.as_fd()]
            .into_iter()
            .filter_map(|stream| {
                File::from(stream.try_clone_to_owned().ok()?)
                    .metadata()
                    .ok()
            })
            .filter(fs::Metadata::is_file);
        Self {
            paths: named.filter_map(|path| real(&path)).collect(),
            log_dir: real(&args.log_dir),
            task_dir: real(&args.triage.fix_tasks),
            streams: streams.map(|file| (file.dev(), file.ino())).collect(),
        }
    }

    /// A folder given as `.` must not swallow the change, so only files of the right kind count in it.
    pub fn holds(&self, file: &Path) -> bool {
        let is_in = |dir: &Option<PathBuf>| dir.as_ref().is_some_and(|dir| file.starts_with(dir));
        let is_stream = || {
            fs::metadata(file).is_ok_and(|file| self.streams.contains(&(file.dev(), file.ino())))
        };
        self.paths.iter().any(|own| file.starts_with(own))
            || (is_in(&self.log_dir) && file.extension().is_some_and(|kind| kind == "log"))
            || (is_in(&self.task_dir) && fix_tasks::is_own(file))
            || (!self.streams.is_empty() && is_stream())
    }
}

fn real(path: &Option<PathBuf>) -> Option<PathBuf> {
    Some(files::real_path(&path::absolute(path.as_ref()?).ok()?))
}
