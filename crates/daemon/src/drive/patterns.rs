//! Patterns in which `*` stands for any text, and those that name a known error.

use std::sync::LazyLock;

use crosspane_protocol::describe::describe;
use crosspane_protocol::row::Row;
use crosspane_protocol::shorten::split_cut;
use regex::Regex;

use crate::mask::MASK;

const MAX_CHARS: usize = 200;

/// What another run would have otherwise: times, ids and ports. A status code is shorter.
static VARYING: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"(?:[0-9]{4}-[0-9]{2}-[0-9]{2}\]?[T \[])?[0-9]{1,2}:[0-9]{2}:[0-9]{2}(?:[.,][0-9]+)?";
    let id = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{12,}";
    let number = r"[0-9]{4,}(?:\.[0-9]+)?";
    Regex::new(&format!("{time}|{id}|{number}|{}", regex::escape(MASK))).expect("it is valid")
});

/// Whether the pattern fits all of the text.
pub fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    inner.is_some_and(|inner| {
        middle
            .split('*')
            .try_fold(inner, |rest, piece| rest.split_once(piece).map(|(_, rest)| rest))
            .is_some()
    })
}

/// What a pattern is held against: the first line of an error's message.
pub fn headline(row: &Row) -> String {
    describe(row).text.trim().lines().next().unwrap_or_default().trim().into()
}

/// One that fits this error in another run too. There is none if it would fit every error.
pub fn for_error(row: &Row) -> Option<String> {
    Some(generalize(&headline(row))).filter(|pattern| pattern.contains(|c: char| c != '*' && c != ' '))
}

fn generalize(headline: &str) -> String {
    let pattern = VARYING.replace_all(split_cut(headline).0, "*");
    let kept: String = pattern.chars().take(MAX_CHARS).collect();
    if fits(&kept, headline) { kept } else { kept + "*" }
}

/// As one word of a command line.
pub fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./:+=@".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_fits_the_whole_text() {
        for (pattern, text, expected) in [
            ("Error", "Error", true),
            ("Error", "TypeError: x", false),
            ("a*a", "a", false),
            ("a*b*c", "a-c-b-c", true),
            ("*b*", "abc", true),
            ("a*c", "abcd", false),
        ] {
            assert_eq!(fits(pattern, text), expected, "{pattern} on {text}");
        }
    }

    #[test]
    fn a_proposal_leaves_open_only_what_varies() {
        let message =
            "09:41:02.113 GET http://localhost:5173/u/0b7e2c1a-1111-4222-8333-444455556666 gave 503";
        assert_eq!(generalize(message), "* GET http://localhost:*/u/* gave 503");
        assert_eq!(generalize(&"x".repeat(300)), "x".repeat(MAX_CHARS) + "*");
    }
}
