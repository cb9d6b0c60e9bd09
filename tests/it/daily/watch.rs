use std::thread::sleep;
use std::time::Duration;

use nix::sys::signal::Signal;

use crate::support::{Dir, shop, wait_until};

/// Long enough for a run that should not start to have done so.
const A_WHILE: Duration = Duration::from_millis(700);

/// A suite that logs what `src/a.js` holds, and then does `more`.
fn watched(more: &str) -> Dir {
    let shop = shop();
    shop.suite(&format!(r#"cat src/a.js >> "$RAN_LOG"; {more}"#))
        .with_process_tools()
        .file(".gitignore", "ignored*\n")
        .file("src/a.js", "one\n")
        .file("times.txt", "")
        .commit();
    shop
}

fn await_run(shop: &Dir, word: &str) {
    wait_until(word, || shop.logged().last().is_some_and(|it| it == word));
}

#[test]
fn a_save_runs_again_and_nothing_else_does() {
    let shop = watched("date > ignored.txt; echo $$ > $$.log");
    let watch = shop.spawn(&["full", "--watch"]);
    await_run(&shop, "one");
    sleep(A_WHILE);
    shop.file("ignored/b.js", "").commit();
    sleep(A_WHILE);
    assert_eq!(shop.logged(), ["one"]);
    shop.file("src/a.js", "two\n");
    await_run(&shop, "two");
    sleep(A_WHILE);
    std::fs::remove_dir_all(shop.path.join("src")).unwrap();
    shop.file("src/a.js", "three\n");
    await_run(&shop, "three");
    sleep(A_WHILE);
    shop.file("src/a.js", "four\n");
    await_run(&shop, "four");
    watch.signal(Signal::SIGINT);
    watch.wait().exits(130).says("Changed: src/a.js");
}

#[test]
fn a_save_replaces_a_run_and_a_signal_leaves_no_process() {
    let shop = watched("./linger ignored-$(cat src/a.js)");
    let watch = shop.spawn(&["full", "--watch"]);
    shop.await_file("ignored-one").file("src/a.js", "two\n");
    assert!(!shop.await_file("ignored-two").lives("ignored-one"));
    watch.signal(Signal::SIGINT);
    let ran = watch.wait();
    let reports = ran.exits(130).stdout.matches("Not run: shop — interrupted");
    assert_eq!(
        reports.count(),
        1,
        "a replaced call prints no report\n{ran}"
    );
    assert!(!shop.lives("ignored-two"));
}

#[test]
fn a_file_that_every_run_rewrites_stops_counting() {
    let shop = watched("echo $$ >> times.txt");
    let watch = shop.spawn(&["full", "--watch"]);
    wait_until("the third run", || {
        shop.read("times.txt").lines().count() == 3
    });
    sleep(A_WHILE);
    watch.signal(Signal::SIGTERM);
    watch.wait().says("the suite's own output: times.txt");
    assert_eq!(shop.logged().len(), 3);
}

#[test]
fn wrong_usage_ends_it() {
    watched("true").runs("--watch nonsense", 2, "");
}
