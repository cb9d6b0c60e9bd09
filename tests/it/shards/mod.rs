//! `--shard` and `regress merge`.

mod identity;
mod merging;
mod recipes;
mod refusals;
mod runners;
mod split;
mod steps;

use crate::support::projects::{LOG_FOLDER, workspace_of};
use crate::support::{Dir, Ran, runners, shop};

/// Every shard of one call.
struct Shards {
    /// Holds `1.json`, `2.json` and so on, and no checkout.
    results: Dir,
    ran: Vec<Ran>,
    /// What the fixture tests logged in each, sorted.
    logged: Vec<Vec<String>>,
}

/// A folder beside the sandbox's projects.
fn results_of(dir: &Dir) -> Dir {
    let work = dir
        .path
        .ancestors()
        .find(|it| it.ends_with("work"))
        .unwrap();
    dir.dir(work.with_file_name("results").to_str().unwrap())
}

/// Runs the shard `I/N`, which writes `I.json` among the results.
fn shard_with(dir: &Dir, args: &[&str], shard: &str, env: &[(&str, &str)]) -> Ran {
    let (index, _) = shard.split_once('/').unwrap();
    let file = results_of(dir).path.join(format!("{index}.json"));
    let bins = runners_on_path();
    let mut command = dir.command(args);
    command.args(["--shard", shard, "--json"]).arg(file);
    dir.run(command.env("PATH", bins).envs(env.iter().copied()))
}

fn runners_on_path() -> String {
    let path = std::env::var("PATH").unwrap();
    match std::env::var_os("REGRESS_RUNNERS") {
        Some(_) => format!("{}/node_modules/.bin:{path}", runners().display()),
        None => path,
    }
}

fn shard(dir: &Dir, args: &[&str], shard: &str) -> Ran {
    shard_with(dir, args, shard, &[])
}

fn shards(dir: &Dir, args: &[&str], count: usize) -> Shards {
    let one = |index| dir.logging(|| shard(dir, args, &format!("{index}/{count}")));
    let (ran, logged) = (1..=count).map(one).unzip();
    Shards {
        results: results_of(dir),
        ran,
        logged,
    }
}

/// Merges the first `count` results in `results`.
fn merge(results: &Dir, count: usize, options: &[&str]) -> Ran {
    let files = (1..=count).map(|index| format!("{index}.json"));
    results.run(results.command(&["merge"]).args(files).args(options))
}

impl Shards {
    fn merge(&self, options: &[&str]) -> Ran {
        merge(&self.results, self.ran.len(), options)
    }

    fn all_logged(&self) -> Vec<String> {
        let mut lines = self.logged.concat();
        lines.sort();
        lines
    }

    /// Every shard ran something, together they ran each of `expected` once, and the merge passes.
    #[track_caller]
    fn share(&self, expected: &[&str]) -> &Self {
        assert_eq!(self.all_logged(), expected, "{}", self.ran[0]);
        assert!(!self.logged.iter().any(Vec::is_empty), "{}", self.ran[0]);
        self.merge(&[]).exits(0).prints("Gate result: PASS");
        self
    }

    /// The first shard ran all of `expected`, and said `why`.
    #[track_caller]
    fn stay_whole(&self, expected: &[&str], why: &str) -> &Self {
        self.ran[0].says("stays whole, as").says(why);
        assert_eq!(self.logged[0], expected, "{}", self.ran[0]);
        assert_eq!(self.all_logged(), expected);
        self
    }
}

/// A workspace whose repos each log their name and pass.
fn passing(names: &[&str]) -> Dir {
    workspace_of(&Vec::from_iter(
        names.iter().map(|name| (*name, LOG_FOLDER)),
    ))
}

/// A file for `node --test` whose one test logs `name`, and then does `more`.
fn node_test(dir: &Dir, name: &str, more: &str) {
    dir.file(
        &format!("test/{name}.test.js"),
        format!(
            "const {{ test }} = require('node:test');\n\
             test('{name}', async () => {{ require('fs').appendFileSync(process.env.RAN_LOG, '{name}\\n'); {more} }});\n"
        ),
    );
}

/// A repo whose suite is `node --test`, with a passing test file for each name.
fn node_shop(names: &[&str]) -> Dir {
    let shop = shop();
    names.iter().for_each(|name| node_test(&shop, name, ""));
    shop.suite("node --test").commit();
    shop
}
