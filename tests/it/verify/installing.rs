//! `hook install` and `hook uninstall`.

use crate::support::shop;

#[test]
fn an_install_can_be_repeated_and_leaves_nothing_once_undone() {
    let shop = shop();
    for (agent, file) in [
        ("claude", ".claude/settings.json"),
        ("codex", ".codex/hooks.json"),
        ("gemini", ".gemini/settings.json"),
        ("cursor", ".cursor/hooks.json"),
        ("git", ".git/hooks/pre-commit"),
    ] {
        shop.regress(&["hook", "install", agent])
            .exits(0)
            .prints(&format!("created: {file}"));
        shop.regress(&["hook", "install", agent])
            .exits(0)
            .prints(&format!("unchanged: {file}"));
        assert_eq!(
            shop.has(".claude/skills/regress/SKILL.md"),
            agent == "claude"
        );
        shop.regress(&["hook", "uninstall", agent])
            .exits(0)
            .prints(&format!("removed: {file}"));
        assert_eq!(shop.path.read_dir().unwrap().count(), 1);
    }
}

#[test]
fn other_settings_and_hooks_stay_as_they_are() {
    let shop = shop();
    let settings = "{\n\t\"model\": \"x\",\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"command\": \"say\"}]}]}\n}";
    let (file, script) = (".claude/settings.json", ".git/hooks/pre-commit");
    shop.file(file, settings).script(script, "exec lint");
    for (host, file) in [("claude", file), ("git", script)] {
        let before = shop.read(file);
        shop.regress(&["hook", "install", host])
            .exits(0)
            .prints(&format!("changed: {file}"));
        shop.regress(&["hook", "uninstall", host]).exits(0);
        assert_eq!(shop.read(file), before);
    }
    shop.file(file, "{ broken")
        .file(script, "#!/usr/bin/env python3\n");
    shop.regress(&["hook", "install", "claude"])
        .exits(2)
        .says("cannot be edited");
    shop.regress(&["hook", "install", "git"])
        .exits(2)
        .says("no shell script");
    shop.git(&["config", "core.hooksPath", "../shared-hooks"]);
    shop.regress(&["hook", "install", "git"])
        .exits(2)
        .says("other repos");
}
