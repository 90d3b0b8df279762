//! What a person does to an element.

use base64::prelude::{BASE64_STANDARD, Engine};
use crosspane_operations::driving::{
    Acting, Check, Click, Drag, MouseButton, OnElement, Plain, Press, Scroll, Select, Selector, Type, Upload,
};
use crosspane_operations::{Code, Failure, Outcome, keys};
use crosspane_protocol::drive::{Button, Hands, Input, Point};
use crosspane_protocol::frame::Secret;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Drive;
use super::surface::{Fault, Surface, until};

/// Longer text goes in at once, as a paste would.
const MAX_KEYSTROKES: usize = 200;
const MAX_UPLOAD_BYTES: u64 = 32 << 20;
const DRAG_STEPS: u8 = 5;

impl<'a> Drive<'a> {
    pub async fn click(&self, click: &OnElement<Click>) -> Outcome {
        let selector = click.selector.required()?;
        let (button, last_event) = match click.own.button {
            MouseButton::Left => (Button::Left, "pointerup"),
            MouseButton::Middle => (Button::Middle, "pointerup"),
            MouseButton::Right => (Button::Right, "pointerdown"),
        };
        let count = 1 + u8::from(click.own.double);
        let surface = self.page(Some(selector)).await?;
        self.act_in_turn(&surface, &click.acting, async {
            let aimed = self
                .point_at(
                    &surface,
                    selector,
                    json!({ "expect": { "event": last_event, "count": count } }),
                    |at| clicks(at, button, count),
                )
                .await?;
            let mut reply =
                json!({ "clicked": true, "target": target(selector, &aimed), "input": surface.input_kind() });
            // It is no failure: a menu acts on the press.
            if let Some(fate) = aimed["spoiled"].as_str().filter(|_| count == 1) {
                reply["clicked"] = false.into();
                reply["note"] =
                    format!("it was pressed, but got no click: the page {fate} it before the release").into();
            }
            Ok(reply)
        })
        .await
    }

    pub async fn hover(&self, hover: &OnElement<Plain>) -> Outcome {
        let selector = hover.selector.required()?;
        let surface = self.page(Some(selector)).await?;
        // A pointer that is there already would not move at all.
        let moves = |at: Point| {
            [Point { x: at.x + 1.0, ..at }, at].map(|at| Input::Move { at, dragging: false }).into()
        };
        self.act_in_turn(&surface, &hover.acting, async {
            let aimed = self
                .point_at(
                    &surface,
                    selector,
                    json!({ "expect": { "event": "pointermove", "count": 1 } }),
                    moves,
                )
                .await?;
            Ok(json!({ "hovered": true, "target": target(selector, &aimed), "input": surface.input_kind() }))
        })
        .await
    }

    pub async fn check(&self, check: &OnElement<Check>) -> Outcome {
        let (selector, checked) = (check.selector.required()?, !check.own.off);
        let surface = self.page(Some(selector)).await?;
        let args = json!({ "expect": { "event": "pointerup", "count": 1 }, "checked": checked });
        self.act_in_turn(&surface, &check.acting, async {
            let aimed = self.point_at(&surface, selector, args, |at| clicks(at, Button::Left, 1)).await?;
            let message = format!("{} was clicked, but is still {}", element(&aimed), if checked { "unchecked" } else { "checked" });
            self.confirm(&surface, "isChecked", |state| *state == checked, message).await?;
            Ok(json!({ "checked": checked, "target": target(selector, &aimed), "input": surface.input_kind() }))
        })
        .await
    }

