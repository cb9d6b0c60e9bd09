//! How the time of `accept` and `guard` grows with their input. Neither needs a test runner.

use std::io;
use std::ops::Range;
use std::path::Path;

use crate::project::Project;
use crate::race::{Contender, Goal, Race};

const SMALL: &str = "2,000 tests";
const SIZES: [(&str, usize); 2] = [(SMALL, 2_000), ("20,000 tests", 20_000)];
const GOAL: Goal = Goal::CpuTimes(15.0, SMALL);

pub const ACCEPT: Race = Race {
    title: "Growth of accept, with ten tests in each file",
    rounds: 5,
    prepare: |dir| accept(dir, 10),
};

pub const ACCEPT_ONE_FILE: Race = Race {
    title: "Growth of accept, with all tests in one file",
    rounds: 5,
    prepare: |dir| accept(dir, usize::MAX),
};

pub const GUARD: Race = Race {
    title: "Growth of guard, with ten tests in each file",
    rounds: 5,
    prepare: |dir| guard(dir, 10),
};

pub const GUARD_ONE_FILE: Race = Race {
    title: "Growth of guard, with all tests in one file",
    rounds: 5,
    prepare: |dir| guard(dir, usize::MAX),
};

/// A criterion for each test. Half of the tests name theirs, and the others have a comment.
fn accept(dir: &Path, per_file: usize) -> io::Result<Vec<Contender>> {
    let title = |n: usize| match n % 2 {
        0 => format!("TE-{n} prices an order"),
        _ => format!("prices order {n}"),
    };
    let test = |n: usize| {
        let comment = (n % 2 == 1).then(|| format!("// Maps to: TE-{n}\n"));
        comment.unwrap_or_default() + &source(&title(n), "makeCart", n)
    };
    let args = [
        "accept",
        "--plan=plan.md",
        "--command=touch report.xml",
        "--reports=report.xml",
    ];
    at_each_size(dir, &args, "0 failed, 0 gaps", |project, count| {
        let mut cases = String::new();
        for (file, tests) in files(count, per_file) {
            project.file(&file, String::from_iter(tests.clone().map(test)))?;
            let case = |n| format!("<testcase name=\"{}\" file=\"{file}\"/>\n", title(n));
            cases.extend(tests.map(case));
        }
        let plan = (0..count).map(|n| format!("- [ ] TE-{n}: an order has its price\n"));
        project
            .file("plan.md", String::from_iter(plan))?
            .file("report.xml", format!("<testsuite>\n{cases}</testsuite>"))?
            .file(".gitignore", "report.xml")?
            .commit()
            .map(drop)
    })
}

/// Every test is retitled and edited, so that none can be paired with its old version by name or by text.
fn guard(dir: &Path, per_file: usize) -> io::Result<Vec<Contender>> {
    at_each_size(
        dir,
        &["guard", "--base=HEAD"],
        "No findings",
        |project, count| {
            let write = |verb: &str, maker: &str| {
                files(count, per_file).try_for_each(|(file, tests)| {
                    let tests = tests.map(|n| source(&format!("{verb} order {n}"), maker, n));
                    project.file(&file, String::from_iter(tests)).map(drop)
                })
            };
            write("should price", "makeCart")?;
            project.commit()?;
            write("prices", "newCart")
        },
    )
}

fn at_each_size(
    dir: &Path,
    args: &[&str],
    proof: &'static str,
    fill: impl Fn(&Project, usize) -> io::Result<()>,
) -> io::Result<Vec<Contender>> {
    let contender = |(name, count): (&'static str, usize)| {
        let project = Project::new(dir.join(count.to_string()))?;
        fill(&project, count)?;
        let contender = Contender::regress(name, &project.dir, args, proof);
        Ok(if name == SMALL {
            contender
        } else {
            contender.goal(GOAL)
        })
    };
    SIZES.into_iter().map(contender).collect()
}

/// Each file's path, and the numbers of its tests.
fn files(count: usize, per_file: usize) -> impl Iterator<Item = (String, Range<usize>)> {
    (0..count).step_by(per_file).map(move |first| {
        let tests = first..count.min(first.saturating_add(per_file));
        (format!("test/orders{first}.test.js"), tests)
    })
}

fn source(title: &str, maker: &str, n: usize) -> String {
    let check = format!("expect(cart.total()).toBe({})", n % 10);
    format!("it('{title}', () => {{\n  const cart = {maker}({n});\n  {check};\n}});\n")
}
