//! Reading the strategy file as people and models type it.

use crate::support::inputs::saved_every_way;
use crate::support::{Dir, STRATEGY, sandbox};

const CLEAN: &str = "\
---
name: test-strategy
---

## Repo ID

`shop` — the product.

## Test Locations

Rows follow.

| Location | Repo | Layers | Test files | Full-suite command | Run from |
| --- | --- | --- | --- | --- | --- |
| . | shop | unit | **/__tests__/*.js | ./suite **/*.js __all__ | . |
| ../qa/e2e | qa | e2e | **/*.spec.js | `./e2e --` | ../qa |

## Layers

| Layer | Status | For |
| --- | --- | --- |
| Unit | configured | rules |
| Load | planned | later |

## Run Prerequisites

### ../qa/e2e

- **Env vars:** None
- **Services:** None
- **Credentials:** None
- **How to start:** None
- **Local run:** ci-only

## Test Map
";
const COMMAND: &str = "./suite **/*.js __all__";
const DELIMITER: &str = "| --- | --- | --- | --- | --- | --- |\n";
const BOTH: &[&str] = &["full:shop", "full:qa"];

/// `shop`, in a workspace with `qa`. Its `regress.toml` shows when the strategy is passed over.
fn shop() -> Dir {
    let root = sandbox();
    root.file("CLAUDE.md", "`shop`, `qa`").repo("qa");
    root.repo("shop").suite("weaker").clone()
}

#[track_caller]
fn edited(old: &str, new: &str) -> String {
    assert!(CLEAN.contains(old), "{old}");
    CLEAN.replace(old, new)
}

/// The strategy with `qa` free to run but for this bullet, which starts on line 29.
fn with_bullet(bullet: &str) -> String {
    let (start, _) = CLEAN.split_once("- **Env vars").unwrap();
    format!("{start}{bullet}\n\n## Test Map\n")
}

#[track_caller]
fn assert_reads_clean(repo: &Dir, content: impl AsRef<[u8]>, way: &str) {
    let expected = [
        &format!("shop ~ {COMMAND} ~ [WORK]/shop"),
        "shop ~ ../qa/e2e ~ ci-only",
    ];
    assert_eq!(
        repo.file(STRATEGY, content).outline(BOTH),
        expected,
        "{way}"
    );
}

#[track_caller]
fn assert_faulted(repo: &Dir, text: &str, line: usize, message: &str) {
    let ran = repo.file(STRATEGY, text).regress(BOTH);
    assert!(
        ran.stderr.contains(&format!("SKILL.md:{line}: ")),
        "not line {line} of\n{text}\n{ran}"
    );
    ran.exits(2).says(message).never_says("weaker");
}

#[test]
fn it_reads_the_same_however_it_was_saved() {
    let repo = shop();
    for (way, content) in saved_every_way(CLEAN) {
        assert_reads_clean(&repo, content, way);
    }
}

