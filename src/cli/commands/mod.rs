//! The subcommands. Each is a module with a type that holds its arguments and a `run` method.

mod context;

use std::path::PathBuf;
use std::process::ExitCode;

pub use context::Context;

use crate::workflows::verdict::Stop;

/// Declares an enum of subcommands, and hands `run` on to the one that was typed.
macro_rules! subcommands {
    ($name:ident { $($variant:ident($arguments:ty),)* }) => {
        #[derive(Debug, clap::Subcommand)]
        pub enum $name {
            $($variant($arguments),)*
        }

        impl $name {
            pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
                match self {
                    $(Self::$variant(command) => command.run(context),)*
                }
            }
        }
    };
}

mod accept;
mod completions;
mod fix_loop;
mod guard;
mod init;
mod list;
mod man;
mod map;
mod merge;

subcommands!(Command {
    Guard(guard::Guard),
    Accept(accept::Accept),
    Init(init::Init),
    List(list::List),
    Loop(fix_loop::Loop),
    Map(map::Map),
    Merge(merge::Merge),
    Completions(completions::Completions),
    Man(man::Man),
});

/// The subcommands that take options of a plain call.
pub const SUBCOMMANDS_WITH_RUN_OPTIONS: [&str; 3] = ["accept", "loop", "merge"];

/// Whether `subcommand` takes the option of a plain call that has this ID.
pub fn borrows(subcommand: &str, option: &str) -> bool {
    match subcommand {
        // They judge the whole suite, of which a shard has only a part.
        "accept" | "loop" => option != "shard",
        "merge" => crate::base::words::lists(super::args::MERGE_OPTIONS, option),
        _ => false,
    }
}

const CALL_HELP: &str = "It takes the scope tokens and options of a plain call too; see `regress --help`. \
    With no token, the full suite runs.";

impl Command {
    /// The files that its own arguments give it to read.
    pub fn input_files(&self) -> &[PathBuf] {
        match self {
            Self::Accept(accept) => std::slice::from_ref(&accept.plan),
            Self::Merge(merge) => &merge.files,
            _ => &[],
        }
    }

    /// Whether it runs the suite as a plain call does, and so takes its tokens and options.
    pub fn is_call(&self) -> bool {
        matches!(self, Self::Accept(_) | Self::Loop(_))
    }
}
