//! The facts about each engine.

use super::{
    Anchor, BeyondLimit, Engine, JointLimit, Keeps, Loader, Rescales, Rotations, Unweighted,
};
use crate::model::Feature;

pub const ENGINES: [Engine; 13] = [
    Engine::GLTF,
    Engine::THREE_JS,
    Engine::BABYLON,
    PLAYCANVAS,
    FILAMENT,
    BEVY,
    GODOT,
    UNITY,
    UNREAL,
    ROBLOX,
    directxtk("directxtk-1", 1),
    directxtk("directxtk-2", 2),
    directxtk("directxtk-4", 4),
];

const LOADS_ANYTHING: Loader = Loader {
    lacks: &[],
    known_extensions: None,
    is_strict: false,
    most_morph_targets: None,
    hangs_on_zero_floats: false,
};

impl Engine {
    /// The specification's arithmetic, on the weights as stored.
    pub const GLTF: Self = Self {
        name: "gltf",
        label: "glTF",
        influences: None,
        keeps: Keeps::First,
        rescales: Rescales::Never,
        unweighted: Unweighted::Collapses,
        anchor: Anchor::World,
        rotations: Rotations::Slerp,
        is_real: false,
        resets_nothing: false,
        plays_extensions: true,
        culls_by_fixed_box: false,
        finds_nodes_by_name: false,
        forbids_root_weights: false,
        joints: None,
        loader: LOADS_ANYTHING,
        unconfirmed: None,
    };

    /// The true result, as a modelling tool shows it: every influence, rescaled to total 1.
    pub const AS_AUTHORED: Self = Self {
        label: "the true result",
        rescales: Rescales::Absolute,
        ..Self::GLTF
    };

    pub const THREE_JS: Self = Self {
        name: "threejs",
        label: "three.js",
        rescales: Rescales::AbsoluteRounded,
        unweighted: Unweighted::FollowsFirstSlot,
        anchor: Anchor::MeshNode,
        rotations: Rotations::RawSlerp {
            normalizes_close_keys: true,
        },
        plays_extensions: false,
        culls_by_fixed_box: true,
        ..FIRST_FOUR
    };

    pub const BABYLON: Self = Self {
        name: "babylon",
        resets_nothing: true,
        label: "Babylon.js",
        influences: Some(8),
        rescales: Rescales::Signed,
        unweighted: Unweighted::Vanishes,
        rotations: Rotations::RawSlerp {
            normalizes_close_keys: false,
        },
        culls_by_fixed_box: true,
        loader: Loader {
            lacks: &[Feature::MeshoptKhr],
            ..LOADS_ANYTHING
        },
        ..FIRST_FOUR
    };

    pub(super) const CUSTOM_NAME: &str = "custom";

    /// An engine that the user describes, and that otherwise follows the specification.
    pub fn custom(influences: usize, keeps: Keeps, rescales: bool) -> Self {
        Self {
            name: Self::CUSTOM_NAME,
            label: "Custom",
            influences: Some(influences),
            keeps,
            rescales: if rescales {
                Rescales::Absolute
            } else {
                Rescales::Never
            },
            ..Self::GLTF
        }
    }
}

/// What most real engines do: they read the first four weights of a vertex.
const FIRST_FOUR: Engine = Engine {
    influences: Some(4),
    is_real: true,
    ..Engine::GLTF
};

const PLAYCANVAS: Engine = Engine {
    name: "playcanvas",
    label: "PlayCanvas",
    rescales: Rescales::Signed,
    unweighted: Unweighted::Vanishes,
    rotations: Rotations::NormalizedLerp,
    plays_extensions: false,
    loader: Loader {
        lacks: &[Feature::NodePointers],
        ..LOADS_ANYTHING
    },
    ..FIRST_FOUR
};

const FILAMENT: Engine = Engine {
    name: "filament",
    resets_nothing: true,
    label: "Filament",
    rescales: Rescales::SignedFloats,
    unweighted: Unweighted::Vanishes,
    anchor: Anchor::MeshNode,
    plays_extensions: false,
    culls_by_fixed_box: true,
    joints: Some(JointLimit {
        most: 256,
        beyond: BeyondLimit::Aborts,
    }),
    loader: Loader {
        hangs_on_zero_floats: true,
        ..LOADS_ANYTHING
    },
    unconfirmed: Some("cubic keys, which it plays differently"),
    ..FIRST_FOUR
};