#[test]
fn it_reads_the_same_however_it_was_typed() {
    let repo = shop();
    for (old, new) in [
        ("## Test Locations", "##  TEST   locations: ##"),
        ("## Test Locations", "##Test Locations"),
        ("## Test Locations", "## 2. **Test Locations** (all repos)"),
        ("## Test Locations", "Test Locations\n--------------"),
        ("## ", "### "),
        ("## Test Map", "## test-map"),
        ("name: test-strategy\n---", "name: test-strategy"),
        ("name: test-strategy", "about: |\n  ## Test Locations"),
        ("Rows follow.\n\n", "Either a | b.\n"),
        (
            "Rows follow.",
            "```md\n## Test Locations\n| Location | x |\n```",
        ),
        ("Rows follow.", "<!--\n## Layers\n\n| Location | x |\n-->"),
        (
            "Rows follow.",
            "| Key | Meaning |\n| --- | --- |\n| a | b |",
        ),
        (DELIMITER, ""),
        (DELIMITER, "|:—:|--:|\n"),
        ("| Location | Repo |", "| **LOCATION** | `repo` |"),
        ("Full-suite command", "Full\u{2011}Suite  Command"),
        ("Run from |", "Run from (root) | Notes |"),
        ("__all__ | . |\n", "__all__ | ./\n\n"),
        ("__all__ | . |", "__all__ | | |"),
        ("__all__ | . |", "__all__ | `.` (root) | <!-- a | b -->"),
        ("| . | shop |", ". | “shop” |"),
        ("| ../qa/e2e | qa", "| `..\\qa\\e2e\\` | **qa**"),
        ("| ../qa |\n", "| ../qa |\nUse `a | b` here.\n---\n"),
        ("### ../qa/e2e", "#### `./../qa/e2e/` — browser tests"),
        ("### ../qa/e2e", "### ../QA/e2e (qa)"),
        ("### ../qa/e2e", "### Location: ../qa/e2e"),
        ("### ../qa/e2e", "**../qa/e2e**"),
        (
            "### ../qa/e2e",
            "`Local run:` is one of four words.\n\n### ../qa/e2e",
        ),
        ("### ../qa/e2e", "### ../qa/e2e\n\n#### Details"),
        (
            "### ../qa/e2e",
            "### .\n\n### gone\n\n- Local run: slow\n\n## Run Prerequisites\n\n### ../qa/e2e",
        ),
        ("None", "_NONE._"),
        ("None", "n/a"),
        (
            "## Run Prerequisites",
            "## Run Prerequisites\n\nNo env vars or\nservices are shared.",
        ),
        (
            "- **Credentials:** None",
            "- Requires: Node 20\n- Env file: none",
        ),
        ("None", "—"),
        ("None", "None (for now)"),
        ("- **", "* **"),
        ("- **", "**"),
        (
            "**Local run:** ci-only",
            "LOCAL  RUN : `CI only`, it is deployed",
        ),
        ("**Local run:** ci-only", "**Local run**: ci–only"),
        ("**Local run:** ci-only", "**Local run** — **ci-only**"),
        ("**Local run:** ci-only", "*Local run:* ci-only\n---"),
        ("**Local run:** ci-only", "**Local run: ci-only**"),
        ("**Local run:** ci-only", "Local run:ci-only"),
        (
            "**Local run:** ci-only",
            "**Local run:**\n  - ci-only\n- **Owner:** QA",
        ),
        (
            "start:** None",
            "start:**\n  ```sh\n  # first\n  ## Test Map\n  ```",
        ),
        ("start:** None", "start:**\n\n      # first\n      up\n"),
    ] {
        assert_reads_clean(&repo, edited(old, new), new);
    }
    let reversed = |line: &str| line.rsplit('|').collect::<Vec<_>>().join("|") + "\n";
    assert_reads_clean(
        &repo,
        CLEAN.lines().map(reversed).collect::<String>(),
        "reversed columns",
    );
}

