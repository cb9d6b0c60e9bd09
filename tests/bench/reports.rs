//! Reading large report files.

use std::fs::File;
use std::io::{
    BufWriter, Write, {self},
};
use std::path::Path;
use std::time::Duration;

use crate::project::Project;
use crate::race::{Contender, Goal, Race};

const ARGS: &[&str] = &[
    "full",
    "--command",
    "touch report.xml",
    "--reports",
    "report.xml",
];

pub const JUNIT: Race = Race {
    title: "Reading JUnit XML",
    rounds: 5,
    prepare,
};

fn prepare(dir: &Path) -> io::Result<Vec<Contender>> {
    let (many, long) = (dir.join("many"), dir.join("long"));
    for dir in [&many, &long] {
        // Git would hash an untracked report for the fingerprint, and its memory would count as ours.
        Project::new(dir.clone())?.file(".gitignore", "report.xml")?;
    }
    many_cases(&many)?;
    long_log(&long)?;
    let counts = "100000 tests: 99000 passing, 1000 failing";
    Ok(vec![
        Contender::regress("100,000 cases", &many, ARGS, counts)
            .failing()
            .goal(Goal::Time(Duration::from_secs(1)))
            .goal(Goal::Mebibytes(150)),
        Contender::regress(
            "one case with a 200 MiB log",
            &long,
            ARGS,
            "1 test: 1 passing",
        )
        .goal(Goal::Mebibytes(150)),
    ])
}

fn many_cases(project: &Path) -> io::Result<()> {
    let mut report = BufWriter::new(File::create(project.join("report.xml"))?);
    writeln!(report, "<testsuites>")?;
    for suite in 0..1000 {
        writeln!(report, r#"<testsuite name="orders {suite}" tests="100">"#)?;
        for case in 0..100 {
            let failure = if case == 0 {
                r#"<failure message="expected 1 &lt; 0">at refund (src/refund.js:10:5)</failure>"#
            } else {
                ""
            };
            writeln!(
                report,
                r#"<testcase classname="shop.orders.Refund{suite}Test" name="refunds order {case} in full" file="tests/refund{suite}.js" time="0.012">{failure}</testcase>"#
            )?;
        }
        writeln!(report, "</testsuite>")?;
    }
    writeln!(report, "</testsuites>")?;
    report.flush()
}

fn long_log(project: &Path) -> io::Result<()> {
    let mut report = File::create(project.join("report.xml"))?;
    write!(
        report,
        r#"<testsuite><testcase name="chatty"><system-out><![CDATA["#
    )?;
    let mebibyte = format!("{:<63}\n", "[info] GET /orders -> 200").repeat(1 << 14);
    (0..200).try_for_each(|_| report.write_all(mebibyte.as_bytes()))?;
    write!(report, "]]></system-out></testcase></testsuite>")
}
