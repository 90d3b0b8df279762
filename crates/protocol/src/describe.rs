//! A row in words.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::row::{Level, Row};
use crate::shorten::cut_text;
use crate::values::{plain, render};

const STACK_LINES: usize = 4;
const LIBRARY_FOLDERS: &[&str] = &[
    "node_modules/",
    "/.yarn/",
    "/.cargo/registry/",
    "/.cargo/git/",
    "/rustc/",
    // What bundlers and dev servers add.
    "/@vite/",
    "/@id/",
    "/@react-refresh",
    "/.svelte-kit/",
    "/webpack/bootstrap",
    "/webpack/runtime/",
    // Crosspane, where it is linked rather than installed.
    "/@crosspane/",
    "/runtime-wasm/dist/",
];
const LIBRARY_SCHEMES: &[&str] = &["chrome-extension:", "devtools:", "node:", "crosspane:", "user-script:"];

pub struct Description {
    pub text: String,
    /// The file and line, without the folders.
    pub source: Option<String>,
    /// The top of a stack, in the app's own code.
    pub details: Vec<String>,
}

/// What a list shows of a row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(optional_fields))]
pub struct Line {
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<Level>,
}

impl Line {
    pub fn of(row: &Row) -> Self {
        const MAX_CHARS: usize = 1000;
        let Description { mut text, source, .. } = describe(row);
        cut_text(&mut text, MAX_CHARS);
        Self { text, source, level: Level::of(&row.t, &row.d) }
    }
}

pub fn describe(row: &Row) -> Description {
    let d = &row.d;
    let logged_error = || d["args"].as_array()?.iter().find_map(|argument| argument["stack"].as_str());
    let stack = d["stack"].as_str().or_else(logged_error).unwrap_or_default();
    let frames = stack.lines().map(str::trim).filter(|line| is_own_frame(line));
    Description {
        text: text(&row.t, d).unwrap_or_else(|| plain(d)),
        source: d["source"].as_str().map(short_source),
        details: frames.take(STACK_LINES).map(|frame| format!("  {frame}")).collect(),
    }
}

/// Takes V8's `at name (place)` and `at place`, and WebKit's `name@place`.
fn is_own_frame(line: &str) -> bool {
    let place = match line.strip_prefix("at ") {
        Some(frame) => Some(frame.split_once(" (").map_or(frame, |(_, place)| place.trim_end_matches(')'))),
        None => line.split_once('@').map(|(_, place)| place),
    };
    // The engine's own frames have no line number.
    place.is_some_and(|place| {
        place.ends_with(|c: char| c.is_ascii_digit()) && !is_library(place.trim_start_matches("async "))
    })
}

/// Whether the code at a path or an address is not the app's own.
pub fn is_library(location: &str) -> bool {
    let path = format!("/{}", location.replace('\\', "/"));
    LIBRARY_FOLDERS.iter().any(|folder| path.contains(folder))
        || LIBRARY_SCHEMES.iter().any(|scheme| location.starts_with(scheme))
}

/// `http://localhost/src/total.ts?t=1:14:3` gives `total.ts:14`.
pub fn short_source(source: &str) -> String {
    let mut parts = source.rsplitn(3, ':');
    let (address, line) = match (parts.next(), parts.next(), parts.next()) {
        (Some(_column), Some(line), Some(address)) if line.parse::<u32>().is_ok() => (address, line),
        (Some(line), Some(address), None) => (address, line),
        _ => return source.into(),
    };
    let path = address.split(['?', '#']).next().unwrap_or(address);
    format!("{}:{line}", path.trim_end_matches('/').rsplit(['/', '\\']).next().unwrap_or(path))
}

fn text(t: &str, d: &Value) -> Option<String> {
    let word = |key: &str| d.get(key).filter(|value| !value.is_null()).map(plain);
    let value = |key: &str| d.get(key).map(render);
    let took = d["durationMs"].as_f64().map(|ms| format!("({ms:.0} ms)"));
    let failed = word("error").map(|error| format!("failed: {error}"));
    let parts = match (t, d["phase"].as_str()) {
        ("console", _) => return word("text"),
        ("error" | "crash", _) => {
            vec![Some(word("message")?), value("cause").map(|cause| format!("(caused by {cause})"))]
        }
        ("log", _) => vec![word("message"), value("fields")],
        ("load", _) => vec![Some(plain(d["page"].get("url")?))],
        ("navigation", _) => vec![word("kind"), word("url")],
        ("window", _) => vec![word("event")],
        ("gap", _) => vec![
            word("dropped").or(Some("an unknown number of".into())),
            Some("records lost:".into()),
            word("reason"),
        ],
        ("ipc", Some("req")) => vec![Some("→".into()), word("channel"), value("args")],
        ("ipc", _) => vec![Some("←".into()), word("channel"), failed.or_else(|| value("result")), took],
        ("emit" | "deliver", _) => vec![word("channel"), value("payload")],
        ("network", Some("req")) => vec![Some("→".into()), word("method"), word("url")],
        ("network", Some("frame")) => vec![Some("←".into()), word("url"), word("sseEvent"), word("sseData")],
        ("network", Some("body")) => {
            vec![Some("…".into()), word("url"), word("requestBody"), word("responseBody"), failed]
        }
        ("network", _) => vec![Some("←".into()), word("method"), word("url"), word("status"), failed, took],
        ("ws", _) => vec![word("phase"), word("url"), word("payload"), word("code"), word("reason")],
        ("storage", _) => vec![word("which"), word("op"), word("key"), value("value")],
        ("indexeddb", _) => vec![word("op"), word("db"), word("store"), value("key"), value("value"), failed],
        ("input", _) => {
            let target = word("role").or_else(|| word("element"));
            vec![
                word("kind"),
                word("key"),
                target,
                value("name")
                    .or_else(|| word("testid"))
                    .or_else(|| d["selector"]["css"].as_str().map(String::from)),
                value("value").map(|value| format!("= {value}")),
            ]
        }
        ("screen", _) => {
            vec![word("role"), value("name").or_else(|| word("testid")), Some("reads".into()), value("text")]
        }
        ("dialog", _) => vec![word("kind"), value("message"), word("outcome")],
        ("longtask", _) => vec![Some("the page was blocked".into()), took],
        _ => return None,
    };
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
}
