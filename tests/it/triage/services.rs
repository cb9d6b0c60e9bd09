//! Retries and base runs bring up services of their own.

use super::shell_suite::shell_suite;
use crate::support::Dir;

/// The service `name` serves the file `answer`, and the one test wants it to be `yes`.
fn served(name: &str, at_base: &str) -> Dir {
    let repo = shell_suite();
    let service = format!(
        r#"services = ['{name}']
[[service]]
name = '{name}'
start = 'echo "serving $(cat answer)" >> "$RAN_LOG"; cp answer "$HOME/served"; exec sleep 120'
ready = 'test -s "$HOME/served"'
stop = 'rm "$HOME/served"'
"#
    );
    repo.file("regress.toml", repo.read("regress.toml") + &service)
        .file(
            "tests/asks.sh",
            "# asks\necho refused\ngrep -q yes \"$HOME/served\"\n",
        )
        .file("answer", at_base)
        .branch_off()
        .file("answer", "never");
    repo
}

fn start_by_hand(repo: &Dir) {
    let script = r#"cp answer "$HOME/served""#;
    repo.run(repo.program("sh").args(["-c", script])).exits(0);
}

#[test]
fn a_retry_gets_todays_service_and_the_base_its_own() {
    let repo = served("web", "yes");
    repo.triage(&["--retry", "1"]).judges("asks", "regression");
    assert_eq!(
        repo.logged(),
        ["serving never", "serving never", "serving yes"]
    );
}

#[test]
fn a_failure_against_the_bases_own_service_is_old() {
    let judged = served("web", "no").triage(&[]);
    judged.judges("asks", "pre-existing");
}

#[test]
fn a_service_that_was_already_up_makes_the_base_untrusted() {
    let repo = served("web", "yes");
    start_by_hand(&repo);
    let judged = repo.triage(&[]);
    judged.judges("asks", "unknown").ran.exits(1);
    assert!(
        judged
            .failure("asks")
            .to_string()
            .contains("`web` was already up")
    );
}

#[test]
fn infrastructure_that_was_already_up_is_trusted() {
    let repo = served("postgres", "no");
    start_by_hand(&repo);
    repo.triage(&[]).judges("asks", "pre-existing");
}

#[test]
fn a_service_that_fails_at_the_base_excuses_nothing() {
    let repo = served("web", "");
    let config = repo
        .read("regress.toml")
        .replace("exec sleep", "test -s answer && exec sleep");
    repo.file("regress.toml", config);
    repo.triage(&[]).judges("asks", "unknown").ran.exits(1);
}

#[test]
fn a_server_that_nothing_lists_makes_the_base_untrusted() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", server.local_addr().unwrap());
    let repo = shell_suite();
    repo.failing("asks", "asks", "wrong answer")
        .file(
            "client.js",
            format!("fetch(process.env.SHOP_URL ?? '{url}');"),
        )
        .branch_off()
        .file("notes.txt", "");
    let triage = ["full", "--base=main", "--fail-on=regression"];
    let doubted = repo.analyse(&triage);
    doubted
        .judges("asks", "unknown")
        .ran
        .exits(1)
        .prints_text("the server on port");
    drop(server);
    repo.analyse(&triage).judges("asks", "pre-existing");
    let doubted = repo.analyse_with(&triage, &[("SHOP_URL", "https://preview.example")]);
    doubted
        .ran
        .exits(1)
        .prints_text("the server that SHOP_URL names");
}
