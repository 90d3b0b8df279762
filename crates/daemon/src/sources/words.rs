//! The names, numbers and strings of a script, which a build without minifying leaves as they are.

use std::hash::{DefaultHasher, Hasher};

pub struct Word {
    /// A hash.
    pub text: u64,
    pub line: u32,
    pub column: u32,
}

/// A build drops these, or writes them in another way.
const UNSTABLE: &[&str] = &["export", "default", "const", "let", "var", "void", "undefined", "0", "as"];

pub fn words(script: &str) -> Vec<Word> {
    let mut found = Vec::new();
    let mut is_in_comment = false;
    for (line, text) in (1..).zip(script.lines()) {
        let (mut rest, mut column) = (text, 1);
        while let Some(first) = rest.chars().next() {
            let (length, word) = if is_in_comment || rest.starts_with("/*") {
                let end = rest.find("*/");
                is_in_comment = end.is_none();
                (end.map_or(rest.len(), |end| end + 2), None)
            } else if rest.starts_with("//") {
                break;
            } else if matches!(first, '"' | '\'') {
                string(rest, first)
            } else if is_of_name(first) {
                let name = &rest[..rest.find(|c| !is_of_name(c)).unwrap_or(rest.len())];
                (name.len(), (!UNSTABLE.contains(&name)).then(|| without_suffix(name)))
            } else {
                (first.len_utf8(), None)
            };
            if let Some(word) = word {
                let mut hasher = DefaultHasher::new();
                hasher.write(word.as_bytes());
                found.push(Word { text: hasher.finish(), line, column });
            }
            column += rest[..length].encode_utf16().count() as u32;
            rest = &rest[length..];
        }
    }
    found
}

fn is_of_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

/// A bundler numbers the names that clash: `path$1`, `event2`.
fn without_suffix(name: &str) -> &str {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '$');
    if stem.is_empty() { name } else { stem }
}

/// Its length and content. A quote that nothing closes is part of a pattern or a template.
fn string(text: &str, quote: char) -> (usize, Option<&str>) {
    let mut is_escaped = false;
    for (index, c) in text.char_indices().skip(1) {
        if c == quote && !is_escaped {
            return (index + 1, Some(&text[1..index]));
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    (1, None)
}
