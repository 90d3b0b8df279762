//! Tauri's usual transport: a `fetch` of `ipc://localhost/COMMAND`. Tauri serves that scheme only if
//! no plugin does.

use std::error::Error;
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use tauri::http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_ORIGIN, ACCESS_CONTROL_EXPOSE_HEADERS, CONTENT_TYPE,
};
use tauri::http::{Method, Request, Response, StatusCode, response};
use tauri::ipc::{CallbackFn, InvokeBody, InvokeResponse, InvokeResponseBody};
use tauri::plugin::Plugin;
use tauri::webview::InvokeRequest;
use tauri::{Runtime, UriSchemeResponder};

use crate::engine::Windows;

const OUTCOME: &str = "Tauri-Response";
const JSON: &str = "application/json";
const BYTES: &str = "application/octet-stream";

pub fn serve<R: Runtime>(windows: &Arc<Windows<R>>) -> Result<(), Box<dyn Error>> {
    let serving = windows.clone();
    // Only a plugin of Tauri's own making can register a scheme.
    tauri::plugin::Builder::<R>::new("crosspane")
        .register_asynchronous_uri_scheme_protocol("ipc", move |context, request, responder| {
            answer(&serving, context.webview_label(), request, responder)
        })
        .build()
        .initialize(&windows.app, serde_json::Value::Null)
}

fn answer<R: Runtime>(
    windows: &Windows<R>,
    label: &str,
    request: Request<Vec<u8>>,
    responder: UriSchemeResponder,
) {
    let refusal = |status, why: String| {
        finish(Response::builder().status(status).header(CONTENT_TYPE, "text/plain"), why.into_bytes())
    };
    let response = match (request.method().clone(), windows.webview(label)) {
        (Method::OPTIONS, _) => {
            finish(Response::builder().header(ACCESS_CONTROL_ALLOW_HEADERS, "*"), Vec::new())
        }
        (Method::POST, Some(webview)) => match parse(request) {
            Ok(call) => {
                return super::dispatch(windows.hub, webview, call, |_, outcome| {
                    responder.respond(encode(outcome))
                });
            }
            Err(error) => refusal(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()),
        },
        (Method::POST, None) => {
            refusal(StatusCode::INTERNAL_SERVER_ERROR, format!("the webview {label} is gone"))
        }
        (method, _) => refusal(StatusCode::METHOD_NOT_ALLOWED, format!("a call is a POST, not a {method}")),
    };
    responder.respond(response);
}

fn parse(request: Request<Vec<u8>>) -> Result<InvokeRequest, Box<dyn Error>> {
    let (head, body) = request.into_parts();
    let header = |name: &str| {
        let text = head.headers.get(name).and_then(|value| value.to_str().ok());
        text.ok_or_else(|| format!("the call has no {name} header"))
    };
    let body = match header("Content-Type").unwrap_or(BYTES) {
        BYTES => InvokeBody::Raw(body),
        JSON if body.is_empty() => InvokeBody::Json(serde_json::json!({})),
        JSON => InvokeBody::Json(serde_json::from_slice(&body)?),
        other => return Err(format!("a call cannot have the content type {other}").into()),
    };
    let path = head.uri.path();
    Ok(InvokeRequest {
        cmd: percent_decode_str(path.strip_prefix('/').unwrap_or(path)).decode_utf8_lossy().into_owned(),
        callback: CallbackFn(header("Tauri-Callback")?.parse()?),
        error: CallbackFn(header("Tauri-Error")?.parse()?),
        // The engine sets this header, and Tauri picks the capabilities by it.
        url: header("Origin")?.parse()?,
        invoke_key: header("Tauri-Invoke-Key")?.into(),
        body,
        headers: head.headers,
    })
}

fn encode(response: InvokeResponse) -> Response<Vec<u8>> {
    let (outcome, content_type, body) = match response {
        InvokeResponse::Ok(InvokeResponseBody::Json(json)) => ("ok", JSON, json.into_bytes()),
        InvokeResponse::Ok(InvokeResponseBody::Raw(bytes)) => ("ok", BYTES, bytes),
        InvokeResponse::Err(error) => ("error", JSON, error.0.to_string().into_bytes()),
    };
    finish(Response::builder().header(OUTCOME, outcome).header(CONTENT_TYPE, content_type), body)
}

fn finish(head: response::Builder, body: Vec<u8>) -> Response<Vec<u8>> {
    let head = head.header(ACCESS_CONTROL_ALLOW_ORIGIN, "*").header(ACCESS_CONTROL_EXPOSE_HEADERS, OUTCOME);
    head.body(body).unwrap_or_default()
}
