//! A 1.8 m figure in an A-pose. It faces +z, its left is +x, and each bone points along its own y.

use glam::{Mat3, Mat4, Quat, Vec3, vec3};

pub const MIRROR: Vec3 = vec3(-1.0, 1.0, 1.0);

/// A finger of the left hand. Lengths are in metres, and angles in radians.
pub struct Finger {
    name: &'static str,
    /// Where it starts: along the hand, toward the thumb, and toward the palm.
    root: Vec3,
    spread: f32,
    length: f32,
    pub radius: f32,
}

pub const FINGERS: [Finger; 5] = [
    Finger {
        name: "Thumb",
        root: vec3(0.018, 0.02, 0.006),
        spread: 0.72,
        length: 0.098,
        radius: 0.0125,
    },
    Finger {
        name: "Index",
        root: vec3(0.088, 0.032, 0.0),
        spread: 0.22,
        length: 0.082,
        radius: 0.0098,
    },
    Finger {
        name: "Middle",
        root: vec3(0.092, 0.01, 0.0),
        spread: 0.04,
        length: 0.09,
        radius: 0.0098,
    },
    Finger {
        name: "Ring",
        root: vec3(0.089, -0.012, 0.0),
        spread: -0.14,
        length: 0.083,
        radius: 0.0094,
    },
    Finger {
        name: "Little",
        root: vec3(0.08, -0.032, 0.0),
        spread: -0.36,
        length: 0.068,
        radius: 0.0088,
    },
];

impl Finger {
    pub fn bones(&self) -> [String; 3] {
        [1, 2, 3].map(|place| format!("{}{place}", self.name))
    }

    /// The joints from its root to its tip. The finger is a little curled.
    fn joints(&self, wrist: Vec3, knuckles: Vec3) -> [Vec3; 4] {
        let along = (knuckles - wrist).normalize();
        let palm = along.cross(Vec3::Z).normalize();
        let world_from_hand = Mat3::from_cols(along, palm.cross(along), palm);
        let mut joints = [self.root; 4];
        let shares_and_curls = [(0.44, 0.1f32), (0.31, 0.3), (0.25, 0.5)];
        for (bone, (share, curl)) in shares_and_curls.into_iter().enumerate() {
            let way = vec3(self.spread.cos(), self.spread.sin(), curl.tan()).normalize();
            joints[bone + 1] = joints[bone] + way * share * self.length;
        }
        joints.map(|joint| wrist + world_from_hand * joint)
    }
}

pub struct Bone {
    pub name: String,
    pub parent: Option<usize>,
    pub head: Vec3,
    pub tail: Vec3,
}

impl Bone {
    pub fn direction(&self) -> Vec3 {
        (self.tail - self.head).normalize()
    }

    pub fn along(&self, share: f32) -> Vec3 {
        self.head.lerp(self.tail, share)
    }

    pub fn rotation(&self) -> Quat {
        let y = self.direction();
        let x = y
            .cross(if y.z.abs() < 0.7 { Vec3::Z } else { Vec3::Y })
            .normalize();
        Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y))).normalize()
    }

    pub fn world_from_joint(&self) -> Mat4 {
        Mat4::from_rotation_translation(self.rotation(), self.head)
    }
}

pub struct Skeleton {
    pub bones: Vec<Bone>,
}

impl Skeleton {
    pub fn new() -> Self {
        let mut skeleton = Self { bones: Vec::new() };
        let spine = [
            (0.96, 0.0),
            (1.08, -0.005),
            (1.25, -0.01),
            (1.5, -0.02),
            (1.61, -0.005),
            (1.79, 0.0),
        ];
        let spine = spine.map(|(y, z)| vec3(0.0, y, z));
        let arm = [
            vec3(0.035, 1.455, -0.005),
            vec3(0.185, 1.435, -0.015),
            vec3(0.405, 1.25, -0.035),
            vec3(0.6, 1.085, 0.0),
            vec3(0.669, 1.026, 0.01),
        ];
        let leg = [
            vec3(0.09, 0.93, 0.0),
            vec3(0.108, 0.51, 0.018),
            vec3(0.12, 0.085, -0.02),
            vec3(0.128, 0.028, 0.105),
            vec3(0.132, 0.024, 0.175),
        ];
        let sides = [(".L", Vec3::ONE), (".R", MIRROR)];
        skeleton.chain(&["Hips"], "", None, &spine);
        for (side, flip) in sides {
            skeleton.chain(
                &["Thigh", "Shin", "Foot", "Toe"],
                side,
                Some("Hips"),
                &leg.map(|point| point * flip),
            );
        }
        skeleton.chain(
            &["Spine", "Chest", "Neck", "Head"],
            "",
            Some("Hips"),
            &spine[1..],
        );
        for (side, flip) in sides {
            skeleton.chain(
                &["Shoulder", "UpperArm", "Forearm", "Hand"],
                side,
                Some("Chest"),
                &arm.map(|point| point * flip),
            );
            for finger in FINGERS {
                let names = finger.bones();
                let points = finger.joints(arm[3], arm[4]).map(|point| point * flip);
                skeleton.chain(
                    &names.each_ref().map(String::as_str),
                    side,
                    Some(&format!("Hand{side}")),
                    &points,
                );
            }
        }
        skeleton
    }

    /// Adds a bone for each name, from each point to the next, each hanging from the one before.
    fn chain(&mut self, names: &[&str], side: &str, parent: Option<&str>, points: &[Vec3]) {
        let mut parent = parent.map(|name| self.index(name));
        for (name, ends) in names.iter().zip(points.windows(2)) {
            self.bones.push(Bone {
                name: format!("{name}{side}"),
                parent,
                head: ends[0],
                tail: ends[1],
            });
            parent = Some(self.bones.len() - 1);
        }
    }

    pub fn index(&self, name: &str) -> usize {
        self.bones
            .iter()
            .position(|bone| bone.name == name)
            .expect("a bone of this skeleton")
    }

    pub fn bone(&self, name: &str) -> &Bone {
        &self.bones[self.index(name)]
    }

    pub fn parent_rotation(&self, bone: &Bone) -> Quat {
        bone.parent
            .map_or(Quat::IDENTITY, |parent| self.bones[parent].rotation())
    }

    pub fn local_translation(&self, bone: &Bone) -> Vec3 {
        let parent_head = bone
            .parent
            .map_or(Vec3::ZERO, |parent| self.bones[parent].head);
        self.parent_rotation(bone).inverse() * (bone.head - parent_head)
    }

    /// The local rotation of a bone after `turn`, which is given in the axes of the unposed figure.
    pub fn local_rotation(&self, bone: &Bone, turn: Quat) -> Quat {
        (self.parent_rotation(bone).inverse() * turn * bone.rotation()).normalize()
    }
}
