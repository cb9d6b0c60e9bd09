//! Finding the project root, a workspace's members, and the repo that a prefix names.

use std::os::unix::fs::symlink;

use crate::support::inputs::saved_every_way;
use crate::support::{Dir, STRATEGY, sandbox};

const BOTH: &str = "- `shop`\n- `api`\n";

/// A folder with repos that each have a suite.
fn clones(paths: &[&str]) -> Dir {
    let root = sandbox();
    for path in paths {
        root.repo(path).suite("true");
    }
    root
}

/// The outline of a run in each of these folders.
fn runs(paths: &[&str]) -> Vec<String> {
    let run = |path: &&str| {
        format!(
            "{} ~ true ~ [WORK]/{path}",
            path.rsplit('/').next().unwrap()
        )
    };
    paths.iter().map(run).collect()
}

#[test]
fn a_repo_is_single_whatever_lies_beside_it() {
    let root = clones(&["api", "shop", "site"]);
    assert_eq!(root.dir("shop").outline(&["full"]), runs(&["shop"]));
    root.file("CLAUDE.md", "`api` and `site`")
        .file("regress.toml", "broken");
    assert_eq!(root.dir("shop").outline(&["full"]), runs(&["shop"]));
    assert_eq!(
        root.dir("shop/src/deep").outline(&["full"]),
        runs(&["shop"])
    );
}

#[test]
fn a_workspace_is_the_same_from_its_root_a_member_or_a_subfolder() {
    let root = clones(&["shop", "api", "scratch"]);
    root.file("CLAUDE.md", BOTH);
    for start in [".", "shop", "api/src"] {
        assert_eq!(root.dir(start).outline(&["full"]), runs(&["api", "shop"]));
        root.dir(start)
            .regress(&["full"])
            .prints("Workspace: 2 repos")
            .says("not named in CLAUDE.md: scratch");
    }
}

#[test]
fn unrelated_clones_need_a_choice_unless_a_token_makes_it() {
    let root = clones(&["api", "shop"]);
    root.file("README.md", BOTH)
        .file("CLAUDE.md", "Only `shop`.")
        .file("AGENTS.md", "Only `api`.");
    root.regress(&["full"])
        .exits(2)
        .says("full:api")
        .says("full:shop");
    assert_eq!(root.outline(&["full:api"]), runs(&["api"]));
}

#[test]
fn every_kind_of_orientation_file_counts_however_it_was_saved() {
    for name in [
        "AGENTS.md",
        "SERVICES.md",
        "service-map.md",
        "claude.MD",
        "Service-Map.md",
    ] {
        let root = clones(&["api", "shop"]);
        assert_eq!(
            root.file(name, BOTH).outline(&["full"]),
            runs(&["api", "shop"]),
            "{name}"
        );
    }
    let root = clones(&["api", "shop"]);
    for (way, content) in saved_every_way("## shop\n\n- api is the back end\n") {
        assert_eq!(
            root.file("CLAUDE.md", content).outline(&["full"]),
            runs(&["api", "shop"]),
            "{way}"
        );
    }
}

#[test]
fn a_name_counts_only_where_it_is_used_as_one() {
    let root = clones(&["api", "shop", "site"]);
    let members = |text| {
        root.file("CLAUDE.md", format!("`shop` and `site`\n\n{text}\n"))
            .outline(&["full"])
    };
    for text in [
        "Run `cd api && make`.",
        "| Repo | Role |\n| --- | --- |\n| api | back end |",
        "| Repo | Role |\n| api | back end |",
        "## The api service",
        "## API",
        "See [api](https://example.com).",
        "See [the back end](api).",
        "Then **api** starts.",
        "Then <b>api</b> starts.",
        "<table><tr><td>api</td></tr></table>",
        "```\n.\n├── api   # back end\n└── site\n```",
        "```\nroot\n|-- api\n```",
        "```\nroot\n  api\n```",
        "- api serves prices",
        "1. *api*: prices",
        "- Repos\n\n  - api\n\n  - site",
        "• api serves prices",
        "Prices come from api/.",
        "Prices come from ./api.",
    ] {
        assert_eq!(members(text), runs(&["api", "shop", "site"]), "{text}");
    }
    for text in [
        "Always document the api.",
        "api calls are slow.",
        "- Always document the api",
        "- Always document the\n  api first",
        "`api-gateway`, `old_api`, `api.js`, **rapid**, apis/",
        "```\n└── site  # calls the api\n```",
        "```sh\n# document the api\n```",
        "<!-- `api` -->",
    ] {
        assert_eq!(members(text), runs(&["shop", "site"]), "{text}");
    }
}

