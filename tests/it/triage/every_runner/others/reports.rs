//! The common formats, from a runner that is known by nothing else.

use super::also_blocks;
use crate::support::Dir;

/// A stand-in for AVA runs `body`, which finds the fault in `$fault` and the old test's value in `$got`.
fn reporting(repo: &Dir, body: &str) {
    let start = r#"echo old >>"$RAN_LOG"; mkdir -p out
fault=$(cat fault.txt); got=1; [ $fault != value ] || got=3
on() { [ $fault != "$1" ] || printf '%s\n' "$2"; }"#;
    repo.script(
        "bin/ava",
        &format!("{start}\n{body}\n[ $fault != crash ] || exit 139\nexit 1"),
    )
    .file(".gitignore", "out\n")
    .file(
        "regress.toml",
        "command = 'bin/ava'\nreports = ['out/report']\n",
    );
}

pub fn junit_xml(repo: &Dir) {
    reporting(
        repo,
        r#"cat >out/report <<END
<testsuite $(on uncounted 'errors="2"') $(on unlisted 'tests="3"')>
<testcase name="old"><failure message="not equal">got $got</failure>
$(on subtest '<failure message="row 2"/>') $(on teardown '<error message="still open"/>')
</testcase><testcase name="sound"/>$(on suite '<error message="no database"/>')</testsuite>
END"#,
    );
}

pub fn tap(repo: &Dir) {
    reporting(
        repo,
        r#"cat >out/report <<END
TAP version 14
1..2
    1..$([ $fault = unlisted ] && echo 3 || echo 2)
    not ok 1 - old
      ---
      data: { got: $got }
      ...
    $(on subtest 'not ')ok 2 - row
not ok 1 - rows
  ---
  $(on teardown 'message: still open')
  ...
$(on bail 'Bail out!')
ok 2 - sound
END"#,
    );
}

pub fn jest_json(repo: &Dir) {
    reporting(
        repo,
        r#"cat >out/report <<END
{"numTotalTests": 1$(on unlisted 0), "numFailedTests": 1, "testResults": [{"name": "a.js", "status": "failed",
"message": "● old $(on teardown '● Test suite failed to run')",
"assertionResults": [{"title": "old", "status": "failed", "failureMessages": ["got $got" $(on subtest ', "row 2"')]}]}]}
END"#,
    );
}

pub fn trx(repo: &Dir) {
    reporting(
        repo,
        r#"cat >out/report <<END
<TestRun><Results><UnitTestResult testName="rows" outcome="Failed"><InnerResults>
<UnitTestResult testName="old" outcome="Failed"><Output><ErrorInfo><Message>got $got</Message></ErrorInfo></Output></UnitTestResult>
$(on subtest '<UnitTestResult testName="row 2" outcome="Failed"/>')</InnerResults></UnitTestResult></Results>
<ResultSummary outcome="Failed"><RunInfos>$(on teardown '<RunInfo outcome="Error"><Text>still open</Text></RunInfo>')</RunInfos></ResultSummary></TestRun>
END"#,
    );
}

pub fn nunit(repo: &Dir) {
    reporting(
        repo,
        r#"cat >out/report <<END
<test-run><test-suite name="shop" result="Failed" $(on teardown 'site="TearDown"')>
<test-case name="old" result="Failed"><failure><message>got $got</message></failure></test-case>
$(on subtest '<test-case name="row 2" result="Failed"/>')</test-suite></test-run>
END"#,
    );
}

pub fn xunit(repo: &Dir) {
    reporting(
        repo,
        r#"cat >out/report <<END
<assembly><errors>$(on teardown '<error type="test-class-cleanup"/>')</errors>
<test name="old" result="Fail"><failure><message>got $got</message></failure></test>
$(on subtest '<test name="row 2" result="Fail"/>')</assembly>
END"#,
    );
}

pub fn ctrf(repo: &Dir) {
    reporting(
        repo,
        r#"cat >out/report <<END
{"results": {"tests": [{"name": "old", "status": "failed", "message": "got $got"}
$(on subtest ', {"name": "row 2", "status": "failed"}') $(on teardown ', {"name": "after all", "status": "other", "message": "still open"}')]}}
END"#,
    );
}

#[test]
fn a_report_is_held_against_its_own_counts() {
    also_blocks(junit_xml, &["uncounted", "unlisted", "suite"]);
    also_blocks(tap, &["unlisted", "bail"]);
    also_blocks(jest_json, &["unlisted"]);
}

#[test]
fn trx_nunit_xunit_and_ctrf_are_held_against_their_counts() {
    let counts = r#"total=\"1$(on unlisted 0)\" failed=\"1$(on uncounted 0)\""#;
    for report in [
        r#"<TestRun><Results><UnitTestResult testName='old' outcome='Failed'/></Results><ResultSummary><Counters COUNTS/></ResultSummary></TestRun>"#,
        r#"<test-run COUNTS><test-case name='old' result='Failed'/></test-run>"#,
        r#"<assembly COUNTS><test name='old' result='Fail'/></assembly>"#,
        r#"{\"results\": {\"summary\": {\"tests\": 1$(on unlisted 0), \"failed\": 1$(on uncounted 0)}, \"tests\": [{\"name\": \"old\", \"status\": \"failed\"}]}}"#,
    ] {
        let body = format!("echo \"{}\" >out/report", report.replace("COUNTS", counts));
        also_blocks(|repo| reporting(repo, &body), &["unlisted", "uncounted"]);
    }
}
