//! Keeps a fault of ours from ending the app. A panic would abort it inside a GTK callback, and
//! elsewhere poison one of Tauri's locks.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Gives `None` if `work` panicked. It must not run the app's code, whose panics are the app's.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    let outer = IS_GUARDED.replace(true);
    let result = catch_unwind(AssertUnwindSafe(work));
    IS_GUARDED.set(outer);
    result.ok()
}

/// Whether a panic on this thread is ours, and will be caught.
pub fn is_guarded() -> bool {
    IS_GUARDED.get()
}
