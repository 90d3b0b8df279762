//! While one emit runs its Rust listeners, Tauri queues any other, even from another thread. The first
//! one's thread then runs the listeners of the second too, a fixed step further down its stack. A
//! listener must know that, or it would give the emit to the wrong call.

use std::cell::RefCell;
use std::sync::mpsc;

use tauri::{AppHandle, Emitter, Listener, Runtime};

use crate::causes::Origin;

thread_local! {
    /// Where the last emit of this thread's own called its listener.
    static LAST_DIRECT: RefCell<Option<(Origin, usize)>> = const { RefCell::new(None) };
}

/// The step's size in bytes, below `emit` and below `emit_to`. An optimiser can make them differ.
#[derive(Clone, Copy)]
pub struct StackSteps([Option<usize>; 2]);

impl StackSteps {
    /// Call this before there are windows, while no other thread emits.
    pub fn measure<R: Runtime>(app: &AppHandle<R>) -> Self {
        const NAME: &str = "crosspane:measure";
        let (note, depths) = mpsc::channel();
        let inner = app.clone();
        let listener = app.listen_any(NAME, move |event| {
            let _ = note.send(stack_address());
            if event.payload() == "true" {
                let _ = inner.emit(NAME, false);
            }
        });
        let step = |_: tauri::Result<()>| depths.try_recv().ok()?.checked_sub(depths.try_recv().ok()?);
        let steps = Self([step(app.emit(NAME, true)), step(app.emit_to("crosspane", NAME, true))]);
        app.unlisten(listener);
        steps
    }

    /// For a listener, which passes its own [`stack_address`].
    pub fn is_queued(self, origin: &Origin, address: usize) -> bool {
        let Self([repeated, _]) = self;
        LAST_DIRECT.with_borrow_mut(|last| {
            let depth = last
                .as_ref()
                .filter(|(same, _)| same == origin)
                .and_then(|(_, direct)| direct.checked_sub(address));
            // What is queued meanwhile comes one more step down.
            let is_queued = self
                .0
                .iter()
                .any(|first| (|| depth?.checked_sub((*first)?)?.checked_rem(repeated?))() == Some(0));
            if !is_queued {
                *last = Some((origin.clone(), address));
            }
            is_queued
        })
    }
}

#[inline(never)]
pub fn stack_address() -> usize {
    let here = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&here)).addr()
}
