//! Takes the pages' calls from their transport and hands them to Tauri.
//!
//! Tauri has no hook around a command. Being its caller shows us the thread or task that each
//! command runs in. Tauri still checks the invoke key and the app's capabilities.

#[cfg(target_os = "linux")]
pub mod envelope;
pub mod scheme;

use crosspane_client::now;
use crosspane_protocol::frame::CauseRef;
use tauri::ipc::{InvokeBody, InvokeResponse};
use tauri::webview::InvokeRequest;
use tauri::{Runtime, Webview};

use crate::causes::{Origin, Values, next_task_id};
use crate::guard::guarded;
use crate::hub::Hub;

/// Runs on the main thread.
fn dispatch<R: Runtime>(
    hub: &'static Hub,
    webview: Webview<R>,
    request: InvokeRequest,
    respond: impl FnOnce(Webview<R>, InvokeResponse) + Send + 'static,
) {
    let begin = || {
        let arguments =
            if let InvokeBody::Json(json) = &request.body { Values::of(json) } else { Values::default() };
        hub.expect_rows();
        hub.with_calls(|calls| {
            calls.dispatching(webview.label(), request.callback.0, arguments, next_task_id() + 1)
        })
    };
    let row = guarded(begin).flatten();
    let running = row.clone().map(|row| Running { hub, row });
    let scope = row.clone().map(|row| Origin::Row(row).enter());
    webview.on_message(
        request,
        Box::new(move |webview, _, response, _, _| {
            drop(running);
            respond(webview, response);
        }),
    );
    drop(scope);
    if let Some(row) = row {
        let end_of_tasks = next_task_id();
        hub.defer(move |host, calls| calls.dispatched(host, &row, end_of_tasks));
    }
}

/// Ends its call when dropped, which a command that panics does too.
struct Running {
    hub: &'static Hub,
    row: CauseRef,
}

impl Drop for Running {
    fn drop(&mut self) {
        let (row, origin, ts) = (self.row.clone(), Origin::current(), now());
        self.hub.defer(move |host, calls| calls.answered(host, &row, &origin, ts));
    }
}
