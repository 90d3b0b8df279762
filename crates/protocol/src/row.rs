//! One line of the timeline.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A client may send rows of other types too.
pub const BUILT_IN_TYPES: &[&str] = &[
    "console",
    "error",
    "navigation",
    "load",
    "network",
    "ws",
    "storage",
    "indexeddb",
    "input",
    "screen",
    "ipc",
    "emit",
    "deliver",
    "log",
    "dialog",
    "longtask",
    "window",
    "crash",
    "gap",
];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Row {
    /// The order of arrival. It only grows, also over restarts.
    pub seq: i64,
    /// Milliseconds since the epoch, on the sender's clock.
    pub ts: f64,
    pub t: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<String>,
    /// Present where the reply around the row does not name one session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
    /// The `seq` of the row that woke the code which made this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<i64>,
    /// `cause` is likely, not known.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(feature = "ts", ts(as = "Option<bool>", optional))]
    pub inferred: bool,
    #[cfg_attr(feature = "ts", ts(type = "unknown"))]
    pub d: Value,
    /// `d` was shortened for this reply.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(feature = "ts", ts(as = "Option<bool>", optional))]
    pub cut: bool,
    /// For the dashboard and exports.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<crate::describe::Line>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Level {
    Debug = 1,
    #[serde(alias = "log")]
    Info = 2,
    Warn = 3,
    Error = 4,
}

impl Level {
    /// How bad a row is. Rows that are neither a message nor a failure have no level.
    pub fn of(t: &str, d: &Value) -> Option<Self> {
        match t {
            "error" | "crash" | "node:err" | "server-err" => Some(Self::Error),
            "gap" => Some(Self::Warn),
            "network" if d["status"].as_u64().is_some_and(|status| status >= 400) => Some(Self::Error),
            "network" if d["aborted"] == true => None,
            "ipc" if d["phase"] == "req" => Self::of_logging_call(d),
            "network" | "ws" | "ipc" | "indexeddb" => d.get("error").map(|_| Self::Error),
            _ => d["level"].as_str().and_then(|level| level.parse().ok()),
        }
    }

    /// tauri-plugin-log and electron-log send a page's messages to the host.
    fn of_logging_call(d: &Value) -> Option<Self> {
        let args = &d["args"];
        match d["channel"].as_str()? {
            "plugin:log|log" => match args["level"].as_u64()? {
                1 | 2 => Some(Self::Debug),
                3 => Some(Self::Info),
                4 => Some(Self::Warn),
                5 => Some(Self::Error),
                _ => None,
            },
            "__ELECTRON_LOG__" if args[0]["cmd"] == "errorHandler" => Some(Self::Error),
            "__ELECTRON_LOG__" => match args[0]["level"].as_str()? {
                "verbose" | "silly" => Some(Self::Debug),
                level => level.parse().ok(),
            },
            _ => None,
        }
    }
}

/// Whether a printed line is what a logger made of a record.
pub fn is_printed_record(line: &str, level: &str, message: &str) -> bool {
    line.contains(message) && line.to_lowercase().contains(level)
}

impl FromStr for Level {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_ascii_lowercase().as_str() {
            "trace" | "debug" => Ok(Self::Debug),
            "log" | "info" => Ok(Self::Info),
            "warn" | "warning" => Ok(Self::Warn),
            "error" => Ok(Self::Error),
            _ => Err("the levels are debug, info (or log), warn and error"),
        }
    }
}

/// Whether a row is the first of a page that has loaded in a window.
pub fn opens_page(t: &str, d: &Value) -> bool {
    t == "navigation" && matches!(d["kind"].as_str(), Some("open" | "reload")) && d.get("frame").is_none()
}
