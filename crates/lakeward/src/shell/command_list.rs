//! The list of the shell's backslash commands, and how a line is recognized as one.

/// Each command's name, argument and purpose.
pub const COMMANDS: [(&str, &str, &str); 11] = [
    (r"\?", "", "show this list"),
    (r"\h", "[STATEMENT]", "show a statement's syntax, or list the statements"),
    (r"\as", "[PRINCIPAL]", "act as another user or a group; alone, go back"),
    (r"\assume", "[on|off]", "create what statements use and do not find"),
    (r"\i", "FILE", "run a script or notebook"),
    (r"\save", "FILE", "write the metastore as SQL, with its rows unmasked"),
    (r"\tree", "[NAME]", "show the objects that you can see, with owners and tags"),
    (r"\lineage", "NAME [mermaid]", "draw where a table's data comes from and goes to"),
    (r"\format", "[FORMAT]", "write results as table, box, csv, json or markdown"),
    (r"\timing", "[on|off]", "say how long each statement takes"),
    (r"\q", "", "leave (also Ctrl-D)"),
];

/// Plain words that new users are likely to type, and the commands that they stand for.
const ALIASES: [(&str, &str); 3] = [("help", r"\?"), ("quit", r"\q"), ("exit", r"\q")];

/// Whether a line is meant as a command rather than as SQL. The command need not exist.
pub fn is_command(line: &str) -> bool {
    let asks_for_help = line.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("help"));
    line.trim_start().starts_with('\\') || asks_for_help || expand_alias(line).is_some()
}

/// Whether a line starts with one of [`COMMANDS`].
pub fn is_known_command(line: &str) -> bool {
    let typed = line.split_whitespace().next().unwrap_or_default().trim_end_matches(';');
    COMMANDS.iter().any(|(name, ..)| *name == typed)
}

/// The command that a line such as `quit` stands for.
pub fn expand_alias(line: &str) -> Option<&'static str> {
    let typed = line.trim().trim_end_matches(';');
    ALIASES.into_iter().find(|(word, _)| typed.eq_ignore_ascii_case(word)).map(|(_, command)| command)
}
