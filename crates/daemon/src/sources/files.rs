//! The app's own scripts, as they are on the disk.

use std::path::{Path, PathBuf};

pub const BUILD_FOLDERS: &[&str] = &[".vite", ".webpack", "out", "dist", "dist-electron"];
const OTHER_FOLDERS: &[&str] = &["node_modules", "target"];
const EXTENSIONS: &[&str] = &["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "vue", "svelte"];
const MAX_ENTRIES: usize = 20_000;
const MAX_FILE_BYTES: u64 = 512 << 10;
pub const MAX_BYTES: usize = 16 << 20;

pub fn is_named(path: &Path, names: &[&str]) -> bool {
    path.file_name().is_some_and(|name| names.iter().any(|known| name == *known))
}

/// Links are not followed, so nothing outside the package is read.
pub fn read_sources(package: &Path) -> Vec<(PathBuf, String)> {
    let (mut folders, mut sources) = (vec![package.to_owned()], Vec::new());
    let (mut entries, mut bytes) = (0, 0);
    while let Some(folder) = folders.pop() {
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            entries += 1;
            // A part of the sources could lack the true place, and have one like it.
            if entries > MAX_ENTRIES || bytes > MAX_BYTES {
                return Vec::new();
            }
            let (path, Ok(facts)) = (entry.path(), entry.metadata()) else { continue };
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            let is_script = path.extension().is_some_and(|end| EXTENSIONS.iter().any(|known| end == *known));
            if facts.is_dir()
                && !is_hidden
                && !is_named(&path, BUILD_FOLDERS)
                && !is_named(&path, OTHER_FOLDERS)
            {
                folders.push(path);
            } else if facts.is_file()
                && is_script
                && facts.len() <= MAX_FILE_BYTES
                && let Ok(text) = std::fs::read_to_string(&path)
            {
                bytes += text.len();
                sources.push((path, text));
            }
        }
    }
    sources
}
