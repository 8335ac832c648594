//! `convert` and `report`.

use super::*;

#[test]
fn an_fbx_and_its_conversion_do_not_differ() {
    let folder = tempfile::tempdir().unwrap();
    let glb = folder.path().join("arm.glb");
    rigscope("convert tests/fixtures/arm.fbx -o {} --dry-run", &[&glb]).exits(0);
    assert!(!glb.exists());
    assert_eq!(
        rigscope("convert tests/fixtures/arm.fbx -o {} --json", &[&glb])
            .exits(0)
            .json()["worst_mm"],
        0.0
    );
    let difference = rigscope(
        "diff tests/fixtures/arm.fbx {} --json --tolerance 0",
        &[&glb],
    )
    .exits(0)
    .json();
    assert_eq!(
        (&difference["matched_vertices"], &difference["shared_clips"]),
        (&6.into(), &1.into())
    );
}

fn page(flags: &str, file: &Path) -> String {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("report.html");
    rigscope(&format!("report {{}} -o {{}} {flags}"), &[&file, &out]).exits(0);
    std::fs::read_to_string(out).unwrap()
}

#[test]
fn a_report_has_every_finding_and_needs_nothing_else() {
    let file = in_project("assets/sample-faulty.glb");
    let html = page("--engine bevy", &file);
    let checked = rigscope("check {} --engine bevy --json", &[&file]).json();
    assert!(html.contains(checked["files"][0]["summary"].as_str().unwrap()));
    for finding in list(&checked["files"][0]["findings"]) {
        assert!(
            ["message", "why", "cure"]
                .iter()
                .all(|part| html.contains(finding[part].as_str().unwrap())),
            "{finding}"
        );
    }
    assert!(
        html.contains("is gone afterwards")
            && html.contains("PlayCanvas")
            && html.len() < 5_000_000
    );
    assert!(html.contains("DirectXTK with 2 a vertex"));
    assert!(!html.contains("<script") && !html.contains("http:") && !html.contains("https:"));
    let pictures = html.matches("<img src=\"data:image/jpeg").count();
    assert_eq!(
        (pictures >= 10, html.contains("has no pictures")),
        (cfg!(feature = "gui"), !cfg!(feature = "gui"))
    );
    assert!(page("--after assets/sample.glb", &file).contains("The verdict on sample.glb"));
}

#[test]
fn both_elbows_lose_volume_and_a_report_gives_the_cause_once() {
    let html = page("", &in_project("assets/sample.glb"));
    assert_eq!(
        ["keeps as little as", "Linear blending cuts"].map(|words| html.matches(words).count()),
        [2, 1]
    );
}

#[test]
fn names_stay_text_in_a_report_and_it_never_replaces_the_model() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a&b.fbx");
    let arm = std::fs::read_to_string(in_project("tests/fixtures/arm.fbx")).unwrap();
    std::fs::write(
        &file,
        arm.replace("Elbow", "<script>x</script>")
            .replace("Shoulder", "<script>y"),
    )
    .unwrap();
    let html = page("", &file);
    assert!(
        html.contains("&lt;script&gt;")
            && html.contains("a&amp;b.fbx")
            && !html.contains("<script")
    );
    rigscope("report {} -o {}", &[&file, &file]).exits(2);
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_driver_a_report_says_that_it_has_no_pictures() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("report.html");
    let mut command = Command::new(PROGRAM);
    command
        .arg("report")
        .arg(in_project("assets/sample.glb"))
        .arg("-o")
        .arg(&out)
        .env("WGPU_BACKEND", "metal");
    assert!(
        Run(command.output().unwrap())
            .exits(0)
            .text()
            .contains("The report has no pictures")
    );
    assert!(
        std::fs::read_to_string(out)
            .unwrap()
            .contains("The report has no pictures")
    );
}
