//! PHPUnit.

use super::Profile;
use crate::runner::Language;

pub const PHPUNIT: Profile = Profile {
    valued: "-c --configuration --bootstrap --filter --group --exclude-group --testsuite --log-junit --coverage-clover --coverage-html \
        --coverage-xml --coverage-cobertura -d --order-by",
    filters: "--filter --group --exclude-group --testsuite",
    variants: "-c --configuration",
    idle: "--list-tests --list-suites --migrate-configuration",
    summaries: &["OK ({} test", "No tests executed!"],
    ..Profile::new(Language::Php, &["phpunit", "simple-phpunit"])
};
