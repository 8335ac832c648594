//! Saves that the system itself cuts short.

use super::*;

/// Past a limit on file size, a write fails as on a full disk if the signal is ignored, and kills
/// if not.
#[test]
fn a_save_that_runs_out_of_room_or_is_killed_mid_write_leaves_the_model_whole() {
    for (name, trap) in ["model.glb", "model.gltf"]
        .into_iter()
        .flat_map(|name| ["trap '' XFSZ;", ""].map(|trap| (name, trap)))
    {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        rigscope(
            "fix assets/sample-faulty.glb --only joint-range -o {}",
            &[&path],
        )
        .exits(0);
        let described = || rigscope("info {} --json", &[&path]).exits(0).json();
        let before = described();
        let script = format!(r#"{trap} ulimit -c 0; ulimit -f 200; exec "$0" fix "$1" -o "$1""#);
        let run = Run(Command::new("sh")
            .args(["-c", &script, PROGRAM])
            .arg(&path)
            .output()
            .unwrap());
        assert_eq!(
            run.0.status.code(),
            (!trap.is_empty()).then_some(2),
            "{}",
            run.errors()
        );
        assert_eq!(described(), before);
        rigscope("fix {} -o {}", &[&path, &path]).exits(0);
        assert_ne!(described(), before);
    }
}