const BEVY: Engine = Engine {
    name: "bevy",
    resets_nothing: true,
    label: "Bevy",
    rotations: Rotations::RawSlerp {
        normalizes_close_keys: true,
    },
    plays_extensions: false,
    finds_nodes_by_name: true,
    joints: Some(JointLimit {
        most: 256,
        beyond: BeyondLimit::FailsOnWebGl,
    }),
    loader: Loader {
        lacks: &[
            Feature::Draco,
            Feature::MeshoptExt,
            Feature::MeshoptKhr,
            Feature::Quantization,
            Feature::WebpTextures,
            Feature::Ktx2Textures,
            Feature::NodePointers,
            Feature::EmptyAccessors,
            Feature::JpegTextures,
            Feature::FansAndLoops,
        ],
        is_strict: true,
        known_extensions: Some(&[
            "KHR_lights_punctual",
            "KHR_materials_emissive_strength",
            "KHR_materials_ior",
            "KHR_materials_transmission",
            "KHR_materials_unlit",
            "KHR_texture_transform",
        ]),
        most_morph_targets: Some(256),
        hangs_on_zero_floats: false,
    },
    ..FIRST_FOUR
};

const GODOT: Engine = Engine {
    name: "godot",
    label: "Godot",
    influences: Some(8),
    rescales: Rescales::PositiveClamped,
    anchor: Anchor::Skeleton,
    rotations: Rotations::Baked {
        frames_per_second: 30,
    },
    loader: Loader {
        lacks: &[
            Feature::Draco,
            Feature::MeshoptExt,
            Feature::MeshoptKhr,
            Feature::Quantization,
            Feature::FansAndLoops,
        ],
        known_extensions: Some(&[
            "GODOT_single_root",
            "KHR_animation_pointer",
            "KHR_lights_punctual",
            "KHR_materials_emissive_strength",
            "KHR_materials_pbrSpecularGlossiness",
            "KHR_materials_unlit",
            "KHR_node_visibility",
            "KHR_texture_transform",
            "OMI_collider",
            "OMI_physics_body",
            "OMI_physics_shape",
        ]),
        ..LOADS_ANYTHING
    },
    ..FIRST_FOUR
};

/// Unity as it imports with glTFast in the editor, with the packages for Draco, KTX2 and meshopt.
const UNITY: Engine = Engine {
    name: "unity",
    label: "Unity",
    rescales: Rescales::Signed,
    anchor: Anchor::Model,
    rotations: Rotations::NormalizedLerp,
    plays_extensions: false,
    loader: Loader {
        lacks: &[
            Feature::MeshoptKhr,
            Feature::WebpTextures,
            Feature::SparseData,
            Feature::RequiredPointers,
        ],
        known_extensions: Some(&[
            "EXT_mesh_gpu_instancing",
            "KHR_lights_punctual",
            "KHR_materials_clearcoat",
            "KHR_materials_pbrSpecularGlossiness",
            "KHR_materials_transmission",
            "KHR_materials_unlit",
            "KHR_materials_variants",
            "KHR_texture_transform",
        ]),
        ..LOADS_ANYTHING
    },
    unconfirmed: Some("where a vertex without weight goes, and how cubic keys are played"),
    ..FIRST_FOUR
};

const UNREAL: Engine = Engine {
    name: "unreal",
    label: "Unreal",
    influences: Some(12),
    keeps: Keeps::Largest,
    rescales: Rescales::Signed,
    unweighted: Unweighted::FollowsJointZero,
    unconfirmed: Some("everything but the number of weights, which is second-hand"),
    ..FIRST_FOUR
};

const ROBLOX: Engine = Engine {
    name: "roblox",
    label: "Roblox",
    keeps: Keeps::Largest,
    rescales: Rescales::Signed,
    anchor: Anchor::Model,
    forbids_root_weights: true,
    unconfirmed: Some("everything but the number of weights and that the root may have none"),
    ..FIRST_FOUR
};

const fn directxtk(name: &'static str, influences: usize) -> Engine {
    Engine {
        name,
        label: "DirectXTK",
        influences: Some(influences),
        anchor: Anchor::Model,
        joints: Some(JointLimit {
            most: 72,
            beyond: BeyondLimit::CannotBeDrawn,
        }),
        unconfirmed: Some("how clips are played, since it has no glTF loader of its own"),
        ..FIRST_FOUR
    }
}
