//! Which code is not the app's own.

use crate::auth::{is_loopback, origin_of};

const FOLDERS: &[&str] = &[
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
const SCHEMES: &[&str] = &["chrome-extension:", "devtools:", "node:"];

pub fn is_library(location: &str) -> bool {
    let path = format!("/{}", location.replace('\\', "/"));
    FOLDERS.iter().any(|folder| path.contains(folder))
        || SCHEMES.iter().any(|scheme| location.starts_with(scheme))
}

/// A script of another site than the page's, such as a CDN.
pub fn is_foreign(script: &str, page_origin: Option<&str>) -> bool {
    script.starts_with("http") && !is_loopback(script) && origin_of(script).as_deref() != page_origin
}
