//! What needs Linux: adopted orphans, and the facts in /proc.

use std::os::unix::process::CommandExt;

use nix::sys::signal::{Signal, killpg};

use super::{project, workspace};
use crate::support::{Dir, wait_until};

/// Starts a child, a grandchild in its own session, and a daemon that has no parent in the suite.
const BROOD: &str = "./linger child & (setsid ./linger session; :) & (setsid ./linger daemon &); \
                     ./await child session daemon; touch ready";

fn any_lives(repo: &Dir) -> bool {
    ["child", "session", "daemon"]
        .iter()
        .any(|name| repo.lives(name))
}

#[test]
fn no_descendant_outlives_the_suite() {
    let repo = project(BROOD);
    repo.regress(&["full"]).exits(0).says("left running");
    assert!(!any_lives(&repo));
}

#[test]
fn no_descendant_outlives_a_timeout_though_it_ignores_term() {
    let repo = project(&format!("trap '' TERM; {BROOD}; wait"));
    repo.spawn(&["full", "--timeout", "2s"])
        .wait_unread()
        .exits(1);
    assert!(!any_lives(&repo));
}

#[test]
fn no_descendant_outlives_an_interrupt() {
    let repo = project(&format!("{BROOD}; wait"));
    let call = repo.spawn(&["full"]);
    repo.await_file("ready");
    call.signal(Signal::SIGINT);
    call.wait_unread().exits(130);
    assert!(!any_lives(&repo));
}

#[test]
fn no_descendant_outlives_a_kill_of_regress_and_its_group() {
    let repo = project(&format!(
        "trap '' TERM; echo $PPID > supervisor; {BROOD}; wait"
    ));
    let call = repo.spawn_command(repo.command(&["full"]).process_group(0));
    repo.await_file("ready");
    killpg(call.pid(), Signal::SIGKILL).unwrap();
    assert_eq!(call.wait().code, None);
    wait_until("the tree is gone", || !any_lives(&repo));
    wait_until("the supervisor is gone", || !repo.lives("supervisor"));
}

#[test]
fn a_daemon_is_asked_before_it_is_killed() {
    let repo = project("(setsid ./daemon &); ./await child");
    repo.script(
        "daemon",
        "trap 'echo asked >> $RAN_LOG' TERM; ./linger child & wait",
    );
    repo.regress(&["full"]).exits(0);
    assert_eq!(repo.logged(), ["asked"]);
}

#[test]
fn one_run_never_ends_the_daemon_of_another() {
    let root = workspace(&[
        (
            "api",
            "(setsid ./linger daemon &); ./await daemon ../web/daemon",
        ),
        (
            "web",
            "(setsid ./linger daemon &); ./await ../go; kill -0 $(cat daemon)",
        ),
    ]);
    let call = root.spawn(&["full", "-j", "2"]);
    root.await_file("api/daemon");
    wait_until("the first run is over", || !root.lives("api/daemon"));
    root.file("go", "");
    call.wait().exits(0);
    assert!(!root.lives("web/daemon"));
}

#[test]
fn ignored_and_blocked_signals_are_not_passed_on() {
    let repo = project("grep -E '^Sig(Blk|Ign)' /proc/self/status >> $RAN_LOG");
    let mut command = repo.program("env");
    command.args([
        "--ignore-signal",
        "--block-signal",
        env!("CARGO_BIN_EXE_regress"),
        "full",
    ]);
    repo.run(&mut command).exits(0);
    let masks = repo.logged();
    assert_eq!(masks.len(), 2);
    for line in masks {
        let mask = u64::from_str_radix(line.split_once('\t').unwrap().1, 16).unwrap();
        // Signals 32 and 33 belong to the C library.
        assert_eq!(mask & !(0b11 << 31), 0, "{line}");
    }
}

/// Runs its arguments under an emulator's rule: only a thread or a `vfork` child may share memory.
const EMULATOR: &str = r#"
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int nothing(void *unused) { return 0; }

int main(int count, char **words) {
    struct sock_filter rule[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, CLONE_VM | CLONE_THREAD | CLONE_VFORK),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, CLONE_VM, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EINVAL),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof rule / sizeof *rule, rule};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
    static _Alignas(16) char stack[4096];
    if (clone(nothing, stack + sizeof stack, CLONE_VM | SIGCHLD, NULL) < 0) fputs("clone refused\n", stderr);
    return execv(words[1], words + 1);
}
"#;

#[test]
fn where_processes_cannot_share_memory_the_supervisor_is_a_fork() {
    let repo = project(&format!("{BROOD}; exit 3"));
    repo.file("emulator.c", EMULATOR);
    let build = ["-o", "emulator", "emulator.c"];
    repo.run(repo.program("cc").args(build)).exits(0);
    let call = ["./emulator", env!("CARGO_BIN_EXE_regress"), "full"];
    repo.run(repo.program("env").args(call))
        .exits(1)
        .says("clone refused")
        .says("left running");
    assert!(!any_lives(&repo));
}

/// In MiB. Most of it is the unoptimised binary itself.
fn peak_at_rest() -> u64 {
    let repo = project("touch done; ./await go");
    let call = repo.spawn(&["full"]);
    repo.await_file("done");
    let peak = call.peak_mib();
    repo.file("go", "");
    call.wait().exits(0);
    peak
}

#[test]
fn a_flood_of_output_takes_little_memory() {
    let at_rest = peak_at_rest();
    for flood in ["yes 'a line of a loud suite'", "tr '\\0' x < /dev/zero"] {
        let repo = project(&format!(
            "{flood} | head -c 268435456; touch done; ./await go; printf '\\nlast\\n'; exit 1"
        ));
        let call = repo.spawn(&["full"]);
        repo.await_file("done");
        let peak = call.peak_mib();
        repo.file("go", "");
        let ran = call.wait();
        ran.exits(1).prints("  | last");
        assert!(peak < at_rest + 8, "{peak} MiB, from {at_rest}");
        assert!(ran.stdout.len() < 20_000);
    }
}

#[test]
fn a_stream_that_nobody_reads_takes_little_memory() {
    // Long lines are quick to pass on, so a busy machine too is done before TERM turns to KILL.
    let repo = project(
        "flood() { yes $(printf %04000d 0); }; \
         trap 'flood | head -c 67108864; touch done; ./await go' TERM; touch ready; flood & wait",
    );
    let call = repo.spawn(&["full", "--stream"]);
    repo.await_file("ready");
    call.signal(Signal::SIGTERM);
    repo.await_file("done");
    let peak = call.peak_mib();
    repo.file("go", "");
    call.wait().exits(143).says("were not streamed");
    assert!(peak < peak_at_rest() + 16, "{peak} MiB");
}
