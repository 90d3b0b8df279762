//! The transport that Tauri falls back on where a CSP refuses its `fetch`: one JSON text for a call,
//! and a script for its answer. The probe sends that text to our message handler instead of Tauri's.

use std::collections::HashMap;
use std::error::Error;

use crosspane_protocol::encode;
use serde::Deserialize;
use tauri::http::HeaderMap;
use tauri::ipc::{CallbackFn, InvokeResponse, InvokeResponseBody};
use tauri::webview::InvokeRequest;
use tauri::{Runtime, Webview};

use crate::hub::Hub;

/// From this size on, the engine reads JSON faster than it reads a literal.
const LARGE_BYTES: usize = 10_240;

#[derive(Deserialize)]
struct Envelope {
    cmd: String,
    callback: CallbackFn,
    error: CallbackFn,
    payload: serde_json::Value,
    options: Options,
    #[serde(rename = "__TAURI_INVOKE_KEY__")]
    invoke_key: String,
}

#[derive(Deserialize)]
struct Options {
    #[serde(default)]
    headers: HashMap<String, String>,
}

pub fn is_envelope(text: &str) -> bool {
    text.starts_with(r#"{"cmd":"#)
}

/// `page_url` comes from the engine, since Tauri picks the capabilities by it.
pub fn take<R: Runtime>(hub: &'static Hub, webview: Webview<R>, page_url: &str, text: &str) {
    match parse(page_url, text) {
        Ok(call) => {
            let callbacks = (call.callback, call.error);
            super::dispatch(hub, webview, call, move |webview, response| {
                let _ = webview.eval(answering_script(callbacks, response));
            });
        }
        Err(error) => drop(webview.eval(format!("console.error({})", encode(&error.to_string())))),
    }
}

fn parse(page_url: &str, text: &str) -> Result<InvokeRequest, Box<dyn Error>> {
    let Envelope { cmd, callback, error, payload, options, invoke_key } = serde_json::from_str(text)?;
    let headers = HeaderMap::try_from(&options.headers)?;
    Ok(InvokeRequest {
        cmd,
        callback,
        error,
        url: page_url.parse()?,
        body: payload.into(),
        headers,
        invoke_key,
    })
}

fn answering_script((ok, failed): (CallbackFn, CallbackFn), response: InvokeResponse) -> String {
    let (callback, json) = match response {
        InvokeResponse::Ok(InvokeResponseBody::Json(json)) => (ok, json),
        InvokeResponse::Ok(InvokeResponseBody::Raw(bytes)) => (ok, encode(&bytes)),
        InvokeResponse::Err(error) => (failed, error.0.to_string()),
    };
    // A command can give any text as JSON, and that must not run as a script.
    let (callback, value) = match serde_json::from_str::<&serde_json::value::RawValue>(&json) {
        Err(error) => (failed, encode(&error.to_string())),
        Ok(_) if json.len() > LARGE_BYTES => (callback, crate::script::parsed(&json)),
        Ok(_) => (callback, json),
    };
    format!("window.__TAURI_INTERNALS__.runCallback({}, {value})", callback.0)
}
