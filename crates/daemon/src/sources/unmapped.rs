//! Finds a place of a bundle that has no source map, by the words around it.
//!
//! Electron Forge's Vite plugin and electron-vite make no map for the main process. Nor do they
//! minify it in development, so its names and strings are still those of the sources.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::files::{BUILD_FOLDERS, MAX_BYTES, is_named, read_sources};
use super::words::{Word, words};
use crate::lock;

const MAX_REMEMBERED: usize = 4096;
/// So many words of the bundle are compared on each side of the place.
const CONTEXT: usize = 10;
/// A source has types among them.
const SOURCE_CONTEXT: usize = 2 * CONTEXT;
/// Each side weighs 55. A file's first or last statement has only one side.
const LEAST_SCORE: usize = 50;
/// Code that is written twice must give no place rather than the wrong one.
const LEAST_LEAD: usize = 8;

pub struct Unmapped {
    bundle: Vec<Word>,
    sources: Vec<(PathBuf, Vec<Word>)>,
    /// By the index of a word of the bundle: those of its file and of its word there.
    found: Mutex<HashMap<usize, Option<(usize, usize)>>>,
}

impl Unmapped {
    /// Gives nothing for a script that is no build output of a package in `roots`.
    pub fn load(script: &Path, code: &str, roots: &[String]) -> Option<Self> {
        let script = script.canonicalize().ok()?;
        let output = script.ancestors().find(|folder| {
            is_named(folder, BUILD_FOLDERS) && folder.with_file_name("package.json").is_file()
        })?;
        let package = output.parent()?;
        if !roots
            .iter()
            .any(|root| Path::new(root).canonicalize().is_ok_and(|root| package.starts_with(root)))
        {
            return None;
        }
        let texts = if code.len() <= MAX_BYTES { read_sources(package) } else { Vec::new() };
        let sources: Vec<_> = texts.into_iter().map(|(path, text)| (path, words(&text))).collect();
        (!sources.is_empty()).then(|| Self { bundle: words(code), sources, found: Mutex::default() })
    }

    /// The file, line and column, counted from 1.
    pub fn original(&self, line: u32, column: u32) -> Option<(&Path, u32, u32)> {
        let index = self.bundle.partition_point(|word| (word.line, word.column) < (line, column));
        // A frame may point at the bracket after the name that it calls.
        let is_on_line = |index: &usize| self.bundle.get(*index).is_some_and(|word| word.line == line);
        let index = [index, index.saturating_sub(1)].into_iter().find(is_on_line)?;
        let mut found = lock(&self.found);
        if found.len() == MAX_REMEMBERED {
            found.clear();
        }
        let (file, at) = (*found.entry(index).or_insert_with(|| self.find(index)))?;
        let (path, words) = &self.sources[file];
        Some((path, words[at].line, words[at].column))
    }

    fn find(&self, index: usize) -> Option<(usize, usize)> {
        let (before, after) = around(&self.bundle, index, CONTEXT);
        let (mut best, mut second) = ((0, None), 0);
        for (file, (_, words)) in self.sources.iter().enumerate() {
            for at in (0..words.len()).filter(|at| words[*at].text == self.bundle[index].text) {
                let (earlier, later) = around(words, at, SOURCE_CONTEXT);
                let score = likeness(&before, &earlier) + likeness(&after, &later);
                second = second.max(score.min(best.0));
                if score > best.0 {
                    best = (score, Some((file, at)));
                }
            }
        }
        best.1.filter(|_| best.0 >= LEAST_SCORE && best.0 >= second + LEAST_LEAD)
    }
}

/// The words on each side of one, the nearest first.
fn around(words: &[Word], index: usize, count: usize) -> (Vec<u64>, Vec<u64>) {
    (
        words[..index].iter().rev().take(count).map(|word| word.text).collect(),
        words[index + 1..].iter().take(count).map(|word| word.text).collect(),
    )
}

/// The heaviest common subsequence. A word weighs more the nearer it is to the place in both.
fn likeness(built: &[u64], source: &[u64]) -> usize {
    let mut row = [0; SOURCE_CONTEXT + 1];
    for (near, word) in built.iter().enumerate() {
        let above = row;
        for (far, other) in source.iter().enumerate() {
            let weight = (CONTEXT - near).saturating_sub(near.abs_diff(far) / 2);
            let matched = if word == other { above[far] + weight } else { 0 };
            row[far + 1] = matched.max(row[far]).max(above[far + 1]);
        }
    }
    row[source.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAVE: &str = "export async function save(order: Order, store: Store<Order>): Promise<void> {
  // It may fail.
  const saved = await store.put(order.id, order)
  console.log('saved', saved.id, order.total)
  window.webContents.send('orders-changed', saved)
}";
    const BUILT: &str = r#"function debug(...args) {
  console.log(...args, Date.now() - started, process.pid);
}
async function save$1(order2, store) {
  const saved = await store.put(order2.id, order2);
  console.log("saved", saved.id, order2.total);
  window.webContents.send("orders-changed", saved);
}"#;

    fn place(sources: &[&str], line: u32, column: u32) -> Option<(u32, u32)> {
        let sources = sources.iter().map(|text| (PathBuf::new(), words(text))).collect();
        let unmapped = Unmapped { bundle: words(BUILT), sources, found: Mutex::default() };
        unmapped.original(line, column).map(|(_, line, column)| (line, column))
    }

    #[test]
    fn a_place_is_found_through_types_comments_and_new_names() {
        assert_eq!(place(&[SAVE], 6, 11), Some((4, 11)));
        assert_eq!(place(&[SAVE], 7, 22), Some((5, 22)));
    }

    #[test]
    fn a_librarys_place_and_one_that_is_written_twice_are_not_guessed() {
        assert_eq!(place(&[SAVE], 2, 11), None);
        assert_eq!(place(&[SAVE, SAVE], 6, 11), None);
    }
}
