//! The subcommands. Each is a module with a type that holds its arguments and a `run` method.

mod context;

use std::process::ExitCode;

use crate::analyze::Stop;
pub use context::{Context, Product};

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

subcommands!(Command {
    Guard(guard::Guard),
    Accept(accept::Accept),
    Init(init::Init),
    List(list::List),
    Loop(fix_loop::Loop),
    Map(map::Map),
    Completions(completions::Completions),
    Man(man::Man),
});

/// The subcommands that run the suite as a plain call does, and so take its tokens and options.
pub const CALLS: [&str; 2] = ["accept", "loop"];

const CALL_HELP: &str = "It takes the scope tokens and options of a plain call too; see `regress --help`. \
    With no token, the full suite runs.";

impl Command {
    /// Whether it is one of [`CALLS`].
    pub fn is_call(&self) -> bool {
        matches!(self, Self::Accept(_) | Self::Loop(_))
    }
}
