//! Reaching into webviews: natively on WebKitGTK, and through Tauri's own API elsewhere.

#[cfg(target_os = "linux")]
pub mod gtk_input;
#[cfg(target_os = "linux")]
mod webkitgtk;

use std::error::Error;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crosspane_client::now;
use crosspane_host::{Action, telling_script};
use crosspane_protocol::page::CallNote;
use crosspane_runtime::bundles;
use tauri::ipc::CapabilityBuilder;
use tauri::utils::config::PatternKind;
use tauri::{AppHandle, Manager, Runtime, Webview};

use crate::capture::events::Events;
use crate::causes::{Announcement, next_task_id};
use crate::guard::guarded;
use crate::hub::{Hub, lock};
use crate::main_thread::MainThread;
use crate::tabs::{Loading, Tabs};

#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    /// Pages report over a message handler of ours, and the runtime has a script world of its own.
    #[cfg(target_os = "linux")]
    WebKitGtk,
    /// Pages report over Tauri's IPC, and the runtime shares the page's world and its CSP.
    Portable,
}

/// The variable lets the tests run on Linux what macOS and Windows use.
pub fn is_native() -> bool {
    cfg!(target_os = "linux") && std::env::var_os("CROSSPANE_PORTABLE_ENGINE").is_none()
}

fn is_isolated<R: Runtime>(app: &AppHandle<R>) -> bool {
    !matches!(app.config().app.security.pattern, PatternKind::Brownfield)
}

impl Engine {
    fn choose<R: Runtime>(app: &AppHandle<R>) -> Result<Self, Box<dyn Error>> {
        #[cfg(target_os = "linux")]
        if is_native() {
            return Ok(Self::WebKitGtk);
        }
        if is_isolated(app) {
            return Err(
                "on this system, windows cannot report under the isolation pattern; use `brownfield` in dev"
                    .into(),
            );
        }
        // Tauri reads these as globs or as URL patterns, depending on its features.
        let any_origin = CapabilityBuilder::new("crosspane").remote("*://*".into()).remote("*://*:*".into());
        app.add_capability(any_origin.webview("*").permission("crosspane:allow-report"))?;
        Ok(Self::Portable)
    }
}

/// The app's webviews, and the host that speaks for them.
pub struct Windows<R: Runtime> {
    pub app: AppHandle<R>,
    pub hub: &'static Hub,
    pub events: Arc<Events<R>>,
    pub tabs: Mutex<Tabs<R>>,
    pub engine: Engine,
    /// Not under the isolation pattern, where only Tauri can decrypt a call.
    pub takes_calls: bool,
    main_thread: MainThread<R>,
}

impl<R: Runtime> Windows<R> {
    pub fn new(app: &AppHandle<R>, hub: &'static Hub) -> Result<Arc<Self>, Box<dyn Error>> {
        let windows = Arc::new(Self {
            engine: Engine::choose(app)?,
            app: app.clone(),
            hub,
            events: Events::new(app, hub),
            tabs: Mutex::default(),
            takes_calls: !is_isolated(app),
            main_thread: MainThread::new(app)?,
        });
        let events = windows.events.clone();
        let _ = hub.event_watcher.set(Box::new(move |name| events.watch(name)));
        let weak = Arc::downgrade(&windows);
        hub.on_actions(move || {
            let Some(windows) = weak.upgrade() else { return };
            windows
                .clone()
                .main_thread
                .run_later(move || hub.take_actions().into_iter().for_each(|action| windows.perform(action)));
        });
        Ok(windows)
    }

    pub fn opened(self: &Arc<Self>, webview: Webview<R>) -> String {
        let replaced = lock(&self.tabs).with_label(webview.label());
        if let Some(tab_id) = replaced {
            self.closed(&tab_id);
        }
        let host_id = self.hub.quietly(|host| host.id().to_owned());
        let tab_id = lock(&self.tabs).open(&host_id, webview.clone());
        #[cfg(target_os = "linux")]
        if self.engine == Engine::WebKitGtk {
            webkitgtk::attach(self, &webview, tab_id.clone());
        }
        self.hub.with(|host| host.window_opened(&tab_id, Some(webview.label())));
        self.check_visibility(tab_id.clone());
        tab_id
    }

    pub fn opened_too_early(self: &Arc<Self>, webview: Webview<R>) {
        let tab_id = self.opened(webview);
        self.hub.with(|host| host.window_blind(&tab_id, "", NO_PROBE));
    }

