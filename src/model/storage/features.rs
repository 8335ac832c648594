//! How a file stores its data, as far as that decides whether an engine loads it.

use crate::model::MeshId;
use std::collections::BTreeSet;

/// A way of storing data that some loaders lack, and that a save can replace with plain glTF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    Draco,
    MeshoptExt,
    MeshoptKhr,
    Quantization,
    WebpTextures,
    Ktx2Textures,
    /// Channels that name a node's transform or morph weights by a JSON pointer.
    NodePointers,
    /// Accessors with neither a buffer view nor sparse data, which glTF reads as zeros.
    EmptyAccessors,
    JpegTextures,
    FansAndLoops,
    /// Sparse accessors, other than those of morph targets and of positions over a buffer view.
    SparseData,
    /// `KHR_animation_pointer` is among the required extensions, and some of its channels have a
    /// plain form.
    RequiredPointers,
}

impl Feature {
    /// The features that a file announces in `extensionsRequired`, with their names there.
    pub const EXTENSIONS: [(Self, &str); 6] = [
        (Self::Draco, "KHR_draco_mesh_compression"),
        (Self::MeshoptExt, "EXT_meshopt_compression"),
        (Self::MeshoptKhr, "KHR_meshopt_compression"),
        (Self::Quantization, "KHR_mesh_quantization"),
        (Self::WebpTextures, "EXT_texture_webp"),
        (Self::Ktx2Textures, "KHR_texture_basisu"),
    ];

    pub fn extension(self) -> Option<&'static str> {
        Self::EXTENSIONS
            .into_iter()
            .find(|&(feature, _)| feature == self)
            .map(|(_, name)| name)
    }

    /// Ends the sentence "The file has".
    pub fn describe(self) -> &'static str {
        match self {
            Self::Draco => "Draco compression",
            Self::MeshoptExt => "meshopt compression",
            Self::MeshoptKhr => "meshopt compression in its KHR form",
            Self::Quantization => "quantized vertices",
            Self::WebpTextures => "WebP textures",
            Self::Ktx2Textures => "KTX2 textures",
            Self::NodePointers => "animation pointers to nodes",
            Self::EmptyAccessors => "accessors without data",
            Self::JpegTextures => "JPEG textures",
            Self::FansAndLoops => "triangle fans or line loops",
            Self::SparseData => "weights, keys or vertex attributes in sparse accessors",
            Self::RequiredPointers => "animation pointers that require KHR_animation_pointer",
        }
    }
}

/// A list that a file declares without an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EmptyList {
    Skins,
    Animations,
}

impl EmptyList {
    /// The list's key in the file's JSON.
    pub fn key(self) -> &'static str {
        if self == Self::Skins {
            "skins"
        } else {
            "animations"
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct RequiredExtension {
    pub name: String,
    /// The meshes or the textures cannot be read without it. Any other can be made optional.
    pub holds_data: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Storage {
    /// For each mesh and morph target of the file, the bytes of its accessors, uncompressed.
    pub morph_bytes: Vec<Vec<usize>>,
    /// The meshes whose morph targets have more than positions, normals and tangents.
    pub morphs_more: Vec<MeshId>,
    pub features: BTreeSet<Feature>,
    /// The required extensions that are no [`Feature`].
    pub other_required: Vec<RequiredExtension>,
    /// The first channel without a node that has no plain form, in words.
    pub other_pointer: Option<String>,
    /// What else the strict parser of the `gltf` crate, which Bevy uses, stops at.
    pub strict_fault: Option<String>,
    /// The lists that the file declares without an entry, which glTF forbids.
    pub empty_lists: BTreeSet<EmptyList>,
}
