//! Repeats that a follower has counted and not printed yet.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crosspane_operations::reading::{Listed, Repeats};

/// A line that keeps repeating is printed ever more seldom, so that it scrolls nothing away.
const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// By the key of their line.
#[derive(Default)]
pub struct Held(HashMap<String, Pause>);

struct Pause {
    began: Instant,
    length: Duration,
    line: Option<Listed>,
}

impl Held {
    /// Keeps the lines that were printed lately. Gives the others, and the counts that are due.
    pub fn pass(&mut self, lines: Vec<Listed>) -> Vec<Listed> {
        let mut passed = self.take_due();
        for mut line in lines {
            let key = line.repeats.as_ref().and_then(|repeats| repeats.key.clone());
            let Some(pause) = key.as_ref().and_then(|key| self.0.get_mut(key)) else {
                let pause = Pause { began: Instant::now(), length: SHORTEST_PAUSE, line: None };
                self.0.extend(key.map(|key| (key, pause)));
                passed.push(line);
                continue;
            };
            let earlier = pause.line.take().and_then(|line| line.repeats);
            if let (Some(repeats), Some(Repeats { count, first, .. })) = (&mut line.repeats, earlier) {
                (repeats.count, repeats.first) = (repeats.count + count, first);
            }
            pause.line = Some(line);
        }
        passed
    }

    pub fn take_due(&mut self) -> Vec<Listed> {
        self.take(|pause| pause.began.elapsed() >= pause.length)
    }

    pub fn take_all(&mut self) -> Vec<Listed> {
        self.take(|_| true)
    }

    fn take(&mut self, is_due: impl Fn(&Pause) -> bool) -> Vec<Listed> {
        self.0.retain(|_, pause| pause.line.is_some() || !is_due(pause));
        let mut lines = Vec::new();
        for pause in self.0.values_mut().filter(|pause| is_due(pause)) {
            lines.extend(pause.line.take());
            (pause.began, pause.length) = (Instant::now(), LONGEST_PAUSE.min(pause.length * 2));
        }
        lines.sort_by_key(|line| line.row.seq);
        lines
    }
}
