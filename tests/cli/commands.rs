//! The commands that only read a file, and their messages.

use super::*;

#[test]
fn info_counts_the_sample() {
    let info = rigscope("info assets/sample-faulty.glb --json", &[])
        .exits(0)
        .json();
    assert_eq!(
        (
            list(&info["skins"][0]["joints"]).len(),
            &info["clips"][1]["name"]
        ),
        (51, &"Elbow Bend".into())
    );
    let bad_sums: Vec<_> = list(&info["meshes"])
        .iter()
        .map(|mesh| &mesh["primitives"][0]["bad_sums"])
        .collect();
    assert_eq!(bad_sums, [0, 40, 0, 3, 0]);
}

#[test]
fn explain_adds_up_to_the_position_that_pose_gives() {
    let posed = rigscope("pose assets/sample.glb --clip Walk --time 0.4 --json", &[])
        .exits(0)
        .json();
    let working = rigscope(
        "explain assets/sample.glb --vertex 7000 --clip 0 --time 0.4 --json",
        &[],
    )
    .exits(0)
    .json();
    let shares = |axis: usize| {
        list(&working["influences"])
            .iter()
            .map(|each| each["share"][axis].as_f64().unwrap())
            .sum::<f64>()
            .into()
    };
    assert!(
        distance(
            &[0, 1, 2].map(shares),
            list(&posed["primitives"][0]["positions"][7000])
        ) < 1e-6
    );
}

#[test]
fn time_clamps_at_both_ends() {
    let at = |time: &str| {
        rigscope("pose assets/sample.glb --clip Walk --time {}", &[&time])
            .exits(0)
            .text()
    };
    assert!(at("-5") == at("0") && at("99") == at("100") && at("0") != at("99"));
}

#[test]
fn bad_usage_and_unreadable_files_exit_with_2_and_say_why() {
    for (words, cause) in [
        ("info absent.glb", "absent.glb: there is no such file"),
        ("info Cargo.toml", "neither GLB nor JSON"),
        (
            "pose assets/sample.glb --clip wlak",
            "The nearest: \"Walk\"",
        ),
        ("pose assets/sample.glb --time NaN", "expected a number"),
        (
            "explain assets/sample.glb --vertex 999999",
            "there is no vertex 999999",
        ),
        (
            "fix assets/sample.glb -o absent/out.glb",
            "cannot save absent/out.glb",
        ),
        #[cfg(all(feature = "gui", target_os = "linux"))]
        ("assets/sample.glb", "there is no display"),
        #[cfg(feature = "gui")]
        (
            "render assets/sample.glb -o absent/out.png --joint shin.l",
            "The nearest: \"Shin.L\"",
        ),
    ] {
        let errors = rigscope(words, &[]).exits(2).errors();
        assert!(errors.contains(cause), "{words}: {errors}");
    }
}

#[test]
fn fix_changes_only_weight_bytes_and_a_clean_file_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.glb");
    rigscope("fix assets/sample.glb -o {}", &[&out]).exits(0);
    assert!(
        std::fs::read(&out).unwrap() == std::fs::read(in_project("assets/sample.glb")).unwrap()
    );
    let report = rigscope(
        "fix assets/sample-faulty.glb -o {} --only weight-sum --json",
        &[&out],
    )
    .exits(0)
    .json();
    assert_eq!(list(&report["repaired"][0]["vertices"]).len(), 40);
    let before = std::fs::read(in_project("assets/sample-faulty.glb")).unwrap();
    let after = std::fs::read(&out).unwrap();
    let changed = before.iter().zip(&after).filter(|(a, b)| a != b).count();
    assert!(
        before.len() == after.len() && (40..=40 * 16).contains(&changed),
        "{changed}"
    );
}

#[test]
fn names_cannot_steer_the_terminal() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("names.gltf");
    std::fs::write(
        &path,
        r#"{"asset":{"version":"2.0"},"nodes":[{"name":"a\u001b[2Jb\nc"}],
            "skins":[{"joints":[0]}]}"#,
    )
    .unwrap();
    assert!(
        rigscope("info {}", &[&path])
            .exits(0)
            .text()
            .contains(r"a\u{1b}[2Jb\nc")
    );
    assert_eq!(
        rigscope("info {} --json", &[&path]).json()["skins"][0]["joints"][0]["name"],
        "a\u{1b}[2Jb\nc"
    );
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let mut command = Command::new(PROGRAM);
    command
        .args(["pose", "--json"])
        .arg(in_project("assets/sample.glb"))
        .stdout(std::process::Stdio::piped());
    let mut child = command.spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(child.wait().unwrap().code(), Some(0));
}

#[cfg(feature = "gui")]
#[test]
fn render_draws_each_mode_differently_at_the_size_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.png");
    let pictures = ["territory", "distribution", "joint", "clay"].map(|mode| {
        rigscope(
            "render assets/sample.glb -o {} --size 160x120 --joint Spine --mode {}",
            &[&out, &mode],
        )
        .exits(0);
        image::open(&out).unwrap().into_rgb8()
    });
    assert!(
        pictures
            .windows(2)
            .all(|pair| pair[0] != pair[1] && pair[0].dimensions() == (160, 120))
    );
}