#[test]
fn several_orientation_files_add_up() {
    let root = clones(&["api", "my_site", "shop"]);
    root.file("CLAUDE.md", BOTH)
        .file("SERVICES.md", "- shop\n- my\\_site\n");
    assert_eq!(root.outline(&["full"]), runs(&["api", "my_site", "shop"]));
}

#[test]
fn submodules_are_part_of_their_repo() {
    let root = clones(&["lib", "shop"]);
    root.dir("lib").commit();
    let shop = root.dir("shop");
    for path in ["vendor/a", "vendor/b c"] {
        shop.git(&[
            "-c",
            "protocol.file.allow=always",
            "submodule",
            "add",
            "-q",
            "../lib",
            path,
        ]);
    }
    assert_eq!(shop.dir("vendor").outline(&["full"]), runs(&["shop"]));
    assert_eq!(
        shop.dir("vendor/a").outline(&["full"]),
        runs(&["shop/vendor/a"])
    );
}

#[test]
fn clones_inside_a_repo_come_before_it() {
    let root = clones(&["home", "home/code/api", "home/code/shop"]);
    let code = root.dir("home/code");
    code.file("CLAUDE.md", BOTH);
    assert_eq!(
        code.outline(&["full"]),
        runs(&["home/code/api", "home/code/shop"])
    );
}

#[test]
fn a_linked_worktree_is_a_repo_and_answers_to_its_repo_id() {
    let root = clones(&["shop"]);
    root.dir("shop")
        .commit()
        .git(&["worktree", "add", "-q", "../shop-fix"]);
    let inside = root.dir("shop-fix/src");
    assert_eq!(inside.outline(&["full"]), runs(&["shop-fix"]));
    assert_eq!(
        inside.outline(&["full:shop"]),
        ["full:shop ~ repo not found"]
    );
    for id in [
        "`shop` — the ID.",
        "shop - see `x`",
        "**shop**",
        "shop.",
        "- ID: shop",
        "It is `shop`.",
        "```\nshop\n```",
    ] {
        root.dir("shop-fix")
            .file(STRATEGY, format!("## Repo ID\n\n{id}\n"));
        assert_eq!(inside.outline(&["full:shop"]), runs(&["shop-fix"]), "{id}");
    }
}

#[test]
fn a_linked_member_keeps_its_name_and_runs_once() {
    let root = clones(&["elsewhere/backend", "all/shop"]);
    let all = root.dir("all");
    for (link, target) in [
        ("api", "../elsewhere/backend"),
        ("alias", "shop"),
        ("dangling", "gone"),
        ("loop", "loop"),
    ] {
        symlink(target, all.path.join(link)).unwrap();
    }
    all.file("CLAUDE.md", "`shop` `api` `alias` `dangling` `loop`");
    let api = "api ~ true ~ [WORK]/elsewhere/backend";
    assert_eq!(
        all.outline(&["full"]),
        [api, "shop ~ true ~ [WORK]/all/shop"]
    );
    assert_eq!(all.outline(&["full:api"]), [api]);
}

#[test]
fn a_folder_without_git_needs_a_config_or_a_command() {
    let plain = sandbox().dir("plain");
    plain.regress(&["full"]).exits(2).says(
        "Could not identify the project root. Please launch from the repo root, a service subdirectory, or the workspace root.",
    );
    assert_eq!(
        plain.outline(&["full", "--command", "true"]),
        runs(&["plain"])
    );
    assert_eq!(plain.suite("true").outline(&["full"]), runs(&["plain"]));
    assert_eq!(plain.outline(&["full:."]), runs(&["plain"]));
}

