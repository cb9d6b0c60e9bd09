//! `regress completions`: a shell's completion script, from the definitions of the options.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::args::Args;

/// A scope token and no subcommand, but the word that people type most.
const FULL: &str = "full";

pub fn script(shell: Shell) -> String {
    let full = clap::Command::new(FULL).about("Run the whole suite of this repo or workspace");
    let plain = Args::command();
    let own: Vec<_> = (plain.get_arguments())
        .filter(|option| !option.is_global_set())
        .cloned()
        .collect();
    let with_call_options = |call: clap::Command| {
        let name = call.get_name();
        let is_added = |option: &&clap::Arg| {
            (name == FULL || super::borrows(name, option.get_id().as_str()))
                && (call.get_arguments()).all(|known| known.get_id() != option.get_id())
        };
        let added: Vec<_> = own.iter().filter(is_added).cloned().collect();
        call.args(added)
    };
    let mut command = plain.subcommand(with_call_options(full));
    for name in super::SUBCOMMANDS_WITH_RUN_OPTIONS {
        command = command.mut_subcommand(name, with_call_options);
    }
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "regress", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
