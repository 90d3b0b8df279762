//! The `known-error` lines that an export proposes.

use crosspane_protocol::row::Level;
use crosspane_timeline::{End, Filter, Reader};

use super::words::literal;
use crate::drive::checks::ERROR_TYPES;
use crate::drive::patterns::{for_error, quoted};

const MAX_READ: usize = 500;
const MAX_PROPOSED: usize = 10;
const MAX_CHAIN: usize = 100;

pub fn proposals(timeline: &Reader, stretch: Filter) -> crosspane_timeline::Result<String> {
    let types = ERROR_TYPES.into_iter().filter(|name| *name != "crash").map(String::from).collect();
    let within = Filter { types, level: Some(Level::Error), ..stretch };
    let mut rows = Vec::new();
    // A run that starts the app also meets what went wrong before the stretch.
    if let Some(after) = within.after {
        let earlier = Filter { after: None, before: Some(after.saturating_add(1)), ..within.clone() };
        rows = timeline.find(&earlier, End::Oldest, MAX_READ)?.rows;
    }
    rows.extend(timeline.find(&within, End::Oldest, MAX_READ)?.rows);

    let (mut unprompted, mut prompted) = (Vec::new(), Vec::new());
    for row in rows {
        let Some(pattern) = for_error(&row).filter(|pattern| !unprompted.contains(pattern)) else { continue };
        if timeline.chain(row.seq, MAX_CHAIN)?.first().is_none_or(|root| root.t != "input") {
            prompted.retain(|other| *other != pattern);
            unprompted.push(pattern);
        } else if Some(row.seq) > within.after && !prompted.contains(&pattern) {
            prompted.push(pattern);
        }
    }
    Ok(section(
        "These errors came without a step. Delete the line of one that should fail the journey.",
        "",
        &unprompted,
    ) + &section(
        "Steps caused these errors, so they fail the journey. Uncomment one that should not.",
        "# ",
        &prompted,
    ))
}

fn section(heading: &str, prefix: &str, patterns: &[String]) -> String {
    let mut text = if patterns.is_empty() { String::new() } else { format!("# {heading}\n") };
    for pattern in patterns.iter().take(MAX_PROPOSED) {
        text += &format!("{prefix}known-error {}\n", quoted(&literal(pattern)));
    }
    if let more @ 1.. = patterns.len().saturating_sub(MAX_PROPOSED) {
        text += &format!("# `tail --level error` has {more} more.\n");
    }
    text
}