    pub async fn drag(&self, drag: &OnElement<Drag>) -> Outcome {
        let selector = drag.selector.required()?;
        let Drag { to_css: css, to_text: text, to_testid: testid, to_element_id: element_id } =
            drag.own.clone();
        let to = self.for_page(Selector { css, text, testid, element_id, ..Selector::default() }.required()?);
        let surface = self.page(Some(selector)).await?;
        self.act_in_turn(&surface, &drag.acting, async {
            surface.pretend_focus().await?;
            let path = self.prepare(&surface, "dragPath", Some(selector), json!({ "to": to })).await?;
            let (from, to) = (point(&path, "point", &surface), point(&path, "end", &surface));
            let Some((from, to)) = from.zip(to) else {
                return Err(Failure::internal("the driver gave no path"));
            };
            if path["isDraggable"] == true {
                surface.step("dragAndDrop", json!({ "from": path["point"], "to": path["end"] })).await?;
                return Ok(
                    json!({ "dragged": true, "target": target(selector, &path), "input": "synthetic" }),
                );
            }
            let along = |step: u8| {
                let share = f64::from(step) / f64::from(DRAG_STEPS);
                Input::Move {
                    at: Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share },
                    dragging: true,
                }
            };
            let button = |at, down| Input::Button { at, down, button: Button::Left, count: 1 };
            let start = [Input::Move { at: from, dragging: false }, button(from, true)];
            surface
                .deliver(
                    start.into_iter().chain((1..=DRAG_STEPS).map(along)).chain([button(to, false)]).collect(),
                )
                .await?;
            Ok(json!({ "dragged": true, "target": target(selector, &path), "input": surface.input_kind() }))
        })
        .await
    }

    pub async fn press(&self, press: &OnElement<Press>) -> Outcome {
        let (selector, inputs) = (press.selector.optional()?, keys::chord(&press.own.key)?);
        let surface = self.page(selector).await?;
        self.act_in_turn(&surface, &press.acting, async {
            surface.pretend_focus().await?;
            let focused = self.prepare(&surface, "focus", selector, json!({ "keys": inputs.len() / 2 })).await?;
            surface.deliver(inputs).await?;
            Ok(json!({ "pressed": true, "target": { "element": focused["element"] }, "input": surface.input_kind() }))
        })
        .await
    }

    pub async fn type_text(&self, typing: &OnElement<Type>) -> Outcome {
        let (selector, Type { value: text, clear }) = (typing.selector.required()?, &typing.own);
        let surface = self.page(Some(selector)).await?;
        self.act_in_turn(&surface, &typing.acting, async {
            surface.pretend_focus().await?;
            let field = self
                .prepare(&surface, "field", Some(selector), json!({ "text": text, "clear": clear }))
                .await?;
            let (before, is_secret) =
                (field["before"].as_str().unwrap_or_default(), field["isSecret"] == true);
            if is_secret {
                self.daemon.secrets.learn(Secret { source: crate::new_id(), value: text.clone() });
            }
            let kind = enter_text(&surface, &field, text, *clear && !before.is_empty()).await?;

            // An app may reshape what is typed. One that leaves the field as it was has refused it.
            let is_wanted = |now: &str| now != before || (if *clear { now == text } else { text.is_empty() });
            let message = format!("{} did not take the text: its content is as before", element(&field));
            let content =
                self.confirm(&surface, "content", |now| now.as_str().is_some_and(is_wanted), message).await?;
            let mut reply = json!({ "typed": true, "target": target(selector, &field), "input": kind });
            let Some(mut content) = content.as_str().map(str::to_owned) else { return Ok(reply) };
            let kept = if *clear || field["isSetWhole"] == true { "" } else { before };
            let is_reshaped = content.strip_prefix(kept) != Some(text);
            crosspane_protocol::shorten::cut_text(&mut content, 200);
            if is_reshaped {
                let held =
                    if is_secret { "another text than was typed".into() } else { json!(content).to_string() };
                reply["note"] = format!("the field now holds {held}").into();
            }
            if !is_secret {
                reply["value"] = content.into();
            }
            Ok(reply)
        })
        .await
    }

    pub async fn select(&self, select: &OnElement<Select>) -> Outcome {
        let selector = select.selector.required()?;
        let surface = self.page(Some(selector)).await?;
        self.act_in_turn(&surface, &select.acting, async {
            let chosen = self.prepare(&surface, "choose", Some(selector), json!({ "values": select.own.values })).await?;
            let message = format!("{} put its old choice back", element(&chosen));
            self.confirm(&surface, "chosen", |now| *now == chosen["values"], message).await?;
            Ok(json!({ "selected": chosen["values"], "target": target(selector, &chosen), "input": "synthetic" }))
        })
        .await
    }

    pub async fn scroll(&self, scroll: &OnElement<Scroll>) -> Outcome {
        let selector = scroll.selector.optional()?;
        let Scroll { dx, dy, x, y } = scroll.own;
        if selector.is_none() && dx.unwrap_or(0) == 0 && dy.unwrap_or(0) == 0 && x.or(y).is_none() {
            return Err(
                Code::InvalidInput.because("give --dx or --dy, --x or --y, or an element to bring into view")
            );
        }
        let surface = self.page(selector).await?;
        self.act_in_turn(
            &surface,
            &scroll.acting,
            self.prepare(&surface, "scroll", selector, json!(scroll.own)),
        )
        .await
    }

    pub async fn upload(&self, upload: &OnElement<Upload>) -> Outcome {
        let (selector, paths) = (upload.selector.required()?, &upload.own.paths);
        let mut bytes = 0;
        for path in paths {
            let file = path.metadata().ok().filter(|file| file.is_file());
            bytes += file
                .ok_or_else(|| Code::InvalidInput.because(format!("{} is no file", path.display())))?
                .len();
        }
        let surface = self.page(Some(selector)).await?;
        if surface.hands != Hands::Cdp && bytes > MAX_UPLOAD_BYTES {
            return Err(Code::InvalidInput
                .because(format!("on Tauri an upload may be at most {MAX_UPLOAD_BYTES} bytes")));
        }
        self.act_in_turn(&surface, &upload.acting, async {
            let input = self.prepare(&surface, "fileInput", Some(selector), json!({ "count": paths.len() })).await?;
            if surface.hands == Hands::Cdp {
                let handle = surface.cdp("Runtime.evaluate", json!({ "expression": "__crosspane_driver__.subject" })).await?;
                surface.cdp("DOM.setFileInputFiles", json!({ "objectId": handle["result"]["objectId"], "files": paths })).await?;
            } else {
                let read = |path: &std::path::PathBuf| {
                    let content = std::fs::read(path).map_err(|error| Code::InvalidInput.because(format!("{}: {error}", path.display())))?;
                    let (name, kind) = (path.file_name().unwrap_or_default().to_string_lossy(), mime_guess::from_path(path).first_raw());
                    Ok(json!({ "name": name, "type": kind.unwrap_or_default(), "base64": BASE64_STANDARD.encode(content) }))
                };
                surface.step("setFiles", json!({ "files": paths.iter().map(read).collect::<Result<Vec<_>, Failure>>()? })).await?;
            }
            let kind = if surface.hands == Hands::Cdp { "real" } else { "synthetic" };
            Ok(json!({ "uploaded": paths.len(), "target": target(selector, &input), "input": kind }))
        })
        .await
    }

    async fn act_in_turn(
        &self,
        surface: &Surface<'a>,
        acting: &Acting,
        action: impl Future<Output = Outcome>,
    ) -> Outcome {
        let turn = tokio::time::timeout_at(self.deadline, self.daemon.turns.take(&surface.tab_id)).await;
        let _turn = turn.map_err(|_| {
            Code::Timeout.because(format!("another action is still under way in {}", surface.name))
        })?;
        self.act(surface, acting, action).await
    }

    /// Aims and sends, and aims again only if the input is known to have had no effect.
    async fn point_at(
        &self,
        surface: &Surface<'a>,
        selector: &Selector,
        args: Value,
        inputs: impl Fn(Point) -> Vec<Input>,
    ) -> Outcome {
        surface.pretend_focus().await?;
        let attempt = async || {
            let mut aimed = self.prepare(surface, "point", Some(selector), args.clone()).await?;
            if let Some(at) = point(&aimed, "point", surface) {
                aimed["spoiled"] = surface.deliver(inputs(at)).await?["spoiled"].take();
            }
            Ok(aimed)
        };
        Ok(until(self.deadline, attempt).await?)
    }

    /// Gives the app a moment to show that it took the action.
    async fn confirm(
        &self,
        surface: &Surface<'a>,
        step: &str,
        holds: impl Fn(&Value) -> bool,
        otherwise: String,
    ) -> Outcome {
        const PATIENCE: std::time::Duration = std::time::Duration::from_millis(500);
        let look = async || match surface.step(step, Value::Null).await {
            Ok(state) if state.is_null() || holds(&state) => Ok(state),
            Ok(_) => Err(Fault::NotYet(Code::ActionFailed.because(&otherwise))),
            // The page has moved on because of it.
            Err(Fault::PageGone(_)) => Ok(Value::Null),
            Err(_) if !surface.is_open() => Ok(Value::Null),
            Err(fault) => Err(fault),
        };
        Ok(until(tokio::time::Instant::now() + PATIENCE, look).await?)
    }
}

