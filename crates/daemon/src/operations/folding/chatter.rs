//! What libraries and dev servers say on their own account.

use std::path::Path;
use std::sync::{Arc, Mutex};

use crosspane_launcher::config::{self, ChatterPatterns, Config};
use crosspane_protocol::row::{Level, Row};
use regex::Regex;
use serde_json::Value;

use crate::lock;

#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Channel,
    /// After it comes a socket's frame, on a line of its own.
    Url,
    Message,
}

/// Its name, what is matched, and the expression.
const BUILT_IN: &[(&str, Subject, &str)] = &[
    ("@electron/remote", Subject::Channel, r"^REMOTE_(BROWSER|RENDERER)_"),
    ("electron-log", Subject::Channel, r"^__ELECTRON_LOG(_IPC)?__$"),
    ("tauri-plugin-log", Subject::Channel, r"^(plugin:log\|log|log://log)$"),
    ("Sentry", Subject::Channel, r"^sentry-ipc\."),
    ("Sentry", Subject::Url, r"^sentry-ipc://"),
    ("Vite", Subject::Message, r"^\[vite\] "),
    (
        "Vite",
        Subject::Url,
        r#"^wss?://(localhost|127\.0\.0\.1|\[::1\]):\d+/.*\?token=.*($|\n\{"type":"(connected|ping|update|full-reload|prune|custom)")"#,
    ),
    ("webpack-dev-server", Subject::Message, r"^\[(webpack-dev-server|HMR)\] "),
    (
        "webpack-dev-server",
        Subject::Url,
        r#"/ws\n\{"type":"(hot|liveReload|invalid|hash|overlay|reconnect|progress-update|still-ok|ok|static-changed)""#,
    ),
    ("React", Subject::Message, r"^Download the React DevTools"),
];

/// These libraries tell of a failure in what they send, and the row itself has no level.
const FAILURES: &[(&str, &[&str])] = &[
    ("@electron/remote", &[r#""type":"exception""#]),
    ("electron-log", &[r#""level":"warn""#, r#""level":"error""#, r#""cmd":"errorHandler""#]),
    ("tauri-plugin-log", &[r#""level":4"#, r#""level":5"#]),
];

pub struct Chatter {
    own: ChatterPatterns,
    rules: Vec<(Arc<str>, Subject, Regex)>,
}

impl Chatter {
    fn new(own: ChatterPatterns) -> Self {
        let built_in = BUILT_IN.iter().map(|&(name, subject, expression)| (name, subject, expression.into()));
        let lists =
            [(Subject::Channel, &own.channels), (Subject::Url, &own.urls), (Subject::Message, &own.messages)];
        let named = lists.into_iter().flat_map(|(subject, patterns)| {
            patterns.iter().map(move |pattern| {
                let parts: Vec<_> = pattern.split('*').map(regex::escape).collect();
                (pattern.as_str(), subject, format!(r"^{}(\n|$)", parts.join(".*")))
            })
        });
        // The file's limit on a pattern's length keeps it within what `Regex` accepts.
        let compile = |(name, subject, expression): (&str, _, String)| {
            Some((name.into(), subject, Regex::new(&expression).ok()?))
        };
        Self { rules: built_in.chain(named).filter_map(compile).collect(), own }
    }

    /// Whose chatter a row is. What fails is nobody's.
    pub fn of(&self, row: &Row) -> Option<&Arc<str>> {
        let d = &row.d;
        let name = match row.t.as_str() {
            "ipc" | "emit" | "deliver" => self.of_channel(d["channel"].as_str()?),
            "network" | "ws" => match (d["url"].as_str()?, &d["payload"]) {
                (url, Value::Null) => self.find(Subject::Url, url),
                (url, Value::String(frame)) => self.find(Subject::Url, &format!("{url}\n{frame}")),
                (url, frame) => self.find(Subject::Url, &format!("{url}\n{frame}")),
            },
            "console" => self.find(Subject::Message, d["text"].as_str()?),
            "log" => self.find(Subject::Message, d["message"].as_str()?),
            _ => None,
        }?;
        let tells_of_failure =
            FAILURES.iter().filter(|(library, _)| **library == **name).any(|(_, signs)| {
                let json = d.to_string();
                signs.iter().any(|sign| json.contains(sign))
            });
        let fails = Level::of(&row.t, d) >= Some(Level::Warn) || is_unheard_send(row) || tells_of_failure;
        (!fails).then_some(name)
    }

    pub fn of_channel(&self, channel: &str) -> Option<&Arc<str>> {
        self.find(Subject::Channel, channel)
    }

    fn find(&self, wanted: Subject, text: &str) -> Option<&Arc<str>> {
        let rule = self.rules.iter().find(|(_, subject, regex)| *subject == wanted && regex.is_match(text));
        rule.map(|(name, ..)| name)
    }
}

/// The host's row for a message that it has no listener for.
pub fn is_unheard_send(row: &Row) -> bool {
    row.t == "deliver" && row.tab.is_none() && row.d["listeners"] == 0
}

/// The chatter as `crosspane.toml` has it now. It grants nothing, so an edit may count at once.
#[derive(Default)]
pub struct CurrentChatter(Mutex<Option<Arc<Chatter>>>);

impl CurrentChatter {
    /// With a mistake in the file, only what is built in, and a hint that tells the mistake.
    pub fn read(&self, project: &Path) -> (Arc<Chatter>, Option<String>) {
        let (own, hint) = match project.join(config::FILE_NAME).exists().then(|| Config::read(project)) {
            Some(Ok(config)) => (config.chatter, None),
            Some(Err(failure)) => {
                (ChatterPatterns::default(), Some(format!("no [chatter] was read from {}", failure.message)))
            }
            None => Default::default(),
        };
        let mut known = lock(&self.0);
        known.take_if(|known| known.own != own);
        (known.get_or_insert_with(|| Arc::new(Chatter::new(own))).clone(), hint)
    }
}
