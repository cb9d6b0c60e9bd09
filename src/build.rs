//! Link options that shorten the binary's start, which is most of what a quick suite pays for `regress`.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=src/build.rs");
    let target = |what: &str| env::var(format!("CARGO_CFG_{what}")).unwrap_or_default();
    let loads_glibc = target("TARGET_OS") == "linux"
        && target("TARGET_ENV") == "gnu"
        && !target("TARGET_FEATURE").contains("crt-static");
    if loads_glibc && env::var("PROFILE").is_ok_and(|profile| profile == "release") {
        // At a fixed address, the loader has no pointers to patch and so no pages to copy.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // The unwinder is linked in, which saves loading libgcc_s.
        println!("cargo::rustc-link-lib=gcc_eh");
    }
}
