//! The GPU's time for one frame of playback, from timestamp queries.

use crate::measure::{header, median, time_text};
use crate::rig::Rig;
use rigscope::animation::{Method, Pose, PoseSource};
use rigscope::render::{Frame, Renderer, device_descriptor};

pub fn run() {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let adapter = pollster::block_on(instance.request_adapter(&options)).expect("a GPU driver");
    let (info, required_features) = (
        adapter.get_info(),
        wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS,
    );
    println!(
        "{} ({:?}, {:?})\n",
        info.name, info.device_type, info.backend
    );
    let Ok((device, queue)) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        required_features,
        ..device_descriptor(&adapter)
    })) else {
        return println!("It has no timestamp queries, so nothing was measured.");
    };
    let queries = device.create_query_set(&wgpu::QuerySetDescriptor {
        label: None,
        ty: wgpu::QueryType::Timestamp,
        count: 2,
    });
    let buffer = |usage| {
        device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 16,
            usage,
            mapped_at_creation: false,
        })
    };
    let resolved = buffer(wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC);
    let mut renderer = Renderer::new(&adapter, &device, &queue);
    header(&["Vertices", "Skinning and drawing at 1920x1080"]);
    for rig in [Rig::SMALL, Rig::MEDIUM, Rig::LARGE] {
        let scene = rigscope::formats::open(&rig.file()).unwrap().scene;
        let mut frame = Frame::presenting(
            &scene,
            Pose::new(&scene.rig, PoseSource::Rest),
            Method::Lbs,
            [1920, 1080],
        );
        let once = |step: usize| {
            frame.pose = Pose::new(
                &scene.rig,
                PoseSource::Clip {
                    clip: 0,
                    time_secs: step as f32 / 30.0,
                },
            )
            .into();
            let (mut encoder, read) = (
                device.create_command_encoder(&Default::default()),
                buffer(wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST),
            );
            encoder.write_timestamp(&queries, 0);
            renderer.draw(&mut encoder, 0, &frame);
            encoder.write_timestamp(&queries, 1);
            encoder.resolve_query_set(&queries, 0..2, &resolved, 0);
            encoder.copy_buffer_to_buffer(&resolved, 0, &read, 0, 16);
            queue.submit([encoder.finish()]);
            read.map_async(wgpu::MapMode::Read, .., |_| ());
            device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            let [start, end]: [u64; 2] =
                bytemuck::pod_read_unaligned(&read.get_mapped_range(..).unwrap());
            (end - start) as f64 * f64::from(queue.get_timestamp_period()) * 1e-9
        };
        println!(
            "| {} | {} |",
            rigscope::text::grouped(rig.vertices),
            time_text(median((0..7).map(once).collect()))
        );
        assert_eq!(renderer.problems(), [""; 0]);
    }
}
