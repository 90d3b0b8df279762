//! The few lines that sum up what an action led to.

use std::collections::{HashMap, HashSet};

use crosspane_operations::causes::Effects;
use crosspane_operations::reading::MAX_ROWS;
use crosspane_protocol::describe::describe;
use crosspane_protocol::row::{Level, Row};
use crosspane_protocol::shorten::cut_text;
use crosspane_timeline::{Reader, Result};

use super::Aftermath;
use crate::operations::causes::MAX_TREE_ROWS;
use crate::operations::folding::{Chatter, Likeness, Tally, is_unheard_send};
use crate::operations::traffic::{Sessions, awaits_answer, needs_listener};

const LINES_A_SECTION: usize = 4;
const LINE_CHARS: usize = 110;
const ERROR_CHARS: usize = 200;

impl Aftermath {
    pub fn into_effects(
        mut self,
        timeline: &Reader,
        chatter: &Chatter,
        traffic: &Sessions,
    ) -> Result<Effects> {
        let root = self.rows.iter().find(|row| row.t == "input" && row.d["kind"] != "hover");
        let root = root.or(self.rows.first()).map(|row| row.seq);
        let likeness = |row: &Row| (row.seq, Likeness::of(row, None, chatter, Some(timeline)));
        let rows: Vec<_> = self.rows.iter().map(likeness).collect();
        let mut effects = Effects {
            root,
            after: self.after,
            unheard: self.unheard(timeline, chatter, traffic)?,
            screen: std::mem::take(&mut self.screen),
            pending: std::mem::take(&mut self.pending),
            ..Effects::default()
        };
        let mut lines = Tally::of(rows.iter().map(|(_, row)| row)).lines(&rows, usize::MAX);
        let by_seq: HashMap<_, _> = self.rows.iter().map(|row| (row.seq, row)).collect();
        // A section is cut at its end, so until then failures come first and repeats last.
        lines.sort_by_key(|(seq, repeats)| (!is_error(by_seq[seq]), repeats.is_some()));
        for (seq, repeats) in lines {
            let (row, count) = (by_seq[&seq], repeats.as_ref().map_or(1, |repeats| repeats.count));
            if let Some(name) = repeats.and_then(|repeats| repeats.chatter) {
                let is_its =
                    |row: &Likeness| matches!(row, Likeness::Chatter { name: own, .. } if **own == name);
                let seqs: Vec<_> = rows.iter().filter(|(_, row)| is_its(row)).map(|(seq, _)| *seq).collect();
                let command = self.command_that_lists(&seqs, root.unwrap_or_default());
                effects.folded.push(format!("chatter of {name} ×{count}; `{command}` lists it"));
            } else if let Some(section) = section_of(row, &mut effects) {
                section.push(if count > 1 { format!("{} ×{count}", line(row)) } else { line(row) });
            }
        }
        if self.is_cut {
            let hint = format!("only the first {MAX_TREE_ROWS} rows were looked at; see `tail --level warn`");
            effects.folded.insert(0, hint);
        }
        for (_, lines) in effects.sections() {
            lines.dedup();
            let more = lines.len().saturating_sub(LINES_A_SECTION);
            lines.truncate(LINES_A_SECTION);
            lines.sort_by_key(|line| line.split_once(' ').and_then(|(seq, _)| seq.parse::<i64>().ok()));
            if more > 0 {
                lines.push(format!("and {more} more"));
            }
        }
        Ok(effects)
    }

    /// `effects` follows causes, and none links the start of a page to the action. `seqs` are in order.
    fn command_that_lists(&self, seqs: &[i64], root: i64) -> String {
        let mut tree = HashSet::from([root]);
        for row in &self.rows {
            if row.cause.is_some_and(|cause| tree.contains(&cause)) {
                tree.insert(row.seq);
            }
        }
        if seqs.iter().all(|seq| tree.contains(seq)) {
            return format!("effects {root} -n {}", self.rows.len());
        }
        let (after, last) = (seqs[0] - 1, seqs[seqs.len() - 1]);
        format!("tail --after {after} -n {}", (last - after).min(MAX_ROWS as i64))
    }

    /// One line for each channel on which something was sent to nobody.
    fn unheard(&self, timeline: &Reader, chatter: &Chatter, traffic: &Sessions) -> Result<Vec<String>> {
        fn channel(row: &Row) -> &str {
            row.d["channel"].as_str().unwrap_or_default()
        }
        let deliveries = self.rows.iter().filter(|row| row.t == "deliver" && row.d["listeners"] != 0);
        let heard: HashSet<_> = deliveries.map(channel).collect();
        // A window that has not answered, or is still loading, may yet hear it.
        let is_in_doubt = |row: &Row| {
            row.t == "emit"
                && self.is_complete
                && !heard.contains(channel(row))
                && needs_listener(channel(row), chatter)
        };
        let mut seen = HashSet::new();
        let suspects = self.rows.iter().filter(|row| is_unheard_send(row) || is_in_doubt(row));
        let mut lines = Vec::new();
        for row in suspects.filter(|row| seen.insert((&row.t, channel(row)))) {
            // A delivery that no cause links to its emit is not among the action's rows.
            traffic.with(timeline, row.session_id.as_deref().unwrap_or_default(), |traffic| {
                if is_unheard_send(row) || !traffic.was_heard(row) {
                    lines.push(format!("{} {}", row.seq, traffic.explain_unheard(timeline, row)?));
                }
                Ok(())
            })?;
        }
        Ok(lines)
    }
}

fn section_of<'a>(row: &Row, effects: &'a mut Effects) -> Option<&'a mut Vec<String>> {
    Some(match (row.t.as_str(), row.d["phase"].as_str()) {
        // A call that has a level is a logger's.
        ("ipc", Some("req")) if is_error(row) => &mut effects.errors,
        ("ipc", Some("req")) if Level::of(&row.t, &row.d).is_some() => &mut effects.logs,
        ("ipc", _) if !awaits_answer(row.d["kind"].as_str()) => &mut effects.ipc,
        ("ipc", Some("res")) => &mut effects.ipc,
        ("network", Some("body")) if is_error(row) => &mut effects.requests,
        ("network", Some("res")) | ("ws", Some("send")) => &mut effects.requests,
        ("error" | "crash" | "console" | "log", _) if is_error(row) => &mut effects.errors,
        ("console" | "log", _) => &mut effects.logs,
        ("deliver", _) if row.d["listeners"] != 0 => &mut effects.events,
        ("navigation", _) => &mut effects.navigation,
        ("window", _) if row.d["event"] != "focused" => &mut effects.windows,
        ("dialog", _) => &mut effects.dialogs,
        _ => return None,
    })
}

fn is_error(row: &Row) -> bool {
    Level::of(&row.t, &row.d) == Some(Level::Error)
}

pub fn line(row: &Row) -> String {
    let description = describe(row);
    let mut text = description.text.lines().next().unwrap_or_default().to_owned();
    cut_text(&mut text, if is_error(row) { ERROR_CHARS } else { LINE_CHARS });
    let source = description.source.filter(|_| is_error(row));
    format!(
        "{} {}: {text}{}",
        row.seq,
        row.window.as_deref().unwrap_or("host"),
        source.map(|source| format!(" at {source}")).unwrap_or_default()
    )
}
