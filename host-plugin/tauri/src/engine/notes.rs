//! What a page says to the plugin, and the notes with which it announces its calls.

use crosspane_client::now;
use crosspane_protocol::page::CallNote;
use tauri::Runtime;

use super::Windows;
use crate::causes::{Announcement, next_task_id};

impl<R: Runtime> Windows<R> {
    /// A message may follow a note, which is then on a line of its own.
    pub fn page_said(&self, tab_id: &str, text: &str) {
        let (note, message) = text.split_once('\n').unwrap_or(("", text));
        if self.hub.quietly(|host| host.page_said(tab_id, message)) {
            self.hub.with(|_| ());
        }
        if let (Ok(note), Some(label)) = (serde_json::from_str(note), self.label(tab_id)) {
            self.take_note(label, note);
        }
    }

    fn take_note(&self, webview: String, note: CallNote) {
        let (id, channel, row, body, bypasses_host) = match note {
            CallNote::Call { id, channel, row, body, bypasses_host } => {
                (id, channel, row, body, bypasses_host)
            }
            CallNote::Done { id } => {
                return self.hub.with_calls(|calls| calls.answer_arrived(&webview, id, now()));
            }
        };
        let arguments: serde_json::Value =
            body.and_then(|body| serde_json::from_str(&body).ok()).unwrap_or_default();
        match channel.strip_prefix("plugin:event|") {
            Some("listen") => return self.events.watch(arguments["event"].as_str().unwrap_or_default()),
            Some("unlisten") => return,
            Some(_) => {
                self.events.emitted_by_page(&arguments);
                // An emit has no row for its answer, so the page would never say that it has ended.
                if bypasses_host || !self.takes_calls {
                    return;
                }
            }
            None => {}
        }
        let next_task = bypasses_host.then(|| next_task_id() + 1);
        self.hub.with_calls(|calls| {
            calls.announced(Announcement { webview, id, channel, row, ts: now(), next_task })
        });
    }
}
