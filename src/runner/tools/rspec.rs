//! RSpec.

use super::Profile;
use crate::runner::Language;

pub const RSPEC: Profile = Profile {
    valued: "-f --format -o --out -r --require -I -t --tag -e --example -E --example-matches -P --pattern --exclude-pattern --order --seed \
        --default-path -O --options",
    filters: "-t --tag -e --example -E --example-matches --exclude-pattern --only-failures",
    variants: "-P --pattern -O --options",
    idle: "--dry-run --init",
    summaries: &["{} example"],
    ..Profile::new(Language::Ruby, &["rspec"])
};