    /// One that was made on another thread can make a call before Tauri has told us of it.
    pub fn webview(&self, label: &str) -> Option<Webview<R>> {
        let known = lock(&self.tabs).webview(label);
        known.or_else(|| self.app.get_webview_window(label).map(|window| window.as_ref().clone()))
    }

    /// Tauri does not say when a window is shown or hidden, but its focus mostly changes with that.
    pub fn focus_changed(self: &Arc<Self>, tab_id: String, is_focused: bool) {
        if is_focused {
            self.hub.with(|host| host.window_focused(&tab_id));
        }
        self.check_visibility(tab_id);
    }

    fn check_visibility(self: &Arc<Self>, tab_id: String) {
        let windows = self.clone();
        self.main_thread.run_later(move || {
            let window = lock(&windows.tabs).get(&tab_id).map(|tab| tab.webview.window());
            if let Some(Ok(is_visible)) = window.map(|window| window.is_visible()) {
                windows.hub.with(|host| host.window_hidden(&tab_id, !is_visible));
            }
        });
    }

    pub fn closed(&self, tab_id: &str) {
        if let Some(label) = self.label(tab_id) {
            self.hub.with_calls(|calls| calls.page_left(&label));
        }
        lock(&self.tabs).close(tab_id);
        self.hub.with(|host| host.window_closed(tab_id));
    }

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

    fn label(&self, tab_id: &str) -> Option<String> {
        lock(&self.tabs).get(tab_id).map(|tab| tab.webview.label().into())
    }

    pub fn load_began(&self, label: &str) {
        self.hub.with_calls(|calls| calls.page_left(label));
        let mut tabs = lock(&self.tabs);
        if let Some(tab) = tabs.with_label(label).and_then(|tab_id| tabs.get(&tab_id)) {
            tab.loading.has_begun = true;
        }
    }

    /// A load has ended. If it brought a page that does not report, the window is listed as blind.
    pub fn check_probe(self: &Arc<Self>, label: &str, url: String) {
        let Some(tab_id) = lock(&self.tabs).with_label(label) else { return };
        self.check_visibility(tab_id.clone());
        let loading = lock(&self.tabs).get(&tab_id).map(|tab| std::mem::take(&mut tab.loading));
        if !matches!(loading, Some(Loading { has_begun: true, has_probe: false })) {
            return;
        }
        let windows = self.clone();
        let check_again = move || {
            std::thread::sleep(TIME_TO_REPORT);
            let loading =
                lock(&windows.tabs).get(&tab_id).map(|tab| (tab.loading.has_begun, tab.loading.has_probe));
            if loading == Some((false, false)) {
                windows.hub.with(|host| host.window_blind(&tab_id, &url, NO_PROBE));
            }
        };
        std::thread::spawn(|| guarded(check_again));
    }

    /// Runs on the main thread.
    fn perform(&self, action: Action) {
        let tab_id = action.tab_id();
        let Some(webview) = lock(&self.tabs).get(tab_id).map(|tab| {
            tab.loading.has_probe |= matches!(action, Action::StartRuntime { .. });
            tab.webview.clone()
        }) else {
            return;
        };
        let _ = match (self.engine, &action) {
            (_, Action::Tell { message, .. }) => webview.eval(telling_script(message)),
            (_, Action::Run { script, .. }) => webview.eval(script),
            (Engine::Portable, Action::StartRuntime { .. }) => webview.eval(bundles::RUNTIME),
            // The host tells the next page its session, and files its first rows under it.
            (Engine::Portable, Action::Reseed { .. }) => Ok(()),
            #[cfg(target_os = "linux")]
            (Engine::WebKitGtk, Action::StartRuntime { .. }) => webkitgtk::start_runtime(&webview),
            #[cfg(target_os = "linux")]
            (Engine::WebKitGtk, Action::Reseed { .. }) => webkitgtk::reseed(
                &webview,
                tab_id.into(),
                self.hub.quietly(|host| host.seed(Default::default())),
            ),
        };
    }
}

/// A window that was made on another thread can load its page before it can report.
const TIME_TO_REPORT: Duration = Duration::from_millis(500);

const NO_PROBE: &str = "no script of Crosspane runs in its page. Add the plugin to the builder, not in `setup`; \
                        leave JavaScript on; and check that the page loaded";