#[test]
fn listed_members_beat_an_orientation_file() {
    let root = clones(&["api", "shop", "services/billing"]);
    root.dir("empty");
    root.file("CLAUDE.md", BOTH).file(
        "regress.toml",
        "[Workspace]\nREPOS = ['shop', 'ghost', './services/billing/', 'shop/', 'empty']",
    );
    let mut expected = runs(&["services/billing", "shop"]);
    expected.extend([
        "empty ~ repo not found".into(),
        "ghost ~ repo not found".into(),
    ]);
    for start in [".", "shop", "services/billing/src"] {
        assert_eq!(root.dir(start).outline(&["full"]), expected, "{start}");
    }
    assert_eq!(root.outline(&["full:billing"]), runs(&["services/billing"]));
    assert_eq!(
        root.outline(&["full:ghost"]),
        ["full:ghost ~ repo not found"]
    );
    assert_eq!(root.dir("api").outline(&["full"]), runs(&["api"]));
}

#[test]
fn a_repo_can_be_the_root_of_its_own_workspace() {
    let shop = clones(&["api", "shop", "shop/plugin"]).dir("shop");
    shop.file(
        "regress.toml",
        "command = 'true'\n[workspace]\nrepos = ['.', '../api']",
    );
    assert_eq!(shop.outline(&["full"]), runs(&["api", "shop"]));
    assert_eq!(shop.outline(&["full:api"]), runs(&["api"]));
    assert_eq!(
        shop.file("regress.toml", "[workspace]").outline(&["full"]),
        runs(&["shop/plugin"])
    );
}

#[test]
fn a_broken_member_list_stops_a_call_from_inside_a_member() {
    let root = clones(&["api", "shop"]);
    root.file("regress.toml", "[workspace]\nrepo = ['api', 'shop']");
    root.dir("shop")
        .regress(&["full"])
        .exits(2)
        .says("regress.toml:2: ");
}

#[test]
fn a_prefix_is_looked_up_from_the_inside_out() {
    let root = clones(&["api", "shop", "site", "shop/api", "shop/shop"]);
    let shop = root.file("CLAUDE.md", BOTH).dir("shop");
    shop.dir("site");
    shop.dir("tools").suite("true");
    for (prefix, path) in [
        (".", "shop"),
        ("shop", "shop"),
        ("api", "shop/api"),
        ("site", "site"),
        ("tools", "shop/tools"),
    ] {
        assert_eq!(shop.outline(&[&format!("full:{prefix}")]), runs(&[path]));
    }
    for token in [
        "full:..",
        "full:../api",
        "full:./api",
        "full:/",
        "full:ghost",
    ] {
        assert_eq!(
            shop.outline(&[token]),
            [format!("{token} ~ repo not found")]
        );
    }
}

#[test]
fn a_prefix_that_two_members_share_is_refused() {
    let root = clones(&["a/api", "b/api"]);
    root.file("regress.toml", "[workspace]\nrepos = ['a/api', 'b/api']");
    root.regress(&["full:api"])
        .exits(2)
        .says("several members are named `api`");
}

#[test]
fn a_large_workspace_is_found_without_git() {
    let root = sandbox();
    let names: Vec<_> = (100..300).map(|number| format!("repo-{number}")).collect();
    for name in &names {
        root.dir(name).suite("true").dir(".git");
    }
    root.file("CLAUDE.md", format!("- {}", names.join("\n- ")));
    root.script("bin/git", r#"echo git >> "$RAN_LOG""#);
    let mut command = root
        .dir("repo-150")
        .command(&["full", "--dry-run", "--format", "json"]);
    let plan = root.run(command.env("PATH", root.path.join("bin"))).json();
    assert_eq!(plan["runs"].as_array().unwrap().len(), 200);
    assert!(root.logged().is_empty());
}

#[test]
fn an_orientation_file_is_regular_and_bounded() {
    let root = clones(&["api", "shop"]);
    root.fifo("CLAUDE.md").file("AGENTS.md", BOTH);
    assert_eq!(root.outline(&["full"]), runs(&["api", "shop"]));
    root.oversized("AGENTS.md")
        .regress(&["full"])
        .exits(2)
        .says("AGENTS.md: is larger than the limit of 8 MiB");
}
