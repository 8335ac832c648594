//! The commands look at the result of their edits, and `check` at what the skin does.

use super::model::findings;
use super::*;

#[test]
fn an_edit_that_tears_the_skin_is_written_only_by_force_and_is_then_found() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.glb");
    // The left shin's skin then follows the right arm.
    let edit = "weights assets/sample.glb -o {} --move Shin.L=Hand.R";
    let text = rigscope(edit, &[&out]).exits(1).text();
    assert!(
        text.starts_with("This edit harms the skin. The skin between"),
        "{text}"
    );
    assert!(
        text.trim_end().ends_with("add --force.") && !out.exists(),
        "{text}"
    );

    let report = rigscope(&format!("{edit} --force --json"), &[&out])
        .exits(0)
        .json();
    assert_eq!(list(&report["symptoms"]["before"]).len(), 0);
    let worst = &report["symptoms"]["after"][0];
    assert_eq!(worst["kind"], "tears");
    assert!(list(&worst["joints"]).contains(&"Hand.R".into()), "{worst}");
    assert_eq!(
        rigscope("check {} --json", &[&out]).json()["files"][0]["fine"],
        false
    );
}

#[test]
fn keys_that_blow_a_limb_up_are_a_distortion_whose_suspect_is_the_clip() {
    let mut model = super::model::Model::sample();
    let times = model.add_floats(&[[0.0], [1.0]]);
    let scales = model.add_floats(&[[1.0; 3], [12.0; 3]]);
    let target = serde_json::json!({"node": model.node_index("Shin.L"), "path": "scale"});
    let clip = serde_json::json!({
        "name": "Swell",
        "samplers": [{"input": times, "output": scales}],
        "channels": [{"sampler": 0, "target": target}],
    });
    let clip = model.push("animations", clip);
    let folder = tempfile::tempdir().unwrap();
    let file = model.write(folder.path().join("swollen.glb"));

    let [found] = &findings(&file, "gltf", "distortion")[..] else {
        panic!("{}", rigscope("check {}", &[&file]).text());
    };
    assert_eq!(found["suspect"], "clip");
    assert_eq!(found["worst"]["clip"], clip);
    assert_eq!(found["worst"]["time"], 1.0);
    let vertex = "explain {} --mesh {} --vertex {} --json";
    let place = [&found["mesh"], &found["vertices"][0]].map(Value::to_string);
    assert_eq!(
        rigscope(vertex, &[&file, &place[0], &place[1]]).json()["blame"],
        "clip"
    );
}

#[test]
fn a_key_after_the_end_of_a_clip_is_measured_where_it_acts() {
    let edit = "clips assets/sample.glb --clip Walk --set-key Thigh.L@5=80,0,0 --dry-run --json";
    let report = rigscope(edit, &[]).json();
    assert_eq!(report["worst"]["time"], 5.0);
    assert!(report["worst_mm"].as_f64().unwrap() > 500.0, "{report}");
}

#[cfg(feature = "gui")]
#[test]
fn a_sheet_holds_different_frames_and_each_view_differs() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.png");
    let draw = |flags: &str| {
        rigscope(
            &format!("render assets/sample.glb -o {{}} --size 360x120 {flags}"),
            &[&out],
        )
        .exits(0);
        image::open(&out).unwrap().into_rgb8()
    };
    let sheet = draw("--clip Walk --sheet 4 --view left");
    assert_eq!(sheet.dimensions(), (360, 120));
    let tile = |at: u32| image::imageops::crop_imm(&sheet, at * 90, 0, 90, 120).to_image();
    assert!(tile(0) != tile(1) && tile(1) != tile(2));
    let left = draw("--view left");
    assert!(left == draw("--view 90,0") && left != draw("--view front"));
    rigscope("render assets/sample.glb -o {} --sheet 4", &[&out]).exits(2);
}

/// Mesa's software driver loses 5 MiB on each frame if a shader tempts it to compile anew.
#[cfg(target_os = "linux")]
#[test]
fn drawing_more_frames_takes_no_more_memory() {
    let folder = tempfile::tempdir().unwrap();
    let peak_kib = |frames: &str| {
        let mut child = std::process::Command::new(PROGRAM)
            .args([
                "render", "--clip", "0", "--size", "64x64", "--sheet", frames, "-o",
            ])
            .args([
                folder.path().join("out.png"),
                in_project("assets/first-sample.glb"),
            ])
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap();
        let mut peak = None;
        while child.try_wait().unwrap().is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
            let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
            peak =
                peak.max(line.and_then(|line| line.split_whitespace().next()?.parse::<u32>().ok()));
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        assert!(child.wait().unwrap().success());
        peak.unwrap()
    };
    assert!(peak_kib("64") < peak_kib("32") + 80 * 1024);
}

#[test]
fn removing_a_shin_parts_the_thigh_from_the_foot_though_no_edge_of_the_dense_mesh_grows_much() {
    let report = rigscope(
        "skeleton assets/sample.glb --remove Shin.L --dry-run --json",
        &[],
    )
    .exits(1)
    .json();
    assert_eq!(report["symptoms"]["after"][0]["kind"], "comes-apart");
}

#[test]
fn fix_counts_the_edges_that_a_limit_of_one_influence_overstretches() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.glb");
    let report = rigscope(
        "fix assets/sample.glb --limit 1 --limit-method top -o {} --json",
        &[&out],
    )
    .json();
    let [before, after] = [0, 1].map(|at| {
        report["symptoms"]["overstretched_edges"][at]
            .as_u64()
            .unwrap()
    });
    assert!(2 * after > 3 * before, "{report}");
    assert_eq!(out.exists(), list(&report["symptoms"]["after"]).is_empty());
}
