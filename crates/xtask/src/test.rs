use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{apps, bundle, notices, setup, target_dir};

/// The end-to-end suite tests these, and `cargo test` would compile Tauri a second time for them.
const TAURI_PACKAGES: [&str; 3] = ["tauri-plugin-crosspane", "quotation", "fixture"];

pub fn all(shell: &Shell) -> Result<()> {
    setup::all(shell)?;
    setup::linters(shell)?;
    bundle::check_fresh(shell)?;
    notices::check_fresh(shell)?;
    cmd!(shell, "cargo fmt --all --check").run()?;
    cmd!(shell, "npx biome ci --error-on-warnings").run()?;
    cmd!(shell, "npx tsc").run()?;
    // The fixture has its pages compiled in.
    apps::build_pages(shell, apps::FIXTURE_PAGES)?;
    cmd!(shell, "cargo clippy --locked --workspace --all-targets --all-features -- -D warnings").run()?;
    let excluded = TAURI_PACKAGES.map(|package| format!("--exclude={package}"));
    cmd!(shell, "cargo test --locked --workspace {excluded...}").run()?;
    // Verifying would compile every crate once more, so it is left to the release workflow.
    cmd!(shell, "cargo package --locked --workspace --no-verify --allow-dirty --quiet").run()?;
    end_to_end(shell, &[])
}

pub fn end_to_end(shell: &Shell, arguments: &[&str]) -> Result<()> {
    setup::all(shell)?;
    apps::cli(shell)?;
    apps::fixture(shell)?;
    apps::fixture_on_oldest_tauri(shell)?;
    apps::build_main_process(shell, "tests/fixtures/electron")?;
    apps::quotation(shell)?;
    apps::electron_quotation(shell)?;
    setup::chromium(shell)?;
    setup::agents(shell)?;
    setup::templates(shell)?;
    // For the programs that read the exports.
    setup::system_packages(shell, &["python3-pip", "python3-dev", "openssl"])?;
    let vitest = apps::under_xvfb(shell, "npx").args(["vitest", "run", "--root", "tests"]).args(arguments);
    Ok(vitest.env("CARGO_TARGET_DIR", target_dir()).run()?)
}
