//! Has `dart test` and `flutter test` write their JSON report beside their usual output.

use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::{env, io};

use regex::regex;

use super::report::FOLDER_LINK;
use super::{DART, Dart, FLUTTER, MANIFEST, has_setting};
use crate::base::files;
use crate::base::shell::Word;
use crate::runners::results::NotedStart;
use crate::runners::{ProgramCall, Runner, Scope, Shim, ShimCall};

pub const SHIM: Shim = Shim {
    programs: &["dart", "flutter", "fvm"],
    run,
};

const OPTION: &str = "--file-reporter";

fn run(mut launch: ShimCall) -> io::Result<u8> {
    let dir = env::current_dir()?;
    let call = ProgramCall {
        words: [vec![Word::literal(&launch.program)], launch.words()].concat(),
        scope: Scope::new(&dir),
    };
    let recognized = |runner: &'static Dart| Some((runner, runner.recognize(&call)?));
    let Some((runner, length)) = [&DART, &FLUTTER].into_iter().find_map(recognized) else {
        return launch.exec();
    };
    let arguments = call.parse(length, runner.profile.valued);
    if launch.is_asked() && !arguments.has("-h --help --version") {
        let note = || {
            let start = NotedStart::new(&launch, runner.folder())?;
            symlink(&dir, start.folder.join(FOLDER_LINK)).map(|()| start)
        };
        match arguments.value(OPTION).map(|it| it.strip_prefix("json:")) {
            Some(Some(own)) => note()?.adopt(Path::new(own))?,
            None if takes_a_report(runner, &dir) => {
                let mut option = OsString::from(format!("{OPTION}=json:"));
                option.push(note()?.report_path());
                launch.arguments.insert(length - 1, option);
            }
            _ => {}
        }
    }
    launch.leave();
    launch.exec()
}

/// Ours must not displace the project's own, and Flutter has had the option only since it came with Dart 3.
fn takes_a_report(runner: &Dart, dir: &Path) -> bool {
    let needs_dart_3 = || {
        let manifest = files::text_or_empty(&dir.join(MANIFEST));
        regex!(r#"sdk:\s*["']?(\^|>=)?\s*[3-9]"#).is_match(&manifest)
    };
    !has_setting(dir, "file_reporters") && (!runner.is_flutter || needs_dart_3())
}
