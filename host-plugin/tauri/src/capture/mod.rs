//! What the host process itself says and does.

pub mod event_names;
pub mod events;
pub mod logging;
pub mod output;
pub mod panics;
mod queued_emits;
