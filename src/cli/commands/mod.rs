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

mod guard;
mod init;
mod list;
mod map;

subcommands!(Command {
    Guard(guard::Guard),
    Init(init::Init),
    List(list::List),
    Map(map::Map),
});
