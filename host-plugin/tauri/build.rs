fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A release profile may keep debug assertions on, so the profile itself must be asked too.
    println!("cargo::rustc-check-cfg=cfg(release_profile)");
    if std::env::var("PROFILE").is_ok_and(|profile| profile == "release") {
        println!("cargo::rustc-cfg=release_profile");
    }
    // The usual `tauri-plugin` crate would do this too. But an app that has no other plugin would get
    // its newest release, and that can move the app's Tauri.
    println!("cargo::rerun-if-changed=permissions");
    let out_dir = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    tauri_utils::acl::build::define_permissions(
        "permissions/*.toml",
        env!("CARGO_PKG_NAME"),
        &out_dir,
        |_| true,
    )?;
    Ok(())
}
