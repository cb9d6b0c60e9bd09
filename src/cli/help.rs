//! What `--help` and the man page say besides the options.

pub const EXAMPLES: &str = "  \
  regress verify             Give one verdict on your change
  regress full               Run the whole suite of this repo or workspace
  regress full --dry-run     Show what would run, and why
  regress full --base main   Say which failures your change caused
  regress full --checks      Also run the lint, type and build gates of your CI
  regress --changed          Run the tests that your change can reach
  regress --failed           Run what failed last time
  regress shop:UC-08         Run the tests of one use case, in every repo";

pub const EXIT_CODES: &str = "  \
  0      Passed, or --fail-on excuses every failure
  1      Failed
  2      Stopped: wrong usage, invalid input, or a person is needed
  3      Nothing ran
  4      Green, but something did not run, or is in doubt
  128+N  Interrupted by signal N";

/// Puts the examples first, and the exit codes last.
pub fn template() -> String {
    let styles = clap::builder::Styles::default();
    let heading = styles.get_header();
    format!(
        "{{about}}\n\n{heading}Examples:{heading:#}\n{EXAMPLES}\n\n{{usage-heading}} {{usage}}\n\n\
         {{all-args}}\n\n{heading}Exit codes:{heading:#}\n{EXIT_CODES}\n"
    )
}
