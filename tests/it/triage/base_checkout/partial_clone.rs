//! A partial clone gets its base from the remote, and stays as it was.

use super::{BREAKS_SOUND, node_shop};

#[test]
#[ignore = "needs node"]
fn a_partial_clone_fetches_its_base_or_is_told_how() {
    for filter in ["blob:none", "tree:0"] {
        let origin = node_shop();
        origin.branch_off().file("rules.js", BREAKS_SOUND).commit();
        origin.shell(&format!(
            r#"git config uploadpack.allowFilter true; git clone -q --filter={filter} "file://$PWD" ../clone"#
        ));
        let clone = origin.dir("../clone");
        clone.git(&["branch", "main", "origin/main"]);
        let before = clone.contents();
        clone.triage(&[]).tells_old_from_new();
        clone.still_holds(&before);

        let remedy = "git fetch --refetch --no-filter";
        clone.shell("mv ../shop ../away");
        clone.triage(&[]).doubts("old", remedy);
        clone.shell(&format!("mv ../away ../shop; {remedy}; mv ../shop ../away"));
        clone.triage(&[]).tells_old_from_new();
    }
}
