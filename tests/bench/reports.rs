//! Reading large report files.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use crate::Case;

const ARGS: &[&str] = &[
    "full",
    "--command",
    "touch report.xml",
    "--reports",
    "report.xml",
];

pub const MANY_CASES: Case = Case {
    name: "JUnit, 100,000 cases",
    prepare: many_cases,
    args: ARGS,
    proof: "100000 tests: 99000 passing, 1000 failing",
    budget: Some((Duration::from_secs(1), 150)),
};

pub const LONG_LOG: Case = Case {
    name: "JUnit, one 200 MiB log",
    prepare: long_log,
    proof: "1 test: 1 passing",
    budget: Some((Duration::from_secs(2), 150)),
    ..MANY_CASES
};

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
