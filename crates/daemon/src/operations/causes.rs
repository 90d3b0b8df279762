//! `why` and `effects`.

use std::collections::HashSet;

use crosspane_operations::causes::{Branch, Chain, EffectsOf, Tree, Why};
use crosspane_operations::reading::Notices;
use crosspane_operations::{Code, Failure};
use crosspane_protocol::row::{Level, Row};
use crosspane_timeline::{End, Filter, Reader, Result as Read};
use serde::Serialize;

use super::folding::{fold_tree, gist};
use super::rows::{brief, get};
use super::scope::Scope;
use super::window_start::{WindowStart, is_opening};
use crate::Daemon;

/// A poll that sets off the next poll makes a chain of any length.
const LONGEST_CHAIN: usize = 5000;
const SHOWN_LINKS: usize = 20;
const SHOWN_LOGS: usize = 5;
/// Errors that follow each other this closely are one burst, and so many are looked at to find its start.
const BURST_GAP_MS: f64 = 1000.0;
const BURST_ROWS: usize = 2000;
/// So many rows of a tree are looked at, to find its few lines.
pub const MAX_TREE_ROWS: usize = 5000;

#[derive(Serialize)]
pub struct TreeReply {
    #[serde(flatten)]
    tree: Tree,
    #[serde(flatten)]
    notices: Notices,
}

pub async fn why(daemon: &Daemon, why: Why) -> Result<Chain, Failure> {
    let scope = Scope::of(daemon, why.session_id).await?;
    let seq = match why.seq {
        Some(seq) => get(daemon, seq).await?.seq,
        None => {
            let errors =
                Filter { session_id: scope.session_id, level: Some(Level::Error), ..Filter::default() };
            let latest = daemon.store.read(move |timeline| error_to_explain(timeline, &errors)).await?;
            latest
                .ok_or_else(|| {
                    Code::TargetNotFound.because("this session has no error; name a row").suggest("tail")
                })?
                .seq
        }
    };
    daemon
        .store
        .read(move |timeline| {
            let mut chain = chain_to(timeline, seq)?;
            let omitted = chain.len().saturating_sub(SHOWN_LINKS);
            if omitted > 0 {
                chain.drain(1..=omitted);
            }
            let mut logs = Vec::new();
            for call in chain.iter().filter(|row| row.t == "ipc") {
                logs.extend(
                    timeline
                        .effects(call.seq, 100)?
                        .into_iter()
                        .filter(|row| row.t == "log" && row.seq != seq)
                        .take(SHOWN_LOGS),
                );
            }
            chain.iter_mut().chain(&mut logs).for_each(shrink);
            Ok(Chain { chain, logs, omitted })
        })
        .await
}

/// The latest error. One that repeats at every frame soon has no cause, so that gives way to its first.
fn error_to_explain(timeline: &Reader, errors: &Filter) -> Read<Option<Row>> {
    let Some(latest) = timeline.find(errors, End::Newest, 1)?.rows.pop() else { return Ok(None) };
    if latest.cause.is_some() {
        return Ok(Some(latest));
    }
    let (text, mut first) = (gist(&latest), latest.clone());
    let earlier = timeline.find(errors, End::Newest, BURST_ROWS)?.rows.into_iter().rev();
    for repeat in earlier.filter(|row| row.tab == latest.tab && gist(row) == text) {
        // A repeat with no cause before one that has a cause belongs to an earlier burst.
        if first.ts - repeat.ts > BURST_GAP_MS || (first.cause.is_some() && repeat.cause.is_none()) {
            break;
        }
        first = repeat;
    }
    Ok(Some(if first.cause.is_some() { first } else { latest }))
}

/// The rows from the root cause to `seq`, also through the opening of windows.
fn chain_to(timeline: &Reader, seq: i64) -> Read<Vec<Row>> {
    let mut chain = timeline.chain(seq, LONGEST_CHAIN)?;
    while let Some(start) =
        WindowStart::of_window(timeline, chain.first().and_then(|root| root.tab.as_ref()))?
        && chain.len() < LONGEST_CHAIN
        && start.adopt(&mut chain[0])
    {
        chain.splice(..0, timeline.chain(start.opened.seq, LONGEST_CHAIN)?);
    }
    Ok(chain)
}

pub async fn effects(daemon: &Daemon, EffectsOf { seq, n }: EffectsOf) -> Result<TreeReply, Failure> {
    daemon.sync().await;
    let (root, folding) = (get(daemon, seq).await?, daemon.folding.clone());
    let read = move |timeline: &Reader| {
        let (mut tree, mut truncated) = tree_below(timeline, root, n.max(MAX_TREE_ROWS))?;
        let (rows, mut notices) = (tree.len(), Notices::default());
        if rows > n {
            let (chatter, hint) = folding.chatter();
            tree = fold_tree(tree, &chatter);
            if tree.len() < rows {
                notices.hints.push(format!("{} rows are folded; -n {rows} lists them", rows - tree.len()));
            }
            notices.hints.extend(hint);
            truncated |= tree.len() > n;
            tree.truncate(n);
        }
        tree.iter_mut().for_each(|branch| shrink(&mut branch.row));
        Ok(TreeReply { tree: Tree { tree, truncated }, notices })
    };
    daemon.store.read(read).await
}

/// `root` and its effects, each followed by its own, and whether `limit` left any out.
pub fn tree_below(timeline: &Reader, root: Row, limit: usize) -> Read<(Vec<Branch>, bool)> {
    let mut tree = Vec::new();
    let mut seen = HashSet::new();
    let mut stack = vec![Branch { depth: 0, row: root, repeats: None }];
    while let Some(branch) = stack.pop_if(|_| tree.len() < limit) {
        if seen.insert(branch.row.seq) {
            let mut effects = timeline.effects(branch.row.seq, limit.saturating_add(1))?;
            let opened = branch.row.tab.as_ref().filter(|_| is_opening(&branch.row));
            if let Some(start) = WindowStart::of_window(timeline, opened)? {
                effects.extend(start.rows(timeline, limit.saturating_add(1))?);
            }
            stack.extend(effects.into_iter().rev().map(|row| Branch {
                depth: branch.depth + 1,
                row,
                repeats: None,
            }));
            tree.push(branch);
        }
    }
    Ok((tree, !stack.is_empty()))
}

fn shrink(row: &mut Row) {
    row.session_id = None;
    brief(row);
}
