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
        let is_test = |path: &Path| {
            let relative = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
            [".test.", ".spec.", "__tests__", "__mocks__"].iter().any(|mark| relative.contains(mark))
        };
        for (path, text) in read_sources(root).into_iter().filter(|(path, _)| !is_test(path)) {
            for (command, _) in calls_in(&text) {
                files
                    .entry(command.to_owned())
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
        let (_, before) = calls_in(&text).find(|(name, _)| *name == command)?;
        let (line, column) =
            (before.matches('\n').count() + 1, before.rsplit('\n').next()?.chars().count() + 1);
        let relative = path.strip_prefix(&self.root).ok()?.to_string_lossy().replace('\\', "/");
        Some(format!("{relative}:{line}:{column}"))
    }
}

/// Each command that a script invokes outside a comment, with all the text before the call.
fn calls_in(text: &str) -> impl Iterator<Item = (&str, &str)> {
    INVOKE.captures_iter(text).filter_map(|call| {
        let before = &text[..call.name("call")?.start()];
        let is_comment = before.rsplit('\n').next()?.contains("//")
            || before.rfind("/* ").max(before.rfind("/**")) > before.rfind("*/");
        (!is_comment).then_some((call.name("name")?.as_str(), before))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lone_call_in_the_apps_own_code_is_a_place() {
        let root = tempfile::tempdir().unwrap();
        let code = "// invoke('noted')\n/** invoke('noted') */\nconst save = () => invoke<void>('save')\n\
                    invoke('twice'); invoke('twice'); ipcRenderer.invoke('other')";
        std::fs::write(root.path().join("api.ts"), code).unwrap();
        std::fs::write(root.path().join("api.test.ts"), " invoke('save')").unwrap();
        let invokes = Invokes::below(root.path());
        let places = ["save", "noted", "twice", "other"].map(|command| invokes.place_of(command));
        assert_eq!(places, [Some("api.ts:3:20".into()), None, None, None]);
    }
}
