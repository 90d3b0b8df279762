//! The words of a journey's line.

use crosspane_protocol::row::Row;
use crosspane_protocol::shorten::split_cut;
use serde_json::Value;

use crate::drive::patterns::for_window;
use crate::mask::MASK;

pub fn window(row: &Row) -> Vec<String> {
    vec!["--window".into(), literal(&for_window(row.window.as_deref().unwrap_or_default()))]
}

/// The flags that select the element of a row.
pub fn target(row: &Row) -> Option<Vec<String>> {
    let (flags, index) = match row.d.get("selector") {
        Some(selector) => (checked(selector)?, &selector["index"]),
        None => (guessed(&row.d)?, &row.d["index"]),
    };
    let nth = index.as_u64().into_iter().flat_map(|index| ["--index".into(), index.to_string()]);
    Some(window(row).into_iter().chain(flags).chain(nth).collect())
}

/// The selector that the page found to match this element alone.
fn checked(selector: &Value) -> Option<Vec<String>> {
    let mut flags = Vec::new();
    for key in ["testid", "role", "name", "css"].into_iter().filter(|key| selector[key].is_string()) {
        flags.extend([format!("--{key}"), whole(&selector[key])?]);
    }
    (!flags.is_empty()).then(|| [flags, vec!["--exact".into()]].concat())
}

/// For a stored row that only describes its element.
fn guessed(d: &Value) -> Option<Vec<String>> {
    let id =
        || Some(format!("[id=\"{}\"]", d["element"].as_str()?.split_once('#')?.1.split(['.', '>']).next()?));
    Some(match (whole(&d["role"]).filter(|role| role != "generic"), whole(&d["name"]), whole(&d["testid"])) {
        (Some(role), Some(name), _) => vec!["--role".into(), role, "--name".into(), name, "--exact".into()],
        (_, _, Some(testid)) => vec!["--testid".into(), testid, "--exact".into()],
        _ if let Some(css) = id() => vec!["--css".into(), literal(&css)],
        (None, Some(text), _) => vec!["--text".into(), text, "--exact".into()],
        (Some(role), ..) if role != "document" => vec!["--role".into(), role, "--exact".into()],
        _ => return None,
    })
}

/// A text of a row, unless it was masked or cut.
pub fn whole(text: &Value) -> Option<String> {
    text.as_str().filter(|text| !text.contains(MASK) && split_cut(text).1 == 0).map(literal)
}

/// The app's text must not read as a variable, or break its line.
pub fn literal(text: &str) -> String {
    text.replace("${", "${$}{").replace('\n', "${\\n}").replace('\r', "${\\r}")
}
