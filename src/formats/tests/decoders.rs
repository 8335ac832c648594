//! Tests the decoders on one tube that `scripts/make-fixtures` put through each encoder. These
//! tests need no corpus.

use super::corpus::{assert_three_js_agrees, validate};
use super::*;
use crate::animation::{Method, Pose, PoseSource, Posed};

const PACKED: [&str; 4] = [
    "tube-draco",
    "tube-draco-sequential",
    "tube-meshopt",
    "tube-quantized",
];

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures")
        .join(name)
        .with_extension("glb")
}

/// Encoders reorder vertices, so each is compared with the nearest.
#[track_caller]
fn assert_poses_like_the_plain_tube(path: &Path) {
    let [plain, own] = [&fixture("tube"), path].map(|path| {
        let scene = open(path).unwrap().scene;
        assert_eq!(
            (
                scene.rig.vertex_count(),
                scene.rig.surfaces[0].triangles().count()
            ),
            (104, 192)
        );
        let source = PoseSource::Clip {
            clip: 0,
            time_secs: 0.8,
        };
        let pose = Pose::new(&scene.rig, source);
        Posed::new(&scene, &pose, Method::Lbs).parts.concat()
    });
    // A weight in 8 bits is off by 0.002, and the bones' points are up to a metre apart.
    assert!(
        plain
            .iter()
            .all(|point| own.iter().any(|other| other.distance(*point) < 3e-3)),
        "{path:?}"
    );
}

#[test]
fn every_decoder_gives_the_plain_tube_and_so_does_storing_it_plainly() {
    let folder = tempfile::tempdir().unwrap();
    let unpacked = PACKED.map(|name| {
        assert_poses_like_the_plain_tube(&fixture(name));
        let Opened {
            document, scene, ..
        } = open(&fixture(name)).unwrap();
        let features = Vec::from_iter(scene.rig.storage.features.iter().copied());
        assert!(!features.is_empty());
        let path = folder.path().join(name).with_extension("glb");
        document
            .save(
                &scene.with_rig(|rig| rig.store_plainly(&features)),
                &path,
                Overwrite::Always,
            )
            .unwrap();
        assert_poses_like_the_plain_tube(&path);
        path
    });
    assert_eq!(
        validate(&unpacked),
        vec![serde_json::json!({}); PACKED.len()]
    );
}

#[test]
fn three_js_poses_the_tubes_and_the_sample_as_rigscope_does() {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/sample.glb");
    let files = [
        fixture("tube"),
        fixture("tube-meshopt"),
        fixture("tube-quantized"),
        sample,
    ];
    assert_three_js_agrees(&files.map(|path| (path.clone(), open(&path).unwrap().scene)));
}

#[test]
fn draco_weights_keep_the_type_of_their_stream_whatever_the_accessor_declares() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("misdeclared.gltf");
    let Opened {
        document, scene, ..
    } = open(&fixture("tube-draco")).unwrap();
    document.save(&scene, &path, Overwrite::Always).unwrap();
    let mut root = json_of(&path);
    let weights =
        json::index(&root["meshes"][0]["primitives"][0]["attributes"]["WEIGHTS_0"]).unwrap();
    root["accessors"][weights]["componentType"] = 5125.into();
    std::fs::write(&path, root.to_string()).unwrap();
    let Opened {
        document,
        mut scene,
        ..
    } = open(&path).unwrap();
    edit(
        &mut scene,
        SurfaceId(0),
        VertexIndex(0),
        &[(0, 0.75), (1, 0.25)],
    );
    document
        .save(&scene, &path, Overwrite::IfUnchanged)
        .unwrap();
    assert_eq!(
        open(&path).unwrap().scene.weights[0].row(VertexIndex(0)),
        row(&[(0, 0.75), (1, 0.25)])
    );
}

#[test]
fn a_second_save_of_a_draco_file_patches_what_the_first_one_wrote() {
    let Opened {
        mut document,
        mut scene,
        ..
    } = open(&fixture("tube-draco")).unwrap();
    let path = tempfile::NamedTempFile::with_suffix(".glb")
        .unwrap()
        .into_temp_path();
    // The first row is unsorted and off by a little, as a coarser grid would leave it. The first
    // save mends that in the file alone.
    for weights in [[0.25, 0.749], [0.375, 0.625]] {
        Arc::make_mut(&mut scene.weights[0])
            .set_row(VertexIndex(7), &row(&[(1, weights[0]), (2, weights[1])]));
        document.save(&scene, &path, Overwrite::Always).unwrap();
        document = document.after_save(&path).unwrap();
    }
    assert_eq!(
        open(&path).unwrap().scene.weights[0].row(VertexIndex(7)),
        row(&[(1, 0.375), (2, 0.625)])
    );
}
