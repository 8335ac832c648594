//! Many files at once, and findings that a team accepts.

use super::*;

fn place(folder: &Path, name: &str, source: &str) {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::copy(in_project(source), path).unwrap();
}

#[test]
fn a_folder_keeps_its_layout_and_a_bad_file_stops_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (models, out) = (folder.path(), folder.path().join("fixed"));
    place(models, "broken.glb", "Cargo.toml");
    place(models, "cast/hero.glb", "assets/sample-faulty.glb");
    place(models, "cast/hero.fbx", "tests/fixtures/arm.fbx");
    place(models, "arm.fbx", "tests/fixtures/arm.fbx");
    place(models, "fine.glb", "assets/sample.glb");
    rigscope("fix {} --out-dir {} --dry-run", &[&models, &out]).exits(2);
    assert!(!out.exists());
    let first = rigscope("fix {} --out-dir {} --all", &[&models, &out]).exits(2);
    assert!(
        first
            .text()
            .contains("5 files: 3 repaired, 1 unchanged, 1 failed."),
        "{}",
        first.text()
    );
    assert!(first.errors().contains("broken.glb"));

    let again = rigscope("fix {} --out-dir {} --all --json", &[&models, &out])
        .exits(2)
        .json();
    let outputs = list(&again["files"])
        .iter()
        .filter_map(|file| file["output"].as_str())
        .map(PathBuf::from);
    assert!(outputs.eq(
        ["arm.glb", "cast/hero.fbx.glb", "cast/hero.glb", "fine.glb"].map(|name| out.join(name))
    ));
    let alone = folder.path().join("alone.tmp");
    rigscope("fix assets/sample-faulty.glb --all -o {}", &[&alone]).exits(0);
    assert!(std::fs::read(alone).unwrap() == std::fs::read(out.join("cast/hero.glb")).unwrap());
}

#[test]
fn no_two_inputs_claim_one_output_and_no_output_replaces_another_input() {
    let folder = tempfile::tempdir().unwrap();
    place(folder.path(), "a/hero.glb", "assets/sample.glb");
    place(folder.path(), "b/hero.glb", "assets/sample-faulty.glb");
    let [a, b, out] = ["a", "b", "out"].map(|name| folder.path().join(name));
    let holds = |folder: &Path, source| {
        std::fs::read(folder.join("hero.glb")).unwrap()
            == std::fs::read(in_project(source)).unwrap()
    };
    assert!(
        rigscope("fix {} {} --out-dir {}", &[&a, &b, &out])
            .exits(2)
            .errors()
            .contains("is already the output of")
    );
    assert!(holds(&out, "assets/sample.glb"));
    assert!(
        rigscope("fix {} {} --out-dir {}", &[&b, &a, &a])
            .exits(2)
            .errors()
            .contains("would replace the input")
    );
    assert!(holds(&a, "assets/sample.glb"));
    assert!(
        rigscope("fix {} {} --out-dir {}", &[&a, &a.join("hero.glb"), &out])
            .exits(0)
            .text()
            .contains("1 file:")
    );
    assert!(
        rigscope("fix {} -o {}", &[&a, &out])
            .exits(2)
            .errors()
            .contains("--out-dir")
    );
}

#[test]
fn ignored_codes_do_not_fail_a_check() {
    let check = |codes: &str| {
        rigscope(
            &format!("check assets/sample-faulty.glb --json --ignore {codes}"),
            &[],
        )
    };
    check("unweighted").exits(1);
    let report = check("unweighted,weight-sum").exits(0).json();
    let file = &report["files"][0];
    assert_eq!(
        (&file["findings"][0]["code"], &file["ignored"][0]["code"]),
        (&"stray-weight".into(), &"unweighted".into())
    );
    assert!(
        check("weight-summ")
            .exits(2)
            .errors()
            .contains("weight-sum'")
    );
}
