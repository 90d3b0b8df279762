//! Finds a call of Tauri's `invoke` by its command's name.
//!
//! WebKit drops the frame of a tail call, so `onClick={() => invoke('save')}` leaves none of the app's
//! frames on the stack. If the app's scripts invoke that name in one place only, it is that place.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::files::read_sources;

static INVOKE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:[^.\w$]|core\.)(?<call>invoke)(?:<[^()]*>)?\(\s*['"`](?<name>[\w-]+)['"`]"#)
        .expect("a valid pattern")
});

pub struct Invokes {
    root: PathBuf,
    /// By command. `None` for one that is invoked in several places.
    files: HashMap<String, Option<PathBuf>>,
}

impl Invokes {
    pub fn below(root: &Path) -> Self {
        let mut files = HashMap::new();
        for (path, text) in read_sources(root) {
            for call in INVOKE.captures_iter(&text) {
                files
                    .entry(call["name"].to_owned())
                    .and_modify(|file| *file = None)
                    .or_insert_with(|| Some(path.clone()));
            }
        }
        Self { root: root.into(), files }
    }

    /// The file is read again, since an edit moves its lines without a new page load.
    pub fn place_of(&self, command: &str) -> Option<String> {
        let path = self.files.get(command)?.as_ref()?;
        let text = std::fs::read_to_string(path).ok()?;
        let call = INVOKE.captures_iter(&text).find(|call| &call["name"] == command)?.name("call")?;
        let before = &text[..call.start()];
        let (line, column) =
            (before.matches('\n').count() + 1, before.rsplit('\n').next()?.chars().count() + 1);
        let relative = path.strip_prefix(&self.root).ok()?.to_string_lossy().replace('\\', "/");
        Some(format!("{relative}:{line}:{column}"))
    }
}
