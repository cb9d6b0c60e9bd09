//! Django's runner, which builds on `unittest`.

use std::io;

use super::hooks;
use crate::runners::{Invocation, Probe, Profile, Runner};

/// Its operands are labels, not paths, and it is not narrowed.
#[derive(Debug)]
pub struct Django;

const PROFILE: Profile = Profile {
    valued: "--settings -k --tag --exclude-tag -v --verbosity",
    filters: "-k --tag --exclude-tag",
    summaries: &["Ran {} test"],
    takes_paths: false,
    name_filters: "-k",
    started_by: &[
        "get_runner",
        "DiscoverRunner",
        "execute_from_command_line",
        "call_command",
        "manage.py",
    ],
    ..super::profile(&[
        "python manage.py test",
        "python ./manage.py test",
        "manage.py test",
        "django test",
        "django-admin test",
    ])
};

impl Runner for Django {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn ask(&self, probe: &mut Probe) -> io::Result<()> {
        hooks::install(probe)
    }

    fn read(&self, probe: &Probe) -> Vec<Invocation> {
        probe.events("django")
    }
}
