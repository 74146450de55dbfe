//! Mesa's software adapter ends a shader's loops after 65,535 steps, and says nothing. So on such an adapter each shader ends
//! with a short loop, and marks a texel if that is cut short. A texture leaves all storage buffers to the work.

const BINDING: u32 = 999;

pub struct Canary(wgpu::Texture, wgpu::TextureView);

impl Canary {
    pub fn new(device: &wgpu::Device) -> Option<Self> {
        let wanted = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d::default(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::R32Uint,
            usage: wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        let texture =
            (device.adapter_info().device_type == wgpu::DeviceType::Cpu).then(|| device.create_texture(&wanted))?;
        Some(Self(texture.clone(), texture.create_view(&Default::default())))
    }

    /// The function that every entry point calls last, with a one that the compiler cannot see.
    pub fn text(canary: Option<&Self>) -> String {
        let check = format!(
            "@group(0) @binding({BINDING}) var canary: texture_storage_2d<r32uint, write>;
            fn finish(one: u32) {{
                var steps = 0u;
                for (var k = 0u; k < 3u * one; k++) {{ steps = 3u * steps + 1u; }}
                if steps != 13u {{ textureStore(canary, vec2(0), vec4(1u)); }}
            }}"
        );
        canary.map_or("fn finish(one: u32) {}".into(), |_| check)
    }

    pub fn layout(&self) -> wgpu::BindGroupLayoutEntry {
        let (access, view_dimension) = (wgpu::StorageTextureAccess::WriteOnly, wgpu::TextureViewDimension::D2);
        let ty = wgpu::BindingType::StorageTexture { access, format: self.0.format(), view_dimension };
        wgpu::BindGroupLayoutEntry { binding: BINDING, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
    }

    pub const fn entry(&self) -> wgpu::BindGroupEntry<'_> {
        wgpu::BindGroupEntry { binding: BINDING, resource: wgpu::BindingResource::TextureView(&self.1) }
    }

    pub fn copy_to(&self, encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer, offset: u64) {
        let layout = wgpu::TexelCopyBufferLayout { offset, ..Default::default() };
        encoder.copy_texture_to_buffer(
            self.0.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            self.0.size(),
        );
    }
}
