//! Escapes, indents and wraps users' text for a terminal.

use std::borrow::Cow;

use lakeward_types::is_command;
use unicode_width::UnicodeWidthStr;

/// Escapes each control character, including line breaks, as SQL and JSON would.
pub fn printable(text: &str) -> Cow<'_, str> {
    printable_keeping(text, &[])
}

/// Like [`printable`], but leaves the characters in `kept` as they are.
pub fn printable_keeping<'a>(text: &'a str, kept: &[char]) -> Cow<'a, str> {
    let needs_escape = |character| is_command(character) && !kept.contains(&character);
    if !text.contains(needs_escape) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            _ if !needs_escape(character) => safe.push(character),
            '\n' | '\r' | '\t' => safe.extend(character.escape_default()),
            _ => safe.push_str(&format!("\\u{:04X}", u32::from(character))),
        }
    }
    Cow::Owned(safe)
}

/// Escapes and indents each line of the text, and ends it with a newline.
pub fn indented(indent: &str, text: &str) -> String {
    text.lines().map(|line| format!("{indent}{}\n", printable_keeping(line, &['\t']))).collect()
}

/// Renders `label text`. Later lines are indented, so that none can look like a separate message.
pub fn labelled(label: String, text: &str) -> String {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let margin = label.len() - label.trim_start().len();
    format!("{label} {}\n{}", printable(first), indented(&" ".repeat(margin + 6), rest))
}

/// Wraps a line to the width, and indents each resulting line. A word is never broken, however long it is.
pub fn wrapped(line: &str, indent: &str, width: usize) -> String {
    fill_lines(line.split_inclusive(' '), [indent; 2], width)
}

/// Wraps each line of a message that is wider than the screen, so that the terminal does not break it within a word.
/// A quoted statement stays as it is, above its caret.
pub fn wrapped_message(message: &str, width: Option<u16>) -> String {
    let (Some(width), mut lines, mut text) = (width, message.lines().peekable(), String::new()) else {
        return message.into();
    };
    while let Some(line) = lines.next() {
        let indent = &line[..line.len() - line.trim_start_matches(' ').len()];
        let is_caret = |line: &&str| ::console::strip_ansi_codes(line).trim() == "^";
        text += &match ::console::measure_text_width(line) <= width.into() || lines.peek().is_some_and(is_caret) {
            true => format!("{line}\n"),
            false => fill_lines(line.split_inclusive(' '), [indent, &format!("{indent}  ")], width.into()),
        };
    }
    text
}

/// Puts as many pieces on each line as fit. The first line and the others each have their own indent.
pub fn fill_lines<'p>(pieces: impl Iterator<Item = &'p str>, [mut indent, later]: [&str; 2], width: usize) -> String {
    let (mut text, mut current) = (String::new(), String::new());
    for piece in pieces {
        if !current.is_empty() && indent.len() + current.width() + piece.trim_end().width() > width {
            text += &format!("{indent}{}\n", std::mem::take(&mut current).trim_end());
            indent = later;
        }
        current += if current.is_empty() { piece.trim_start() } else { piece };
    }
    if current.is_empty() { text } else { format!("{text}{indent}{}\n", current.trim_end()) }
}
