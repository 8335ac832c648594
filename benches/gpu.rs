//! The GPU's time for one frame of playback, from timestamp queries.

use rigscope::animation::{Method, Pose, PoseSource};
use rigscope::render::{Frame, Renderer, device_descriptor};
use rigscope::text::grouped;
use wgpu::BufferUsages;

use crate::measure::{header, median, time_text};
use crate::rig::Rig;

const FRAMES: usize = 7;
/// Two timestamps take this many bytes.
const TIMESTAMP_BYTES: u64 = 16;

pub fn run() {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let adapter = pollster::block_on(instance.request_adapter(&options)).expect("a GPU driver");
    let info = adapter.get_info();
    println!(
        "{} ({:?}, {:?})\n",
        info.name, info.device_type, info.backend
    );
    let descriptor = wgpu::DeviceDescriptor {
        required_features: wgpu::Features::TIMESTAMP_QUERY
            | wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS,
        ..device_descriptor(&adapter)
    };
    let Ok((device, queue)) = pollster::block_on(adapter.request_device(&descriptor)) else {
        println!("It has no timestamp queries, so nothing was measured.");
        return;
    };
    let timer = GpuTimer::new(&device, &queue);
    let mut renderer = Renderer::new(&adapter, &device, &queue);
    header(&["Vertices", "Skinning and drawing at 1920x1080"]);
    for rig in [Rig::SMALL, Rig::MEDIUM, Rig::LARGE] {
        let scene = rigscope::formats::open(&rig.file()).unwrap().scene;
        let rest = Pose::new(&scene.rig, PoseSource::Rest);
        let mut frame = Frame::presenting(&scene, rest, Method::Lbs, [1920, 1080]);
        let mut times = Vec::new();
        for step in 0..FRAMES {
            let time_secs = step as f32 / 30.0;
            frame.pose = Pose::new(&scene.rig, PoseSource::Clip { clip: 0, time_secs }).into();
            times.push(timer.secs(|encoder| {
                renderer.draw(encoder, 0, &frame);
            }));
        }
        println!(
            "| {} | {} |",
            grouped(rig.vertices),
            time_text(median(times))
        );
        assert_eq!(renderer.problems(), [""; 0]);
    }
}

/// Times work on the GPU between two timestamp queries.
struct GpuTimer<'a> {
    device: &'a wgpu::Device,
    queue: &'a wgpu::Queue,
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
}

impl<'a> GpuTimer<'a> {
    fn new(device: &'a wgpu::Device, queue: &'a wgpu::Queue) -> Self {
        let queries = device.create_query_set(&wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: 2,
        });
        let resolved =
            timestamp_buffer(device, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        Self {
            device,
            queue,
            queries,
            resolved,
        }
    }

    /// Runs what `record` encodes, and waits for it.
    fn secs(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> f64 {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let read = timestamp_buffer(self.device, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        encoder.write_timestamp(&self.queries, 0);
        record(&mut encoder);
        encoder.write_timestamp(&self.queries, 1);
        encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &read, 0, TIMESTAMP_BYTES);
        self.queue.submit([encoder.finish()]);

        read.map_async(wgpu::MapMode::Read, .., |_| ());
        self.device
            .poll(wgpu::PollType::wait_indefinitely())
            .unwrap();
        let [start, end]: [u64; 2] =
            bytemuck::pod_read_unaligned(&read.get_mapped_range(..).unwrap());
        let nanosecs = (end - start) as f64 * f64::from(self.queue.get_timestamp_period());
        nanosecs * 1e-9
    }
}

fn timestamp_buffer(device: &wgpu::Device, usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: TIMESTAMP_BYTES,
        usage,
        mapped_at_creation: false,
    })
}
