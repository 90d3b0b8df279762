//! A logger that we wrap usually prints too. The printed line would be a second row for one record.

use std::collections::VecDeque;

use crosspane_protocol::frame::Event;
use crosspane_protocol::row::is_printed_record;

const MAX_EXPECTED: usize = 1000;
const ECHO_WITHIN_MS: f64 = 1000.0;

struct Expected {
    level: String,
    message: String,
    ts: f64,
}

#[derive(Default)]
pub struct Echoes(VecDeque<Expected>);

impl Echoes {
    pub fn expect(&mut self, event: &Event) {
        let text =
            |key: &str| event.payload[key].as_str().and_then(|text| text.lines().next()).map(str::to_owned);
        if let ("log", Some(level), Some(message)) = (event.name.as_str(), text("level"), text("message")) {
            if self.0.len() == MAX_EXPECTED {
                self.0.pop_front();
            }
            self.0.push_back(Expected { level, message, ts: event.ts });
        }
    }

    pub fn is_echo(&mut self, printed: &Event) -> bool {
        let line = printed.payload["message"].as_str().unwrap_or_default();
        self.0.retain(|expected| printed.ts - expected.ts < ECHO_WITHIN_MS);
        let index =
            self.0.iter().position(|expected| is_printed_record(line, &expected.level, &expected.message));
        index.and_then(|index| self.0.remove(index)).is_some()
    }
}
