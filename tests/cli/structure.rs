//! The cures and edits that change more than weights.

use super::*;

#[test]
fn fix_renames_a_bone_a_mesh_and_a_clip_and_refuses_a_name_that_is_taken() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.glb");
    let before = rigscope("info assets/sample.glb --json", &[]).json();
    let mesh = format!("{}=Skin", before["meshes"][0]["name"].as_str().unwrap());
    let words = "fix assets/sample.glb -o {} --json --rename-bone Shin.L=Calf.L --rename-clip Walk=Stroll --rename-mesh {}";
    assert_eq!(list(&rigscope(words, &[&out, &mesh]).exits(0).json()["renamed"]).len(), 3);
    let after = rigscope("info {} --json", &[&out]).json();
    assert_eq!(after["meshes"][0]["name"], "Skin");
    let text = after.to_string();
    assert!(text.contains("Calf.L") && text.contains("Stroll") && !text.contains("Shin.L"));

    let refused = folder.path().join("refused.glb");
    let run = rigscope("fix assets/sample.glb -o {} --rename-bone Shin.L=Shin.R", &[&refused]).exits(2);
    assert!(run.errors().contains("has that name") && !refused.exists());
}

#[test]
#[ignore = "needs the corpus"]
fn after_fix_all_every_published_file_passes_check() {
    let folder = tempfile::tempdir().unwrap();
    let published =
        ["characters", "edge-cases", "asset-generator", "reports/mannequin-centimetres.glb"].map(corpus);
    let checked = rigscope("check {} {} {} {} --json", &published.each_ref().map(|path| path as _)).json();
    let mut failing = Vec::new();
    for file in list(&checked["files"]) {
        let codes: Vec<&str> = errors_of(file).collect();
        if codes.is_empty() {
            continue;
        }
        let path = Path::new(file["path"].as_str().unwrap());
        let out = folder.path().join(path.file_name().unwrap());
        rigscope("fix {} -o {} --all", &[&path, &out]).exits(0);
        let left = rigscope("check {} --json", &[&out]).json();
        failing.extend(errors_of(&left["files"][0]).map(|code| format!("{code} in {}", path.display())));
    }
    assert_eq!(failing, [""; 0]);
}

fn errors_of(file: &Value) -> impl Iterator<Item = &str> {
    let errors = list(&file["findings"]).iter().filter(|finding| finding["severity"] == "error");
    errors.map(|finding| finding["code"].as_str().unwrap())
}
