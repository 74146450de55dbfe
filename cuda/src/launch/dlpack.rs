//! DLPack tensors, seen as items.

use super::views::{View, ViewMut, require};
use super::{error::Error, gpu::Gpu};
use cudarc::driver::SyncOnDrop;
use dlpark::ffi::{DLDataType, DLDataTypeCode, DLDeviceType};
use dlpark::{DlpackElement, DlpackFlags, Managed, ManagedTensorBase, TensorRef, tensor};
use smallmatrix::batch::Item;

impl Gpu {
    /// Sees a DLPack tensor as items, with no copy. Its last axes are an item's, and all before them count items:
    /// `[n, 3, 4]`, `[n, 12]` and `[a, b, 3, 4]` all hold 3x4 matrices.
    ///
    /// # Safety
    /// The tensor's owner must order its own work on the memory with this `Gpu`'s stream, and must not free or reuse the
    /// memory before the work that is queued there has ended. Launching on the owner's stream does both.
    ///
    /// # Errors
    /// If the tensor is on another device, has another type or shape, is not contiguous, or is not aligned.
    pub unsafe fn view_tensor<'a, I: Item<Number: DlpackElement>>(
        &'a self,
        tensor: &'a Managed<impl ManagedTensorBase>,
    ) -> Result<View<'a, I>, Error> {
        self.checked_view(&tensor.validate().map_err(malformed)?)
    }

    /// Like [`view_tensor`](Self::view_tensor), for results.
    ///
    /// # Safety
    /// As for [`view_tensor`](Self::view_tensor); and no other argument of a launch may overlap it.
    ///
    /// # Errors
    /// As for [`view_tensor`](Self::view_tensor), and if the tensor is read-only or was copied for the exchange.
    pub unsafe fn view_tensor_mut<'a, I: Item<Number: DlpackElement>>(
        &'a self,
        tensor: &'a mut Managed<impl ManagedTensorBase>,
    ) -> Result<ViewMut<'a, I>, Error> {
        let is_copy = tensor.flags().contains(DlpackFlags::IS_COPIED);
        require(!is_copy, "tensor", "to be a copy, which its owner would never see", "the original")?;
        self.checked_view(&*tensor.validate_mut().map_err(malformed)?).map(ViewMut)
    }

    fn checked_view<I: Item<Number: DlpackElement>>(&self, tensor: &TensorRef<'_>) -> Result<View<'_, I>, Error> {
        let (device, shape, needed) = (tensor.device(), tensor.shape(), <I::Number>::DTYPE);
        let is_cuda = [DLDeviceType::CUDA, DLDeviceType::CUDAMANAGED].contains(&device.device_type);
        let kind = if device.device_type == DLDeviceType::CPU {
            "CPU".into()
        } else {
            format!("of kind {}", device.device_type.0)
        };
        require(is_cuda, "device", kind, "a CUDA GPU")?;
        if device.device_type == DLDeviceType::CUDA {
            self.check_device(device.device_id as usize)?;
        }
        require(tensor.dtype().matches(needed), "type", name(tensor.dtype()), name(needed))?;
        let axes = match I::TENSOR_AXES {
            Some([rows, columns]) if rows > 1 && columns > 1 => {
                format!("[.., {rows}, {columns}] or [.., {}]", I::WORDS)
            }
            _ => format!("[.., {}]", I::WORDS),
        };
        require(ends_in_item::<I>(shape), "shape", format_args!("{shape:?}"), axes)?;
        // An axis of one entry may have any stride.
        let (strides, compact) =
            (tensor.strides_or_compact().map_err(malformed)?, tensor::compact_strides(shape).map_err(malformed)?);
        let is_compact = shape.contains(&0) || (0..shape.len()).all(|k| shape[k] == 1 || strides[k] == compact[k]);
        require(
            is_compact,
            "strides",
            format_args!("{strides:?}"),
            format_args!("{compact:?}, as a contiguous tensor has"),
        )?;
        let address = (tensor.data_ptr() as u64).wrapping_add(tensor.byte_offset());
        View::new(self.queue.stream.clone(), tensor.num_elements(), (address, SyncOnDrop::Sync(None)))
    }
}

fn ends_in_item<I: Item>(shape: &[i64]) -> bool {
    (0..=shape.len()).map(|start| &shape[start..]).any(|axes| {
        let long: Vec<usize> = axes.iter().map(|&size| size as usize).filter(|&size| size != 1).collect();
        let is_whole = long.iter().try_fold(1_usize, |product, &size| product.checked_mul(size)) == Some(I::WORDS);
        is_whole && (long.len() < 2 || I::TENSOR_AXES.is_none_or(|own| long == own))
    })
}

fn name(DLDataType { code, bits, lanes }: DLDataType) -> String {
    let kinds = [
        (DLDataTypeCode::FLOAT, "f"),
        (DLDataTypeCode::BFLOAT, "bf"),
        (DLDataTypeCode::INT, "i"),
        (DLDataTypeCode::UINT, "u"),
    ];
    match kinds.iter().find(|(kind, _)| *kind == code && lanes == 1) {
        Some((_, letters)) => format!("{letters}{bits}"),
        None => format!("with code {}, {bits} bits and {lanes} lanes", code.0),
    }
}

fn malformed(error: tensor::Error) -> Error {
    Error::View { aspect: "tensor", found: format!("unfit ({error})"), needed: "one that allows this use".into() }
}
