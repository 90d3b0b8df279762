//! Replies of the commands that drive a window or explain a row.

use crosspane_operations::causes::{Chain, Effects};
use crosspane_protocol::values::plain;
use serde_json::{Value, from_value};

use super::{BOLD, DIM, RED, Timeline, YELLOW, clean, paint, pretty};

pub fn chain(Chain { chain, mut logs, omitted }: Chain) -> String {
    let mut rows = Vec::new();
    for (depth, row) in chain.into_iter().enumerate() {
        let own_logs: Vec<_> = logs.extract_if(.., |log| log.cause == Some(row.seq)).collect();
        rows.push((depth, row));
        rows.extend(own_logs.into_iter().map(|log| (depth + 1, log)));
    }
    let note =
        (omitted > 0).then(|| paint(DIM, &format!("{omitted} rows after the first are left out.")) + "\n");
    Timeline::default().tree(rows) + &note.unwrap_or_default()
}

pub fn snapshot(data: &Value) -> String {
    let window = |window: &Value| {
        let body =
            ["outline", "diff", "error"].iter().find_map(|key| window[key].as_str()).unwrap_or_default();
        let heading = format!(
            "{} {}\n",
            paint(BOLD, &plain(&window["window"])),
            paint(DIM, window["url"].as_str().unwrap_or_default())
        );
        let hint = window["hint"].as_str().map(|hint| paint(DIM, hint) + "\n");
        heading
            + &body.lines().map(|line| format!("  {}\n", clean(line))).collect::<String>()
            + &hint.unwrap_or_default()
    };
    data["windows"].as_array().into_iter().flatten().map(window).collect()
}

/// The reply's own fields, then what the action led to.
pub fn action(mut data: Value) -> serde_json::Result<String> {
    let Some(effects) = data.as_object_mut().and_then(|fields| fields.shift_remove("effects")) else {
        return pretty(&data);
    };
    let mut text = match (data["text"].as_str(), data.get("result"), data["target"]["element"].as_str()) {
        (Some(text), ..) => clean(text) + "\n",
        (_, Some(result), _) => pretty(result)?,
        (_, _, Some(element)) => format!("Done: {} in {}\n", clean(element), clean(&plain(&data["window"]))),
        _ => "Done.\n".into(),
    };
    text.extend(
        data["note"]
            .as_str()
            .map(|note| format!("  {} {}\n", paint(DIM, &format!("{:10}", "note")), paint(YELLOW, note))),
    );
    for (name, lines) in from_value::<Effects>(effects)?.sections() {
        let style = match name {
            "errors" => RED,
            "pending" => YELLOW,
            _ => anstyle::Style::new(),
        };
        text.extend(
            lines
                .iter()
                .map(|line| format!("  {} {}\n", paint(DIM, &format!("{name:10}")), paint(style, line))),
        );
    }
    Ok(text)
}
