//! What scripts rely on: exit statuses, JSON, folders and repairs.

use super::*;

fn codes(findings: &Value) -> Vec<&str> {
    list(findings)
        .iter()
        .map(|finding| finding["code"].as_str().unwrap())
        .collect()
}

#[test]
fn check_ranks_findings_and_exits_by_their_severity() {
    let report = rigscope("check assets/sample-faulty.glb --json", &[])
        .exits(1)
        .json();
    let findings = &report["files"][0]["findings"];
    assert_eq!(
        codes(findings)[..4],
        ["unweighted", "stray-weight", "weight-sum", "hard-boundary"]
    );
    let stray = &findings[1];
    assert_eq!(
        (
            &stray["severity"],
            &stray["mesh"],
            list(&stray["vertices"]).len(),
            &stray["joints"][0]
        ),
        (&"warning".into(), &0.into(), 9, &"Thigh.R".into())
    );
    let at_worst = |file: &str| {
        rigscope(
            &format!(
                "pose assets/{file} --json --clip {} --time {}",
                stray["worst"]["clip"], stray["worst"]["time"]
            ),
            &[],
        )
        .json()
    };
    let [faulty, clean] = ["sample-faulty.glb", "sample.glb"]
        .map(|file| at_worst(file)["primitives"][0]["positions"].take());
    let off = list(&stray["vertices"])
        .iter()
        .map(|vertex| vertex.as_u64().unwrap() as usize)
        .map(|vertex| distance(list(&faulty[vertex]), list(&clean[vertex])))
        .fold(0.0, f64::max);
    assert!((off * 1000.0 - stray["damage_mm"].as_f64().unwrap()).abs() < 1.0);
    for (flags, status) in [
        ("", 0),
        ("--fail-on warning", 0),
        ("--fail-on info", 1),
        ("--fail-on warning --engine custom:2,largest", 1),
        ("--engine doom", 2),
    ] {
        assert!(
            !rigscope(&format!("check assets/sample.glb {flags}"), &[])
                .exits(status)
                .text()
                .contains('\x1b')
        );
    }
}

#[test]
fn check_searches_folders_and_goes_on_past_a_broken_file() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("b")).unwrap();
    std::fs::copy(
        in_project("assets/sample.glb"),
        folder.path().join("b/HERO.GLB"),
    )
    .unwrap();
    for name in ["a.glb", "notes.txt"] {
        std::fs::write(folder.path().join(name), "").unwrap();
    }
    let report = rigscope("check {} --json", &[&folder.path()])
        .exits(2)
        .json();
    let [broken, hero] = list(&report["files"]) else {
        panic!("{report}")
    };
    assert!(
        broken["error"].as_str().unwrap().contains("empty")
            && broken["findings"].is_null()
            && hero["findings"].is_array()
    );
}

#[test]
fn fix_reports_what_it_did_and_left_and_a_dry_run_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.glb");
    let plain = rigscope(
        "fix assets/sample-faulty.glb -o {} --dry-run --json",
        &[&out],
    )
    .exits(0)
    .json();
    assert_eq!(
        (
            codes(&plain["repaired"]),
            codes(&plain["unrepaired"]),
            out.exists()
        ),
        (
            vec!["weight-sum", "unweighted"],
            vec!["stray-weight", "hard-boundary"],
            false
        )
    );
    let limited = rigscope(
        "fix assets/sample-faulty.glb -o {} --all --limit 2 --json",
        &[&out],
    )
    .exits(0)
    .json();
    assert!(
        limited["limit"]["fit"]["rms_mm"].as_f64() < limited["limit"]["top"]["rms_mm"].as_f64()
    );
    let info = rigscope("info {} --json", &[&out]).json();
    assert_eq!(
        list(&info["meshes"][0]["primitives"][0]["influence_counts"]).len(),
        3
    );
    let bytes = std::fs::read(&out).unwrap();
    rigscope("fix {} -o {} --all --limit 2", &[&out, &out]).exits(0);
    assert!(std::fs::read(&out).unwrap() == bytes);
}

#[test]
fn diff_tells_the_twins_apart_until_the_weights_are_transferred() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.glb");
    let report = rigscope(
        "diff assets/sample.glb assets/sample-faulty.glb --json",
        &[],
    )
    .exits(1)
    .json();
    assert!(report["matched_by"] == "index" && list(&report["changed"][0]["vertices"]).len() > 52);
    rigscope(
        "diff assets/sample.glb assets/sample-faulty.glb --tolerance 5000",
        &[],
    )
    .exits(0);
    assert_eq!(
        rigscope(
            "transfer assets/sample.glb assets/sample-faulty.glb -o {} --json",
            &[&out]
        )
        .exits(0)
        .json()["copied"],
        29_591
    );
    assert!(
        rigscope("diff assets/sample.glb {} --tolerance 0.01", &[&out])
            .exits(0)
            .text()
            .contains("No weight changed")
    );
}

#[test]
fn every_command_has_examples_and_is_completed() {
    let script = rigscope("completions bash", &[]).exits(0).text();
    for command in [
        "info", "pose", "explain", "check", "fix", "diff", "transfer",
    ] {
        assert!(
            script.contains(command)
                && rigscope("{} --help", &[&command])
                    .exits(0)
                    .text()
                    .contains(&format!("  rigscope {command} "))
        );
    }
    assert_eq!(
        rigscope("--version", &[]).exits(0).text().trim(),
        concat!("rigscope ", env!("CARGO_PKG_VERSION"))
    );
}

#[test]
fn a_mistaken_command_is_named_and_not_the_word_after_it() {
    for (words, said) in [
        (
            "chekc assets",
            "`chekc` is not a command. Did you mean `check`?",
        ),
        (
            "validate assets --json",
            "`validate` is not a command. `rigscope --help` lists them",
        ),
        (
            "assets/sample.glb check",
            "A command comes first: `rigscope check assets/sample.glb`",
        ),
        (
            "check --no-such-flag assets",
            "unexpected argument '--no-such-flag'",
        ),
    ] {
        let errors = rigscope(words, &[]).exits(2).errors();
        assert!(errors.contains(said), "{errors}");
    }
    assert!(
        rigscope("assets/sample.glb --help", &[])
            .exits(0)
            .text()
            .contains("Examples:")
    );
}