/// Returns which kind of input it used.
async fn enter_text(
    surface: &Surface<'_>,
    field: &Value,
    text: &str,
    erases: bool,
) -> Result<&'static str, Failure> {
    if field["isSetWhole"] == true {
        surface.step("setWhole", json!({ "text": text })).await?;
        return Ok("synthetic");
    }
    // No keyboard has a key for these.
    if text.chars().count() > MAX_KEYSTROKES || text.chars().any(|c| c.is_control() || c.len_utf16() > 1) {
        surface.step("insertText", json!({ "text": text })).await?;
        return Ok(surface.input_kind());
    }
    let inputs = if text.is_empty() && erases { keys::chord("Backspace")? } else { keys::typing(text) };
    if !inputs.is_empty() {
        surface.step("expectKeys", json!({ "keys": inputs.len() / 2 })).await?;
        let receipt = surface.deliver(inputs).await?;
        if let Some(other) = receipt["strayed"]["to"].as_str() {
            let typed = &receipt["strayed"]["after"];
            let message = format!(
                "the page moved the focus to {other} after {typed} characters; the rest was not typed"
            );
            return Err(Failure { retryable: false, ..Code::ActionFailed.because(message) });
        }
    }
    Ok(surface.input_kind())
}

fn clicks(at: Point, button: Button, count: u8) -> Vec<Input> {
    let presses =
        (1..=count).flat_map(|count| [true, false].map(|down| Input::Button { at, down, button, count }));
    std::iter::once(Input::Move { at, dragging: false }).chain(presses).collect()
}

/// GTK counts in the screen's pixels; the others in the page's.
fn point(aimed: &Value, key: &str, surface: &Surface) -> Option<Point> {
    let Point { x, y } = Point::deserialize(&aimed[key]).ok()?;
    let scale = if surface.hands == Hands::Gtk { aimed["zoom"].as_f64()? } else { 1.0 };
    Some(Point { x: x * scale, y: y * scale })
}

fn element(aimed: &Value) -> &str {
    aimed["element"].as_str().unwrap_or("the element")
}

fn target(selector: &Selector, aimed: &Value) -> Value {
    let mut target = json!({ "element": aimed["element"] });
    if let Some(id) = &selector.element_id {
        target["elementId"] = id.as_str().into();
    }
    target
}
