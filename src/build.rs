//! Links a release build for a quick start, where the system allows it: statically, and with the code
//! that every call runs in one place. Each saves a tenth of what a quick suite pays for `regress`.
//!
//! `-C target-feature=+crt-static` links statically too, but a crate cannot ask for that when it is installed.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The libraries that the standard library asks for, and the archive that stands in for each.
const ARCHIVES: [(&str, &str); 7] = [
    ("c", "libc.a"),
    ("dl", "libdl.a"),
    ("gcc_s", "libgcc_eh.a"),
    ("m", "libm.a"),
    ("pthread", "libpthread.a"),
    ("rt", "librt.a"),
    ("util", "libutil.a"),
];

const STATIC_LINK: [&str; 6] = [
    "-static",
    // At a fixed address, there are no pointers to patch and so no pages to copy.
    "-no-pie",
    // The standard library takes this only if it is there, and would otherwise start programs by `fork`.
    "-Wl,--undefined=posix_spawn_file_actions_addchdir_np",
    // The C library and the compiler's own call each other, so they are named once more.
    "-lgcc_s",
    "-lgcc",
    "-lc",
];

fn main() {
    println!("cargo::rerun-if-changed=src/build.rs");
    if !is_plain_glibc_release() {
        return;
    }
    let folder = PathBuf::from(variable("OUT_DIR"));
    if let Some(script) = order_script(&folder) {
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    }
    if gather_archives(&folder).is_some() {
        // The linker looks in this folder first, and finds no shared library there.
        println!("cargo::rustc-link-arg-bins=-L{}", folder.display());
        for argument in STATIC_LINK {
            println!("cargo::rustc-link-arg-bins={argument}");
        }
    }
}

/// Whoever sets flags or a linker, as packagers do, gets the link that they asked for.
fn is_plain_glibc_release() -> bool {
    variable("PROFILE") == "release"
        && variable("TARGET").ends_with("-linux-gnu")
        && variable("TARGET") == variable("HOST")
        && variable("CARGO_ENCODED_RUSTFLAGS").is_empty()
        && variable("RUSTC_LINKER").is_empty()
}

/// A linker script that puts the functions of `start.order` together. The system maps code 64 KiB at a
/// time, so scattered they would bring most of the binary with them.
///
/// `None` if the system's linker cannot take it, as gold cannot.
fn order_script(folder: &Path) -> Option<PathBuf> {
    let names = (include_str!("start.order").lines()).filter(|line| !line.starts_with('#'));
    let sections: String = names.map(|name| format!(".text*.{name}\n")).collect();
    let script = format!("SECTIONS {{ .text.start : {{ *({sections}) }} }} INSERT BEFORE .text;");
    fs::write(folder.join("start.ld"), script).ok()?;
    fs::write(folder.join("trial.c"), "int main(void) { return 0; }\n").ok()?;
    let trial = Command::new("cc")
        .args(["-Tstart.ld", "trial.c"])
        .current_dir(folder)
        .output();
    trial
        .ok()?
        .status
        .success()
        .then(|| folder.join("start.ld"))
}

/// `None` if the system lacks one of them.
fn gather_archives(folder: &Path) -> Option<()> {
    ARCHIVES.iter().try_for_each(|(library, archive)| {
        let content = fs::read(locate(archive)?).ok()?;
        fs::write(folder.join(format!("lib{library}.a")), content).ok()
    })
}

fn locate(archive: &str) -> Option<PathBuf> {
    let question = format!("-print-file-name={archive}");
    let answer = Command::new("cc").arg(question).output().ok()?.stdout;
    let path = PathBuf::from(str::from_utf8(&answer).ok()?.trim_end());
    // For a file that it does not have, the compiler repeats the name.
    path.is_absolute().then_some(path)
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
