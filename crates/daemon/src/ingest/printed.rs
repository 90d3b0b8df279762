//! Finds the level and the target in a line that a logger printed.

use std::sync::LazyLock;

use crosspane_protocol::row::Level;
use regex::Regex;
use serde_json::{Map, Value};

/// The targets that a line has while nothing more is known of it.
const STREAMS: [&str; 3] = ["stdout", "stderr", "output"];

/// What loggers put between the time and the message.
static HEADERS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    const TIME: &str = r"^\s*(?:\[?[0-9]+[-:./][-0-9:./TZ+ s]*\]?\s*)*";
    const LEVEL: &str = "(?<level>TRACE|DEBUG|INFO|WARN|ERROR)";
    const MODULE: &str = "(?<target>[a-z_][a-z0-9_]*(?:::[A-Za-z0-9_]+)*)";
    const SPAN: &str = r"[A-Za-z0-9_]+(?:\{.*?\})?";
    const PLACE: &str = r"(?:(?<source>[^ ]+\.rs:[0-9]+): |[0-9]+: )?";
    [
        // tauri-plugin-log
        format!(r"\[(?<target>[^\]0-9][^\]]*)\]\[{LEVEL}\] ?"),
        // tauri-plugin-log with a time zone, fern and simplelog
        format!(r"\[ ?{LEVEL} ?\](?: ?\[(?<target>[^\] ]+)\])? ?"),
        // env_logger
        format!(r"\[?{LEVEL} +(?<target>[^\[\] ]+)\] ?"),
        // tracing, inside spans
        format!(r"{LEVEL} +(?<span>{SPAN}(?::{SPAN})*): (?<target>[a-z0-9_]+(?:::[A-Za-z0-9_]+)+): {PLACE}"),
        // tracing, pretty_env_logger, log4rs, simple_logger and flexi_logger
        format!(r"{LEVEL}:? +(?:\[?{MODULE}(?::|\]| +>| -) )?{PLACE}"),
    ]
    .map(|header| Regex::new(&format!("{TIME}{header}")).expect("a valid pattern"))
});

/// Takes the data of a `log` row. A line in no known form stays as it is.
pub fn read_header(d: &mut Value) {
    let Some(row) = d.as_object_mut() else { return };
    let text = |key| row.get(key).and_then(Value::as_str);
    let line = text("message").filter(|_| text("target").is_some_and(|target| STREAMS.contains(&target)));
    if let Some(fields) = line.and_then(|line| from_text(line).or_else(|| from_json(line))) {
        row.extend(fields);
    }
}

fn from_text(line: &str) -> Option<Map<String, Value>> {
    let header = HEADERS.iter().find_map(|pattern| pattern.captures(line))?;
    let named = |name: &str| Some((name.to_owned(), header.name(name)?.as_str().into()));
    let mut fields: Map<_, _> = ["target", "source"].into_iter().filter_map(named).collect();
    fields.extend(named("span").map(|span| ("fields".into(), Map::from_iter([span]).into())));
    fields.insert("level".into(), header["level"].to_lowercase().into());
    fields.insert("message".into(), line[header.get_match().end()..].into());
    Some(fields)
}

/// The JSON form of `tracing`.
fn from_json(line: &str) -> Option<Map<String, Value>> {
    let mut record: Map<String, Value> = serde_json::from_str(line.starts_with('{').then_some(line)?).ok()?;
    let level = record.get("level")?.as_str().filter(|level| level.parse::<Level>().is_ok())?.to_lowercase();
    let Value::Object(mut others) = record.shift_remove("fields")? else { return None };
    let message = others.shift_remove("message").unwrap_or_else(|| "".into());
    let mut fields = Map::from_iter([("level".into(), level.into()), ("message".into(), message)]);
    fields.extend(record.shift_remove_entry("target"));
    fields.extend((!others.is_empty()).then(|| ("fields".into(), others.into())));
    Some(fields)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(line: &str) -> String {
        let mut d = json!({ "level": "info", "target": "stdout", "message": line });
        read_header(&mut d);
        let texts = ["level", "target", "source", "message"].iter().filter_map(|key| d[key].as_str());
        Vec::from_iter(texts).join(" | ")
    }

    #[test]
    fn each_loggers_line_gives_its_level_and_target() {
        for line in [
            "[2027-01-02][06:50:10][shop::cart][WARN] low: 2 left",
            "[2027-01-02][06:50:10][WARN][shop::cart] low: 2 left",
            "[2027-01-02T06:50:10Z WARN  shop::cart] low: 2 left",
            "[WARN  shop::cart] low: 2 left",
            "2027-01-02T06:50:10.123456Z  WARN shop::cart: low: 2 left",
            "   0.001200s  WARN shop::cart: low: 2 left",
            " WARN shop::cart: low: 2 left",
            " WARN shop::cart: 77: low: 2 left",
            " WARN order{id=1 note=a: b}:pay: shop::cart: low: 2 left",
            " WARN  shop::cart > low: 2 left",
            "2027-01-02T06:50:10.123+01:00 WARN shop::cart - low: 2 left",
            "2027-01-02 06:50:10.123 WARN  [shop::cart] low: 2 left",
            r#"{"timestamp":"2027","level":"WARN","fields":{"message":"low: 2 left"},"target":"shop::cart"}"#,
        ] {
            assert_eq!(read(line), "warn | shop::cart | low: 2 left", "{line}");
        }
        assert_eq!(read("06:50:10 [ERROR] no stock"), "error | stdout | no stock");
        assert_eq!(read("DEBUG shop: src/main.rs:37: saved"), "debug | shop | src/main.rs:37 | saved");
        assert_eq!(read(" INFO order{id=1}: shop: saved"), "info | stdout | order{id=1}: shop: saved");
    }

    #[test]
    fn a_line_that_only_mentions_a_level_stays_as_it_is() {
        for line in ["no ERROR here", "5 ERROR lines", "ERRORS: 0", "[db] ready", r#"{"level":3}"#] {
            assert_eq!(read(line), format!("info | stdout | {line}"));
        }
    }
}
