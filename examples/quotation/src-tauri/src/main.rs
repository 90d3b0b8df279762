#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

use std::sync::Mutex;

use serde::Serialize;
use tauri::{AppHandle, Emitter, Manager, State, WebviewUrl, WebviewWindowBuilder, WindowEvent};

const UNIT_PRICE: u32 = 25;

struct Currency(Mutex<String>);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Quote {
    quantity: u32,
    unit_price: u32,
    total: u32,
}

#[tauri::command]
fn quote(quantity: u32) -> Result<Quote, String> {
    if !(1..=10_000).contains(&quantity) {
        return Err(format!("cannot quote {quantity} pieces"));
    }
    Ok(Quote { quantity, unit_price: UNIT_PRICE, total: quantity * UNIT_PRICE })
}

#[tauri::command]
fn currency(current: State<Currency>) -> String {
    current.0.lock().unwrap().clone()
}

#[tauri::command]
async fn set_currency(app: AppHandle, current: State<'_, Currency>, currency: String) -> tauri::Result<()> {
    tracing::info!("currency set to {currency}");
    current.0.lock().unwrap().clone_from(&currency);
    app.emit("currency-changed", currency)
}

// Async, because making a window in a sync command deadlocks on Windows.
#[tauri::command]
async fn open_devtools(app: AppHandle) -> tauri::Result<()> {
    if let Some(open) = app.get_webview_window("devtools") {
        return open.set_focus();
    }
    WebviewWindowBuilder::new(&app, "devtools", WebviewUrl::App("devtools.html".into()))
        .title("Dev tools")
        .inner_size(360.0, 200.0)
        .position(500.0, 280.0)
        .build()
        .map(drop)
}

fn main() {
    tracing_subscriber::fmt::init();

    let builder = tauri::Builder::default();
    #[cfg(feature = "crosspane")]
    let builder = builder.plugin(tauri_plugin_crosspane::init());

    builder
        .manage(Currency(Mutex::new("USD".into())))
        .invoke_handler(tauri::generate_handler![quote, currency, set_currency, open_devtools])
        .on_window_event(|window, event| {
            if window.label() == "main" && matches!(event, WindowEvent::Destroyed) {
                window.app_handle().exit(0);
            }
        })
        .run(tauri::generate_context!())
        .expect("the app could not start");
}
