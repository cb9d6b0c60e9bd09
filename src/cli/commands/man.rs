//! `regress man`: one man page for the command and its subcommands, from the definitions of the options.

use std::io;

use clap::CommandFactory;
use clap_mangen::roff::{Roff, roman};

use crate::cli::args::Args;
use crate::cli::help;

type RenderSection = fn(&clap_mangen::Man, &mut dyn io::Write) -> io::Result<()>;

pub fn page() -> String {
    let command = Args::command().disable_help_subcommand(true);
    let whole = clap_mangen::Man::new(command.clone());
    let mut page = render(&whole, clap_mangen::Man::render_title);
    page += &render(&whole, clap_mangen::Man::render_name_section);
    page += &render(&whole, clap_mangen::Man::render_synopsis_section);
    page += &verbatim("EXAMPLES", help::EXAMPLES);
    page += &render(&whole, clap_mangen::Man::render_options_section);
    page += ".SH COMMANDS\n";
    page += &subcommands(&command, "regress");
    page + &verbatim("EXIT STATUS", help::EXIT_CODES)
}

/// A subsection for each command below `parent`, with only its own options.
fn subcommands(parent: &clap::Command, path: &str) -> String {
    let describe = |command: &clap::Command| {
        let path = format!("{path} {}", command.get_name());
        if command.has_subcommands() {
            return subcommands(command, &path);
        }
        let mut command = command.clone().bin_name(&path).disable_help_flag(true);
        let usage = command.render_usage().to_string();
        let mut roff = Roff::new();
        roff.control("SS", [usage.trim_start_matches("Usage: ")]);
        for text in command.get_about().iter().chain(&command.get_after_help()) {
            roff.text([roman(text.to_string())]).control("PP", []);
        }
        let man = clap_mangen::Man::new(command);
        let options = render(&man, clap_mangen::Man::render_options_section);
        // They stand under the subsection's heading, not under one of their own.
        let (_, options) = options.split_once(".SH OPTIONS\n").unwrap_or_default();
        roff.render() + options
    };
    parent.get_subcommands().map(describe).collect()
}

fn render(man: &clap_mangen::Man, section: RenderSection) -> String {
    let mut roff = Vec::new();
    // Writing to memory does not fail.
    let _ = section(man, &mut roff);
    String::from_utf8_lossy(&roff).into_owned()
}

fn verbatim(heading: &str, text: &str) -> String {
    let mut roff = Roff::new();
    roff.control("SH", [heading]).control("nf", []);
    for line in text.lines() {
        roff.text([roman(line.trim_start())]);
    }
    roff.control("fi", []).render()
}