#[test]
fn a_command_arrives_whole() {
    let repo = shop();
    for (cell, command) in [
        ("`./a | ./b || ./c`", "./a | ./b || ./c"),
        (r"`./a \| ./b`", "./a | ./b"),
        (r"./a \|\| ./b", "./a || ./b"),
        ("`` ./a `./list` ``", "./a `./list`"),
        ("`./a` (all of them)", "./a"),
        ("`./a` — all of them", "./a"),
        ("Run `./a`.", "./a"),
        ("**`./a`**", "./a"),
        ("“./a -k 'b'”", "./a -k 'b'"),
        ("<code>./a</code>", "./a"),
        (r#"./a "x — y" *b* _c_ \*"#, r#"./a "x — y" *b* _c_ \*"#),
        ("./a && (cd b; ./c)", "./a && (cd b; ./c)"),
        ("./none", "./none"),
        ("none-test --all", "none-test --all"),
    ] {
        let outline = repo
            .file(STRATEGY, edited(COMMAND, cell))
            .outline(&["full:shop"]);
        assert_eq!(
            outline,
            [format!("shop ~ {command} ~ [WORK]/shop")],
            "{cell}"
        );
    }
    for cell in ["none", "`None`", "NONE (no tests yet)", "–"] {
        let outline = repo
            .file(STRATEGY, edited(COMMAND, cell))
            .outline(&["full:shop"]);
        assert_eq!(outline, ["shop ~ no tests in repo"], "{cell}");
    }
}

#[test]
fn a_command_that_could_be_cut_is_an_error() {
    let repo = shop();
    for (cell, message) in [
        ("./a | ./b", "7 cells, but the header has 6"),
        ("./a || ./b", "8 cells"),
        ("./a\n--all", "5 cells"),
        ("`./a` && `./b`", "more than one code span"),
        ("`./a` --all", "outside its backticks"),
        ("./a `./list`", "outside its backticks"),
        ("`./a", "no partner"),
        ("./a<br>./b", "HTML"),
        ("./a &amp;&amp; ./b", "HTML"),
        ("./a –all", "typographic"),
        ("./a -k “b”", "typographic"),
        ("./a (all of them)", "remark"),
        ("", "no command"),
        ("# later", "no command"),
    ] {
        assert_faulted(&repo, &edited(COMMAND, cell), 15, message);
    }
}

#[test]
fn what_stays_ambiguous_is_an_error_at_its_line() {
    let repo = shop();
    for (old, new, line, message) in [
        (
            "## Test Locations",
            "## Locations",
            35,
            "no `## Test Locations`",
        ),
        ("## Layers", "## Test Locations", 18, "already on line 9"),
        ("| Location |", "| Place |", 9, "no table"),
        ("| Run from |", "| Folder |", 13, "no `Run from` column"),
        ("| Layers |", "| Repo |", 13, "two `Repo` columns"),
        ("| e2e | **", "| **", 16, "5 cells"),
        ("| ../qa |", "| |", 16, "`Run from` cell"),
        ("| . | shop", "| | shop", 15, "`Location` cell"),
        ("| . | shop", "| ../qa | qa", 15, "first row"),
        ("Rows follow.", "```", 11, "never closed"),
        ("Rows follow.", "<!-- later", 11, "never closed"),
        ("planned", "soon", 23, "`configured`, `planned`, `deferred`"),
        ("ci-only", "no", 33, "`yes`, `ci-only`, `slow`, `flaky`"),
        ("ci-only", "slowly", 33, "`Local run` is \"slowly\""),
        ("ci-only", "", 33, "`Local run` is empty"),
        ("ci-only", "yes\n- **Local run:** slow", 34, "on line 33"),
        (
            "**Local run:**",
            "**Locl run:**",
            33,
            "looks like a prerequisite",
        ),
        (
            "**Local run:**",
            "Local run",
            33,
            "looks like a prerequisite",
        ),
        (
            "- **Local run:** ci-only",
            "\n| Local run | slow |",
            34,
            "looks like a prerequisite",
        ),
        ("### ../qa/e2e", "### ../qa/e2", 27, "`Location` of no row"),
        ("### ../qa/e2e", "", 29, "under no location's heading"),
        (
            "### ../qa/e2e",
            "## ../qa/e2e",
            27,
            "outside `## Run Prerequisites`",
        ),
        (
            "## Run Prerequisites",
            "## Run Prereqs",
            27,
            "outside `## Run Prerequisites`",
        ),
    ] {
        assert_faulted(&repo, &edited(old, new), line, message);
    }
    for bullet in [
        "- **Env vars:** see the wiki",
        "- **Env vars:** `URL` or TOKEN",
        "- **Env vars:** `URL` — the host, TOKEN from the vault",
        "- **Env vars:** SHOP_URL or SHOP_HOST",
        "- **Env vars:** `URL` — the host. `TOKEN` — the key",
        "- **Env vars:** URL (the host, TOKEN",
        "- **Services:** `db` — start with `./up`",
        "- **Services:** `db` — `./a` && `./b`",
        "- **Services:** `db` — `./a` --wait",
        "- **Services:** db — ./a -x; ./b",
        "- **Services:** `pg_isready -h db`",
        "- **External services:** db",
        "- `SHOP_URL`",
    ] {
        assert_faulted(&repo, &with_bullet(bullet), 29, "");
    }
}

#[test]
fn every_listed_variable_is_required() {
    let repo = shop();
    for list in [
        "`SHOP_URL`, TOKEN (from the vault, see `DOCS`)",
        "SHOP_URL; TOKEN",
        "SHOP_URL TOKEN",
        "`SHOP_URL` and `TOKEN`.",
        "`SHOP_URL, TOKEN`",
        "`SHOP_URL`/`TOKEN`",
        "$SHOP_URL, ${TOKEN}",
        "**SHOP\\_URL**, “TOKEN”",
        "`SHOP_URL=http://localhost:1`, TOKEN=1",
        "`SHOP_URL` — the API host, with its port; `TOKEN`: a key",
        "SHOP_URL,\n  TOKEN",
        "\n  - `SHOP_URL` - the host\n  - TOKEN\n    - from the vault",
        "\n- SHOP_URL\n- TOKEN",
        "SHOP_URL\n\t* TOKEN",
        "\n  ```\n  SHOP_URL=x\n  TOKEN=y\n  ```",
    ] {
        repo.file(STRATEGY, with_bullet(&format!("- **Env vars:** {list}")));
        for (set, unset) in [
            (&["TOKEN"][..], Some("SHOP_URL")),
            (&["SHOP_URL"], Some("TOKEN")),
            (&["SHOP_URL", "TOKEN"], None),
        ] {
            let mut command = repo.command(&["full:qa", "--dry-run", "--format", "json"]);
            let plan = repo
                .run(command.envs(set.iter().map(|name| (name, "1"))))
                .json();
            let reason = unset.map(|name| format!("env var {name} unset"));
            assert_eq!(
                plan["not_run"][0]["reason"].as_str(),
                reason.as_deref(),
                "{list}\n{plan}"
            );
            assert_eq!(plan["outcome"], "PLANNED", "{list}\n{plan}");
        }
    }
}

#[test]
fn every_listed_service_is_checked() {
    for list in [
        "`db` — `./up a`; `cache` — `./up b`",
        "`db` – `./up a`, `cache` - `./up b`",
        "db: `./up a`; cache -- `./up b`.",
        "**db** (v16)—`./up a`; `cache` (check: `./up b`)",
        "`db` — local, check with `./up a`; `cache` (`./up b`)",
        "db — ./up a; `cache` — ./up b",
        r"db — sh up a; cache — `true \| ./up b`",
        "`db` — `true; ./up a | cat`; mail — a shared sandbox; `cache` → `./up b` (quick)",
        "\n  - `db` — `./up a`\n  - `cache`\n    - check: `./up b`",
    ] {
        let repo = shop();
        repo.dir("../qa")
            .script("up", "echo $1 >> \"$RAN_LOG\"; test $1 = a");
        repo.script("up", "exec ../qa/up $1");
        repo.file(STRATEGY, with_bullet(&format!("- **Services:** {list}")));
        repo.regress(&["full:qa"])
            .prints("Not run: shop: ../qa/e2e — cache unavailable");
        assert_eq!(repo.logged(), ["a", "b"], "{list}");
    }
}

#[test]
fn layers_are_configured_unless_their_status_says_otherwise() {
    let repo = shop();
    let plan = |text| {
        repo.file(STRATEGY, text)
            .regress(&["full:shop", "--dry-run"])
    };
    plan(edited("planned", "**Deferred** (Q3)")).says("Load (deferred)");
    plan(edited("Status", "Remark")).exits(0).never_says("Load");
}

#[test]
fn only_a_real_test_map_heading_marks_a_current_strategy() {
    let repo = shop();
    for marker in [
        "",
        "```\n## Test Map\n```",
        "~~~\n## Test Map\n~~~",
        "<!--\n## Test Map\n-->",
        "## Test Mapping",
        "> ## Test Map",
    ] {
        let older = edited("## Test Map", marker).replace("ci-only", "never");
        assert_eq!(
            repo.file(STRATEGY, older).outline(&["full:shop"]),
            ["shop ~ weaker ~ [WORK]/shop"],
            "{marker}"
        );
    }
}

#[test]
fn limits_give_a_quick_error() {
    shop()
        .fifo(STRATEGY)
        .regress(BOTH)
        .exits(2)
        .says("SKILL.md: is not a regular file");
    shop()
        .oversized(STRATEGY)
        .regress(BOTH)
        .exits(2)
        .says("SKILL.md: is larger than the limit of 8 MiB");
}

#[test]
fn deep_nesting_is_harmless() {
    let repo = shop();
    for mark in [">", "- ", "[", "*", "`x", "(", "|"] {
        assert_reads_clean(&repo, edited("Rows follow.", &mark.repeat(20_000)), mark);
    }
}
